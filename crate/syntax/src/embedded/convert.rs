//! Turns our tokens into sqlparser's, one for one, smoothing over what it would misread.

use std::ops::Range;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace, Word};

use super::located;
use crate::lexer::{Kind, Tokens};

const COLUMN_ATTACHMENTS: &str = "TAG (|CONTACT (|MASKING POLICY|PROJECTION POLICY";

pub fn convert(tokens: &Tokens, range: Range<usize>) -> Vec<TokenWithSpan> {
    let binds = tokens.binds_before(range.start);
    let mut converter = Converter { tokens, binds, clause: Clause::Other, outer_clauses: Vec::new() };
    range.map(|index| TokenWithSpan::new(converter.token(index), located(tokens.span(index)))).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    Select,
    From,
    Other,
}

struct Converter<'a> {
    tokens: &'a Tokens,
    /// How many `?` have been seen.
    binds: usize,
    clause: Clause,
    outer_clauses: Vec<Clause>,
}

impl Converter<'_> {
    fn token(&mut self, index: usize) -> Token {
        let tokens = self.tokens;
        match tokens.kind(index) {
            Kind::Word => self.word(index),
            Kind::Member => name(tokens.value(index), None),
            Kind::QuotedName => name(tokens.value(index), Some('"')),
            Kind::String if self.starts_table(index) && tokens.value(index).starts_with('@') => {
                name(tokens.value(index), None)
            }
            Kind::String => Token::SingleQuotedString(tokens.value(index)),
            Kind::Binary => Token::HexStringLiteral(tokens.value(index)),
            Kind::Number => Token::Number(tokens.value(index), false),
            Kind::Dollar if self.is_earlier_result(index) => name(tokens.value(index), None),
            Kind::Stage if self.starts_table(index) => name(tokens.value(index), None),
            Kind::Dollar | Kind::Stage => Token::Placeholder(tokens.value(index)),
            Kind::Symbol => self.symbol(tokens.text(index)),
            Kind::Fault(_) => Token::Char('?'),
            Kind::End => Token::EOF,
        }
    }

    /// `FROM $1`, in a chain of statements.
    fn is_earlier_result(&self, index: usize) -> bool {
        self.starts_table(index) && self.tokens.text(index)[1..].parse::<u32>().is_ok()
    }

    fn starts_table(&self, index: usize) -> bool {
        self.clause == Clause::From && self.tokens.follows(index, "FROM|JOIN|,")
    }

    fn word(&mut self, index: usize) -> Token {
        if is_noise(self.tokens, index) {
            return Token::Whitespace(Whitespace::Space);
        }
        if self.tokens.is(index, "FROM") && self.tokens.is(index.saturating_sub(3), "DATE_PART (") {
            return Token::Comma;
        }
        // As IDENTIFIER, it can have AT, SAMPLE or PIVOT after it.
        if self.tokens.is(index, "TABLE (")
            && matches!(self.tokens.kind(index + 2), Kind::String | Kind::Dollar)
            && self.tokens.is(index + 3, ")")
            && self.starts_table(index)
        {
            return name("IDENTIFIER".into(), None);
        }
        let mut token = Token::make_word(self.tokens.text(index), None);
        if let Token::Word(word) = &mut token {
            self.enter_clause(word.keyword, index);
            // As AT, it needs no point in time after it, and in REFRESH USING it has none.
            if self.tokens.is(index, "CHANGES ( )|CHANGES ( INFORMATION") {
                let after = index + if self.tokens.is(index + 2, ")") { 3 } else { 6 };
                if !self.tokens.is(after, "AT (|BEFORE (") {
                    word.keyword = Keyword::AT;
                }
            }
            if !acts_as_keyword(word.keyword, self.tokens, index) {
                word.keyword = Keyword::NoKeyword;
            }
        }
        token
    }

    fn enter_clause(&mut self, keyword: Keyword, index: usize) {
        use Keyword::*;
        self.clause = match keyword {
            SELECT => Clause::Select,
            FROM if self.clause == Clause::Select && !self.tokens.follows(index, "DISTINCT") => Clause::From,
            WHERE | HAVING | QUALIFY | BY if self.clause == Clause::From => Clause::Other,
            _ => self.clause,
        };
    }

    fn symbol(&mut self, symbol: &str) -> Token {
        match symbol {
            "(" => {
                self.outer_clauses.push(std::mem::replace(&mut self.clause, Clause::Other));
                Token::LParen
            }
            ")" => {
                self.clause = self.outer_clauses.pop().unwrap_or(Clause::Other);
                Token::RParen
            }
            "?" => {
                self.binds += 1;
                Token::Placeholder(format!(":{}", self.binds))
            }
            "," => Token::Comma,
            "." => Token::Period,
            "[" => Token::LBracket,
            "]" => Token::RBracket,
            "{" => Token::LBrace,
            "}" => Token::RBrace,
            "+" => Token::Plus,
            "-" => Token::Minus,
            "*" => Token::Mul,
            "/" => Token::Div,
            "%" => Token::Mod,
            "||" => Token::StringConcat,
            "=" => Token::Eq,
            "<>" | "!=" => Token::Neq,
            "<" => Token::Lt,
            "<=" => Token::LtEq,
            ">" => Token::Gt,
            ">=" => Token::GtEq,
            ":" => Token::Colon,
            "::" => Token::DoubleColon,
            "=>" => Token::RArrow,
            "->" => Token::Arrow,
            ";" | "->>" => Token::SemiColon,
            _ => Token::Char('?'),
        }
    }
}

fn name(value: String, quote_style: Option<char>) -> Token {
    Token::Word(Word { value, quote_style, keyword: Keyword::NoKeyword })
}

/// Words that sqlparser does not know and that change no result: a join order hint, and `NTH_VALUE`'s default.
fn is_noise(tokens: &Tokens, index: usize) -> bool {
    let from_first = |index| tokens.is(index, ") FROM FIRST OVER|) FROM FIRST IGNORE|) FROM FIRST RESPECT");
    tokens.is(index, "DIRECTED JOIN") || (1..=2).any(|back| index.checked_sub(back).is_some_and(from_first))
}

/// Whether Snowflake gives the word, here, the meaning that sqlparser would.
fn acts_as_keyword(keyword: Keyword, tokens: &Tokens, index: usize) -> bool {
    use Keyword::*;
    match keyword {
        AT | BEFORE | CHANGES | PIVOT | EXTRACT => tokens.is(index + 1, "("),
        UNPIVOT => tokens.is(index + 1, "(|INCLUDE|EXCLUDE"),
        TOP => tokens.kind(index + 1) == Kind::Number,
        EXCEPT => tokens.is(index + 1, "SELECT|ALL|DISTINCT|(") && !tokens.follows(index, "*"),
        // Or `TIMESTAMP WITH TAG (...)` would have to go on with `TIME ZONE`.
        WITH => !tokens.follows(index, "TIMESTAMP|TIME|)") || !tokens.is(index + 1, COLUMN_ATTACHMENTS),
        WINDOW => tokens.is(index + 2, "AS ("),
        LIMIT | OFFSET | FETCH => starts_row_limit(tokens, index),
        // Our own grammar reads these statements.
        INSERT | UPDATE | DELETE | MERGE => false,
        // These belong to other databases.
        ANTI | APPLY | CLUSTER | DISTRIBUTE | GLOBAL | JSON_TABLE | OPENJSON | SEMI | SETTINGS | SORT
        | STRAIGHT_JOIN | UNNEST | VALUE | VIEW | XMLTABLE => false,
        _ => true,
    }
}

/// Whether this `LIMIT`, `OFFSET` or `FETCH` is a clause. None of them is reserved, so each may be a name.
pub fn starts_row_limit(tokens: &Tokens, index: usize) -> bool {
    matches!(tokens.kind(index + 1), Kind::Number | Kind::String | Kind::Dollar)
        || tokens.is(index + 1, "NULL|FIRST|NEXT|?")
        || tokens.is(index + 1, ":") && !tokens.is_joined(index + 1)
}
