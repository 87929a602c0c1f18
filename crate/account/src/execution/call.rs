//! CALL, and the system procedures.

use std::rc::Rc;

use lagline_engine::{DataType, Error, Result, Value};
use lagline_planner::{Constant, place, resolve_name};
use lagline_syntax::{Argument, Call, Name, NameForm, ObjectKind, Query, Sourced, ast};

use super::read::with_reader;
use super::run::{Flow, Run, sleep};
use crate::api::{ActivityEvent, NoticeKind};
use crate::catalog::does_not_exist;
use crate::duration::{SECOND, unit_length};
use crate::execution::scripting::call_procedure;
use crate::journal::Journal;
use crate::objects::routine::choose_routine;
use crate::output::Output;
use crate::world::World;

const WAIT: &str = "SYSTEM$WAIT";

pub(super) fn run_call(world: &mut World, run: &mut Run, call: &Call) -> Result<Flow> {
    let at_name = |error: Error| error.at(place(call.name.span));
    if let Some(variable) =
        call.into.as_ref().filter(|it| run.session.locals.value(std::slice::from_ref(&it.text)).is_none())
    {
        return Err(Error::snowflake(format!("Bind variable :{} not set.", variable.text)).at(place(variable.span)));
    }
    let (name, arguments) = with_reader(world, run, |reader| {
        let arguments = call.arguments.iter().map(|argument| reader.evaluate(&argument.value));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        Ok((resolve_name(&call.name, reader)?, arguments))
    })?;
    let names = call.arguments.iter().map(|argument| argument.name.as_ref().map(|name| name.text.as_str()));
    let passed: Vec<_> = names.zip(arguments.iter().map(|argument| argument.data_type)).collect();
    let chosen = choose_routine(&world.objects, run.id, &run.session.namespace, ObjectKind::Procedure, &name, &passed)
        .map_err(at_name)?;
    match (chosen, name.as_slice()) {
        (Some(id), _) => call_procedure(world, run, id, &passed, &arguments),
        (_, [name]) if name.starts_with("SYSTEM$") => system_procedure(world, run, name, &arguments).map_err(at_name),
        (_, [database, _, ..]) if database == "SNOWFLAKE" => Err(at_name(unknown(&name.join(".")))),
        _ => Err(at_name(does_not_exist(ObjectKind::Procedure, &name))),
    }
}

fn system_procedure(world: &mut World, run: &mut Run, name: &str, arguments: &[Constant]) -> Result<Flow> {
    match name {
        WAIT => {
            let (millis, text) = wait_length(run, arguments)?;
            let output = Output::cell(name, DataType::VARCHAR, &text.into())?;
            let end = world.clock.time_after(millis)?;
            Ok(sleep(&mut world.clock, run, end, output))
        }
        "SYSTEM$SEND_EMAIL" => {
            send_email(&mut world.journal, world.clock.now(), arguments)?;
            Output::cell(name, DataType::Boolean, &true.into()).map(Flow::Done)
        }
        _ if name == "SYSTEM$LOG" || name.starts_with("SYSTEM$LOG_") => {
            let message = format!("{name} is accepted, but there is no event table here.");
            run.note(NoticeKind::Unenforced, message, Default::default(), None);
            Output::succeeded().map(Flow::Done)
        }
        _ => {
            let arguments = Vec::from_iter(arguments.iter().cloned().map(Into::into));
            let result =
                with_reader(world, run, |reader| reader.context_function(reader.namespace(), name, &arguments))?;
            let Constant { value, data_type } = result.ok_or_else(|| unknown(name))?;
            Output::cell(name, data_type, &value).map(Flow::Done)
        }
    }
}

/// Nothing is sent: the message becomes an event.
fn send_email(journal: &mut Journal, now: i64, arguments: &[Constant]) -> Result<()> {
    let texts: Option<Vec<_>> = arguments.iter().map(|argument| argument.value.as_text()).collect();
    let Some(&([_, recipients, subject, body] | [_, recipients, subject, body, _])) = texts.as_deref() else {
        let usage = "an integration, recipients, a subject, a body and optionally a MIME type";
        return Err(Error::snowflake(format!("SYSTEM$SEND_EMAIL takes {usage}, as text that is not NULL.")));
    };
    let [recipients, subject, body] = [recipients, subject, body].map(String::from);
    journal.announce(ActivityEvent::Notification { time: now, recipients, subject, body });
    Ok(())
}

fn unknown(name: &str) -> Error {
    Error::unsupported(format_args!("The procedure {name}"))
}

/// `SELECT SYSTEM$WAIT(...)`, with nothing around the call, is the same as CALL.
pub(super) fn selected_wait(query: &Query) -> Option<Call> {
    let ast::SetExpr::Select(select) = &*query.tree.body else { return None };
    let [ast::SelectItem::UnnamedExpr(ast::Expr::Function(function))] = select.projection.as_slice() else {
        return None;
    };
    let name =
        Name::from_object_name(&function.name).ok().filter(|name| name.form == NameForm::Parts(vec![WAIT.into()]))?;
    let is_bare = select.from.is_empty() && select.selection.is_none() && query.tree.limit_clause.is_none();
    let (ast::FunctionArguments::List(list), true) = (&function.args, is_bare) else { return None };
    let argument = |argument: &ast::FunctionArg| {
        let ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(value)) = argument else { return None };
        Some(Argument { name: None, value: Sourced { tree: Rc::new(value.clone()), source: query.source.clone() } })
    };
    Some(Call { name, arguments: list.args.iter().map(argument).collect::<Option<_>>()?, into: None })
}

/// How long SYSTEM$WAIT waits, and what it answers.
fn wait_length(run: &Run, arguments: &[Constant]) -> Result<(i64, String)> {
    let usage = || {
        Error::snowflake("SYSTEM$WAIT takes an amount that is not negative and, optionally, a unit.")
            .with_hint("The units are DAYS, HOURS, MINUTES, SECONDS, MILLISECONDS, MICROSECONDS and NANOSECONDS.")
    };
    let (amount, unit) = match arguments {
        [amount] => (amount, "seconds".into()),
        [amount, unit] => (amount, unit.value.as_text().ok_or_else(usage)?.to_lowercase()),
        _ => return Err(usage()),
    };
    let amount = lagline_engine::cast_value(&amount.value, amount.data_type, DataType::INTEGER, &run.session.settings)?;
    let amount = Value::as_integer(&amount).filter(|&amount| amount >= 0).ok_or_else(usage)?;
    let millis = match unit.as_str() {
        "microseconds" => amount / i128::from(SECOND),
        "nanoseconds" => amount / i128::from(SECOND * SECOND),
        _ => amount.saturating_mul(unit_length(&unit).ok_or_else(usage)?.into()),
    };
    Ok((millis.try_into().unwrap_or(i64::MAX), format!("waited {amount} {unit}")))
}
