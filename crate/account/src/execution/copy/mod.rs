//! COPY INTO a table: which files it reads, and what becomes of one that has bad rows.

mod convert;
mod evolve;
mod fit;
mod options;
mod report;
mod unload;
mod write;

use std::rc::Rc;

use lagline_engine::{Batch, Error, ErrorKind, Result, Value};
use lagline_planner::place;
use lagline_syntax::{CopyInto, ObjectKind, Source};

use crate::api::NoticeKind;
use crate::catalog::Properties;
use crate::execution::dml::begin_write;
use crate::execution::{Flow, Run, Sessions, with_reader};
use crate::id::ObjectId;
use crate::objects::pipe::QueuedFile;
use crate::objects::stage::read::{Parsed, RowError, in_file, read_file};
use crate::objects::stage::{
    COPY_RULES, FileLoad, FirstError, LoadEffect, Location, OnError, PipeReceipt, StagedFile, files_at,
};
use crate::objects::table::{RealWrite, Table, Write, insertion_of};
use crate::output::Output;
use crate::query::Reader;
use crate::world::World;
use convert::Converter;
use options::CopyOptions;

pub(super) use unload::unload;

const MOST_NAMED_FILES: usize = 1000;
const NOT_IN_A_PIPE: [&str; 5] = ["FILES", "SIZE_LIMIT", "PURGE", "FORCE", "RETURN_FAILED_ONLY"];

/// One COPY under way.
struct Load {
    converter: Converter,
    location: Location,
    is_pipe: bool,
    on_error: OnError,
    files: Vec<FileLoad>,
    parts: Vec<Batch>,
    /// What those stand for.
    real: RealWrite,
    /// The table with the columns that the files have made it take.
    evolved: Option<Table>,
}

/// What a pipe's COPY would commit.
pub struct PipeLoad {
    pub write: Option<Write>,
    pub effect: LoadEffect,
}

pub fn copy_into(
    world: &mut World,
    sessions: &mut Sessions,
    run: &mut Run,
    copy: &CopyInto,
    source: &Rc<Source>,
) -> Result<Flow> {
    let mut load = with_reader(world, run, |reader| {
        let location = reader.location(&copy.stage)?;
        let mut load = Load::new(reader, copy, source, location, false)?;
        let files = load.files_to_read(reader, copy)?;
        load.read_files(reader, copy, source, &files)?;
        Ok(load)
    })?;
    if load.files.is_empty() {
        return Output::status("Copy executed with 0 files processed.").map(Flow::Done);
    }
    let write = load.write(world, sessions, run)?;
    let Load { converter: Converter { table, options, .. }, location, files, .. } = load;
    let output = report::output(files.iter().filter(|file| file.errors > 0 || !options.is("RETURN_FAILED_ONLY")))?;
    let files = files.into_iter().map(Rc::new).collect();
    run.on_commit(LoadEffect::Remember { table, stage: location.stage, files, purge: options.is("PURGE") });
    begin_write(world, run, Vec::from_iter(write), output)
}

/// Checks the COPY of a new pipe, and gives where it reads.
pub fn check_pipe_copy(reader: &mut Reader, copy: &CopyInto, source: &Rc<Source>) -> Result<Location> {
    let refuse = |what: &str| Error::snowflake(format!("A pipe's COPY cannot use {what}."));
    if let Some(option) = copy.options.iter().find(|option| NOT_IN_A_PIPE.contains(&option.name.text.as_str())) {
        return Err(refuse(&option.name.text).at(place(option.span())));
    }
    let location = reader.location(&copy.stage)?;
    match Load::new(reader, copy, source, location, true)? {
        load if load.on_error == OnError::Abort => Err(refuse("ON_ERROR = ABORT_STATEMENT")),
        load if load.location.stage == ObjectId::ACCOUNT => Err(refuse("the user's stage").at(place(copy.stage.span))),
        load => Ok(load.location),
    }
}

/// Reads these files of a pipe's queue. One that has since been removed, or that its pattern leaves out, is passed over.
pub fn load_for_pipe(
    world: &mut World,
    sessions: &mut Sessions,
    run: &mut Run,
    id: ObjectId,
    queued: &[QueuedFile],
) -> Result<PipeLoad> {
    let mut load = with_reader(world, run, |reader| {
        let objects = &reader.world.objects;
        let pipe = objects.pipe(id);
        if !objects.catalog.exists(pipe.stage) {
            return Err(Error::snowflake("Its stage was dropped or replaced.").with_hint("Create the pipe again."));
        }
        let (copy, source) = (pipe.copy(), &pipe.statement.source);
        let location = Location::new(&objects.catalog, pipe.stage, pipe.prefix.clone());
        let mut load = Load::new(reader, copy, source, location, true)?;
        let files = queued.iter().filter_map(|it| load.location.file(objects, &it.path)).collect();
        let files = load.chosen(reader, files)?;
        load.read_files(reader, copy, source, &files)?;
        for (loaded, StagedFile { path, file, .. }) in load.files.iter_mut().zip(&files) {
            let received = queued.iter().find(|it| it.path == *path).map_or(file.modified, |it| it.received);
            // `scale` is applied to the bill, and a sample's own weight takes its place.
            let weight =
                file.fed_rows().and_then(|fed| fed.weight).map_or(1.0, |it| it / reader.world.assumptions.scale);
            let billed_bytes = (file.plain_bytes().len() as f64 * weight) as i64;
            loaded.by_pipe = Some(PipeReceipt { pipe: id, received, billed_bytes });
        }
        Ok(load)
    })?;
    let write = load.write(world, sessions, run)?;
    let (table, stage, files) =
        (load.converter.table, load.location.stage, load.files.into_iter().map(Rc::new).collect());
    Ok(PipeLoad { write, effect: LoadEffect::Remember { table, stage, files, purge: false } })
}

impl Load {
    fn new(
        reader: &mut Reader,
        copy: &CopyInto,
        source: &Rc<Source>,
        location: Location,
        is_pipe: bool,
    ) -> Result<Load> {
        reader.refer_to(&location);
        let written = reader.properties(ObjectKind::Table, &[COPY_RULES], &copy.options, source, false)?;
        let of_stage =
            reader.world.objects.catalog.get(location.stage).and_then(|it| it.properties.get("COPY_OPTIONS"));
        let options = CopyOptions(Properties::from_value(COPY_RULES, of_stage).with(written));
        let format = reader.format(reader.namespace(), &options.0, location.stage)?;
        format.check_options()?;
        let default = if is_pipe { OnError::SkipAt(1) } else { OnError::Abort };
        let on_error = options.0.text("ON_ERROR").map_or(Ok(default), OnError::parse)?;
        let converter = Converter::new(reader, copy, source, format, options, None)?;
        Ok(Load {
            converter,
            location,
            is_pipe,
            on_error,
            files: Vec::new(),
            parts: Vec::new(),
            real: RealWrite::default(),
            evolved: None,
        })
    }

    fn files_to_read(&mut self, reader: &mut Reader, copy: &CopyInto) -> Result<Vec<StagedFile>> {
        let staged = files_at(&reader.world.objects, &self.location);
        if staged.is_empty() {
            let message = "No file is staged there. Even an external stage holds only what is put, unloaded or fed.";
            reader.note(NoticeKind::Unenforced, message.into(), place(copy.stage.span), None);
        }
        let mut files = match self.converter.options.0.get("FILES").cloned() {
            Some(Value::Array(names)) => self.named_files(staged, &names)?,
            _ => self.chosen(reader, staged)?,
        };
        let (options, table) = (&self.converter.options, self.converter.table);
        let is_new = |file: &StagedFile| {
            !was_loaded(reader, table, self.location.stage, file).unwrap_or(!options.is("LOAD_UNCERTAIN_FILES"))
        };
        files.retain(|file| options.is("FORCE") || is_new(file));
        // It stops after the file that passes the limit.
        let mut room = options.0.integer("SIZE_LIMIT").unwrap_or(i64::MAX);
        files.retain(|it| {
            let before = room;
            room -= it.file.content.len() as i64;
            before >= 0
        });
        Ok(files)
    }

    fn chosen(&self, reader: &mut Reader, files: Vec<StagedFile>) -> Result<Vec<StagedFile>> {
        reader.files_for(self.converter.table, files, &self.location, self.converter.options.0.text("PATTERN"))
    }

    fn named_files(&mut self, mut staged: Vec<StagedFile>, names: &[Value]) -> Result<Vec<StagedFile>> {
        if names.len() > MOST_NAMED_FILES {
            return Err(Error::snowflake(format!("FILES takes at most {MOST_NAMED_FILES} names.")));
        }
        let paths = Vec::from_iter(names.iter().filter_map(Value::as_text).map(|name| self.location.path_of(name)));
        for missing in paths.iter().filter(|&path| staged.iter().all(|file| file.path != *path)) {
            let error = Error::snowflake(format!("Remote file '{missing}' was not found."));
            if self.on_error == OnError::Abort {
                return Err(error.with_hint("LIST shows a stage's files."));
            }
            self.files.push(report::of_missing_file(missing, FirstError { error, place: None, column: None }));
        }
        staged.retain(|file| paths.contains(&file.path));
        Ok(staged)
    }

    fn read_files(
        &mut self,
        reader: &mut Reader,
        copy: &CopyInto,
        source: &Rc<Source>,
        files: &[StagedFile],
    ) -> Result<()> {
        self.evolved = evolve::evolved_table(reader, &self.converter, files)?;
        if let Some(table) = &self.evolved {
            let Converter { format, options, .. } = &self.converter;
            self.converter = Converter::new(reader, copy, source, format.clone(), options.clone(), Some(table))?;
        }
        files.iter().try_for_each(|file| self.read_file(reader, file))
    }

    fn read_file(&mut self, reader: &mut Reader, staged: &StagedFile) -> Result<()> {
        let (text, rows, row_errors) = match self.rows_of(reader, staged) {
            Ok(read) => read,
            // Nobody waits for a pipe, so a file that we cannot read must not hold up those behind it.
            Err(error) if self.is_pipe && error.kind != ErrorKind::Internal => {
                (None, Batch::new(Vec::new(), 0), vec![RowError::new(error, 0)])
            }
            Err(error) => return Err(in_file(error, &staged.path, None)),
        };
        let (parsed, errors, file) = (rows.rows + row_errors.len(), row_errors.len(), &staged.file);
        let first_error = row_errors.into_iter().min_by_key(|row_error| row_error.offset);
        let limit = self.on_error.limit(parsed);
        let load = FileLoad {
            path: staged.path.clone(),
            root: self.location.root.clone(),
            md5: file.md5.clone(),
            bytes: file.content.len(),
            happened: file.happened(),
            parsed,
            loaded: if errors < limit { rows.rows } else { 0 },
            limit,
            errors,
            first_error: first_error.map(|it| report::first_error(it, text.as_deref(), &self.converter.target)),
            by_pipe: None,
        };
        if let (OnError::Abort, Some(mut error)) = (self.on_error, load.error()) {
            error.hint.get_or_insert_with(|| "To load the other rows, add ON_ERROR = CONTINUE.".into());
            return Err(error);
        }
        self.parts.extend((load.loaded > 0).then_some(rows));
        let weight = staged.file.fed_rows().and_then(|fed| fed.weight);
        let each = weight.unwrap_or(reader.world.assumptions.scale);
        (self.real.changes.inserted, self.real.is_sample) =
            (self.real.changes.inserted + load.loaded as f64 * each, self.real.is_sample || weight.is_some());
        reader.effects.work += lagline_cost::Work::parsing(parsed as f64 * each);
        self.files.push(load);
        Ok(())
    }

    /// The file's text if it has any, its rows, and the flaws of the records that give none.
    fn rows_of(&self, reader: &mut Reader, staged: &StagedFile) -> Result<(Option<String>, Batch, Vec<RowError>)> {
        if let Some(fed) = staged.file.fed_rows() {
            return Ok((None, self.converter.finish_fed_rows(reader, staged, fed)?, Vec::new()));
        }
        let Parsed { text, records, row_errors } =
            read_file(&staged.file, &self.converter.format, &reader.session.settings)?;
        let (rows, row_errors) = self.converter.convert(reader, staged, records, row_errors)?;
        Ok((text, rows, row_errors))
    }

    /// The table evolves only if some rows go into it.
    fn write(&mut self, world: &mut World, sessions: &mut Sessions, run: &mut Run) -> Result<Option<Write>> {
        if self.parts.is_empty() {
            return Ok(None);
        }
        let types = Vec::from_iter(self.converter.target.fields.iter().map(|field| field.data_type));
        let rows = Batch::concat(&types, &Vec::from_iter(&self.parts))?;
        if let Some(table) = self.evolved.take() {
            evolve::install(world, sessions, run, self.converter.table, table)?;
        }
        let write = insertion_of(&mut world.objects, self.converter.table, rows)?;
        Ok(Some(Write { real: self.real.is_sample.then_some(self.real), ..write }))
    }
}

/// As the session's transaction sees it. `None` if the file and the table's first load are both too old to tell.
fn was_loaded(reader: &Reader, table: ObjectId, stage: ObjectId, staged: &StagedFile) -> Option<bool> {
    let verdict = |effect: &LoadEffect| match effect {
        LoadEffect::Forget(forgetful) => (*forgetful == table).then_some(false),
        LoadEffect::Remember { table: into, stage: from, files, .. } => {
            let is_it = |it: &Rc<FileLoad>| it.path == staged.path && it.md5 == staged.file.md5 && !it.has_failed();
            ((*into, *from) == (table, stage) && files.iter().any(is_it)).then_some(true)
        }
    };
    let uncommitted = reader.session.transactions.uncommitted_loads().iter().rev().find_map(verdict);
    uncommitted.or_else(|| reader.world.objects.staged.remembers(reader.world.clock.now(), table, stage, staged))
}
