//! SEARCH: whether texts hold the words of a query.

use super::Parameter::Text;
use super::{Call, Function};
use crate::{DataType, Error, Expr, Result, Value};

const DELIMITERS: &str = " [];<>(){}|!,'\"*&?+/:=@.-$%\\_\n\r\t";
const ANALYZERS: &[&str] = &["DEFAULT_ANALYZER", "UNICODE_ANALYZER", "NO_OP_ANALYZER"];
const MODES: &[&str] = &["OR", "AND", "PHRASE", "EXACT"];

/// The arguments are the query, the analyzer, the mode, and then the texts.
pub(super) const FUNCTIONS: &[Function] =
    &[Function::resolved(&["SEARCH"], &[Text, Text, Text, Text], |all| check(all), search).variadic().null_aware()];

fn check(arguments: &mut [Expr]) -> Result<DataType> {
    let mut setting = |place: usize, name: &str, known: &[&'static str]| {
        let written = arguments[place].fold().unwrap_or_default();
        let found = known.iter().find(|known| written.as_text().is_some_and(|it| it.eq_ignore_ascii_case(known)));
        let invalid = || Error::snowflake(format!("The {name} of SEARCH must be one of {}.", known.join(", ")));
        let found = *found.ok_or_else(|| invalid().at(arguments[place].span))?;
        arguments[place] = Expr::constant(found);
        Ok(found)
    };
    if (setting(1, "ANALYZER", ANALYZERS)?, setting(2, "SEARCH_MODE", MODES)?) == ("UNICODE_ANALYZER", "EXACT") {
        return Err(Error::snowflake("SEARCH has no EXACT mode with the UNICODE_ANALYZER."));
    }
    Ok(DataType::Boolean)
}

fn search(call: &mut Call) -> Result<Value> {
    const MAX_BYTE_PAIRS: u64 = 2_000_000_000;
    let mut texts = call.values[3..].iter().filter_map(Value::as_text).peekable();
    let (Some(query), Some(_)) = (call.values[0].as_text(), texts.peek()) else { return Ok(Value::Null) };
    if texts.clone().any(|text| text.len() as u64 * query.len() as u64 > MAX_BYTE_PAIRS) {
        return Err(Error::limit(format!(
            "The product of the lengths that SEARCH compares may be {MAX_BYTE_PAIRS} at most."
        )));
    }
    let tokens = match call.text(1)? {
        "NO_OP_ANALYZER" => return Ok(texts.any(|text| text == query).into()),
        "UNICODE_ANALYZER" => words,
        _ => between_delimiters,
    };
    let (query, mode) = (query.to_lowercase(), call.text(2)?);
    let sought = tokens(&query);
    let matches = |text: &str| match mode {
        "EXACT" => holds_exactly(text, &query),
        "PHRASE" => tokens(text).windows(sought.len()).any(|run| run == sought),
        "AND" => {
            let held = tokens(text);
            sought.iter().all(|token| held.contains(token))
        }
        _ => tokens(text).iter().any(|token| sought.contains(token)),
    };
    Ok((!sought.is_empty() && texts.any(|text| matches(&text.to_lowercase()))).into())
}

fn between_delimiters(text: &str) -> Vec<&str> {
    text.split(|character| DELIMITERS.contains(character)).filter(|token| !token.is_empty()).collect()
}

/// With a delimiter, or the text's end, on each side.
fn holds_exactly(text: &str, query: &str) -> bool {
    let is_edge = |neighbour: Option<char>| neighbour.is_none_or(|character| DELIMITERS.contains(character));
    text.char_indices().any(|(start, _)| {
        let (before, rest) = text.split_at(start);
        is_edge(before.chars().next_back())
            && rest.strip_prefix(query).is_some_and(|after| is_edge(after.chars().next()))
    })
}

/// Unicode's word boundaries for scripts that use spaces: a dot or an apostrophe inside a word or a number is part of it.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (offset, character) in text.char_indices().chain([(text.len(), ' ')]) {
        let end = offset + character.len_utf8();
        let next = text.get(end..).and_then(|rest| rest.chars().next()).unwrap_or(' ');
        let is_inside = character.is_alphanumeric()
            || matches!(character, '_' | '\u{300}'..='\u{36f}')
            || ".'’".contains(character) && previous.is_alphabetic() && next.is_alphabetic()
            || ".'’,;".contains(character) && previous.is_numeric() && next.is_numeric();
        if !is_inside {
            words.extend(text.get(start..offset).filter(|word| !word.is_empty()));
            start = end;
        }
        previous = character;
    }
    words
}
