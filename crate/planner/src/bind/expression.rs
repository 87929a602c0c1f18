//! Expressions: one arm for each kind that Snowflake has.

use lagline_engine::functions::{self, CastKind};
use lagline_engine::{Code, DataType, Error, Expr, Result, Span, Value};
use lagline_syntax::ast::{self, Expr as Written};
use lagline_syntax::fold;

use super::marked_join::marked_column;
use super::{Binder, DEPTH_OF_EXPRESSION, Scope, refuse_present, within_height};
use crate::predicate::null;
use crate::types::{resolve_type, specification};

impl Binder<'_> {
    pub fn expression(&mut self, written: &Written, scope: &Scope) -> Result<Expr> {
        if let Written::Value(value) = written {
            return self.literal(value, scope);
        }
        let span = scope.span_of(written);
        let bound = self
            .spend(1)
            .and_then(|()| self.nested(DEPTH_OF_EXPRESSION, |binder| binder.expression_kind(written, span, scope)));
        bound.and_then(within_height).map(|expr| expr.at(span)).map_err(|error| error.at(span))
    }

    pub(super) fn expressions<'w>(
        &mut self,
        written: impl IntoIterator<Item = &'w Written>,
        scope: &Scope,
    ) -> Result<Vec<Expr>> {
        written.into_iter().map(|expr| self.expression(expr, scope)).collect()
    }

    /// Expressions among which `** array` stands for the array's elements.
    pub(super) fn list<'w>(
        &mut self,
        written: impl IntoIterator<Item = &'w Written>,
        scope: &Scope,
    ) -> Result<Vec<Expr>> {
        let mut items = Vec::new();
        for item in written {
            match item {
                Written::Prefixed { prefix, value } if prefix.value == "**" => items.extend(self.spread(value, scope)?),
                _ => items.push(self.expression(item, scope)?),
            }
        }
        Ok(items)
    }

    #[inline(never)]
    fn spread(&mut self, array: &Written, scope: &Scope) -> Result<Vec<Expr>> {
        let span = scope.span_of(array);
        match self.constant(array, scope)?.value {
            Value::Null => Ok(vec![null(DataType::Null)]),
            Value::Array(items) => {
                self.spend(items.len())?;
                let plain = |item: &Value| if *item == Value::JsonNull { Value::Null } else { item.clone() };
                Ok(items.iter().map(|item| Expr::constant(plain(item)).at(span)).collect())
            }
            _ => Err(Error::snowflake("The spread operator takes an array of constants.").at(span)),
        }
    }

    pub(super) fn condition(&mut self, written: &Written, scope: &Scope) -> Result<Expr> {
        functions::cast(self.expression(written, scope)?, DataType::Boolean, CastKind::Implicit)
    }

    /// The engine's function `name`, applied to the written arguments.
    pub(super) fn apply(&mut self, name: &str, arguments: &[&Written], span: Span, scope: &Scope) -> Result<Expr> {
        functions::call(name, self.expressions(arguments.iter().copied(), scope)?, span)
    }

    fn expression_kind(&mut self, written: &Written, span: Span, scope: &Scope) -> Result<Expr> {
        match written {
            Written::Identifier(name) => self.name(&[fold(name)], span, scope),
            Written::CompoundIdentifier(parts) => self.name(&parts.iter().map(fold).collect::<Vec<_>>(), span, scope),
            Written::Nested(inner) => self.expression(inner, scope),
            Written::Function(function) => self.function(function, span, scope),
            Written::BinaryOp { .. } => self.binary_chain(written, scope),
            Written::UnaryOp { op, expr } => self.unary(*op, expr, span, scope),
            Written::Cast { kind, expr, data_type, format: None } => self.cast(kind, expr, data_type, scope),
            Written::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref(), scope)
            }
            Written::Subquery(query) => self.scalar_subquery(query, span, scope),
            Written::JsonAccess { value, path } => self.path(value, path, span, scope),
            Written::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain, span, scope),
            _ => self.rarer_kind(written, span, scope),
        }
    }

    /// Apart from the others, so that the frames of a deep expression stay small.
    #[inline(never)]
    fn rarer_kind(&mut self, written: &Written, span: Span, scope: &Scope) -> Result<Expr> {
        match written {
            Written::TypedString(ast::TypedString { data_type, value, uses_odbc_syntax: _ }) => {
                functions::cast(self.literal(value, scope)?, resolve_type(data_type)?, CastKind::Explicit)
            }
            Written::Extract { field, syntax: _, expr } => functions::call(
                "DATE_PART",
                vec![Expr::constant(date_part(field)), self.expression(expr, scope)?],
                span,
            ),
            Written::Position { expr, r#in } => self.apply("POSITION", &[expr, r#in], span, scope),
            Written::Array(ast::Array { elem, named: false }) => {
                functions::call("ARRAY_CONSTRUCT", self.list(elem, scope)?, span)
            }
            Written::Dictionary(fields) => {
                let mut arguments = Vec::new();
                for ast::DictionaryField { key, value } in fields {
                    arguments.extend([Expr::constant(&*key.value), self.expression(value, scope)?]);
                }
                functions::call("OBJECT_CONSTRUCT", arguments, span)
            }
            Written::Interval(_) => Err(Error::unsupported("An INTERVAL that is not added to or taken from a date")),
            Written::Collate { expr, collation } => functions::call(
                "COLLATE",
                vec![self.expression(expr, scope)?, Expr::constant(specification(collation)?)],
                span,
            ),
            Written::Lambda(_) => Err(Error::unsupported("A lambda expression outside FILTER, TRANSFORM and REDUCE")),
            Written::OuterJoin(column) => marked_column(self, column, scope),
            Written::Prior(column) => self.prior(column, scope),
            Written::Prefixed { prefix, value } if fold(prefix) == "CONNECT_BY_ROOT" => {
                self.connect_by_root(value, scope)
            }
            Written::Tuple(_) => Err(Error::snowflake("A list in parentheses can only be compared with another.")),
            Written::AtTimeZone { .. } => {
                Err(Error::coded(Code::SYNTAX, "Snowflake has no AT TIME ZONE.").with_hint("Use CONVERT_TIMEZONE."))
            }
            _ => self.test(written, span, scope),
        }
    }

    pub(super) fn literal(&mut self, written: &ast::ValueWithSpan, scope: &Scope) -> Result<Expr> {
        let span = scope.anchor.unwrap_or_else(|| crate::place(written.span.into()));
        let bound = self.spend(1).and_then(|()| match &written.value {
            ast::Value::Number(digits, false) => functions::number_literal(digits),
            ast::Value::SingleQuotedString(text) => Ok(Expr::constant(&**text)),
            ast::Value::Boolean(value) => Ok(Expr::constant(*value)),
            ast::Value::Null => Ok(null(DataType::Null)),
            ast::Value::HexStringLiteral(digits) => {
                functions::cast(Expr::constant(&**digits), DataType::BINARY, CastKind::Explicit)
            }
            ast::Value::Placeholder(placeholder) => self.placeholder(placeholder, span, scope),
            _ => Err(Error::coded(Code::SYNTAX, "Snowflake does not have this kind of literal.")),
        });
        bound.map(|expr| expr.at(span)).map_err(|error| error.at(span))
    }

    fn cast(&mut self, kind: &ast::CastKind, expr: &Written, to: &ast::DataType, scope: &Scope) -> Result<Expr> {
        refuse_present(&[(*kind == ast::CastKind::SafeCast, "SAFE_CAST")])?;
        let kind = if *kind == ast::CastKind::TryCast { CastKind::Try } else { CastKind::Explicit };
        let value = self.expression(expr, scope)?;
        let to = resolve_type(to)?.collated(value.data_type.collation());
        functions::cast(value, to, kind)
    }

    fn case(
        &mut self,
        operand: Option<&Written>,
        branches: &[ast::CaseWhen],
        otherwise: Option<&Written>,
        scope: &Scope,
    ) -> Result<Expr> {
        let operand = operand.map(|operand| self.shared(operand, scope)).transpose()?;
        let mut bound = Vec::new();
        for ast::CaseWhen { condition, result } in branches {
            let mut condition = self.expression(condition, scope)?;
            if let Some(operand) = &operand {
                let span = condition.span;
                condition = functions::call("=", vec![self.copy(operand)?, condition], span)?;
            }
            bound.push((condition, self.expression(result, scope)?));
        }
        functions::case(bound, otherwise.map(|otherwise| self.expression(otherwise, scope)).transpose()?)
    }

    /// An operand that is written once and will be used several times.
    pub(super) fn shared(&mut self, written: &Written, scope: &Scope) -> Result<Expr> {
        let expr = self.expression(written, scope)?;
        Ok(self.draw_once(expr, scope))
    }

    /// `v:a.b[0]`. Keys are not folded.
    fn path(&mut self, root: &Written, path: &ast::JsonPath, span: Span, scope: &Scope) -> Result<Expr> {
        self.nested(path.path.len(), |binder| {
            path.path.iter().try_fold(binder.expression(root, scope)?, |container, step| {
                let key = match step {
                    ast::JsonPathElem::Dot { key, quoted: _ } => Expr::constant(&**key),
                    ast::JsonPathElem::Bracket { key } | ast::JsonPathElem::ColonBracket { key } => {
                        binder.expression(key, scope)?
                    }
                };
                functions::call("GET", vec![container, key], span)
            })
        })
    }

    /// `t.v['a'].b`: the names before the first bracket are a column's.
    fn access(&mut self, root: &Written, chain: &[ast::AccessExpr], span: Span, scope: &Scope) -> Result<Expr> {
        let field = |step: &'_ ast::AccessExpr| match step {
            ast::AccessExpr::Dot(Written::Identifier(name)) => Some(name.clone()),
            _ => None,
        };
        let first = match root {
            Written::Identifier(first) => Some(vec![fold(first)]),
            Written::Function(call) if super::call::is_named(call, "IDENTIFIER") => {
                Some(self.identifier(call, span, scope)?)
            }
            _ => None,
        };
        let (container, steps) = match first {
            Some(first) => {
                let rest = Vec::from_iter(chain.iter().map_while(field).map(|part| fold(&part)));
                (self.name(&[&first[..], &rest].concat(), span, scope)?, &chain[rest.len()..])
            }
            None => (self.expression(root, scope)?, chain),
        };
        self.nested(steps.len(), |binder| {
            steps.iter().try_fold(container, |container, step| {
                let key = match (step, field(step)) {
                    (_, Some(name)) => Expr::constant(name.value),
                    (ast::AccessExpr::Subscript(ast::Subscript::Index { index }), _) => {
                        binder.expression(index, scope)?
                    }
                    _ => return Err(Error::unsupported("This step of a path")),
                };
                functions::call("GET", vec![container, key], span)
            })
        })
    }
}

/// The word that names a part of a date.
pub fn date_part(field: &ast::DateTimeField) -> Value {
    match field {
        ast::DateTimeField::Custom(name) => Value::from(&*name.value),
        _ => Value::from(field.to_string()),
    }
}
