//! Streams and tasks as the host sees them: events, faults, the graph, and independence from how time is sliced.

use crate::support::{START, Simulator};
use lagline_account::api::{
    Action, ActivityEvent, EdgeKind, Fault, GraphNode, NodeState, Progress, TaskRunState, TimelineWindow,
};
use lagline_engine::Random;
use lagline_insight as insight;

const PIPELINE: &str = "
    create table source (k int);
    create table target (k int);
    create table log (k int);
    create stream s on table source;
    create procedure note() returns int as $$ begin insert into log select count(*) from target; end $$;
    create task load warehouse = w schedule = '1 minute' suspend_task_after_num_failures = 2
      when system$stream_has_data('s') as insert into target select k from s;
    create task after_load after load as call note();
    select system$task_dependents_enable('load');";

const HISTORY: &str = "select name, state, scheduled_time, next_scheduled_time, completed_time, graph_run_group_id
    from table(information_schema.task_history(result_limit => 10000))";

fn pipeline() -> Simulator {
    let mut simulator = Simulator::new(1);
    simulator.rows(PIPELINE);
    simulator
}

fn node(simulator: &Simulator, label: &str) -> GraphNode {
    insight::graph(&simulator.0).nodes.into_iter().find(|node| node.label == label).unwrap()
}

#[test]
fn the_graph_shows_what_tasks_read_and_write_before_they_run() {
    let edges = insight::graph(&pipeline().0).edges.into_iter().map(|edge| {
        let arrow = if edge.kind == EdgeKind::Order { "then" } else { "->" };
        format!("{} {arrow} {}", edge.from, edge.to).replace("LAGLINE.PUBLIC.", "")
    });
    let expected = [
        "SOURCE -> S",
        "S -> task:LOAD",
        "task:LOAD -> TARGET",
        "task:LOAD then task:AFTER_LOAD",
        "TARGET -> task:AFTER_LOAD",
        "task:AFTER_LOAD -> LOG",
    ];
    assert_eq!(Vec::from_iter(edges), expected);
}

#[test]
fn a_write_appears_when_its_statement_ends() {
    let mut simulator = pipeline();
    simulator.rows("insert into source values (1), (2); delete from source where k = 2");
    assert_eq!(insight::preview(&simulator.0, "s", 0, 10).unwrap().total, 1);
    simulator.advance("61.3 seconds");
    let seen = |simulator: &Simulator| (node(simulator, "S").rows, node(simulator, "TARGET").rows);
    assert_eq!((node(&simulator, "LOAD").state, seen(&simulator)), (NodeState::Running, (Some(1), Some(0))));
    simulator.advance("10 seconds");
    assert_eq!((node(&simulator, "LOAD").state, seen(&simulator)), (NodeState::Idle, (Some(0), Some(1))));
}

#[test]
fn injected_failures_keep_the_changes_and_suspend_the_task() {
    let mut simulator = pipeline();
    let fault = Fault { fail: Some("disk on fire".into()), delay: None, times: None };
    simulator.act(Action::Inject { name: "task:load".into(), fault: Some(fault) });
    simulator.rows("insert into source values (1)");
    let events = simulator.advance("10 minutes").events;
    let states = events.iter().filter_map(|event| match event {
        ActivityEvent::TaskRun(run) => Some(run.state),
        _ => None,
    });
    assert_eq!(Vec::from_iter(states), [TaskRunState::Failed, TaskRunState::FailedAndAutoSuspended]);
    assert!(events.iter().any(|event| matches!(event, ActivityEvent::Suspension { .. })));
    assert_eq!(simulator.rows("select (select count(*) from s), (select count(*) from target)"), ["1 | 0"]);

    let details = insight::details(&simulator.0, "task:load").unwrap();
    assert_eq!(details.node.state, NodeState::Suspended);
    assert!(details.reasons[0].text.starts_with("It was suspended after 2 failed runs in a row."));
    assert_eq!(details.reasons[1].text, "Its latest run failed: disk on fire.");
    assert_eq!(node(&simulator, "AFTER_LOAD").state, NodeState::Unscheduled);
}

#[test]
fn the_report_and_the_timeline_count_every_run() {
    let mut simulator = pipeline();
    simulator.rows("call system$wait(90); insert into source values (1), (2); call system$wait(8, 'minutes')");
    let report = insight::report(&simulator.0);
    let [load, after_load] = &report.tasks[..] else { panic!("there are two tasks") };
    assert_eq!((load.succeeded, load.skipped, after_load.succeeded, after_load.skipped), (1, 8, 1, 0));
    assert!(load.credits > 0.0 && after_load.credits > 0.0);
    assert!((report.credits - report.warehouses[0].credits - after_load.credits).abs() < 1e-12);

    let timeline = insight::timeline(&simulator.0, TimelineWindow { from: START, to: simulator.0.now(), buckets: 3 });
    assert_eq!(timeline.tasks[0].runs.iter().map(|mark| mark.count).sum::<u64>(), 9);
    assert!(timeline.tasks[0].runs.iter().any(|mark| mark.state == TaskRunState::Succeeded && mark.count > 1));
    assert_eq!(Vec::from_iter(timeline.streams[0].backlog.iter().map(|point| point.value)), [0.0, 2.0, 0.0]);
}

#[test]
fn definitions_make_the_same_objects_again() {
    let mut simulator = pipeline();
    simulator.rows(
        "alter task load suspend;
         create task tidy finalize = load comment = 'it''s last' timezone = 'UTC' as begin delete from log; end;
         create stream appends on table source append_only = true",
    );
    for name in ["appends", "task:tidy", "task:after_load", "task:load"] {
        let definition = insight::details(&simulator.0, name).unwrap().definition;
        simulator.rows(&definition);
        assert_eq!(insight::details(&simulator.0, name).unwrap().definition, definition);
    }
}

/// Any DDL wakes a task, so DDL between every two ticks shows what sleeping through them must give.
#[test]
fn sleeping_through_skipped_ticks_leaves_the_same_history() {
    for schedule in ["1 minute", "using cron */7 * * * * Europe/Paris"] {
        let histories = [i64::MAX, 50_000].map(|sleep| {
            let (mut simulator, mut random) = (Simulator::new(1), Random::new(7, schedule));
            simulator.rows(&PIPELINE.replace("1 minute", schedule));
            let mut seen = Vec::new();
            for _ in 0..30 {
                let millis = (random.below(10_000_000) >> random.below(8)) as i64;
                for _ in 0..millis / sleep {
                    simulator.act(Action::Advance { millis: sleep - 1 });
                    simulator.rows("alter table log set comment = ''");
                }
                simulator.act(Action::Advance { millis: millis % sleep });
                let actions = ["insert into source values (1)", "execute task load", "comment on table log is ''"];
                simulator.rows(actions[random.below(3) as usize]);
                seen.push(node(&simulator, "LOAD").next_run);
            }
            (seen, simulator.rows(HISTORY))
        });
        assert_eq!(histories[0], histories[1], "{schedule}");
    }
}

#[test]
fn a_commit_at_the_instant_of_a_tick_does_not_lose_it() {
    let mut simulator = Simulator::new(1);
    simulator.rows(&PIPELINE.replace("1 minute", "using cron 0 */2 * * * UTC"));
    simulator.rows("create task writer user_task_timeout_ms = 0 as insert into source values (1)");
    // The write is under way before the tick is booked, so it comes first in their shared millisecond.
    let (tick, usual_length) = (START + 3 * 3_600_000, 1000 + 330 + 360);
    let fault = Fault { fail: None, delay: Some(tick - simulator.0.now() - usual_length), times: None };
    simulator.act(Action::Inject { name: "writer".into(), fault: Some(fault) });
    simulator.rows("execute task writer await");
    assert_eq!(simulator.0.now(), tick);
    simulator.advance("1 minute");
    assert_eq!(simulator.rows("select count(*) from target"), ["1"]);
}

#[test]
fn slicing_time_and_looking_change_nothing() {
    let [mut whole, mut sliced] = [pipeline(), pipeline()];
    for simulator in [&mut whole, &mut sliced] {
        simulator.rows("-- @feed source rate = '20/hour'");
    }
    whole.advance("3 hours");
    for _ in 0..3 * 3600 / 27 {
        sliced.advance("27 seconds");
        insight::graph(&sliced.0);
        sliced = sliced.clone();
    }
    assert_ne!(whole.rows("select count(*) from target"), ["0"]);
    assert_eq!(whole.rows(HISTORY), sliced.rows(HISTORY));
    assert_eq!(insight::digest(&whole.0), insight::digest(&sliced.0));
}

#[test]
fn an_idle_month_takes_an_event_an_hour_and_keeps_a_week_of_history() {
    let mut simulator = pipeline();
    simulator.0.start(Action::Advance { millis: 30 * 24 * 3_600_000 }).unwrap();
    assert_eq!(simulator.0.step(30 * 24 + 10), Progress::Done);
    assert_eq!(insight::report(&simulator.0).tasks[0].skipped, 30 * 24 * 60);
    let window =
        lagline_account::api::TimelineWindow { from: crate::support::START, to: simulator.0.now(), buckets: 10 };
    let kept: u64 = insight::timeline(&simulator.0, window).tasks[0].runs.iter().map(|mark| mark.count).sum();
    assert!((7 * 24 * 60..=7 * 24 * 60 + 1).contains(&kept));
    assert_eq!(node(&simulator, "S").state, NodeState::Idle);
}
