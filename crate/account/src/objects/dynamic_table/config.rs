//! The options of a dynamic table, and the rules between them.

use std::rc::Rc;

use lagline_engine::{Code, Error, Result, Value};
use lagline_syntax::Property;

use super::DynamicTable;
use super::schedule::{self, linked_tables};
use crate::catalog::{Properties, Rule, Shape, span_of_option};
use crate::duration::{DAY, MINUTE, SECOND, short_unit_length, spell_duration};
use crate::id::ObjectId;
use crate::objects::Objects;

const LAG_TOO_SHORT: Code = Code::new(2755, "22023");
const MAX_LAG: i64 = 36_500 * DAY;

pub const RULES: &[Rule] = &[
    Rule::new("TARGET_LAG", Shape::Parsed(parse_lag)).or("LAG"),
    Rule::new("SCHEDULER", Shape::Word(&["ENABLE", "DISABLE"])),
    Rule::new("WAREHOUSE", Shape::Name),
    Rule::new("INITIALIZATION_WAREHOUSE", Shape::Name),
    Rule::new("REFRESH_MODE", Shape::Word(&["AUTO", "FULL", "INCREMENTAL", "ADAPTIVE", "CUSTOM_INCREMENTAL"])).fixed(),
    Rule::new("INITIALIZE", Shape::Word(&["ON_CREATE", "ON_SCHEDULE"])).fixed(),
    Rule::new("FROZEN WHERE", Shape::Clause),
    Rule::new("REQUIRE USER", Shape::Boolean).fixed(),
    Rule::new("BACKFILL FROM", Shape::Clause).fixed(),
    Rule::new("START AT", Shape::Clause).fixed(),
    Rule::unenforced("EXECUTE AS USER"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetLag {
    Duration(i64),
    Downstream,
    /// `SCHEDULER = DISABLE`.
    Disabled,
}

impl TargetLag {
    pub fn duration(self) -> Option<i64> {
        if let TargetLag::Duration(millis) = self { Some(millis) } else { None }
    }

    /// As SHOW spells it.
    pub fn text(self) -> Option<String> {
        match self {
            TargetLag::Duration(millis) => Some(spell_duration(millis)),
            TargetLag::Downstream => Some("DOWNSTREAM".into()),
            TargetLag::Disabled => None,
        }
    }
}

/// The options that every refresh needs, read once.
#[derive(Clone, PartialEq)]
pub struct Config {
    pub lag: TargetLag,
    pub warehouse: Rc<str>,
    pub initialization_warehouse: Option<Rc<str>>,
    /// REQUIRE USER: only `REFRESH COPY SESSION` refreshes it.
    pub requires_user: bool,
}

impl Config {
    pub(crate) fn read(properties: &Properties) -> Result<Config> {
        let missing = |option| Error::snowflake(format!("Missing option(s): [{option}]"));
        let lag = match (properties.get("TARGET_LAG"), properties.text("SCHEDULER") == Some("DISABLE")) {
            (Some(_), true) => return Err(Error::snowflake("TARGET_LAG cannot be set while SCHEDULER = DISABLE.")),
            (None, true) => TargetLag::Disabled,
            (None, false) => return Err(missing("TARGET_LAG")),
            (Some(_), false) => properties.integer("TARGET_LAG").map_or(TargetLag::Downstream, TargetLag::Duration),
        };
        let requires_user = properties.boolean("REQUIRE USER") == Some(true);
        if requires_user && properties.text("INITIALIZE") != Some("ON_SCHEDULE") {
            return Err(Error::snowflake("REQUIRE USER needs INITIALIZE = ON_SCHEDULE."));
        }
        Ok(Config {
            lag,
            warehouse: properties.text("WAREHOUSE").ok_or_else(|| missing("WAREHOUSE"))?.into(),
            initialization_warehouse: properties.text("INITIALIZATION_WAREHOUSE").map(Into::into),
            requires_user,
        })
    }
}

/// After ALTER ... SET. Disabling the scheduler clears the lag, and setting a lag enables it.
pub fn with_changes(properties: &Properties, changes: Properties) -> Properties {
    let mut kept = properties.clone();
    if changes.text("SCHEDULER") == Some("DISABLE") {
        kept.remove("TARGET_LAG");
    } else if changes.get("TARGET_LAG").is_some() && kept.get("SCHEDULER").is_some() {
        kept.set("SCHEDULER", "ENABLE");
    }
    kept.with(changes)
}

/// Milliseconds, or the word DOWNSTREAM.
fn parse_lag(text: &str) -> Result<Value> {
    if text.trim().eq_ignore_ascii_case("downstream") {
        return Ok("DOWNSTREAM".into());
    }
    let part = |part: &str| {
        let (amount, unit) = part.split_at(part.find(|c: char| !c.is_ascii_digit())?);
        let unit = short_unit_length(unit.trim()).filter(|unit| (SECOND..=DAY).contains(unit))?;
        Some(i64::from(amount.parse::<u32>().ok()?) * unit).filter(|&millis| millis <= MAX_LAG)
    };
    let parts: Option<Vec<i64>> = text.splitn(4, ',').map(str::trim).map(part).collect();
    let invalid = format!("Invalid TARGET_LAG value '{text}'.");
    match parts.map(|parts| parts.into_iter().sum::<i64>()) {
        Some(millis) if millis >= MINUTE => Ok(millis.into()),
        Some(_) => Err(Error::coded(
            LAG_TOO_SHORT,
            format!("{invalid} Dynamic Tables do not support lag values under 60 second(s)."),
        )),
        None => Err(Error::snowflake(invalid)
            .with_hint("Write a whole number of seconds, minutes, hours or days, or DOWNSTREAM.")),
    }
}

/// A table cannot promise fresher data than its inputs do.
pub fn check_lag(
    objects: &Objects,
    lag: TargetLag,
    upstream: &[ObjectId],
    consumers: &[ObjectId],
    written: &[Property],
) -> Result<()> {
    let slowest_input = stated_lags(objects, upstream, |it| &it.upstream).into_iter().max();
    let fastest_consumer = stated_lags(objects, consumers, |it| &it.consumers).into_iter().min();
    let conflict = match (lag, slowest_input, fastest_consumer) {
        (TargetLag::Duration(own), Some(other), _) if own < other.0 => Some(("shorter", "reads", other)),
        (TargetLag::Duration(own), _, Some(other)) if own > other.0 => Some(("longer", "is read by", other)),
        _ => None,
    };
    let Some((comparison, relation, (other_lag, other))) = conflict else { return Ok(()) };
    let (name, other_lag) = (objects.catalog[other].name(), spell_duration(other_lag));
    Err(Error::snowflake(format!(
        "The target lag cannot be {comparison} than {other_lag}: the table {relation} {name}, which has that lag."
    ))
    .with_hint("Give the table upstream a shorter lag, or TARGET_LAG = DOWNSTREAM.")
    .at(span_of_option(written, &["TARGET_LAG", "LAG"])))
}

/// The nearest lags that are durations, looking through DOWNSTREAM tables.
fn stated_lags(
    objects: &Objects,
    nearest: &[ObjectId],
    next: fn(&schedule::Schedule) -> &Vec<ObjectId>,
) -> Vec<(i64, ObjectId)> {
    let passes = |table: &DynamicTable| table.config.lag == TargetLag::Downstream;
    let reached = linked_tables(objects, nearest, |table| if passes(table) { next(&table.schedule) } else { &[] });
    reached.into_iter().filter_map(|id| Some((objects.dynamic_table(id).config.lag.duration()?, id))).collect()
}
