//! A table function that the host runs. It is never maintained.

use super::{Mode, Operator, Stage};
use crate::bounds::check_rows;
use crate::keys::SortKeys;
use crate::plan::SortKey;
use crate::{Batch, Column, Context, Delta, Error, Expr, ExprKind, Result, RowId};

pub struct TableFunction {
    pub function: usize,
    pub arguments: Vec<Expr>,
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub mode: Mode,
}

impl TableFunction {
    /// The rows partition by partition, and how many each has.
    fn partitioned(&self, batch: &Batch, context: &mut Context) -> Result<(Batch, Vec<usize>)> {
        let ascending = |expr: &Expr| SortKey { expr: expr.clone(), descending: false, nulls_first: false };
        let mut keys = Vec::from_iter(self.partition.iter().map(ascending));
        let partitions = SortKeys::of(&keys, batch, false, context)?;
        keys.extend(self.order.iter().cloned());
        let mut rows = Vec::from_iter(0..batch.rows as u32);
        SortKeys::of(&keys, batch, false, context)?.sort(&mut rows, &RowId::from);
        let sizes = rows.chunk_by(|&one, &next| partitions.get(one) == partitions.get(next)).map(<[u32]>::len);
        Ok((batch.take(&rows)?, sizes.collect()))
    }

    fn is_key(&self, column: usize) -> bool {
        self.partition.iter().any(|key| match (&key.kind, &key.arguments[..]) {
            (ExprKind::Call(function), [held]) if function.name() == "COMPARABLE" => {
                held.kind == ExprKind::Column(column)
            }
            (kind, _) => *kind == ExprKind::Column(column),
        })
    }
}

impl Operator for TableFunction {
    fn step(&mut self, inputs: &mut [Stage], context: &mut Context) -> Result<Delta> {
        let (input, partitions) = self.partitioned(&inputs[0].run(context)?, context)?;
        let arguments = input.evaluate(&self.arguments, context)?;
        let (given, counts) = context.host.call_table(self.function, &arguments, &partitions)?;
        if counts.len() != input.rows + partitions.len() || counts.iter().sum::<usize>() != given.rows {
            return Err(Error::internal("A table function miscounted its rows."));
        }
        check_rows("A table function", given.rows as u64, input.columns.len() + given.columns.len())?;

        // For each row given: the input row that it goes with, and whether it came from finishing a partition.
        let (mut origins, mut counts, mut first) = (Vec::new(), counts.into_iter(), 0);
        for size in partitions.into_iter().map(|size| size as u32) {
            let steps = (first..first + size).map(|row| (row, false)).chain([(first, true)]);
            origins.extend(steps.zip(&mut counts).flat_map(|(step, count)| std::iter::repeat_n(step, count)));
            first += size;
        }
        let mut columns = Vec::new();
        for (place, column) in input.columns.iter().enumerate() {
            let is_key = self.is_key(place);
            let picks =
                Vec::from_iter(origins.iter().map(|&(row, ends)| if ends && !is_key { (1, 0) } else { (0, row) }));
            columns.push(Column::interleave(
                column.data_type,
                &[column, &Column::all_null(column.data_type, 1)],
                &picks,
            )?);
        }
        columns.extend(given.columns);
        Ok(Delta::inserting(Batch::new(columns, given.rows).numbered(self.mode.with_ids)))
    }
}
