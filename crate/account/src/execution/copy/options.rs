//! What the options of one COPY say.

use crate::catalog::Properties;

#[derive(Clone)]
pub struct CopyOptions(pub Properties);

impl CopyOptions {
    pub fn is(&self, name: &str) -> bool {
        self.0.boolean(name) == Some(true)
    }

    pub fn truncates(&self) -> bool {
        self.is("TRUNCATECOLUMNS") || self.0.boolean("ENFORCE_LENGTH") == Some(false)
    }

    pub fn matches_by_name(&self) -> bool {
        self.0.text("MATCH_BY_COLUMN_NAME").is_some_and(|mode| mode != "NONE")
    }

    pub fn names_match(&self, in_file: &str, in_table: &str) -> bool {
        in_file == in_table || self.ignores_case() && in_file.to_uppercase() == in_table.to_uppercase()
    }

    /// What a file's column is called when its table takes it.
    pub fn column_name(&self, in_file: &str) -> String {
        if self.ignores_case() { in_file.to_uppercase() } else { in_file.into() }
    }

    fn ignores_case(&self) -> bool {
        self.0.text("MATCH_BY_COLUMN_NAME") == Some("CASE_INSENSITIVE")
    }
}
