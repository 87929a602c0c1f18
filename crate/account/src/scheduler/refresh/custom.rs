//! The refresh of a table with REFRESH USING: one run of its statement. Such a table is never rebuilt.

use lagline_engine::{Delta, Result};
use lagline_syntax::{Statement, StatementKind};

use crate::api::RefreshAction;
use crate::execution::dml::merged;
use crate::id::ObjectId;
use crate::objects::dynamic_table::{Basis, Change, DynamicTable, Invalidation, NewRows, Operators, Prepared};
use crate::objects::sequence::advance_sequences;
use crate::objects::stream::Versions;
use crate::objects::table::insertion_of;
use crate::query::dynamic_table::{CustomRefresh, refresh_reader};
use crate::session::Session;
use crate::world::World;

pub(super) fn custom_change(
    world: &mut World,
    id: ObjectId,
    statement: &Statement,
    mut basis: Basis,
    prepared: &mut Prepared,
) -> Result<Change> {
    let table = world.objects.dynamic_table(id);
    let from = versions_read(table, &basis);
    // A new table may take over a data timestamp from before its backfill.
    for (source, version) in basis.compiled.sources.iter().zip(&mut basis.versions) {
        *version = from.as_ref().and_then(|from| from.get(&source.id)).map_or(*version, |&from| from.max(*version));
    }
    let to = Versions::from_iter(basis.sources().map(|(source, version)| (source.id, version)));
    let mut change = Change { basis, rows: NewRows::Same, operators: Operators::default(), report: None, real: None };
    if table.basis.is_some() && from.as_ref() == Some(&to) {
        prepared.action = Some(RefreshAction::NoData);
        return Ok(change);
    }
    (prepared.action, prepared.load) = (Some(RefreshAction::Incremental), Some(Default::default()));

    let compiled = change.basis.compiled.clone();
    let session = Session::of_refresh(&compiled);
    let mut reader = refresh_reader(world, id, &compiled, &session, change.basis.data_timestamp);
    let refresh = CustomRefresh { fields: compiled.fields.clone(), table: Some(id), from, to };
    let rows = reader.plan_custom_refresh(statement, refresh).and_then(|plan| reader.run_plan(&plan))?;
    let effects = reader.effects;
    prepared.load = Some(effects.work);
    advance_sequences(&mut world.objects, &effects.sequences);

    let write = match &statement.kind {
        StatementKind::Merge(merge) => merged(&mut world.objects, &session, id, merge, &rows)?.0,
        _ => insertion_of(&mut world.objects, id, rows)?,
    };
    let deleted = world.objects.table(id).storage.fetch(&write.deleted)?;
    change.rows = NewRows::Changed(Delta { deleted, inserted: write.inserted });
    Ok(change)
}

/// How far the table has taken in each source. Nothing, if it has yet to see their first rows.
fn versions_read(table: &DynamicTable, next: &Basis) -> Option<Versions> {
    let Some(last) = &table.basis else { return Some(table.changes_from.clone()).filter(|from| !from.is_empty()) };
    // The clones of its sources count their versions on from the originals'.
    let sources = if matches!(table.invalid, Some(Invalidation::Cloned)) {
        &next.compiled.sources
    } else {
        &last.compiled.sources
    };
    Some(sources.iter().map(|source| source.id).zip(last.versions.iter().copied()).collect())
}
