//! CREATE FUNCTION and CREATE PROCEDURE.

use lagline_engine::{Code, Error, ErrorKind, Field, Result};
use lagline_planner::{FunctionBody, Parameter, SqlFunction, place, plan_query, resolve_written_type, syntax_error};
use lagline_syntax::{Create, ObjectKind, RoutineBody, Source, parse_expression, parse_query};

use crate::api::{Language, NoticeKind};
use crate::catalog::Object;
use crate::execution::{Run, with_reader};
use crate::id::ObjectId;
use crate::objects::Content;
use crate::objects::routine::{Body, Returns, Routine, language_of};
use crate::text::{Embedding, parse_one};
use crate::world::World;
use ::lagline_syntax as syntax;

pub(super) fn create_routine(
    world: &mut World,
    run: &mut Run,
    create: &Create,
    written: &syntax::Routine,
    source: &Source,
    object: Object,
) -> Result<ObjectId> {
    let (parameters, returns) = (parameters(&written.parameters)?, returns(&written.returns)?);
    let text = match &written.body {
        Some(RoutineBody::Text { text, .. }) => text,
        Some(RoutineBody::Block(block)) => block.text(),
        None => "",
    };
    let embedding = Embedding::of(text, source);
    let is_sql = !object.modifiers.external && object.properties.text("LANGUAGE").is_none_or(|name| name == "SQL");
    let outputs = Vec::from_iter((0..parameters.len()).filter(|&index| written.parameters[index].is_output));
    let may_have_outputs = is_sql && create.kind == ObjectKind::Procedure;
    if let Some(output) =
        written.parameters.iter().find(|it| it.is_output && (!may_have_outputs || it.default.is_some()))
    {
        let message = "Only a Snowflake Scripting procedure can have an OUT argument, and that takes no default.";
        return Err(Error::snowflake(message).at(place(output.name.span)));
    }
    let body = match (is_sql, create.kind) {
        (true, ObjectKind::Procedure) => {
            Body::SqlProcedure(parse_one(text).map_err(|error| embedding.move_error(error))?)
        }
        (true, _) => {
            let body = function_body(text, &returns).map_err(|error| embedding.move_error(error))?;
            let namespace = world.objects.catalog.namespace_of(object.place.parent);
            let name = object.name().into();
            check_names(
                world,
                run,
                SqlFunction { name, parameters: parameters.clone(), body: body.clone(), is_volatile: None, namespace },
            )?;
            Body::SqlFunction(body)
        }
        (false, _) => {
            let remark = match language_of(&object, text) {
                Language::Javascript => None,
                Language::Python => Some("runs only with --python, or the option python. Otherwise calls go"),
                Language::Other => Some("does not run here. Calls go"),
            };
            if let Some(remark) = remark {
                let message = format!("The code of {} {remark} to a handler that you register.", object.name());
                run.note(NoticeKind::Unenforced, message, place(create.name.span), None);
            }
            Body::Hosted
        }
    };
    let routine = Routine { parameters, outputs, returns, body, text: text.into() };
    Ok(world.objects.add(object, Content::Routine(routine.into())))
}

/// Plans a call with NULL arguments. Other errors may be due to those, and so wait for a real call.
fn check_names(world: &mut World, run: &mut Run, function: SqlFunction) -> Result<()> {
    let call = format!("draft({})", vec!["null"; function.parameters.len()].join(", "));
    let is_table = matches!(function.body, FunctionBody::Table { .. });
    let query = if is_table { format!("select * from table({call})") } else { format!("select {call}") };
    let query = parse_query(&query).map_err(syntax_error)?;
    let planned = with_reader(world, run, |reader| {
        reader.functions.draft = Some(function);
        plan_query(&query, reader.namespace(), reader)
    });
    match planned {
        Err(error) if is_about_a_name(&error) => Err(error.moved_to(0..0)),
        _ => Ok(()),
    }
}

fn is_about_a_name(error: &Error) -> bool {
    error.kind == ErrorKind::Unsupported || matches!(error.code, Some(Code::INVALID_IDENTIFIER | Code::DOES_NOT_EXIST))
}

fn parameters(written: &[syntax::Parameter]) -> Result<Vec<Parameter>> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for syntax::Parameter { name, data_type: written_type, default, .. } in written {
        if parameters.iter().any(|earlier| earlier.field.name == name.text) {
            return Err(Error::snowflake(format!("The argument {} is declared twice.", name.text)).at(place(name.span)));
        }
        if default.is_none() && parameters.iter().any(|earlier| earlier.default.is_some()) {
            return Err(Error::snowflake("Arguments with defaults must come after those without.").at(place(name.span)));
        }
        parameters.push(Parameter {
            field: Field::new(&name.text, resolve_written_type(written_type)?),
            default: default.clone(),
        });
    }
    Ok(parameters)
}

fn returns(written: &syntax::Returns) -> Result<Returns> {
    match written {
        syntax::Returns::Value(written) => resolve_written_type(written).map(Returns::Value),
        syntax::Returns::Table(columns) => {
            let fields =
                columns.iter().map(|(name, written)| Ok(Field::new(&name.text, resolve_written_type(written)?)));
            fields.collect::<Result<_>>().map(Returns::Table)
        }
    }
}

fn function_body(text: &str, returns: &Returns) -> Result<FunctionBody> {
    if parse_one(text).is_ok_and(|statement| matches!(statement.kind, syntax::StatementKind::Block(_))) {
        return Err(Error::unsupported("A function written in Snowflake Scripting"));
    }
    let body = match *returns {
        Returns::Table(ref fields) => {
            parse_query(text).map(|query| FunctionBody::Table { query, returns: fields.clone() })
        }
        Returns::Value(returns) => match (parse_expression(text), parse_query(text)) {
            (Ok(expression), _) => Ok(FunctionBody::Expression { expression, returns }),
            (_, Ok(query)) => Ok(FunctionBody::Query { query, returns }),
            // The reading that got further is the one that was meant.
            (Err(one), Err(other)) => Err(std::cmp::max_by_key(other, one, |error| error.span.start)),
        },
    };
    body.map_err(syntax_error)
}
