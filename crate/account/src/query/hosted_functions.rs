//! The values of functions that are not SQL. The host is asked once for each batch, in the middle of the query.

use lagline_engine::{Batch, Column, Error, Field, Random, Result, Span, Value};

use super::Reader;
use crate::api::{HandlerReply, HandlerRequestKind, NoticeKind};
use crate::objects::routine::{External, Hosted, Returned};
use crate::output::Output;

/// A row through an interpreter takes us about as long as this many through an operator.
const EFFORT_PER_ROW: u64 = 100;

/// A batch of arguments, on its way to the host.
struct Call {
    hosted: Hosted,
    arguments: Output,
    is_strict: bool,
}

impl Reader<'_> {
    pub(super) fn hosted_values(&mut self, function: usize, arguments: &[Column], rows: usize) -> Result<Column> {
        let Call { hosted, mut arguments, is_strict } = self.hosted_call(function, arguments, rows)?;
        let data_type = hosted.returned_fields()[0].data_type;
        // A STRICT function is NULL for a NULL argument, without being called.
        let has_null = |row: u32| arguments.batch.columns.iter().any(|column| column.is_null(row as usize));
        let asked: Vec<u32> = (0..rows as u32).filter(|&row| !(is_strict && has_null(row))).collect();
        arguments.batch = arguments.batch.take(&asked)?;

        let mut values = vec![Value::Null; rows];
        if let Some(returned) = self.ask(&hosted, HandlerRequestKind::Function, arguments, &[])? {
            for (&row, leaf) in asked.iter().zip(hosted.items(&returned.json, Some(asked.len()))?) {
                values[row as usize] = hosted.value(&returned, leaf, data_type, &self.session.settings)?;
            }
        } else {
            let stub = hosted.stub_row(self.now, &self.session.settings)?.remove(0);
            asked.iter().for_each(|&row| values[row as usize] = stub.clone());
        }
        Column::from_values(data_type, &values)
    }

    /// As `Host::call_table` gives them.
    pub(super) fn hosted_rows(
        &mut self,
        function: usize,
        arguments: &[Column],
        partitions: &[usize],
    ) -> Result<(Batch, Vec<usize>)> {
        let count = partitions.iter().sum();
        let Call { hosted, arguments, .. } = self.hosted_call(function, arguments, count)?;
        let types: Vec<_> = hosted.returned_fields().iter().map(|field| field.data_type).collect();
        let Some(returned) = self.ask(&hosted, HandlerRequestKind::TableFunction, arguments, partitions)? else {
            let rows = vec![hosted.stub_row(self.now, &self.session.settings)?; count];
            let counts = partitions.iter().flat_map(|&size| std::iter::repeat_n(1, size).chain([0]));
            return Ok((Batch::from_rows(&types, &rows)?, counts.collect()));
        };
        let (mut rows, mut counts) = (Vec::new(), Vec::new());
        for group in hosted.items(&returned.json, Some(count + partitions.len()))? {
            let group = hosted.items(group, None)?;
            counts.push(group.len());
            for row in group {
                let leaves = hosted.items(row, Some(types.len()))?.iter().zip(&types);
                let values = leaves.map(|(leaf, &to)| hosted.value(&returned, leaf, to, &self.session.settings));
                rows.push(values.collect::<Result<_>>()?);
            }
        }
        Ok((Batch::from_rows(&types, &rows)?, counts))
    }

    fn hosted_call(&self, function: usize, arguments: &[Column], rows: usize) -> Result<Call> {
        let (objects, external) = (&self.world.objects, &self.externals[function]);
        let hosted = Hosted::called_by(objects, external).ok_or_else(|| Error::snowflake("The function is gone."))?;
        let (fields, is_strict) = match *external {
            External::Handler(id) => (
                objects.routine(id).parameters.iter().map(|it| it.field.clone()).collect(),
                objects.catalog[id].properties.boolean("STRICT") == Some(true),
            ),
            _ => (arguments.iter().map(|column| Field::new("", column.data_type)).collect(), false),
        };
        Ok(Call { hosted, arguments: Output { fields, batch: Batch::new(arguments.to_vec(), rows) }, is_strict })
    }

    /// `None` if a stub is to stand in.
    fn ask(
        &mut self,
        hosted: &Hosted,
        kind: HandlerRequestKind,
        arguments: Output,
        partitions: &[usize],
    ) -> Result<Option<Returned>> {
        self.effects.effort += EFFORT_PER_ROW * arguments.batch.rows as u64;
        self.functions.batches += 1;
        let mut request = hosted.request(kind, Ok(arguments), self.now, &self.session.settings);
        let stream = self.random.clone().next_u64() ^ self.now as u64;
        request.about.seed = Random::new(stream, &self.functions.batches.to_string()).next_u64() as u32;
        (request.about.partitions, request.about.purpose) = (partitions.to_vec(), self.functions.purpose);

        let hosting = &self.world.hosting;
        match hosting.functions.as_ref().map_or(HandlerReply::Missing, |host| host(request)) {
            HandlerReply::Missing if hosting.stubs => {
                let notice = hosting.note_stub(hosted);
                if self.effects.notes.iter().all(|note| note.message != notice) {
                    self.note(NoticeKind::Unenforced, notice, Span::default(), None);
                }
                Ok(None)
            }
            reply => hosted.returned(reply).map(Some),
        }
    }
}
