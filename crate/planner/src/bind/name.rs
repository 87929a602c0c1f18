//! What a name in an expression stands for: a column, an alias, an outer query's column, a sequence, a variable.

use lagline_engine::{Code, DataType, Error, Expr, ExprKind, Result, Span, Volatility};
use lagline_syntax::quote;
use lagline_syntax::{Name, NameForm, Variable, ast};

use super::scope::Reach;
use super::{Binder, Column, Scope};
use crate::verdict::Construct;
use crate::{resolve_name, syntax_error};

/// Functions that may be written without parentheses.
const BARE_FUNCTIONS: &[&str] =
    &["CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIME", "LOCALTIMESTAMP"];

/// Snowflake has these on some tables, though no star shows them.
const HIDDEN_COLUMNS: &str = "ROW_ID ROW_VERSION ROW_POSITION PARTITION_NAME ORIGINAL_PARTITION_NAME \
    ORIGINAL_PARTITION_ROW_NUMBER FILENAME FILE_ROW_NUMBER FILE_CONTENT_KEY FILE_LAST_MODIFIED START_SCAN_TIME \
    EXTERNAL_TABLE_PARTITION";

impl Binder<'_> {
    pub(super) fn name(&mut self, parts: &[String], span: Span, scope: &Scope) -> Result<Expr> {
        let Some((name, table)) = parts.split_last() else { return Err(Error::internal("A name has no parts.")) };
        // `$1` counts columns, never parameters.
        if let Some(position) = find_column(scope.parameters, table, name)?
            && scope.parameters[position].name == *name
        {
            return self.copy(&scope.parameters[position].expr);
        }
        for scope in std::iter::successors(Some(scope), |scope| scope.outer) {
            if let Some(position) = find_column(scope.columns, table, name)? {
                return self.copy(&scope.columns[position].expr);
            }
            let mut aliases =
                (0..scope.aliases.len()).filter(|&at| table.is_empty() && scope.aliases[at].name == *name);
            match (aliases.next(), aliases.next()) {
                (Some(position), None) => return self.alias(position, scope),
                (Some(_), Some(_)) => return Err(ambiguous_column(name)),
                (None, _) => {}
            }
        }
        if let Some(value) = scope.script_variables.then(|| self.catalog.script_variable(parts)).flatten() {
            return Ok(value.into());
        }
        match (table, &**name) {
            ([_, ..], "NEXTVAL") => self.next_value(table, span, scope),
            (_, "METADATA$IS_IMMUTABLE") => self.name(&[table, &["METADATA$IS_FROZEN".into()]].concat(), span, scope),
            (_, name)
                if name
                    .strip_prefix("METADATA$")
                    .is_some_and(|rest| HIDDEN_COLUMNS.split(' ').any(|it| it == rest)) =>
            {
                Err(Error::unsupported(format_args!("The column {name} of this table")))
            }
            ([], "LEVEL") if scope.hierarchy.is_some() => self.level(scope),
            ([], name) if BARE_FUNCTIONS.contains(&name) => self.scalar_call(parts, Vec::new(), span, scope),
            _ => {
                let visible = std::iter::successors(Some(scope), |scope| scope.outer).flat_map(|scope| {
                    let columns = scope.columns.iter().chain(scope.parameters).map(|column| &*column.name);
                    columns.chain(scope.aliases.iter().map(|alias| &*alias.name))
                });
                Err(unknown_column(parts, visible))
            }
        }
    }

    pub(super) fn next_value(&mut self, sequence: &[String], span: Span, scope: &Scope) -> Result<Expr> {
        let function = self.catalog.sequence(scope.namespace, sequence)?;
        self.note(Construct::Random("NEXTVAL".into()), span);
        Ok(Expr::new(ExprKind::External { function, volatility: Volatility::Random }, Vec::new(), DataType::INTEGER))
    }

    /// `$1` is a column's position; `$name`, `:name` and `?` are variables.
    pub(super) fn placeholder(&mut self, placeholder: &str, span: Span, scope: &Scope) -> Result<Expr> {
        match Variable::from_placeholder(placeholder) {
            Some(variable) => {
                if matches!(variable, Variable::Session(_)) {
                    self.note(Construct::SessionVariable, span);
                }
                Ok(self.catalog.variable(&variable)?.into())
            }
            None if placeholder.starts_with('$') => self.name(&[placeholder.into()], span, scope),
            None => Ok(Expr::constant(placeholder)),
        }
    }

    pub(super) fn object_name(&mut self, name: &ast::ObjectName, scope: &Scope) -> Result<Vec<String>> {
        let span = scope.span_of(name);
        let name = Name::from_object_name(name).map_err(|error| syntax_error(error).moved_to(span))?;
        if let NameForm::Variable(Variable::Session(_)) = name.form {
            self.note(Construct::SessionVariable, span);
        }
        resolve_name(&name, self.catalog).map_err(|error| error.moved_to(span))
    }
}

/// The position of the one column that `table.name` can mean.
pub fn find_column(columns: &[Column], table: &[String], name: &str) -> Result<Option<usize>> {
    let visible =
        |&at: &usize| if table.is_empty() { columns[at].reach != Reach::ByTable } else { columns[at].is_of(table) };
    let mut found = (0..columns.len()).filter(|&at| columns[at].name == name).filter(visible);
    match (found.next(), found.next()) {
        (Some(position), None) => Ok(Some(position)),
        (Some(_), Some(_)) => Err(ambiguous_column(name)),
        (None, _) => {
            let index = name.strip_prefix('$').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
            Ok(index.and_then(|index| (0..columns.len()).filter(visible).nth(index)))
        }
    }
}

pub fn ambiguous_column(name: &str) -> Error {
    Error::snowflake(format!("ambiguous column name '{name}'")).with_hint("Put its table's name or alias before it.")
}

pub fn unknown_column<'a>(parts: &[String], visible: impl Iterator<Item = &'a str>) -> Error {
    let shown: Vec<String> = parts.iter().map(|part| quote(part)).collect();
    let error = Error::coded(Code::INVALID_IDENTIFIER, format!("invalid identifier '{}'", shown.join(".")));
    let name = parts.last().map_or("", String::as_str);
    let distance = |candidate: &str| strsim::damerau_levenshtein(&name.to_uppercase(), &candidate.to_uppercase());
    let near = visible.filter(|candidate| candidate.len().abs_diff(name.len()) <= 2 && name.len() <= 255);
    match near.map(|candidate| (distance(candidate), candidate != name, candidate)).min() {
        Some((_, false, _)) if parts.len() > 1 => error.with_hint(format!(
            "There is a column {}, but not in a table called {}.",
            quote(name),
            shown[shown.len() - 2]
        )),
        Some((distance, true, candidate)) if distance <= name.len().div_ceil(4).min(2) && distance < name.len() => {
            error.with_hint(format!("Did you mean {}?", quote(candidate)))
        }
        _ => error,
    }
}
