//! The functions of SNOWFLAKE.ALERT and SNOWFLAKE.NOTIFICATION, and SYSTEM$GET_ALERT_CONFIG.

use lagline_engine::{DataType, Error, Expr, Field, Result, Span, Value, functions};
use lagline_planner::{Constant, FunctionBody, Namespace, Parameter, Routine, SqlFunction, syntax_error};
use lagline_syntax::parse_expression;

use super::Reader;
use crate::objects::task::parse_config;
use crate::output::time;
use crate::session::AlertSession;

/// Each makes JSON for SYSTEM$SEND_SNOWFLAKE_NOTIFICATION from its arguments, which are named A, B and so on.
const MESSAGE_FUNCTIONS: [(&str, usize, &str); 7] = [
    ("TEXT_PLAIN", 1, "to_json(object_construct('text/plain', a::string))"),
    ("TEXT_HTML", 1, "to_json(object_construct('text/html', a::string))"),
    ("APPLICATION_JSON", 1, "to_json(object_construct('application/json', a::string))"),
    ("SANITIZE_WEBHOOK_CONTENT", 1, "replace(a::string, 'SNOWFLAKE_WEBHOOK_SECRET', 'REDACTED')"),
    ("INTEGRATION", 1, "to_json(object_construct(a::string, object_construct()))"),
    (
        "EMAIL_INTEGRATION_CONFIG",
        3,
        "to_json(object_construct(a::string, object_construct('subject', b, 'toAddress', c)))",
    ),
    (
        "EMAIL_INTEGRATION_CONFIG",
        5,
        "to_json(object_construct(a::string, \
         object_construct('subject', b, 'toAddress', c, 'ccAddress', d, 'bccAddress', e)))",
    ),
];

/// Nothing if `name` is none of them.
pub(super) fn alert_function(reader: &mut Reader, name: &[String], arguments: &[Expr]) -> Result<Option<Routine>> {
    let (value, data_type) = match (&Vec::from_iter(name.iter().map(String::as_str))[..], arguments) {
        (["SNOWFLAKE", "NOTIFICATION", function], _) => return message_function(function, arguments),
        (["SNOWFLAKE", "ALERT", "SCHEDULED_TIME"], []) => {
            (alert(reader)?.map(|it| time(it.scheduled)).into(), DataType::TIMESTAMP_LTZ)
        }
        (["SNOWFLAKE", "ALERT", "LAST_SUCCESSFUL_SCHEDULED_TIME"], []) => {
            (alert(reader)?.and_then(|it| it.last_success).map(time).into(), DataType::TIMESTAMP_LTZ)
        }
        (["SNOWFLAKE", "ALERT", "GET_CONDITION_QUERY_UUID"], []) => {
            (alert(reader)?.and_then(|it| it.condition_query).map(|id| id.to_string()).into(), DataType::VARCHAR)
        }
        (["SYSTEM$GET_ALERT_CONFIG"], [] | [_]) => (config(reader, arguments.first())?, DataType::VARCHAR),
        _ => return Ok(None),
    };
    Ok(Some(Routine::Constant(Constant { value, data_type })))
}

/// Nothing while a statement is only being looked at.
fn alert<'a>(reader: &Reader<'a>) -> Result<Option<&'a AlertSession>> {
    match reader.session.alert.as_deref() {
        None if !reader.inspecting => Err(Error::snowflake("This function can be called only within an alert.")),
        alert => Ok(alert),
    }
}

fn config(reader: &mut Reader, path: Option<&Expr>) -> Result<Value> {
    let config = alert(reader)?.and_then(|it| reader.world.objects.catalog.get(it.id)?.properties.text("CONFIG"));
    let Some((config, path)) = config.zip(path) else { return Ok(config.into()) };
    let config = Expr::literal(parse_config(config)?, DataType::Variant);
    let field = functions::call("GET_PATH", vec![config, path.clone()], Span::default())?;
    let text = functions::cast(field, DataType::VARCHAR, functions::CastKind::Explicit)?;
    Ok(reader.constants("SYSTEM$GET_ALERT_CONFIG", &[text])?.remove(0))
}

fn message_function(name: &str, arguments: &[Expr]) -> Result<Option<Routine>> {
    let found = MESSAGE_FUNCTIONS.iter().find(|&&(known, takes, _)| (known, takes) == (name, arguments.len()));
    let Some((.., body)) = found else { return Ok(None) };
    let parameter =
        |(letter, argument): (char, &Expr)| Parameter { field: Field::new(letter, argument.data_type), default: None };
    let expression = parse_expression(body).map_err(syntax_error)?;
    Ok(Some(Routine::Sql(SqlFunction {
        is_volatile: None,
        name: name.into(),
        parameters: ('A'..).zip(arguments).map(parameter).collect(),
        body: FunctionBody::Expression { expression, returns: DataType::VARCHAR },
        namespace: Namespace::default(),
    })))
}
