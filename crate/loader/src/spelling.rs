//! Writes names and texts for the stand-ins.

use lagline_syntax::{ast, parse_expression};

use crate::account::{self, quote};
use crate::facts::is_listed;

/// On one line, to stand in a comment.
pub fn literal(text: &str) -> String {
    account::literal(text).replace('\n', "\\n").replace('\r', "\\r")
}

/// In lower case, unless it needs quotes.
pub fn spell(name: &str) -> String {
    match quote(name) {
        quoted if quoted != name => quoted,
        _ if is_listed(name, "CONSTRAINT PRIMARY FOREIGN REFERENCES") => format!("\"{name}\""),
        _ if parse_expression(name).is_ok_and(|it| matches!(*it, ast::Expr::Identifier(_))) => name.to_lowercase(),
        _ => format!("\"{name}\""),
    }
}
