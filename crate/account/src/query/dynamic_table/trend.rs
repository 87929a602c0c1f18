//! Which way an expression over one row moves as the clock advances. FALSE counts as less than TRUE.

use lagline_syntax::ast::{BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, UnaryOperator};

const CLOCKS: [&str; 7] =
    ["CURRENT_TIMESTAMP", "CURRENT_DATE", "LOCALTIMESTAMP", "SYSDATE", "SYSTIMESTAMP", "GETDATE", "CURRENT_TIME"];
/// Their last argument less the one before.
const DIFFERENCES: [&str; 3] = ["DATEDIFF", "TIMEDIFF", "TIMESTAMPDIFF"];

#[derive(Clone, Copy, Default)]
struct Trend {
    rises: bool,
    falls: bool,
}

impl Trend {
    fn and(self, other: Trend) -> Trend {
        Trend { rises: self.rises || other.rises, falls: self.falls || other.falls }
    }

    fn reversed(self) -> Trend {
        Trend { rises: self.falls, falls: self.rises }
    }

    fn either_way(self) -> Trend {
        self.and(self.reversed())
    }
}

/// Whether a predicate could stop holding of a row. Where its form does not tell, it is taken not to.
pub(super) fn may_fall(predicate: &Expr) -> bool {
    trend(predicate).falls
}

fn trend(expression: &Expr) -> Trend {
    use BinaryOperator::*;
    let clock = |name: &str| Trend { rises: CLOCKS.contains(&name.to_uppercase().as_str()), falls: false };
    match expression {
        Expr::Identifier(name) if name.quote_style.is_none() => clock(&name.value),
        Expr::UnaryOp { op: UnaryOperator::Not | UnaryOperator::Minus, expr } => trend(expr).reversed(),
        Expr::Nested(expr) | Expr::Cast { expr, .. } => trend(expr),
        Expr::BinaryOp { left, op, right } => match op {
            Gt | GtEq | Minus => trend(left).and(trend(right).reversed()),
            Lt | LtEq => trend(left).reversed().and(trend(right)),
            Eq | NotEq => trend(left).and(trend(right)).either_way(),
            _ => trend(left).and(trend(right)),
        },
        Expr::Between { expr, negated, low, high } => {
            let within = trend(expr).either_way().and(trend(low).reversed()).and(trend(high));
            if *negated { within.reversed() } else { within }
        }
        Expr::Function(function) => {
            let name = function.name.0.last().and_then(|part| part.as_ident()).map_or("", |name| &name.value);
            let given = if let FunctionArguments::List(list) = &function.args { &list.args[..] } else { &[] };
            let of = |argument: &FunctionArg| match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => trend(value),
                _ => Trend::default(),
            };
            match given {
                [_, from, to] if DIFFERENCES.contains(&name.to_uppercase().as_str()) => of(to).and(of(from).reversed()),
                _ => given.iter().map(of).fold(clock(name), Trend::and),
            }
        }
        _ => Trend::default(),
    }
}
