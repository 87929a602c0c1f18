//! Finds the column that a name stands for, and lets a table that is missing come by its own.

use lagline_engine::DataType;

use crate::account::{subject_words, words};
use crate::facts::Kind;
use crate::relation::{Column, MOST_COLUMNS, Relation, Scope, Term, find, names_of};
use crate::walker::{Standing, Stream, Walker};

const STREAM_COLUMNS: [(&str, DataType); 3] = [
    ("METADATA$ACTION", DataType::VARCHAR),
    ("METADATA$ISUPDATE", DataType::Boolean),
    ("METADATA$ROW_ID", DataType::VARCHAR),
];

impl Walker<'_> {
    pub fn unknown(&mut self) -> Term {
        Term::new(self.knowledge.fresh())
    }

    pub fn resolve(&mut self, table: Option<&str>, name: &str, scope: &Scope) -> Term {
        if let Some(parameter) = find(&self.parameters, name).filter(|_| table.is_none()) {
            return parameter;
        }
        for scope in std::iter::successors(Some(scope), |scope| scope.outer) {
            let sources = scope.sources.iter().filter(|(alias, _)| table.is_none_or(|table| table == alias));
            let relations: Vec<&Relation> = sources.map(|(_, relation)| relation).collect();
            let aliases = if table.is_none() { &scope.aliases[..] } else { &[] };
            if let Some(term) = self.among(&relations, aliases, name) {
                self.knowledge.edit(term.slot).is_read = true;
                return term;
            }
        }
        self.unknown()
    }

    /// The column of that name. If there is none, it is added to the open table that suits it best.
    pub fn among(&mut self, relations: &[&Relation], aliases: &[Column], name: &str) -> Option<Term> {
        let open: Vec<usize> = relations.iter().flat_map(|relation| relation.open.iter().copied()).collect();
        let known = (relations.iter().copied())
            .chain(open.iter().map(|&table| &self.tables[table].relation))
            .find_map(|relation| find(&relation.columns, name));
        if let Some(term) = known.or_else(|| find(aliases, name)) {
            return Some(term);
        }
        let &first = open.first()?;
        // A PIVOT names its columns by literals.
        if name.starts_with("METADATA$") || name.starts_with('\'') {
            if let ([only], true) = (&open[..], STREAM_COLUMNS.iter().any(|(known, _)| *known == name)) {
                self.tables[*only].is_stream = true;
                return find(&self.stream_columns(*only, false), name);
            }
            return Some(self.unknown());
        }
        if !self.may_guess && open.iter().any(|&other| other != first) {
            return Some(self.unknown());
        }
        let column_words = words(name);
        let is_about = |&table: &usize| {
            let subject = self.tables[table].path.last().and_then(|name| subject_words(name).pop());
            let stem = column_words.first().filter(|_| column_words.len() > 1);
            subject.zip(stem).is_some_and(|(subject, stem)| subject.starts_with(stem.trim_end_matches('Y')))
        };
        let is_apart = |&table: &usize| {
            self.tables[table].relation.columns.iter().all(|column| Some(column.term.slot) != self.context.opposite)
        };
        let candidates = open.iter().copied().filter(is_apart);
        let table = candidates.clone().find(is_about).or(candidates.clone().next()).unwrap_or(first);
        Some(self.add_column(table, name))
    }

    fn add_column(&mut self, table: usize, name: &str) -> Term {
        if let Some(term) = find(&self.tables[table].relation.columns, name) {
            return term;
        }
        let column = self.declared(name, None);
        let columns = &mut self.tables[table].relation.columns;
        if columns.len() < MOST_COLUMNS {
            columns.push(column.clone());
        }
        column.term
    }

    /// The columns that a stream on the table adds to it.
    pub fn stream_columns(&mut self, table: usize, is_append_only: bool) -> [Column; 3] {
        let columns = STREAM_COLUMNS.map(|(name, data_type)| self.declared(name, Some(data_type)));
        let (action, is_update) = (columns[0].term.slot, columns[1].term.slot);
        self.streams.push(Stream { table, action, is_update, is_append_only });
        columns
    }

    /// A value goes into a column of a table.
    pub fn assign(&mut self, table: usize, name: &str, value: &Term) {
        let relation = self.tables[table].relation.clone();
        let Some(column) = self.among(&[&relation], &[], name) else { return };
        self.flow(value, &column);
        let table = &mut self.tables[table];
        self.knowledge.edit(value.slot).is_required |= table.required.iter().any(|required| required == name);
        if let Some(own) = table.relation.columns.iter_mut().find(|column| column.name == name)
            && table.standing == Standing::Missing
        {
            own.term.data_type = own.term.data_type.or(value.data_type);
        }
    }

    pub fn flow(&mut self, value: &Term, column: &Term) {
        self.knowledge.merge(value.slot, column.slot);
        value.literal.iter().for_each(|literal| self.knowledge.edit(column.slot).choose(literal));
    }

    /// The columns of a query, once it is known that they stand for these names in turn. A star over a missing table
    /// is made to give as many, in that order. Absent until the other uses of that table have been seen.
    pub fn fit(&mut self, source: &Relation, names: &[String]) -> Option<Vec<Term>> {
        let Some(&table) = source.open.first() else {
            return Some(source.columns.iter().map(|column| column.term.clone()).collect());
        };
        if !self.may_guess {
            return None;
        }
        let is_spare = |column: &&Column| !names.contains(&column.name);
        let mut spare = source.columns.iter().filter(is_spare);
        let mut room = names.len().saturating_sub(source.columns.len());
        let mut fitted = Vec::new();
        for name in names {
            fitted.push(match find(&source.columns, name) {
                Some(term) => term,
                None if room > 0 => {
                    room -= 1;
                    self.add_column(table, name)
                }
                None => spare.next()?.term.clone(),
            });
        }
        let mut rest = std::mem::take(&mut self.tables[table].relation.columns);
        let mut ordered = Vec::new();
        for term in &fitted {
            ordered.extend(rest.iter().position(|column| column.term.slot == term.slot).map(|at| rest.remove(at)));
        }
        ordered.extend(rest);
        self.tables[table].relation.columns = ordered;
        Some(fitted)
    }

    /// An INSERT without a column list gives a missing table its number of columns, and their order.
    pub fn arrange(&mut self, table: usize, source: &Relation) -> Vec<String> {
        let mut unplaced = std::mem::take(&mut self.tables[table].relation.columns);
        let mut placed: Vec<Option<Column>> = vec![None; source.columns.len()];
        let kind = |column: &Column| -> Kind { self.knowledge.of(column.term.slot).kind };
        for strictness in 0..3 {
            for (place, given) in placed.iter_mut().zip(&source.columns).filter(|(place, _)| place.is_none()) {
                let suits = |own: &Column| match strictness {
                    0 => own.name == given.name,
                    1 => source.open.is_empty() && kind(own) == kind(given),
                    _ => source.open.is_empty(),
                };
                *place = unplaced.iter().position(suits).map(|at| unplaced.remove(at));
            }
        }
        let mut columns: Vec<Column> = Vec::new();
        for (position, (place, given)) in placed.into_iter().zip(&source.columns).enumerate() {
            let name = given.name.replace("METADATA$", "METADATA_");
            let is_usable = !name.is_empty() && find(&columns, &name).is_none();
            let name = if is_usable { name } else { format!("COLUMN{}", position + 1) };
            let place = place.or_else(|| Some(unplaced.remove(unplaced.iter().position(|own| own.name == name)?)));
            columns.push(place.unwrap_or_else(|| self.declared(&name, None)));
        }
        columns.extend(unplaced);
        self.tables[table].relation.columns = columns;
        names_of(&self.tables[table].relation)
    }
}
