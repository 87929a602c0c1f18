//! What loads files by itself, which is a pipe or a COPY in a task, and the files that wait for it.

use std::rc::Rc;

use lagline_engine::{Result, Value, json};
use lagline_syntax::{ObjectKind, StatementKind};

use crate::id::ObjectId;
use crate::objects::pipe::{ingests_automatically, is_paused};
use crate::objects::stage::{COPY_RULES, Location, StagedFile, files_at};
use crate::objects::task::existing_tasks;
use crate::query::{Reader, task_statements};
use crate::session::Session;
use crate::world::World;

pub struct Loader {
    /// The pipe or the task.
    pub owner: ObjectId,
    pub table: ObjectId,
    pub location: Location,
    pub pattern: Option<String>,
}

/// Those whose table and stage exist.
pub fn loaders(world: &World) -> Vec<Loader> {
    let pipes = world.objects.ids_of(ObjectKind::Pipe).filter(|&id| world.objects.catalog.exists(id));
    let mut loaders = Vec::from_iter(pipes.filter_map(|id| pipe_loader(world, id).ok()));
    for (owner, _) in existing_tasks(&world.objects) {
        for part in task_statements(world, owner).iter() {
            let Some(statement) = &part.statement else { continue };
            let StatementKind::CopyInto(copy) = &statement.kind else { continue };
            let session = Session::in_background(part.namespace.clone(), Rc::default());
            let reader = &mut Reader::inspector(world, &session);
            let options = reader.properties(ObjectKind::Table, &[COPY_RULES], &copy.options, &statement.source, false);
            if let (Ok(table), Ok(location), Ok(options)) =
                (reader.find(ObjectKind::Table, &copy.table), reader.location(&copy.stage), options)
                && options.get("FILES").is_none()
            {
                loaders.push(Loader { owner, table, location, pattern: options.text("PATTERN").map(String::from) });
            }
        }
    }
    loaders
}

/// Fails if its table is missing.
pub fn pipe_loader(world: &World, id: ObjectId) -> Result<Loader> {
    let (pipe, catalog) = (world.objects.pipe(id), &world.objects.catalog);
    let session = Session::in_background(pipe.namespace(catalog, id), Rc::default());
    let reader = &mut Reader::new(world, &session);
    let options =
        reader.properties(ObjectKind::Table, &[COPY_RULES], &pipe.copy().options, &pipe.statement.source, false)?;
    Ok(Loader {
        owner: id,
        table: reader.find(ObjectKind::Table, &pipe.copy().table)?,
        location: Location::new(catalog, pipe.stage, pipe.prefix.clone()),
        pattern: options.text("PATTERN").map(String::from),
    })
}

impl Loader {
    /// The files that it has yet to try.
    pub fn waiting_files(&self, world: &World) -> Vec<StagedFile> {
        let (objects, now) = (&world.objects, world.clock.now());
        let files = match objects.get_pipe(self.owner) {
            Some(pipe) => pipe.queue.iter().filter_map(|queued| self.location.file(objects, &queued.path)).collect(),
            None => {
                let mut files = files_at(objects, &self.location);
                files
                    .retain(|file| objects.staged.remembers(now, self.table, self.location.stage, file) == Some(false));
                files
            }
        };
        let session = Session::default();
        Reader::new(world, &session)
            .files_for(self.table, files, &self.location, self.pattern.as_deref())
            .unwrap_or_default()
    }
}

impl Reader<'_> {
    /// Those that a load into the table would take. A feed's files go to their own table, whatever the pattern.
    pub(crate) fn files_for(
        &mut self,
        table: ObjectId,
        files: Vec<StagedFile>,
        location: &Location,
        pattern: Option<&str>,
    ) -> Result<Vec<StagedFile>> {
        let (fed, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|it| it.file.fed_rows().is_some());
        let mut files = self.matching(others, location, pattern)?;
        files.extend(fed.into_iter().filter(|it| it.file.may_go_to(&self.world.objects.catalog, table)));
        Ok(files)
    }
}

/// The JSON of SYSTEM$PIPE_STATUS.
pub fn pipe_status(world: &World, id: ObjectId) -> String {
    let (pipe, catalog) = (world.objects.pipe(id), &world.objects.catalog);
    let loader = pipe_loader(world, id);
    let state = match (&loader, &pipe.stall) {
        _ if pipe.is_new_clone && ingests_automatically(catalog, id) => "STOPPED_CLONED",
        _ if is_paused(catalog, id) => "PAUSED",
        _ if !catalog.exists(pipe.stage) => "STOPPED_STAGE_DROPPED",
        (Err(error), _) if error.message.starts_with("File format") => "STOPPED_FILE_FORMAT_DROPPED",
        (Err(_), _) => "STOPPED_MISSING_TABLE",
        (_, Some(_)) => "STALLED_COMPILATION_ERROR",
        _ => "RUNNING",
    };
    let waiting = loader.as_ref().map_or(pipe.queue.len(), |loader| loader.waiting_files(world).len());
    let stamp = |millis: i64| Value::from(jiff::Timestamp::from_millisecond(millis).ok().map(|it| format!("{it:.3}")));
    let mut members = vec![("executionState", state.into()), ("pendingFileCount", waiting.into())];
    if let Some(oldest) = pipe.queue.front().filter(|_| waiting > 0) {
        members.extend([
            ("oldestPendingFilePath", oldest.path.as_str().into()),
            ("oldestFileTimestamp", stamp(oldest.received)),
        ]);
    }
    if let Some((time, path)) = &pipe.totals.last_loaded {
        members.extend([("lastIngestedTimestamp", stamp(*time)), ("lastIngestedFilePath", path.as_str().into())]);
    }
    if let Some((time, error)) = &pipe.stall {
        members.extend([("lastPipeErrorTimestamp", stamp(*time)), ("error", error.message.as_str().into())]);
    }
    let members =
        members.iter().map(|(name, value)| format!("\"{name}\":{}", json::to_text(value, &Default::default())));
    format!("{{{}}}", Vec::from_iter(members).join(","))
}
