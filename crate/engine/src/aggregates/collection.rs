//! Aggregates that need all of a group's values, in order.

use std::collections::{BTreeMap, BTreeSet};

use super::{Accumulator, Input, Member, Sign};
use crate::keys::{Group, sort_key_of};
use crate::plan::AggregateCall;
use crate::{Result, Value};

pub type Values<'a, 'b> = &'a mut dyn Iterator<Item = &'b Value>;
/// Makes the result from a group's values of the first argument.
pub type Finish = fn(&AggregateCall, Values) -> Result<Value>;

/// One tree for all groups, since most groups are too small to fill a node of their own.
struct Collection {
    values: BTreeMap<(Group, Box<[u8]>), Value>,
    call: AggregateCall,
    finish: Finish,
    rows_read: u64,
}

pub fn start(call: &AggregateCall, finish: Finish) -> Box<dyn Accumulator> {
    Box::new(Collection { values: BTreeMap::new(), call: call.clone(), finish, rows_read: 0 })
}

impl Accumulator for Collection {
    fn grow(&mut self, _: usize) {}

    fn update(&mut self, input: &Input, members: &[Member], sign: Sign) {
        for (row, group) in input.counted(members) {
            let key = (group as Group, input.ranks.get(row as u32).into());
            match sign {
                Sign::Add => self.values.insert(key, input.arguments[0].value(row)),
                Sign::Remove => self.values.remove(&key),
            };
        }
    }

    fn value(&mut self, group: Group) -> Result<Value> {
        let values = self.values.range((group, Box::default())..(group + 1, Box::default())).map(|(_, value)| value);
        self.rows_read = 0;
        let values = values.inspect(|_| self.rows_read += 1);
        let mut seen = BTreeSet::new();
        let mut is_new = |value: &Value| seen.insert(sort_key_of(&value.as_compared(self.call.arguments[0].data_type)));
        (self.finish)(&self.call, &mut values.filter(|value| !self.call.distinct || is_new(value)))
    }

    fn rows_read(&self) -> u64 {
        self.rows_read
    }
}
