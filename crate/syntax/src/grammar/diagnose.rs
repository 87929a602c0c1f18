//! Errors that name their likely cause.

use std::ops::Range;

use super::Grammar;
use crate::error::Result;
use crate::lexer::Kind;
use crate::words::{RESERVED, STATEMENTS, closest};
use crate::{SyntaxError, SyntaxErrorKind};

/// The words that a misspelling in a query is most likely meant to be.
const CLAUSES: &str = "SELECT|DISTINCT|FROM|WHERE|GROUP|ORDER|HAVING|QUALIFY|LIMIT|JOIN|INNER|LEFT|UNION|VALUES|\
    PARTITION|BETWEEN|OVER|WHEN|THEN|LATERAL";

/// Valid in Snowflake's queries but unknown to our parser, so that a statement with one cannot be judged.
const UNPARSED: &[(&str, &str)] = &[
    ("MATCH_RECOGNIZE (", "MATCH_RECOGNIZE"),
    ("RESAMPLE (", "RESAMPLE"),
    ("SEMANTIC_VIEW (", "A query of a semantic view"),
    ("FROM LAST OVER|FROM LAST IGNORE|FROM LAST RESPECT", "NTH_VALUE ... FROM LAST"),
    ("RENAME FIELDS|ADD FIELDS", "A cast between structured types"),
    ("FOR UPDATE", "SELECT ... FOR UPDATE"),
    ("AS PROCEDURE", "An anonymous procedure"),
    ("AS MODEL", "An alias of a model"),
    ("=> TYPE OBJECT", "A type as an argument"),
    (":: INTERVAL|AS INTERVAL YEAR|AS INTERVAL MONTH|AS INTERVAL DAY", "The type INTERVAL"),
    ("CHANGES ( )", "CHANGES without a start"),
];

/// Known to our parser, but not in every place where Snowflake takes them.
const UNPARSED_HERE: &[(&str, &str)] = &[
    ("PIVOT (|UNPIVOT (|UNPIVOT INCLUDE|UNPIVOT EXCLUDE", "PIVOT or UNPIVOT in this position"),
    ("SAMPLE (|SAMPLE ROW|SAMPLE BERNOULLI|SAMPLE BLOCK|SAMPLE SYSTEM|TABLESAMPLE", "SAMPLE in this position"),
    ("UNION SELECT|UNION ALL SELECT", "UNION in this position, without parentheses around the query before it,"),
    ("TO MONTH|TO HOUR|TO MINUTE|TO SECOND", "The type INTERVAL"),
];

/// The same, for a phrase in which the parser stops so many tokens on.
const UNPARSED_BEFORE: &[(usize, &str, &str)] = &[
    (1, "AT (|BEFORE (|CHANGES (", "AT, BEFORE or CHANGES in this position"),
    (3, "AT (|BEFORE (|CHANGES (", "AT, BEFORE or CHANGES in this position"),
    (1, "IDENTIFIER (", "IDENTIFIER in this position"),
    (1, ". .", "A column's name with two dots in it"),
    (1, "UNION WITH|ALL WITH", "WITH after UNION, without parentheses,"),
];

impl Grammar {
    pub(super) fn expected(&self, what: &str) -> SyntaxError {
        self.unexpected(self.position, Some(what))
    }

    /// The error for a token that is none of the pattern's alternatives.
    pub(super) fn expected_words(&self, pattern: &str) -> SyntaxError {
        let quoted = |phrase: &str| if phrase.len() == 1 { format!("'{phrase}'") } else { phrase.to_string() };
        let alternatives: Vec<String> = pattern.split('|').map(quoted).collect();
        self.expected_among(&alternatives.join(" or "), pattern)
    }

    /// The error for a token that is not `what`, and may be a misspelling of one of the pattern's words.
    pub(super) fn expected_among(&self, what: &str, pattern: &str) -> SyntaxError {
        let error = self.expected(what);
        match self.misspelling(self.position, pattern) {
            Some(word) => error.with_hint(format!("Did you mean {word}?")),
            None => error,
        }
    }

    pub(super) fn unexpected(&self, index: usize, expected: Option<&str>) -> SyntaxError {
        let (text, span) = (self.tokens.text(index), self.tokens.span(index));
        let found = match self.tokens.kind(index) {
            Kind::Fault(fault) => return fault.error(text, span),
            Kind::End => "end of the text".to_string(),
            Kind::String => "string".to_string(),
            _ => format!("'{text}'"),
        };
        let wanted = expected.map(|expected| format!("; expected {expected}")).unwrap_or_default();
        // The end has no width to underline.
        let span = if span.start == span.end { self.tokens.span(index.saturating_sub(1)) } else { span };
        SyntaxError { hint: self.hint(index), ..SyntaxError::invalid(&format!("unexpected {found}{wanted}"), span) }
    }

    /// The error for a word that stands where a name should.
    pub(super) fn expected_name(&self) -> SyntaxError {
        let error = self.expected("a name");
        match self.tokens.matching(self.position, RESERVED) {
            Some(word) => error.with_hint(format!("{word} is a reserved word. As a name, write it \"{word}\".")),
            None => error,
        }
    }

    /// Refuses the first of the pattern's alternatives that comes next, as `context` followed by its words.
    pub(super) fn refuse(&mut self, context: &str, pattern: &str) -> Result<()> {
        let start = self.position;
        match self.take(pattern) {
            Some(phrase) => Err(self.unsupported(format!("{context} {phrase}").trim_start(), start)),
            None => Ok(()),
        }
    }

    pub(super) fn unsupported(&self, what: &str, start: usize) -> SyntaxError {
        SyntaxError::unsupported(what, self.span_from(start))
    }

    /// Where another statement seems to start although the one from `start` has had no semicolon. Its first word
    /// may have been taken for an alias.
    pub(super) fn statement_run_into(&self, start: usize) -> Option<usize> {
        let starts =
            |index: usize| index > start && self.tokens.is(index, STATEMENTS) && self.tokens.starts_line(index);
        let is_unmistakable = self.at("CREATE|ALTER|DROP|INSERT INTO|GRANT|SELECT");
        [self.position - 1, self.position]
            .into_iter()
            .find(|index| starts(*index))
            .or(is_unmistakable.then_some(self.position))
    }

    pub(super) fn missing_semicolon(&self, next: usize) -> SyntaxError {
        let problem = format!("a semicolon is missing before {}", self.tokens.text(next).to_ascii_uppercase());
        SyntaxError::invalid(&problem, self.tokens.span(next - 1)).with_hint("End each statement with a semicolon.")
    }

    /// Withdraws a claim that Snowflake would refuse the statement, if it holds something that we cannot judge.
    pub(super) fn reconsider(&self, error: SyntaxError, mut statement: Range<usize>) -> SyntaxError {
        if error.kind != SyntaxErrorKind::Snowflake {
            return error;
        }
        let unsupported = |what, index| SyntaxError::unsupported(what, self.tokens.span(index));
        let blamed = self.tokens.index_at(error.span.start);
        if self.is_stage(blamed) && self.tokens.follows(blamed, "FROM|JOIN|,") {
            return unsupported("A query of staged files", blamed).with_hint("Load them with COPY INTO.");
        }
        if let Some((_, what)) = UNPARSED_HERE.iter().find(|(pattern, _)| self.tokens.is(blamed, pattern)) {
            return unsupported(what, blamed);
        }
        // A mistake inside a clause that stands in its usual place is blamed on another token.
        let is_misplaced = |back: usize, pattern| {
            self.tokens.is(blamed.saturating_sub(back), pattern) && self.tokens.is(blamed, "(|=>|.|WITH")
        };
        if let Some((_, _, what)) = UNPARSED_BEFORE.iter().find(|(back, pattern, _)| is_misplaced(*back, pattern)) {
            return unsupported(what, blamed);
        }
        statement.find_map(|index| Some(unsupported(self.unparsed(index)?, index))).unwrap_or(error)
    }

    fn unparsed(&self, index: usize) -> Option<&'static str> {
        if self.tokens.is(index, "!") && self.tokens.is_joined(index) && self.tokens.kind(index + 1) == Kind::Word {
            return Some("A method of a model or class");
        }
        UNPARSED.iter().find(|(pattern, _)| self.tokens.is(index, pattern)).map(|(_, what)| *what)
    }

    pub(super) fn misspelling<'a>(&self, index: usize, pattern: &'a str) -> Option<&'a str> {
        closest(self.tokens.text(index), pattern).filter(|_| self.is_plain_word(index))
    }

    /// A plural such as `orders` is a name, and so is what follows AS, unless a query may start there.
    fn misspelled_clause(&self, index: usize) -> Option<&'static str> {
        let meant = self.misspelling(index, if self.tokens.follows(index, "AS") { "SELECT" } else { CLAUSES })?;
        (!self.tokens.text(index).eq_ignore_ascii_case(&format!("{meant}S"))).then_some(meant)
    }

    fn is_plain_word(&self, index: usize) -> bool {
        self.tokens.kind(index) == Kind::Word && !self.tokens.is(index, RESERVED)
    }

    fn hint(&self, index: usize) -> Option<String> {
        let tokens = &self.tokens;
        // A misspelled clause is often read as an alias, and the next token takes the blame.
        let misspelled = |index| Some((tokens.text(index), self.misspelled_clause(index)?));
        let hint = if tokens.is(index, "<") && (index + 2..index + 8).any(|index| tokens.is(index, ">")) {
            "This looks like a <placeholder>. Replace it with a real value."
        } else if let Some((word, meant)) = misspelled(index).or_else(|| misspelled(index.checked_sub(1)?)) {
            return Some(format!("Did you mean {meant} instead of {word}?"));
        } else if tokens.follows(index, ",") && tokens.is(index, ")") {
            "Remove the comma before the parenthesis."
        } else if tokens.follows(index, "->>") {
            "In Snowflake, ->> chains statements. Read JSON with a path, as in column:key."
        } else if tokens.follows(index, "=") && tokens.is(index, "=") {
            "Compare with a single =."
        } else if tokens.follows(index, "AS") && tokens.is(index, RESERVED) && !tokens.is(index, STATEMENTS) {
            "A reserved word can be a name only in double quotes."
        } else if tokens.text(index).contains('_') && tokens.kind(index + 1) == Kind::String {
            "An option is written NAME = value."
        } else if index > 0 && tokens.starts_line(index) && tokens.is(index, STATEMENTS) {
            "The statement before this line may be unfinished, or lack its semicolon."
        } else if index > 0
            && tokens.follows(index - 1, "AS")
            && self.is_plain_word(index - 1)
            && self.is_plain_word(index)
        {
            return Some(format!("A comma may be missing after {}.", tokens.text(index - 1)));
        } else {
            return None;
        };
        Some(hint.to_string())
    }
}
