//! A small stand-in for the TPC-H schemas of SNOWFLAKE_SAMPLE_DATA.

use lagline_syntax::ObjectKind;

use crate::account::Contents;
use crate::{Entry, Key};

const DATABASE: &str = "SNOWFLAKE_SAMPLE_DATA";
const SCHEMAS: [&str; 4] = ["TPCH_SF1", "TPCH_SF10", "TPCH_SF100", "TPCH_SF1000"];
const TABLES: &str = include_str!("tpch.sql");

pub const NOTE: &str = "SNOWFLAKE_SAMPLE_DATA is a generated stand-in here: TPC-H's columns and keys, with other values \
    and a thousandth of the rows of TPCH_SF1.";

pub fn covers(key: &Key) -> bool {
    key.path[0] == DATABASE
}

/// The definitions of each sample schema that the scripts name, unless they make the database themselves.
pub fn scripts(account: Contents, entries: &[Entry]) -> Vec<String> {
    let database = Key { kind: ObjectKind::Database, path: vec![DATABASE.into()] };
    let mut named: Vec<&Key> = Vec::new();
    for Entry { mentions, .. } in entries {
        if mentions.makes.contains(&database) && !database.exists_in(account) {
            return Vec::new();
        }
        let needed = mentions.needs.iter().chain(&mentions.needs_later).map(|(key, _)| key);
        named.extend(needed.chain(&mentions.prefers).filter(|key| covers(key)));
    }
    let is_named = |schema: &&&str| named.iter().any(|key| key.path.get(1).is_some_and(|name| name == **schema));
    let define = |schema: &&str| {
        format!("create schema {DATABASE}.{schema};{}", TABLES.replace("SAMPLE.", &format!("{DATABASE}.{schema}.")))
    };
    let first = named.first().map(|_| format!("create database {DATABASE}"));
    first.into_iter().chain(SCHEMAS.iter().filter(is_named).map(define)).collect()
}
