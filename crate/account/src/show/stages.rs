//! SHOW STAGES and SHOW FILE FORMATS.

use lagline_engine::{Settings, json};

use super::entry::{Entry, Y_N};
use crate::objects::stage::{Format, directory_has};
use crate::output::Listing;

type Rows<'a> = Listing<Entry<'a>>;

const CLOUDS: [(&str, &str); 3] = [("s3", "AWS"), ("azure", "AZURE"), ("gcs", "GCP")];

pub fn stages(rows: Rows) -> Rows {
    let kind = |stage: &Entry| {
        let side = if stage.option("URL").is_some() { "EXTERNAL" } else { "INTERNAL" };
        format!("{side}{}", if stage.object.modifiers.temporary { " TEMPORARY" } else { "" })
    };
    let cloud = |url: &str| CLOUDS.iter().find(|(scheme, _)| url.starts_with(scheme)).map(|&(_, cloud)| cloud);
    rows.named()
        .located()
        .text("url", |stage| stage.option("URL").unwrap_or_default())
        .flag("has_credentials", Y_N, |stage| stage.option("CREDENTIALS").is_some())
        .flag("has_encryption_key", Y_N, |stage| stage.option("URL").and(stage.option("ENCRYPTION")).is_some())
        .owner()
        .comment()
        .empty("region")
        .text("type", kind)
        .text("cloud", |stage| stage.option("URL").and_then(cloud))
        .empty("notification_channel")
        .text("storage_integration", |stage| stage.unquoted_option("STORAGE_INTEGRATION").map(str::to_uppercase))
        .text("endpoint", |stage| stage.unquoted_option("ENDPOINT"))
        .owner_role_type()
        .flag("directory_enabled", Y_N, |stage| directory_has(&stage.object.properties, "ENABLE"))
}

pub fn file_formats<'a>(rows: Rows<'a>, settings: &Settings) -> Rows<'a> {
    let format = |entry: &Entry| {
        let mut options = entry.object.properties.clone();
        options.remove("COMMENT");
        Format::new(&options.to_value())
    };
    rows.named()
        .located()
        .text("type", |entry| format(entry).text("TYPE").to_string())
        .owner()
        .comment()
        .text("format_options", |entry| json::to_text(&format(entry).into_value(), settings))
        .owner_role_type()
}
