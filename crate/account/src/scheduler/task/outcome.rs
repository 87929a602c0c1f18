//! Who is told of the end of a task's run: the event table, and the root's ERROR_INTEGRATION.

use lagline_engine::{Value, json};

use crate::api::TaskRunState;
use crate::id::ObjectId;
use crate::journal::{Journal, Notification};
use crate::objects::Objects;
use crate::objects::event_table::{StatusEvent, log_status};
use crate::objects::task::Record;

pub(super) fn report_outcome(objects: &mut Objects, journal: &mut Journal, time: i64, object: ObjectId, run: &Record) {
    let state = match run.state {
        _ if objects.catalog.get(object).is_none() => return,
        TaskRunState::Succeeded => "SUCCEEDED",
        TaskRunState::Failed | TaskRunState::FailedAndAutoSuspended => "FAILED",
        _ => return,
    };
    let (error, query_id, warehouse) = (run.error.as_deref(), run.query_id, run.definition.warehouse());
    log_status(objects, StatusEvent { object, time, state, error, query_id, warehouse });

    let catalog = &objects.catalog;
    let integration = catalog.get(run.attempt.root).and_then(|root| root.properties.text("ERROR_INTEGRATION"));
    if let Some((integration, error)) = integration.zip(error) {
        let body = Value::object([
            ("messageType", "USER_TASK_FAILED".into()),
            ("taskName", catalog.full_name(object).into()),
            ("rootTaskName", catalog.full_name(run.attempt.root).into()),
            ("messages", Value::array([Value::object([("errorMessage", error.message.as_str().into())])])),
        ]);
        let body = json::to_text(&body, &Default::default());
        journal.notify(Notification::of_failure(time, "TASK", integration, catalog[object].name(), body));
    }
}
