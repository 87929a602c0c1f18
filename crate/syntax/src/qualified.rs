//! Names as they are stored, and the one way to write them back as SQL.

use std::fmt;
use std::ops::Deref;

use crate::is_reserved;

/// The folded parts of an object's name, outermost first. It displays as it must be typed.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QualifiedName(Vec<String>);

/// One part of a name as it must be typed.
pub fn quote(part: &str) -> String {
    let plain = part.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && part.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_' || c == '$');
    if plain && !is_reserved(part) { part.into() } else { format!("\"{}\"", part.replace('"', "\"\"")) }
}

impl QualifiedName {
    pub fn into_parts(self) -> Vec<String> {
        self.0
    }
}

impl fmt::Display for QualifiedName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.iter().map(|part| quote(part))).join("."))
    }
}

impl Deref for QualifiedName {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl From<Vec<String>> for QualifiedName {
    fn from(parts: Vec<String>) -> QualifiedName {
        QualifiedName(parts)
    }
}

impl From<&[String]> for QualifiedName {
    fn from(parts: &[String]) -> QualifiedName {
        QualifiedName(parts.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_name;

    #[test]
    fn what_it_displays_reads_back_as_the_same_name() {
        for part in ["ORDERS", "orders", "MY TABLE", "A.B", "SAY \"HI\"", "1ST", "$1", "SELECT", "É"] {
            let name = QualifiedName::from(vec!["DB".into(), part.to_string()]);
            assert_eq!(parse_name(&name.to_string()).unwrap(), *name, "{name}");
        }
        assert_eq!(quote("A_1$"), "A_1$");
    }
}
