//! Functions that measure, cut, join and search text. Many take BINARY too, and then count bytes, not characters.

use super::Parameter::{Integer, Text, TextOrBinary};
use super::function::RowKernel;
use super::units::{Units, check_length, text_or_binary};
use super::{Call, Function, Parameter, fast};
use crate::{DataType, Error, Expr, ExprKind, Result, Value};

/// The type of lengths and positions.
pub(super) const COUNT: DataType = DataType::number(18, 0);

pub(super) const OPERATORS: &[Function] = &[Function::rewrite(&["||"], &[TextOrBinary, TextOrBinary], |mut parts| {
    // A chain is one call, so that it builds no text in between.
    if matches!(parts[0].kind, ExprKind::Call(function) if function.name() == "CONCAT") {
        let chain = parts.remove(0).arguments;
        parts.splice(..0, chain);
    }
    super::registry::apply("CONCAT", parts)
})
.variadic()];

pub(super) const FUNCTIONS: &[Function] = &[
    same_kind(&["CONCAT"], &[TextOrBinary], |call| join(call, 0, &[])).variadic().with_fast_path(fast::text::concat),
    same_kind(&["CONCAT_WS"], &[TextOrBinary, TextOrBinary], |call| join(call, 1, call.bytes(0)?)).variadic(),
    Function::new(&["LENGTH", "LEN", "CHAR_LENGTH", "CHARACTER_LENGTH"], &[TextOrBinary], COUNT, |call| {
        Ok(Units::of(call, 0)?.count().into())
    })
    .infallible(),
    Function::new(&["OCTET_LENGTH"], &[TextOrBinary], COUNT, |call| Ok(call.bytes(0)?.len().into())).infallible(),
    Function::new(&["BIT_LENGTH"], &[TextOrBinary], COUNT, |call| Ok((call.bytes(0)?.len() as i64 * 8).into()))
        .infallible(),
    Function::new(&["RTRIMMED_LENGTH"], &[Text], COUNT, |call| {
        Ok(call.text(0)?.trim_end_matches(' ').chars().count().into())
    })
    .infallible(),
    same_kind(&["SUBSTR", "SUBSTRING"], &[TextOrBinary, Integer, Integer], substring).optional(1).infallible(),
    same_kind(&["LEFT"], &[TextOrBinary, Integer], |call| Units::of(call, 0)?.take(call.integer(1)?).value())
        .infallible(),
    same_kind(&["RIGHT"], &[TextOrBinary, Integer], |call| {
        let subject = Units::of(call, 0)?;
        subject.skip(subject.count() - call.integer(1)?.max(0)).value()
    })
    .infallible(),
    same_kind(&["INSERT"], &[TextOrBinary, Integer, Integer, TextOrBinary], |call| {
        let (base, before) = (Units::of(call, 0)?, call.integer(1)? - 1);
        let after = base.skip(before.saturating_add(call.integer(2)?));
        base.like(&[base.take(before).bytes, call.bytes(3)?, after.bytes].concat()).value()
    }),
    same_kind(&["REVERSE"], &[TextOrBinary], |call| match &call.values[0] {
        Value::Binary(bytes) => Ok(bytes.iter().rev().copied().collect::<Vec<_>>().into()),
        _ => Ok(call.text(0)?.chars().rev().collect::<String>().into()),
    })
    .infallible(),
    same_kind(&["LPAD"], &[TextOrBinary, Integer, TextOrBinary], |call| pad(call, true)).optional(1),
    same_kind(&["RPAD"], &[TextOrBinary, Integer, TextOrBinary], |call| pad(call, false)).optional(1),
    text(&["REPEAT"], &[Text, Integer], |call| repeat(call.text(0)?, call.integer(1)?)),
    text(&["SPACE"], &[Integer], |call| repeat(" ", call.integer(0)?)),
    text(&["UPPER"], &[Text], |call| Ok(call.text(0)?.to_uppercase().into()))
        .infallible()
        .with_fast_path(|_, operands| fast::text::change_case(&operands[0], <[u8]>::to_ascii_uppercase)),
    text(&["LOWER"], &[Text], |call| Ok(call.text(0)?.to_lowercase().into()))
        .infallible()
        .with_fast_path(|_, operands| fast::text::change_case(&operands[0], <[u8]>::to_ascii_lowercase)),
    text(&["INITCAP"], &[Text, Text], capitalize).optional(1).infallible(),
    text(&["TRIM"], &[Text, Text], |call| Ok(call.text(0)?.trim_matches(among(call.sought()?)).into()))
        .optional(1)
        .infallible(),
    text(&["LTRIM"], &[Text, Text], |call| Ok(call.text(0)?.trim_start_matches(among(call.sought()?)).into()))
        .optional(1)
        .infallible(),
    text(&["RTRIM"], &[Text, Text], |call| Ok(call.text(0)?.trim_end_matches(among(call.sought()?)).into()))
        .optional(1)
        .infallible(),
    text(&["REPLACE"], &[Text, Text, Text], replace).optional(1),
    text(&["TRANSLATE"], &[Text, Text, Text], translate),
    text(&["SPLIT_PART"], &[Text, Text, Integer], split_part).infallible(),
    text(&["STRTOK"], &[Text, Text, Integer], token).optional(2),
    Function::resolved(
        &["POSITION", "CHARINDEX"],
        &[TextOrBinary, TextOrBinary, Integer],
        |arguments| text_or_binary(arguments).and(Ok(COUNT)),
        position,
    )
    .optional(1)
    .infallible(),
    test(&["CONTAINS"], |call| Ok(Units::of(call, 0)?.find(call.bytes(1)?).is_some().into())),
    test(&["STARTSWITH"], |call| Ok(call.bytes(0)?.starts_with(call.bytes(1)?).into())),
    test(&["ENDSWITH"], |call| Ok(call.bytes(0)?.ends_with(call.bytes(1)?).into())),
    Function::new(&["ASCII"], &[Text], COUNT, |call| Ok(Value::integer(call.text(0)?.bytes().next().unwrap_or(0))))
        .infallible(),
    Function::new(&["UNICODE"], &[Text], COUNT, |call| {
        Ok(Value::integer(call.text(0)?.chars().next().map_or(0, u32::from)))
    })
    .infallible(),
    Function::new(&["CHR", "CHAR"], &[Integer], DataType::varchar(1), |call| {
        let code = call.integer(0)?;
        let character = u32::try_from(code).ok().and_then(char::from_u32);
        Ok(character
            .ok_or_else(|| Error::snowflake(format!("Invalid character code {code} in the CHR input")))?
            .to_string()
            .into())
    }),
];

pub(super) const fn text(
    names: &'static [&'static str],
    parameters: &'static [Parameter],
    kernel: RowKernel,
) -> Function {
    Function::new(names, parameters, DataType::VARCHAR, kernel)
}

/// Text for text, and BINARY for BINARY.
const fn same_kind(names: &'static [&'static str], parameters: &'static [Parameter], kernel: RowKernel) -> Function {
    Function::resolved(names, parameters, |arguments: &mut Vec<Expr>| text_or_binary(arguments), kernel)
}

const fn test(names: &'static [&'static str], kernel: RowKernel) -> Function {
    let parameters = &[TextOrBinary, TextOrBinary];
    Function::resolved(names, parameters, |arguments| text_or_binary(arguments).and(Ok(DataType::Boolean)), kernel)
        .infallible()
}

fn among(characters: &str) -> impl Fn(char) -> bool {
    move |character| characters.contains(character)
}

fn join(call: &Call, first: usize, separator: &[u8]) -> Result<Value> {
    let parts: Vec<_> = (first..call.values.len()).map(|index| call.bytes(index)).collect::<Result<_>>()?;
    check_length(parts.iter().map(|part| (part.len() + separator.len()) as i64).sum())?;
    Units::of(call, 0)?.like(&parts.join(separator)).value()
}

/// Position 0 is position 1, and a negative one counts from the end.
fn substring(call: &mut Call) -> Result<Value> {
    let (subject, start) = (Units::of(call, 0)?, call.integer(1)?);
    let skipped = if start < 0 { subject.count() + start } else { (start - 1).max(0) };
    subject.skip(skipped).take(if skipped < 0 { 0 } else { call.integer_or(2, i64::MAX)? }).value()
}

fn pad(call: &Call, on_the_left: bool) -> Result<Value> {
    let (subject, length) = (Units::of(call, 0)?, call.integer(1)?.max(0));
    let filler = if call.values.len() > 2 { Units::of(call, 2)? } else { subject.like(b" ") };
    let missing = length - subject.count();
    if missing <= 0 || filler.bytes.is_empty() {
        return subject.take(length).value();
    }
    check_length(length)?;
    let padding =
        [&filler.bytes.repeat((missing / filler.count()) as usize), filler.take(missing % filler.count()).bytes]
            .concat();
    subject.like(&if on_the_left { [&padding, subject.bytes] } else { [subject.bytes, &padding] }.concat()).value()
}

fn repeat(text: &str, times: i64) -> Result<Value> {
    let times = if text.is_empty() { 0 } else { times.max(0) };
    check_length(times.saturating_mul(text.len() as i64))?;
    Ok(text.repeat(times as usize).into())
}

fn capitalize(call: &mut Call) -> Result<Value> {
    let delimiters = call.sought_or(" \t\n\r\x0b\x0c!?@\"^#$&~_,.:;+-*%/|\\[](){}<>")?;
    let mut result = String::new();
    let mut starts_word = true;
    for character in call.text(0)?.chars() {
        let is_delimiter = delimiters.contains(character);
        match (is_delimiter, starts_word) {
            (true, _) => result.push(character),
            (false, true) => result.extend(character.to_uppercase()),
            (false, false) => result.extend(character.to_lowercase()),
        }
        starts_word = is_delimiter;
    }
    Ok(result.into())
}

fn replace(call: &mut Call) -> Result<Value> {
    let (subject, pattern, replacement) = (call.text(0)?, call.text(1)?, call.text_or(2, "")?);
    if pattern.is_empty() {
        return Ok(call.values[0].clone());
    }
    if replacement.len() > pattern.len() {
        let growth = subject.matches(pattern).count() as i64 * (replacement.len() - pattern.len()) as i64;
        check_length(subject.len() as i64 + growth)?;
    }
    Ok(subject.replace(pattern, replacement).into())
}

/// A character with no counterpart in the target alphabet is dropped.
fn translate(call: &mut Call) -> Result<Value> {
    let (from, to) = (call.sought()?, call.text(2)?);
    if to.chars().count() > from.chars().count() {
        return Err(Error::snowflake("The target alphabet of TRANSLATE is longer than the source alphabet."));
    }
    let translated = |character| match from.chars().position(|source| source == character) {
        Some(index) => to.chars().nth(index),
        None => Some(character),
    };
    Ok(call.text(0)?.chars().filter_map(translated).collect::<String>().into())
}

/// Part 0 is part 1, and a negative one counts from the end.
fn split_part(call: &mut Call) -> Result<Value> {
    let (subject, delimiter, number) = (call.text(0)?, call.text(1)?, call.integer(2)?);
    let count = || if delimiter.is_empty() { 1 } else { subject.split(delimiter).count() as i64 };
    let index = if number < 0 { count() + number } else { (number - 1).max(0) };
    let part = |index| match *delimiter.as_bytes() {
        [] => (index == 0).then_some(subject),
        // A search for a string takes long to set up.
        [only] => subject.split([char::from(only)]).nth(index),
        _ => subject.split(delimiter).nth(index),
    };
    Ok(usize::try_from(index).ok().and_then(part).unwrap_or("").into())
}

fn token(call: &mut Call) -> Result<Value> {
    let number = call.integer_or(2, 1)?;
    if number < 1 {
        return Err(Error::snowflake(format!("STRTOK counts tokens from 1, so there is no token {number}.")));
    }
    let mut tokens = call.text(0)?.split(among(call.sought()?)).filter(|token| !token.is_empty());
    Ok(usize::try_from(number - 1).ok().and_then(|index| tokens.nth(index)).into())
}

/// Zero if it is not found.
fn position(call: &mut Call) -> Result<Value> {
    let (subject, skipped) = (Units::of(call, 1)?, (call.integer_or(2, 1)? - 1).max(0));
    let found = subject.skip(skipped).find(call.bytes(0)?).filter(|_| skipped <= subject.count());
    Ok(found.map_or(0, |before| skipped + before + 1).into())
}
