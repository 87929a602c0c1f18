//! Cuts text into tokens, and sets comments aside.

use super::text::string_value;
use super::{Fault, Kind, Token};
use crate::Span;

const DIRECTIVES: [&str; 2] = ["@feed", "@size"];
const LONG_SYMBOLS: [&str; 10] = ["->>", "->", "=>", "::", ":=", "<=", ">=", "<>", "!=", "||"];
const SHORT_SYMBOLS: &str = "()[]{},;.:+-*/%=<>?!|^";
const CURLY_QUOTES: [char; 4] = ['‘', '’', '“', '”'];
/// How Jinja, the Snowflake CLI, Flyway and SnowSQL open and close what they substitute.
const TEMPLATES: [(&str, &str); 6] = [("{{", "}}"), ("{%", "%}"), ("{#", "#}"), ("<%", "%>"), ("${", "}"), ("&{", "}")];

pub struct Scanner<'a> {
    script: &'a str,
    pub tokens: Vec<Token>,
    pub directives: Vec<Vec<Span>>,
}

impl<'a> Scanner<'a> {
    pub fn new(script: &'a str) -> Self {
        Self { script, tokens: Vec::new(), directives: Vec::new() }
    }

    pub fn scan(&mut self, stretch: Span) {
        let mut start = stretch.start;
        while let Some(first) = self.script[start..stretch.end].chars().next() {
            let rest = &self.script[start..stretch.end];
            start += if is_blank(first) {
                first.len_utf8()
            } else if rest.starts_with("--") {
                self.line_comment(start, rest)
            } else if rest.starts_with("//") || rest.starts_with("```") {
                line_length(rest)
            } else if let Some(length) = rest.strip_prefix("/*").and_then(|inside| inside.find("*/")) {
                length + 4
            } else {
                let (kind, length) = self.token(start, first, rest);
                self.tokens.push(Token { kind, span: Span::new(start, start + length) });
                length
            };
        }
    }

    fn line_comment(&mut self, start: usize, rest: &str) -> usize {
        let line = &rest[..line_length(rest)];
        let content = line[2..].trim_start();
        let end = start + line.len();
        if content.split(is_blank).next().is_some_and(|word| DIRECTIVES.iter().any(|it| word.eq_ignore_ascii_case(it)))
        {
            self.directives.push(vec![Span::new(end - content.len() + 1, end)]);
        } else if let Some(lines) = self.directives.last_mut().filter(|_| line.starts_with("--  ")) {
            let gap = lines.last().map_or("", |last| self.script[last.end..start].trim_end_matches([' ', '\t']));
            if matches!(gap, "\n" | "\r\n" | "\r") {
                lines.push(Span::new(start + 2, end));
            }
        }
        line.len()
    }

    fn token(&self, start: usize, first: char, rest: &str) -> (Kind, usize) {
        let second = rest[first.len_utf8()..].chars().next().unwrap_or(' ');
        match first {
            '\'' => string(rest),
            '"' => quoted_length(rest, b'"').map_or((Kind::Fault(Fault::OpenName), 1), |end| (Kind::QuotedName, end)),
            'x' | 'X' if second == '\'' => match string(&rest[1..]) {
                (Kind::String, length) => (Kind::Binary, length + 1),
                (fault, length) => (fault, length + 1),
            },
            // What follows an unclosed body or comment was not meant to run, so the fault takes all of it.
            '$' if second == '$' => {
                rest[2..].find("$$").map_or((Kind::Fault(Fault::OpenBody), rest.len()), |end| (Kind::String, end + 4))
            }
            '/' if second == '*' => (Kind::Fault(Fault::OpenComment), rest.len()),
            '$' if is_word_part(second) => (Kind::Dollar, word_length(rest)),
            '&' if is_word_part(second) => (Kind::Fault(Fault::Template), 1 + word_length(&rest[1..])),
            '!' if second.is_ascii_alphabetic() && self.starts_line(start) => {
                (Kind::Fault(Fault::ClientCommand), line_length(rest))
            }
            '@' => (Kind::Stage, path_length(rest)),
            'f' | 'F' if rest.get(..7).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file://")) => {
                (Kind::Stage, path_length(rest))
            }
            '0'..='9' => (Kind::Number, number_length(rest)),
            '.' if second.is_ascii_digit() => (Kind::Number, number_length(rest)),
            _ if first == '_' || first.is_alphabetic() => self.word(rest),
            _ => symbol(first, rest),
        }
    }

    fn word(&self, rest: &str) -> (Kind, usize) {
        let length = word_length(rest);
        let text = |token: &Token| &self.script[token.span.start..token.span.end];
        let kind = match self.tokens.as_slice() {
            _ if !rest[..length].is_ascii() => Kind::Fault(Fault::ForeignName),
            // After the colon of `{'key': value}` comes an expression.
            [.., Token { kind: Kind::String, .. }, _] => Kind::Word,
            [.., last] if matches!(text(last), "." | ":") => Kind::Member,
            _ => Kind::Word,
        };
        (kind, length)
    }

    fn starts_line(&self, start: usize) -> bool {
        self.tokens.last().is_none_or(|last| self.script[last.span.end..start].contains(['\n', '\r']))
    }
}

/// Pasted text brings byte order marks and zero-width spaces with it.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn word_length(rest: &str) -> usize {
    rest.find(|character| !is_word_part(character)).unwrap_or(rest.len())
}

fn line_length(rest: &str) -> usize {
    rest.find(['\n', '\r']).unwrap_or(rest.len())
}

fn string(rest: &str) -> (Kind, usize) {
    match quoted_length(rest, b'\'') {
        // Any later quotes are escaped ones, and would each start another search to the end.
        None => (Kind::Fault(Fault::OpenString), rest.rfind('\'').map_or(1, |last| last + 1)),
        Some(length) if rest[..length].contains('\\') && string_value(&rest[..length]).is_none() => {
            (Kind::Fault(Fault::Escape), length)
        }
        Some(length) => (Kind::String, length),
    }
}

/// Through the closing quote. A doubled quote does not close, nor does one after a backslash in a string.
fn quoted_length(rest: &str, quote: u8) -> Option<usize> {
    let bytes = rest.as_bytes();
    let mut index = 1;
    loop {
        index += match *bytes.get(index)? {
            b'\\' if quote == b'\'' => 2,
            byte if byte != quote => 1,
            _ if bytes.get(index + 1) == Some(&quote) => 2,
            _ => return Some(index + 1),
        };
    }
}

fn path_length(rest: &str) -> usize {
    let mut quoted = false;
    let ends = |character: char| {
        quoted ^= character == '"';
        character == '\n' || !quoted && (is_blank(character) || ",;()".contains(character))
    };
    rest.find(ends).unwrap_or(rest.len())
}

fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let digits_end = |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_end(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits_end(end + 1);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_end(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(end + 2),
        _ => end,
    }
}

fn symbol(first: char, rest: &str) -> (Kind, usize) {
    if let Some((open, close)) = TEMPLATES.iter().find(|(open, _)| rest.starts_with(open)) {
        let length = nearby(rest).find(close).map_or(open.len(), |end| end + close.len());
        (Kind::Fault(Fault::Template), length)
    } else if let Some(symbol) = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        (Kind::Symbol, symbol.len())
    } else if SHORT_SYMBOLS.contains(first) {
        (Kind::Symbol, 1)
    } else if CURLY_QUOTES.contains(&first) {
        let closing = nearby(rest).match_indices(CURLY_QUOTES).nth(1);
        (Kind::Fault(Fault::CurlyQuote), closing.map_or(first.len_utf8(), |(index, quote)| index + quote.len()))
    } else {
        (Kind::Fault(Fault::Character), first.len_utf8())
    }
}

/// Where to look for the end of a fault: on the same line, and not so far that lexing stops being linear.
fn nearby(rest: &str) -> &str {
    let near = &rest[..rest.floor_char_boundary(200)];
    &near[..line_length(near)]
}
