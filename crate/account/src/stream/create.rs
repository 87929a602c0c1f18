//! CREATE STREAM, and the streams of a clone.

use lagline_engine::{Error, Result};
use lagline_planner::place;
use lagline_syntax::{Create, Definition, ObjectKind, TimeTravel};

use super::{Backlog, Stream};
use crate::Account;
use crate::catalog::{Object, ObjectId, Properties, Rule, Shape};
use crate::read::Reader;
use crate::run::Run;

pub const RULES: &[Rule] = &[
    Rule::new("APPEND_ONLY", Shape::Boolean).fixed(),
    Rule::new("INSERT_ONLY", Shape::Boolean).fixed(),
    Rule::new("SHOW_INITIAL_ROWS", Shape::Boolean).fixed(),
    Rule::unenforced("COPY GRANTS").fixed(),
];

impl Account {
    pub(crate) fn create_stream(&mut self, run: &mut Run, create: &Create, object: Object) -> Result<ObjectId> {
        let stream = self.read(run, |reader| reader.define_stream(create, &object.properties))?;

        stream.offset.keys().for_each(|&table| self.start_tracking(table));
        if !self.tables.contains_key(&stream.source) {
            self.catalog.edit(stream.source).properties.set("CHANGE_TRACKING", true);
        }
        let id = self.catalog.add(object);
        self.add_stream(id, stream);
        Ok(id)
    }

    /// CREATE OR ALTER can change nothing of a stream but its comment.
    pub(crate) fn redefine_stream(
        &mut self,
        run: &mut Run,
        id: ObjectId,
        create: &Create,
        new: &Properties,
    ) -> Result<()> {
        let defined = self.read(run, |reader| reader.define_stream(create, new))?;
        let stream = &self.streams[&id];
        if (defined.source, defined.append_only) != (stream.source, stream.append_only) {
            return Err(Error::snowflake("CREATE OR ALTER cannot change the source or the mode of a stream."));
        }
        Ok(())
    }

    /// `copies` pairs originals with their clones. A stream cloned with its source follows the clone, from now on.
    pub(crate) fn clone_streams(&mut self, copies: &[(ObjectId, ObjectId)]) {
        let copy_of = |id| copies.iter().find(|&&(original, _)| original == id).map(|&(_, copy)| copy);
        for &(original, copy) in copies {
            let Some(stream) = self.streams.get(&original) else { continue };
            let start = |(&table, &version)| match copy_of(table) {
                Some(copy) => (copy, self.tables[&copy].storage.version()),
                None => (table, version),
            };
            let offset = stream.offset.iter().map(start).collect();
            let mut clone = Stream { offset, backlog: Backlog::default(), ..stream.clone() };
            if let Some(source) = copy_of(stream.source) {
                (clone.source, clone.consumed_at, clone.expired) = (source, self.now, false);
            }
            self.add_stream(copy, clone);
        }
    }

    fn add_stream(&mut self, id: ObjectId, stream: Stream) {
        self.streams.insert(id, stream);
        self.recount_backlog(id);
    }

    fn check_mode(&self, source: ObjectId, properties: &Properties) -> Result<()> {
        let is_set = |name| properties.boolean(name) == Some(true);
        let source = &self.catalog[source];
        let refusal = match source.kind {
            ObjectKind::DynamicTable if is_set("APPEND_ONLY") => "A stream on a dynamic table cannot be APPEND_ONLY.",
            ObjectKind::ExternalTable if !is_set("INSERT_ONLY") => "A stream on an external table must be INSERT_ONLY.",
            ObjectKind::ExternalTable => return Ok(()),
            _ if is_set("INSERT_ONLY") && !source.modifiers.iceberg => {
                "INSERT_ONLY is for external and Iceberg tables. Use APPEND_ONLY."
            }
            _ => return Ok(()),
        };
        Err(Error::snowflake(refusal))
    }
}

impl Reader<'_> {
    fn define_stream(&mut self, create: &Create, properties: &Properties) -> Result<Stream> {
        let Definition::Stream { source_kind, source: name, at } = &create.definition else {
            return Err(Error::snowflake("A stream needs a source: ON TABLE, ON VIEW or ON DYNAMIC TABLE."));
        };
        let at_source = |error: Error| error.at(place(name.span));
        if *source_kind == ObjectKind::Stage {
            return Err(at_source(Error::unsupported("A stream on a stage")));
        }
        let source = self.find(*source_kind, name)?;
        self.account.check_mode(source, properties).map_err(at_source)?;
        let tables = self.track(source).map_err(at_source)?.tables();
        let is_set = |name| properties.boolean(name) == Some(true);
        let mut stream = Stream {
            source,
            offset: self.account.current_versions(tables.iter().copied()),
            consumed_at: self.now,
            append_only: is_set("APPEND_ONLY") || is_set("INSERT_ONLY"),
            shows_initial_rows: is_set("SHOW_INITIAL_ROWS"),
            was_consumed: false,
            expired: false,
            backlog: Backlog::default(),
            operators: Default::default(),
        };
        if let Some(clause) = at {
            self.start_in_the_past(&mut stream, &tables, clause)?;
        }
        Ok(stream)
    }

    fn start_in_the_past(&mut self, stream: &mut Stream, tables: &[ObjectId], clause: &TimeTravel) -> Result<()> {
        let point = self.point(clause)?;
        stream.offset = self.start_of_changes(tables, clause.before, &point)?;
        stream.consumed_at = match self.stream_at(&point)? {
            Some(other) => other.consumed_at,
            None => self.instant(&point)?,
        };
        Ok(())
    }
}
