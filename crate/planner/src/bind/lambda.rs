//! FILTER, TRANSFORM and REDUCE, whose last argument is a lambda expression.

use lagline_engine::functions::{self, CastKind};
use lagline_engine::{DataType, Error, Expr, ExprKind, Result, Span};
use lagline_syntax::{ast, fold};

use super::call::plain_arguments;
use super::cte::{WIDENINGS_MAX, widest};
use super::operator::unwrapped;
use super::{Binder, Column, Scope};
use crate::predicate::null;
use crate::resolve_type;

pub const HIGHER_ORDER: &[&str] = &["FILTER", "TRANSFORM", "REDUCE"];

#[inline(never)]
pub fn higher_order(binder: &mut Binder, name: &str, call: &ast::Function, span: Span, scope: &Scope) -> Result<Expr> {
    let mut written = plain_arguments(call)?;
    let Some(ast::Expr::Lambda(lambda)) = written.last().copied().map(unwrapped) else {
        let arguments = binder.expressions(written, scope)?;
        return match &arguments[..] {
            [_, last] if last.data_type == DataType::Null && name != "REDUCE" => Ok(null(DataType::Array)),
            _ => functions::call(name, arguments, span),
        };
    };
    written.pop();
    let mut arguments = binder.expressions(written, scope)?;
    let body =
        match (name, &mut arguments[..]) {
            ("REDUCE", [_, initial]) => reduction(binder, lambda, initial, scope)?,
            ("FILTER", _) => bind_lambda(binder, lambda, &[DataType::Variant], scope)?
                .giving(DataType::Boolean, CastKind::Implicit)?,
            ("TRANSFORM", _) => bind_lambda(binder, lambda, &[DataType::Variant], scope)?
                .giving(DataType::Variant, CastKind::Explicit)?,
            _ => return Err(Error::snowflake("REDUCE takes an array, an initial value and a lambda expression.")),
        };
    arguments.push(body);
    functions::call(name, arguments, span)
}

/// The initial value, the first parameter and the result meet in one type.
fn reduction(binder: &mut Binder, lambda: &ast::LambdaFunction, initial: &mut Expr, scope: &Scope) -> Result<Expr> {
    let declared = lambda.params.first().and_then(|first| first.data_type.as_ref()).map(resolve_type).transpose()?;
    let mut total = declared.unwrap_or(widest(initial.data_type));
    for _ in 0..WIDENINGS_MAX {
        let bound = bind_lambda(binder, lambda, &[total, DataType::Variant], scope)?;
        let given = bound.body.data_type;
        let met = functions::common_type(total, given).map_or(given, widest);
        if declared.is_some() || met == total {
            *initial = functions::cast(initial.clone(), total, CastKind::Explicit)?;
            return bound.giving(total, CastKind::Explicit);
        }
        total = met;
    }
    Err(Error::unsupported("A REDUCE whose type never settles"))
}

/// `given` are the types of the values that it will be called with.
fn bind_lambda(binder: &mut Binder, lambda: &ast::LambdaFunction, given: &[DataType], scope: &Scope) -> Result<Lambda> {
    if lambda.params.len() != given.len() {
        let wanted = if given.len() == 1 { "one parameter" } else { "two parameters" };
        return Err(Error::snowflake(format!("This lambda expression must have {wanted}.")));
    }
    let (mut parameters, mut ids) = (scope.parameters.to_vec(), Vec::new());
    for (ast::LambdaFunctionParameter { name, data_type }, &given) in lambda.params.iter().zip(given) {
        let slot = binder.slot(given);
        let declared = data_type.as_ref().map_or(Ok(given), resolve_type)?;
        let value = functions::cast(slot.read().at(scope.span_of(name)), declared, CastKind::Explicit)?;
        parameters.retain(|outer| outer.name != fold(name));
        parameters.push(Column::new(fold(name), value));
        ids.push(slot.id);
    }
    let mut body = binder.expression(&lambda.body, &Scope { parameters: &parameters, ..*scope })?;
    body.bind_columns(&ids);
    Ok(Lambda { parameters: ids.len(), body })
}

struct Lambda {
    parameters: usize,
    body: Expr,
}

impl Lambda {
    fn giving(self, result: DataType, kind: CastKind) -> Result<Expr> {
        Ok(Expr::new(ExprKind::Lambda(self.parameters), vec![functions::cast(self.body, result, kind)?], result))
    }
}
