//! The fuzz targets, on a few inputs drawn from a seed. ROUNDS=n tries more, and SEED=n tries others.

#[path = "../../../../fuzz/src/lib.rs"]
mod targets;

use std::{env, fs, panic};

use lagline_engine::Random;

const EDGES: [&str; 10] = [
    "",
    "0",
    "-1",
    "4294967296",
    "9223372036854775807",
    "1e308",
    "null",
    "''",
    "é😀",
    "99999999999999999999999999999999999999",
];

fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn below(random: &mut Random, bound: usize) -> usize {
    random.below(bound as u64) as usize
}

fn check(target: fn(&[u8]) -> bool, count: usize, mut draw: impl FnMut(&mut Random) -> Vec<u8>) {
    let (mut random, count) = (Random::new(setting("SEED", 1) as u64, "fuzz"), count * setting("ROUNDS", 1));
    let inputs = std::iter::repeat_with(|| draw(&mut random)).take(count);
    let is_accepted = |input: &Vec<u8>| {
        panic::catch_unwind(|| target(input)).unwrap_or_else(|_| panic!("from \"{}\"", input.escape_ascii()))
    };
    let accepted = inputs.filter(is_accepted).count();
    assert!(accepted * 50 > count, "only {accepted} of {count} inputs got past the checks");
}

fn check_bytes(target: fn(&[u8]) -> bool, count: usize) {
    check(target, count, |random| (0..300).map(|_| random.next_u64() as u8).collect());
}

/// One or two words of a seed give way to an edge, or to a stretch of another seed.
fn check_mutants(target: fn(&[u8]) -> bool, count: usize, seeds: &[String]) {
    let words = |random: &mut Random| {
        Vec::from_iter(seeds[below(random, seeds.len())].split_inclusive(|letter: char| !letter.is_alphanumeric()))
    };
    check(target, count, |random| {
        let mut mutant = Vec::from_iter(words(random).into_iter().map(String::from));
        for _ in 0..=below(random, 2) {
            let (place, donor) = (below(random, mutant.len()), words(random));
            let ending = mutant[place].trim_start_matches(char::is_alphanumeric);
            mutant[place] = match below(random, 2) {
                0 => format!("{}{ending}", EDGES[below(random, EDGES.len())]),
                _ => donor.iter().skip(below(random, donor.len())).take(below(random, 4)).copied().collect(),
            };
        }
        mutant.concat().into()
    });
}

fn seeds(text: &str) -> Vec<String> {
    text.trim_end().split("\n\n").map(String::from).collect()
}

/// Without their answers, and without those that are slow by design.
fn scenarios() -> Vec<String> {
    let files = crate::support::scenario_files().into_iter().filter(|file| !file.ends_with("limits.sql"));
    let code = |text: String| Vec::from_iter(text.lines().filter(|line| !line.starts_with("-->"))).join("\n");
    files.map(|file| code(fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn statements() {
    check_mutants(targets::statements, 2000, &seeds(&scenarios().join("\n\n")));
}

#[test]
fn scripts() {
    check_mutants(targets::scripts, 60, &scenarios());
}

#[test]
fn cron() {
    check_mutants(targets::cron, 300, &seeds(include_str!("../../../../fuzz/seeds/cron.txt")));
}

#[test]
fn formats() {
    check_mutants(targets::formats, 300, &seeds(include_str!("../../../../fuzz/seeds/formats.txt")));
}

#[test]
fn json() {
    check_mutants(targets::json, 5000, &seeds(include_str!("../../../../fuzz/seeds/json.txt")));
}

#[test]
fn calls() {
    check_bytes(targets::calls, 2000);
}

#[test]
fn queries() {
    check_bytes(targets::queries, 60);
}
