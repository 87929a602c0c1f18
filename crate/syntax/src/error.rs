//! Why text could not be parsed, and where.

use std::fmt;

use crate::Span;

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub message: String,
    pub span: Span,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// Snowflake refuses this too, with 001003 (42000).
    Snowflake,
    /// Valid in Snowflake, but not simulated.
    Unsupported,
    /// Nested or chained too deeply.
    Limit,
    /// A mistake in one of Lagline's own directives, which are comments to Snowflake.
    Usage,
}

impl SyntaxError {
    /// `problem` continues the words "Syntax error:".
    pub(crate) fn invalid(problem: &str, span: Span) -> Self {
        Self { kind: SyntaxErrorKind::Snowflake, message: format!("Syntax error: {problem}."), span, hint: None }
    }

    pub(crate) fn unsupported(what: &str, span: Span) -> Self {
        Self { kind: SyntaxErrorKind::Unsupported, message: format!("{what} is not simulated."), span, hint: None }
    }

    pub(crate) fn too_deep(span: Span) -> Self {
        let message = "The statement is nested or chained too deeply.".to_string();
        let error = Self { kind: SyntaxErrorKind::Limit, message, span, hint: None };
        error.with_hint("Split it into steps. A long chain of ORs can be an IN list, and one of UNIONs can be VALUES.")
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
