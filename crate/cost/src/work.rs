//! The work of a statement or a refresh, and what each operator adds to it.
//!
//! The rates are nanoseconds on a first-generation X-Small, at the default `rowsPerSecond`. Those of scans, joins and
//! groups were fitted to timings measured on Snowflake, and the sum of sorting and writing to one refresh history.

use std::ops::{Add, AddAssign};

const SCAN_VALUE: f64 = 1.0;
const SCAN_STORED_BYTE: f64 = 0.2;
const CALL: f64 = 1.0;
const CALL_TEXT_BYTE: f64 = 0.25;
const LOOKUP: f64 = 4.0;
const LOOKUP_KEY: f64 = 1.5;
const ACCUMULATE: f64 = 0.5;
const COMPARISON: f64 = 3.0;
/// Moving a byte that no processor cache holds.
const UNCACHED_BYTE: f64 = 0.5;
pub(crate) const SPILLED_BYTE: f64 = 5.0;
const WRITE_VALUE: f64 = 12.0;
const WRITE_BYTE: f64 = 3.0;

/// Half of the lookups in a hash table of this size miss the caches.
const CACHE_BYTES: f64 = 32e6;
const ENTRY_OVERHEAD_BYTES: f64 = 16.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Scanning,
    Computing,
    Joining,
    Grouping,
    Sorting,
    Writing,
}

#[derive(Clone, Copy, Default)]
pub struct Work {
    /// By activity.
    pub(crate) nanos: [f64; 6],
    /// The part of those that no measurement covers.
    pub(crate) extrapolated: f64,
    /// The bytes that its largest operator holds at once.
    pub(crate) held: f64,
    /// The bytes that go through that memory, and so to disk as far as it does not fit.
    pub(crate) passed: f64,
}

impl Work {
    fn of(activity: Activity, nanos: f64) -> Work {
        let mut work = Work::default();
        work.nanos[activity as usize] = nanos;
        work
    }

    pub(crate) fn scanning(rows: f64, values: usize, stored_bytes: f64) -> Work {
        Work::of(Activity::Scanning, rows * (values as f64 * SCAN_VALUE + stored_bytes * SCAN_STORED_BYTE))
    }

    pub(crate) fn computing(rows: f64, calls: f64, text_bytes: f64) -> Work {
        Work::of(Activity::Computing, rows * (calls * CALL + text_bytes * CALL_TEXT_BYTE))
    }

    /// Looks rows up in a hash table of so many entries, each of `width` bytes.
    pub(crate) fn hashing(activity: Activity, rows: f64, keys: usize, entries: f64, width: f64) -> Work {
        let width = width + ENTRY_OVERHEAD_BYTES;
        let held = entries * width;
        let missed = width * UNCACHED_BYTE * held / (held + CACHE_BYTES);
        Work { held, passed: rows * width, ..Work::of(activity, rows * (LOOKUP + keys as f64 * LOOKUP_KEY + missed)) }
    }

    pub(crate) fn accumulating(rows: f64, calls: usize) -> Work {
        Work::of(Activity::Grouping, rows * calls as f64 * ACCUMULATE)
    }

    /// Sorts rows in runs of `run` rows each, such as the partitions of a window.
    pub(crate) fn sorting(rows: f64, run: f64, width: f64) -> Work {
        let nanos = rows * (run.max(2.0).log2() * COMPARISON + width * UNCACHED_BYTE);
        Work { held: rows * width, passed: rows * width, ..Work::of(Activity::Sorting, nanos) }
    }

    pub(crate) fn writing(rows: f64, values: usize, width: f64) -> Work {
        Work::of(Activity::Writing, rows * (values as f64 * WRITE_VALUE + width * WRITE_BYTE))
    }

    /// Reading values from files, which is taken to cost as much as writing them.
    pub fn parsing(values: f64) -> Work {
        Work::of(Activity::Scanning, values * WRITE_VALUE).unmeasured()
    }

    pub(crate) fn total(&self) -> f64 {
        self.nanos.iter().sum()
    }

    pub(crate) fn unmeasured(self) -> Work {
        Work { extrapolated: self.total(), ..self }
    }

    /// The same work on a share of the rows.
    pub fn times(self, share: f64) -> Work {
        self.pruned(share, share)
    }

    /// The same work when one share of the rows is scanned, and another goes on from there.
    pub(crate) fn pruned(self, scanned: f64, kept: f64) -> Work {
        let mut nanos = self.nanos.map(|nanos| nanos * kept);
        nanos[Activity::Scanning as usize] = self.nanos[Activity::Scanning as usize] * scanned;
        let extrapolated = self.extrapolated * nanos.iter().sum::<f64>() / self.total().max(1.0);
        Work { nanos, extrapolated, held: self.held * kept, passed: self.passed * kept }
    }
}

impl Add for Work {
    type Output = Work;

    fn add(self, other: Work) -> Work {
        let held = self.held.max(other.held);
        Work {
            nanos: std::array::from_fn(|index| self.nanos[index] + other.nanos[index]),
            extrapolated: self.extrapolated + other.extrapolated,
            held,
            passed: (self.passed * self.held + other.passed * other.held) / held.max(1.0),
        }
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        *self = *self + other;
    }
}
