//! The parts of statements that sqlparser reads.

use std::rc::Rc;

use sqlparser::parser::Parser;

use super::Grammar;
use crate::embedded::{Embedded, Failure, Rule};
use crate::error::Result;
use crate::{DataType, Expression, Identifier, Query, Sourced, SyntaxError, ast};

impl Grammar {
    pub(super) fn embed<T>(&mut self, rule: Rule<T>) -> Result<T> {
        self.embedded.take_if(|embedded| !embedded.covers(self.position));
        let embedded = self.embedded.get_or_insert_with(|| Embedded::new(&self.tokens, self.position));
        match embedded.parse(&self.tokens, self.position, rule) {
            Ok((tree, position)) => {
                self.position = position;
                Ok(tree)
            }
            Err(Failure::Unexpected { index, expected }) => Err(self.unexpected(index, expected.as_deref())),
            Err(Failure::TooDeep { index }) => Err(SyntaxError::too_deep(self.tokens.span(index))),
        }
    }

    pub(super) fn sourced<T>(&self, tree: T, start: usize) -> Sourced<T> {
        Sourced { tree: Rc::new(tree), source: self.source_from(start) }
    }

    /// An expression that its statement's source locates.
    pub(super) fn bare_expression(&mut self) -> Result<ast::Expr> {
        self.embed(Parser::parse_expr)
    }

    pub fn expression(&mut self) -> Result<Expression> {
        let start = self.position;
        let tree = self.bare_expression()?;
        Ok(self.sourced(tree, start))
    }

    pub fn data_type(&mut self) -> Result<DataType> {
        let start = self.position;
        if !self.at_identifier() {
            return Err(self.expected("a data type"));
        }
        Ok(DataType { tree: self.embed(Parser::parse_data_type)?, span: self.span_from(start) })
    }

    /// Whether a query starts here, inside any number of parentheses.
    pub(super) fn at_query(&self) -> bool {
        let first_word = (self.position..).find(|index| !self.tokens.is(*index, "("));
        first_word.is_some_and(|index| self.tokens.is(index, "SELECT|WITH|VALUES"))
    }

    pub fn query(&mut self) -> Result<Query> {
        let (query, variables) = self.query_into()?;
        match variables.first() {
            Some(variable) => Err(SyntaxError::invalid("SELECT ... INTO belongs in a scripting block", variable.span)
                .with_hint("To keep a query's rows, use CREATE TABLE ... AS SELECT.")),
            None => Ok(query),
        }
    }

    /// A query, and the variables of its `INTO` clause, which is taken out of it.
    pub(super) fn query_into(&mut self) -> Result<(Query, Vec<Identifier>)> {
        let start = self.position;
        if !self.at("SELECT|WITH|VALUES|(") {
            return Err(self.expected_among("a query", "SELECT|WITH|VALUES"));
        }
        let mut tree = *self.embed(Parser::parse_query)?;
        let mut body = tree.body.as_mut();
        while let ast::SetExpr::SetOperation { left, .. } = body {
            body = left;
        }
        let into = if let ast::SetExpr::Select(select) = body { select.into.take() } else { None };
        let query = self.sourced(tree, start);
        let variables = into.iter().flat_map(|into| &into.targets).map(|target| written_variable(target, &query));
        let variables = variables.collect::<Result<_>>()?;
        Ok((query, variables))
    }
}

fn written_variable(target: &ast::Expr, query: &Query) -> Result<Identifier> {
    let span = query.source.span_of(target);
    match target {
        ast::Expr::Identifier(name) => Ok(name.into()),
        ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::Placeholder(name), .. }) if name.starts_with(':') => {
            Ok(Identifier { text: name[1..].to_ascii_uppercase(), span })
        }
        _ => Err(SyntaxError::invalid("INTO takes variables", span)),
    }
}
