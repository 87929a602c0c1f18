//! LIST, REMOVE, and the files that the host puts on a stage.

use lagline_engine::{Error, Result};
use lagline_syntax::{Property, Source, StagePath, parse_stage_path};

use super::read::with_reader;
use super::run::{Flow, Run, sleep};
use crate::api::DecodedFile;
use crate::catalog::literal;
use crate::objects::stage::{Body, File, Location};
use crate::output::{Listing, Output};
use crate::query::Reader;
use crate::session::Session;
use crate::staging::{remove_file, stage_file};
use crate::world::World;

/// Adds a file, or replaces it.
pub fn put_file(
    world: &mut World,
    session: &Session,
    location: &str,
    content: Vec<u8>,
    decoded: Option<DecodedFile>,
) -> Result<()> {
    let example =
        || Error::usage(format!("'{location}' names no staged file.")).with_hint("Write it as '@stage/orders.csv'.");
    let path = parse_stage_path(&literal(location)).map_err(|_| example())?;
    let Location { stage, prefix, .. } = Reader::new(world, session).location(&path)?;
    if prefix.is_empty() || prefix.ends_with('/') {
        return Err(example());
    }
    stage_file(world, stage, prefix, File::new(content, Body::of(decoded)?, world.clock.now()))
}

pub(super) fn list_files(
    world: &mut World,
    run: &mut Run,
    path: &StagePath,
    options: &[Property],
    source: &Source,
) -> Result<Output> {
    let (_, files) = with_reader(world, run, |reader| reader.chosen_files(path, options, source))?;
    let http_date = |millis| {
        jiff::fmt::rfc2822::DateTimePrinter::new()
            .timestamp_to_rfc9110_string(&jiff::Timestamp::from_millisecond(millis).ok()?)
            .ok()
    };
    Listing::of(files)
        .text("name", |it| it.name.clone())
        .number("size", |it| it.file.content.len())
        .text("md5", |it| it.file.md5.to_string())
        .text("last_modified", |it| http_date(it.file.modified))
        .finish()
}

pub(super) fn remove_files(
    world: &mut World,
    run: &mut Run,
    path: &StagePath,
    options: &[Property],
    source: &Source,
) -> Result<Flow> {
    let (stage, files) = with_reader(world, run, |reader| reader.chosen_files(path, options, source))?;
    files.iter().for_each(|file| remove_file(world, stage, &file.path));
    let output = Listing::of(files).text("name", |it| it.name.clone()).text("result", |_| "removed").finish()?;
    let end = world.clock.now() + 1;
    Ok(sleep(&mut world.clock, run, end, output))
}
