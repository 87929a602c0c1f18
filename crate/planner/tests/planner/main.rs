//! Plans queries against a small fixed catalog. What queries answer is tested by the scenarios.

mod catalog;
mod depth;
mod errors;
mod manual;
mod optimizer;
mod verdicts;
