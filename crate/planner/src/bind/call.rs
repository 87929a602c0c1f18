//! Function calls: their arguments, and whether each is a scalar, an aggregate or a window.

use lagline_engine::plan::{Node, SortKey};
use lagline_engine::{Code, Error, Expr, Result, Span, Value, Volatility, aggregates, functions, temporal, windows};
use lagline_syntax::ast::{self, FunctionArg, FunctionArgExpr};
use lagline_syntax::{fold, parse_name};

use super::aggregate::GROUPING_TYPE;
use super::lambda::{HIGHER_ORDER, higher_order};
use super::search::search;
use super::star::star_columns;
use super::{Binder, Scope};
use crate::syntax_error;
use crate::tree::columns_of;
use crate::verdict::Construct;

/// The engine rewrites these so that their first argument stands more than once.
const REPEAT_FIRST_ARGUMENT: &[&str] = &["DECODE", "NULLIF", "NULLIFZERO"];

const APPROXIMATE: &[&str] = &["APPROX_COUNT_DISTINCT", "HLL", "APPROX_PERCENTILE"];

/// ROUND is the one built-in scalar function whose arguments can be named.
const ROUND_PARAMETERS: &[&str] = &["EXPR", "SCALE", "ROUNDING_MODE"];

/// A call of an aggregate or a window function.
#[derive(Clone)]
pub struct Call {
    pub name: String,
    pub arguments: Vec<Expr>,
    pub distinct: bool,
    pub within_group: Vec<SortKey>,
    pub ignore_nulls: bool,
    pub span: Span,
}

/// A bound argument, with its name if it was written `name => value`.
pub type Passed = (Option<String>, Expr);

impl Binder<'_> {
    pub(super) fn function(&mut self, function: &ast::Function, span: Span, scope: &Scope) -> Result<Expr> {
        let parts = self.object_name(&function.name, scope)?;
        let name = parts.join(".").to_uppercase();
        if let [table @ .., last] = &parts[..]
            && last == "IDENTIFIER"
        {
            let parts = [table, &self.identifier(function, span, scope)?].concat();
            return self.name(&parts, span, scope);
        }
        if name == "TABLE" {
            return Err(Error::unsupported("A table as an argument"));
        }
        if function.over.is_some() || windows::exists(&name) || name == "GROUPING" || name == "GROUPING_ID" {
            return self.call_over_rows(function, &parts, span, scope);
        }
        if let Some(refusal) = refuse_modifiers(function, &name) {
            return Err(if functions::exists(&name) { refusal } else { functions::unknown(&name) });
        }
        if HIGHER_ORDER.contains(&&*name) {
            return higher_order(self, &name, function, span, scope);
        }
        if name == "SEARCH" {
            return search(self, function, span, scope);
        }
        let arguments = self.arguments(&name, &function.args, span, scope)?;
        self.scalar_call(&parts, arguments, span, scope)
    }

    /// A built-in function hides a user's of the same name.
    pub(super) fn scalar_call(
        &mut self,
        parts: &[String],
        passed: Vec<Passed>,
        span: Span,
        scope: &Scope,
    ) -> Result<Expr> {
        let name = parts.join(".").to_uppercase();
        if name == "SYS_CONNECT_BY_PATH" {
            return self.connect_by_path(positional(passed, &name)?, span, scope);
        }
        if !functions::exists(&name) {
            return self.routine(parts, passed, span, scope);
        }
        let mut arguments = match &*name {
            "ROUND" => leading(in_order(passed, ROUND_PARAMETERS, &name)?, ROUND_PARAMETERS, &name)?,
            _ => positional(passed, &name)?,
        };
        // One spelling, so that a select item matches its GROUP BY key.
        if let Some(part) = temporal::takes_date_part(&name).and_then(|position| arguments.get_mut(position))
            && let Some(text) = part.as_literal().and_then(Value::as_text)
        {
            *part = Expr::constant(text.to_lowercase()).at(part.span);
        }
        if REPEAT_FIRST_ARGUMENT.contains(&&*name) && !arguments.is_empty() {
            let first = self.draw_once(arguments.remove(0), scope);
            arguments.insert(0, first);
        }
        let inherited = arguments.iter().map(Expr::volatility).max().unwrap_or(Volatility::Immutable);
        let expr = functions::call(&name, arguments, span)?;
        if expr.volatility() > inherited {
            self.note_volatile(name, expr.volatility(), span, scope);
        }
        Ok(expr)
    }

    pub(super) fn note_volatile(&mut self, name: String, volatility: Volatility, span: Span, scope: &Scope) {
        match volatility {
            Volatility::Immutable => {}
            Volatility::Clock => self.note(Construct::Clock { name, clause: scope.clause }, span),
            Volatility::Random => self.note(Construct::Random(name), span),
        }
    }

    /// The name that `IDENTIFIER(...)` gives.
    pub(super) fn identifier(&mut self, function: &ast::Function, span: Span, scope: &Scope) -> Result<Vec<String>> {
        let misused = || Error::coded(Code::SYNTAX, "IDENTIFIER takes one string or variable.");
        let [argument] = plain_arguments(function)?[..] else { return Err(misused()) };
        let text = self.constant(argument, scope)?.value;
        parse_name(text.as_text().ok_or_else(misused)?).map_err(|error| syntax_error(error).moved_to(span))
    }

    #[inline(never)]
    fn call_over_rows(
        &mut self,
        function: &ast::Function,
        parts: &[String],
        span: Span,
        scope: &Scope,
    ) -> Result<Expr> {
        let inside = &scope.within(scope.clause.inside_call());
        let call = self.call(function, parts.join(".").to_uppercase(), span, inside)?;
        if APPROXIMATE.contains(&&*call.name) {
            self.note(Construct::ForSelectList { name: call.name.clone(), clause: scope.clause }, span);
        }
        if let Some(over) = &function.over {
            return self.window(call, over, scope);
        }
        if reads_only_outer_queries(&call.arguments, scope) {
            return Err(Error::unsupported("An aggregate, in a subquery, of only the outer query's columns"));
        }
        let (node, data_type) = if call.name.starts_with("GROUPING") && !call.arguments.is_empty() {
            (Node::Aggregate { keys: call.arguments, calls: Vec::new() }, GROUPING_TYPE)
        } else {
            let aggregate = self.aggregate_function(call)?;
            let data_type = aggregate.data_type;
            (Node::Aggregate { keys: Vec::new(), calls: vec![aggregate] }, data_type)
        };
        let slot = self.slot(data_type);
        Ok(self.defer_call(node, slot, span, scope))
    }

    pub(super) fn aggregate_function(&mut self, call: Call) -> Result<lagline_engine::plan::AggregateCall> {
        let Call { name, arguments, distinct, within_group, ignore_nulls, span } = call;
        if !aggregates::exists(&name) {
            return Err(Error::snowflake(format!("Missing window specification or argument for function [{name}].")));
        }
        if ignore_nulls {
            return Err(Error::snowflake(format!("{name} does not take IGNORE NULLS.")));
        }
        let aggregate = aggregates::call(&name, arguments, distinct, within_group, span)?;
        self.note(Construct::Aggregate { name, distinct }, span);
        Ok(aggregate)
    }

    pub(super) fn call(&mut self, function: &ast::Function, name: String, span: Span, scope: &Scope) -> Result<Call> {
        let ast::Function {
            name: _,
            uses_odbc_syntax: _,
            parameters,
            args,
            within_group,
            filter,
            null_treatment,
            over: _,
        } = function;
        if filter.is_some() || !matches!(parameters, ast::FunctionArguments::None) {
            let error = Error::coded(Code::SYNTAX, "Snowflake has no FILTER or second list of arguments.");
            return Err(error.with_hint("Put the condition in the argument, with IFF or CASE."));
        }
        let (mut null_treatment, mut distinct) = (*null_treatment, false);
        if let ast::FunctionArguments::List(list) = args {
            distinct = list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct);
            for clause in &list.clauses {
                let ast::FunctionArgumentClause::IgnoreOrRespectNulls(treatment) = clause else {
                    let error = Error::coded(Code::SYNTAX, format!("The arguments of {name} cannot end in a clause."));
                    return Err(error.with_hint("An order is written WITHIN GROUP (ORDER BY ...), after the call."));
                };
                null_treatment = Some(*treatment);
            }
        }
        Ok(Call {
            arguments: positional(self.arguments(&name, args, span, scope)?, &name)?,
            within_group: self.sort_keys(within_group, scope)?,
            ignore_nulls: null_treatment == Some(ast::NullTreatment::IgnoreNulls),
            name,
            distinct,
            span,
        })
    }

    pub(super) fn arguments(
        &mut self,
        name: &str,
        written: &ast::FunctionArguments,
        span: Span,
        scope: &Scope,
    ) -> Result<Vec<Passed>> {
        let list = match written {
            ast::FunctionArguments::None => return Ok(Vec::new()),
            ast::FunctionArguments::Subquery(query) => {
                return Ok(vec![(None, self.scalar_subquery(query, span, scope)?)]);
            }
            ast::FunctionArguments::List(list) => list,
        };
        let mut passed = Vec::new();
        for argument in &list.args {
            match split(argument)? {
                (None, FunctionArgExpr::Expr(ast::Expr::Identifier(word)))
                    if is_date_part(name, &passed, word, scope) =>
                {
                    passed.push((None, Expr::constant(&*word.value).at(scope.span_of(word))));
                }
                (None, FunctionArgExpr::Expr(spread @ ast::Expr::Prefixed { .. })) => {
                    passed.extend(self.list([spread], scope)?.into_iter().map(|expr| (None, expr)));
                }
                (label, FunctionArgExpr::Expr(value)) => passed.push((label, self.expression(value, scope)?)),
                (_, FunctionArgExpr::Wildcard) if name == "COUNT" && list.duplicate_treatment.is_none() => {}
                (_, star) => {
                    passed.extend(self.star_arguments(name, star, span, scope)?.into_iter().map(|expr| (None, expr)))
                }
            }
        }
        Ok(passed)
    }

    /// A star stands for its columns, and in OBJECT_CONSTRUCT for their names too.
    #[inline(never)]
    pub(super) fn star_arguments(
        &mut self,
        name: &str,
        star: &FunctionArgExpr,
        span: Span,
        scope: &Scope,
    ) -> Result<Vec<Expr>> {
        let columns = match star {
            FunctionArgExpr::QualifiedWildcard(table) => {
                let table = self.object_name(table, scope)?;
                star_columns(self, Some(table), None, span, scope)?
            }
            FunctionArgExpr::WildcardWithOptions(options) => {
                let written = scope.text.slice(options.wildcard_token.0.span.into());
                let table = written.rsplit_once('.').map(|(table, _)| parse_name(table)).transpose();
                star_columns(
                    self,
                    table.map_err(|error| syntax_error(error).moved_to(span))?,
                    Some(options),
                    span,
                    scope,
                )?
            }
            _ => star_columns(self, None, None, span, scope)?,
        };
        let keyed = name.starts_with("OBJECT_CONSTRUCT");
        let expand =
            |column: super::Column| keyed.then(|| Expr::constant(column.name)).into_iter().chain([column.expr]);
        Ok(columns.into_iter().flat_map(expand).collect())
    }
}

/// Such an aggregate would belong to the outer query.
fn reads_only_outer_queries(arguments: &[Expr], scope: &Scope) -> bool {
    let read = columns_of(arguments);
    let outer = std::iter::successors(scope.outer, |scope| scope.outer).flat_map(|scope| scope.columns);
    !read.is_empty() && read.is_subset(&columns_of(outer.map(|column| &column.expr)))
}

/// A bare word where a function takes a date part is that part, unless it is a parameter of the enclosing function.
fn is_date_part(function: &str, before: &[Passed], word: &ast::Ident, scope: &Scope) -> bool {
    let truncates_date = function == "TRUNC" && matches!(before, [(_, first)] if first.data_type.is_temporal());
    (truncates_date || temporal::takes_date_part(function) == Some(before.len()))
        && !scope.parameters.iter().any(|parameter| {
            parameter.name == fold(word) && parameter.expr.as_literal().is_some_and(|value| value.as_text().is_some())
        })
}

/// The error for a scalar call that has what only aggregates and windows can have.
fn refuse_modifiers(function: &ast::Function, name: &str) -> Option<Error> {
    let in_list = matches!(&function.args, ast::FunctionArguments::List(list)
        if list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct) || !list.clauses.is_empty());
    let after = !function.within_group.is_empty() || function.filter.is_some() || function.null_treatment.is_some();
    let present = in_list || after || !matches!(function.parameters, ast::FunctionArguments::None);
    present.then(|| Error::snowflake(format!("{name} is not an aggregate function, so it takes only plain arguments.")))
}

pub fn is_named(function: &ast::Function, name: &str) -> bool {
    matches!(&function.name.0[..], [ast::ObjectNamePart::Identifier(own)] if fold(own) == name)
}

/// An argument's name, if it has one, and its value.
pub fn split(argument: &FunctionArg) -> Result<(Option<String>, &FunctionArgExpr)> {
    match argument {
        FunctionArg::Unnamed(value) => Ok((None, value)),
        FunctionArg::Named { name, arg, operator: ast::FunctionArgOperator::RightArrow }
        | FunctionArg::ExprNamed {
            name: ast::Expr::Identifier(name),
            arg,
            operator: ast::FunctionArgOperator::RightArrow,
        } => Ok((Some(fold(name)), arg)),
        _ => Err(Error::coded(Code::SYNTAX, "A named argument is written name => value.")),
    }
}

/// The arguments of something that only looks like a function, such as `TABLE(...)` or `AT(...)`.
pub fn argument_list(function: &ast::Function) -> Result<&[FunctionArg]> {
    match &function.args {
        ast::FunctionArguments::List(list) if refuse_modifiers(function, "").is_none() => Ok(&list.args),
        _ => Err(Error::coded(Code::SYNTAX, "A plain list of arguments was expected.")),
    }
}

/// An argument that is no star.
pub fn value_of(argument: &FunctionArg) -> Result<(Option<String>, &ast::Expr)> {
    match split(argument)? {
        (name, FunctionArgExpr::Expr(value)) => Ok((name, value)),
        _ => Err(Error::coded(Code::SYNTAX, "A star cannot be an argument here.")),
    }
}

pub fn plain_arguments(function: &ast::Function) -> Result<Vec<&ast::Expr>> {
    let plain = |argument| match value_of(argument)? {
        (None, value) => Ok(value),
        (Some(name), _) => Err(Error::coded(Code::SYNTAX, format!("The argument {name} cannot be named here."))),
    };
    argument_list(function)?.iter().map(plain).collect()
}

pub fn positional(passed: Vec<Passed>, function: &str) -> Result<Vec<Expr>> {
    let unnamed = |(name, value): Passed| match name {
        None => Ok(value),
        Some(_) => Err(Error::unsupported(format!("Naming the arguments of {function}")).at(value.span)),
    };
    passed.into_iter().map(unnamed).collect()
}

/// Puts each argument in the place of its parameter.
pub fn in_order(passed: Vec<Passed>, parameters: &[&str], function: &str) -> Result<Vec<Option<Expr>>> {
    let mut ordered = vec![None; parameters.len()];
    for (position, (name, value)) in passed.into_iter().enumerate() {
        let place = name.as_ref().map_or(Some(position), |name| parameters.iter().position(|known| known == name));
        match place.and_then(|place| ordered.get_mut(place)) {
            Some(place @ None) => *place = Some(value),
            _ => {
                let which = name.unwrap_or_else(|| (position + 1).to_string());
                let error = Error::snowflake(format!("Unexpected argument [{which}] for function {function}."));
                return Err(error.at(value.span).with_hint(format!("It takes ({}).", parameters.join(", "))));
            }
        }
    }
    Ok(ordered)
}

/// The arguments that were given, which must be the first ones.
fn leading(mut ordered: Vec<Option<Expr>>, parameters: &[&str], function: &str) -> Result<Vec<Expr>> {
    while ordered.pop_if(|argument| argument.is_none()).is_some() {}
    let given = |(argument, name): (Option<Expr>, &&str)| argument.ok_or_else(|| missing_argument(name, function));
    ordered.into_iter().zip(parameters).map(given).collect()
}

pub fn missing_argument(parameter: &str, function: &str) -> Error {
    Error::snowflake(format!("Missing required argument [{parameter}] for function {function}."))
}
