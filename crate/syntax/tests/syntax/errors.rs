//! What is accepted, and what is said about the rest.

use lagline_syntax::SyntaxErrorKind;

use crate::{at, error, fixture, only};

#[test]
fn valid_snowflake_parses() {
    let failure = |text: String| only(&text).err().map(|error| format!("{text}\n  {error} {}", at(&text, error.span)));
    let failures: Vec<String> = fixture(include_str!("valid.sql")).into_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn what_is_not_simulated_says_so() {
    for text in fixture(include_str!("unsupported.sql")) {
        let error = error(&text);
        assert_eq!(error.kind, SyntaxErrorKind::Unsupported, "{text}: {error}");
    }
}

/// Each case marks the place to be underlined, and gives words from the message or the hint.
fn check(cases: &[(&str, &str)]) {
    for (marked, words) in cases {
        let text = marked.replace(['«', '»'], "");
        let error = error(&text);
        let underlined = format!("{}«{}»{}", &text[..error.span.start], at(&text, error.span), &text[error.span.end..]);
        let said = format!("{error} {}", error.hint.clone().unwrap_or_default());
        assert_eq!((underlined.as_str(), error.kind), (*marked, SyntaxErrorKind::Snowflake), "{said}");
        assert!(said.contains(words), "{marked}: {said}");
    }
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    check(&[
        ("«selct» 1", "Did you mean SELECT?"),
        ("select * «form» t", "Did you mean FROM"),
        ("select a form «t»", "Did you mean FROM instead of form?"),
        ("select a from t wehre «a» = 1", "Did you mean WHERE"),
        ("create «tabel» t (a int)", "Did you mean TABLE?"),
        ("create or «replce» view v as select 1", "Did you mean REPLACE?"),
        ("create «dinamic» table d as select 1", "Did you mean DYNAMIC?"),
        ("create dynamic «tabel» d as select 1", "Did you mean TABLE?"),
        ("alter task t «resme»", "Did you mean RESUME?"),
        ("show dynamic «table»", "such as TABLES"),
        ("show «tabels»", "Did you mean TABLES?"),
        ("insert into t «valeus» (1)", "Did you mean VALUES?"),
        ("begin «retrun» 1; end", "Did you mean RETURN?"),
    ]);
}

#[test]
fn an_alias_is_not_taken_for_a_misspelling() {
    check(&[
        ("select count(*) as orders\n «sum»(a) from t", "A comma may be missing after orders."),
        ("select a as grup «b» from t", "A comma may be missing after grup."),
        ("select a as n «orders» from t", "A comma may be missing after n."),
        ("select a as n «form» t", "Did you mean FROM"),
        ("create view v as «selct» 1", "Did you mean SELECT"),
    ]);
    assert_eq!(error("select count(*) orders sum(a) from t").hint, None);
}

#[test]
fn an_error_inside_a_query_is_found_where_it_is() {
    check(&[
        ("select 1 + «from» t", "expected an expression"),
        ("select * from (select * from (select a + «)» x) y", "expected an expression"),
        ("select * from t where a in (select b from u where «)»", "expected an expression"),
        ("select * from t, lateral flatten(input => 1 + «)»", "expected an expression"),
        ("select case when a then 1 «from» t", "END"),
        ("select cast(a «int»)", "AS"),
        ("select 'é' from t «where»", "end of the text"),
        ("select a ->> «'b'» from t", "column:key"),
        ("select a = «=» 1", "single ="),
        ("select 1 as «order»", "reserved word"),
    ]);
}

#[test]
fn text_that_is_not_sql_is_named() {
    check(&[
        ("select «‘a b’»", "curly quotes"),
        ("select * from «{{ ref('t') }}»", "template variable"),
        ("use database «&db»", "template variable"),
        ("grant role «${role}» to user u", "template variable"),
        ("use warehouse «<»your warehouse>", "placeholder"),
        ("select «`»a`", "double quotes"),
        ("select «größe»", "outside ASCII"),
        ("select «'»abc", "no closing quote"),
        ("select «\"»abc", "no closing double quote"),
        ("select 1 «/*» drop table t; select 2", "no closing */"),
        ("execute immediate «$$» begin delete from t; end;", "no closing $$"),
        ("select «'C:\\users'»", "escape"),
    ]);
}

#[test]
fn a_statement_of_the_wrong_shape_says_why() {
    check(&[
        ("create table «order» (a int)", "reserved word"),
        ("create table t (a int, «)»", "Remove the comma"),
        ("create table t (a int, «b»)", "needs a type"),
        ("create «or replace table if not exists» t (a int)", "cannot be combined"),
        ("create «temporary dynamic table» d as select 1", "cannot be TEMPORARY"),
        ("create dynamic table d «target_lag» '1 minute' as select 1", "NAME = value"),
        ("create dynamic table d warehouse = w as «merge» into t", "expected a query"),
        ("alter task t «rename» to u", "expected SET"),
        ("alter dynamic table a, «b» suspend", "several names"),
        ("merge into t using s on true «when not matched by source» then delete", "BY SOURCE"),
        ("merge into t using s on true when matched then «insert» values (1)", "UPDATE or DELETE"),
        ("set «(a, b) = (1, 2, 3)»", "one value for each"),
        ("select a into «:x» from t", "scripting block"),
        ("«let» x := 1", "between BEGIN and END"),
        ("begin x «=» 1; end", ":="),
        ("begin if «x» then null; end if; end", "parentheses"),
        ("begin let x := «1» return x; end", "semicolon is missing before RETURN"),
        ("create sequence s start «99999999999999999999»", "range"),
        ("drop table identifier(«'a b'»)", "not a valid name"),
    ]);
}
