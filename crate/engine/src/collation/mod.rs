//! Collations: how a text is compared, as a part of its type.

mod key;
mod letters;

use std::fmt;

pub(crate) use key::Rules;

use crate::{Error, Result};

/// A specification may have one word of each group.
const SPECIFIERS: [&[&str]; 6] =
    [&["cs", "ci"], &["as", "ai"], &["ps", "pi"], &["fl", "fu"], &["upper", "lower"], &["trim", "ltrim", "rtrim"]];

/// A specification such as `en_us-ci`, packed so that a type stays small and can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collation {
    /// The language and the country, or `utf8` or `bin`, padded with zeros.
    locale: [u8; 4],
    /// Four bits for each specifier in turn: its place among all of them, from 1.
    specifiers: [u8; 3],
}

impl Collation {
    /// Code points compare as they are, and any other collation takes precedence.
    pub const NONE: Collation = Collation { locale: [0; 4], specifiers: [0; 3] };

    pub fn parse(written: &str) -> Result<Collation> {
        let mut collation = Collation::NONE;
        let text = written.to_ascii_lowercase();
        let invalid = || Error::snowflake(format!("Unknown collation specification '{written}'."));
        let mut words = text.split_terminator('-').peekable();
        if let Some(locale) = words.next_if(|word| !all_specifiers().any(|known| known == *word)) {
            let packed = packed_locale(locale).ok_or_else(invalid)??;
            collation.locale[..packed.len()].copy_from_slice(packed.as_bytes());
        }
        for (place, word) in words.enumerate() {
            let group = SPECIFIERS.iter().find(|group| group.contains(&word)).ok_or_else(invalid)?;
            if group.iter().any(|rival| collation.has(rival)) {
                return Err(invalid());
            }
            let number = all_specifiers().take_while(|known| *known != word).count() as u8 + 1;
            collation.specifiers[place / 2] |= number << (place % 2 * 4);
        }
        if collation.is_binary() && collation.has_linguistic_specifier() {
            return Err(Error::unsupported(format_args!("The collation '{written}'")));
        }
        Ok(collation)
    }

    pub fn is_some(self) -> bool {
        self != Collation::NONE
    }

    pub(crate) fn has(self, specifier: &str) -> bool {
        self.specifiers().any(|own| own == specifier)
    }

    /// Whether it follows the Unicode Collation Algorithm, rather than the code points.
    pub(crate) fn is_linguistic(self) -> bool {
        self.has_linguistic_specifier() || !self.locale().is_empty() && !self.is_binary()
    }

    fn has_linguistic_specifier(self) -> bool {
        self.specifiers().any(|specifier| specifier.len() == 2)
    }

    fn is_binary(self) -> bool {
        matches!(self.locale(), "utf8" | "bin")
    }

    fn locale(&self) -> &str {
        str::from_utf8(&self.locale).unwrap_or_default().trim_end_matches('\0')
    }

    fn specifiers(self) -> impl Iterator<Item = &'static str> {
        let numbers = self.specifiers.into_iter().flat_map(|pair| [pair & 15, pair >> 4]);
        numbers.filter_map(|number| all_specifiers().nth(usize::from(number).checked_sub(1)?))
    }
}

fn all_specifiers() -> impl Iterator<Item = &'static str> {
    SPECIFIERS.into_iter().flatten().copied()
}

/// `None` if the word is no locale.
fn packed_locale(locale: &str) -> Option<Result<String>> {
    if matches!(locale, "utf8" | "bin") {
        return Some(Ok(locale.into()));
    }
    let (language, country) = locale.split_once('_').unwrap_or((locale, ""));
    if !(2..=3).contains(&language.len()) || !language.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return None;
    }
    let is_known =
        letters::tailoring(language).is_some() && matches!(country.as_bytes(), [] | [b'a'..=b'z', b'a'..=b'z']);
    Some(
        is_known
            .then(|| [language, country].concat())
            .ok_or_else(|| Error::unsupported(format_args!("The locale '{locale}'"))),
    )
}

/// The specification, in lower case.
impl fmt::Display for Collation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut locale = self.locale().to_string();
        if locale.len() == 4 && !self.is_binary() {
            locale.insert(2, '_');
        }
        let words = Some(&*locale)
            .filter(|locale| !locale.is_empty())
            .into_iter()
            .chain(self.specifiers().map(|it| it as &str));
        f.write_str(&Vec::from_iter(words).join("-"))
    }
}
