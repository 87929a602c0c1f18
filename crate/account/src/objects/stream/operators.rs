//! The operator state that a stream on a view keeps between reads.

use std::cell::RefCell;
use std::rc::Rc;

use lagline_engine::{Dataflow, Plan, Settings};

use super::{Stream, Versions};

/// A stream's operators where its last read started, so that the next costs no more than the changes since.
#[derive(Default)]
pub struct OperatorCache(RefCell<Option<CachedOperators>>);

/// They are only a cache, so a copy starts without them.
impl Clone for OperatorCache {
    fn clone(&self) -> OperatorCache {
        OperatorCache::default()
    }
}

pub struct CachedOperators {
    pub dataflow: Dataflow,
    pub at: Versions,
    // Their state holds only while these do.
    pub plan: Plan,
    pub epoch: u64,
    pub settings: Rc<Settings>,
}

impl Stream {
    pub(crate) fn take_operators(&self) -> Option<CachedOperators> {
        self.operators.0.take()
    }

    pub(crate) fn keep_operators(&self, kept: CachedOperators) {
        self.operators.0.replace(Some(kept));
    }
}
