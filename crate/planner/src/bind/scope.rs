//! What a name can mean at one place in the text.

use std::cell::OnceCell;
use std::rc::Rc;

use lagline_engine::{Error, Expr, Result, Span};
use lagline_syntax::{Locate, Source as Text, ast, fold};

use super::Deferred;
use super::cte::Ctes;
use super::hierarchy::Hierarchy;
use super::marked_join::Marks;
use crate::tree::{Slot, Tree};
use crate::verdict::Clause;
use crate::{Namespace, Version, place};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub text: &'a Text,
    pub namespace: &'a Namespace,
    /// Inside a view or a function, the place in the statement that led there. Everything is reported at it.
    pub anchor: Option<Span>,
    pub view: Option<&'a str>,
    pub version: Option<&'a Version>,
    pub behind_boundary: bool,
    /// The arguments of the SQL function and the lambda expressions whose body this is.
    pub parameters: &'a [Column],
    pub ctes: Option<&'a Ctes<'a>>,
    pub columns: &'a [Column],
    pub aliases: &'a [Alias<'a>],
    pub windows: &'a [ast::NamedWindowDefinition],
    pub deferred: &'a Deferred,
    /// Present in a SELECT with CONNECT BY.
    pub hierarchy: Option<&'a Hierarchy>,
    /// Present in a SELECT's WHERE.
    pub marks: Option<&'a Marks>,
    pub clause: Clause,
    pub script_variables: bool,
    /// Of the query around this one.
    pub outer: Option<&'a Scope<'a>>,
}

impl<'a> Scope<'a> {
    pub fn new(text: &'a Text, namespace: &'a Namespace, deferred: &'a Deferred) -> Scope<'a> {
        Scope {
            text,
            namespace,
            anchor: None,
            view: None,
            version: None,
            behind_boundary: false,
            parameters: &[],
            ctes: None,
            columns: &[],
            aliases: &[],
            windows: &[],
            deferred,
            hierarchy: None,
            marks: None,
            clause: Clause::Other,
            script_variables: false,
            outer: None,
        }
    }

    /// The scope of a query inside this one, before its FROM is known.
    pub fn inner(&'a self, deferred: &'a Deferred) -> Scope<'a> {
        let Scope { text, namespace, anchor, view, version, behind_boundary, parameters, ctes, .. } = *self;
        let outer = Some(self);
        Scope {
            anchor,
            view,
            version,
            behind_boundary,
            parameters,
            ctes,
            outer,
            ..Scope::new(text, namespace, deferred)
        }
    }

    /// The scope of the definition of a view or a function that is used at `span`.
    pub fn definition(&self, text: &'a Text, namespace: &'a Namespace, span: Span) -> Scope<'a> {
        let Scope { view, version, behind_boundary, clause, deferred, .. } = *self;
        Scope { anchor: Some(span), view, version, behind_boundary, clause, ..Scope::new(text, namespace, deferred) }
    }

    pub fn over(&self, columns: &'a [Column]) -> Scope<'a> {
        Scope { columns, ..*self }
    }

    pub fn within(&self, clause: Clause) -> Scope<'a> {
        Scope { clause, ..*self }
    }

    pub fn span_of(&self, node: &impl Locate) -> Span {
        self.anchor.unwrap_or_else(|| place(self.text.span_of(node)))
    }
}

/// A select item's alias. It is bound when it is first used, which may be in a join's condition.
pub struct Alias<'a> {
    pub name: String,
    pub definition: &'a ast::Expr,
    /// With the note of a function in it that a refresh allows only in the select list.
    pub bound: OnceCell<(Expr, Option<usize>)>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    /// The alias or the name of its table; empty if it has none.
    pub table: Rc<[String]>,
    pub expr: Expr,
    pub reach: Reach,
    /// False if the name is only the text of an expression.
    pub named: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Everywhere,
    /// A star skips it.
    ByName,
    /// One side of a USING column: only `t.name` and `t.*` give it.
    ByTable,
}

impl Column {
    pub fn new(name: impl Into<String>, expr: Expr) -> Column {
        Column { name: name.into(), table: Rc::new([]), expr, reach: Reach::Everywhere, named: true }
    }

    pub fn full_name(&self) -> String {
        self.table.last().map_or_else(|| self.name.clone(), |table| format!("{table}.{}", self.name))
    }

    /// `t` and `db.s.t` can name the same table, whichever of them FROM has.
    pub fn is_of(&self, table: &[String]) -> bool {
        !self.table.is_empty() && self.table.iter().rev().zip(table.iter().rev()).all(|(own, given)| own == given)
    }
}

/// Rows, and the names of their columns.
#[derive(Clone, Debug)]
pub struct Relation {
    pub tree: Tree,
    pub columns: Vec<Column>,
}

impl Relation {
    pub fn unit() -> Relation {
        Relation { tree: Tree::unit(), columns: Vec::new() }
    }

    /// Names the columns that the top of `tree` defines.
    pub fn named(tree: Tree, names: impl IntoIterator<Item = impl Into<String>>) -> Relation {
        let columns = names.into_iter().zip(&tree.defines).map(|(name, slot)| Column::new(name, slot.read())).collect();
        Relation { tree, columns }
    }

    /// `columns` under their old names, now held in `slots`.
    pub fn rebuilt(tree: Tree, mut columns: Vec<Column>, slots: &[Slot]) -> Relation {
        columns.iter_mut().zip(slots).for_each(|(column, slot)| column.expr = slot.read().at(column.expr.span));
        Relation { tree, columns }
    }

    pub fn expressions(&self) -> Vec<Expr> {
        self.columns.iter().map(|column| column.expr.clone()).collect()
    }

    pub fn called(mut self, table: &[String]) -> Relation {
        let table: Rc<[String]> = table.into();
        self.columns.iter_mut().for_each(|column| column.table = table.clone());
        self
    }

    /// Gives the first columns these names.
    pub fn renamed(mut self, names: Vec<String>) -> Result<Relation> {
        if names.len() > self.columns.len() {
            let (given, available) = (names.len(), self.columns.len());
            return Err(Error::snowflake(format!("{given} column names were given for {available} columns.")));
        }
        for (column, name) in self.columns.iter_mut().zip(names) {
            (column.name, column.named) = (name, true);
        }
        Ok(self)
    }

    pub fn aliased(mut self, alias: Option<&ast::TableAlias>) -> Result<Relation> {
        let Some(ast::TableAlias { explicit: _, name, columns, at }) = alias else { return Ok(self) };
        super::refuse_present(&[
            (at.is_some(), "AT in an alias"),
            (columns.iter().any(|column| column.data_type.is_some()), "A type in an alias"),
        ])?;
        self.columns.retain(|column| column.reach != Reach::ByTable);
        self.called(&[fold(name)]).renamed(columns.iter().map(|column| fold(&column.name)).collect())
    }
}
