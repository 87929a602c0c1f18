//! Runs sqlparser on the queries, expressions and types that our statements hold.

mod convert;
mod depth;
mod dialect;
mod prefix;
mod rewrite;

use std::ops::Range;

use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

pub use convert::starts_row_limit;

use crate::Span;
use crate::lexer::Tokens;
use dialect::Snowflake;

/// How far sqlparser may recurse. A call or a bracket takes one level, and a subquery two.
const MAX_NESTING: usize = 100;

pub type Rule<T> = fn(&mut Parser<'static>) -> Result<T, ParserError>;

/// Why sqlparser stopped, and at which of our tokens.
pub enum Failure {
    Unexpected { index: usize, expected: Option<String> },
    TooDeep { index: usize },
}

/// A parser over our tokens up to the next semicolon, which nothing embedded can cross. It has one token for each
/// of ours.
pub struct Embedded {
    parser: Parser<'static>,
    range: Range<usize>,
    /// Where the parser's tokens were cut short, so that it cannot build a tree too deep to walk or drop.
    too_deep: Option<usize>,
}

impl Embedded {
    pub fn new(tokens: &Tokens, start: usize) -> Self {
        let last = (start..).find(|index| tokens.ends_statement(*index)).unwrap_or(start);
        let mut converted = convert::convert(tokens, start..last + 1);
        rewrite::rewrite(tokens, start, &mut converted);
        let excess = depth::first_excess(&converted);
        if let Some(excess) = excess {
            converted.truncate(excess + 1);
            converted[excess].token = Token::EOF;
        }
        let range = start..start + converted.len();
        let parser = Parser::new(&Snowflake).with_recursion_limit(MAX_NESTING).with_tokens_with_locations(converted);
        Self { parser, range, too_deep: excess.map(|excess| start + excess) }
    }

    pub fn covers(&self, index: usize) -> bool {
        self.range.contains(&index)
    }

    /// Applies the rule at `start`, and gives the index after what it read.
    pub fn parse<T>(&mut self, tokens: &Tokens, start: usize, rule: Rule<T>) -> Result<(T, usize), Failure> {
        self.seek(start);
        match rule(&mut self.parser) {
            Ok(tree) => match self.too_deep {
                Some(index) if index <= self.position() => Err(Failure::TooDeep { index }),
                _ => Ok((tree, self.position())),
            },
            Err(error) => Err(self.innermost_failure(tokens, error)),
        }
    }

    fn position(&self) -> usize {
        self.range.start + self.parser.index()
    }

    fn seek(&mut self, index: usize) {
        while self.position() > index {
            self.parser.prev_token();
        }
        while self.position() < index {
            self.parser.next_token_no_skip();
        }
    }

    /// When a subquery or a named argument fails, sqlparser backs out and blames its first token. Parsing that part
    /// alone finds the real place.
    fn innermost_failure(&mut self, tokens: &Tokens, error: ParserError) -> Failure {
        let mut failure = self.failure(tokens, error);
        while let Failure::Unexpected { index, .. } = failure {
            let (start, rule): (usize, Rule<()>) = if tokens.is(index, "SELECT|WITH") && tokens.follows(index, "(") {
                (index, |parser| parser.parse_query().and_then(|_| parser.expect_token(&Token::RParen)).map(drop))
            } else if tokens.is(index, "=>") {
                (index + 1, |parser| parser.parse_expr().map(drop))
            } else {
                break;
            };
            self.seek(start);
            match rule(&mut self.parser).map_err(|error| self.failure(tokens, error)) {
                Err(Failure::Unexpected { index: inner, .. }) if inner <= index => break,
                Err(inner) => failure = inner,
                Ok(()) => break,
            }
        }
        failure
    }

    fn failure(&self, tokens: &Tokens, error: ParserError) -> Failure {
        let here = self.position().min(self.range.end - 1);
        let ParserError::ParserError(message) = error else { return Failure::TooDeep { index: here } };
        let column = message.rsplit_once("Column: ").and_then(|(_, column)| column.parse::<usize>().ok());
        let index = column.map_or(here, |column| tokens.index_at(column.saturating_sub(1)));
        if let Some(index) = self.too_deep.filter(|too_deep| *too_deep <= index) {
            return Failure::TooDeep { index };
        }
        let expected = message.strip_prefix("Expected: ").and_then(|rest| rest.split_once(", found: "));
        Failure::Unexpected { index, expected: expected.and_then(|(expected, _)| plainly(expected)) }
    }
}

/// What sqlparser expected, unless it is a list of other databases' syntax.
fn plainly(expected: &str) -> Option<String> {
    match expected.len() {
        1 => Some(format!("'{expected}'")),
        _ => (!expected.contains('|')).then(|| expected.to_string()),
    }
}

fn located(span: Span) -> sqlparser::tokenizer::Span {
    let location = |offset: usize| sqlparser::tokenizer::Location::new(1, offset as u64 + 1);
    sqlparser::tokenizer::Span::new(location(span.start), location(span.end))
}
