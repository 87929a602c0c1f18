//! Keeps `pkg/src/wire.ts` equal to the types of this module.

use std::collections::BTreeMap;
use std::{env, fs};

use ts_rs::{Config, TS, TypeVisitor};

use super::*;

/// The declaration of every type reached, by name.
struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
        if self.1.insert(T::ident(&self.0), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn typescript_types_are_current() {
    let mut found = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    <(AccountOptions, Action, Progress, StatementSummary, Activity, Graph, CatalogEntry)>::visit_generics(&mut found);
    <(NodeDetails, RefreshDetails, TimelineWindow, Timeline, Report, Assumption, ChannelStatus)>::visit_generics(
        &mut found,
    );
    <(HandlerCall, HandlerReply, Trace, Freshness, Digest, Finding, LoadPlan)>::visit_generics(&mut found);

    <(SessionStatus, Description, AnswerSummary, SessionParameter)>::visit_generics(&mut found);
    let header =
        "// Generated from crate/account/src/api. To rewrite it: UPDATE=1 cargo test -p lagline-account --lib\n";
    let text = found.1.values().fold(header.to_string(), |text, declaration| format!("{text}\n{declaration}"));
    let text: String = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../pkg/src/wire.ts");
    if env::var_os("UPDATE").is_some() {
        fs::write(path, &text).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == text, "pkg/src/wire.ts is out of date; its first line has the cure");
}
