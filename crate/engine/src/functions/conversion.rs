//! The TO_ functions for text, numbers, booleans and binary values. Without a format, each is a cast.

use super::CastKind::{self, Explicit, Try};
use super::Parameter::{Any, Integer, Text};
use super::coercion::or_null;
use super::function::invalid_types;
use super::number_format::NumberFormat;
use super::string::text;
use super::{Call, Function, cast, encoding};
use crate::cast::excerpt;
use crate::{Code, DataType, Error, Expr, Result, Value, temporal};

const NOT_IN_FORMAT: Code = Code::new(100_140, "22007");

pub(super) const FUNCTIONS: &[Function] = &[
    Function::rewrite(&["TO_CHAR", "TO_VARCHAR"], &[Any, Text], to_char).optional(1),
    Function::rewrite(&["TO_NUMBER", "TO_DECIMAL", "TO_NUMERIC"], &[Any, Any, Any, Any], |all| {
        to_number(all, Explicit)
    })
    .optional(3),
    Function::rewrite(&["TRY_TO_NUMBER", "TRY_TO_DECIMAL", "TRY_TO_NUMERIC"], &[Any, Any, Any, Any], |all| {
        to_number(all, Try)
    })
    .optional(3),
    Function::rewrite(&["TO_DOUBLE"], &[Any, Text], |all| read_number(all, DataType::Float, Explicit)).optional(1),
    Function::rewrite(&["TRY_TO_DOUBLE"], &[Any, Text], |all| read_number(all, DataType::Float, Try)).optional(1),
    Function::rewrite(&["TO_BOOLEAN"], &[Any], |mut only| cast(only.remove(0), DataType::Boolean, Explicit)),
    Function::rewrite(&["TRY_TO_BOOLEAN"], &[Any], |mut only| cast(only.remove(0), DataType::Boolean, Try)),
    Function::rewrite(&["TO_BINARY"], &[Any, Text], |mut arguments| match arguments[0].data_type {
        DataType::Variant | DataType::Binary { .. } if arguments.len() == 1 => {
            cast(arguments.remove(0), DataType::BINARY, Explicit)
        }
        _ => TO_BINARY.bind(arguments),
    })
    .optional(1),
    Function::new(&["TRY_TO_BINARY"], &[Text, Text], DataType::BINARY, |call| or_null(to_binary(call)))
        .optional(1)
        .infallible(),
];

static TO_BINARY: Function = Function::new(&["TO_BINARY"], &[Text, Text], DataType::BINARY, to_binary).optional(1);

static FORMAT: Function = text(&["TO_CHAR"], &[Any, Text], |call| {
    let (value, format) = (&call.values[0], call.text(1)?);
    let formatted = match value {
        Value::JsonNull => return Ok(Value::Null),
        Value::Number(_) | Value::Float(_) => call.prepared(&[1], || NumberFormat::new(format))?.print(value),
        Value::Binary(bytes) => encoding::encode(bytes, format),
        Value::Date(_) | Value::Time(_) | Value::Timestamp(_) => temporal::format(value, format, call.context.settings),
        _ => Err(Error::snowflake("TO_CHAR takes a format only for a number, a date, a time or a binary value.")),
    };
    formatted.map(Value::from)
});

/// These two turn formatted text into plain notation, which a cast then reads.
static UNFORMAT: Function = text(&["UNFORMAT"], &[Text, Text], |call| {
    let (text, format) = (call.text(0)?, call.text(1)?);
    let message = || format!("Can't parse '{}' as number with format '{}'", excerpt(text), excerpt(format));
    unformat(call)?.map(Value::from).ok_or_else(|| Error::coded(NOT_IN_FORMAT, message()))
});
static TRY_UNFORMAT: Function = text(&["TRY_UNFORMAT"], &[Text, Text], |call| Ok(unformat(call)?.into()));

fn to_char(mut arguments: Vec<Expr>) -> Result<Expr> {
    match arguments[0].data_type {
        from if arguments.len() == 1 => {
            cast(arguments.remove(0), DataType::VARCHAR.collated(from.collation()), Explicit)
        }
        DataType::Varchar { .. } | DataType::Boolean | DataType::Array | DataType::Object => {
            Err(invalid_types("TO_CHAR", &[arguments[0].data_type, arguments[1].data_type]))
        }
        _ => FORMAT.bind(arguments),
    }
}

/// The format, the precision and the scale are each optional.
fn to_number(mut arguments: Vec<Expr>, kind: CastKind) -> Result<Expr> {
    let has_format = arguments.get(1).is_some_and(|second| !second.data_type.is_numeric());
    let sizes = arguments.split_off(1 + usize::from(has_format));
    let size = |expr| u8::try_from(Integer.accept(expr)?.fold()?.as_integer()?).ok();
    let to = match sizes.into_iter().map(size).collect::<Option<Vec<_>>>().as_deref() {
        Some([]) => DataType::INTEGER,
        Some(&[precision @ 1..=38]) => DataType::number(precision, 0),
        Some(&[precision @ 1..=38, scale @ 0..=37]) if scale <= precision => DataType::number(precision, scale),
        _ => return Err(Error::snowflake("TO_NUMBER needs a constant precision from 1 to 38, and a scale within it.")),
    };
    read_number(arguments, to, kind)
}

fn read_number(mut arguments: Vec<Expr>, to: DataType, kind: CastKind) -> Result<Expr> {
    let unformat = if kind == Try { &TRY_UNFORMAT } else { &UNFORMAT };
    cast(if arguments.len() == 1 { arguments.remove(0) } else { unformat.bind(arguments)? }, to, kind)
}

/// A bar separates alternative formats.
fn unformat(call: &mut Call) -> Result<Option<String>> {
    let (text, formats) = (call.text(0)?, call.text(1)?);
    let format = |format: &str| NumberFormat::new(if format.eq_ignore_ascii_case("AUTO") { "TM" } else { format });
    let formats = call.prepared(&[1], || formats.split('|').map(format).collect::<Result<Vec<_>>>())?;
    Ok(formats.iter().find_map(|format| format.read(text)))
}

fn to_binary(call: &mut Call) -> Result<Value> {
    encoding::decode(call.text(0)?, call.text_or(1, "HEX")?).map(Value::from)
}
