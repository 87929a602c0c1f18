//! The ledger as a map: where changes enter, and the routes that lead on from each table.

use std::collections::BTreeMap;
use std::rc::Rc;

use lagline_syntax::ObjectKind;

use super::ledger::{Deliveries, Passage};
use crate::Account;
use crate::catalog::{ObjectId, spell_path};
use crate::dynamic::HISTORY_KEPT;

/// One dynamic table's or task's way from one table to another.
pub(super) struct Route<'a> {
    pub to: Rc<str>,
    pub writer: ObjectId,
    /// Changes from before this are no concern of it, or are no longer on record.
    pub since: i64,
    /// The passages that brought something new, each with how far it had read.
    pub legs: Vec<(i64, &'a Passage)>,
}

#[derive(Default)]
pub(super) struct Routes<'a> {
    /// By the table that they leave.
    pub onward: BTreeMap<Rc<str>, Vec<Route<'a>>>,
    pub sources: BTreeMap<Rc<str>, Vec<Deliveries>>,
    /// When each writer that has changed its course took the present one. Its record starts there, as a new one's does.
    rerouted: BTreeMap<ObjectId, i64>,
}

impl Account {
    pub(super) fn routes(&self) -> Routes<'_> {
        let mut routes = Routes { rerouted: self.reroutings(), ..Routes::default() };
        for (table, entries) in &self.ledger.0 {
            let mut deliveries = Vec::from_iter(entries.deliveries.iter().copied());
            let is_current = |it: &&Rc<Passage>| {
                self.catalog.exists(it.writer) && routes.rerouted.get(&it.writer).is_none_or(|&since| it.began >= since)
            };
            let passages = Vec::from_iter(entries.passages.iter().filter(is_current));
            for run in passages.chunk_by(|a, b| (a.writer, a.began) == (b.writer, b.began)) {
                let carries = run.iter().filter(|passage| self.add_legs(&mut routes, table, passage)).count() > 0;
                // A task that makes rows of its own is a source. One that only loads the same rows again is not.
                let reloads = run.iter().any(|it| it.deleted > 0) && run.iter().any(|it| !it.inputs.is_empty());
                if !carries && !reloads && self.tasks.contains_key(&run[0].writer) {
                    deliveries.extend(run.iter().filter_map(|passage| passage.as_delivery()));
                }
            }
            routes.sources.insert(table.clone(), deliveries);
        }
        self.add_untravelled_routes(&mut routes);
        routes
    }

    /// A task changes course with its body, and a dynamic table with its name or those of its sources.
    fn reroutings(&self) -> BTreeMap<ObjectId, i64> {
        let mut courses = BTreeMap::new();
        for id in self.catalog.of_kind(ObjectKind::DynamicTable) {
            courses.insert(id, (self.ledger_name(id), self.source_names(id)));
        }
        let mut rerouted = BTreeMap::new();
        for (table, entries) in &self.ledger.0 {
            for Passage { writer, inputs, end, .. } in entries.passages.iter().map(Rc::as_ref) {
                let Some((name, sources)) = courses.get(writer) else { continue };
                if table != name || inputs.iter().map(|(input, _)| input).ne(sources) {
                    rerouted.entry(*writer).and_modify(|since| *since = (end + 1).max(*since)).or_insert(end + 1);
                }
            }
        }
        // No time of the change is kept. The first refresh since, or else the last DDL, is no earlier.
        for (id, since) in &mut rerouted {
            let passages = self.ledger.0.get(&courses[id].0).into_iter().flat_map(|entries| &entries.passages);
            let first = passages.filter(|it| it.writer == *id && it.began >= *since).map(|it| it.began).next();
            *since = first.unwrap_or(self.catalog[*id].altered_on).max(*since);
        }
        rerouted.extend(self.existing_tasks().filter_map(|(id, task)| Some((id, task.definition.rewritten_at? + 1))));
        rerouted
    }

    /// By name, since a source that was replaced or swapped is read in its new form from the next refresh on.
    fn source_names(&self, id: ObjectId) -> Vec<Rc<str>> {
        self.dynamic_tables[&id].compiled.sources.iter().map(|source| spell_path(&source.path).into()).collect()
    }

    /// Gives whether the passage brought anything new.
    fn add_legs<'a>(&self, routes: &mut Routes<'a>, table: &Rc<str>, passage: &'a Passage) -> bool {
        let mut is_new = false;
        for (input, read) in &passage.inputs {
            let legs = &mut self.route(routes, input, table, passage.writer).legs;
            if legs.last().is_none_or(|(earlier, _)| earlier < read) {
                legs.push((*read, passage));
                is_new = true;
            }
        }
        is_new
    }

    /// Changes also wait for a dynamic table that has not refreshed, and for a task that has not written.
    fn add_untravelled_routes(&self, routes: &mut Routes) {
        for id in self.catalog.of_kind(ObjectKind::DynamicTable) {
            for source in self.source_names(id) {
                self.route(routes, &source, &self.ledger_name(id), id);
            }
        }
        for (id, task) in self.existing_tasks() {
            for statement in self.task_statements(id).iter() {
                for &written in &statement.writes {
                    let name = self.ledger_name(written);
                    let is_own = |it: &Rc<Passage>| {
                        it.writer == id && task.definition.rewritten_at.is_none_or(|at| it.began > at)
                    };
                    let has_written = self.ledger.0.get(&name).is_some_and(|it| it.passages.iter().any(is_own));
                    for &input in statement.inputs.iter().filter(|&&input| input != written && !has_written) {
                        self.route(routes, &self.ledger_name(input), &name, id);
                    }
                }
            }
        }
    }

    fn route<'r, 'a>(
        &self,
        routes: &'r mut Routes<'a>,
        from: &Rc<str>,
        to: &Rc<str>,
        writer: ObjectId,
    ) -> &'r mut Route<'a> {
        let onward = routes.onward.entry(from.clone()).or_default();
        let index = onward.iter().position(|it| it.writer == writer && it.to == *to).unwrap_or_else(|| {
            let forgotten = self.ledger.0.get(to).map_or(0, |entries| entries.forgotten_until);
            let begun = routes.rerouted.get(&writer).copied().unwrap_or(0).max(self.catalog[writer].created_on + 1);
            // Nobody can read a table before its CREATE has ended, so that wait is no staleness.
            let built = self.dynamic_tables.get(&writer).and_then(|table| table.history.created_at);
            let since = begun.max(built.unwrap_or(0)).max(forgotten).max(self.now - HISTORY_KEPT);
            onward.push(Route { to: to.clone(), writer, since, legs: Vec::new() });
            onward.len() - 1
        });
        &mut onward[index]
    }
}

impl Passage {
    fn as_delivery(&self) -> Option<Deliveries> {
        let rows = self.inserted.max(self.deleted);
        (rows > 0).then_some(Deliveries { first: self.end, period: 0, count: 1, rows, ages: [0; 2] })
    }
}
