//! Procedures and functions.

use std::rc::Rc;

use super::Grammar;
use crate::error::Result;
use crate::lexer::Kind;
use crate::{DataType, ObjectKind, Parameter, Property, Returns, Routine, RoutineBody, Span};

impl Grammar {
    pub(super) fn routine(&mut self, options: &mut Vec<Property>) -> Result<Rc<Routine>> {
        let parameters = self.tuple_or_empty(Self::parameter)?;
        options.extend(self.options()?);
        self.expect("RETURNS")?;
        let returns = if self.eat("TABLE") {
            Returns::Table(self.tuple_or_empty(|grammar| Ok((grammar.identifier()?, grammar.data_type()?)))?)
        } else {
            Returns::Value(self.data_type()?)
        };
        // Snowflake does not enforce this on what a routine returns.
        self.eat("NOT NULL|NULL");
        options.extend(self.options()?);
        let has_staged_code = options.iter().any(|option| option.name.text == "HANDLER") && !self.at("AS");
        let body = if has_staged_code { None } else { Some(self.routine_body()?) };
        Ok(Rc::new(Routine { parameters, returns, body }))
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let name = self.identifier()?;
        let is_output = self.take("IN|INPUT|OUT|OUTPUT").is_some_and(|word| word.starts_with("OUT"));
        self.refuse("A parameter of type", "TABLE")?;
        Ok(Parameter {
            name,
            is_output,
            data_type: self.data_type()?,
            default: self.after("DEFAULT", Self::expression)?,
        })
    }

    fn routine_body(&mut self) -> Result<RoutineBody> {
        self.expect("AS")?;
        if self.at_block() {
            return self.statement().map(RoutineBody::Block);
        }
        let quote = if self.tokens.text(self.position).starts_with('$') { 2 } else { 1 };
        let literal = self.tokens.span(self.position);
        let text = self.token(Kind::String, "a body between $$ and $$, or a BEGIN ... END block")?;
        Ok(RoutineBody::Text { text, span: Span::new(literal.start + quote, literal.end - quote) })
    }

    /// The argument types after the name of a procedure or function.
    pub(super) fn signature(&mut self, kind: ObjectKind) -> Result<Option<Vec<DataType>>> {
        let is_routine = matches!(kind, ObjectKind::Procedure | ObjectKind::Function);
        is_routine.then(|| self.tuple_or_empty(Self::data_type)).transpose()
    }
}
