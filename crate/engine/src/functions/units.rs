//! Text as characters, or BINARY as bytes, so that one kernel serves both.

use super::Call;
use super::coercion::convert;
use crate::{Code, DataType, Error, Expr, Result, Value};

#[derive(Clone, Copy)]
pub(super) struct Units<'a> {
    pub bytes: &'a [u8],
    is_text: bool,
}

impl<'a> Units<'a> {
    pub fn of(call: &Call<'a, '_>, index: usize) -> Result<Units<'a>> {
        Ok(Units { bytes: call.bytes(index)?, is_text: matches!(call.values[index], Value::Text(_)) })
    }

    /// Other bytes, of the same kind.
    pub fn like(self, bytes: &[u8]) -> Units<'_> {
        Units { bytes, is_text: self.is_text }
    }

    pub fn value(self) -> Result<Value> {
        if !self.is_text {
            return Ok(Value::Binary(self.bytes.into()));
        }
        str::from_utf8(self.bytes).map(Value::from).map_err(|_| Error::internal("Text was cut inside a character."))
    }

    pub fn count(self) -> i64 {
        self.starts().count() as i64
    }

    pub fn take(self, count: i64) -> Units<'a> {
        self.like(&self.bytes[..self.offset(count)])
    }

    pub fn skip(self, count: i64) -> Units<'a> {
        self.like(&self.bytes[self.offset(count)..])
    }

    /// How many units stand before the first `needle`.
    pub fn find(self, needle: &[u8]) -> Option<i64> {
        memchr::memmem::find(self.bytes, needle).map(|offset| self.like(&self.bytes[..offset]).count())
    }

    fn offset(self, count: i64) -> usize {
        let within = usize::try_from(count.max(0)).ok().filter(|&count| count < self.bytes.len());
        within.and_then(|count| self.starts().nth(count)).unwrap_or(self.bytes.len())
    }

    fn starts(self) -> impl Iterator<Item = usize> {
        let continues_character = move |offset: usize| self.is_text && self.bytes[offset] & 0xc0 == 0x80;
        (0..self.bytes.len()).filter(move |&offset| !continues_character(offset))
    }
}

/// VARCHAR or BINARY, whichever the arguments are. They may not be mixed, but a NULL goes with either.
pub(super) fn text_or_binary(arguments: &mut [Expr]) -> Result<DataType> {
    if !arguments.iter().any(|argument| matches!(argument.data_type, DataType::Binary { .. })) {
        return Ok(DataType::VARCHAR);
    }
    for text in arguments.iter_mut().filter(|argument| matches!(argument.data_type, DataType::Varchar { .. })) {
        if text.as_literal() != Some(&Value::Null) {
            return Err(Error::snowflake("Invalid argument types: VARCHAR and BINARY cannot be mixed.").at(text.span));
        }
        convert(text, DataType::BINARY)?;
    }
    Ok(DataType::BINARY)
}

/// To be called before a result of `length` is built.
pub(super) fn check_length(length: i64) -> Result<()> {
    if length > DataType::MAX_LENGTH.into() {
        let message = format!("A string of length {length} is too long: the most is {}.", DataType::MAX_LENGTH);
        return Err(Error::coded(Code::STRING_TOO_LONG, message));
    }
    if length > DataType::DEFAULT_LENGTH.into() {
        return Err(Error::limit(format!(
            "A computed string may have a length of {} at most.",
            DataType::DEFAULT_LENGTH
        )));
    }
    Ok(())
}
