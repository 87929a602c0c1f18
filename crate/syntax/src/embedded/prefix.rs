//! The starts of expressions, where Snowflake reads them differently from sqlparser.

use sqlparser::ast::{self, Expr};
use sqlparser::dialect::{Dialect, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Word};

use super::dialect::Snowflake;
use super::rewrite::{SPREAD, bare_alias};
use crate::words::{RESERVED, is_among};

/// Reserved words that are also the names of functions. `ALL` is that of `LIKE ALL (...)`.
const RESERVED_FUNCTIONS: &str = "ALL|ILIKE|INSERT|LIKE|REGEXP|RLIKE|TABLE";
const LITERAL_TYPES: &str = "DATE|DATETIME|DECFLOAT|TIME|TIMESTAMP|TIMESTAMP_LTZ|TIMESTAMP_NTZ|TIMESTAMP_TZ|\
    TIMESTAMPLTZ|TIMESTAMPNTZ|TIMESTAMPTZ";

/// `None` leaves the expression to sqlparser.
pub fn parse(parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
    match &parser.peek_token_ref().token {
        Token::Number(..) | Token::SingleQuotedString(_) => Some(parser.parse_value().map(Expr::Value)),
        Token::LParen if is_enclosed_set_operation(parser) => Some(subquery(parser)),
        Token::LBrace if is_star_object(parser) => Some(star_object(parser)),
        token if *token == SPREAD => Some(prefixed("**", parser)),
        // sqlparser reads `schema.function(...)` twice when it fails, and only its own path remembers failures.
        Token::Word(_) if parser.index() > 0 && parser.get_current_token().token == Token::Period => None,
        Token::Word(word) if !is_special(word.keyword, parser) => word_prefix(word.clone(), parser),
        _ => None,
    }
}

pub fn is_listed(word: &Word, words: &str) -> bool {
    word.quote_style.is_none() && is_among(&word.value, words)
}

/// Whether the word starts an expression that has a syntax of its own.
fn is_special(keyword: Keyword, parser: &Parser) -> bool {
    use Keyword::*;
    match keyword {
        CASE | CAST | EXISTS | EXTRACT | FALSE | NOT | NULL | POSITION | PRIOR | TRUE | TRY_CAST => true,
        CURRENT_DATE | CURRENT_TIME | CURRENT_TIMESTAMP | LOCALTIME | LOCALTIMESTAMP => true,
        INTERVAL => matches!(parser.peek_nth_token_ref(1).token, Token::SingleQuotedString(_) | Token::Number(..)),
        _ => false,
    }
}

/// Reads a name or a call. Left to itself, sqlparser takes `date "Day"` and `json:key` for typed literals.
fn word_prefix(word: Word, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
    let [_, next, after, last] = parser.peek_tokens_ref().map(|token| &token.token);
    let is_call = *next == Token::LParen && (after, last) != (&Token::Plus, &Token::RParen);
    if (is_listed(&word, RESERVED) || word.keyword == Keyword::WHEN)
        && !(is_call && is_listed(&word, RESERVED_FUNCTIONS))
    {
        return Some(parser.expected_ref("an expression", parser.peek_token_ref()));
    }
    if let Some(alias) = bare_alias(next).map(String::from) {
        let expr = Box::new(Expr::Identifier(word.into_ident(parser.next_token().span)));
        return Some(Ok(Expr::Named {
            expr,
            name: ast::Ident::with_quote_and_span('"', parser.next_token().span, alias),
        }));
    }
    match (next, after) {
        (Token::Word(_), _) if word.keyword == Keyword::CONNECT_BY_ROOT => Some(prefixed("CONNECT_BY_ROOT", parser)),
        _ if is_listed(&word, "IDENTIFIER") && is_call_by_name(parser) => {
            Some(parser.parse_object_name(false).and_then(|name| parser.parse_function(name)))
        }
        (Token::Arrow, _) | (Token::Word(_), Token::Arrow) => None,
        (Token::SingleQuotedString(_), _) if is_listed(&word, LITERAL_TYPES) => Some(typed_literal(parser)),
        _ => {
            let name = word.into_ident(parser.next_token().span);
            Some(if is_call { parser.parse_function(vec![name].into()) } else { Ok(Expr::Identifier(name)) })
        }
    }
}

/// `IDENTIFIER('f')(...)`. A script's variable takes two tokens.
fn is_call_by_name(parser: &Parser) -> bool {
    let token = |ahead| &parser.peek_nth_token_ref(ahead).token;
    let closing = 3 + usize::from(*token(2) == Token::Colon);
    [1, closing, closing + 1].map(token) == [&Token::LParen, &Token::RParen, &Token::LParen]
}

fn prefixed(operator: &str, parser: &mut Parser) -> Result<Expr, ParserError> {
    let prefix = ast::Ident::with_span(parser.next_token().span, operator);
    let value = parser.parse_subexpr(Snowflake.prec_value(Precedence::MulDivModOp))?;
    Ok(Expr::Prefixed { prefix, value: Box::new(value) })
}

fn typed_literal(parser: &mut Parser) -> Result<Expr, ParserError> {
    let (data_type, value) = (parser.parse_data_type()?, parser.parse_value()?);
    Ok(Expr::TypedString(ast::TypedString { data_type, value, uses_odbc_syntax: false }))
}

/// `((SELECT ...) UNION ...)`, which sqlparser would read as an expression in parentheses.
fn is_enclosed_set_operation(parser: &Parser) -> bool {
    use Keyword::*;
    let token = |ahead: usize| &parser.token_at(parser.index() + ahead).token;
    let is_keyword =
        |ahead, keywords: &[Keyword]| matches!(token(ahead), Token::Word(word) if keywords.contains(&word.keyword));
    if *token(1) != Token::LParen || !is_keyword(2, &[SELECT, WITH]) {
        return false;
    }
    let mut open = 0;
    let closing = (1..).find(|ahead| {
        open += i32::from(*token(*ahead) == Token::LParen) - i32::from(*token(*ahead) == Token::RParen);
        open == 0 || *token(*ahead) == Token::EOF
    });
    closing.is_some_and(|closing| is_keyword(closing + 1, &[UNION, INTERSECT, EXCEPT, MINUS]))
}

fn subquery(parser: &mut Parser) -> Result<Expr, ParserError> {
    parser.expect_token(&Token::LParen)?;
    let query = parser.parse_query()?;
    parser.expect_token(&Token::RParen)?;
    Ok(Expr::Subquery(query))
}

fn is_star_object(parser: &Parser) -> bool {
    let [_, first, second] = parser.peek_tokens_ref();
    first.token == Token::Mul || second.token == Token::Period
}

/// `{*}` and `{t.* EXCLUDE c}` are shorthand for `OBJECT_CONSTRUCT`, whose name then stands at the brace.
fn star_object(parser: &mut Parser) -> Result<Expr, ParserError> {
    let name = ast::Ident::with_span(parser.next_token().span, "OBJECT_CONSTRUCT");
    let args = vec![parser.parse_function_args()?];
    parser.expect_token(&Token::RBrace)?;
    Ok(Expr::Function(ast::Function {
        name: vec![name].into(),
        uses_odbc_syntax: false,
        parameters: ast::FunctionArguments::None,
        args: ast::FunctionArguments::List(ast::FunctionArgumentList {
            duplicate_treatment: None,
            args,
            clauses: vec![],
        }),
        within_group: vec![],
        filter: None,
        null_treatment: None,
        over: None,
    }))
}
