//! Where something stands in the statement that defined an object.

use std::rc::Rc;

use lagline_account::api::Place;
use lagline_account::catalog::Catalog;
use lagline_account::id::ObjectId;
use lagline_engine::Span;
use lagline_syntax::{ObjectKind, Source};

/// Where an object's name stands in the statement that defined it.
pub fn place_of_name(catalog: &Catalog, id: ObjectId) -> Option<Place> {
    catalog[id].defined_in.as_ref().map(|(definition, name)| place_of(definition, *name))
}

/// A part of a statement or query that stands in an object's definition, or in a procedure that it calls.
pub fn place_in(catalog: &Catalog, id: ObjectId, source: &Source, span: Span) -> Option<Place> {
    let (from, to) = (source.span().start, source.span().end);
    let within = |holder: ObjectId| {
        let (definition, _) = catalog[holder].defined_in.as_ref().filter(|_| (from..to).contains(&span.start))?;
        let whole = definition.span();
        let start = if Rc::ptr_eq(source.script(), definition.script()) {
            Some(from).filter(|from| (whole.start..whole.end).contains(from))?
        } else {
            // A quoted body was parsed as a text of its own.
            whole.start + definition.text().find(source.text())?
        };
        Some(place_of(definition, Span { start: start + span.start - from, end: start + span.end - from }))
    };
    let mut holders = [id].into_iter().chain(catalog.of_kind(ObjectKind::Procedure));
    holders.find_map(within).or_else(|| place_of_name(catalog, id))
}

pub fn place_of(statement: &Source, span: Span) -> Place {
    let text = statement.text();
    let units_until = |offset: usize| {
        text.get(..offset.saturating_sub(statement.span().start)).unwrap_or(text).encode_utf16().count()
    };
    Place { statement: text.into(), start: units_until(span.start), end: units_until(span.end) }
}

/// The first line of a statement, which is enough to mark it.
pub fn opening_of(source: &Source) -> Span {
    let start = source.span().start;
    Span { start, end: start + source.text().lines().next().map_or(0, str::len) }
}
