//! Failures and slow-downs that the host injects.

use lagline_engine::{Error, Result};
use lagline_syntax::ObjectKind;

use crate::Account;
use crate::api::Fault;
use crate::catalog::ObjectId;
use crate::duration::DAY;

const MAX_DELAY: i64 = 365 * DAY;

/// What a fault does to one refresh or run.
#[derive(Clone, Default)]
pub struct Mishap {
    pub error: Option<Error>,
    pub delay: i64,
}

impl Account {
    pub(crate) fn inject(&mut self, name: &str, fault: Option<Fault>) -> Result<()> {
        let id = self.find_by_text(name, ObjectKind::DynamicTable).or_else(|error| {
            self.find_by_text(name.strip_prefix(crate::task::NODE_PREFIX).unwrap_or(name), ObjectKind::Task)
                .map_err(|_| error)
        })?;
        match fault.filter(|fault| fault.times != Some(0)) {
            Some(Fault { fail: None, delay: None, .. }) => {
                return Err(Error::usage("A fault needs `fail` or `delay`."));
            }
            Some(Fault { delay: Some(delay), .. }) if !(0..=MAX_DELAY).contains(&delay) => {
                return Err(Error::limit("A fault's delay must be between zero and a year."));
            }
            Some(fault) => self.faults.insert(id, fault),
            None => self.faults.remove(&id),
        };
        Ok(())
    }

    /// Uses up one occurrence of the object's fault, if it has one.
    pub(crate) fn take_mishap(&mut self, id: ObjectId) -> Mishap {
        let Some(fault) = self.faults.get_mut(&id) else { return Mishap::default() };
        let mishap = Mishap { error: fault.fail.clone().map(Error::snowflake), delay: fault.delay.unwrap_or(0) };
        fault.times = fault.times.map(|times| times - 1);
        if fault.times == Some(0) {
            self.faults.remove(&id);
        }
        mishap
    }
}
