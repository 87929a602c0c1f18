//! Dynamic tables as queries meet them: compiling one, its frozen rows, and the changes that it has yet to take in.

mod compile;
mod custom;
mod frozen;
mod trend;

use crate::api::NoticeKind;
use crate::duration::spell_roughly;
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::dynamic_table::{has_changed_source, linked_tables};
use crate::query::Reader;

pub(crate) use compile::{compile, compile_in, refresh_reader};
pub(crate) use custom::CustomRefresh;
pub(crate) use frozen::{
    active_share, check_frozen_region, check_frozen_region_over, frozen_region_shrinks, frozen_rows, unfrozen_positions,
};

/// Whether a source, however far upstream, has changed since the table's data timestamp.
fn has_pending_changes(objects: &Objects, id: ObjectId) -> bool {
    let chain = linked_tables(objects, &[id], |table| &table.schedule.upstream);
    chain.iter().any(|id| has_changed_source(objects, objects.dynamic_table(*id)))
}

impl Reader<'_> {
    /// Scripts often change a source and read the result on the next line, which looks broken without a word.
    pub fn note_pending_changes(&mut self) {
        let world = self.world;
        for reference in self.effects.references.clone() {
            let Some(data_timestamp) = world.objects.get_dynamic_table(reference.id).and_then(|it| it.data_timestamp())
            else {
                continue;
            };
            let noted = self.effects.notes.iter().any(|note| note.object == Some(reference.id));
            if !noted && !reference.time_travel && has_pending_changes(&world.objects, reference.id) {
                let (name, age) =
                    (world.objects.catalog[reference.id].name(), spell_roughly(world.clock.now() - data_timestamp));
                let message = format!("{name} shows its sources as they were {age} ago. They have changed since.");
                self.note(NoticeKind::Pending, message, reference.span, Some(reference.id));
            }
        }
    }
}
