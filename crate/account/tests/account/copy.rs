//! Stages, file formats and COPY INTO.

use crate::support::Simulator;
use lagline_account::api::{Action, ErrorKind, Fault};

fn put(simulator: &mut Simulator, location: &str, content: impl AsRef<[u8]>) {
    simulator.act(Action::Put { location: location.into(), content: content.as_ref().into(), decoded: None });
}

/// A table `t`, and a stage `s` that holds one file.
fn staged(columns: &str, content: impl AsRef<[u8]>) -> Simulator {
    let mut simulator = Simulator::new(1);
    simulator.rows(&format!("create table t ({columns}); create stage s"));
    put(&mut simulator, "@s/f", content);
    simulator
}

#[track_caller]
fn loaded(columns: &str, content: impl AsRef<[u8]>, options: &str) -> Vec<String> {
    staged(columns, content).rows(&format!("copy into t from @s {options}; select * from t"))
}

const PAIR: &str = "a string, b string";
const QUOTED: &str = "field_optionally_enclosed_by = '\"'";

#[test]
fn csv_follows_its_format() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("a,b\r\nc,d", "", &["a | b", "c | d"]),
        ("\u{feff}a,\"b\"\n", "", &["a | \"b\""]),
        (",\\N\n", "", &["NULL | NULL"]),
        ("a\\,b,c\\\\d\\e\n", "", &["a,b | c\\d\\e"]),
        ("a\\,b\n", "escape_unenclosed_field = none", &["a\\ | b"]),
        ("h\nh\na,b\n", "skip_header = 2", &["a | b"]),
        ("a,b\n\n\r\nc,d\n", "skip_blank_lines = true", &["a | b", "c | d"]),
        ("a||b;c||d;", "field_delimiter = '||' record_delimiter = ';'", &["a | b", "c | d"]),
        ("a\tb\n", "field_delimiter = '\\t' trim_space = true", &["a | b"]),
        ("a^b\n", "field_delimiter = '0x5e'", &["a | b"]),
        ("\"a,\n\"\"x\"\"\",\"\"\n", QUOTED, &["a,\n\"x\" | "]),
        ("'it\\'s',b\n", "field_optionally_enclosed_by = '\\047' escape = '\\\\'", &["it's | b"]),
        (" \" a \" ,  b \n", "field_optionally_enclosed_by = '\"' trim_space = true", &[" a  | b"]),
        ("n/a,\n", "null_if = ('n/a', '-') empty_field_as_null = false", &["NULL | "]),
        ("a\nb,c,d\n", "error_on_column_count_mismatch = false", &["a | NULL", "b | c"]),
        ("a,b\r\nc,d\ne,f\\", "record_delimiter = '\\r\\n'", &["a | b", "c | d", "e | f\\"]),
        ("", "", &[]),
    ];
    for (content, format, rows) in cases {
        assert_eq!(loaded(PAIR, content, &format!("file_format = (type = csv {format})")), *rows, "{content:?}");
    }
}

#[test]
fn text_becomes_each_columns_type() {
    let columns = "n number(5, 2), b boolean, d date, ts timestamp_ntz, v variant, x binary, s varchar(2)";
    let options = "file_format = (date_format = 'DD.MM.YYYY' binary_format = base64) truncatecolumns = true";
    assert_eq!(
        loaded(columns, "1.005,yes,31.12.2025,2026-01-02 03:04:05,[1],/w==,long", options),
        ["1.01 | TRUE | 2025-12-31 | 2026-01-02 03:04:05.000 | [1] | FF | lo"]
    );
}

#[test]
fn encodings_load_or_are_explained() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(unit));
    assert_eq!(loaded(PAIR, utf16("\u{feff}é,😀\r\n", u16::to_le_bytes), ""), ["é | 😀"]);
    assert_eq!(loaded(PAIR, utf16("a,b", u16::to_be_bytes), "file_format = (encoding = 'UTF-16BE')"), ["a | b"]);
    assert_eq!(loaded(PAIR, b"\xe9,\x80", "file_format = (encoding = 'windows-1252')"), ["é | €"]);
    assert_eq!(loaded(PAIR, b"a,\xff", "file_format = (replace_invalid_characters = true)"), ["a | \u{fffd}"]);
    assert_eq!(loaded(PAIR, b"a,\xff\nb,c", "on_error = continue"), ["b | c"]);

    let failure = |content: &[u8]| staged(PAIR, content).error("copy into t from @s");
    assert!(failure(b"a,b\nc,\xff").message.contains("line 2, character 3"));
    assert!(failure(&utf16("a,b", u16::to_le_bytes)).message.contains("looks like UTF-16"));
    assert_eq!(failure(b"\x1f\x8b\x08").kind, ErrorKind::Unsupported);
}

#[test]
fn json_loads_whole_by_name_or_through_a_select() {
    let lines = "{\"id\": 1, \"Tag\": null}\n{\"ID\": 2, \"tag\": \"x\", \"more\": 0}";
    assert_eq!(loaded("v variant", "[1, 2]", "file_format = (type = json)"), ["[1,2]"]);
    assert_eq!(
        loaded(
            "v variant",
            "[1, {\"a\": null}]",
            "file_format = (type = json strip_outer_array = true strip_null_values = true)"
        ),
        ["1", "{}"]
    );
    assert_eq!(loaded("v object", "{a: 1, a: 2}", "file_format = (type = json allow_duplicate = true)"), ["{\"a\":2}"]);
    let by_name = |mode| {
        loaded("id int, tag string", lines, &format!("file_format = (type = json) match_by_column_name = {mode}"))
    };
    assert_eq!(by_name("case_insensitive"), ["1 | NULL", "2 | x"]);
    assert_eq!(by_name("case_sensitive"), ["NULL | NULL", "2 | NULL"]);

    let mut simulator = staged("n int autoincrement, id int, place string", lines);
    simulator.rows(
        "create file format j type = json; alter stage s set file_format = j;
        copy into t (id, place) from (select d.$1:id, metadata$filename || metadata$file_row_number from @s d)",
    );
    assert_eq!(simulator.rows("select * from t"), ["1 | 1 | f1", "2 | NULL | f2"]);
}

#[test]
fn csv_loads_by_header_or_through_a_select() {
    let options = "file_format = (parse_header = true) match_by_column_name = case_insensitive";
    assert_eq!(loaded(PAIR, "b,extra,a\n1,2,3\n", options), ["3 | 1"]);
    assert!(loaded(PAIR, b"\xff,b\na,b\n1,2", &format!("{options} on_error = continue")).is_empty());
    let rows = staged(PAIR, "x,y,z\n").rows("copy into t from (select upper($3), $5 from @s); select * from t");
    assert_eq!(rows, ["Z | NULL"]);
}

const FLAWED: &str = "1,a\n2,b\nx,c\n4\n5,\n6,f\n";
const TYPED: &str = "id int, name string not null";

#[test]
fn a_bad_row_aborts_the_statement_and_is_placed() {
    let mut simulator = staged(TYPED, FLAWED);
    put(&mut simulator, "@s/a", "7,g");
    let error = simulator.error("copy into t from @s purge = true");
    assert_eq!(
        error.message,
        "Numeric value 'x' is not recognized\n  File 'f', line 3, character 1, column \"T\"[\"ID\":1]"
    );
    assert_eq!(error.code.as_deref(), Some("100038"));
    assert_eq!(simulator.rows("select count(*) from t"), ["0"]);
    assert_eq!(simulator.rows("copy into t from @s files = ('a'); select * from t"), ["7 | g"]);
}

#[test]
fn on_error_decides_what_a_flawed_file_loads() {
    for (on_error, outcome) in [
        ("continue", "PARTIALLY_LOADED | 6 | 3 | 6 | 3"),
        ("skip_file", "LOAD_FAILED | 6 | 0 | 1 | 3"),
        ("skip_file_3", "LOAD_FAILED | 6 | 0 | 3 | 3"),
        ("skip_file_4", "PARTIALLY_LOADED | 6 | 3 | 4 | 3"),
        ("'skip_file_49%'", "LOAD_FAILED | 6 | 0 | 3 | 3"),
        ("'skip_file_50%'", "PARTIALLY_LOADED | 6 | 3 | 4 | 3"),
    ] {
        let mut simulator = staged(TYPED, FLAWED);
        let copy = format!("copy into t from @s on_error = {on_error}");
        let report = format!("s/f | {outcome} | Numeric value 'x' is not recognized | 3 | 1 | \"T\"[\"ID\":1]");
        assert_eq!(simulator.rows(&copy), [report.as_str()]);
        let has_failed = outcome.starts_with("LOAD_FAILED");
        assert_eq!(simulator.rows("select listagg(id) from t"), [if has_failed { "" } else { "126" }]);
        assert_eq!(simulator.rows(&copy) == [report], has_failed, "only a file that failed is read again");
    }
}

#[test]
fn each_kind_of_flaw_names_its_place() {
    let json = "file_format = (type = json strip_outer_array = true) match_by_column_name = case_insensitive";
    let quoted = format!("file_format = ({QUOTED})");
    for (content, options, message, place, good_rows) in [
        ("1,a\n2,b,c\n3,d", "", "Number of columns in file (3)", "line 2, character 1", 2),
        ("1,a\n2,\n", "", "non-nullable", "line 2, character 3, column \"T\"[\"NAME\":2]", 1),
        ("1,\"a\nb\"\n2,\"c\"d\n3,e", &quoted, "Found character 'd'", "line 3, character 3", 2),
        ("1,\"a\n2,b\n", &quoted, "never closed", "line 1, character 3", 1),
        ("{name: 'a'}\n{name: }\n{name: 'c'}", json, "Error parsing JSON", "line 2, character 8", 2),
        ("{name: 'a'\n{name: 'b'}", json, "Error parsing JSON", "line 1, character 11", 1),
        ("[\n  {name: 'a'},\n  {name: 'b', id: 'x'}\n]", json, "x", "line 3, character 3", 1),
        ("{name: 'a'} 5", json, "JSON object", "line 1, character 13", 1),
    ] {
        let mut simulator = staged(TYPED, content);
        let error = simulator.error(&format!("copy into t from @s {options}")).message;
        assert!(error.contains(message) && error.contains(place), "{content:?}: {error}");
        assert_eq!(
            simulator.rows(&format!("copy into t from @s {options} on_error = continue; select * from t")).len(),
            good_rows
        );
    }
}

#[test]
fn a_file_loads_once() {
    let mut simulator = staged("n int", "1");
    let count_after =
        |simulator: &mut Simulator, sql: &str| simulator.rows(&format!("{sql}; select count(*) from t")).remove(0);
    let copy = "copy into t from @s";
    assert_eq!(count_after(&mut simulator, copy), "1");
    assert_eq!(simulator.rows(copy), ["Copy executed with 0 files processed."]);
    put(&mut simulator, "@s/f", "1");
    assert_eq!(count_after(&mut simulator, &format!("delete from t; {copy}")), "0");
    assert_eq!(count_after(&mut simulator, &format!("truncate table t; {copy}")), "1");
    assert_eq!(count_after(&mut simulator, &format!("{copy} force = true")), "2");
    put(&mut simulator, "@s/f", "2");
    assert_eq!(count_after(&mut simulator, copy), "3");
    simulator.advance("65 days");
    assert_eq!(count_after(&mut simulator, copy), "3");
    assert_eq!(count_after(&mut simulator, &format!("{copy} load_uncertain_files = true")), "4");
    assert_eq!(count_after(&mut simulator, &format!("create or replace table t (n int); {copy}")), "1");
}

#[test]
fn files_are_chosen_listed_and_removed() {
    let mut simulator = staged("n int", "0");
    for (location, content) in
        [("@s/day 1/a.csv", "1"), ("@s/day 1/b.txt", "2"), ("@s/x/c.csv", "3"), ("@%t/d", "4"), ("@~/e", "5")]
    {
        put(&mut simulator, location, content);
    }
    let mut load =
        |from: &str| simulator.rows(&format!("truncate t; copy into t {from}; select listagg(n) from t")).remove(0);
    assert_eq!(load("from @s pattern = '.*[.]csv'"), "13");
    assert_eq!(load("from '@s/day 1/'"), "12");
    assert_eq!(load("from @s/x files = ('c.csv', 'gone') on_error = continue"), "3");
    assert_eq!(load(""), "4");
    assert_eq!(load("from @~ purge = true"), "5");
    assert_eq!(load("from @~"), "");
    assert!(simulator.error("copy into t from @s files = ('gone')").message.contains("'gone' was not found"));

    assert_eq!(simulator.rows("remove @s pattern = 'day.*'"), ["s/day 1/a.csv | removed", "s/day 1/b.txt | removed"]);
    assert_eq!(
        simulator.rows("list @s/f"),
        ["s/f | 1 | cfcd208495d565ef66e7dff9f98764da | Mon, 05 Jan 2026 17:00:00 GMT"]
    );
    assert_eq!(simulator.rows("list @s").len(), 2);
}

#[test]
fn an_external_stage_takes_its_files_from_the_host() {
    let mut simulator = Simulator::new(1);
    let created = simulator.execute("create stage e url = 's3://bucket/in/' directory = (enable = true)").remove(0);
    assert!(created.summary.notices[0].message.contains("Nothing is read from s3://bucket/in/"));
    put(&mut simulator, "@e/a.csv", "1");
    assert!(
        simulator.rows("create table t (n int); copy into t from @e")[0].starts_with("s3://bucket/in/a.csv | LOADED")
    );
    assert_eq!(simulator.rows("alter stage e refresh; select relative_path, size from directory(@e)"), ["a.csv | 1"]);

    let error =
        simulator.error("create dynamic table d target_lag = '1 minute' warehouse = w as select * from directory(@e)");
    assert_eq!(error.kind, ErrorKind::Snowflake);
    assert!(error.message.contains("directory table"), "{}", error.message);
}

#[test]
fn stages_and_formats_are_shown() {
    let mut simulator = staged("n int", "");
    simulator.rows(
        "create stage e url = 'gcs://b'; create file format f skip_header = 1; alter file format f set null_if = ()",
    );
    assert_eq!(
        simulator.rows("show stages ->> select \"name\", \"type\", \"cloud\" from $1"),
        ["E | EXTERNAL | GCP", "S | INTERNAL | NULL"]
    );
    let options = "show file formats ->> select \"type\", parse_json(\"format_options\") as o from $1
        ->> select \"type\", o:SKIP_HEADER, o:NULL_IF, o:FIELD_DELIMITER from $1";
    let definition = simulator.rows("select get_ddl('file_format', 'f')").remove(0);
    simulator.rows(&definition);
    assert_eq!(simulator.rows(options), ["CSV | 1 | [] | \",\""]);
}

#[test]
fn what_cannot_load_is_refused() {
    let mut simulator = staged(PAIR, "a,b");
    for (sql, kind) in [
        (
            "copy into t from @s file_format = (type = orc) match_by_column_name = case_sensitive",
            ErrorKind::Unsupported,
        ),
        ("copy into t from @s validation_mode = return_errors", ErrorKind::Unsupported),
        ("copy into t from @s file_format = (type = json)", ErrorKind::Snowflake),
        ("copy into t from @s file_format = nothing", ErrorKind::Snowflake),
        ("copy into t from @s file_format = (field_delimiter = '\\n')", ErrorKind::Snowflake),
        ("copy into t from @s match_by_column_name = case_sensitive", ErrorKind::Snowflake),
        ("copy into t from @s on_error = ignore", ErrorKind::Snowflake),
        ("copy into t from @s pattern = '('", ErrorKind::Snowflake),
        ("copy into t from (select $1 from @s)", ErrorKind::Snowflake),
        ("copy into t (a, a) from @s", ErrorKind::Snowflake),
        ("copy into t from @nowhere", ErrorKind::Snowflake),
        ("select * from directory(@s)", ErrorKind::Snowflake),
    ] {
        assert_eq!(simulator.error(sql).kind, kind, "{sql}");
    }
    for location in ["s/f", "@s", "@s/folder/", "@nowhere/f", ""] {
        assert!(
            simulator.0.start(Action::Put { location: location.into(), content: Vec::new(), decoded: None }).is_err(),
            "{location}"
        );
    }
}

#[test]
fn no_file_loses_a_row_without_saying_so() {
    let mut random = lagline_engine::Random::new(1, "files");
    let pieces: [&[u8]; 14] =
        [b",", b"\n", b"\r\n", b"\"", b"\\", b" ", b"1", b"\xc3\xa9", b"\xff", b"{", b"}", b"[", b"]", b":"];
    for round in 0..600 {
        let content: Vec<u8> = (0..random.below(24)).flat_map(|_| pieces[random.below(14) as usize]).copied().collect();
        let format = ["type = json strip_outer_array = true", "trim_space = true", QUOTED][round % 3];
        let mut simulator = staged("v variant", &content);
        let copy = format!("copy into t from @s file_format = ({format}) on_error = continue");
        let balance = "select \"rows_parsed\" - \"errors_seen\" - (select count(*) from t) from $1";
        assert_eq!(simulator.rows(&format!("{copy} ->> {balance}")), ["0"], "{content:?}");
    }
}

#[test]
fn the_memory_of_files_commits_with_their_rows() {
    let mut simulator = staged("n int", "1");
    let (copy, count) = ("copy into t from @s", "select count(*) from t");
    assert_eq!(simulator.rows(&format!("begin; {copy} purge = true; {copy}; {count}")), ["1"]);
    assert_eq!(simulator.rows(&format!("rollback; {copy}; {count}")), ["1"]);
    assert_eq!(simulator.rows(&format!("begin; truncate t; {copy}; {count}")), ["1"]);
    assert_eq!(simulator.rows(&format!("rollback; begin; truncate t; rollback; {copy}; {count}")), ["1"]);
    assert_eq!(simulator.rows(&format!("begin; {copy} force = true; commit; {copy}; {count}")), ["2"]);
}

#[test]
fn tasks_that_race_and_fail_load_each_file_once() {
    let mut simulator = staged("n int", "0");
    for name in ["a", "b"] {
        let task = format!("create task {name} warehouse = w schedule = '1 minute' as copy into t from @s");
        simulator.rows(&format!("{task}; alter task {name} resume"));
        let fault = Some(Fault { fail: Some("lost".into()), delay: None, times: Some(2) });
        simulator.act(Action::Inject { name: name.into(), fault });
    }
    for number in 1..10 {
        put(&mut simulator, &format!("@s/{number}"), number.to_string());
        simulator.advance("70 seconds");
    }
    assert_eq!(simulator.rows("select listagg(n) within group (order by n) from t"), ["0123456789"]);
}
