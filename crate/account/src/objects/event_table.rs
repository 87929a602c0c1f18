//! Event tables: their columns, which one is active, and the events that wait to be written.

use lagline_engine::{DataType, Error, Field, Timestamp, TimestampKind, Value};
use lagline_syntax::{ObjectKind, parse_name};

use super::table::Table;
use super::{Content, Objects};
use crate::catalog::{Object, Place, Properties, Rule, Shape};
use crate::id::{ObjectId, QueryId};

/// From the least severe up.
const LEVELS: &[&str] = &["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"];
/// The first is the newer name, and wins.
const LEVEL_OPTIONS: [&str; 2] = ["LOG_EVENT_LEVEL", "LOG_LEVEL"];
pub const LEVEL_RULES: &[Rule] =
    &[Rule::new(LEVEL_OPTIONS[0], Shape::Word(LEVELS)), Rule::new(LEVEL_OPTIONS[1], Shape::Word(LEVELS))];
/// Of the account or a database.
pub const TABLE_RULES: &[Rule] = &[Rule::new("EVENT_TABLE", Shape::TableName)];
pub const DEFAULT_TABLE: [&str; 3] = ["SNOWFLAKE", "TELEMETRY", "EVENTS"];

#[derive(Clone, Default)]
pub struct EventLog {
    /// What ALTER ACCOUNT has set.
    pub account: Properties,
    /// Rows, each with its table. The event loop writes them.
    pub unwritten: Vec<(ObjectId, Vec<Value>)>,
}

/// The end of a refresh or of a task's run.
pub struct StatusEvent<'a> {
    pub object: ObjectId,
    pub time: i64,
    pub state: &'static str,
    pub error: Option<&'a Error>,
    pub query_id: Option<QueryId>,
    pub warehouse: Option<&'a str>,
}

pub fn event_fields() -> Vec<Field> {
    let of = |data_type, names: &'static str| names.split(' ').map(move |name| Field::new(name, data_type));
    (of(DataType::TIMESTAMP_NTZ, "TIMESTAMP START_TIMESTAMP OBSERVED_TIMESTAMP"))
        .chain(of(DataType::Object, "TRACE RESOURCE RESOURCE_ATTRIBUTES SCOPE SCOPE_ATTRIBUTES"))
        .chain(of(DataType::VARCHAR, "RECORD_TYPE"))
        .chain(of(DataType::Object, "RECORD RECORD_ATTRIBUTES"))
        .chain(of(DataType::Variant, "VALUE"))
        .chain(of(DataType::Array, "EXEMPLARS"))
        .collect()
}

pub fn sets_level(properties: &Properties) -> bool {
    LEVEL_OPTIONS.iter().any(|option| properties.text(option).is_some_and(|level| level != "OFF"))
}

/// SNOWFLAKE.TELEMETRY.EVENTS is made when it could first get a row, so that other accounts do not show it.
pub fn add_default_event_table(objects: &mut Objects, now: i64) {
    let mut parent = ObjectId::ACCOUNT;
    for (kind, name) in [ObjectKind::Database, ObjectKind::Schema, ObjectKind::Table].into_iter().zip(DEFAULT_TABLE) {
        let place = Place::new(parent, kind, name);
        parent = objects.catalog.at(&place).unwrap_or_else(|| {
            let mut object = Object { implicit: true, ..Object::new(kind, place, now) };
            object.modifiers.event = kind == ObjectKind::Table;
            let table = || Content::Table(Table::new(event_fields()).into());
            objects.add(object, if kind == ObjectKind::Table { table() } else { Content::Container })
        });
    }
}

/// The option as it stands on the object, its schema, its database or the account.
fn inherited<'a>(objects: &'a Objects, id: ObjectId, option: &str) -> Option<&'a str> {
    let own = objects.catalog.ancestry(id).find_map(|(_, object)| object.properties.text(option));
    own.or_else(|| objects.event_log.account.text(option))
}

fn active_table(objects: &Objects, id: ObjectId) -> Option<ObjectId> {
    let path = match inherited(objects, id, "EVENT_TABLE") {
        Some(name) => parse_name(name).ok()?,
        None => DEFAULT_TABLE.map(String::from).into(),
    };
    objects.catalog.find(&Default::default(), ObjectKind::Table, &path).ok()
}

/// Notes an event, if it is as severe as its object's level asks.
pub fn log_status(objects: &mut Objects, event: StatusEvent) {
    let severity = match event.state {
        "SUCCEEDED" => "INFO",
        "UPSTREAM_FAILURE" => "WARN",
        _ => "ERROR",
    };
    let rank = |level: &str| LEVELS.iter().position(|known| *known == level);
    let level = LEVEL_OPTIONS.iter().find_map(|option| inherited(objects, event.object, option));
    if level.is_some_and(|level| rank(level) <= rank(severity))
        && let Some(table) = active_table(objects, event.object)
    {
        let row = event_row(objects, &event, severity);
        objects.event_log.unwritten.push((table, row));
    }
}

fn event_row(objects: &Objects, event: &StatusEvent, severity: &str) -> Vec<Value> {
    let kind = objects.catalog[event.object].kind;
    let mut attributes = vec![("snow.executable.type".to_string(), kind.keywords().replace(' ', "_").into())];
    for (level, (id, object)) in ["executable", "schema", "database"].iter().zip(objects.catalog.ancestry(event.object))
    {
        attributes.push((format!("snow.{level}.id"), Value::integer(id.number())));
        attributes.push((format!("snow.{level}.name"), object.name().into()));
    }
    attributes.extend(event.query_id.map(|id| ("snow.query.id".into(), id.to_string().into())));
    attributes.extend(event.warehouse.map(|name| ("snow.warehouse.name".into(), name.into())));

    let name = if kind == ObjectKind::Task { "execution.status" } else { "refresh.status" };
    let message = event.error.map(|error| match error.code {
        Some(code) => format!("{code}: {}", error.message),
        None => error.message.clone(),
    });
    let value = [("state", event.state.into())].into_iter().chain(message.map(|text| ("message", text.into())));
    let utc = Timestamp::from_millis(event.time);
    let time = Value::Timestamp(Timestamp { kind: TimestampKind::Ntz, ..utc });
    let cell = |field: Field| match field.name.as_str() {
        "TIMESTAMP" | "OBSERVED_TIMESTAMP" => time.clone(),
        "RESOURCE_ATTRIBUTES" => Value::object(attributes.clone()),
        "RECORD_TYPE" => "EVENT".into(),
        "RECORD" => Value::object([("name", name.into()), ("severity_text", severity.into())]),
        "VALUE" => Value::object(value.clone()),
        _ => Value::Null,
    };
    event_fields().into_iter().map(cell).collect()
}
