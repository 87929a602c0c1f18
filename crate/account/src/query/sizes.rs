//! The real sizes of what a plan reads, for the cost model.

use lagline_cost::{Estimate, Relation, Sources, estimate};
use lagline_engine::{OperatorReport, Plan, Settings};
use lagline_storage::Version;

use super::Input;
use super::stream::{ChangeQuery, Selection};
use crate::id::ObjectId;
use crate::objects::table::{changed_relation, relation_of};
use crate::world::World;

struct Inputs<'a> {
    world: &'a World,
    inputs: &'a [Input],
}

/// What Snowflake would have done for a plan that has just run over these inputs.
pub fn estimate_plan(
    world: &World,
    settings: &Settings,
    inputs: &[Input],
    plan: &Plan,
    report: &OperatorReport,
) -> Estimate {
    estimate(&world.assumptions, settings, plan, report, &Inputs { world, inputs })
}

impl Sources for Inputs<'_> {
    fn relation(&self, source: usize) -> Option<Relation> {
        let World { objects, assumptions, .. } = self.world;
        match *self.inputs.get(source)? {
            Input::Snapshot { table, version } => Some(relation_of(objects, assumptions, table, version)),
            Input::Uncommitted(table) => {
                Some(relation_of(objects, assumptions, table, objects.table(table).storage.version()))
            }
            Input::Changes { table, from, to } => Some(changed_relation(objects, assumptions, table, from, to)),
            Input::ChangeRows(ref query) => stream_relation(self.world, query),
            _ => None,
        }
    }

    fn deleted_from_sample(&self, source: usize) -> f64 {
        let Input::Changes { table, from, to } = self.inputs[source] else { return 0.0 };
        let activity = self.world.objects.table(table).storage.activity(from, to).unwrap_or_default();
        (activity.deleted + activity.updated) as f64
    }

    fn is_stream(&self, source: usize) -> bool {
        matches!(self.inputs[source], Input::ChangeRows(_))
    }
}

/// Its rows are a table's changes. Under a view, they are taken to be as many as those of the table that changed most.
pub fn stream_relation(world: &World, query: &ChangeQuery) -> Option<Relation> {
    let of_table = |(&table, &from): (&ObjectId, &Version)| {
        let to = *query.to.get(&table)?;
        let mut relation = changed_relation(&world.objects, &world.assumptions, table, from, to);
        let activity = world.objects.table(table).storage.activity(from, to).ok()?;
        let changes = &mut relation.changes;
        relation.sample = match query.selection {
            Selection::Net => (activity.inserted + 2 * activity.updated + activity.deleted) as f64,
            Selection::Appended => {
                let updated =
                    changes.deleted * activity.updated as f64 / (activity.updated + activity.deleted).max(1) as f64;
                (changes.inserted, changes.deleted, changes.copied) = ((changes.inserted - updated).max(0.0), 0.0, 0.0);
                activity.inserted as f64
            }
            Selection::Initial => {
                (changes.inserted, changes.deleted, changes.copied) = (relation.rows, 0.0, 0.0);
                relation.sample
            }
        };
        relation.rows = relation.changes.rows();
        relation.is_whole &= !relation.is_declared;
        if table != query.source.id {
            relation.columns.clear();
        }
        Some(relation)
    };
    query.from.iter().filter_map(of_table).max_by(|a, b| a.rows.total_cmp(&b.rows))
}
