//! Seeded runs over random DAGs. SEEDS=n runs more of them.
//!
//! The oracle is time travel: a table must equal its query over the base tables as they were at its data timestamp.

use crate::support::Simulator;
use lagline_account::api::{Action, ActivityEvent, ErrorKind, Fault, NodeKind, Progress, RefreshState};
use lagline_engine::Random;
use lagline_insight as insight;

const BASE_TABLES: usize = 3;
const LAGS: [&str; 4] = ["'1 minute'", "'2 minutes'", "'5 minutes'", "'20 minutes'"];

/// Every table has the columns K and V, so any query can read any tables `{a}` and `{b}`.
const QUERIES: [&str; 10] = [
    "select k, v + 1 as v from {a} where v <> 2",
    "select k, sum(v) as v from {a} group by k",
    "select k, max(v) - min(v) as v from {a} group by k having count(*) > 1",
    "select v as k, count(distinct k) as v from {a} group by v",
    "select k, round(avg(v))::int as v from {a} group by k",
    "select a.k, (a.v + b.v) % 5 as v from {a} a join {b} b on a.k = b.k and a.v = b.v",
    "select a.k, count(b.v) as v from {a} a left join {b} b on a.k = b.k group by a.k",
    "select k, v from {a} union all select k, v from {b}",
    "select distinct k, v from {a}",
    "select k, v from {a} qualify row_number() over (partition by k order by v desc) = 1",
];

struct Definition {
    query: &'static str,
    inputs: [usize; 2],
    mode: &'static str,
    lag: &'static str,
}

/// Tables are `T0`, `T1`, ...: first the base tables, then the dynamic ones, each reading earlier ones.
struct Pipeline {
    simulator: Simulator,
    random: Random,
    definitions: Vec<Definition>,
    /// Time travel cannot see past this, since a base table was replaced then.
    replaced_at: i64,
    checks: usize,
    seed: u64,
}

impl Pipeline {
    fn new(seed: u64) -> Pipeline {
        let (simulator, random) = (Simulator::new(seed), Random::new(seed, "pipeline"));
        let mut pipeline = Pipeline { simulator, random, definitions: Vec::new(), replaced_at: 0, checks: 0, seed };
        for table in 0..BASE_TABLES {
            let rows = pipeline.some_rows();
            pipeline
                .simulator
                .rows(&format!("create table t{table} (k int, v int); insert into t{table} values {rows}"));
        }
        let count = 3 + pipeline.below(5);
        for index in 0..count {
            let inputs = [(); 2].map(|()| pipeline.below(BASE_TABLES + index));
            // Lags never shrink downstream, and an incremental table never reads a full one.
            let lag = if index + 1 < count && pipeline.below(3) == 0 {
                "downstream"
            } else {
                LAGS[index * LAGS.len() / count]
            };
            let reads_full =
                inputs.iter().any(|&it| it >= BASE_TABLES && pipeline.definitions[it - BASE_TABLES].mode == "full");
            let mode = if reads_full {
                "full"
            } else {
                pipeline.pick(&["incremental", "incremental", "adaptive", "adaptive", "full"])
            };
            let query = pipeline.pick(&QUERIES);
            pipeline.definitions.push(Definition { query, inputs, mode, lag });
            pipeline.simulator.rows(&pipeline.create_statement(BASE_TABLES + index));
        }
        pipeline
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound as u64) as usize
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn some_rows(&mut self) -> String {
        let values = ["0", "1", "2", "3", "null"];
        let rows: Vec<_> =
            (0..=self.below(5)).map(|_| format!("({}, {})", self.pick(&values), self.pick(&values))).collect();
        rows.join(", ")
    }

    fn query(&self, table: usize, input: impl Fn(usize) -> String) -> String {
        let Definition { query, inputs: [a, b], .. } = self.definitions[table - BASE_TABLES];
        query.replace("{a}", &input(a)).replace("{b}", &input(b))
    }

    fn create_statement(&self, table: usize) -> String {
        let Definition { mode, lag, .. } = self.definitions[table - BASE_TABLES];
        let query = self.query(table, |input| format!("t{input}"));
        format!(
            "create or replace dynamic table t{table} target_lag = {lag} warehouse = w refresh_mode = {mode} as {query}"
        )
    }

    fn recomputed(&self, table: usize, time: i64) -> String {
        match table {
            ..BASE_TABLES => format!("(select * from t{table} at(timestamp => to_timestamp_ltz({time}, 3)))"),
            _ => format!("({})", self.query(table, |input| self.recomputed(input, time))),
        }
    }

    fn change_rows(&mut self) {
        let (table, k, v) = (self.below(BASE_TABLES), self.below(4), self.below(4));
        let sql = match self.below(10) {
            0..4 => format!("insert into t{table} values {}", self.some_rows()),
            4..6 => format!("update t{table} set v = {v} where k = {k}"),
            6 => format!("update t{table} set k = {k} where v = {v}"),
            7 | 8 => format!("delete from t{table} where k = {k} or v is null"),
            _ => format!("insert overwrite into t{table} values {}", self.some_rows()),
        };
        self.simulator.rows(&sql);
    }

    /// Anything that goes wrong, or is changed, in production. Snowflake refuses some of these, as it may.
    fn disturb(&mut self) {
        let (base, table) = (self.below(BASE_TABLES), BASE_TABLES + self.below(self.definitions.len()));
        let sql = match self.below(11) {
            0 | 1 => {
                let (fail, delay) =
                    if self.below(2) == 0 { (Some("injected".into()), None) } else { (None, Some(70_000)) };
                let fault = Some(Fault { fail, delay, times: Some(1 + self.below(6) as u32) });
                return self.simulator.act(Action::Inject { name: format!("t{table}"), fault });
            }
            2 => format!("alter dynamic table t{table} suspend"),
            3 | 4 => format!("alter dynamic table t{table} resume"),
            5 => format!("alter dynamic table t{table} set target_lag = {}", self.pick(&LAGS)),
            6 => format!("alter dynamic table t{table} refresh"),
            7 => self.create_statement(table),
            8 => format!(
                "drop dynamic table t{table}; call system$wait({}); undrop dynamic table t{table}",
                self.below(100)
            ),
            9 => format!("alter table t{base} add column extra int; alter table t{base} drop column extra"),
            _ => {
                self.replaced_at = self.simulator.0.now();
                let tracking = self.pick(&["true", "true", "false"]);
                format!(
                    "create or replace table t{base} change_tracking = {tracking} as select * from t{base} where k <> 1"
                )
            }
        };
        for error in self.simulator.execute(&sql).into_iter().filter_map(|result| result.summary.error) {
            assert_eq!(error.kind, ErrorKind::Snowflake, "seed {}: {sql}: {error:?}", self.seed);
        }
    }

    /// Moves the clock an event at a time, and checks each table as soon as it has refreshed.
    fn pass_time(&mut self) {
        let millis = self.below(150_000) as i64;
        self.simulator.0.start(Action::Advance { millis }).unwrap();
        loop {
            let done = self.simulator.0.step(1) == Progress::Done;
            for event in self.simulator.0.take_activity().events {
                let ActivityEvent::Refresh(refresh) = event else { continue };
                let kind = refresh.error.as_ref().map(|error| error.kind);
                assert_ne!(kind, Some(ErrorKind::Internal), "seed {}: {refresh:?}", self.seed);
                if refresh.state == RefreshState::Succeeded {
                    self.check(|name| name == refresh.name);
                }
            }
            if done {
                return;
            }
        }
    }

    fn check(&mut self, wanted: impl Fn(&str) -> bool) {
        let mut copy = self.simulator.clone();
        copy.0.cancel();
        let graph = insight::graph(&copy.0);
        for node in graph.nodes.iter().filter(|node| node.kind == NodeKind::DynamicTable && wanted(&node.name)) {
            let (table, data_timestamp) = (node.label[1..].parse().unwrap(), graph.now - node.lag.unwrap());
            if data_timestamp > self.replaced_at {
                let expected =
                    copy.rows(&format!("select * from {} order by all", self.recomputed(table, data_timestamp)));
                assert_eq!(
                    copy.rows(&format!("select * from t{table} order by all")),
                    expected,
                    "seed {}, T{table}",
                    self.seed
                );
                self.checks += 1;
            }
        }
    }

    fn run(&mut self, disturbed: bool) {
        for _ in 0..25 {
            (0..self.below(4)).for_each(|_| self.change_rows());
            if self.below(4) == 0 {
                self.simulator.0.drop_operator_state();
            }
            if disturbed && self.below(2) == 0 {
                self.disturb();
            }
            self.pass_time();
        }
        // The tables that have only had NO_DATA refreshes, or failed ones, since their last check.
        self.check(|_| true);
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(20, |count| count.parse().unwrap())
}

#[test]
fn a_healthy_pipeline_equals_its_queries_and_keeps_its_lags() {
    for seed in seeds() {
        let mut pipeline = Pipeline::new(seed);
        pipeline.run(false);
        assert!(pipeline.checks > 0, "seed {seed}");
        for table in insight::report(&pipeline.simulator.0).tables {
            assert_eq!((table.refreshes.failed, table.refreshes.skipped), (0, 0), "seed {seed}: {table:?}");
            assert_eq!(table.time_above_target, 0, "seed {seed}: {table:?}");
            assert!(table.target_lag.is_none() || table.max_lag <= table.target_lag, "seed {seed}: {table:?}");
        }
    }
}

#[test]
fn a_disturbed_pipeline_still_equals_its_queries() {
    let checks = seeds().map(|seed| {
        let mut pipeline = Pipeline::new(seed);
        pipeline.run(true);
        pipeline.checks
    });
    assert!(checks.sum::<usize>() > 10 * seeds().count());
}

#[test]
fn slicing_time_and_dropping_operator_state_change_nothing() {
    let history = "select * from table(information_schema.dynamic_table_refresh_history(result_limit => 10000))";
    for seed in seeds() {
        let [whole, sliced] = [1, 240].map(|slices| {
            let mut pipeline = Pipeline::new(seed);
            for _ in 0..6 {
                pipeline.change_rows();
                pipeline.disturb();
                for _ in 0..slices {
                    pipeline.simulator.act(Action::Advance { millis: 1_680_000 / slices });
                }
                if slices > 1 {
                    pipeline.simulator.0.drop_operator_state();
                }
            }
            (
                pipeline.simulator.rows(history),
                insight::report(&pipeline.simulator.0),
                insight::digest(&pipeline.simulator.0),
            )
        });
        assert_eq!(whole, sliced, "seed {seed}");
    }
}
