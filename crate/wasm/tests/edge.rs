//! The edge in real wasm, with real JavaScript values.
#![cfg(target_arch = "wasm32")]

use js_sys::{JSON, Reflect, TypeError};
use lagline_wasm::Engine;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_test::wasm_bindgen_test;

fn json(text: &str) -> JsValue {
    JSON::parse(text).unwrap()
}

/// The member at a path such as `0.summary.sql`.
fn member(value: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(value.clone(), |value, key| Reflect::get(&value, &key.into()).unwrap())
}

fn engine() -> Engine {
    Engine::new(json(r#"{"seed": 1, "start": 1000}"#)).unwrap()
}

fn perform(engine: &mut Engine, action: &str) -> JsValue {
    engine.start(json(action)).unwrap();
    while engine.step().unwrap() != "done" {}
    engine.take_results(2, true, None).unwrap()
}

fn execute(engine: &mut Engine, sql: &str) -> JsValue {
    perform(engine, &format!(r#"{{"execute": {{"sql": "{sql}", "continueOnError": true}}}}"#))
}

#[wasm_bindgen_test]
fn a_result_is_capped_but_keeps_its_total() {
    let results = execute(&mut engine(), "select column1 > 1 from values (1), (2), (3)");
    assert_eq!(member(&results, "0.total"), 3);
    assert_eq!(js_sys::Uint8Array::from(member(&results, "0.columns.0.values")).length(), 2);
    assert!(member(&results, "0.columns.0.texts").is_null());
}

#[wasm_bindgen_test]
fn spans_count_utf16_units() {
    let results = execute(&mut engine(), "select '😀', nope");
    assert_eq!(member(&results, "0.summary.error.span.start"), 13);
    assert_eq!(member(&results, "0.summary.error.code"), "000904");
}

#[wasm_bindgen_test]
fn a_refusal_is_plain_data_and_a_malformed_argument_is_a_type_error() {
    let mut engine = engine();
    let refusal = JsValue::from(engine.preview("missing", 0, 10).unwrap_err());
    assert_eq!(member(&refusal, "kind"), "snowflake");
    let malformed = JsValue::from(engine.start(json(r#"{"advance": {"millis": "soon"}}"#)).unwrap_err());
    assert!(malformed.is_instance_of::<TypeError>());
}

#[wasm_bindgen_test]
fn a_checkpoint_brings_back_the_rows_and_the_clock() {
    let mut engine = engine();
    execute(&mut engine, "create table t as select 1 as id");
    let (now, digest) = (engine.now(), engine.digest_of_version_one());
    engine.checkpoint(7);
    execute(&mut engine, "delete from t");
    perform(&mut engine, r#"{"advance": {"millis": 5000}}"#);
    assert_ne!(engine.digest_of_version_one(), digest);

    engine.revert(7).unwrap();
    assert_eq!((engine.now(), engine.digest_of_version_one()), (now, digest));
    assert_eq!(member(&engine.preview("t", 0, 10).unwrap(), "rows.0.0"), "1");
    engine.forget(7);
    assert!(engine.revert(7).is_err());
}
