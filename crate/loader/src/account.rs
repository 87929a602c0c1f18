//! All that this crate takes from the account. No other file names `lagline_account`.

pub use lagline_account::Account;
pub use lagline_account::api::{ColumnInfo, LoadPlan, LoadStep, MissingKind, MissingObject, ScriptTable};
pub use lagline_account::contents::{
    Contents, check_length, is_identifier, literal, locate_all, qualify, subject_words, words,
};

pub use lagline_syntax::quote;

pub fn spell_path(path: &[String]) -> String {
    lagline_syntax::QualifiedName::from(path).to_string()
}
