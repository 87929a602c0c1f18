//! Snowflake's reserved words, and suggestions for misspelled ones.
//!
//! Lists of words, here and in the grammar, are patterns: `|` separates alternatives, and a space the tokens of one.

/// Never a name unless quoted.
pub const RESERVED: &str = "ALL|ALTER|AND|ANY|AS|BETWEEN|BY|CHECK|COLUMN|CONNECT|CREATE|CURRENT|DELETE|DISTINCT|DROP|\
    ELSE|EXISTS|FOLLOWING|FOR|FROM|GRANT|GROUP|HAVING|ILIKE|IN|INCREMENT|INSERT|INTERSECT|INTO|IS|LIKE|MINUS|NOT|NULL|\
    OF|ON|OR|ORDER|QUALIFY|REGEXP|REVOKE|RLIKE|ROW|ROWS|SAMPLE|SELECT|SET|SOME|START|TABLE|TABLESAMPLE|THEN|TO|TRIGGER|\
    UNION|UNIQUE|UPDATE|VALUES|WHENEVER|WHERE|WITH";

/// May name a column, but not a table or its alias.
pub const JOINING: &str = "ASOF|CROSS|FULL|INNER|JOIN|LATERAL|LEFT|MATCH_CONDITION|NATURAL|RIGHT|USING";

/// The first words of statements.
pub const STATEMENTS: &str = "SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|COPY|CREATE|ALTER|DROP|UNDROP|SHOW|\
    DESCRIBE|DESC|USE|SET|UNSET|BEGIN|DECLARE|COMMIT|ROLLBACK|EXPLAIN|CALL|EXECUTE|GRANT|REVOKE|COMMENT|LIST|REMOVE";

/// Whether some place in a statement takes it as a name only in quotes.
pub fn is_reserved(word: &str) -> bool {
    is_among(word, RESERVED) || is_among(word, JOINING)
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b'|').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// The alternative whose first word `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, pattern: &'a str) -> Option<&'a str> {
    let tolerance = match word.len() {
        3..=5 => 1,
        6..=32 => 2,
        _ => return None,
    };
    let word = word.to_ascii_uppercase();
    let first_words = pattern.split('|').filter_map(|alternative| alternative.split(' ').next());
    let (distance, closest) = first_words.map(|listed| (strsim::osa_distance(&word, listed), listed)).min()?;
    (1..=tolerance).contains(&distance).then_some(closest)
}
