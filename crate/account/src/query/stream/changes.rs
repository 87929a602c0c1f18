//! The rows of a stream or a CHANGES clause: a source's change between two sets of versions, with metadata columns.

use lagline_engine::{Batch, Column, DataType, Delta, Error, Field, Result, Value};
use lagline_planner::{View, plan_definition};
use lagline_syntax::ObjectKind;

use super::view::ViewPlan;
use crate::api::RefreshMode;
use crate::id::ObjectId;
use crate::objects::stage::directory_fields;
use crate::objects::stream::Versions;
use crate::objects::view::expand_view;
use crate::query::{Input, Reader};

/// What changes can be taken from: a table, or a view over some.
pub struct Tracked {
    pub id: ObjectId,
    fields: Vec<Field>,
    view: Option<ViewPlan>,
    row_id_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    /// The smallest difference, matched on row ids.
    Net,
    Appended,
    /// The rows at the start, as inserts.
    Initial,
}

/// Nothing is computed until a plan scans it.
pub struct ChangeQuery {
    pub source: Tracked,
    pub selection: Selection,
    /// Both have all the source's tables.
    pub from: Versions,
    pub to: Versions,
    /// Absent for a CHANGES clause.
    pub stream: Option<ObjectId>,
}

#[derive(Clone, Copy)]
enum Metadata {
    Action,
    IsUpdate,
    RowId,
}

impl Tracked {
    pub fn tables(&self) -> Vec<ObjectId> {
        self.view.as_ref().map_or(vec![self.id], |view| view.tables.clone())
    }

    /// The source's columns, then the three that describe a change.
    pub fn fields(&self) -> Vec<Field> {
        let metadata = self.metadata().map(|column| match column {
            Metadata::Action => Field::new("METADATA$ACTION", ACTION),
            Metadata::IsUpdate => Field::new("METADATA$ISUPDATE", DataType::Boolean),
            Metadata::RowId => Field::new("METADATA$ROW_ID", ROW_ID),
        });
        self.fields.iter().cloned().chain(metadata).collect()
    }

    pub fn with_row_id_last(self) -> Tracked {
        Tracked { row_id_first: false, ..self }
    }

    fn metadata(&self) -> [Metadata; 3] {
        match self.row_id_first {
            true => [Metadata::RowId, Metadata::Action, Metadata::IsUpdate],
            false => [Metadata::Action, Metadata::IsUpdate, Metadata::RowId],
        }
    }
}

const ACTION: DataType = DataType::varchar(6);
const ROW_ID: DataType = DataType::varchar(40);

impl Reader<'_> {
    /// Fails if Snowflake could not track the object's changes.
    pub(crate) fn track(&self, id: ObjectId) -> Result<Tracked> {
        let object = &self.world.objects.catalog[id];
        match object.kind {
            ObjectKind::View => {
                let (fields, view) =
                    self.track_view(expand_view(&self.world.objects, id)).map_err(|error| error.moved_to(0..0))?;
                Ok(Tracked { id, fields, view: Some(view), row_id_first: true })
            }
            ObjectKind::DynamicTable if self.world.objects.dynamic_table(id).mode == RefreshMode::Full => {
                let message =
                    format!("Change tracking is not supported on {}, whose refresh mode is FULL.", object.name());
                Err(Error::snowflake(message)
                    .with_hint("Only a dynamic table that refreshes incrementally has changes."))
            }
            ObjectKind::Table | ObjectKind::ExternalTable | ObjectKind::DynamicTable => {
                Ok(Tracked { id, fields: self.world.objects.table(id).fields(), view: None, row_id_first: false })
            }
            ObjectKind::Stage => Ok(Tracked { id, fields: directory_fields(), view: None, row_id_first: false }),
            kind => {
                let kind = kind.keywords().to_lowercase();
                Err(Error::snowflake(format!("Change tracking is not supported on the {kind} {}.", object.name())))
            }
        }
    }

    /// The tables on which a view's CHANGE_TRACKING turns it on. Fails if a stream could not follow the view.
    pub fn tables_to_track(&self, view: View) -> Result<Vec<ObjectId>> {
        self.track_view(view).map(|(_, plan)| plan.tables)
    }

    fn track_view(&self, view: View) -> Result<(Vec<Field>, ViewPlan)> {
        let mut reader = Reader { tracks_changes: true, defining: true, ..Reader::new(self.world, self.session) };
        let planned = plan_definition(&view.query, &view.namespace, &mut reader)?;
        planned.traits.refused_under_stream.map_or(Ok(()), Err)?;
        if planned.fields.len() != view.columns.len() {
            return Err(Error::snowflake(format!("The query of the view {} no longer gives its columns.", view.name)));
        }
        let table_of = |input: &Input| match *input {
            Input::Snapshot { table, .. } | Input::Uncommitted(table)
                if self.world.objects.catalog[table].kind != ObjectKind::ExternalTable =>
            {
                Ok(table)
            }
            _ => Err(Error::snowflake("Change tracking is supported only on views that read tables.")),
        };
        let tables = reader.inputs.iter().map(table_of).collect::<Result<Vec<_>>>()?;
        for &table in &tables {
            self.track(table)?;
        }
        if !reader.externals.is_empty() || reader.effects.references.iter().any(|it| it.time_travel) {
            return Err(Error::snowflake(
                "Change tracking is not supported on a view that uses a sequence or time travel.",
            ));
        }
        let fields = view.columns.iter().zip(&planned.plan.types).map(|(name, &it)| Field::new(name, it)).collect();
        Ok((fields, ViewPlan { plan: planned.plan, tables }))
    }

    /// Some columns of a change query's rows: the inserts, then the deletes.
    pub fn change_rows(&self, query: &ChangeQuery, columns: &[usize]) -> Result<Batch> {
        let delta = match &query.source.view {
            Some(view) => self.view_changes(query, view)?,
            None => self.table_changes(query, query.source.id)?,
        };
        let width = query.source.fields.len();
        let origin =
            self.world.objects.get_table(query.source.id).and_then(|it| it.cloned_from).unwrap_or(query.source.id);
        let own = |column: usize| {
            let parts = [&delta.inserted.columns[column], &delta.deleted.columns[column]];
            Column::concat(query.source.fields[column].data_type, &parts)
        };
        let column = |&column: &usize| match column.checked_sub(width) {
            None => own(column),
            Some(past) => query.source.metadata()[past].column(origin, &delta),
        };
        Ok(Batch::new(columns.iter().map(column).collect::<Result<_>>()?, delta.rows()))
    }

    pub(super) fn table_changes(&self, query: &ChangeQuery, id: ObjectId) -> Result<Delta> {
        let table = self.world.objects.table(id);
        let (from, to, columns) = (query.from[&id], query.to[&id], table.all_columns());
        match query.selection {
            Selection::Net => table.storage.changes(from, to, &columns),
            Selection::Appended => table.storage.appended(from, to, &columns).map(Delta::inserting),
            Selection::Initial => table.storage.snapshot(from, &columns, true).map(Delta::inserting),
        }
    }
}

impl Metadata {
    fn column(self, source: ObjectId, delta: &Delta) -> Result<Column> {
        match self {
            Metadata::Action => {
                let inserts = Column::repeat(ACTION, &"INSERT".into(), delta.inserted.rows)?;
                Column::concat(ACTION, &[&inserts, &Column::repeat(ACTION, &"DELETE".into(), delta.deleted.rows)?])
            }
            Metadata::IsUpdate => {
                let (deleted, inserted) = delta.paired()?;
                Column::from_values(
                    DataType::Boolean,
                    &Vec::from_iter(inserted.into_iter().chain(deleted).map(Value::from)),
                )
            }
            Metadata::RowId => {
                let ids = delta.inserted.row_ids()?.iter().chain(delta.deleted.row_ids()?);
                let spelled = ids.map(|id| Value::from(format!("{:08x}{id:032x}", source.number())));
                Column::from_values(ROW_ID, &Vec::from_iter(spelled))
            }
        }
    }
}
