//! SEARCH, whose first argument is a list of texts or a star.

use lagline_engine::functions::{self, CastKind};
use lagline_engine::{Code, DataType, Error, Expr, Result, Span};
use lagline_syntax::ast::{self, FunctionArgExpr};

use super::call::{argument_list, in_order, split, value_of};
use super::{Binder, Scope};

const NOT_CONSTANT: Code = Code::new(1015, "22023");
const NOT_A_STRING: Code = Code::new(1045, "22023");
const NOTHING_TO_SEARCH: Code = Code::new(1173, "22023");
const NOT_NAMED: Code = Code::new(1881, "42601");

#[inline(never)]
pub fn search(binder: &mut Binder, call: &ast::Function, span: Span, scope: &Scope) -> Result<Expr> {
    let [data, query, options @ ..] = argument_list(call)? else {
        return Err(Error::snowflake("SEARCH takes the data to search and a string."));
    };
    let mut texts = match split(data)?.1 {
        FunctionArgExpr::Expr(ast::Expr::Tuple(list)) => binder.expressions(list, scope)?,
        FunctionArgExpr::Expr(only) => vec![binder.expression(only, scope)?],
        star => binder.star_arguments("SEARCH", star, span, scope)?,
    };
    texts.retain(|text| is_text(text) || text.data_type.is_semi_structured());
    if texts.is_empty() {
        return Err(Error::coded(NOTHING_TO_SEARCH, "Expected non-empty set of columns supporting full-text search."));
    }
    let query = binder.expression(value_of(query)?.1, scope)?;
    let mut named = Vec::new();
    for option in options {
        let (name @ Some(_), value) = value_of(option)? else {
            let error = Error::coded(NOT_NAMED, "SEARCH takes ANALYZER and SEARCH_MODE by name.");
            return Err(error.with_hint("To search several columns, put them in parentheses."));
        };
        named.push((name, binder.expression(value, scope)?));
    }
    if !is_text(&query) {
        return Err(Error::coded(NOT_A_STRING, "The second argument of SEARCH needs to be a string.").at(query.span));
    }
    if query.fold().is_none() {
        return Err(Error::coded(NOT_CONSTANT, "The second argument of SEARCH needs to be constant.").at(query.span));
    }
    let mut arguments = vec![query];
    for (given, default) in
        in_order(named, &["ANALYZER", "SEARCH_MODE"], "SEARCH")?.into_iter().zip(["DEFAULT_ANALYZER", "OR"])
    {
        arguments.push(given.unwrap_or(Expr::constant(default)));
    }
    for text in texts {
        arguments.push(functions::cast(text, DataType::VARCHAR, CastKind::Explicit)?);
    }
    functions::call("SEARCH", arguments, span)
}

fn is_text(expr: &Expr) -> bool {
    matches!(expr.data_type, DataType::Varchar { .. } | DataType::Null)
}
