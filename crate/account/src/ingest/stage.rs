//! Stages and their files, which come from the host. No cloud bucket is ever read.

use std::rc::Rc;

use lagline_engine::functions::call;
use lagline_engine::{Batch, Column, DataType, Error, Expr, Result, Span, Value};
use lagline_planner::{Argument, Namespace, place, syntax_error};
use lagline_syntax::{
    self as syntax, ObjectKind, Property, Source, Stage, StagePath, ValueKind, parse_name, parse_stage_path,
};
use md5::{Digest, Md5};

use super::format;
use crate::Account;
use crate::api::NoticeKind;
use crate::catalog::{ObjectId, Rule, Shape, literal};
use crate::read::{Reader, Referenced};
use crate::run::{Flow, Listing, Output, Run};

pub const RULES: &[Rule] = &[
    Rule::new("URL", Shape::Custom(read_url)),
    Rule::new("FILE_FORMAT", Shape::Custom(format::read_option)),
    Rule::new("DIRECTORY", Shape::Custom(read_directory)),
    Rule::new("COPY_OPTIONS", Shape::Unsupported),
    Rule::unenforced("STORAGE_INTEGRATION"),
    Rule::unenforced("CREDENTIALS"),
    Rule::unenforced("ENCRYPTION"),
    Rule::unenforced("ENDPOINT"),
    Rule::unenforced("AWS_ACCESS_POINT_ARN"),
    Rule::unenforced("USE_PRIVATELINK_ENDPOINT"),
];
pub const PATTERN: Rule = Rule::new("PATTERN", Shape::Text);

#[derive(Clone)]
pub struct File {
    pub content: Rc<[u8]>,
    pub md5: Rc<str>,
    pub modified: i64,
}

/// A stage, and the start of a path in it.
pub struct Location {
    pub stage: ObjectId,
    pub prefix: String,
    /// What stands before a file's path in output.
    root: String,
}

#[derive(Clone)]
pub struct StagedFile {
    pub path: String,
    /// As output shows it.
    pub name: String,
    pub file: File,
}

impl Account {
    /// Adds a file, or replaces it.
    pub(crate) fn put_file(&mut self, location: &str, content: Vec<u8>) -> Result<()> {
        let example = || {
            Error::usage(format!("'{location}' names no staged file.")).with_hint("Write it as '@stage/orders.csv'.")
        };
        let path = parse_stage_path(&literal(location)).map_err(|_| example())?;
        let Location { stage, prefix, .. } = Reader::new(self, self.session()).location(&path)?;
        if prefix.is_empty() || prefix.ends_with('/') {
            return Err(example());
        }
        self.check_room(content.len())?;
        let md5: String = Md5::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
        let file = File { content: content.into(), md5: md5.into(), modified: self.now };
        self.ingestion.files.entry(stage).or_default().insert(prefix, file);
        Ok(())
    }

    pub(crate) fn list_files(
        &mut self,
        run: &mut Run,
        path: &StagePath,
        options: &[Property],
        source: &Source,
    ) -> Result<Output> {
        let (_, files) = self.read(run, |reader| reader.chosen_files(path, options, source))?;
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

    pub(crate) fn remove_files(
        &mut self,
        run: &mut Run,
        path: &StagePath,
        options: &[Property],
        source: &Source,
    ) -> Result<Flow> {
        let (stage, files) = self.read(run, |reader| reader.chosen_files(path, options, source))?;
        if let Some(kept) = self.ingestion.files.get_mut(&stage) {
            files.iter().for_each(|removed| drop(kept.remove(&removed.path)));
        }
        let output = Listing::of(files).text("name", |it| it.name.clone()).text("result", |_| "removed").finish()?;
        Ok(self.sleep(run, self.now + 1, output))
    }

    pub(super) fn files_at(&self, location: &Location) -> Vec<StagedFile> {
        let files = self.ingestion.files.get(&location.stage).into_iter().flatten();
        files
            .filter(|(path, _)| path.starts_with(&location.prefix))
            .map(|(path, file)| StagedFile {
                path: path.clone(),
                name: format!("{}{path}", location.root),
                file: file.clone(),
            })
            .collect()
    }
}

impl Reader<'_> {
    pub(super) fn location(&mut self, path: &StagePath) -> Result<Location> {
        let (stage, root) = match &path.stage {
            Stage::User => (ObjectId::ACCOUNT, String::new()),
            Stage::Table(name) => (self.find(ObjectKind::Table, name)?, String::new()),
            Stage::Named(name) => {
                let id = self.find(ObjectKind::Stage, name)?;
                let object = &self.account.catalog[id];
                let root = object.properties.text("URL").map_or_else(|| object.name().to_lowercase(), String::from);
                (id, format!("{}/", root.trim_end_matches('/')))
            }
        };
        Ok(Location { stage, prefix: path.path.trim_start_matches('/').into(), root })
    }

    fn chosen_files(
        &mut self,
        path: &StagePath,
        options: &[Property],
        source: &Source,
    ) -> Result<(ObjectId, Vec<StagedFile>)> {
        let location = self.location(path)?;
        let properties = self.properties(ObjectKind::Stage, &[&[PATTERN]], options, source, false)?;
        Ok((location.stage, self.matching(self.account.files_at(&location), properties.text("PATTERN"))?))
    }

    /// A pattern must match the whole of a file's path, with or without its stage.
    pub(super) fn matching(&mut self, files: Vec<StagedFile>, pattern: Option<&str>) -> Result<Vec<StagedFile>> {
        let Some(pattern) = pattern else { return Ok(files) };
        let test =
            call("REGEXP_LIKE", vec![Expr::column(0, DataType::VARCHAR), Expr::constant(pattern)], Span::default())?;
        let names: Vec<Value> =
            files.iter().flat_map(|it| [it.path.as_str().into(), it.name.as_str().into()]).collect();
        let verdicts =
            self.evaluate_over(&test, &Batch::new(vec![Column::from_values(DataType::VARCHAR, &names)?], names.len()))?;
        let verdicts: Vec<_> = verdicts.values().collect();
        Ok(files
            .into_iter()
            .zip(verdicts.chunks(2))
            .filter(|(_, pair)| pair.contains(&true.into()))
            .map(|(file, _)| file)
            .collect())
    }

    /// `DIRECTORY(@stage)`. It is always up to date, as if refreshed automatically.
    pub fn directory(&mut self, namespace: &Namespace, arguments: &[Argument]) -> Result<Output> {
        let misused = || Error::snowflake("DIRECTORY takes one named stage, such as @files.");
        let [argument] = arguments else { return Err(misused()) };
        let name = argument.value.value.as_text().and_then(|text| text.strip_prefix('@')).ok_or_else(misused)?;
        let id = self.account.catalog.find_for(
            self.session.owner,
            namespace,
            ObjectKind::Stage,
            &parse_name(name).map_err(syntax_error).map_err(|_| misused())?,
        )?;
        let stage = &self.account.catalog[id];
        if stage.properties.boolean("DIRECTORY") != Some(true) {
            let hint = format!("Run ALTER STAGE {name} SET DIRECTORY = (ENABLE = TRUE).");
            return Err(
                Error::snowflake(format!("DIRECTORY not enabled for the stage {}", stage.name())).with_hint(hint)
            );
        }
        self.effects.references.push(Referenced::new(id, argument.span));
        Listing::of(self.account.ingestion.files.get(&id).into_iter().flatten())
            .text("RELATIVE_PATH", |(path, _)| path.as_str())
            .number("SIZE", |(_, file)| file.content.len())
            .time("LAST_MODIFIED", |(_, file)| file.modified)
            .text("MD5", |(_, file)| &*file.md5)
            .text("ETAG", |(_, file)| &*file.md5)
            .fixed(&[("FILE_URL", None)])
            .finish()
    }
}

fn read_url(reader: &mut Reader, value: &syntax::Value, _: &Source) -> Result<Value> {
    let url = reader.option_text(value)?.filter(|url| url.contains("://"));
    let url = url.ok_or_else(|| Error::snowflake("A stage's URL must be such as 's3://bucket/path/'."))?;
    let message = format!("Nothing is read from {url}. The stage holds the files that the API's put() gives it.");
    reader.note(NoticeKind::Unenforced, message, place(value.span), None);
    Ok(url.into())
}

fn read_directory(reader: &mut Reader, value: &syntax::Value, source: &Source) -> Result<Value> {
    const RULES: &[Rule] = &[
        Rule::new("ENABLE", Shape::Boolean),
        Rule::unenforced("AUTO_REFRESH"),
        Rule::unenforced("REFRESH_ON_CREATE"),
        Rule::unenforced("NOTIFICATION_INTEGRATION"),
    ];
    let ValueKind::Options(options) = &value.kind else {
        return Err(Error::snowflake("Write DIRECTORY = (ENABLE = TRUE)."));
    };
    Ok((reader.properties(ObjectKind::Stage, &[RULES], options, source, false)?.boolean("ENABLE") == Some(true)).into())
}
