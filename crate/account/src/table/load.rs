//! Rows that the host inserts without SQL.

use lagline_engine::functions::{CastKind, case, cast};
use lagline_engine::{Batch, Code, Column, DataType, Error, Expr, Field, Result, Value};

use super::INSERT_COUNT;
use super::write::failed_on_column;
use crate::Account;
use crate::api::InputColumn;
use crate::catalog::ObjectId;
use crate::read::Reader;
use crate::run::Output;

impl Account {
    /// The columns of a table or view.
    pub fn fields(&self, name: &str) -> Result<Vec<Field>> {
        self.fields_of(self.find_relation_by_text(name)?)
    }

    /// Begins an insert of `rows` rows, whose outcome is reported as that of a statement.
    pub fn start_insert(&mut self, table: &str, columns: Vec<InputColumn>, rows: usize) -> Result<()> {
        let id = self.find_relation_by_text(table)?;
        self.start_unwritten(|account, run| {
            let batch = account.read(run, |reader| reader.whole_rows(id, &columns, rows))?;
            let write = account.insertion(id, batch)?;
            account.begin_write(run, vec![write], Output::counts(&[(INSERT_COUNT, rows)])?)
        })
    }
}

impl Reader<'_> {
    /// Rows of a table from some of its columns, in any order and of any types that can be cast.
    pub fn whole_rows(&mut self, table: ObjectId, given: &[InputColumn], rows: usize) -> Result<Batch> {
        let target = self.target_of(table, "INSERT")?;
        let mut inputs = vec![Vec::new(); target.fields.len()];
        for column in given {
            inputs[position_of(&column.name, &target.name, &target.fields)?].push(column);
        }
        let columns = target.fields.iter().zip(inputs).enumerate().map(|(index, (field, inputs))| {
            let is_whole = inputs.iter().any(|input| input.absent.is_empty());
            let default = if is_whole { None } else { Some(target.default_of(index)?) };
            self.whole_column(field, default, &inputs, rows)
                .map_err(|it| failed_on_column(it, &target.name, &field.name))
        });
        Ok(Batch::new(columns.collect::<Result<_>>()?, rows))
    }

    /// There are several inputs when rows spell the column's name in different letter cases.
    fn whole_column(
        &mut self,
        field: &Field,
        default: Option<Expr>,
        inputs: &[&InputColumn],
        rows: usize,
    ) -> Result<Column> {
        let mut batch = Batch::new(Vec::new(), rows);
        let mut add = |column: Column| {
            let reference = Expr::column(batch.columns.len(), column.data_type);
            batch.columns.push(column);
            reference
        };
        let mut value = default.unwrap_or(Expr::literal(Value::Null, field.data_type));
        let mut filled = vec![false; rows];
        for input in inputs {
            let mut present = vec![true; rows];
            input.absent.iter().for_each(|&row| present[row as usize] = false);
            if let Some(row) = (0..rows).find(|&row| present[row] && std::mem::replace(&mut filled[row], true)) {
                return Err(Error::snowflake(format!("Row {} gives it twice, in different letter cases.", row + 1)));
            }
            let given = cast(add(input.values.clone()), field.data_type, CastKind::Explicit)?;
            value = if input.absent.is_empty() {
                given
            } else {
                let present: Vec<Value> = present.into_iter().map(Into::into).collect();
                case(vec![(add(Column::from_values(DataType::Boolean, &present)?), given)], Some(value))?
            };
        }
        self.evaluate_over(&value, &batch)
    }
}

/// The exact name wins over one in another letter case.
pub fn position_of(name: &str, table: &str, fields: &[Field]) -> Result<usize> {
    let find = |matches: &dyn Fn(&str) -> bool| fields.iter().position(|field| matches(&field.name));
    let upper = name.to_uppercase();
    (find(&|it| it == name).or_else(|| find(&|it| it == upper)).or_else(|| find(&|it| it.to_uppercase() == upper)))
        .ok_or_else(|| {
            let columns: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
            Error::coded(Code::INVALID_IDENTIFIER, format!("invalid identifier '{name}'")).with_hint(format!(
                "The columns of {} are {}.",
                table,
                columns.join(", ")
            ))
        })
}
