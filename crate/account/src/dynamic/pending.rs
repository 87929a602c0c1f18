//! Changes that a dynamic table has yet to take in.

use crate::Account;
use crate::api::NoticeKind;
use crate::catalog::ObjectId;
use crate::duration::spell_roughly;
use crate::read::Reader;

impl Account {
    /// Whether a source, however far upstream, has changed since the table's data timestamp.
    pub(crate) fn has_pending_changes(&self, id: ObjectId) -> bool {
        let chain = self.reach(&[id], |table| &table.schedule.upstream);
        chain.iter().any(|id| self.has_changed_source(&self.dynamic_tables[id]))
    }
}

impl Reader<'_> {
    /// Scripts often change a source and read the result on the next line, which looks broken without a word.
    pub fn note_pending_changes(&mut self) {
        let account = self.account;
        for reference in self.effects.references.clone() {
            let Some(data_timestamp) = account.dynamic_tables.get(&reference.id).and_then(|it| it.data_timestamp())
            else {
                continue;
            };
            let noted = self.effects.notes.iter().any(|note| note.object == Some(reference.id));
            if !noted && !reference.time_travel && account.has_pending_changes(reference.id) {
                let (name, age) = (account.catalog[reference.id].name(), spell_roughly(account.now - data_timestamp));
                let message = format!("{name} shows its sources as they were {age} ago. They have changed since.");
                self.note(NoticeKind::Pending, message, reference.span, Some(reference.id));
            }
        }
    }
}
