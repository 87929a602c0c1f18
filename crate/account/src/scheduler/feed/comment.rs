//! The `-- @feed` comment: reading one, and writing the one that would make a feed again.

use lagline_engine::{Error, Result};
use lagline_planner::place;
use lagline_syntax::{Directive, ValueKind, quote};

use super::{Feed, Override};
use crate::api::FeedSettings;
use crate::catalog::literal;
use crate::duration::{parse_duration, spell_exactly};
use crate::objects::Objects;
use crate::query::Reader;

const OPTIONS: &str =
    "rate, initial_rows, updates, deletes, delay, batch, burst, burst_every, burst_length, quiet_hours, stage";
const CONTINUATION: &str = "\n--   ";

pub(super) fn read(reader: &mut Reader, directive: &Directive) -> Result<FeedSettings> {
    let mut settings = FeedSettings::default();
    for (index, option) in directive.options.iter().enumerate() {
        let (name, span) = (option.name.text.to_lowercase(), place(option.span()));
        if directive.options[..index].iter().any(|earlier| earlier.name.text == option.name.text) {
            return Err(Error::usage(format!("The feed gives {name} twice.")).at(span));
        }
        let text = match &option.value.kind {
            ValueKind::Stage(path) => path.to_string(),
            _ => reader.option_text(&option.value)?.unwrap_or_default(),
        };
        assign(&mut settings, &name, text).map_err(|error| error.at(span))?;
    }
    Ok(settings)
}

fn assign(settings: &mut FeedSettings, name: &str, text: String) -> Result<()> {
    let number = || text.parse().map(Some).map_err(|_| Error::usage(format!("A feed's {name} must be a number.")));
    let duration = || parse_duration(&text).map(Some);
    match name {
        "rate" => settings.rate = text,
        "initial_rows" => settings.initial_rows = number()?,
        "updates" => settings.updates = number()?,
        "deletes" => settings.deletes = number()?,
        "delay" => settings.delay = duration()?,
        "batch" => settings.batch = duration()?,
        "burst" => settings.burst = number()?,
        "burst_every" => settings.burst_every = duration()?,
        "burst_length" => settings.burst_length = duration()?,
        "quiet_hours" => settings.quiet_hours = Some(text),
        "stage" => settings.stage = Some(text),
        _ => {
            return Err(
                Error::usage(format!("A feed has no option {name}.")).with_hint(format!("Choose from {OPTIONS}."))
            );
        }
    }
    Ok(())
}

pub(super) fn feed_comment(objects: &Objects, feed: &Feed) -> String {
    let settings = &feed.settings;
    let number = |number: Option<f64>| number.map(|number| number.to_string());
    let duration = |millis: Option<i64>| millis.map(|millis| literal(&spell_exactly(millis)));
    let overrides: Vec<_> =
        feed.overrides.iter().filter(|it| has_column(objects, feed, it)).map(spell_override).collect();
    let options = [
        ("rate", Some(literal(&settings.rate))),
        ("initial_rows", number(settings.initial_rows)),
        ("updates", number(settings.updates)),
        ("deletes", number(settings.deletes)),
        ("delay", duration(settings.delay)),
        ("batch", duration(settings.batch)),
        ("burst", number(settings.burst)),
        ("burst_every", duration(settings.burst_every)),
        ("burst_length", duration(settings.burst_length)),
        ("quiet_hours", settings.quiet_hours.as_deref().map(literal)),
        ("stage", settings.stage.as_deref().map(literal)),
    ];
    let mut lines = vec![format!("-- @feed {}", feed.name())];
    lines.extend(options.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?))));
    if !overrides.is_empty() {
        lines.push(format!("set ({})", overrides.join(&format!(",{CONTINUATION}  "))));
    }
    lines.join(CONTINUATION)
}

/// False once the column has been dropped or renamed.
pub(super) fn has_column(objects: &Objects, feed: &Feed, (column, _): &Override) -> bool {
    feed.table.and_then(|table| objects.get_table(table)).is_none_or(|table| table.position(&column.text).is_some())
}

/// An expression that came from a comment has the marks of its later lines in it already.
fn spell_override((column, expression): &Override) -> String {
    let lines = expression.text().split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let lines: Vec<_> = lines.map(|line| line.trim_start().strip_prefix("--  ").unwrap_or(line).trim()).collect();
    format!("{} = {}", quote(&column.text), lines.join(&format!("{CONTINUATION}    ")))
}
