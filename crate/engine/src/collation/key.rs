//! A text's key under a collation: another text, whose code points compare as the collation would have it.
//!
//! A locale follows the Unicode Collation Algorithm for ASCII and for accented letters. Letters decide first, then
//! accents, then case. Other characters sort by code point, signs before the digits and letters after the Latin ones.

use std::ops::Range;

use super::Collation;
use super::letters::{self, Tailoring};

/// In the order in which they sort. A character that is not here sorts at the `¤` or at the `Ω`.
const ORDER: &str = "\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%¤`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyzΩ";
const PUNCTUATION: usize = 29;
const END_OF_LEVEL: char = '\u{1}';
const NO_ACCENT: char = '\u{2}';

/// A collation, ready for many texts.
pub struct Rules {
    collation: Collation,
    /// Absent where code points compare.
    tailoring: Option<Tailoring>,
    trims: [bool; 2],
    converts: Option<fn(&str) -> String>,
    sees_accents: bool,
    sees_case: bool,
    sees_punctuation: bool,
    upper_first: bool,
}

/// One letter with its accents.
struct Element {
    /// In the text.
    bytes: Range<usize>,
    base: char,
    /// Among the letters that a language puts after `base`.
    rank: u32,
    marks: Vec<char>,
    is_upper: bool,
    is_variant: bool,
}

impl Rules {
    pub fn new(collation: Collation) -> Rules {
        let has = |specifier| collation.has(specifier);
        let language = collation.locale().get(..2).unwrap_or_default();
        Rules {
            collation,
            tailoring: letters::tailoring(language).filter(|_| collation.is_linguistic()),
            trims: ["ltrim", "rtrim"].map(|side| has(side) || has("trim")),
            converts: has("upper").then_some(str::to_uppercase as _).or(has("lower").then_some(str::to_lowercase as _)),
            sees_accents: !has("ai"),
            sees_case: !has("ci"),
            sees_punctuation: !has("pi"),
            upper_first: has("fu"),
        }
    }

    pub fn key(&self, text: &str) -> String {
        let text = &text[self.trimmed(text)];
        match self.tailoring {
            Some(tailoring) => self.key_of(&self.elements(text, 0, tailoring)),
            None => self.converted(text),
        }
    }

    /// The places of `sought` in `text`, which may overlap. Each starts and ends with a whole letter.
    pub fn find(&self, text: &str, sought: &str) -> Vec<Range<usize>> {
        let (held, sought) = (self.units(text), self.units(sought));
        let matches =
            |run: &&[(Range<usize>, String)]| run.iter().map(|unit| &unit.1).eq(sought.iter().map(|unit| &unit.1));
        let runs = held.windows(sought.len().max(1)).filter(matches);
        runs.map(|run| run[0].0.start..run[run.len() - 1].0.end).collect()
    }

    fn units(&self, text: &str) -> Vec<(Range<usize>, String)> {
        let Range { start, end } = self.trimmed(text);
        let Some(tailoring) = self.tailoring else {
            let place = |(offset, character): (usize, char)| start + offset..start + offset + character.len_utf8();
            let converted = |bytes: Range<usize>| {
                Vec::from_iter(self.converted(&text[bytes.clone()]).chars().map(|it| (bytes.clone(), it.into())))
            };
            return text[start..end].char_indices().map(place).flat_map(converted).collect();
        };
        let elements = self.elements(&text[start..end], start, tailoring);
        elements.chunks(1).map(|element| (element[0].bytes.clone(), self.key_of(element))).collect()
    }

    fn trimmed(&self, text: &str) -> Range<usize> {
        let end = if self.trims[1] { text.trim_end_matches(' ').len() } else { text.len() };
        let kept = if self.trims[0] { text[..end].trim_start_matches(' ').len() } else { end };
        end - kept..end
    }

    fn converted(&self, text: &str) -> String {
        self.converts.map_or_else(|| text.into(), |convert| convert(text))
    }

    /// `text` starts `offset` bytes into the one that places are wanted in.
    fn elements(&self, text: &str, offset: usize, tailoring: Tailoring) -> Vec<Element> {
        let mut elements: Vec<Element> = Vec::with_capacity(text.len());
        for (start, character) in text.char_indices() {
            let bytes = offset + start..offset + start + character.len_utf8();
            let is_upper = character.is_uppercase() && self.converts.is_none();
            for small in character.to_lowercase() {
                add_elements(small, bytes.clone(), is_upper, &mut elements);
            }
        }
        for element in &mut elements {
            let own =
                tailoring.iter().find(|letter| element.base == letter.0 && element.marks.first() == Some(&letter.1));
            if let Some(&(_, _, after, rank)) = own {
                (element.base, element.rank) = (after, rank);
                element.marks.remove(0);
            }
        }
        elements.retain(|element| self.sees_punctuation || !is_punctuation(element.base));
        elements
    }

    fn key_of(&self, elements: &[Element]) -> String {
        let weight = |weight: u32| char::from_u32(3 + weight).unwrap_or(NO_ACCENT);
        let mut key = String::new();
        for Element { base, rank, .. } in elements {
            let known = ORDER.chars().position(|known| known == *base && known.is_ascii());
            let other = || ORDER.chars().position(|known| known == if base.is_alphanumeric() { 'Ω' } else { '¤' });
            key.push(weight(4 * known.or_else(other).unwrap_or(0) as u32 + rank));
            key.extend(known.is_none().then_some(base));
        }
        key.push(END_OF_LEVEL);
        if self.sees_accents {
            let mut add = |element: &Element| {
                key.push(NO_ACCENT);
                key.extend(element.marks.iter().map(|&mark| weight(letters::mark_rank(mark))));
            };
            // Canadian French compares accents from the end of the text.
            if self.collation.locale() == "frca" {
                elements.iter().rev().for_each(&mut add)
            } else {
                elements.iter().for_each(add)
            }
        }
        key.push(END_OF_LEVEL);
        if self.sees_case {
            let case = |it: &Element| {
                2 * u32::from(it.is_upper != self.upper_first) + u32::from(it.is_variant && self.sees_accents)
            };
            key.extend(elements.iter().map(case).map(weight));
        }
        key
    }
}

fn add_elements(small: char, bytes: Range<usize>, is_upper: bool, elements: &mut Vec<Element>) {
    let element =
        |base, is_variant| Element { bytes: bytes.clone(), base, rank: 0, marks: Vec::new(), is_upper, is_variant };
    if let Some((base, mark)) = letters::take_mark(small) {
        add_elements(base, bytes.clone(), is_upper, elements);
        add_elements(mark, bytes, is_upper, elements);
    } else if let Some(last) = elements.last_mut().filter(|_| letters::is_mark(small)) {
        last.marks.push(small);
        last.bytes.end = bytes.end;
    } else if let 'æ' | 'œ' = small {
        // They differ from their two letters as an accent does.
        let first = element(if small == 'æ' { 'a' } else { 'o' }, false);
        elements.extend([Element { marks: vec!['\u{361}'], ..first }, element('e', false)]);
    } else if let Some(plain) = letters::plain_form(small) {
        elements.extend(plain.into_iter().flatten().map(|base| element(base, true)));
    } else if !is_ignorable(small) {
        elements.push(element(small, false));
    }
}

fn is_ignorable(character: char) -> bool {
    character.is_control() && !character.is_whitespace()
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}')
}

/// White space counts too.
fn is_punctuation(character: char) -> bool {
    ORDER[..PUNCTUATION].contains(character)
        || matches!(character, '¡' | '¿' | '«' | '»' | '·' | '\u{2010}'..='\u{2027}')
}
