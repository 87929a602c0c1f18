//! Reads the plain forms of an expression: names, strings and lists of arguments.

use lagline_syntax::ast::{self, Expr};
use lagline_syntax::fold;

pub fn dotted(name: &Expr) -> Option<Vec<String>> {
    match name {
        Expr::Identifier(name) => Some(vec![fold(name)]),
        Expr::CompoundIdentifier(parts) => Some(parts.iter().map(fold).collect()),
        _ => None,
    }
}

pub fn is_date(text: &str) -> bool {
    text.get(..10).is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok())
}

pub fn text_of(written: &Expr) -> Option<&str> {
    match written {
        Expr::Value(ast::ValueWithSpan { value: ast::Value::SingleQuotedString(text), .. }) => Some(text),
        _ => None,
    }
}

/// Those that are no star, each with its name or an empty one.
pub fn arguments(written: &[ast::FunctionArg]) -> Vec<(String, &Expr)> {
    let mut arguments = Vec::new();
    for argument in written {
        let (name, value) = match argument {
            ast::FunctionArg::Unnamed(value) => (String::new(), value),
            ast::FunctionArg::Named { name, arg, .. } => (fold(name), arg),
            ast::FunctionArg::ExprNamed { name, arg, .. } => (dotted(name).unwrap_or_default().concat(), arg),
        };
        if let ast::FunctionArgExpr::Expr(value) = value {
            arguments.push((name, value));
        }
    }
    arguments
}

pub fn last_part(name: &ast::ObjectName) -> Option<String> {
    name.0.last()?.as_ident().map(fold)
}
