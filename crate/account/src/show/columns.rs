//! The listings with a row for each column: DESCRIBE, SHOW COLUMNS and INFORMATION_SCHEMA.COLUMNS.

use lagline_engine::{DataType, Field, Result, Value};
use lagline_syntax::Show;

use super::entry::{Entry, TRUE_FALSE, Y_N, YES_NO, is_named_by};
use super::session::internal_name;
use crate::objects::sequence::Sequence;
use crate::objects::table::{ColumnDefault, ConstraintKind, TableColumn};
use crate::output::{Listing, Output};

const MAX_OCTETS: u32 = 16_777_216;

pub struct ColumnEntry<'a> {
    pub owner: Entry<'a>,
    /// From 1.
    position: usize,
    pub field: &'a Field,
    /// A view's column has none of what a table's may declare.
    declared: Option<&'a TableColumn>,
}

impl<'a> Entry<'a> {
    pub(super) fn columns(self) -> Vec<ColumnEntry<'a>> {
        let of_table =
            self.table().into_iter().flat_map(|table| &table.columns).map(|column| (&column.field, Some(column)));
        let of_view =
            self.world.objects.get_view(self.id).into_iter().flat_map(|view| &view.fields).map(|field| (field, None));
        let numbered = (1..).zip(of_table.chain(of_view));
        numbered.map(|(position, (field, declared))| ColumnEntry { owner: self, position, field, declared }).collect()
    }
}

impl<'a> ColumnEntry<'a> {
    fn name(&self) -> &'a str {
        &self.field.name
    }

    pub fn is_nullable(&self) -> bool {
        self.declared.is_none_or(|column| !column.not_null)
    }

    pub fn comment(&self) -> Option<&'a str> {
        let of_view = || self.owner.world.objects.get_view(self.owner.id)?.comments.get(self.name());
        self.declared.map_or_else(of_view, |column| column.comment.as_ref()).map(String::as_str)
    }

    pub fn default(&self) -> Option<&'a str> {
        let ColumnDefault::Expression { expression, .. } = self.declared?.default.as_ref()? else { return None };
        Some(expression.text())
    }

    pub fn identity(&self) -> Option<&'a Sequence> {
        let ColumnDefault::Identity(id) = self.declared?.default.as_ref()? else { return None };
        self.owner.world.objects.get_sequence(*id)
    }

    fn spelled_identity(&self) -> Option<String> {
        self.identity()
            .map(|Sequence { start, increment, .. }| format!("IDENTITY START {start} INCREMENT {increment} NOORDER"))
    }

    fn is_in(&self, is_kind: impl Fn(&ConstraintKind) -> bool) -> bool {
        let mut constraints = self.owner.table().into_iter().flat_map(|table| &table.constraints);
        self.declared.is_some_and(|column| constraints.any(|it| is_kind(&it.kind) && it.columns.contains(&column.id)))
    }

    /// The most characters and the most bytes.
    fn lengths(&self) -> Option<(u32, u32)> {
        match self.field.data_type {
            DataType::Varchar { length, .. } => Some((length, length.saturating_mul(4).min(MAX_OCTETS.max(length)))),
            DataType::Binary { length } => Some((length, length)),
            _ => None,
        }
    }

    /// Precision and scale.
    fn digits(&self) -> Option<(u8, u8)> {
        let DataType::Number { precision, scale } = self.field.data_type else { return None };
        Some((precision, scale))
    }

    fn second_digits(&self) -> Option<u8> {
        let (DataType::Time { precision } | DataType::Timestamp { precision, .. }) = self.field.data_type else {
            return None;
        };
        Some(precision)
    }

    /// As SHOW COLUMNS gives it, with Snowflake's internal names and its order of keys.
    fn type_as_json(&self) -> String {
        let name = internal_name(self.field.data_type);
        let digits = self.digits().or(self.second_digits().map(|scale| (0, scale)));
        let digits = digits.map(|(precision, scale)| format!(r#","precision":{precision},"scale":{scale}"#));
        let lengths = self.lengths().map(|(length, bytes)| format!(r#","length":{length},"byteLength":{bytes}"#));
        let fixed = if lengths.is_some() { r#","fixed":false"# } else { "" };
        format!(
            r#"{{"type":"{name}"{},"nullable":{}{fixed}}}"#,
            digits.or(lengths).unwrap_or_default(),
            self.is_nullable()
        )
    }
}

pub fn describe(entry: Entry) -> Result<Output> {
    Listing::of(entry.columns())
        .text("name", ColumnEntry::name)
        .text("type", |column| column.field.data_type.to_string())
        .text("kind", |_| "COLUMN")
        .flag("null?", Y_N, ColumnEntry::is_nullable)
        .text("default", |column| column.default().map(String::from).or_else(|| column.spelled_identity()))
        .flag("primary key", Y_N, |column| column.is_in(|kind| matches!(kind, ConstraintKind::PrimaryKey)))
        .flag("unique key", Y_N, |column| column.is_in(|kind| matches!(kind, ConstraintKind::Unique)))
        .empty("check expression")
        .text("comment", ColumnEntry::comment)
        .fixed(&[("policy name", None), ("privacy domain", None)])
        .finish()
}

pub fn show(owners: Vec<Entry>, show: &Show) -> Result<Output> {
    Listing::of(owners.into_iter().flat_map(Entry::columns).filter(|column| is_named_by(show, column.name())))
        .text("table_name", |column| column.owner.name())
        .text("schema_name", |column| column.owner.schema())
        .text("column_name", ColumnEntry::name)
        .text("data_type", ColumnEntry::type_as_json)
        .flag("null?", TRUE_FALSE, ColumnEntry::is_nullable)
        .text("default", |column| column.default().unwrap_or_default())
        .fixed(&[("kind", Some("COLUMN")), ("expression", Some(""))])
        .text("comment", |column| column.comment().unwrap_or_default())
        .text("database_name", |column| column.owner.database())
        .text("autoincrement", |column| column.spelled_identity().unwrap_or_default())
        .empty("schema_evolution_record")
        .finish()
}

pub(super) fn information_schema(owners: Vec<Entry>) -> Result<Output> {
    let type_name = |column: &ColumnEntry| match column.field.data_type {
        DataType::Varchar { .. } => "TEXT",
        other => other.name(),
    };
    Listing::of(owners.into_iter().flat_map(Entry::columns))
        .text("TABLE_CATALOG", |column| column.owner.database())
        .text("TABLE_SCHEMA", |column| column.owner.schema())
        .text("TABLE_NAME", |column| column.owner.name())
        .text("COLUMN_NAME", ColumnEntry::name)
        .number("ORDINAL_POSITION", |column| column.position)
        .text("COLUMN_DEFAULT", ColumnEntry::default)
        .flag("IS_NULLABLE", YES_NO, ColumnEntry::is_nullable)
        .text("DATA_TYPE", type_name)
        .number("CHARACTER_MAXIMUM_LENGTH", |column| column.lengths().map(|(length, _)| Value::integer(length)))
        .number("CHARACTER_OCTET_LENGTH", |column| column.lengths().map(|(_, bytes)| Value::integer(bytes)))
        .number("NUMERIC_PRECISION", |column| column.digits().map(|(precision, _)| Value::integer(precision)))
        .number("NUMERIC_PRECISION_RADIX", |column| column.digits().map(|_| Value::integer(10)))
        .number("NUMERIC_SCALE", |column| column.digits().map(|(_, scale)| Value::integer(scale)))
        .number("DATETIME_PRECISION", |column| column.second_digits().map(Value::integer))
        .empty("INTERVAL_TYPE INTERVAL_PRECISION CHARACTER_SET_CATALOG CHARACTER_SET_SCHEMA CHARACTER_SET_NAME")
        .empty("COLLATION_CATALOG COLLATION_SCHEMA")
        .text("COLLATION_NAME", |column| {
            Some(column.field.data_type.collation()).filter(|it| it.is_some()).map(|it| it.to_string())
        })
        .empty("DOMAIN_CATALOG DOMAIN_SCHEMA DOMAIN_NAME")
        .empty(
            "UDT_CATALOG UDT_SCHEMA UDT_NAME SCOPE_CATALOG SCOPE_SCHEMA SCOPE_NAME MAXIMUM_CARDINALITY DTD_IDENTIFIER",
        )
        .flag("IS_SELF_REFERENCING", YES_NO, |_| false)
        .flag("IS_IDENTITY", YES_NO, |column| column.identity().is_some())
        .text("IDENTITY_GENERATION", |column| column.identity().map(|_| "BY DEFAULT"))
        .text("IDENTITY_START", |column| column.identity().map(|sequence| sequence.start.to_string()))
        .text("IDENTITY_INCREMENT", |column| column.identity().map(|sequence| sequence.increment.to_string()))
        .empty("IDENTITY_MAXIMUM IDENTITY_MINIMUM")
        .text("IDENTITY_CYCLE", |column| column.identity().map(|_| "NO"))
        .text("IDENTITY_ORDERED", |column| column.identity().map(|_| "NO"))
        .empty("SCHEMA_EVOLUTION_RECORD")
        .text("COMMENT", ColumnEntry::comment)
        .empty("DATA_TYPE_ALIAS EXPRESSION")
        .text("KIND", |_| "COLUMN")
        .finish()
}
