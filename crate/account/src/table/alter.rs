//! ALTER TABLE's changes to columns and constraints, and CREATE OR ALTER TABLE. Both work on a copy, so that a
//! failure changes nothing.

use lagline_engine::{Batch, DataType, Error, Expr, Field, Result, Value, Volatility};
use lagline_planner::{place, resolve_type};
use lagline_syntax::{self as syntax, ColumnChange, ConstraintTarget, Identifier, ObjectKind, TableAction};

use super::create::declared_fields;
use super::{ColumnDefault, ConstraintKind, Table, Write};
use crate::Account;
use crate::catalog::ObjectId;
use crate::read::Reader;
use crate::run::Run;

impl Account {
    pub(crate) fn alter_table(&mut self, run: &mut Run, id: ObjectId, action: &TableAction) -> Result<()> {
        if self.catalog[id].kind != ObjectKind::Table && changes_columns(action) {
            return Err(Error::snowflake("The columns of this object follow from its query.")
                .with_hint("Change the query with CREATE OR ALTER or CREATE OR REPLACE."));
        }
        let mut table =
            self.tables.get(&id).ok_or_else(|| Error::unsupported("Altering the columns of a view"))?.clone();
        match action {
            TableAction::AddColumns { if_not_exists, columns } => {
                for column in columns {
                    if !(*if_not_exists && table.position(&column.name.text).is_some()) {
                        self.add_column(run, &mut table, column)?;
                        for constraint in &column.constraints {
                            self.read(run, |reader| reader.add_constraint(&mut table, constraint))?;
                        }
                    }
                }
            }
            TableAction::DropColumns { if_exists, columns } => {
                for name in columns {
                    if !*if_exists || table.position(&name.text).is_some() {
                        table.drop_column(table.find_column(name)?);
                    }
                }
            }
            TableAction::RenameColumn { from, to } => {
                let index = table.find_column(from)?;
                check_name_is_free(&table, to)?;
                table.columns[index].field.name = to.text.clone();
            }
            TableAction::AlterColumns(changes) => self.read(run, |reader| {
                changes.iter().try_for_each(|(name, change)| reader.change_column(&mut table, name, change))
            })?,
            TableAction::AddConstraint(constraint) => {
                self.read(run, |reader| reader.add_constraint(&mut table, constraint))?
            }
            TableAction::DropConstraint(target) => drop(table.constraints.remove(find_constraint(&table, target)?)),
            TableAction::RenameConstraint { from, to } => {
                let index = find_constraint(&table, &ConstraintTarget::Named(from.clone()))?;
                table.constraints[index].name = Some(to.text.clone());
            }
            TableAction::AlterConstraint { target, rely } => {
                let index = find_constraint(&table, target)?;
                table.constraints[index].rely = rely.unwrap_or(table.constraints[index].rely);
            }
        }
        self.replace_table(run, id, table)
    }

    /// CREATE OR ALTER TABLE: columns are matched by name, and new ones must come last.
    pub(crate) fn redefine_table(
        &mut self,
        run: &mut Run,
        id: ObjectId,
        columns: &[syntax::Column],
        constraints: &[syntax::Constraint],
    ) -> Result<()> {
        let fields = declared_fields(columns)?;
        let mut table = self.tables[&id].clone();
        while let Some(gone) = table.columns.iter().position(|it| fields.iter().all(|new| new.name != it.field.name)) {
            table.drop_column(gone);
        }
        table.constraints.clear();
        for (index, (column, field)) in columns.iter().zip(&fields).enumerate() {
            match table.columns.get(index).cloned() {
                None => self.add_column(run, &mut table, column)?,
                Some(old) if old.field.name == field.name => {
                    table.retype_column(index, field.data_type).map_err(|error| error.at(place(column.span)))?;
                    self.define_column(run, &mut table, index, column)?;
                    if let (Some(ColumnDefault::Identity(_)), Some(ColumnDefault::Identity(_))) =
                        (&old.default, &table.columns[index].default)
                    {
                        table.columns[index].default = old.default;
                    }
                }
                Some(_) => {
                    let message = "CREATE OR ALTER cannot reorder columns, or add one before the last.";
                    return Err(Error::snowflake(message).at(place(column.span)));
                }
            }
        }
        for constraint in columns.iter().flat_map(|column| &column.constraints).chain(constraints) {
            self.read(run, |reader| reader.add_constraint(&mut table, constraint))?;
        }
        self.replace_table(run, id, table)
    }

    fn replace_table(&mut self, run: &mut Run, id: ObjectId, table: Table) -> Result<()> {
        if table.columns.is_empty() {
            return Err(Error::snowflake("A table cannot lose its last column."));
        }
        self.check_frozen_region(id, &table, &self.catalog[id].properties)?;
        let rows = table.storage.snapshot(table.storage.version(), &table.all_columns(), false)?;
        self.read(run, |reader| reader.check_rows(reader.account.catalog[id].name(), &table, &rows))?;
        self.reshape_uncommitted_rows(run, id, &table)?;
        self.tables.insert(id, table);
        Ok(())
    }

    /// What other sessions have written, and not yet committed, takes the table's new columns too.
    fn reshape_uncommitted_rows(&mut self, run: &mut Run, id: ObjectId, table: &Table) -> Result<()> {
        let mut others = self.sessions.clone();
        self.read(run, |reader| {
            for other in others.iter_mut() {
                for write in other.pending_writes().iter_mut().filter(|write| write.table == id) {
                    reader.reshape_write(write, table)?;
                }
                other.session.scopes.edit_writes(id, |write| reader.reshape_write(write, table))?;
            }
            Ok(())
        })?;
        self.sessions = others;
        Ok(())
    }

    fn add_column(&mut self, run: &mut Run, table: &mut Table, definition: &syntax::Column) -> Result<()> {
        check_name_is_free(table, &definition.name)?;
        // The rows that exist take the default, which is found on a table of this column alone.
        let mut alone = Table::new(declared_fields(std::slice::from_ref(definition))?);
        self.define_column(run, &mut alone, 0, definition)?;
        let column = alone.columns.remove(0);
        let value = self.read(run, |reader| match reader.bind_default(&column)? {
            Some(default) if default.volatility() == Volatility::Immutable => {
                Ok(reader.evaluate_over(&default, &Batch::new(Vec::new(), 1))?.value(0))
            }
            Some(_) if table.storage.rows() > 0 => {
                let message = "A column added to a table that has rows can only take a constant as its default.";
                Err(Error::snowflake(message).at(place(definition.span)))
            }
            _ => Ok(Value::Null),
        })?;
        table.add_column(column.field.clone(), &value)?;
        if let Some(added) = table.columns.last_mut() {
            *added = super::TableColumn { id: added.id, ..column };
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Moves a write from its table's present columns to those of `table`. A new column takes its default.
    fn reshape_write(&mut self, write: &mut Write, table: &Table) -> Result<()> {
        let (account, rows) = (self.account, &write.inserted);
        let old = &account.tables[&write.table].columns;
        let mut columns = Vec::new();
        for column in &table.columns {
            columns.push(match old.iter().zip(&rows.columns).find(|(old, _)| old.id == column.id) {
                Some((_, values)) => values.clone(),
                None => {
                    let null = Expr::literal(Value::Null, column.field.data_type);
                    let default = self.bind_default(column)?.unwrap_or(null);
                    self.evaluate_over(&default, rows)?
                }
            });
        }
        let converted = self.convert(&Batch::new(columns, rows.rows), &table.fields())?;
        write.inserted.columns = converted.columns;
        self.check_rows(account.catalog[write.table].name(), table, &write.inserted)
    }

    fn change_column(&mut self, table: &mut Table, name: &Identifier, change: &ColumnChange) -> Result<()> {
        let index = table.find_column(name)?;
        let column = &mut table.columns[index];
        match change {
            ColumnChange::SetType(data_type) => resolve_type(&data_type.tree)
                .and_then(|data_type| table.retype_column(index, data_type))
                .map_err(|error| error.at(place(data_type.span)))?,
            ColumnChange::SetNotNull(not_null) => column.not_null = *not_null,
            ColumnChange::SetDefault(default) => {
                column.default =
                    default.as_ref().map(|it| ColumnDefault::written(it, &self.account.catalog, self.namespace()));
                self.bind_default(column)?;
            }
            ColumnChange::SetComment(comment) => column.comment = comment.clone(),
            ColumnChange::Unenforced { what } => self.note_unenforced(what, place(name.span)),
        }
        Ok(())
    }
}

impl Table {
    /// Text may get longer, and a NUMBER may take any precision that its values fit. Nothing else may change.
    pub fn retype_column(&mut self, index: usize, to: DataType) -> Result<()> {
        let Field { name, data_type: from } = &self.columns[index].field;
        let allowed = match (*from, to) {
            (DataType::Varchar { length: old }, DataType::Varchar { length: new }) => new >= old,
            (DataType::Number { scale: old, .. }, DataType::Number { precision, scale }) => {
                let values = self.storage.snapshot(self.storage.version(), &[index], false)?.columns.remove(0);
                let bound = 10_u128.pow(precision.into());
                old == scale
                    && values.values().all(|it| !matches!(it, Value::Number(n) if n.unscaled.unsigned_abs() >= bound))
            }
            (from, to) => from == to,
        };
        if !allowed {
            return Err(Error::snowflake(format!("cannot change column {name} from type {from} to {to}")));
        }
        self.columns[index].field.data_type = to;
        self.storage.replace_column(index, to, |column| Ok(lagline_engine::Column { data_type: to, ..column.clone() }))
    }
}

fn changes_columns(action: &TableAction) -> bool {
    match action {
        TableAction::AddColumns { .. } | TableAction::DropColumns { .. } | TableAction::RenameColumn { .. } => true,
        TableAction::AlterColumns(changes) => {
            changes.iter().any(|(_, it)| !matches!(it, ColumnChange::SetComment(_) | ColumnChange::Unenforced { .. }))
        }
        _ => false,
    }
}

fn check_name_is_free(table: &Table, name: &Identifier) -> Result<()> {
    match table.position(&name.text) {
        Some(_) => Err(Error::snowflake(format!("column '{}' already exists", name.text)).at(place(name.span))),
        None => Ok(()),
    }
}

fn find_constraint(table: &Table, target: &ConstraintTarget) -> Result<usize> {
    let on = |constraint, names: &[Identifier]| {
        table.positions(constraint).into_iter().map(Some).eq(names.iter().map(|name| table.position(&name.text)))
    };
    let found = table.constraints.iter().position(|constraint| match (target, &constraint.kind) {
        (ConstraintTarget::Named(name), _) => constraint.name.as_ref() == Some(&name.text),
        (ConstraintTarget::PrimaryKey, ConstraintKind::PrimaryKey) => true,
        (ConstraintTarget::Unique(names), ConstraintKind::Unique)
        | (ConstraintTarget::ForeignKey(names), ConstraintKind::ForeignKey(_)) => on(constraint, names),
        _ => false,
    });
    found.ok_or_else(|| Error::snowflake("The table has no such constraint."))
}
