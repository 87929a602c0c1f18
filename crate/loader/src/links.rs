//! Turns joins into keys and foreign keys, so that feeds make rows that match, and each matches few others.

use crate::account::{is_identifier, subject_words, words};
use crate::facts::{Slot, with_word_breaks};
use crate::walker::{Standing, Walker};

/// Where a value enters the pipeline: a column of a source, or a field of a document in one.
#[derive(Clone)]
struct End {
    table: usize,
    name: String,
    slot: Slot,
    is_field: bool,
}

pub struct Link {
    pub child: usize,
    pub parent: usize,
    /// The child's columns, each with the parent's.
    pub columns: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Links {
    pub foreign: Vec<Link>,
    /// Columns whose values must not repeat, by table.
    pub keys: Vec<(usize, String)>,
    /// The same for fields of documents.
    pub key_fields: Vec<(usize, Slot)>,
}

/// Afterwards, values that are compared share their facts too.
pub fn find(walker: &mut Walker) -> Links {
    let (ends, mut links) = (ends(walker), Links::default());
    let knowledge = &walker.knowledge;
    for join in &walker.joins {
        let at = |slot| Vec::from_iter(ends.iter().filter(|end| knowledge.root(end.slot) == knowledge.root(slot)));
        let [left, right] = join.sides.map(at);
        if join.needs_unique {
            left.iter().chain(&right).for_each(|end| links.add_key(end));
        } else if knowledge.root(join.sides[0]) != knowledge.root(join.sides[1]) {
            for (left, right) in left.iter().flat_map(|left| right.iter().map(move |right| (left, right))) {
                links.join(walker, left, right);
            }
        }
    }
    for join in &walker.joins {
        join.sides.iter().for_each(|&side| walker.knowledge.edit(side).is_joined = true);
    }
    for &(one, other) in &walker.alike {
        walker.knowledge.merge(one, other);
    }
    links
}

fn ends(walker: &Walker) -> Vec<End> {
    let mut ends: Vec<End> = Vec::new();
    for (index, table) in walker.tables.iter().enumerate() {
        if table.standing == Standing::Derived || !(table.wants_feed() || table.has_rows) {
            continue;
        }
        let first = ends.len();
        let end = |name, slot, is_field| End { table: index, name, slot, is_field };
        ends.extend(table.relation.columns.iter().map(|column| end(column.name.clone(), column.term.slot, false)));
        let mut next = first;
        while let Some(End { name: outer, slot, is_field, .. }) = ends.get(next).cloned() {
            let facts = walker.knowledge.of(slot);
            for (name, slot) in
                facts.fields.iter().cloned().chain(facts.element.map(|element| (outer.clone(), element)))
            {
                if !ends[first..].iter().any(|known| known.slot == slot) {
                    let is_inner_id = is_field && name.eq_ignore_ascii_case("ID");
                    ends.push(end(
                        if is_inner_id { format!("{outer}_ID") } else { with_word_breaks(&name) },
                        slot,
                        true,
                    ));
                }
            }
            next += 1;
        }
    }
    ends
}

impl Links {
    fn add_key(&mut self, end: &End) {
        if end.is_field {
            self.key_fields.push((end.table, end.slot));
        } else if !self.is_key(end.table, &end.name) {
            self.keys.push((end.table, end.name.clone()));
        }
    }

    pub fn is_key(&self, table: usize, column: &str) -> bool {
        self.keys.iter().any(|(keyed, name)| *keyed == table && name == column)
    }

    pub fn refers(&self, table: usize, column: &str) -> bool {
        self.foreign.iter().any(|link| link.child == table && link.columns.iter().any(|(own, _)| own == column))
    }

    fn join(&mut self, walker: &Walker, left: &End, right: &End) {
        if left.table == right.table {
            return;
        }
        let left_is_parent = match (self.leads(right.table, left.table), self.leads(left.table, right.table)) {
            (false, false) => claim(walker, left, right) > claim(walker, right, left),
            (to_left, _) => to_left,
        };
        let (child, parent) = if left_is_parent { (right, left) } else { (left, right) };
        self.add_key(parent);
        if is_own_id(walker, child) {
            self.add_key(child);
            // Two keys that both count from one match as they are.
            if !walker.tables[parent.table].has_rows {
                return;
            }
        }
        // A field has no foreign key, but draws from the numbers that every key starts with.
        if child.is_field || parent.is_field || self.refers(child.table, &child.name) {
            return;
        }
        let pair = (child.name.clone(), parent.name.clone());
        let continues = |link: &&mut Link| {
            (link.child, link.parent) == (child.table, parent.table) && link.columns.iter().all(|it| it.1 != pair.1)
        };
        match self.foreign.iter_mut().find(continues) {
            Some(link) => link.columns.push(pair),
            None => self.foreign.push(Link { child: child.table, parent: parent.table, columns: vec![pair] }),
        }
    }

    /// Whether foreign keys lead from one table to another.
    fn leads(&self, from: usize, to: usize) -> bool {
        let (mut reached, mut next) = (vec![from], 0);
        while let Some(&table) = reached.get(next) {
            for link in self.foreign.iter().filter(|link| link.child == table) {
                reached.extend((!reached.contains(&link.parent)).then_some(link.parent));
            }
            next += 1;
        }
        reached.contains(&to)
    }
}

/// How strongly a side of a join is the one that the other refers to. Rows that exist cannot be made to match, and
/// a query tends to name the table that it looks things up in last.
fn claim(walker: &Walker, end: &End, other: &End) -> ([bool; 4], usize) {
    let table = &walker.tables[end.table];
    let is_named_by_other = !stem(other).is_empty() && subject(walker, end).starts_with(&stem(other));
    ([table.has_rows, table.primary_key == [&*end.name], is_own_id(walker, end), is_named_by_other], end.table)
}

/// `ID`, or `CUSTOMER_ID` in `RAW_CUSTOMERS`.
fn is_own_id(walker: &Walker, end: &End) -> bool {
    is_identifier(&end.name) && subject(walker, end).starts_with(&stem(end))
}

fn subject(walker: &Walker, end: &End) -> String {
    walker.tables[end.table].path.last().and_then(|name| subject_words(name).pop()).unwrap_or_default()
}

fn stem(end: &End) -> String {
    words(&end.name).concat().trim_end_matches("ID").trim_end_matches("KEY").trim_end_matches('Y').into()
}
