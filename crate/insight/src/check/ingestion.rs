//! Pipes and alerts that fail, or that were left stopped.

use lagline_account::api::{Finding, FindingRule, Severity};
use lagline_account::duration::count_of;
use lagline_account::id::ObjectId;
use lagline_account::objects::pipe::is_paused;
use lagline_account::world::World;
use lagline_engine::Error;

use super::{Advice, warning};
use crate::pipe::pipe_fault;

pub(super) fn find_pipe_trouble(world: &World, id: ObjectId) -> Option<Finding> {
    let (catalog, totals) = (&world.objects.catalog, &world.objects.pipe(id).totals);
    let name = catalog.label(id);
    if let Some(error) = pipe_fault(world, id) {
        return Some(failing(
            world,
            id,
            format!("The pipe {name} has stopped"),
            &error,
            "Files wait, and no row arrives.",
        ));
    }
    if let Some(error) = totals.last_error.as_ref().filter(|_| totals.failed_files > 0) {
        let what = format!("The pipe {name} skipped {}", count_of(totals.failed_files, "file"));
        let consequence = "Their rows are missing, and a pipe never loads a file of the same name again.";
        return Some(failing(world, id, what, error, consequence));
    }
    let advice = Advice {
        message: format!("The pipe {name} is paused."),
        consequence: "Files wait for it, and nothing reports an error.".into(),
        fix: "Resume it.".into(),
    };
    let sql = Some(format!("ALTER PIPE {} SET PIPE_EXECUTION_PAUSED = FALSE;", catalog.full_name(id)));
    is_paused(catalog, id).then(|| Finding { sql, ..warning(catalog, FindingRule::PausedPipe, id, advice) })
}

pub(super) fn find_alert_trouble(world: &World, id: ObjectId) -> Option<Finding> {
    let (catalog, alert) = (&world.objects.catalog, world.objects.alert(id));
    let name = catalog.label(id);
    if let Some(error) = alert.last_run().and_then(|run| run.error.as_ref()) {
        let what = format!("The latest run of the alert {name} failed");
        return Some(failing(world, id, what, error, "Nobody is told of what it watches for."));
    }
    let advice = Advice {
        message: format!("The alert {name} is suspended, as a new alert is."),
        consequence: "Nobody is told of what it watches for, and nothing reports an error.".into(),
        fix: "Resume it.".into(),
    };
    let sql = Some(format!("ALTER ALERT {} RESUME;", catalog.full_name(id)));
    alert.started_at.is_none().then(|| Finding { sql, ..warning(catalog, FindingRule::SuspendedAlert, id, advice) })
}

fn failing(world: &World, id: ObjectId, what: String, error: &Error, consequence: &str) -> Finding {
    let fix = error.hint.as_deref().unwrap_or("Mend the statement or the data.").into();
    let advice = Advice { message: format!("{what}: {}", error.message), consequence: consequence.into(), fix };
    Finding { severity: Severity::Error, ..warning(&world.objects.catalog, FindingRule::Failing, id, advice) }
}
