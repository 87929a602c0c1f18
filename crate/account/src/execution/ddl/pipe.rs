//! CREATE PIPE, and ALTER PIPE ... REFRESH.

use lagline_engine::{DataType, Error, Result, Value, cast_value};
use lagline_syntax::{Create, Definition, ObjectKind, Property, Source, StatementKind, same_tokens};

use crate::catalog::{Object, Rule, Shape};
use crate::duration::DAY;
use crate::execution::copy::check_pipe_copy;
use crate::execution::{Run, with_reader};
use crate::id::ObjectId;
use crate::objects::Content;
use crate::objects::pipe::Pipe;
use crate::objects::stage::{StagedFile, files_at};
use crate::output::{Listing, Output};
use crate::query::{Reader, pipe_loader};
use crate::session::Session;
use crate::staging::send_to_pipe;
use crate::world::World;

const REFRESH_RULES: &[Rule] = &[Rule::new("PREFIX", Shape::Text), Rule::new("MODIFIED_AFTER", Shape::Text)];
/// REFRESH takes no file that is older.
const REFRESH_REACH: i64 = 7 * DAY;

/// Its names are looked up in its own schema or, if they are not there, where the session stands.
pub(super) fn create_pipe(world: &mut World, run: &mut Run, create: &Create, object: Object) -> Result<ObjectId> {
    let no_copy = || Error::snowflake("A pipe needs AS and a COPY INTO a table.");
    let Definition::Pipe(statement) = &create.definition else { return Err(no_copy()) };
    let StatementKind::CopyInto(copy) = &statement.kind else { return Err(no_copy()) };
    let check = |namespace| {
        let session = Session::in_background(namespace, Default::default());
        check_pipe_copy(&mut Reader::new(world, &session), copy, &statement.source)
    };
    let (location, namespace) = match check(world.objects.catalog.namespace_of(object.place.parent)) {
        Ok(location) => (location, None),
        Err(_) => (check(run.session.namespace.clone())?, Some(run.session.namespace.clone())),
    };
    let pipe = Pipe::new(statement.clone(), namespace, location.stage, location.prefix);
    Ok(world.objects.add(object, Content::Pipe(pipe.into())))
}

/// CREATE OR ALTER can change only a pipe's options.
pub(super) fn check_same_copy(pipe: &Pipe, create: &Create) -> Result<()> {
    match &create.definition {
        Definition::Pipe(copy) if same_tokens(copy.text(), pipe.statement.text()) => Ok(()),
        _ => Err(Error::snowflake("CREATE OR ALTER cannot change a pipe's COPY.").with_hint("Use CREATE OR REPLACE.")),
    }
}

/// Queues the files of the last seven days that neither the pipe nor a COPY has loaded.
pub(super) fn refresh_pipe(
    world: &mut World,
    run: &mut Run,
    id: ObjectId,
    options: &[Property],
    source: &Source,
) -> Result<Output> {
    let (files, start) = with_reader(world, run, |reader| {
        let options = reader.properties(ObjectKind::Pipe, &[REFRESH_RULES], options, source, false)?;
        let (world, now) = (reader.world, reader.now);
        let given = options.get("MODIFIED_AFTER").unwrap_or(&Value::Null);
        let after = match cast_value(given, DataType::VARCHAR, DataType::TIMESTAMP_LTZ, &reader.session.settings)? {
            Value::Timestamp(stamp) => stamp.millis().max(now - REFRESH_REACH),
            _ => now - REFRESH_REACH,
        };
        let loader = pipe_loader(world, id).map_err(|error| error.moved_to(0..0))?;
        let (location, prefix) = (&loader.location, options.text("PREFIX").map(|it| loader.location.path_of(it)));
        let is_wanted = |it: &StagedFile| {
            let is_new = world.objects.staged.remembers(now, loader.table, location.stage, it) != Some(true);
            let is_within = prefix.as_ref().is_none_or(|prefix| it.path.starts_with(prefix));
            let is_queued = || world.objects.pipe(id).queue.iter().any(|queued| queued.path == it.path);
            is_new && is_within && it.file.modified >= after && !(it.file.fed_rows().is_some() && is_queued())
        };
        let files = files_at(&world.objects, location).into_iter().filter(is_wanted).collect();
        Ok((reader.files_for(loader.table, files, location, loader.pattern.as_deref())?, location.prefix.len()))
    })?;
    let sent = files.into_iter().filter(|it| send_to_pipe(world, id, it.path.clone(), it.file.fed_rows().is_some()));
    Listing::of(sent).text("File", |it| it.path[start..].to_string()).text("Status", |_| "SENT").finish()
}
