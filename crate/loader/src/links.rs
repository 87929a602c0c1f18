//! Turns joins into keys and foreign keys, so that feeds make rows that mostly match, and each matches few others.

use crate::account::{is_identifier, subject_words, words};
use crate::facts::{Slot, with_word_breaks};
use crate::relation::Grain;
use crate::walker::{Standing, Walker};

/// Where a value enters the pipeline: a column of a source, or a field of a document in one.
#[derive(Clone, PartialEq)]
pub struct End {
    pub table: usize,
    pub name: String,
    pub slot: Slot,
    pub is_field: bool,
}

/// The rows that find a match where it is joined.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Matches {
    #[default]
    All,
    Most,
    /// The other table has rows of its own, which may be too few to pass over any.
    MostOfFew,
    /// It lists exclusions, and must leave most keys alone.
    Few,
}

pub struct Link {
    pub child: usize,
    pub parent: usize,
    /// The child's columns, each with the parent's.
    pub columns: Vec<(String, String)>,
    /// The child lists the parent's rows that a query leaves out.
    pub is_excluding: bool,
}

#[derive(Default)]
pub struct Links {
    pub foreign: Vec<Link>,
    /// Those whose values should not repeat.
    pub keys: Vec<End>,
    /// Those that refer to another table, where some rows should find no match.
    pub matches: Vec<(End, Matches)>,
}

pub fn find(walker: &Walker, ends: &[End]) -> Links {
    let (knowledge, mut links) = (&walker.knowledge, Links::default());
    // A key's first link decides where its values come from, and an exclusion has the least say.
    let (exclusions, others): (Vec<_>, Vec<_>) = walker.joins.iter().partition(|join| join.is_excluding);
    for join in others.into_iter().chain(exclusions) {
        let roots = join.sides.each_ref().map(|side| knowledge.root(side.slot));
        let [left, right] =
            roots.map(|root| Vec::from_iter(ends.iter().filter(|end| knowledge.root(end.slot) == root)));
        if join.needs_unique {
            links.keys.extend(left.into_iter().chain(right).cloned());
        } else if roots[0] != roots[1] {
            for (left, right) in left.iter().flat_map(|left| right.iter().map(move |right| (left, right))) {
                match join.is_excluding {
                    true => links.exclude(walker, left, right),
                    false => links.join(walker, [(left, join.sides[0].grain), (right, join.sides[1].grain)]),
                }
            }
        }
    }
    links
}

/// Once the links are known, values that are compared can share their facts.
pub fn share_facts(walker: &mut Walker) {
    for join in &walker.joins {
        join.sides.iter().for_each(|side| walker.knowledge.edit(side.slot).is_joined = true);
    }
    for &(one, other) in &walker.alike {
        walker.knowledge.merge(one, other);
    }
}

pub fn ends(walker: &Walker) -> Vec<End> {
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
    pub fn refers(&self, table: usize, column: &str) -> bool {
        self.foreign.iter().any(|link| link.child == table && link.columns.iter().any(|(own, _)| own == column))
    }

    fn join(&mut self, walker: &Walker, [left, right]: [(&End, Grain); 2]) {
        if left.0.table == right.0.table {
            return;
        }
        let left_is_parent = match (self.leads(right.0.table, left.0.table), self.leads(left.0.table, right.0.table)) {
            (false, false) => claim(walker, left.0, right.0) > claim(walker, right.0, left.0),
            (to_left, _) => to_left,
        };
        let [(child, child_grain), (parent, parent_grain)] = if left_is_parent { [right, left] } else { [left, right] };
        // A query that has merged a key's rows gets one match for it anyway.
        self.keys.extend((parent_grain != Grain::Merged).then(|| parent.clone()));
        let is_declared =
            walker.tables[child.table].parents.iter().any(|it| it.path == walker.tables[parent.table].path);
        let is_first_column = !self.foreign.iter().any(|link| (link.child, link.parent) == (child.table, parent.table));
        if !is_declared && is_first_column {
            let matches = if walker.tables[parent.table].has_rows { Matches::MostOfFew } else { Matches::Most };
            self.matches.push((child.clone(), matches));
        }
        if is_own_id(walker, child) {
            self.keys.extend((child_grain != Grain::Merged).then(|| child.clone()));
            // Two keys that both count from one match as they are.
            if !walker.tables[parent.table].has_rows {
                return;
            }
        }
        self.link(child, parent, false);
    }

    /// Under NOT EXISTS or NOT IN.
    fn exclude(&mut self, walker: &Walker, left: &End, right: &End) {
        let (list, subject) = match [left, right].map(|end| walker.tables[end.table].gives_rows) {
            [false, true] => (left, right),
            [true, false] => (right, left),
            _ => return,
        };
        if !self.leads(subject.table, list.table) {
            self.matches.push((list.clone(), Matches::Few));
            self.link(list, subject, true);
        }
    }

    fn link(&mut self, child: &End, parent: &End, is_excluding: bool) {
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
            None => {
                self.foreign.push(Link { child: child.table, parent: parent.table, columns: vec![pair], is_excluding })
            }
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
