//! What a row kernel sees: one row's arguments, their types, and the context.

use std::any::Any;

use crate::{Context, DataType, Decimal, Error, Expr, ExprKind, Result, Value};

pub(crate) struct Call<'a, 'host> {
    pub values: &'a [Value],
    /// The call itself: its `data_type` is the result's.
    pub expr: &'a Expr,
    pub context: &'a mut Context<'host>,
    /// Lasts from row to row of one batch.
    pub(crate) memory: &'a mut Option<Box<dyn Any>>,
}

impl<'a> Call<'a, '_> {
    pub fn name(&self) -> &'static str {
        if let ExprKind::Call(function) = self.expr.kind { function.name() } else { "" }
    }

    pub fn argument_type(&self, index: usize) -> DataType {
        self.expr.arguments[index].data_type
    }

    pub fn text(&self, index: usize) -> Result<&'a str> {
        self.values.get(index).and_then(Value::as_text).ok_or_else(|| self.mistyped(index))
    }

    /// For an optional parameter.
    pub fn text_or(&self, index: usize, default: &'a str) -> Result<&'a str> {
        if index < self.values.len() { self.text(index) } else { Ok(default) }
    }

    pub fn sought(&self) -> Result<&'a str> {
        self.sought_or(" ")
    }

    /// What is sought in the first argument: a pattern, or a set of characters.
    /// Such a search can take as long as the product of the two lengths.
    pub fn sought_or(&self, default: &'a str) -> Result<&'a str> {
        const MAX_BYTE_PAIRS: u64 = 2_000_000_000;
        let sought = self.text_or(1, default)?;
        if self.text(0)?.len() as u64 * sought.len() as u64 > MAX_BYTE_PAIRS {
            let name = self.name();
            return Err(Error::limit(format!(
                "The product of the lengths that {name} compares may be {MAX_BYTE_PAIRS} at most."
            )));
        }
        Ok(sought)
    }

    pub fn number(&self, index: usize) -> Result<Decimal> {
        match self.values.get(index) {
            Some(Value::Number(number)) => Ok(*number),
            _ => Err(self.mistyped(index)),
        }
    }

    /// Saturates at the ends of 64 bits, which no count, position or date reaches.
    pub fn integer(&self, index: usize) -> Result<i64> {
        Ok(self.number(index)?.unscaled.clamp((-i64::MAX).into(), i64::MAX.into()) as i64)
    }

    /// For an optional parameter.
    pub fn integer_or(&self, index: usize, default: i64) -> Result<i64> {
        if index < self.values.len() { self.integer(index) } else { Ok(default) }
    }

    pub fn float(&self, index: usize) -> Result<f64> {
        match self.values.get(index) {
            Some(Value::Float(value)) => Ok(*value),
            _ => Err(self.mistyped(index)),
        }
    }

    pub fn boolean(&self, index: usize) -> Result<bool> {
        match self.values.get(index) {
            Some(Value::Boolean(value)) => Ok(*value),
            _ => Err(self.mistyped(index)),
        }
    }

    /// Those of a BINARY, or the UTF-8 of text.
    pub fn bytes(&self, index: usize) -> Result<&'a [u8]> {
        match self.values.get(index) {
            Some(Value::Binary(bytes)) => Ok(bytes),
            _ => self.text(index).map(str::as_bytes),
        }
    }

    /// What `prepare` makes of the arguments at `keys`, such as a compiled pattern. It is made again only when one of
    /// them differs from the row before. A kernel can keep one such thing.
    pub fn prepared<T: 'static>(&mut self, keys: &[usize], prepare: impl FnOnce() -> Result<T>) -> Result<&mut T> {
        let values = self.values;
        let key = || keys.iter().filter_map(|&index| values.get(index));
        let kept = self.memory.as_ref().and_then(|memory| memory.downcast_ref::<(Vec<Value>, T)>());
        if !kept.is_some_and(|(kept_key, _)| key().eq(kept_key)) {
            *self.memory = Some(Box::new((key().cloned().collect::<Vec<_>>(), prepare()?)));
        }
        let kept = self.memory.as_mut().and_then(|memory| memory.downcast_mut::<(Vec<Value>, T)>());
        kept.map(|(_, prepared)| prepared).ok_or_else(|| Error::internal("A kernel lost what it had prepared."))
    }

    /// The error for an argument that typing should have ruled out.
    pub fn mistyped(&self, index: usize) -> Error {
        Error::internal(format!("Argument {} of {} is not of the expected type.", index + 1, self.expr))
    }
}
