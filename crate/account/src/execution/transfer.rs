//! PUT and GET. The client's driver moves the files, so each statement only answers with what it should move.

use std::rc::Rc;

use lagline_engine::{DataType, Error, Result};
use lagline_planner::syntax_error;
use lagline_syntax::{ObjectKind, Source, StagePath, Transfer, TransferStage, parse_stage_path};

use crate::catalog::{Rule, Shape, literal};
use crate::objects::stage::files_at;
use crate::output::{Listing, Output};
use crate::query::{PATTERN, Reader};

const PARALLEL: Rule = Rule::new("PARALLEL", Shape::Integer(1, 99));
const COMPRESSIONS: &[&str] = &["AUTO_DETECT", "GZIP", "BZ2", "BROTLI", "ZSTD", "DEFLATE", "RAW_DEFLATE", "NONE"];
const PUT_RULES: &[Rule] = &[
    PARALLEL,
    Rule::new("AUTO_COMPRESS", Shape::Boolean),
    Rule::new("SOURCE_COMPRESSION", Shape::Word(COMPRESSIONS)),
    Rule::new("OVERWRITE", Shape::Boolean),
];

pub(super) fn plan_transfer(reader: &mut Reader, transfer: &Transfer, source: &Source) -> Result<Output> {
    let verb = if transfer.is_upload { "PUT" } else { "GET" };
    if reader.session.client.is_none() {
        let hint = "It needs a driver that is connected to lagline serve. In the API, put() places a file on a stage.";
        return Err(Error::unsupported(verb).with_hint(hint));
    }
    let path = match &transfer.stage {
        TransferStage::Written(path) => path.clone(),
        TransferStage::Bound(value) => staged_path(reader.evaluate(value)?.value.as_text().unwrap_or_default())?,
    };
    let location = reader.location(&path)?;
    let catalog = &reader.world.objects.catalog;
    let stage = match catalog.get(location.stage) {
        None => "@~".into(),
        Some(stage) if stage.properties.get("URL").is_some() => {
            return Err(Error::snowflake("GET and PUT commands are not supported with external stage"));
        }
        Some(stage) if stage.kind == ObjectKind::Stage => format!("@{}", catalog.full_name(location.stage)),
        Some(table) => {
            let name = lagline_syntax::QualifiedName::from(&[table.name().to_string()][..]);
            format!("@{}.%{name}", catalog.full_name(table.place.parent))
        }
    };
    let rules: &[&[Rule]] = if transfer.is_upload { &[PUT_RULES] } else { &[&[PARALLEL, PATTERN]] };
    let options = reader.properties(ObjectKind::Stage, rules, &transfer.options, source, false)?;
    if !transfer.is_upload {
        let files = reader.matching(files_at(&reader.world.objects, &location), options.text("PATTERN"))?;
        if files.is_empty() {
            return Err(Error::snowflake(format!("No file matches {stage}/{}.", location.prefix)));
        }
        return Listing::of(files)
            .text("local", |_| transfer.local.as_str())
            .text("location", |file| format!("{stage}/{}", file.path))
            .text("file", |file| file.path.rsplit('/').next().map(String::from))
            .finish();
    }
    let folder = location.prefix.trim_end_matches('/');
    Listing::of([()])
        .text("local", |()| transfer.local.as_str())
        .text("location", |()| format!("{stage}/{folder}{}", if folder.is_empty() { "" } else { "/" }))
        .column("auto_compress", DataType::Boolean, &|()| options.boolean("AUTO_COMPRESS").unwrap_or(true).into())
        .text("source_compression", |()| options.text("SOURCE_COMPRESSION").unwrap_or("AUTO_DETECT"))
        .finish()
}

fn staged_path(location: &str) -> Result<StagePath> {
    parse_stage_path(&literal(location)).map_err(syntax_error)
}

/// The bytes of a file that a GET has named.
pub fn staged_file(reader: &mut Reader, location: &str) -> Result<Rc<[u8]>> {
    let wanted = reader.location(&staged_path(location)?)?;
    let file = files_at(&reader.world.objects, &wanted).into_iter().find(|file| file.path == wanted.prefix);
    file.map(|it| it.file.content.clone()).ok_or_else(|| Error::snowflake(format!("{location} is no longer there.")))
}
