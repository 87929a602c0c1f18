//! What the graph draws after clones, renames and temporary objects.

use crate::support::Simulator;
use lagline_insight as insight;

const PIPELINE: &str = "
    create schema a;
    create table t as select 1 as id;
    create view v as select * from t;
    create view fixed as select * from a.t;
    create materialized view m as select * from t;
    create dynamic table d target_lag = downstream warehouse = w as select * from v;
    create dynamic table e target_lag = '1 minute' warehouse = w as select * from d;";

fn edges(simulator: &Simulator) -> Vec<String> {
    let edges = insight::graph(&simulator.0).edges.into_iter();
    edges.map(|edge| format!("{} > {}", edge.from, edge.to).replace("LAGLINE.", "")).collect()
}

#[test]
fn a_cloned_schema_reads_its_own_tables_unless_a_name_says_otherwise() {
    let mut simulator = Simulator::new(1);
    simulator.rows(&format!("{PIPELINE} create schema b clone a"));
    let mut cloned = edges(&simulator);
    cloned.retain(|edge| edge.contains("> B."));
    assert_eq!(cloned, ["B.T > B.V", "A.T > B.FIXED", "B.T > B.M", "B.V > B.D", "B.D > B.E"]);
    let shown = r#"show materialized views in schema b ->> select "source_schema_name" from $1"#;
    assert_eq!(simulator.rows(shown), ["B"]);
}

#[test]
fn a_renamed_schema_or_database_keeps_its_edges_and_its_schedule() {
    let mut simulator = Simulator::new(1);
    simulator.rows(&format!("{PIPELINE} alter schema a rename to b"));
    assert_eq!(edges(&simulator), ["B.T > B.V", "B.T > B.M", "B.V > B.D", "B.D > B.E"]);
    simulator.rows("alter database lagline rename to x; insert into t values (2); alter dynamic table e refresh");
    assert_eq!(edges(&simulator), ["X.B.T > X.B.V", "X.B.T > X.B.M", "X.B.V > X.B.D", "X.B.D > X.B.E"]);
    assert_eq!(simulator.rows("select count(*) from e"), ["2"]);
}

#[test]
fn a_table_that_a_temporary_one_hides_keeps_a_node_of_its_own() {
    let mut simulator = Simulator::new(1);
    simulator.rows(
        "create table t as select 1 as id;
        create dynamic table d target_lag = '1 minute' warehouse = w as select * from t;
        create temporary table t as select 2 as other",
    );
    let ids = Vec::from_iter(insight::graph(&simulator.0).nodes.into_iter().map(|node| node.id));
    assert_eq!(ids, ["shadowed:LAGLINE.PUBLIC.T", "LAGLINE.PUBLIC.D", "LAGLINE.PUBLIC.T"]);
    assert_eq!(edges(&simulator), ["shadowed:PUBLIC.T > PUBLIC.D"]);
    for (id, column) in [(&ids[0], "ID"), (&ids[2], "OTHER")] {
        assert_eq!(insight::details(&simulator.0, id).unwrap().node.id, *id);
        assert_eq!(insight::preview(&simulator.0, id, 0, 1).unwrap().columns[0].name, column);
    }
    simulator.rows("drop table t");
    assert_eq!(edges(&simulator), ["PUBLIC.T > PUBLIC.D"]);
}

#[test]
fn dropping_a_temporary_function_brings_back_the_permanent_one() {
    let mut simulator = Simulator::new(1);
    simulator
        .rows("create function f() returns int as '1'; create or replace temporary function f() returns int as '2'");
    assert_eq!(simulator.rows("select f()"), ["2"]);
    assert_eq!(simulator.rows("drop function f(); select f()"), ["1"]);
}
