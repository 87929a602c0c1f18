//! Comments that speak to the simulator.

use std::rc::Rc;

use super::Grammar;
use crate::error::Result;
use crate::{Directive, Parsed, Source, Span, Statement, StatementKind, SyntaxError, SyntaxErrorKind};

/// `lines` are the directive's text without the comment marks.
pub fn parse(script: &Rc<str>, lines: &[Span]) -> Parsed {
    let mut grammar = Grammar::new(script.clone(), lines);
    let directive = grammar.finish(Grammar::directive).map_err(|error| match error.kind {
        SyntaxErrorKind::Snowflake => SyntaxError { kind: SyntaxErrorKind::Usage, ..error },
        _ => error,
    });
    grammar.position = grammar.tokens.count();
    let words = grammar.span_from(0);
    let span = Span::new(script[..words.start].rfind("--").unwrap_or(words.start), words.end);
    let source = Rc::new(Source::new(script.clone(), span));
    let statement = directive.map(|directive| Rc::new(Statement { kind: StatementKind::Directive(directive), source }));
    Parsed { span, statement }
}

impl Grammar {
    fn directive(&mut self) -> Result<Directive> {
        let name = self.word()?;
        if self.is_stage(self.position) {
            let hint =
                "Name the table that the files are for, as in: -- @feed orders stage = @inbox rate = '10/minute'";
            return Err(self.expected("a table").with_hint(hint));
        }
        let (table, mut options) = (self.name()?, self.options()?);
        let assignment = |grammar: &mut Self| {
            let column = grammar.identifier()?;
            grammar.expect("=")?;
            Ok((column, grammar.expression()?))
        };
        let list = if name.text == "SIZE" { "DISTINCT" } else { "SET" };
        let assignments = self.after(list, |grammar| grammar.tuple(assignment))?.unwrap_or_default();
        options.extend(self.options()?);
        if !self.at_statement_end() {
            return Err(self.expected("an option, written name = value"));
        }
        Ok(Directive { name, table, options, assignments })
    }
}
