//! Typed scalar expressions. [`crate::functions`] builds and evaluates them.

use crate::functions::Function;
use crate::{DataType, Span, Value};

/// `==` ignores the span, so that a select item can be matched with a GROUP BY key.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub arguments: Vec<Expr>,
    pub data_type: DataType,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A column of the operator's input.
    Column(usize),
    /// An outer value in a correlated subquery, counted through the arguments of all enclosing subqueries.
    Parameter(usize),
    Literal(Value),
    /// The arguments are a condition and a result for each branch, then the ELSE. An untaken branch is not evaluated.
    Case,
    /// The second argument, evaluated with the first as one more column at the end of the input. It lets an
    /// expression that has no plan around it use one random value twice.
    Let,
    /// Its argument, which the call around it evaluates with so many more columns at the end of the input.
    Lambda(usize),
    /// A column that a `Let` or a `Lambda` added, counted back from the last.
    Bound(usize),
    /// A built-in function, operator or cast.
    Call(&'static Function),
    /// A function that [`crate::Host::call`] evaluates.
    External {
        function: usize,
        volatility: Volatility,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Volatility {
    /// The arguments decide the result.
    Immutable,
    /// It also reads the statement's time.
    Clock,
    /// Each evaluation may differ.
    Random,
}

impl ExprKind {
    fn columns_added_for(&self, argument: usize) -> usize {
        match self {
            ExprKind::Let => argument,
            ExprKind::Lambda(parameters) => *parameters,
            _ => 0,
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.kind == other.kind && self.data_type == other.data_type && self.arguments == other.arguments
    }
}

impl Expr {
    pub fn new(kind: ExprKind, arguments: Vec<Expr>, data_type: DataType) -> Expr {
        Expr { kind, arguments, data_type, span: Span::default() }
    }

    pub fn column(index: usize, data_type: DataType) -> Expr {
        Expr::new(ExprKind::Column(index), Vec::new(), data_type)
    }

    pub fn literal(value: Value, data_type: DataType) -> Expr {
        Expr::new(ExprKind::Literal(value), Vec::new(), data_type)
    }

    /// A literal of the narrowest type that holds `value`.
    pub fn constant(value: impl Into<Value>) -> Expr {
        let value = value.into();
        let data_type = value.data_type();
        Expr::literal(value, data_type)
    }

    pub fn at(self, span: impl Into<Span>) -> Expr {
        Expr { span: span.into(), ..self }
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match &self.kind {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        }
    }

    /// Visits this expression, then its arguments.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.arguments.iter().for_each(|argument| argument.walk(visit));
    }

    /// Visits the arguments, then this expression, so a replacement is not visited again.
    pub fn rewrite(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.arguments.iter_mut().for_each(|argument| argument.rewrite(visit));
        visit(self);
    }

    /// Turns reads of the columns `added` into reads of what the `Let`s or the `Lambda` just around it add.
    pub fn bind_columns(&mut self, added: &[usize]) {
        self.bind_below(added, 0);
    }

    fn bind_below(&mut self, added: &[usize], depth: usize) {
        if let Some(back) = added.iter().rev().position(|&column| self.kind == ExprKind::Column(column)) {
            self.kind = ExprKind::Bound(depth + back);
        }
        for (place, argument) in self.arguments.iter_mut().enumerate() {
            argument.bind_below(added, depth + self.kind.columns_added_for(place));
        }
    }

    /// Marks the input's columns that it reads, with `depth` columns added since.
    pub(crate) fn mark_read(&self, is_read: &mut [bool], depth: usize) {
        let read = match self.kind {
            ExprKind::Column(index) => is_read.get_mut(index),
            ExprKind::Bound(back) => back.checked_sub(depth).and_then(|back| is_read.iter_mut().nth_back(back)),
            _ => None,
        };
        if let Some(read) = read {
            *read = true;
        }
        for (place, argument) in self.arguments.iter().enumerate() {
            argument.mark_read(is_read, depth + self.kind.columns_added_for(place));
        }
    }

    /// That of the most volatile part.
    pub fn volatility(&self) -> Volatility {
        let own = match self.kind {
            ExprKind::Call(function) => function.volatility,
            ExprKind::External { volatility, .. } => volatility,
            _ => Volatility::Immutable,
        };
        self.arguments.iter().map(Expr::volatility).fold(own, Volatility::max)
    }
}
