//! The SYSTEM$ functions of tasks.

use std::rc::Rc;

use lagline_engine::{DataType, Error, Expr, Result, Span, Value, display, functions};
use lagline_planner::{Namespace, syntax_error};
use lagline_syntax::{ObjectKind, parse_name};

use super::Reader;
use crate::id::ObjectId;
use crate::objects::task::{Attempt, parse_config, task_uuid};
use crate::output::time;
use crate::session::TaskSession;

const MAX_RETURN_VALUE_BYTES: usize = 10_000;

/// What a function asks to be done, since a reader can change nothing.
pub enum TaskCommand {
    SetReturnValue(Option<Rc<str>>),
    EnableDependents(ObjectId),
    Cancel(ObjectId),
}

/// Each takes at most one argument, as text.
type TaskFunction<'a> = fn(&mut Reader<'a>, &Namespace, Option<&str>) -> Result<Value>;

impl<'a> Reader<'a> {
    /// The text that a task function gives, or nothing if `name` is not one.
    pub fn task_function(&mut self, namespace: &Namespace, name: &str, arguments: &[Expr]) -> Result<Option<Value>> {
        let (function, takes): (TaskFunction<'a>, _) = match name {
            "SYSTEM$CURRENT_USER_TASK_NAME" => {
                (|it, _, _| Ok(it.world.objects.catalog.full_name(it.task()?.id).into()), 0..=0)
            }
            "SYSTEM$TASK_RUNTIME_INFO" => (Self::runtime_info, 1..=1),
            "SYSTEM$GET_TASK_GRAPH_CONFIG" => (Self::graph_config, 0..=1),
            "SYSTEM$GET_PREDECESSOR_RETURN_VALUE" => (Self::predecessor_return_value, 0..=1),
            "SYSTEM$SET_RETURN_VALUE" => (Self::set_return_value, 1..=1),
            "SYSTEM$TASK_DEPENDENTS_ENABLE" => (Self::enable_dependents, 1..=1),
            "SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS" => (Self::cancel_executions, 1..=1),
            _ => return Ok(None),
        };
        if !takes.contains(&arguments.len()) {
            return Err(Error::snowflake(format!("Wrong number of arguments for {name}: {}.", arguments.len())));
        }
        let value = self.constants(name, arguments)?.pop().zip(arguments.first());
        let text = value.and_then(|(value, argument)| display(&value, argument.data_type, &self.session.settings));

        if self.defining {
            return Err(Error::unsupported(format_args!("{name} in a definition")));
        }
        function(self, namespace, text.as_deref()).map(Some)
    }

    fn task(&self) -> Result<&'a TaskSession> {
        self.session.task.as_deref().ok_or_else(|| Error::snowflake("This function can be called only within a task."))
    }

    fn runtime_info(&mut self, _: &Namespace, what: Option<&str>) -> Result<Value> {
        let (task, world) = (self.task()?, self.world);
        self.effects.reads_task_run = true;
        let last_success = world.objects.get_task(task.attempt.root).and_then(|root| root.last_success.as_ref());
        let scheduled =
            |attempt: &Attempt| display(&time(attempt.scheduled), DataType::TIMESTAMP_LTZ, &self.session.settings);
        Ok(match what.unwrap_or_default().to_uppercase().as_str() {
            "CURRENT_TASK_NAME" => world.objects.catalog.full_name(task.id).into(),
            "CURRENT_ROOT_TASK_NAME" => world.objects.catalog.full_name(task.attempt.root).into(),
            "CURRENT_ROOT_TASK_UUID" => task_uuid(task.attempt.root).into(),
            "CURRENT_TASK_GRAPH_ID" | "CURRENT_TASK_GRAPH_NAME" => Value::Null,
            "CURRENT_TASK_GRAPH_RUN_GROUP_ID" => task.attempt.group_id().into(),
            "CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP" => scheduled(&task.attempt).into(),
            "LAST_SUCCESSFUL_TASK_GRAPH_RUN_GROUP_ID" => last_success.map(Attempt::group_id).into(),
            "LAST_SUCCESSFUL_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP" => last_success.and_then(scheduled).into(),
            other => return Err(Error::snowflake(format!("SYSTEM$TASK_RUNTIME_INFO does not know '{other}'."))),
        })
    }

    fn graph_config(&mut self, _: &Namespace, path: Option<&str>) -> Result<Value> {
        let config = self.task()?.attempt.config.as_deref();
        let Some((config, path)) = config.zip(path) else { return Ok(config.into()) };
        let config = Expr::literal(parse_config(config)?, DataType::Variant);
        let field = functions::call("GET_PATH", vec![config, Expr::constant(path)], Span::default())?;
        let text = functions::cast(field, DataType::VARCHAR, functions::CastKind::Explicit)?;
        self.in_context(|context| text.evaluate_constant(context))
    }

    fn predecessor_return_value(&mut self, _: &Namespace, name: Option<&str>) -> Result<Value> {
        let is_named = |own: &str| name.is_none_or(|name| name == own || name.rsplit('.').next() == Some(own));
        match Vec::from_iter(self.task()?.predecessors.iter().filter(|(own, _)| is_named(own)))[..] {
            [(_, value)] => Ok(value.as_deref().into()),
            [] => Err(Error::snowflake(format!(
                "The task has no predecessor {}in this run.",
                name.map_or(String::new(), |it| format!("named '{it}' "))
            ))
            .with_hint("The name is case-sensitive, so one that was not quoted is in upper case.")),
            _ => Err(Error::snowflake("The task has several predecessors, so the function must name one.")),
        }
    }

    fn set_return_value(&mut self, _: &Namespace, text: Option<&str>) -> Result<Value> {
        self.task()?;
        if text.is_some_and(|text| text.len() > MAX_RETURN_VALUE_BYTES) {
            return Err(Error::snowflake("A task's return value can be at most 10 kB."));
        }
        self.effects.task_commands.push(TaskCommand::SetReturnValue(text.map(Into::into)));
        Ok(text.into())
    }

    fn enable_dependents(&mut self, namespace: &Namespace, name: Option<&str>) -> Result<Value> {
        let id = self.task_named(namespace, name)?;
        self.effects.task_commands.push(TaskCommand::EnableDependents(id));
        Ok("Statement executed successfully.".into())
    }

    fn cancel_executions(&mut self, namespace: &Namespace, name: Option<&str>) -> Result<Value> {
        let id = self.task_named(namespace, name)?;
        self.effects.task_commands.push(TaskCommand::Cancel(id));
        Ok(format!("Marked the running executions of task {} for cancellation.", self.world.objects.catalog[id].name())
            .into())
    }

    fn task_named(&self, namespace: &Namespace, name: Option<&str>) -> Result<ObjectId> {
        let name = parse_name(name.unwrap_or_default()).map_err(|error| syntax_error(error).moved_to(0..0))?;
        self.world.objects.catalog.find(namespace, ObjectKind::Task, &name)
    }
}
