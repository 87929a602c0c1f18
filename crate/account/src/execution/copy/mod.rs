//! COPY INTO a table: which files it reads, and what becomes of one that has bad rows.

mod convert;
mod csv;
mod fit;
mod json;
mod options;
mod record;
mod report;

use std::rc::Rc;

use lagline_engine::{Batch, Error, ErrorKind, Result, Value};
use lagline_planner::place;
use lagline_syntax::{CopyInto, ObjectKind, Source};

use crate::api::NoticeKind;
use crate::execution::dml::begin_write;
use crate::execution::{Flow, Run, with_reader};
use crate::id::ObjectId;
use crate::objects::stage::{LoadEffect, LoadedFile, Location, StagedFile, decode, files_at, remembers};
use crate::objects::table::insertion_of;
use crate::output::Output;
use crate::query::Reader;
use crate::world::World;
use convert::Converter;
use options::{CopyOptions, OnError, RULES};
use record::RowError;
use report::{FileReport, FirstError};

const MOST_NAMED_FILES: usize = 1000;

/// One COPY under way.
struct Load {
    converter: Converter,
    location: Location,
    on_error: OnError,
    reports: Vec<FileReport>,
    parts: Vec<Batch>,
    loaded: Vec<LoadedFile>,
}

pub fn copy_into(world: &mut World, run: &mut Run, copy: &CopyInto, source: &Rc<Source>) -> Result<Flow> {
    let load = with_reader(world, run, |reader| {
        let mut load = Load::new(reader, copy, source)?;
        for file in load.files_to_read(reader, copy)? {
            load.read_file(reader, &file)?;
        }
        Ok(load)
    })?;
    let Load { converter: Converter { table, options, .. }, location, mut reports, parts, loaded, .. } = load;
    if reports.is_empty() {
        return Output::status("Copy executed with 0 files processed.").map(Flow::Done);
    }
    reports.retain(|report| report.errors > 0 || !options.is("RETURN_FAILED_ONLY"));
    let rows = Batch::concat(world.objects.table(table).storage.types(), &Vec::from_iter(&parts))?;
    run.on_commit(LoadEffect::Remember { table, stage: location.stage, files: loaded, purge: options.is("PURGE") });
    let write = if rows.is_empty() { None } else { Some(insertion_of(&mut world.objects, table, rows)?) };
    begin_write(world, run, Vec::from_iter(write), report::output(reports)?)
}

impl Load {
    fn new(reader: &mut Reader, copy: &CopyInto, source: &Rc<Source>) -> Result<Load> {
        let location = reader.location(&copy.stage)?;
        let options = CopyOptions(reader.properties(ObjectKind::Table, &[RULES], &copy.options, source, false)?);
        let stage = reader.world.objects.catalog.get(location.stage).map(|stage| &stage.properties);
        let format = reader.format(&options.0, stage)?;
        format.check_options()?;
        let on_error = options.on_error()?;
        let converter = Converter::new(reader, copy, source, format, options)?;
        Ok(Load { converter, location, on_error, reports: Vec::new(), parts: Vec::new(), loaded: Vec::new() })
    }

    fn files_to_read(&mut self, reader: &mut Reader, copy: &CopyInto) -> Result<Vec<StagedFile>> {
        let staged = files_at(&reader.world.objects, &self.location);
        if staged.is_empty() {
            let message = "No file is staged there. Files come from the API's put(), even for an external stage.";
            reader.note(NoticeKind::Unenforced, message.into(), place(copy.stage.span), None);
        }
        let mut files = match self.converter.options.0.get("FILES").cloned() {
            Some(Value::Array(names)) => self.named_files(staged, &names)?,
            _ => reader.matching(staged, self.converter.options.0.text("PATTERN"))?,
        };
        let (options, table) = (&self.converter.options, self.converter.table);
        let is_new = |file: &StagedFile| {
            !was_loaded(reader, table, self.location.stage, file).unwrap_or(!options.is("LOAD_UNCERTAIN_FILES"))
        };
        files.retain(|file| options.is("FORCE") || is_new(file));
        Ok(files)
    }

    fn named_files(&mut self, mut staged: Vec<StagedFile>, names: &[Value]) -> Result<Vec<StagedFile>> {
        if names.len() > MOST_NAMED_FILES {
            return Err(Error::snowflake(format!("FILES takes at most {MOST_NAMED_FILES} names.")));
        }
        let path =
            |name: &str| format!("{}/{}", self.location.prefix.trim_end_matches('/'), name.trim_start_matches('/'));
        let paths: Vec<String> =
            names.iter().filter_map(Value::as_text).map(|name| path(name).trim_start_matches('/').into()).collect();
        for missing in paths.iter().filter(|&path| staged.iter().all(|file| file.path != *path)) {
            let error = Error::snowflake(format!("Remote file '{missing}' was not found."));
            if self.on_error == OnError::Abort {
                return Err(error.with_hint("LIST shows a stage's files."));
            }
            let first_error = Some(FirstError { error, place: None, column: None });
            self.reports.push(FileReport {
                name: missing.clone(),
                parsed: 0,
                loaded: 0,
                limit: 1,
                errors: 1,
                first_error,
            });
        }
        staged.retain(|file| paths.contains(&file.path));
        Ok(staged)
    }

    fn read_file(&mut self, reader: &mut Reader, file: &StagedFile) -> Result<()> {
        let Converter { format, target, .. } = &self.converter;
        format.check_readable()?;
        let in_file = |mut error: Error| {
            error.message = format!("{}\n  File '{}'", error.message, file.path);
            error
        };
        let (text, rows, row_errors) = match decode(&file.file.content, format) {
            Ok(text) => {
                let parsed =
                    if format.is_semi_structured() { json::parse(&text, format) } else { csv::parse(&text, format) };
                let (rows, row_errors) = self.converter.convert(reader, file, parsed).map_err(in_file)?;
                (text, rows, row_errors)
            }
            Err(error) if error.kind == ErrorKind::Snowflake => {
                (String::new(), Batch::new(Vec::new(), 0), vec![RowError::new(error, 0)])
            }
            Err(error) => return Err(in_file(error)),
        };
        let (parsed, errors) = (rows.rows + row_errors.len(), row_errors.len());
        let first_error = row_errors
            .into_iter()
            .min_by_key(|row_error| row_error.offset)
            .map(|row_error| FirstError::new(row_error, &text, target));
        if let (OnError::Abort, Some(first)) = (self.on_error, &first_error) {
            return Err(first.in_full(&file.path));
        }
        let limit = self.on_error.limit(parsed);
        let report = FileReport {
            name: file.name.clone(),
            parsed,
            loaded: if errors < limit { rows.rows } else { 0 },
            limit,
            errors,
            first_error,
        };
        if !report.has_failed() {
            self.parts.push(rows);
            self.loaded.push(LoadedFile { path: file.path.clone(), md5: file.file.md5.clone(), is_whole: errors == 0 });
        }
        reader.effects.work += parsed as f64;
        self.reports.push(report);
        Ok(())
    }
}

/// As the session's transaction sees it. `None` if the file and the table's first load are both too old to tell.
fn was_loaded(reader: &Reader, table: ObjectId, stage: ObjectId, staged: &StagedFile) -> Option<bool> {
    let verdict = |effect: &LoadEffect| match effect {
        LoadEffect::Forget(forgetful) => (*forgetful == table).then_some(false),
        LoadEffect::Remember { table: into, stage: from, files, .. } => {
            let is_it = |file: &LoadedFile| file.path == staged.path && file.md5 == staged.file.md5;
            ((*into, *from) == (table, stage) && files.iter().any(is_it)).then_some(true)
        }
    };
    let uncommitted = reader.session.transactions.uncommitted_loads().iter().rev().find_map(verdict);
    uncommitted.or_else(|| remembers(&reader.world.objects, reader.world.clock.now(), table, stage, staged))
}
