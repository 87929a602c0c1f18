//! Requests to the host's handlers. While one is open the account stands still, so no virtual time passes.

use lagline_engine::{Column, DataType, Error, ErrorKind, Result, Settings, Value, cast_value, json};
use lagline_planner::Constant;

use super::request::Request;
use super::run::{Flow, Frame, Outcome, Run};
use crate::api::{HandlerCall, HandlerReply, HandlerRequest, HandlerRequestKind, StatementResult, StatementSummary};
use crate::catalog::Catalog;
use crate::execution::scripting::{RETURNED, STATEMENT_COST, execute_text};
use crate::id::ObjectId;
use crate::journal::Journal;
use crate::objects::Objects;
use crate::objects::routine::Returns;
use crate::output::Output;
use crate::session::{Answer, Question};

/// A procedure whose handler is under way.
#[derive(Clone)]
pub struct HostedCall {
    procedure: ObjectId,
    /// The number of the request that started it.
    call: u32,
    returns: DataType,
}

/// Gives the run the host's reply to its request.
pub fn receive_reply(objects: &Objects, run: &mut Run, reply: HandlerReply) {
    match run.question.take() {
        Some(question) => store_answer(objects, run, question, reply),
        None => run.reply = Some(reply),
    }
}

/// `call` names the procedure's call that is resumed. Gives the request's number.
fn ask_handler(
    catalog: &Catalog,
    journal: &mut Journal,
    run: &mut Run,
    kind: HandlerRequestKind,
    routine: ObjectId,
    call: Option<u32>,
    rows: Result<Output>,
) -> u32 {
    let number = journal.next_handler_request();
    let error = rows.as_ref().err().map(Into::into);
    let Output { fields, batch } = rows.unwrap_or_default();
    let columns = fields.iter().map(Into::into).collect();
    let summary =
        StatementSummary { sql: String::new(), span: Default::default(), columns, notices: Vec::new(), error };
    let name = catalog.full_name(routine);
    let about = HandlerCall { number, kind, name, call: call.unwrap_or(number), rows: batch.rows };
    let result = StatementResult { summary, batch, settings: run.session.settings.clone() };
    run.request(Request::Handler(Box::new(HandlerRequest { about, result })));
    number
}

pub fn start_hosted_call(
    catalog: &Catalog,
    journal: &mut Journal,
    run: &mut Run,
    procedure: ObjectId,
    returns: DataType,
    arguments: Output,
) -> Flow {
    let call = ask_handler(catalog, journal, run, HandlerRequestKind::Procedure, procedure, None, Ok(arguments));
    Flow::Wait(Frame::Hosted(HostedCall { procedure, call, returns }))
}

/// Goes on with the handler's reply, or with the outcome of the statement that it asked for.
pub fn continue_hosted_call(
    catalog: &Catalog,
    journal: &mut Journal,
    run: &mut Run,
    hosted: HostedCall,
    outcome: Outcome,
) -> Result<Flow> {
    let ended = match (outcome.transpose(), run.reply.take()) {
        (Some(Err(error)), _) if !run.can_catch(&error) => return Err(error),
        (Some(ended), _) => ended,
        (None, Some(HandlerReply::Execute { sql, binds })) => {
            run.spend(STATEMENT_COST)?;
            run.push(Frame::Hosted(hosted));
            let Value::Array(binds) = json::parse(&binds)? else {
                return Err(Error::internal("Binds are an array."));
            };
            return execute_text(run, &sql, binds.iter().map(bind).collect(), Default::default());
        }
        (None, reply) => {
            let returned = returned_json(catalog, hosted.procedure, reply.unwrap_or(HandlerReply::Missing))?;
            let value = returned_value(&returned, hosted.returns, &run.session.settings)?;
            return Output::cell(RETURNED, hosted.returns, &value).map(Flow::Done);
        }
    };
    ask_handler(catalog, journal, run, HandlerRequestKind::Resume, hosted.procedure, Some(hosted.call), ended);
    Ok(Flow::Wait(Frame::Hosted(hosted)))
}

fn returned_json(catalog: &Catalog, routine: ObjectId, reply: HandlerReply) -> Result<Value> {
    let name = catalog.full_name(routine);
    match reply {
        HandlerReply::Return(text) => json::parse(&text),
        HandlerReply::Fail(message) => Err(Error::snowflake(format!("Execution error in {name}: {message}"))),
        HandlerReply::Missing => {
            let error = Error::new(ErrorKind::Unsupported, format!("{name} is not SQL, and has no handler."));
            let short_name = name.rsplit('.').next().unwrap_or_default();
            Err(error.with_hint(format!(
                "Stand in for its code through the API: sim.register({short_name:?}, (...args) => value)."
            )))
        }
        HandlerReply::Lost => {
            Err(Error::unsupported(format_args!("Resuming the handler of {name} after a rewind or a restore")))
        }
        HandlerReply::Execute { .. } => Err(Error::snowflake(format!("{name} is a function, so it cannot run SQL."))),
    }
}

/// A handler's null is SQL NULL.
fn returned_value(json: &Value, to: DataType, settings: &Settings) -> Result<Value> {
    if *json == Value::JsonNull { Ok(Value::Null) } else { cast_value(json, json.data_type(), to, settings) }
}

fn bind(json: &Value) -> Constant {
    let value = if *json == Value::JsonNull { Value::Null } else { json.clone() };
    Constant { data_type: value.data_type(), value }
}

/// If the latest read failed for want of a handler's values, asks for them. The run is woken once they are there.
pub fn ask_open_question(objects: &Objects, journal: &mut Journal, run: &mut Run) -> Result<bool> {
    let Some(question) = run.question.clone().filter(|_| !run.is_aborting) else { return Ok(false) };
    let fields = objects.routine(question.function).parameters.iter().map(|it| it.field.clone()).collect();
    let batch = question.arguments.take(&rows_to_ask(&objects.catalog, &question))?;
    ask_handler(
        &objects.catalog,
        journal,
        run,
        HandlerRequestKind::Function,
        question.function,
        None,
        Ok(Output { fields, batch }),
    );
    Ok(true)
}

fn store_answer(objects: &Objects, run: &mut Run, question: Question, reply: HandlerReply) {
    let values = answered_column(objects, run, &question, reply);
    run.session.answers.push(Answer { question, values });
}

/// A STRICT function is NULL for a NULL argument, without being called.
fn rows_to_ask(catalog: &Catalog, Question { function, arguments }: &Question) -> Vec<u32> {
    let is_strict = catalog[*function].properties.boolean("STRICT") == Some(true);
    let has_null = |row: u32| arguments.columns.iter().any(|column| column.is_null(row as usize));
    (0..arguments.rows as u32).filter(|&row| !(is_strict && has_null(row))).collect()
}

fn answered_column(objects: &Objects, run: &Run, question: &Question, reply: HandlerReply) -> Result<Column> {
    let rows = rows_to_ask(&objects.catalog, question);
    let (Value::Array(answers), &Returns::Value(data_type)) =
        (returned_json(&objects.catalog, question.function, reply)?, &objects.routine(question.function).returns)
    else {
        return Err(Error::internal("A function's handler must answer with an array."));
    };
    if answers.len() != rows.len() {
        return Err(Error::internal(format!("A handler gave {} values for {} rows.", answers.len(), rows.len())));
    }
    let mut values = vec![Value::Null; question.arguments.rows];
    for (row, answer) in rows.into_iter().zip(answers.iter()) {
        values[row as usize] = returned_value(answer, data_type, &run.session.settings)?;
    }
    Column::from_values(data_type, &values)
}
