//! Tasks that were never resumed, or were suspended by hand.

use lagline_account::api::{Finding, FindingRule};
use lagline_account::id::ObjectId;
use lagline_account::objects::task::{Suspension, check_resumable, existing_tasks, roots_of};
use lagline_account::query::footprint_of;
use lagline_account::world::World;

use super::{Advice, list_labels, warning};

/// A root without a schedule or a trigger is meant for EXECUTE TASK, and cannot be resumed.
pub(super) fn find_suspended_tasks(world: &World) -> Vec<Finding> {
    let suspended = existing_tasks(&world.objects).filter(|&(id, task)| {
        let has_failed = matches!(task.suspension, Some((_, Suspension::AfterFailures)));
        !task.is_started() && !has_failed && (!task.definition.is_root() || check_resumable(&world.objects, id).is_ok())
    });
    suspended.map(|(id, _)| suspended_task(world, id)).collect()
}

fn suspended_task(world: &World, id: ObjectId) -> Finding {
    let task = world.objects.task(id);
    let written = list_labels(&world.objects.catalog, footprint_of(world, id).writes);
    let unwritten = (!written.is_empty()).then(|| format!(", so {written} will not be kept up to date"));
    let why = if task.suspension.is_none() { "was never resumed: a new task starts suspended" } else { "is suspended" };
    let advice = Advice {
        message: format!("The task {} {why}.", world.objects.catalog.label(id)),
        consequence: format!("It does not run{}, and nothing reports an error.", unwritten.unwrap_or_default()),
        fix: match task.definition.is_root() {
            true => "Resume it, after any tasks that follow it.".into(),
            false => "Resume it while its root is suspended.".into(),
        },
    };
    let alter = |id, verb| format!("ALTER TASK {} {verb};", world.objects.catalog.full_name(id));
    let mut statements = vec![alter(id, "RESUME")];
    for root in roots_of(&world.objects, [id]).into_iter().filter(|root| world.objects.task(*root).is_started()) {
        statements.insert(0, alter(root, "SUSPEND"));
        statements.push(alter(root, "RESUME"));
    }
    Finding {
        sql: Some(statements.join("\n")),
        ..warning(&world.objects.catalog, FindingRule::SuspendedTask, id, advice)
    }
}
