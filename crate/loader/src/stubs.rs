//! Writes the SQL that stands in for what is missing.

use lagline_engine::DataType;
use lagline_syntax::{ast, parse_expression};

use crate::account::quote;
use crate::facts::{Evidence, is_listed};
use crate::links::Links;
use crate::relation::Column;
use crate::values::{INITIAL_ROWS, Inventor};
use crate::walker::{Standing, Table, Walker};

const HEADING: &str = "-- Stand-ins for what the script lacks.\n\
    -- Every column, key and rate is a guess.\n\
    -- Correct them, and the estimates improve.\n";
const ENDING: &str = "-- End of the stand-ins.\n";

struct Writer<'a> {
    walker: &'a Walker<'a>,
    links: &'a Links,
    is_written: Vec<bool>,
    blocks: Vec<String>,
}

pub fn write(walker: &Walker, links: &Links) -> String {
    let mut writer = Writer { walker, links, is_written: vec![false; walker.tables.len()], blocks: Vec::new() };
    for key in &walker.other_missing {
        writer.blocks.push(format!("create {} {};\n", key.kind.keywords().to_lowercase(), writer.name(&key.path, "")));
    }
    (0..walker.tables.len()).for_each(|index| writer.table(index));
    if writer.blocks.is_empty() { String::new() } else { format!("{HEADING}\n{}\n{ENDING}", writer.blocks.join("\n")) }
}

impl Writer<'_> {
    /// After the tables that it refers to, whose rows its feed picks from.
    fn table(&mut self, index: usize) {
        let (table, links) = (&self.walker.tables[index], self.links);
        let is_missing = table.standing == Standing::Missing;
        if std::mem::replace(&mut self.is_written[index], true) || !(is_missing || table.wants_feed()) {
            return;
        }
        links.foreign.iter().filter(|link| link.child == index).for_each(|link| self.table(link.parent));
        let name = self.table_name(table);
        let constraints = if table.wants_feed() { self.constraints(index) } else { Vec::new() };
        let mut block = match is_missing {
            true => self.create(table, &name, constraints),
            false => constraints.iter().map(|constraint| format!("alter table {name} add {constraint};\n")).collect(),
        };
        if table.wants_feed() && fits_in_comment(&name) {
            block += &self.feed(index, &name);
        }
        if is_missing && table.is_stream {
            block +=
                &format!("create stream {} on table {name} show_initial_rows = true;\n", self.name(&table.path, ""));
        }
        self.blocks.push(block);
    }

    fn table_name(&self, table: &Table) -> String {
        self.name(&table.path, if table.standing == Standing::Missing && table.is_stream { "_SOURCE" } else { "" })
    }

    fn create(&self, table: &Table, name: &str, constraints: Vec<String>) -> String {
        let define = |column: &Column| {
            (format!("{} {}", spell(&column.name), type_name(self.walker.type_of(column))), self.basis(column))
        };
        let mut lines: Vec<(String, &str)> = own_columns(table).map(define).collect();
        if lines.is_empty() {
            let id = spell(&format!("{}_ID", table.path[2]));
            lines.push((format!("{id} int"), "blindly"));
        }
        lines.extend(constraints.into_iter().map(|constraint| (constraint, "by join")));
        let mut text = format!("create table {name} (\n");
        for (position, (line, basis)) in lines.iter().enumerate() {
            let line = format!("{line}{}", if position + 1 < lines.len() { "," } else { "" });
            text += &format!("  {line:<22} -- guessed {basis}\n");
        }
        text + ");\n"
    }

    fn basis(&self, column: &Column) -> &'static str {
        match self.walker.knowledge.of(column.term.slot).evidence {
            _ if column.term.data_type.is_some() => "by use",
            Evidence::Nothing => "blindly",
            Evidence::Name => "by name",
            _ => "by use",
        }
    }

    fn constraints(&self, index: usize) -> Vec<String> {
        let (tables, links) = (&self.walker.tables, self.links);
        let list = |names: &mut dyn Iterator<Item = &String>| Vec::from_iter(names.map(|name| spell(name))).join(", ");
        let key = list(&mut links.keys.iter().filter(|(table, _)| *table == index).map(|(_, name)| name));
        let mut constraints = Vec::new();
        if !key.is_empty() && tables[index].primary_key.is_empty() {
            constraints.push(format!("primary key ({key})"));
        }
        for link in links.foreign.iter().filter(|link| link.child == index) {
            let parent = &tables[link.parent];
            if !tables[index].parents.iter().any(|declared| declared.path == parent.path) {
                let own = list(&mut link.columns.iter().map(|(own, _)| own));
                let theirs = list(&mut link.columns.iter().map(|(_, theirs)| theirs));
                constraints.push(format!("foreign key ({own}) references {} ({theirs})", self.table_name(parent)));
            }
        }
        constraints
    }

    fn feed(&self, index: usize, name: &str) -> String {
        let (walker, links) = (self.walker, self.links);
        let (table, knowledge) = (&walker.tables[index], &walker.knowledge);
        let sequence = self.name(&table.path, "_KEYS");
        let key_fields = links.key_fields.iter().filter(|it| it.0 == index).map(|it| knowledge.root(it.1)).collect();
        let mut inventor = Inventor { knowledge, key_fields, sequence: &sequence, parts: 0 };
        let mut settings = Vec::new();
        for column in
            own_columns(table).filter(|column| fits_in_comment(&column.name) && !links.refers(index, &column.name))
        {
            let is_key = links.is_key(index, &column.name) || table.primary_key.contains(&column.name);
            let may_be_null = !is_key && !table.required.contains(&column.name);
            let own = spell(&column.name);
            let value = inventor.column(column.term.slot, &column.name, &own, walker.type_of(column), may_be_null);
            settings.extend(value.map(|value| format!("{own} = {value}")));
        }

        // A table that others refer to changes more slowly than they do, and a list of exclusions is short.
        let (rate, rows) = match (table.gives_rows, links.foreign.iter().any(|link| link.parent == index)) {
            (true, false) => ("10/minute", INITIAL_ROWS),
            (true, true) => ("1/minute", INITIAL_ROWS),
            (false, _) => ("1/hour", INITIAL_ROWS / 10),
        };
        let mut text = format!("-- @feed {name} rate = '{rate}' initial_rows = {rows}");
        if !settings.is_empty() {
            text += &format!("\n--   set (\n--     {})", settings.join(",\n").replace('\n', "\n--     "));
        }
        if text.contains(&format!("{sequence}.nextval")) {
            text = format!("create sequence {sequence};\n{text}");
        }
        text + "\n"
    }

    /// Without its database, or its schema too, as far as those are the session's.
    fn name(&self, path: &[String], suffix: &str) -> String {
        let namespace = self.walker.account.namespace();
        let shared = [&namespace.database, &namespace.schema].into_iter().zip(path);
        let mut parts = path[shared.take_while(|(own, part)| own.as_ref() == Some(part)).count()..].to_vec();
        parts.last_mut().into_iter().for_each(|last| *last += suffix);
        Vec::from_iter(parts.iter().map(|part| spell(part))).join(".")
    }
}

fn own_columns(table: &Table) -> impl Iterator<Item = &Column> {
    table.relation.columns.iter().filter(|column| !table.added.contains(&column.name))
}

/// A line break would end the comment.
fn fits_in_comment(name: &str) -> bool {
    !name.contains(['\n', '\r'])
}

/// In lower case, unless it needs quotes.
fn spell(name: &str) -> String {
    match quote(name) {
        quoted if quoted != name => quoted,
        _ if is_listed(name, "CONSTRAINT PRIMARY FOREIGN REFERENCES") => format!("\"{name}\""),
        _ if parse_expression(name).is_ok_and(|it| matches!(*it, ast::Expr::Identifier(_))) => name.to_lowercase(),
        _ => format!("\"{name}\""),
    }
}

fn type_name(data_type: DataType) -> String {
    match data_type {
        DataType::INTEGER => "int".into(),
        DataType::VARCHAR => "string".into(),
        _ => data_type.to_string().to_lowercase().replace("_ntz(9)", "_ntz").replace(',', ", "),
    }
}
