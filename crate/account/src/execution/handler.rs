//! Procedures whose code the host runs. While a request is open the account stands still, so no virtual time passes.

use std::rc::Rc;

use lagline_engine::{Batch, Random, Result, Value, json};
use lagline_planner::Constant;

use super::request::Request;
use super::run::{Flow, Frame, Outcome, Run};
use crate::api::{HandlerReply, HandlerRequestKind, NoticeKind};
use crate::execution::scripting::{RETURNED, STATEMENT_COST, execute_text};
use crate::id::ObjectId;
use crate::objects::routine::{Hosted, Returns};
use crate::output::Output;
use crate::world::World;

/// A procedure whose body or handler is under way.
#[derive(Clone)]
pub struct HostedCall {
    procedure: Rc<Hosted>,
    pub number: u32,
}

pub fn start_hosted_call(world: &mut World, run: &mut Run, procedure: ObjectId, arguments: Output) -> Flow {
    let procedure = Rc::new(Hosted::of(&world.objects, procedure));
    let call = HostedCall { procedure, number: world.journal.next_hosted_call() };
    call.ask(world, run, HandlerRequestKind::Procedure, Ok(arguments))
}

/// Goes on with the host's reply, or with the outcome of the statement that it asked for.
pub fn continue_hosted_call(world: &World, run: &mut Run, call: HostedCall, outcome: Outcome) -> Result<Flow> {
    let procedure = call.procedure.clone();
    match (outcome.transpose(), run.reply.take().unwrap_or(HandlerReply::Missing)) {
        (Some(Err(error)), _) if !run.can_catch(&error) => Err(error),
        (Some(ended), _) => Ok(call.ask(world, run, HandlerRequestKind::Resume, ended)),
        (None, HandlerReply::Execute { sql, binds }) => {
            run.spend(STATEMENT_COST)?;
            let binds = constants(&procedure, &binds)?;
            run.push(Frame::Hosted(call));
            execute_text(run, &sql, binds, Default::default())
        }
        (None, HandlerReply::Query { sql, binds }) => {
            execute_text(run, &sql, constants(&procedure, &binds)?, Default::default())
        }
        (None, HandlerReply::Missing) if world.hosting.stubs => stub(world, run, &procedure).map(Flow::Done),
        (None, reply) => {
            let returned = procedure.returned(reply)?;
            let Returns::Value(declared) = procedure.returns else { return Err(procedure.malformed()) };
            let data_type = Returns::held_as(declared);
            let value = procedure.value(&returned, &returned.json, data_type, &run.session.settings)?;
            Output::cell(RETURNED, data_type, &value).map(Flow::Done)
        }
    }
}

impl HostedCall {
    fn ask(self, world: &World, run: &mut Run, kind: HandlerRequestKind, rows: Result<Output>) -> Flow {
        let mut request = self.procedure.request(kind, rows, world.clock.now(), &run.session.settings);
        request.about.call = self.number;
        request.about.seed = Random::new(world.seed, &format!("call {}", self.number)).next_u64() as u32;
        request.about.query_id = run.session.query_id(-1).map(|id| id.to_string());
        run.request(Request::Handler(Box::new(request)));
        Flow::Wait(Frame::Hosted(self))
    }
}

fn stub(world: &World, run: &mut Run, procedure: &Hosted) -> Result<Output> {
    run.note(NoticeKind::Unenforced, world.hosting.note_stub(procedure), Default::default(), None);
    let row = procedure.stub_row(world.clock.now(), &run.session.settings)?;
    match &procedure.returns {
        &Returns::Value(data_type) => Output::cell(RETURNED, data_type, &row[0]),
        Returns::Table(fields) => {
            let types: Vec<_> = fields.iter().map(|field| field.data_type).collect();
            Ok(Output { fields: fields.clone(), batch: Batch::from_rows(&types, &[row])? })
        }
    }
}

fn constants(procedure: &Hosted, binds: &str) -> Result<Vec<Constant>> {
    let constant = |json: &Value| {
        let value = if *json == Value::JsonNull { Value::Null } else { json.clone() };
        Constant { data_type: value.data_type(), value }
    };
    Ok(procedure.items(&json::parse(binds)?, None)?.iter().map(constant).collect())
}
