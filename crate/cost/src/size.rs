//! Warehouse sizes. Each has twice the capacity and the credits of the one before.

use lagline_engine::{Error, Result};

/// As SHOW spells each size, then its other spellings without hyphens.
const SIZES: [(&str, &[&str]); 10] = [
    ("X-Small", &[]),
    ("Small", &[]),
    ("Medium", &[]),
    ("Large", &[]),
    ("X-Large", &[]),
    ("2X-Large", &["XXLARGE", "X2LARGE"]),
    ("3X-Large", &["XXXLARGE", "X3LARGE"]),
    ("4X-Large", &["X4LARGE"]),
    ("5X-Large", &["X5LARGE"]),
    ("6X-Large", &["X6LARGE"]),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(usize);

impl Size {
    pub const MEDIUM: Size = Size(2);
    pub const XXLARGE: Size = Size(5);
    pub const X4LARGE: Size = Size(7);

    /// Smallest first.
    pub fn all() -> impl Iterator<Item = Size> {
        (0..SIZES.len()).map(Size)
    }

    pub fn parse(text: &str) -> Result<Size> {
        let plain = |name: &str| name.replace('-', "").to_uppercase();
        let wanted = plain(text);
        let found = SIZES.iter().position(|(name, others)| plain(name) == wanted || others.contains(&wanted.as_str()));
        found.map(Size).ok_or_else(|| {
            Error::snowflake(format!("invalid type of property '{text}' for 'WAREHOUSE_SIZE'"))
                .with_hint(format!("Choose from {}.", SIZES.map(|(name, _)| format!("'{name}'")).join(", ")))
        })
    }

    pub fn name(self) -> &'static str {
        SIZES[self.0].0
    }

    /// In X-Smalls, which is also a first-generation warehouse's credits an hour.
    pub(crate) fn capacity(self) -> f64 {
        f64::from(1 << self.0)
    }
}
