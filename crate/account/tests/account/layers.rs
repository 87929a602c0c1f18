//! The compiler holds the walls between crates. This holds those between the account's modules.

use std::fs;
use std::path::{Path, PathBuf};

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The word after each occurrence of `marker`, outside comments.
fn words_after<'a>(code: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let rests = lines.flat_map(move |line| line.split(marker).skip(1));
    rests.filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next())
}

#[test]
fn each_module_uses_only_those_before_it_in_lib() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers = Vec::from_iter(words_after(&lib, "mod "));
    assert_eq!(layers.len() + 1, fs::read_dir(&source).unwrap().count());

    let mut faults = Vec::new();
    for (height, layer) in layers.iter().enumerate() {
        for file in rust_files(&source.join(layer)) {
            let code = fs::read_to_string(&file).unwrap();
            for used in words_after(&code, "crate::").filter(|used| !layers[..=height].contains(used)) {
                faults.push(format!("{} uses crate::{used}", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "Name a lower module, or give back what is wanted as data:\n{}", faults.join("\n"));
}
