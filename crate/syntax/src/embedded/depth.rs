//! Bounds the depth of a tree before it is built.
//!
//! sqlparser limits its own recursion, but it builds `a + b + c` and `x UNION y UNION z` in a loop, each one level
//! deeper than the last, and whatever walks or drops such a tree recurses.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::MAX_NESTING;

const MAX_DEPTH: usize = 1000;
/// Joins without conditions nest, and sqlparser recurses over them with large frames.
const JOIN_DEPTH: usize = 4;
/// A chain of these is walked in a loop, and only dropping it recurses, with small frames.
const SET_OPERATIONS_PER_LEVEL: usize = 3;
const CONCATENATIONS_PER_LEVEL: usize = 3;

/// The first token at which the tree could be too deep.
pub fn first_excess(tokens: &[TokenWithSpan]) -> Option<usize> {
    let mut gauge = Gauge::default();
    tokens.iter().position(|token| {
        gauge.read(&token.token);
        gauge.outer.len() > MAX_NESTING || gauge.level.depth() > MAX_DEPTH
    })
}

#[derive(Default)]
struct Gauge {
    level: Level,
    outer: Vec<Level>,
}

/// What stands directly inside one pair of brackets, or one `CASE`.
#[derive(Default)]
struct Level {
    is_case: bool,
    set_operations: usize,
    joins: Run,
    conditions: Run,
    operators: Run,
    concatenations: Run,
    /// The operators that bind more tightly than `||`.
    factors: Run,
    deepest_inner: usize,
}

/// The length of the chain being read, and of the longest so far.
#[derive(Default)]
struct Run {
    current: usize,
    longest: usize,
}

impl Gauge {
    fn read(&mut self, token: &Token) {
        use Token::*;
        match token {
            LParen | LBrace => self.open(false),
            LBracket => {
                self.level.factors.extend(1);
                self.open(false);
            }
            RParen | RBrace | RBracket => self.close(),
            Comma => self.level.end_expression(),
            Plus | Minus | Eq | Neq | Lt | LtEq | Gt | GtEq => self.level.operators.extend(1),
            Mul | Div | Mod | Colon | DoubleColon => self.level.factors.extend(1),
            StringConcat => {
                self.level.concatenations.extend(1);
                self.level.factors.current = 0;
            }
            Word(word) => self.read_keyword(word.keyword),
            _ => {}
        }
    }

    fn read_keyword(&mut self, keyword: Keyword) {
        use Keyword::*;
        let level = &mut self.level;
        match keyword {
            CASE => self.open(true),
            END if level.is_case => self.close(),
            WHEN | THEN | ELSE if level.is_case => level.end_expression(),
            SELECT => {
                level.joins.current = 0;
                level.end_expression();
            }
            UNION | EXCEPT | MINUS | INTERSECT => level.set_operations += 1,
            JOIN | PIVOT | UNPIVOT => level.joins.extend(JOIN_DEPTH),
            AND => level.conditions.extend(1),
            OR => {
                level.conditions.extend(1);
                level.end_condition();
            }
            IS | IN | BETWEEN | LIKE | ILIKE | RLIKE | REGEXP | COLLATE => level.operators.extend(1),
            _ => {}
        }
    }

    fn open(&mut self, is_case: bool) {
        self.outer.push(std::mem::replace(&mut self.level, Level { is_case, ..Level::default() }));
    }

    fn close(&mut self) {
        if let Some(outer) = self.outer.pop() {
            let inner = std::mem::replace(&mut self.level, outer);
            self.level.deepest_inner = self.level.deepest_inner.max(inner.depth() + 1);
        }
    }
}

impl Level {
    fn depth(&self) -> usize {
        self.set_operations / SET_OPERATIONS_PER_LEVEL
            + self.joins.longest
            + self.conditions.longest
            + self.operators.longest
            + self.concatenations.longest / CONCATENATIONS_PER_LEVEL
            + self.factors.longest
            + self.deepest_inner
    }

    fn end_expression(&mut self) {
        self.conditions.current = 0;
        self.end_condition();
    }

    fn end_condition(&mut self) {
        (self.operators.current, self.concatenations.current, self.factors.current) = (0, 0, 0);
    }
}

impl Run {
    fn extend(&mut self, depth: usize) {
        self.current += depth;
        self.longest = self.longest.max(self.current);
    }
}
