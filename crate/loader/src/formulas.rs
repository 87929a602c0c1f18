//! Carries what is asked of a computed value back to its operands. `cents / 100 > 5` ranks `cents` against 500, and
//! two names that are joined into a VARCHAR(20) must each be short.

use crate::clock::DAY;
use crate::facts::{Facts, Kind, Knowledge, Slot};
use crate::relation::Term;

/// A total is taken to be of this many rows at most, and of a few at least.
const MOST_SUMMED: f64 = 10_000.0;
const FEWEST_SUMMED: f64 = 5.0;
const USUAL_DIVISOR: f64 = 50.0;

pub struct Formula {
    pub result: Slot,
    pub operation: Operation,
    pub operands: Vec<Term>,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Total,
    Average,
    Concatenate,
    Length,
    /// The start or the end of a text, which has no bearing on its length.
    Excerpt,
    /// A moment, moved by so many minutes.
    Move(f64),
    /// From the first moment to the second, in units of so many minutes.
    Elapsed(f64),
    /// A part of a moment, all of whose values come up in so many minutes.
    Part(f64),
}

/// The formulas are in the order of evaluation.
pub fn trace_back(knowledge: &mut Knowledge, formulas: &[Formula]) {
    for Formula { result, operation, operands } in formulas.iter().rev() {
        let result = knowledge.of(*result).clone();
        let variables = Vec::from_iter(operands.iter().filter(|it| it.literal.is_none()));
        if let (Operation::Elapsed(unit), [from, to]) = (operation, &operands[..]) {
            elapsed(knowledge, &result, *unit, from, to);
            continue;
        }
        for operand in &variables {
            let (facts, count) = (knowledge.edit(operand.slot), variables.len() as f64);
            match *operation {
                Operation::Concatenate => {
                    let fixed: usize = operands.iter().flat_map(|it| &it.literal).map(|it| it.len().max(2) - 2).sum();
                    let room = result.longest.map(|longest| longest.saturating_sub(fixed as u32));
                    facts.limit_length(room.map(|room| (room / variables.len() as u32).max(1)));
                }
                Operation::Length => {
                    let lengths = result.numbers().into_iter().filter(|length| (0.0..1000.0).contains(length));
                    for length in lengths.flat_map(|it| [it - 1.0, it, it + 1.0]).filter(|&it| it >= 0.0) {
                        facts.sprinkle(&format!("'{}'", "1".repeat(length as usize)));
                    }
                }
                Operation::Excerpt => {
                    result.choices.iter().for_each(|choice| facts.choose(choice));
                    result.rare.iter().for_each(|choice| facts.sprinkle(choice));
                }
                Operation::Move(minutes) => {
                    result.around.iter().for_each(|&(early, late)| facts.reach(early - minutes, late - minutes));
                    facts.dates.extend(result.dates.iter().cloned());
                    facts.has_ceiling |= result.has_ceiling;
                }
                Operation::Part(period) if result.is_compared => facts.reach(-period, -1.0),
                Operation::Part(_) | Operation::Elapsed(_) => {}
                // A ratio of two values of about one size lies on both sides of its bound.
                Operation::Divide if variables.len() == 2 && facts.kind == Kind::Number => {
                    let is_dividend = operand.slot == operands[0].slot;
                    for ratio in result.numbers() {
                        facts.rank_against(USUAL_DIVISOR * if is_dividend { ratio } else { 1.0 });
                    }
                    facts.limit_size(result.largest.filter(|_| is_dividend));
                }
                _ => arithmetic(facts, &result, *operation, operands, count),
            }
        }
    }
}

fn arithmetic(facts: &mut Facts, result: &Facts, operation: Operation, operands: &[Term], count: f64) {
    let [left, right] = [0, 1].map(|at| operands.get(at).and_then(|it| it.literal.as_ref()?.parse::<f64>().ok()));
    let invert = |value: f64| match (operation, left, right) {
        (Operation::Add, Some(term), _) | (Operation::Add, _, Some(term)) => Some(value - term),
        (Operation::Add, ..) => Some(value / count),
        (Operation::Subtract, _, Some(term)) => Some(value + term),
        (Operation::Subtract, None, None) | (Operation::Average, ..) => Some(value),
        (Operation::Multiply, Some(factor), _) | (Operation::Multiply, _, Some(factor)) => Some(value / factor),
        (Operation::Multiply, ..) => Some(value.abs().sqrt()),
        (Operation::Divide, _, Some(divisor)) => Some(value * divisor),
        (Operation::Total, ..) => Some((value / FEWEST_SUMMED).round()),
        _ => None,
    };
    if facts.kind != Kind::Number {
        return;
    }
    result.numbers().into_iter().filter_map(invert).for_each(|threshold| facts.rank_against(threshold));
    facts.limit_size(result.largest.and_then(|largest| match operation {
        Operation::Total => Some((largest / MOST_SUMMED).max(1.0)),
        _ => invert(largest).map(f64::abs),
    }));
}

fn elapsed(knowledge: &mut Knowledge, result: &Facts, unit: f64, from: &Term, to: &Term) {
    let counts = result.numbers();
    let longest = counts.iter().fold(2.0_f64, |longest, count| longest.max(count.abs() + 1.0)) * unit;
    match (&from.clock, &to.clock) {
        (None, Some(_)) if result.is_compared => knowledge.edit(from.slot).reach(-longest, -1.0),
        (Some(_), None) if result.is_compared => knowledge.edit(to.slot).reach(-longest, longest),
        // Between two rows, as with LAG.
        (None, None) if knowledge.root(from.slot) == knowledge.root(to.slot) => {
            let facts = knowledge.edit(from.slot);
            facts.history = facts.history.max(if counts.is_empty() { 0.0 } else { 5.0 * longest });
        }
        (None, None) if from.literal.is_none() && to.literal.is_none() => {
            let facts = knowledge.edit(from.slot);
            facts.lead =
                facts.lead.max(if counts.is_empty() { 60.0_f64.max(longest.min(30.0 * DAY)) } else { 2.0 * longest });
        }
        _ => {}
    }
}
