//! Snowflake's queries and expressions, as a sqlparser dialect.
//!
//! sqlparser's own Snowflake dialect would link its whole statement grammar, and takes reserved words for names.

use sqlparser::ast::{self, Expr};
use sqlparser::dialect::{Dialect, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::prefix::{self, is_listed};
use crate::words::{JOINING, RESERVED};

/// These may have empty parentheses.
const SIZED_TYPES: &str = "VARCHAR|NVARCHAR|STRING|TEXT|CHAR|CHARACTER|NUMBER|DECIMAL|NUMERIC|BINARY|VARBINARY";

#[derive(Debug)]
pub struct Snowflake;

macro_rules! switches {
    ($value:literal: $($switch:ident)*) => {$(
        fn $switch(&self) -> bool {
            $value
        }
    )*};
}

impl Dialect for Snowflake {
    switches! { true:
        allow_extract_custom allow_extract_single_quotes supports_array_element_not_null
        supports_array_typedef_with_parentheses supports_array_typedef_without_element_type supports_connect_by
        supports_cte_without_as
        supports_dictionary_syntax supports_extract_comma_syntax supports_from_trailing_commas supports_group_by_expr
        supports_interval_options supports_lambda_functions supports_map_typedef_with_parentheses
        supports_map_value_not_null supports_object_name_double_dot_notation supports_order_by_all
        supports_outer_join_operator supports_parens_around_table_factor supports_partiql
        supports_projection_trailing_commas supports_select_expr_star supports_select_wildcard_exclude
        supports_select_wildcard_ilike supports_select_wildcard_rename supports_select_wildcard_replace
        supports_subquery_as_function_arg supports_table_versioning supports_values_as_table_factor
        supports_window_function_null_treatment_arg supports_within_after_array_aggregation
    }
    switches! { false: supports_lambda_keyword_syntax supports_left_associative_joins_without_parens }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_ascii_alphabetic() || character == '_'
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
    }

    fn supports_string_literal_column_alias(&self, _: bool) -> bool {
        false
    }

    fn supports_string_literal_table_alias(&self, _: bool) -> bool {
        false
    }

    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        use Keyword::*;
        matches!(keyword, CASE | CAST | EXISTS | EXTRACT | NOT | TRY_CAST)
    }

    fn get_reserved_keywords_for_select_item_operator(&self) -> &[Keyword] {
        &[Keyword::CONNECT_BY_ROOT]
    }

    fn is_identifier_generating_function_name(&self, name: &ast::Ident, before: &[ast::ObjectNamePart]) -> bool {
        before.is_empty() && name.quote_style.is_none() && name.value.eq_ignore_ascii_case("IDENTIFIER")
    }

    /// Asked of the word after a select list's comma: false means that the comma was a trailing one.
    fn is_column_alias(&self, keyword: &Keyword, _: &mut Parser) -> bool {
        use Keyword::*;
        !starts_clause(*keyword) && !matches!(keyword, FROM | GROUP | HAVING | INTO | ORDER | UNION | WHERE)
    }

    fn is_select_item_alias(&self, explicit: bool, keyword: &Keyword, parser: &mut Parser) -> bool {
        !is_current(parser, RESERVED) && (explicit || !starts_clause(*keyword))
    }

    fn is_table_factor_alias(&self, explicit: bool, keyword: &Keyword, parser: &mut Parser) -> bool {
        let continues = matches!(keyword, Keyword::PIVOT | Keyword::UNPIVOT | Keyword::MATCH_RECOGNIZE | Keyword::WHEN);
        let joins = is_current(parser, JOINING) && !(explicit && is_current(parser, "ASOF|MATCH_CONDITION"));
        self.is_select_item_alias(explicit, keyword, parser) && !joins && !continues
    }

    /// Asked of a table's name, and of the word after a comma in `FROM`.
    fn is_table_factor(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        let opens = parser.peek_token_ref().token == Token::LParen;
        match (&parser.get_current_token().token, keyword) {
            (_, Keyword::TABLE | Keyword::VALUES) => opens,
            (Token::Word(_), _) => !is_current(parser, RESERVED) && !starts_clause(*keyword),
            _ => false,
        }
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        use Keyword::*;
        let precedence = match &parser.peek_token_ref().token {
            Token::Colon => self.prec_value(Precedence::DoubleColon),
            Token::StringConcat => self.prec_value(Precedence::PlusMinus),
            Token::Arrow => self.prec_unknown(),
            Token::Word(word) => match (word.keyword, keyword_at(parser, 1)) {
                (AND | OR | IS | IN | BETWEEN | LIKE | ILIKE | RLIKE | REGEXP, _) => return None,
                (NOT, IN | BETWEEN | LIKE | ILIKE | RLIKE | REGEXP) => return None,
                (COLLATE, _) => self.prec_value(Precedence::DoubleColon),
                _ => self.prec_unknown(),
            },
            _ => return None,
        };
        Some(Ok(precedence))
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        prefix::parse(parser)
    }

    fn parse_data_type(&self, parser: &mut Parser) -> Option<Result<ast::DataType, ParserError>> {
        use Keyword::*;
        let [first, second, third] = parser.peek_tokens_ref();
        let (Token::Word(word), span) = (&first.token, first.span) else { return None };
        let (name, after) = if is_listed(word, SIZED_TYPES)
            && second.token == Token::LParen
            && third.token == Token::RParen
        {
            (word.value.clone(), 0)
        } else if (word.keyword, keyword_at(parser, 1)) == (NCHAR, VARYING) {
            parser.next_token();
            ("NVARCHAR2".into(), 0)
        } else if word.keyword == TIMESTAMP
            && [1, 4].iter().any(|&at| [0, 1, 2, 3].map(|on| keyword_at(parser, at + on)) == [WITH, LOCAL, TIME, ZONE])
            && (second.token == Token::LParen || keyword_at(parser, 2) == LOCAL)
        {
            ("TIMESTAMP_LTZ".into(), 4)
        } else {
            return None;
        };
        parser.next_token();
        let is_empty = parser.consume_tokens(&[Token::LParen, Token::RParen]);
        let sizes = if is_empty { Ok(None) } else { parser.parse_optional_type_modifiers() };
        (0..after).for_each(|_| parser.advance_token());
        let name = ast::ObjectName::from(vec![ast::Ident::with_span(span, name)]);
        Some(sizes.map(|sizes| ast::DataType::Custom(name, sizes.unwrap_or_default())))
    }
}

fn keyword_at(parser: &Parser, ahead: usize) -> Keyword {
    match &parser.peek_nth_token_ref(ahead).token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

fn is_current(parser: &Parser, words: &str) -> bool {
    matches!(&parser.get_current_token().token, Token::Word(word) if is_listed(word, words))
}

/// These are not reserved, and keep their keyword only where what follows makes them a clause.
fn starts_clause(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, EXCEPT | FETCH | LIMIT | OFFSET | WINDOW)
}
