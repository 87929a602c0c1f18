//! A task's WHEN: the few expressions that it may hold, and the two functions that make a graph branch.

use lagline_engine::{Code, Error, Result};
use lagline_planner::place;
use lagline_syntax::Expression;
use lagline_syntax::ast::{Expr, FunctionArg, FunctionArgExpr, FunctionArguments, InTarget};

use super::Definition;
use crate::api::TaskRunState;

const INVALID_CONDITION: Code = Code::without_state(91_464);
const STREAM_HAS_DATA: &str = "SYSTEM$STREAM_HAS_DATA";
pub const PREDECESSORS_STATE: &str = "SYSTEM$PREDECESSORS_STATE";
pub const COMPLETION_STATE: &str = "SYSTEM$TASK_COMPLETION_STATE";
const SYSTEM_FUNCTIONS: [&str; 4] =
    [STREAM_HAS_DATA, "SYSTEM$GET_PREDECESSOR_RETURN_VALUE", PREDECESSORS_STATE, COMPLETION_STATE];
/// Casts and boolean operators, written as calls.
const OPERATORS: &str = "TO_BOOLEAN TO_CHAR TO_VARCHAR TO_NUMBER TO_NUMERIC TO_DECIMAL TO_DOUBLE \
    BOOLAND BOOLOR BOOLNOT BOOLXOR EQUAL_NULL";

impl Definition {
    fn calls(&self, function: &str) -> bool {
        let called = self.when.as_ref().and_then(|when| functions_in(when).ok());
        called.is_some_and(|called| called.iter().any(|name| name == function))
    }

    pub(super) fn asks_about_streams(&self) -> bool {
        self.calls(STREAM_HAS_DATA)
    }

    /// Its WHEN asks how other tasks ended, so it may run after one that did not succeed.
    pub fn branches(&self) -> bool {
        self.calls(PREDECESSORS_STATE) || self.calls(COMPLETION_STATE)
    }

    /// A WHEN runs on no warehouse, so it can read neither a table nor the clock.
    pub fn check_condition(&self) -> Result<()> {
        self.when.as_ref().map_or(Ok(()), |when| functions_in(when).map(drop))
    }

    /// The function that its WHEN may not call, at its place in the graph.
    pub(super) fn misplaced_function(&self) -> Option<&'static str> {
        let places = [(PREDECESSORS_STATE, !self.after.is_empty()), (COMPLETION_STATE, !self.is_root())];
        places.into_iter().find(|&(name, is_allowed)| !is_allowed && self.calls(name)).map(|(name, _)| name)
    }
}

/// Fails at anything that a WHEN may not hold.
fn functions_in(when: &Expression) -> Result<Vec<String>> {
    let refusal = |part: &Expr| {
        Error::coded(INVALID_CONDITION, "Invalid expression for task condition expression.")
            .with_hint(format!("WHEN takes comparisons, casts, AND, OR, NOT, and {}.", SYSTEM_FUNCTIONS.join(", ")))
            .at(place(when.source.span_of(part)))
    };
    let (mut called, mut unvisited) = (Vec::new(), vec![&*when.tree]);
    while let Some(part) = unvisited.pop() {
        match part {
            Expr::Value(_) => {}
            Expr::Nested(expr)
            | Expr::UnaryOp { expr, .. }
            | Expr::Cast { expr, .. }
            | Expr::IsNull(expr)
            | Expr::IsNotNull(expr) => unvisited.push(expr),
            Expr::BinaryOp { left, right, .. }
            | Expr::IsDistinctFrom(left, right)
            | Expr::IsNotDistinctFrom(left, right)
            | Expr::Like { expr: left, pattern: right, .. }
            | Expr::ILike { expr: left, pattern: right, .. } => unvisited.extend([&**left, &**right]),
            Expr::Between { expr, low, high, .. } => unvisited.extend([&**expr, &**low, &**high]),
            Expr::In { expr, target: InTarget::List(list), .. } => unvisited.extend(list.iter().chain([&**expr])),
            Expr::Function(function) if let FunctionArguments::List(list) = &function.args => {
                let name = when.source.slice(when.source.span_of(&function.name)).to_uppercase();
                let is_operator = OPERATORS.split(' ').any(|it| it == name.trim_start_matches("TRY_"));
                if !is_operator && !SYSTEM_FUNCTIONS.contains(&name.as_str()) {
                    return Err(refusal(part));
                }
                called.push(name);
                for argument in &list.args {
                    let FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) = argument else {
                        return Err(refusal(part));
                    };
                    unvisited.push(value);
                }
            }
            _ => return Err(refusal(part)),
        }
    }
    Ok(called)
}

/// Whether predecessors that ended in these states meet a condition of SYSTEM$PREDECESSORS_STATE.
pub fn meets(condition: &str, states: &[TaskRunState]) -> Result<bool> {
    use TaskRunState::*;
    let count = |wanted: &[TaskRunState]| states.iter().filter(|state| wanted.contains(state)).count();
    let (succeeded, failed) = (count(&[Succeeded]), count(&[Failed, FailedAndAutoSuspended]));
    let (skipped, all) = (count(&[Skipped]), states.len());
    let conditions = [
        ("ALL_SUCCEEDED", succeeded == all),
        ("ALL_FAILED", failed == all),
        ("ALL_DONE", true),
        ("ALL_SKIPPED", skipped == all),
        ("AT_LEAST_ONE_FAILED", failed > 0),
        ("AT_LEAST_ONE_SUCCEEDED", succeeded > 0),
        ("NONE_FAILED", succeeded + skipped == all),
        ("NONE_FAILED_MIN_ONE_SUCCEEDED", succeeded + skipped == all && succeeded > 0),
        ("NONE_SKIPPED", succeeded + failed == all),
    ];
    let found = conditions.iter().find(|(name, _)| name.eq_ignore_ascii_case(condition));
    found.map(|&(_, holds)| holds).ok_or_else(|| {
        Error::snowflake(format!("{PREDECESSORS_STATE} does not know '{condition}'."))
            .with_hint(format!("Choose from {}.", conditions.map(|(name, _)| name).join(", ")))
    })
}
