//! Reads CSV by Snowflake's rules. No library has them: delimiters of several characters, escapes outside quotes,
//! blank lines that count, and an empty field that differs from an empty string.

use lagline_engine::{Error, Value};

use super::record::{Field, Parsed, RowError};
use crate::objects::stage::encoding::{INVALID, invalid_bytes};
use crate::objects::stage::format::Format;

pub(super) fn parse(text: &str, format: &Format) -> Parsed {
    let header: usize = text.split_inclusive('\n').take(format.count("SKIP_HEADER")).map(str::len).sum();
    let mut scanner = Scanner::new(text, header, format);
    let mut parsed = Parsed::default();
    while !scanner.rest().is_empty() {
        let start = scanner.position;
        if !(format.is("SKIP_BLANK_LINES") && scanner.take_record_end()) {
            parsed.add(start, scanner.record());
        }
    }
    parsed
}

struct Scanner<'a> {
    text: &'a str,
    position: usize,
    field_delimiter: Option<&'a str>,
    record_delimiter: Option<&'a str>,
    quote: Option<&'a str>,
    enclosed_escape: Option<&'a str>,
    bare_escape: Option<&'a str>,
    null_texts: &'a [Value],
    trims: bool,
    empty_is_null: bool,
    multi_line: bool,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, position: usize, format: &'a Format) -> Scanner<'a> {
        Scanner {
            text,
            position,
            field_delimiter: format.mark("FIELD_DELIMITER"),
            record_delimiter: format.mark("RECORD_DELIMITER").map(|mark| if mark == "\r\n" { "\n" } else { mark }),
            quote: format.mark("FIELD_OPTIONALLY_ENCLOSED_BY"),
            enclosed_escape: format.mark("ESCAPE"),
            bare_escape: format.mark("ESCAPE_UNENCLOSED_FIELD"),
            null_texts: format.null_texts(),
            trims: format.is("TRIM_SPACE"),
            empty_is_null: format.is("EMPTY_FIELD_AS_NULL"),
            multi_line: format.is("MULTI_LINE"),
        }
    }

    /// Reads to the record's end even after a flaw, so that the next one can load.
    fn record(&mut self) -> Result<Vec<Field>, RowError> {
        let mut fields = Vec::new();
        loop {
            let start = self.position;
            let value = self.field().map_err(|error| RowError { error, offset: start, column: Some(fields.len()) });
            fields.push(value.map(|value| Field { value, start }));
            if !self.take(self.field_delimiter) {
                self.take_record_end();
                return fields.into_iter().collect();
            }
        }
    }

    fn field(&mut self) -> Result<Value, Error> {
        self.skip_space();
        let start = self.position;
        let is_enclosed = self.take(self.quote);
        let mut text = if is_enclosed { self.enclosed()? } else { self.bare() };
        if self.trims && !is_enclosed {
            text.truncate(text.trim_end().len());
        }
        if text.contains(INVALID) {
            return Err(invalid_bytes());
        }
        let spellings = [Some(text.as_str()), Some(&self.text[start..self.position])];
        let is_listed = self.null_texts.iter().any(|null| spellings.contains(&null.as_text()));
        Ok(if is_listed || text.is_empty() && !is_enclosed && self.empty_is_null { Value::Null } else { text.into() })
    }

    fn bare(&mut self) -> String {
        let mut text = String::new();
        while !self.at_field_end() {
            if self.take(self.bare_escape) && !self.at_escapable() {
                text.extend(self.bare_escape);
            }
            text.extend(self.next_character());
        }
        text
    }

    fn enclosed(&mut self) -> Result<String, Error> {
        let (mut text, start) = (String::new(), self.position);
        loop {
            if self.enclosed_escape != self.quote && self.take(self.enclosed_escape) {
                if !self.at(self.enclosed_escape) && !self.at(self.quote) {
                    text.extend(self.enclosed_escape);
                }
            } else if self.take(self.quote) && !self.at(self.quote) {
                break;
            }
            if !self.multi_line && self.at(self.record_delimiter) || self.rest().is_empty() {
                // Only this line is lost: the lines after it were not meant as part of the field.
                self.position = start;
                self.bare();
                return Err(Error::snowflake("A field's opening quote is never closed."));
            }
            text.extend(self.next_character());
        }
        self.skip_space();
        match self.bare().chars().next() {
            Some(found) => Err(Error::snowflake(format!(
                "Found character '{found}' instead of a delimiter after a closing quote."
            ))),
            None => Ok(text),
        }
    }

    fn skip_space(&mut self) {
        while self.trims && !self.at_field_end() && self.rest().starts_with([' ', '\t']) {
            self.position += 1;
        }
    }

    fn at_escapable(&self) -> bool {
        !self.rest().is_empty() && self.at_field_end() || self.at(self.bare_escape) || self.at(self.quote)
    }

    fn at_field_end(&self) -> bool {
        self.rest().is_empty() || self.at(self.field_delimiter) || self.record_end().is_some()
    }

    /// A new line is logical: CRLF does for it too.
    fn record_end(&self) -> Option<&'a str> {
        let windows = Some("\r\n").filter(|_| self.record_delimiter == Some("\n"));
        [windows, self.record_delimiter].into_iter().find(|&mark| self.at(mark)).flatten()
    }

    fn take_record_end(&mut self) -> bool {
        self.take(self.record_end())
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn at(&self, mark: Option<&str>) -> bool {
        mark.is_some_and(|mark| self.rest().starts_with(mark))
    }

    fn take(&mut self, mark: Option<&str>) -> bool {
        let found = mark.filter(|_| self.at(mark));
        self.position += found.map_or(0, str::len);
        found.is_some()
    }

    fn next_character(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.position += character.len_utf8())
    }
}
