//! What statements parse to.

use lagline_syntax::*;

use crate::{at, statement};

/// Binds the parts of a statement's kind that the pattern names, or fails.
macro_rules! parse {
    ($pattern:pat = $text:expr) => {
        let parsed = statement($text);
        let $pattern = &parsed.kind else { panic!("{parsed:?}") };
    };
}

fn name(name: &Name) -> String {
    match &name.form {
        NameForm::Parts(parts) => parts.join("."),
        NameForm::Variable(variable) => format!("{variable:?}"),
    }
}

fn value(kind: &ValueKind) -> String {
    match kind {
        ValueKind::Name(word) => name(word),
        ValueKind::List(values) => values.iter().map(|item| value(&item.kind)).collect::<Vec<_>>().join("+"),
        ValueKind::Options(nested) => options(nested).join("+"),
        ValueKind::Expression(expression) => expression.text().to_string(),
        ValueKind::Expressions(keys) => keys.iter().map(|key| key.text()).collect::<Vec<_>>().join("+"),
        other => format!("{other:?}"),
    }
}

fn options(options: &[Property]) -> Vec<String> {
    options.iter().map(|option| format!("{}={}", option.name.text, value(&option.value.kind))).collect()
}

#[test]
fn options_keep_their_order_shape_and_place() {
    let text = "create or alter transient dynamic table d.t (a, b int) lag = downstream, n = -1.5 on = true \
        cluster by (a, f(b)) immutable where (a < 1) copy grants with tag (x = 'y') w = $v \
        nested = (type = csv null_if = ('a', 'b')) as select 1, 2";
    parse!(StatementKind::Create(create) = text);
    assert_eq!((create.mode, create.kind), (CreateMode::OrAlter, ObjectKind::DynamicTable));
    assert_eq!(create.modifiers, Modifiers { transient: true, ..Modifiers::default() });
    let expected = [
        "LAG=DOWNSTREAM",
        "N=Number(\"-1.5\")",
        "ON=Boolean(true)",
        "CLUSTER BY=a+f(b)",
        "FROZEN WHERE=a < 1",
        "COPY GRANTS=Flag",
        "TAG=Governance(None)",
        "W=Variable(Session(\"V\"))",
        "NESTED=TYPE=CSV+NULL_IF=Text(\"a\")+Text(\"b\")",
    ];
    assert_eq!(options(&create.options), expected);
    assert_eq!([at(text, create.options[1].span()), at(text, create.options[1].value.span)], ["n = -1.5", "-1.5"]);
    let Definition::Query { columns, query, .. } = &create.definition else { panic!() };
    assert_eq!(columns.iter().map(|column| column.data_type.is_some()).collect::<Vec<_>>(), [false, true]);
    assert_eq!(query.text(), "select 1, 2");
}

#[test]
fn columns_carry_their_clauses() {
    let text = "create table t (id int identity start 5 increment -1 primary key rely, \
        \"s\" varchar(3) default 'x' not null comment 'c', unique (id, \"s\"))";
    parse!(StatementKind::Create(create) = text);
    let Definition::Columns { columns, constraints } = &create.definition else { panic!() };
    let [id, label] = columns.as_slice() else { panic!() };
    assert!(matches!(id.default, Some(ColumnDefault::Identity { start: 5, increment: -1 })));
    assert!(
        matches!(&id.constraints[0], Constraint { kind: ConstraintKind::PrimaryKey(key), rely: true, .. } if key[0].text == "ID")
    );
    assert!(matches!(&label.default, Some(ColumnDefault::Expression(default)) if default.text() == "'x'"));
    assert_eq!((label.name.text.as_str(), label.not_null, label.comment.as_deref()), ("s", true, Some("c")));
    assert_eq!(at(text, label.data_type.as_ref().unwrap().span), "varchar(3)");
    assert!(matches!(&constraints[0].kind, ConstraintKind::Unique(key) if key.len() == 2));
}

#[test]
fn a_task_keeps_the_text_of_its_condition_and_body() {
    parse!(StatementKind::Create(create) = "create task t after a, s.b warehouse = w when x > 1 as begin commit; end");
    let Definition::Task { after, when, body } = &create.definition else { panic!() };
    assert_eq!(after.iter().map(name).collect::<Vec<_>>(), ["A", "S.B"]);
    assert_eq!([when.as_ref().unwrap().text(), body.text()], ["x > 1", "begin commit; end"]);
    assert_eq!(options(&create.options), ["WAREHOUSE=W"]);
}

#[test]
fn a_quoted_body_stays_text() {
    let text = "create procedure p(a int default 1) returns int language javascript execute as caller as $$ a; 'b $$";
    parse!(StatementKind::Create(create) = text);
    let Definition::Routine(routine) = &create.definition else { panic!() };
    let Some(RoutineBody::Text { text: body, span }) = &routine.body else { panic!() };
    assert_eq!([body, at(text, *span)], [" a; 'b "; 2]);
    assert_eq!(options(&create.options), ["LANGUAGE=JAVASCRIPT", "EXECUTE AS=CALLER"]);
}

#[test]
fn a_column_change_follows_one_that_is_not_enforced() {
    parse!(StatementKind::Alter(alter) = "alter table t alter a set tag x = 'y', column b drop not null, c not null");
    let AlterAction::Table(TableAction::AlterColumns(changes)) = &alter.action else { panic!() };
    use ColumnChange::*;
    assert!(matches!(changes[..], [(_, Unenforced { .. }), (_, SetNotNull(false)), (_, SetNotNull(true))]));
}

#[test]
fn a_merge_keeps_its_clauses_in_order() {
    let text = "merge into t x using s on x.k = s.k when matched and s.gone then delete \
        when matched then update set x.a = s.a + 1 when not matched then insert (k) values (s.k)";
    let parsed = statement(text);
    let StatementKind::Merge(merge) = &parsed.kind else { panic!() };
    let [delete, update, insert] = merge.clauses.as_slice() else { panic!() };
    assert!(matches!(delete, MergeClause { condition: Some(_), action: MergeAction::Delete, .. }));
    let MergeAction::Update(assignments) = &update.action else { panic!() };
    assert_eq!([&assignments[0].column.text, at(text, parsed.source.span_of(&assignments[0].value))], ["A", "s.a + 1"]);
    assert_eq!(at(text, insert.span), "when not matched then insert (k) values (s.k)");
}

#[test]
fn stages_split_into_a_name_and_a_path() {
    let stage = |text: &str| {
        parse!(StatementKind::List { stage, .. } = &format!("list {text}"));
        match &stage.stage {
            Stage::Named(named) => format!("stage {} {}", name(named), stage.path),
            Stage::Table(table) => format!("table {} {}", name(table), stage.path),
            Stage::User => format!("user {}", stage.path),
        }
    };
    assert_eq!(stage("@d.\"s\"/a/b-1.csv"), "stage D.s a/b-1.csv");
    assert_eq!(stage("'@d.s.%t/a b'"), "table D.S.T a b");
    assert_eq!(stage("@~"), "user ");
}

#[test]
fn a_block_holds_its_steps() {
    let text = "declare e exception (-20001, 'no'); begin select 1 into :a from t; \
        for i in reverse 1 to n do break top; end for top; r := (call p()); exception when e continue then raise; end";
    parse!(StatementKind::Block(block) = text);
    assert!(matches!(block.declarations[0].kind, DeclarationKind::Exception { code: Some(-20001), .. }));
    let [select, repeat, assign] = &block.body[..] else { panic!() };
    let StepKind::SelectInto { query, variables } = &select.kind else { panic!() };
    assert!(query.body.as_select().unwrap().into.is_none() && variables[0].text == "A");
    let StepKind::Loop(counted) = &repeat.kind else { panic!() };
    assert!(matches!(&counted.kind, LoopKind::Counter { reverse: true, high, .. } if high.text() == "n"));
    assert_eq!(counted.label.as_ref().unwrap().text, "TOP");
    assert!(
        matches!(&assign.kind, StepKind::Assign { value: Assigned::Statement(call), .. } if call.text() == "call p()")
    );
    assert!(block.handlers[0].continues && matches!(block.handlers[0].body[0].kind, StepKind::Raise(None)));
}

#[test]
fn a_feed_runs_over_its_continuation_lines() {
    let text =
        "-- @feed s.orders rate = '10/second'\r\n--   set (amount = uniform(1, 99,\n--     random())) updates = 0.2";
    parse!(StatementKind::Directive(feed) = text);
    assert_eq!([feed.name.text.clone(), name(&feed.table)], ["FEED", "S.ORDERS"]);
    assert_eq!(options(&feed.options), ["RATE=Text(\"10/second\")", "UPDATES=Number(\"0.2\")"]);
    let (column, amount) = &feed.assignments[0];
    assert_eq!([column.text.clone(), amount.tree.to_string()], ["AMOUNT", "uniform(1, 99, random())"]);
}
