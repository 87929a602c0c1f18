//! Our grammar: recursive descent over the lexer's tokens, with a file for each family of statements.

mod access;
mod alert;
mod alter;
mod copy;
mod create;
mod cursor;
mod data;
mod diagnose;
mod directive;
mod kind;
mod name;
mod option;
mod policy;
mod query;
mod recover;
mod routine;
mod scripting;
mod show;
mod statement;
mod table;

use std::rc::Rc;

use crate::embedded::Embedded;
use crate::error::Result;
use crate::lexer::Tokens;
use crate::{Parsed, Span, SyntaxError};

pub struct Grammar {
    tokens: Tokens,
    position: usize,
    /// sqlparser, on the stretch of tokens where it was last needed.
    embedded: Option<Embedded>,
    /// How many of our recursive rules are open.
    nesting: usize,
}

pub fn parse_script(text: &str) -> Vec<Parsed> {
    let mut grammar = Grammar::of_text(text);
    let mut script = Vec::new();
    loop {
        while grammar.eat(";") {}
        if grammar.at_end() {
            break;
        }
        script.push(grammar.top_statement());
    }
    let tokens = &grammar.tokens;
    script.extend(tokens.directives().iter().map(|lines| directive::parse(tokens.script(), lines)));
    // A directive written inside a statement comes after it.
    script.sort_by_key(|parsed| parsed.span.start);
    script
}

impl Grammar {
    fn new(script: Rc<str>, stretches: &[Span]) -> Self {
        Self { tokens: Tokens::new(script, stretches), position: 0, embedded: None, nesting: 0 }
    }

    fn of_text(text: &str) -> Self {
        Self::new(text.into(), &[Span::new(0, text.len())])
    }

    /// Applies one rule to all of the text.
    pub fn whole<T>(text: &str, rule: fn(&mut Self) -> Result<T>) -> Result<T> {
        Self::of_text(text).finish(rule)
    }

    fn finish<T>(&mut self, rule: fn(&mut Self) -> Result<T>) -> Result<T> {
        let tree = rule(self)?;
        self.eat(";");
        if self.at_end() { Ok(tree) } else { Err(self.unexpected(self.position, None)) }
    }

    /// Reads one statement and, whether or not that works, stops where the next can start.
    fn top_statement(&mut self) -> Parsed {
        let start = self.position;
        let (end, statement) = match self.statement() {
            Ok(statement) if self.at(";") || self.at_end() => (self.position, Ok(statement)),
            Ok(_) => match self.statement_run_into(start) {
                Some(next) => (next, Err(self.missing_semicolon(next))),
                None => self.failed(start, self.unexpected(self.position, None)),
            },
            Err(error) => self.failed(start, error),
        };
        self.position = end;
        Parsed { span: self.span_from(start), statement }
    }

    fn failed<T>(&self, start: usize, error: SyntaxError) -> (usize, Result<T>) {
        let end = recover::statement_end(&self.tokens, start);
        (end, Err(self.reconsider(error, start..end)))
    }
}
