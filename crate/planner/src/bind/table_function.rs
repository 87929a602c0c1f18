//! Functions in FROM. Each is bound over one row without columns; if it reads the tables to its left, the join puts
//! their rows in that one's place.

use lagline_engine::functions::{self, CastKind};
use lagline_engine::plan::{FLATTEN_COLUMNS, Flatten, Node, SortKey};
use lagline_engine::{DataType, Error, Expr, Result, Span, Value};
use lagline_syntax::{ast, parse_name};

use super::call::{Passed, argument_list, in_order, missing_argument, positional, value_of};
use super::query::comparable_keys;
use super::table::dotted_name;
use super::{Binder, Column, Deferred, Relation, Scope, refuse_present};
use crate::tree::Tree;
use crate::verdict::Construct;
use crate::{Argument, Routine, syntax_error};

/// These take a table's name without quotes.
const NAME_FIRST: &[&str] = &["VALIDATE", "ERROR_TABLE"];

/// A table function's arguments.
#[derive(Clone, Copy)]
pub enum Written<'a> {
    List(&'a [ast::FunctionArg]),
    Subquery(&'a ast::Query),
}

/// PARTITION BY and ORDER BY.
type Over = (Vec<Expr>, Vec<SortKey>);

impl Binder<'_> {
    /// `TABLE(call)`, or `TABLE('name')` with a string or a variable.
    pub(super) fn table_expression(&mut self, written: &ast::Expr, left: &[Column], scope: &Scope) -> Result<Relation> {
        if let ast::Expr::Function(call) = written {
            let arguments = match &call.args {
                ast::FunctionArguments::Subquery(query) => Written::Subquery(query),
                _ => Written::List(argument_list(call)?),
            };
            return self.table_function(&call.name, arguments, call.over.as_ref(), left, scope);
        }
        let span = scope.span_of(written);
        let name = self.constant(written, scope)?.value;
        let name = name.as_text().ok_or_else(|| Error::snowflake("TABLE takes a function call or a table's name."))?;
        self.named_table(&parse_name(name).map_err(|error| syntax_error(error).moved_to(span))?, span, scope)
    }

    #[inline(never)]
    pub(super) fn table_function(
        &mut self,
        name: &ast::ObjectName,
        written: Written,
        over: Option<&ast::WindowType>,
        left: &[Column],
        outer: &Scope,
    ) -> Result<Relation> {
        let (parts, span) = (self.object_name(name, outer)?, outer.span_of(name));
        let name = parts.join(".");
        match (&*name, written) {
            ("GETNEXTVAL", Written::List(written)) => return self.get_next_value(written, left, span, outer),
            // After LATERAL.
            ("TABLE", Written::List([only])) => return self.table_expression(value_of(only)?.1, left, outer),
            _ => {}
        }
        let deferred = Deferred::default();
        let scope = &outer.inner(&deferred).over(left);
        let passed = self.table_arguments(&name, written, span, scope)?;
        let over = over.map(|over| self.partitioning(over, scope)).transpose()?.unwrap_or_default();
        let keys = over.0.iter().chain(over.1.iter().map(|key| &key.expr));
        let row = deferred.attach(Tree::unit(), passed.iter().map(|(_, value)| value).chain(keys))?;
        match &*name {
            "FLATTEN" => self.flatten(row, passed, span),
            "SPLIT_TO_TABLE" => self.split(row, "SPLIT", positional(passed, &name)?, span),
            "STRTOK_SPLIT_TO_TABLE" => self.split(row, "STRTOK_TO_ARRAY", positional(passed, &name)?, span),
            "GENERATOR" => self.generator(row, passed, span),
            _ => self.supplied_table(&parts, row, passed, over, span, scope),
        }
    }

    fn table_arguments(&mut self, name: &str, written: Written, span: Span, scope: &Scope) -> Result<Vec<Passed>> {
        let list = match written {
            Written::Subquery(query) => return Ok(vec![(None, self.scalar_subquery(query, span, scope)?)]),
            Written::List(list) => list,
        };
        let mut passed = Vec::new();
        for argument in list {
            let (label, value) = value_of(argument)?;
            let value = if passed.is_empty() && NAME_FIRST.contains(&name) && dotted_name(value).is_some() {
                Expr::constant(scope.text.slice(scope.text.span_of(value))).at(scope.span_of(value))
            } else {
                self.expression(value, scope)?
            };
            passed.push((label, value));
        }
        Ok(passed)
    }

    /// A user's table function, or one of the account's. Only one that keeps state between rows can tell how they
    /// were partitioned.
    fn supplied_table(
        &mut self,
        parts: &[String],
        row: Tree,
        passed: Vec<Passed>,
        (partition, order): Over,
        span: Span,
        scope: &Scope,
    ) -> Result<Relation> {
        match self.look_up_routine(parts, &passed, scope)? {
            Some(Routine::Sql(function)) => {
                let Relation { tree, columns } = self.inline_table(&function, passed, span, scope)?;
                let row = scope.deferred.attach_columns(row, tree.outer_columns())?;
                let inner = lagline_engine::plan::JoinKind::Inner;
                let tree = if row.is_unit() { tree } else { self.join_trees(row, tree, inner, None, span, scope)? };
                return Ok(Relation { tree, columns });
            }
            Some(Routine::ExternalTable { function, parameters, returns }) => {
                let name = parts.join(".");
                let arguments = self.external_arguments(&name, &parameters, passed, span, scope)?;
                self.note(Construct::TableFunction(name), span);
                let slots = returns.iter().map(|field| self.slot(field.data_type)).collect();
                let node = Node::TableFunction { function, arguments, partition, order: comparable_keys(order) };
                return Ok(Relation::named(row.then(node, slots, span), returns.iter().map(|field| &field.name)));
            }
            _ => {}
        }
        let name = parts.join(".");
        let unknown = || Error::unsupported(format!("The table function {name}"));
        let mut arguments = Vec::new();
        for (label, value) in passed {
            let span = value.span;
            let value = self.constant_over(&row, value)?.ok_or_else(unknown)?;
            arguments.push(Argument { name: label, value, span });
        }
        let source = self.catalog.table_function(scope.namespace, parts, &arguments)?.ok_or_else(unknown)?;
        self.note(Construct::TableFunction(name), span);
        Ok(self.scan(source, span))
    }

    fn flatten(&mut self, row: Tree, passed: Vec<Passed>, span: Span) -> Result<Relation> {
        let mut arguments = in_order(passed, &["INPUT", "PATH", "OUTER", "RECURSIVE", "MODE"], "FLATTEN")?.into_iter();
        let mut input = arguments.next().flatten().ok_or_else(|| missing_argument("INPUT", "FLATTEN"))?;
        if !input.data_type.is_semi_structured() && input.data_type != DataType::Null {
            let error = Error::snowflake(format!("invalid type [{}] for parameter 'INPUT'", input.data_type));
            return Err(error
                .at(input.span)
                .with_hint("FLATTEN takes a VARIANT, an OBJECT or an ARRAY: try PARSE_JSON."));
        }
        let mut option = |data_type| self.option(&row, arguments.next().flatten(), data_type);
        let path = option(DataType::VARCHAR)?.as_text().unwrap_or_default().to_string();
        let outer = option(DataType::Boolean)? == Value::Boolean(true);
        let recursive = option(DataType::Boolean)? == Value::Boolean(true);
        let (objects, arrays) = match &*option(DataType::VARCHAR)?.as_text().unwrap_or("BOTH").to_uppercase() {
            "BOTH" => (true, true),
            "OBJECT" => (true, false),
            "ARRAY" => (false, true),
            _ => return Err(Error::snowflake("The MODE of FLATTEN must be 'OBJECT', 'ARRAY' or 'BOTH'.")),
        };
        if !path.is_empty() {
            input = functions::call("GET_PATH", vec![input, Expr::constant(&*path)], span)?;
        }
        self.note(Construct::Flatten, span);
        self.flattened(
            row,
            Flatten { input, path, outer, recursive, objects, arrays, wanted: [true; 6], carried: Vec::new() },
            span,
        )
    }

    fn flattened(&mut self, row: Tree, flatten: Flatten, span: Span) -> Result<Relation> {
        let input = functions::cast(flatten.input, DataType::Variant, CastKind::Explicit)?;
        let slots = FLATTEN_COLUMNS.map(|(_, data_type)| self.slot(data_type)).into();
        let tree = row.then(Node::Flatten(Flatten { input, ..flatten }), slots, span);
        Ok(Relation::named(tree, FLATTEN_COLUMNS.map(|(name, _)| name)))
    }

    /// FLATTEN over the array that `function` makes, with an index from 1 and the values as text.
    fn split(&mut self, row: Tree, function: &str, arguments: Vec<Expr>, span: Span) -> Result<Relation> {
        self.note(Construct::Flatten, span);
        let input = functions::call(function, arguments, span)?;
        let (path, wanted) = (String::new(), [true; 6]);
        let flatten = Flatten {
            input,
            path,
            outer: false,
            recursive: false,
            objects: false,
            arrays: true,
            wanted,
            carried: Vec::new(),
        };
        let tree = self.flattened(row, flatten, span)?.tree;
        let [sequence, index, value] = [0, 3, 4].map(|position| tree.defines[position].read());
        let index = functions::call("+", vec![index, Expr::constant(1_i64)], span)?;
        let value = functions::cast(value, DataType::VARCHAR, CastKind::Explicit)?;
        Ok(Relation::named(self.project(tree, vec![sequence, index, value]), ["SEQ", "INDEX", "VALUE"]))
    }

    fn generator(&mut self, row: Tree, passed: Vec<Passed>, span: Span) -> Result<Relation> {
        let mut arguments = in_order(passed, &["ROWCOUNT", "TIMELIMIT"], "GENERATOR")?;
        let time_limit = arguments.pop().flatten();
        let count = arguments.pop().flatten();
        refuse_present(&[(time_limit.is_some() && count.is_none(), "GENERATOR with only a TIMELIMIT")])?;
        let rows = self.option(&row, count, DataType::INTEGER)?.as_integer().unwrap_or(0);
        let rows = u64::try_from(rows).map_err(|_| Error::snowflake("ROWCOUNT is negative or out of range."))?;
        self.note(Construct::TableFunction("GENERATOR".into()), span);
        Ok(Relation { tree: Tree::new(Node::Generate { rows }, Vec::new(), Vec::new(), span), columns: Vec::new() })
    }

    /// `TABLE(GETNEXTVAL(s))`: one value for each row that it is joined to.
    fn get_next_value(
        &mut self,
        written: &[ast::FunctionArg],
        left: &[Column],
        span: Span,
        scope: &Scope,
    ) -> Result<Relation> {
        let misused = || Error::snowflake("GETNEXTVAL takes the name of a sequence.");
        let [argument] = written else { return Err(misused()) };
        let value = self.next_value(&dotted_name(value_of(argument)?.1).ok_or_else(misused)?, span, scope)?;
        refuse_present(&[(left.is_empty(), "GETNEXTVAL without a table that has columns before it")])?;
        // Reading a column to the left makes the join lateral.
        Ok(Relation::named(self.project(Tree::unit(), vec![value, left[0].expr.clone()]), ["NEXTVAL"]))
    }

    /// The value of an optional argument that must be constant; NULL if it is absent.
    fn option(&mut self, row: &Tree, argument: Option<Expr>, data_type: DataType) -> Result<Value> {
        let Some(argument) = argument else { return Ok(Value::Null) };
        let span = argument.span;
        let constant = self.constant_over(row, functions::cast(argument, data_type, CastKind::Implicit)?)?;
        Ok(constant.ok_or_else(|| Error::snowflake("This argument needs to be constant.").at(span))?.value)
    }
}
