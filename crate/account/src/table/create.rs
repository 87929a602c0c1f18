//! CREATE TABLE, with columns, from a query, or like another.

use std::collections::BTreeSet;

use lagline_engine::functions::{CastKind, assign, cast};
use lagline_engine::{Batch, DataType, Error, Expr, Field, Result};
use lagline_planner::{PlannedQuery, bind_row_expression, place, plan_query, resolve_name, resolve_written_type};
use lagline_syntax::{self as syntax, Create, Definition, ObjectKind};

use super::{ColumnDefault, Constraint, ConstraintKind, References, Table};
use crate::Account;
use crate::catalog::{Object, ObjectId, Rule, Shape};
use crate::ddl::Sequence;
use crate::read::Reader;
use crate::run::Run;

/// Those that plain and dynamic tables share. No files are written, so the Iceberg ones are only kept.
pub const SHARED_RULES: &[Rule] = &[
    Rule::new("CHANGE_TRACKING", Shape::Boolean),
    Rule::unenforced("CLUSTER BY"),
    Rule::unenforced("COPY GRANTS").fixed(),
    Rule::unenforced("COPY TAGS").fixed(),
    Rule::unenforced("ROW_TIMESTAMP"),
    Rule::unenforced("LOG_LEVEL"),
    Rule::unenforced("EXTERNAL_VOLUME").fixed(),
    Rule::unenforced("CATALOG").fixed(),
    Rule::unenforced("BASE_LOCATION").fixed(),
    Rule::unenforced("TARGET_FILE_SIZE"),
    Rule::unenforced("PARTITION BY").fixed(),
    Rule::unenforced("PATH_LAYOUT").fixed(),
    Rule::unenforced("ICEBERG_VERSION").fixed(),
    Rule::unenforced("CATALOG_SYNC"),
    Rule::unenforced("STORAGE_SERIALIZATION_POLICY").fixed(),
];

/// Those of plain and external tables. An external table reads no files, and stays empty.
pub const RULES: &[Rule] = &[
    Rule::unenforced("ENABLE_SCHEMA_EVOLUTION"),
    Rule::unenforced("LOCATION").fixed(),
    Rule::unenforced("FILE_FORMAT").fixed(),
    Rule::unenforced("PATTERN").fixed(),
    Rule::unenforced("AUTO_REFRESH"),
    Rule::unenforced("REFRESH_ON_CREATE").fixed(),
    Rule::unenforced("PARTITION_TYPE").fixed(),
    Rule::unenforced("TABLE_FORMAT").fixed(),
    Rule::unenforced("INTEGRATION").fixed(),
    Rule::unenforced("AWS_SNS_TOPIC").fixed(),
];

impl Account {
    pub(crate) fn build_table(&mut self, run: &mut Run, create: &Create, object: &Object) -> Result<Table> {
        let (mut table, rows) = match &create.definition {
            Definition::Like(name) => {
                let source = self.read(run, |reader| reader.find(ObjectKind::Table, name))?;
                (self.table_like(source), None)
            }
            Definition::Query { columns, constraints, query } => {
                let (fields, rows) = self.read(run, |reader| {
                    let planned = plan_query(query, reader.namespace(), reader)?;
                    reader.note_pending_changes();
                    let fields = query_fields(&planned, columns)?;
                    let rows = reader.run_plan(&planned.plan)?;
                    Ok((fields.clone(), reader.convert(&rows, &fields)?))
                })?;
                (self.define_table(run, fields, columns, constraints)?, Some(rows))
            }
            Definition::Columns { columns, constraints } if create.kind == ObjectKind::Table => {
                (self.define_table(run, declared_fields(columns)?, columns, constraints)?, None)
            }
            Definition::Columns { columns, .. } => (external_table(declared_fields(columns)?), None),
            _ if create.kind == ObjectKind::ExternalTable => (external_table(Vec::new()), None),
            _ => return Err(Error::snowflake("A table needs columns, a query, LIKE or CLONE.")),
        };
        if let Some(rows) = rows {
            self.read(run, |reader| reader.check_rows(object.name(), &table, &rows))?;
            self.check_room_for(&rows)?;
            let rows = table.storage.with_new_ids(rows);
            table.first_version = table.storage.commit(self.now, &[], rows)?;
        }
        table.track_changes(object.properties.boolean("CHANGE_TRACKING") == Some(true));
        Ok(table)
    }

    pub(crate) fn add_table(&mut self, object: Object, table: Table) -> ObjectId {
        let id = self.catalog.add(object);
        self.tables.insert(id, table);
        id
    }

    /// An empty table with another's columns, defaults and constraints.
    pub(crate) fn table_like(&mut self, source: ObjectId) -> Table {
        let source = &self.tables[&source];
        let storage = lagline_storage::Table::new(source.storage.types().to_vec());
        let mut table = Table { storage, first_version: 0, tracked_since: None, ..source.clone() };
        self.fork_identities(&mut table, true);
        table
    }

    /// Gives a copy of a table AUTOINCREMENT counters of its own.
    pub(crate) fn fork_identities(&mut self, table: &mut Table, restart: bool) {
        for column in &mut table.columns {
            if let Some(ColumnDefault::Identity(id)) = &mut column.default {
                let sequence = self.sequences[id].clone();
                *id = self.add_identity(if restart {
                    Sequence::new(sequence.start, sequence.increment)
                } else {
                    sequence
                });
            }
        }
    }

    fn add_identity(&mut self, sequence: Sequence) -> ObjectId {
        let id = self.catalog.new_id();
        self.sequences.insert(id, sequence);
        id
    }

    pub(crate) fn define_table(
        &mut self,
        run: &mut Run,
        fields: Vec<Field>,
        columns: &[syntax::Column],
        constraints: &[syntax::Constraint],
    ) -> Result<Table> {
        let mut table = Table::new(fields);
        for (index, column) in columns.iter().enumerate() {
            self.define_column(run, &mut table, index, column)?;
        }
        for constraint in columns.iter().flat_map(|column| &column.constraints).chain(constraints) {
            self.read(run, |reader| reader.add_constraint(&mut table, constraint))?;
        }
        Ok(table)
    }

    /// Applies all that a column's definition says but its name, type and constraints.
    pub(super) fn define_column(
        &mut self,
        run: &mut Run,
        table: &mut Table,
        index: usize,
        definition: &syntax::Column,
    ) -> Result<()> {
        let span = place(definition.span);
        if definition.computed.is_some() {
            return Err(Error::unsupported("A virtual column").at(span));
        }
        if definition.collation.as_ref().is_some_and(|collation| !collation.is_empty()) {
            return Err(Error::unsupported("COLLATE").at(span));
        }
        let column = &mut table.columns[index];
        column.not_null = definition.not_null;
        column.comment = definition.comment.clone();
        column.default = definition.default.as_ref().map(|default| match *default {
            syntax::ColumnDefault::Expression(ref expression) => {
                ColumnDefault::written(expression, &self.catalog, &run.session.namespace)
            }
            syntax::ColumnDefault::Identity { start, increment } => {
                ColumnDefault::Identity(self.add_identity(Sequence::new(start, increment)))
            }
        });
        self.read(run, |reader| {
            definition.governance.iter().for_each(|it| reader.note_unenforced(&it.name.text, place(it.span())));
            reader.bind_default(column).map(drop).map_err(|error| error.at(span))
        })
    }
}

impl Reader<'_> {
    pub(super) fn add_constraint(&mut self, table: &mut Table, constraint: &syntax::Constraint) -> Result<()> {
        let (kind, names) = match &constraint.kind {
            syntax::ConstraintKind::PrimaryKey(_) if table.primary_key().is_some() => {
                return Err(Error::snowflake("primary key already exists for table").at(place(constraint.span)));
            }
            syntax::ConstraintKind::PrimaryKey(names) => (ConstraintKind::PrimaryKey, names.as_slice()),
            syntax::ConstraintKind::Unique(names) => (ConstraintKind::Unique, names.as_slice()),
            syntax::ConstraintKind::ForeignKey { columns, table, referenced } => {
                let referenced = referenced.iter().map(|name| name.text.clone()).collect();
                let target = References { table: resolve_name(table, self)?, columns: referenced };
                (ConstraintKind::ForeignKey(target), columns.as_slice())
            }
            syntax::ConstraintKind::Check(check) => {
                bind_row_expression(check, &check.source, &table.fields(), self.namespace(), self)?;
                (ConstraintKind::Check(check.clone()), &[][..])
            }
        };
        let mut columns = Vec::new();
        for name in names {
            let index = table.find_column(name)?;
            table.columns[index].not_null |= matches!(kind, ConstraintKind::PrimaryKey);
            columns.push(table.columns[index].id);
        }
        let name = constraint.name.as_ref().map(|name| name.text.clone());
        table.constraints.push(Constraint { name, kind, columns, rely: constraint.rely });
        Ok(())
    }

    /// A query's rows in the types that a column list gave them.
    pub fn convert(&mut self, rows: &Batch, fields: &[Field]) -> Result<Batch> {
        let columns = rows.columns.iter().zip(fields).enumerate().map(|(index, (column, field))| {
            let input = Expr::column(index, column.data_type);
            let converted =
                assign(input.clone(), field.data_type).or_else(|_| cast(input, field.data_type, CastKind::Explicit))?;
            self.evaluate_over(&converted, rows)
        });
        Ok(Batch { columns: columns.collect::<Result<_>>()?, rows: rows.rows, ids: rows.ids.clone() })
    }
}

pub(super) fn declared_fields(columns: &[syntax::Column]) -> Result<Vec<Field>> {
    let fields = columns
        .iter()
        .map(|column| Ok(Field::new(&column.name.text, declared_type(column)?.unwrap_or(DataType::VARCHAR))));
    with_unique_names(fields.collect::<Result<_>>()?)
}

fn declared_type(column: &syntax::Column) -> Result<Option<DataType>> {
    column.data_type.as_ref().map(resolve_written_type).transpose()
}

/// The columns of a table or view made from a query, under an optional column list.
pub fn query_fields(planned: &PlannedQuery, columns: &[syntax::Column]) -> Result<Vec<Field>> {
    let mut fields = planned.fields.clone();
    if let Some(unnamed) = planned.origins.iter().find(|origin| !origin.named).filter(|_| columns.is_empty()) {
        let hint = "Give the expression an alias, or list the columns after the name.";
        return Err(Error::snowflake("Missing column specification").with_hint(hint).at(unnamed.span));
    }
    if let Some(last) = columns.last().filter(|_| columns.len() != fields.len()) {
        let message = format!("The column list names {} columns, but the query gives {}.", columns.len(), fields.len());
        return Err(Error::snowflake(message).at(place(columns[0].span.union(last.span))));
    }
    for (field, column) in fields.iter_mut().zip(columns) {
        *field = Field::new(&column.name.text, declared_type(column)?.unwrap_or(field.data_type));
    }
    for field in fields.iter_mut().filter(|field| field.data_type == DataType::Null) {
        field.data_type = DataType::VARCHAR;
    }
    with_unique_names(fields)
}

fn with_unique_names(fields: Vec<Field>) -> Result<Vec<Field>> {
    let mut seen = BTreeSet::new();
    match fields.iter().find(|field| !seen.insert(&field.name)) {
        Some(field) => Err(Error::snowflake(format!("duplicate column name '{}'", field.name))),
        None => Ok(fields),
    }
}

fn external_table(declared: Vec<Field>) -> Table {
    Table::new([Field::new("VALUE", DataType::Variant)].into_iter().chain(declared).collect())
}
