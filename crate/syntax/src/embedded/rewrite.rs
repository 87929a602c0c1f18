//! Spells in sqlparser's way the forms that it cannot read. A token may be blanked, changed or moved, but their
//! number stays, and each keeps its place in the text.

use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};

use crate::lexer::{Kind, Tokens};

/// Stands for `**`, and no text gives it.
pub const SPREAD: Token = Token::Tilde;

const AFTER_WHERE: &str = ")|GROUP BY|HAVING|QUALIFY|ORDER BY|UNION|INTERSECT|MINUS|EXCEPT SELECT|EXCEPT (";

/// `converted` has one token for each of `tokens` from `start` on.
pub fn rewrite(tokens: &Tokens, start: usize, converted: &mut [TokenWithSpan]) {
    let end = start + converted.len();
    let mut rewriter = Rewriter { tokens, start, converted, levels: vec![Level::default()], moves: Vec::new() };
    (start..end).for_each(|index| rewriter.read(index));
    // An inner one must move first, while its place still holds.
    rewriter.moves.sort_by_key(|(first, _, end)| end - first);
    for (first, middle, end) in rewriter.moves {
        converted[first - start..end - start].rotate_left(middle - first);
    }
}

/// An alias that was written without AS, where sqlparser demands it.
pub fn bare_alias(token: &Token) -> Option<&str> {
    if let Token::NationalStringLiteral(alias) = token { Some(alias) } else { None }
}

struct Rewriter<'a> {
    tokens: &'a Tokens,
    start: usize,
    converted: &'a mut [TokenWithSpan],
    levels: Vec<Level>,
    /// The tokens from the second index up to the third go before those from the first.
    moves: Vec<(usize, usize, usize)>,
}

/// What has been seen directly inside one pair of brackets.
#[derive(Default)]
struct Level {
    opening: usize,
    is_query: bool,
    is_unpivot: bool,
    is_unpivot_list: bool,
    in_with: bool,
    is_directed: bool,
    /// Where START WITH or CONNECT BY began, and then where a WHERE after it did.
    hierarchy: Option<(usize, Option<usize>)>,
}

impl Rewriter<'_> {
    fn read(&mut self, index: usize) {
        match self.tokens.kind(index) {
            Kind::Symbol => self.symbol(index),
            Kind::Word | Kind::QuotedName => self.word(index),
            Kind::End => self.end_where(index),
            _ => {}
        }
    }

    fn symbol(&mut self, index: usize) {
        let tokens = self.tokens;
        match tokens.text(index) {
            "(" | "{" | "[" => {
                let is_unpivot_list = self.level().is_unpivot && tokens.follows(index, "IN");
                let is_unpivot = tokens.follows(index, "UNPIVOT|NULLS");
                self.levels.push(Level { opening: index, is_unpivot, is_unpivot_list, ..Level::default() });
            }
            ")" | "}" | "]" => {
                self.end_where(index);
                if self.levels.len() > 1 {
                    self.close(index);
                }
            }
            "," if self.level().in_with && tokens.is(index + 1, "SELECT") => self.blank(index..index + 1),
            "*" if tokens.is(index + 1, "*") && tokens.follows(index, "(|[|,") => {
                self.at(index).token = SPREAD;
                self.blank(index + 1..index + 2);
            }
            "*" if tokens.follows(index, ".") && tokens.is(index + 1, "EXCLUDE|ILIKE") && !self.level().is_query => {
                self.qualified_star(index);
            }
            ";" | "->>" => self.end_where(index),
            _ => {}
        }
    }

    fn word(&mut self, index: usize) {
        let tokens = self.tokens;
        if self.level().hierarchy.is_some() && (tokens.is(index, AFTER_WHERE) || is_row_limit(tokens, index)) {
            self.end_where(index);
        }
        let level = self.level();
        match tokens.matching(index, "SELECT|WITH|DIRECTED|START WITH|CONNECT BY|WHERE|FIRST (|LAST (") {
            Some("SELECT") => (level.is_query, level.in_with) = (true, false),
            Some("WITH") => level.in_with = true,
            Some("DIRECTED") => level.is_directed = true,
            Some("START WITH" | "CONNECT BY") if level.is_query => _ = level.hierarchy.get_or_insert((index, None)),
            Some("WHERE") => level.hierarchy.iter_mut().for_each(|(_, filter)| *filter = Some(index)),
            // The order in which a join's sides are read changes no result.
            Some("FIRST (" | "LAST (")
                if level.is_directed && is_name(tokens, index + 2) && tokens.is(index + 3, ")") =>
            {
                self.blank(index..index + 4)
            }
            _ if level.is_unpivot_list && tokens.is(index + 1, ",|)") && !tokens.follows(index, "(|,|.|AS") => {
                let alias = tokens.value(index);
                let folded = if tokens.kind(index) == Kind::Word { alias.to_ascii_uppercase() } else { alias };
                self.at(index).token = Token::NationalStringLiteral(folded);
            }
            _ => {}
        }
    }

    fn close(&mut self, index: usize) {
        let (tokens, opening) = (self.tokens, self.level().opening);
        self.levels.pop();
        let back = |count| index.saturating_sub(count);
        if tokens.follows(opening, "CAST|TRY_CAST") && tokens.is(back(2), "COLLATE") {
            self.moves.push((back(2), index, index + 1));
        }
        // SEARCH's star stands in parentheses of its own.
        let is_star = |first| tokens.is(first, "*") || (1..=5).step_by(2).any(|dot| tokens.is(first + dot, ". *"));
        if tokens.is(opening.saturating_sub(2), "SEARCH ( (") && is_star(opening + 1) {
            self.blank(opening..opening + 1);
            self.blank(index..index + 1);
        }
    }

    /// `t.* EXCLUDE ...` as an argument becomes one star, whose place takes in the table's name.
    fn qualified_star(&mut self, star: usize) {
        let mut first = star;
        while self.tokens.follows(first, ".") && first >= self.start + 2 {
            first -= 2;
        }
        self.at(star).span.start = self.at(first).span.start;
        self.blank(first..star);
    }

    /// sqlparser wants WHERE before START WITH and CONNECT BY.
    fn end_where(&mut self, end: usize) {
        if let Some((hierarchy, Some(filter))) = self.level().hierarchy.take() {
            self.moves.push((hierarchy, filter, end));
        }
    }

    fn level(&mut self) -> &mut Level {
        let last = self.levels.len() - 1;
        &mut self.levels[last]
    }

    fn at(&mut self, index: usize) -> &mut TokenWithSpan {
        &mut self.converted[index - self.start]
    }

    fn blank(&mut self, indexes: std::ops::Range<usize>) {
        indexes.for_each(|index| self.at(index).token = Token::Whitespace(Whitespace::Space));
    }
}

fn is_row_limit(tokens: &Tokens, index: usize) -> bool {
    tokens.is(index, "LIMIT|OFFSET|FETCH") && super::starts_row_limit(tokens, index)
}

fn is_name(tokens: &Tokens, index: usize) -> bool {
    matches!(tokens.kind(index), Kind::Word | Kind::QuotedName)
}
