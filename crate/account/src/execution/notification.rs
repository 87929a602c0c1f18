//! SYSTEM$SEND_EMAIL and SYSTEM$SEND_SNOWFLAKE_NOTIFICATION. Nothing is sent: a message becomes an event.

use lagline_engine::{Error, Result, Value, json};
use lagline_planner::Constant;

use crate::journal::{Journal, Notification};

const SOURCE: &str = "STORED_PROCEDURE";

pub(super) fn send_email(journal: &mut Journal, time: i64, arguments: &[Constant]) -> Result<()> {
    let texts: Option<Vec<_>> = arguments.iter().map(|argument| argument.value.as_text()).collect();
    let Some(&([integration, recipients, subject, body] | [integration, recipients, subject, body, _])) =
        texts.as_deref()
    else {
        let usage = "an integration, recipients, a subject, a body and optionally a MIME type";
        return Err(Error::snowflake(format!("SYSTEM$SEND_EMAIL takes {usage}, as text that is not NULL.")));
    };
    let [integration, recipients, subject, body] = [integration, recipients, subject, body].map(String::from);
    journal.notify(Notification { time, source: SOURCE, integration, recipients, subject, body });
    Ok(())
}

/// One for each integration. Of several forms of the message, it takes the first.
pub(super) fn send_notification(journal: &mut Journal, time: i64, arguments: &[Constant]) -> Result<()> {
    let usage = || {
        Error::snowflake("SYSTEM$SEND_SNOWFLAKE_NOTIFICATION takes a message and an integration, each as JSON.")
            .with_hint("Make them with SNOWFLAKE.NOTIFICATION.TEXT_PLAIN and SNOWFLAKE.NOTIFICATION.INTEGRATION.")
    };
    let [message, integrations] = arguments else { return Err(usage()) };
    let (forms, integrations) = members(&message.value).zip(members(&integrations.value)).ok_or_else(usage)?;
    let body = forms.first().map(|(_, body)| text_of(body)).filter(|_| !integrations.is_empty()).ok_or_else(usage)?;
    for (integration, settings) in integrations {
        let setting = |name: &str| if let Value::Object(it) = &settings { it.get(name).map(text_of) } else { None };
        let recipients = setting("toAddress").unwrap_or_else(|| integration.clone());
        let (subject, body) = (setting("subject").unwrap_or_default(), body.clone());
        journal.notify(Notification { time, source: SOURCE, integration, recipients, subject, body });
    }
    Ok(())
}

/// Of a JSON object, or of an array of them.
fn members(value: &Value) -> Option<Vec<(String, Value)>> {
    match value {
        Value::Text(text) => members(&json::parse(text).ok().filter(|it| it.as_text().is_none())?),
        Value::Object(members) => Some(members.iter().map(|(name, it)| (name.to_string(), it.clone())).collect()),
        Value::Array(items) => items.iter().map(members).collect::<Option<Vec<_>>>().map(|all| all.concat()),
        _ => None,
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::Text(text) => text.to_string(),
        Value::Array(items) => Vec::from_iter(items.iter().map(text_of)).join(", "),
        other => json::to_text(other, &Default::default()),
    }
}
