//! What a collation changes in a call: which one holds, how the texts are compared, and whether the result keeps it.

use std::ops::Range;

use super::Parameter::{Any, Integer, Text};
use super::coercion::convert;
use super::function::RowKernel;
use super::semi_structured::bounded_array;
use super::string::COUNT;
use super::units::check_length;
use super::{Call, Function, Parameter, comparable};
use crate::collation::Rules;
use crate::{Code, Collation, DataType, Error, Expr, ExprKind, Result, Value};

const INCOMPATIBLE: Code = Code::new(2322, "42846");

const COMPARING: &[&str] = &["=", "<>", "<", "<=", ">", ">=", "EQUAL_NULL", "IN"];
const KEEPING: &[&str] = &[
    "CONCAT",
    "CONCAT_WS",
    "INSERT",
    "LEFT",
    "LOWER",
    "LPAD",
    "LTRIM",
    "REPEAT",
    "REVERSE",
    "RIGHT",
    "RPAD",
    "RTRIM",
    "SUBSTR",
    "TRIM",
    "UPPER",
];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::resolved(&["COLLATE"], &[Text, Text], collated_type, |call| Ok(call.values[0].clone()))
        .infallible()
        .with_fast_path(|_, operands| operands[0].as_column().cloned()),
    Function::rewrite(&["COLLATION"], &[Text], |only| {
        let collation = Some(only[0].data_type.collation()).filter(|collation| collation.is_some());
        Ok(Expr::literal(collation.map(|collation| collation.to_string()).into(), DataType::VARCHAR))
    }),
];

/// A key stands for its text, as every other COMPARABLE does.
pub(super) static KEY: Function = Function::new(&["COMPARABLE"], &[Any], DataType::VARCHAR, |call| {
    let text = call.text(0)?;
    Ok(rules(call)?.key(text).into())
})
.infallible();

/// These take the place of the functions of the same names.
static SEARCHING: &[Function] = &[
    test(&["CONTAINS"], |call| Ok((call.text(1)?.is_empty() || !found(call, 0, 1)?.is_empty()).into())),
    test(&["STARTSWITH"], |call| holds_at_edge(call, |text, place| &text[..place.start])),
    test(&["ENDSWITH"], |call| holds_at_edge(call, |text, place| &text[place.end..])),
    Function::new(&["POSITION"], &[Text, Text, Integer], COUNT, position),
    Function::new(&["SPLIT"], TWO_TEXTS, DataType::Array, |call| {
        bounded_array(pieces(call)?.into_iter().map(Value::from))
    }),
    Function::new(&["SPLIT_PART"], &[Text, Text, Integer], DataType::VARCHAR, |call| {
        let (pieces, number) = (pieces(call)?, call.integer(2)?);
        let index = if number < 0 { pieces.len() as i64 + number } else { (number - 1).max(0) };
        Ok(usize::try_from(index).ok().and_then(|index| pieces.get(index).copied()).unwrap_or("").into())
    }),
    Function::new(&["REPLACE"], &[Text, Text, Text], DataType::VARCHAR, |call| {
        let (pieces, replacement) = (pieces(call)?, call.text_or(2, "")?);
        check_length(pieces.iter().map(|piece| (piece.len() + replacement.len()) as i64).sum())?;
        Ok(pieces.join(replacement).into())
    }),
];

const TWO_TEXTS: &[Parameter] = &[Text, Text];

const fn test(names: &'static [&'static str], kernel: RowKernel) -> Function {
    Function::new(names, TWO_TEXTS, DataType::Boolean, kernel)
}

fn collated_type(arguments: &mut Vec<Expr>) -> Result<DataType> {
    let written = arguments.pop().and_then(|specification| specification.fold()).unwrap_or_default();
    let written = written.as_text().ok_or_else(|| Error::snowflake("A collation must be a constant string."))?;
    Ok(arguments[0].data_type.collated(Collation::parse(written)?))
}

/// The collation in which these meet: that of a COLLATE wins over that of a column, and equals must agree.
pub(super) fn meeting_collation(exprs: &[Expr]) -> Result<Collation> {
    let collated = || exprs.iter().filter(|expr| expr.data_type.collation().is_some());
    let has_explicit = collated().any(is_explicit);
    let mut rivals =
        collated().filter(|expr| !has_explicit || is_explicit(expr)).map(|expr| expr.data_type.collation());
    let first = rivals.next().unwrap_or(Collation::NONE);
    match rivals.find(|&other| other != first) {
        Some(other) => Err(Error::coded(INCOMPATIBLE, format!("Incompatible collations: '{other}' and '{first}'"))),
        None => Ok(first),
    }
}

fn is_explicit(expr: &Expr) -> bool {
    let passes =
        |argument: &Expr| argument.data_type.collation() == expr.data_type.collation() && is_explicit(argument);
    matches!(expr.kind, ExprKind::Call(function) if function.name() == "COLLATE") || expr.arguments.iter().any(passes)
}

/// The call of `function`, some of whose arguments have a collation. Any function that is not named here ignores it.
#[inline(never)]
pub(super) fn bind(function: &'static Function, mut arguments: Vec<Expr>, data_type: DataType) -> Result<Expr> {
    let name = function.name();
    let searching = SEARCHING.iter().find(|own| own.name() == name);
    let is_like = matches!(name, "LIKE" | "ILIKE");
    let is_refused = name.starts_with("REGEXP") || matches!(name, "RLIKE" | "INITCAP");
    if !(searching.is_some() || is_like || is_refused || COMPARING.contains(&name) || KEEPING.contains(&name)) {
        return Ok(function.applied_to(arguments, data_type));
    }
    let collation = meeting_collation(&arguments)?;
    if KEEPING.contains(&name) {
        return Ok(function.applied_to(arguments, data_type.collated(collation)));
    }
    if is_refused || searching.is_some() && (collation.has("pi") || collation.has("ai") && !collation.has("ci")) {
        let error = Error::snowflake(format!("Function {name} does not support collation: {collation}."));
        return Err(error.with_hint("COLLATE(text, '') removes a collation."));
    }
    if is_like && collation.is_linguistic() {
        let error = Error::unsupported(format_args!("{name} under the collation '{collation}'"));
        return Err(error.with_hint("Snowflake documents it only for upper, lower and trim."));
    }
    for text in arguments.iter_mut().filter(|argument| matches!(argument.data_type, DataType::Varchar { .. })) {
        convert(text, text.data_type.collated(collation))?;
    }
    Ok(match searching {
        Some(own) => own.applied_to(arguments, data_type.collated(collation)),
        None => function.applied_to(arguments.into_iter().map(key_of).collect(), data_type),
    })
}

/// A literal's key is a literal, so that a long IN list can still be sorted.
fn key_of(text: Expr) -> Expr {
    if text.as_literal().is_some() { comparable(text).folded() } else { comparable(text) }
}

fn rules<'a>(call: &'a mut Call) -> Result<&'a Rules> {
    let collation = call.argument_type(0).collation();
    call.prepared(&[], || Ok(Rules::new(collation))).map(|rules| &*rules)
}

/// The places of one argument in another.
fn found(call: &mut Call, text: usize, sought: usize) -> Result<Vec<Range<usize>>> {
    call.sought()?;
    let (text, sought) = (call.text(text)?, call.text(sought)?);
    Ok(rules(call)?.find(text, sought))
}

/// Whether the collation sees nothing in what stands `beside` some match.
fn holds_at_edge(call: &mut Call, beside: fn(&str, Range<usize>) -> &str) -> Result<Value> {
    let (text, is_empty, places) = (call.text(0)?, call.text(1)?.is_empty(), found(call, 0, 1)?);
    let rules = rules(call)?;
    let outermost = places.first().into_iter().chain(places.last());
    Ok((is_empty || outermost.cloned().any(|place| rules.key(beside(text, place)) == rules.key(""))).into())
}

fn position(call: &mut Call) -> Result<Value> {
    let (text, first) = (call.text(1)?, call.integer_or(2, 1)?.max(1));
    if call.text(0)?.is_empty() {
        return Ok(if first <= text.chars().count() as i64 + 1 { first } else { 0 }.into());
    }
    let skipped: usize = text.chars().take(usize::try_from(first - 1).unwrap_or(usize::MAX)).map(char::len_utf8).sum();
    let place = found(call, 1, 0)?.into_iter().find(|place| place.start >= skipped);
    Ok(place.map_or(0, |place| text[..place.start].chars().count() + 1).into())
}

/// What stands around the matches of the second argument in the first.
fn pieces<'a>(call: &mut Call<'a, '_>) -> Result<Vec<&'a str>> {
    let (text, mut pieces, mut start) = (call.text(0)?, Vec::new(), 0);
    for place in found(call, 0, 1)? {
        if place.start >= start {
            pieces.push(&text[start..place.start]);
            start = place.end;
        }
    }
    pieces.push(&text[start..]);
    Ok(pieces)
}
