//! Snowflake's tokens. Lexing never fails: what cannot be read becomes a token that the grammar reports.

mod fault;
mod scanner;
mod text;

use std::rc::Rc;

pub use fault::Fault;

use crate::Span;
use scanner::Scanner;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A word after a dot or a colon, which is never a keyword.
    Member,
    QuotedName,
    String,
    /// `X'C0FFEE'`.
    Binary,
    Number,
    /// `$name` or `$1`.
    Dollar,
    /// `@name/path`, or the `file://` address that `PUT` takes.
    Stage,
    Symbol,
    Fault(Fault),
    End,
}

#[derive(Debug, Clone, Copy)]
struct Token {
    kind: Kind,
    span: Span,
}

/// The tokens of some of a script, addressed by index. Every index past the last is [`Kind::End`].
pub struct Tokens {
    script: Rc<str>,
    tokens: Vec<Token>,
    /// For each `-- @feed` or `-- @size` comment, what follows the `-- @` of its first line and the `--` of the others.
    directives: Vec<Vec<Span>>,
}

impl Tokens {
    /// Lexes these stretches of the script as one sequence.
    pub fn new(script: Rc<str>, stretches: &[Span]) -> Self {
        let mut scanner = Scanner::new(&script);
        for stretch in stretches {
            scanner.scan(*stretch);
        }
        let Scanner { tokens, directives, .. } = scanner;
        Self { script, tokens, directives }
    }

    pub fn script(&self) -> &Rc<str> {
        &self.script
    }

    pub fn directives(&self) -> &[Vec<Span>] {
        &self.directives
    }

    pub fn count(&self) -> usize {
        self.tokens.len()
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    /// The end is empty, and stands right after the last token.
    pub fn span(&self, index: usize) -> Span {
        let end = self.tokens.last().map_or(0, |last| last.span.end);
        self.tokens.get(index).map_or(Span::new(end, end), |token| token.span)
    }

    pub fn text(&self, index: usize) -> &str {
        let span = self.span(index);
        &self.script[span.start..span.end]
    }

    /// What a string or a quoted name stands for; any other token's text.
    pub fn value(&self, index: usize) -> String {
        let text = self.text(index);
        match self.kind(index) {
            Kind::String => text::string_value(text).unwrap_or_default(),
            Kind::QuotedName => text[1..text.len() - 1].replace("\"\"", "\""),
            Kind::Binary => text[2..text.len() - 1].to_string(),
            _ => text.to_string(),
        }
    }

    /// The first token that ends after this byte offset.
    pub fn index_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.span.end <= offset)
    }

    /// The first alternative of the pattern that the tokens from `index` spell.
    pub fn matching<'a>(&self, index: usize, pattern: &'a str) -> Option<&'a str> {
        let spells = |index, word: &str| {
            matches!(self.kind(index), Kind::Word | Kind::Symbol) && self.text(index).eq_ignore_ascii_case(word)
        };
        // Most tokens are turned away by their first letter, before any alternative is taken apart.
        let initial = self.text(index).bytes().next()?.to_ascii_uppercase();
        let mut candidates = pattern.split('|').filter(|alternative| alternative.as_bytes().first() == Some(&initial));
        candidates.find(|alternative| alternative.split(' ').zip(index..).all(|(word, index)| spells(index, word)))
    }

    pub fn is(&self, index: usize, pattern: &str) -> bool {
        self.matching(index, pattern).is_some()
    }

    /// Whether the token before `index` is one of these.
    pub fn follows(&self, index: usize, pattern: &str) -> bool {
        index > 0 && self.is(index - 1, pattern)
    }

    pub fn ends_statement(&self, index: usize) -> bool {
        match self.kind(index) {
            Kind::Symbol => matches!(self.text(index), ";" | "->>"),
            kind => kind == Kind::End,
        }
    }

    /// How many `?` the statement has before `index`.
    pub fn binds_before(&self, index: usize) -> usize {
        let statement = (0..index).rev().take_while(|index| !self.ends_statement(*index));
        statement.filter(|index| self.is(*index, "?")).count()
    }

    pub fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.script[self.span(index - 1).end..self.span(index).start].contains(['\n', '\r'])
    }

    /// Whether nothing stands between this token and the one before.
    pub fn is_joined(&self, index: usize) -> bool {
        index > 0 && self.span(index - 1).end == self.span(index).start
    }
}
