//! Which refresh modes a query and its inputs allow.

use lagline_engine::{Error, Result, Span};

use super::FullReason;
use super::plan::Compiled;
use crate::api::RefreshMode;
use crate::catalog::Catalog;
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::table::start_tracking;

pub fn reason_for_full(objects: &Objects, compiled: &Compiled) -> Option<FullReason> {
    let reason =
        |sentence: &str, span, approximate| FullReason { sentence: sentence.into(), approximate, span, input: None };
    let full_input =
        dynamic_sources(objects, compiled).into_iter().find(|id| objects.dynamic_table(*id).mode == RefreshMode::Full);
    (compiled.traits.not_incremental.as_ref().map(|it| reason(&it.reason.sentence, it.reason.span, false)))
        .or_else(|| {
            full_input.map(|id| FullReason {
                input: Some(id),
                ..reason(&full_input_sentence(&objects.catalog, id), Span::default(), false)
            })
        })
        .or_else(|| compiled.traits.complex.as_ref().map(|it| reason(&it.sentence, it.span, true)))
}

/// An incremental table may read a full one only if that one's rows can be told apart across refreshes.
pub fn check_incremental(objects: &Objects, compiled: &Compiled) -> Result<()> {
    if let Some(obstacle) = &compiled.traits.not_incremental {
        return Err(obstacle.refusal.clone());
    }
    let opaque = dynamic_sources(objects, compiled).into_iter().find(|id| {
        let input = objects.dynamic_table(*id);
        input.mode == RefreshMode::Full
            && input.compiled.traits.unique_key.is_none()
            && !objects.table(*id).primary_key().is_some_and(|key| key.rely)
            && objects.catalog[*id].properties.get("FROZEN WHERE").is_none()
    });
    opaque.map_or(Ok(()), |id| Err(Error::snowflake(full_input_sentence(&objects.catalog, id))))
}

fn full_input_sentence(catalog: &Catalog, input: ObjectId) -> String {
    format!(
        "Change tracking is not supported on dynamic tables with 'FULL' REFRESH_MODE, such as {}.",
        catalog[input].name()
    )
}

/// The dynamic tables that are refreshed with it.
pub fn pipeline_sources(objects: &Objects, compiled: &Compiled) -> Vec<ObjectId> {
    let direct = compiled.sources.iter().filter(|source| !source.behind_boundary);
    direct.map(|source| source.id).filter(|id| objects.is_dynamic_table(*id)).collect()
}

fn dynamic_sources(objects: &Objects, compiled: &Compiled) -> Vec<ObjectId> {
    compiled.sources.iter().map(|source| source.id).filter(|id| objects.is_dynamic_table(*id)).collect()
}

pub fn start_tracking_sources(objects: &mut Objects, id: ObjectId) {
    let table = objects.dynamic_table(id);
    if table.mode != RefreshMode::Full {
        table.compiled.clone().sources.iter().for_each(|source| start_tracking(objects, source.id));
    }
}
