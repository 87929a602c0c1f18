//! The parts of a plan that are computed once, however many operators read them.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Mode, Operator, Stage, map_sides};
use crate::plan::Node;
use crate::{Batch, Context, Delta, Error, Plan, Result};

/// Each part's change in this step, from when it is computed until its last reader has run.
pub type Parts = Rc<RefCell<Vec<Option<Delta>>>>;

/// Steps the parts in a loop, so that a long chain of them needs no more stack than one.
pub struct With {
    parts: Parts,
    /// For each input, the parts that no later one reads.
    finishes: Vec<Vec<usize>>,
}

impl With {
    pub fn new(plan: &Plan, parts: Parts) -> With {
        let mut is_read = vec![false; plan.inputs.len()];
        let mut finishes = vec![Vec::new(); plan.inputs.len()];
        for (input, finished) in plan.inputs.iter().zip(&mut finishes).rev() {
            let mut pending = vec![input];
            while let Some(plan) = pending.pop() {
                if let Node::Shared { part, .. } = plan.node
                    && !std::mem::replace(&mut is_read[part], true)
                {
                    finished.push(part);
                }
                pending.extend(&plan.inputs);
            }
        }
        With { parts, finishes }
    }
}

impl Operator for With {
    fn step(&mut self, inputs: &mut [Stage], context: &mut Context) -> Result<Delta> {
        for (input, finished) in inputs.iter_mut().zip(&self.finishes) {
            let delta = input.step(context)?;
            let mut parts = self.parts.borrow_mut();
            finished.iter().for_each(|&part| parts[part] = None);
            parts.push(Some(delta));
        }
        self.parts.take().pop().flatten().ok_or_else(|| Error::internal("A plan has only shared parts."))
    }
}

/// The part's own change. Rows keep their ids.
pub struct Shared {
    pub parts: Parts,
    pub part: usize,
    pub columns: Vec<usize>,
    pub mode: Mode,
}

impl Operator for Shared {
    fn step(&mut self, _: &mut [Stage], _: &mut Context) -> Result<Delta> {
        let parts = self.parts.borrow();
        let Some(Some(delta)) = parts.get(self.part) else {
            return Err(Error::internal("A shared part was read before it was computed."));
        };
        map_sides(delta, |batch| {
            Ok(Batch { ids: batch.ids.clone().filter(|_| self.mode.with_ids), ..batch.project(&self.columns) })
        })
    }
}
