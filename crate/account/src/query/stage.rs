//! Stages in a statement: locations, patterns, formats and directory tables.

use lagline_engine::functions::call;
use lagline_engine::{Batch, Column, DataType, Error, Expr, Result, Span, Value};
use lagline_planner::{Argument, Namespace, syntax_error};
use lagline_syntax::{ObjectKind, Property, Source, Stage, StagePath, parse_name};

use super::{Reader, Referenced};
use crate::catalog::{Properties, Rule, Shape};
use crate::id::ObjectId;
use crate::objects::stage::{Format, Location, StagedFile, files_at};
use crate::output::{Listing, Output};

pub const PATTERN: Rule = Rule::new("PATTERN", Shape::Text);

impl Reader<'_> {
    pub(crate) fn location(&mut self, path: &StagePath) -> Result<Location> {
        let (stage, root) = match &path.stage {
            Stage::User => (ObjectId::ACCOUNT, String::new()),
            Stage::Table(name) => (self.find(ObjectKind::Table, name)?, String::new()),
            Stage::Named(name) => {
                let id = self.find(ObjectKind::Stage, name)?;
                let object = &self.world.objects.catalog[id];
                let root = object.properties.text("URL").map_or_else(|| object.name().to_lowercase(), String::from);
                (id, format!("{}/", root.trim_end_matches('/')))
            }
        };
        Ok(Location { stage, prefix: path.path.trim_start_matches('/').into(), root })
    }

    pub(crate) fn chosen_files(
        &mut self,
        path: &StagePath,
        options: &[Property],
        source: &Source,
    ) -> Result<(ObjectId, Vec<StagedFile>)> {
        let location = self.location(path)?;
        let properties = self.properties(ObjectKind::Stage, &[&[PATTERN]], options, source, false)?;
        Ok((location.stage, self.matching(files_at(&self.world.objects, &location), properties.text("PATTERN"))?))
    }

    /// A pattern must match the whole of a file's path, with or without its stage.
    pub(crate) fn matching(&mut self, files: Vec<StagedFile>, pattern: Option<&str>) -> Result<Vec<StagedFile>> {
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
        let id = self.world.objects.catalog.find_for(
            self.session.owner,
            namespace,
            ObjectKind::Stage,
            &parse_name(name).map_err(syntax_error).map_err(|_| misused())?,
        )?;
        let stage = &self.world.objects.catalog[id];
        if stage.properties.boolean("DIRECTORY") != Some(true) {
            let hint = format!("Run ALTER STAGE {name} SET DIRECTORY = (ENABLE = TRUE).");
            return Err(
                Error::snowflake(format!("DIRECTORY not enabled for the stage {}", stage.name())).with_hint(hint)
            );
        }
        self.effects.references.push(Referenced::new(id, argument.span));
        Listing::of(self.world.objects.staged.files(id))
            .text("RELATIVE_PATH", |(path, _)| path.as_str())
            .number("SIZE", |(_, file)| file.content.len())
            .time("LAST_MODIFIED", |(_, file)| file.modified)
            .text("MD5", |(_, file)| &*file.md5)
            .text("ETAG", |(_, file)| &*file.md5)
            .fixed(&[("FILE_URL", None)])
            .finish()
    }

    /// The format that a statement gives, or else its stage.
    pub(crate) fn format(&self, statement: &Properties, stage: Option<&Properties>) -> Result<Format> {
        let option = statement.get("FILE_FORMAT").or_else(|| stage?.get("FILE_FORMAT")).unwrap_or(&Value::Null);
        let Some(name) = option.as_text() else { return Ok(Format::new(option)) };
        let catalog = &self.world.objects.catalog;
        let id = catalog.find_for(
            self.session.owner,
            self.namespace(),
            ObjectKind::FileFormat,
            &parse_name(name).map_err(syntax_error)?,
        )?;
        Ok(Format::new(&catalog[id].properties.to_value()))
    }
}
