//! `INSERT`, `UPDATE`, `DELETE` and `MERGE`.

use sqlparser::parser::Parser;

use super::Grammar;
use crate::error::Result;
use crate::{
    Assignment, Delete, Identifier, Insert, InsertBranch, InsertInto, Merge, MergeAction, MergeClause, MultiInsert,
    StatementKind, SyntaxError, Target, Update, ast,
};

impl Grammar {
    pub(super) fn insert(&mut self) -> Result<StatementKind> {
        let overwrite = self.eat("OVERWRITE");
        match self.expect("INTO|ALL|FIRST")? {
            "INTO" => {
                let table = self.name()?;
                if overwrite && self.at("AS|USING (|DELETING WHERE") && !self.at("AS SELECT|AS (|AS WITH") {
                    return Err(SyntaxError::unsupported("INSERT OVERWRITE with DELETING WHERE", table.span));
                }
                let columns = self.inserted_columns()?;
                Ok(StatementKind::Insert(Insert { overwrite, table, columns, query: self.query()? }))
            }
            mode => self.multi_insert(overwrite, mode == "FIRST"),
        }
    }

    fn inserted_columns(&mut self) -> Result<Vec<Identifier>> {
        if self.at_query() { Ok(Vec::new()) } else { self.column_names() }
    }

    fn multi_insert(&mut self, overwrite: bool, first: bool) -> Result<StatementKind> {
        let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
        if first || self.at("WHEN") {
            while branches.is_empty() || self.at("WHEN") {
                self.expect("WHEN")?;
                let condition = Some(self.bare_expression()?);
                self.expect("THEN")?;
                branches.push(InsertBranch { condition, targets: self.insert_targets()? });
            }
            otherwise = self.after("ELSE", Self::insert_targets)?.unwrap_or_default();
        } else {
            branches.push(InsertBranch { condition: None, targets: self.insert_targets()? });
        }
        Ok(StatementKind::MultiInsert(MultiInsert { overwrite, first, branches, otherwise, query: self.query()? }))
    }

    fn insert_targets(&mut self) -> Result<Vec<InsertInto>> {
        let mut targets = Vec::new();
        while targets.is_empty() || self.at("INTO") {
            self.expect("INTO")?;
            let (table, columns) = (self.name()?, self.inserted_columns()?);
            targets.push(InsertInto { table, columns, values: self.after("VALUES", Self::row)? });
        }
        Ok(targets)
    }

    fn row(&mut self) -> Result<Vec<ast::Expr>> {
        self.tuple(Self::bare_expression)
    }

    pub(super) fn update(&mut self) -> Result<StatementKind> {
        let (target, early, assignments) = (self.target()?, self.tables_after("FROM")?, self.assignments()?);
        let from = if early.is_empty() { self.tables_after("FROM")? } else { early };
        let filter = self.after("WHERE", Self::bare_expression)?;
        Ok(StatementKind::Update(Box::new(Update { target, assignments, from, filter })))
    }

    pub(super) fn delete(&mut self) -> Result<StatementKind> {
        self.expect("FROM")?;
        let (target, using) = (self.target()?, self.tables_after("USING")?);
        let filter = self.after("WHERE", Self::bare_expression)?;
        Ok(StatementKind::Delete(Box::new(Delete { target, using, filter })))
    }

    fn target(&mut self) -> Result<Target> {
        Ok(Target { name: self.name()?, alias: self.alias()? })
    }

    fn tables_after(&mut self, keyword: &str) -> Result<Vec<ast::TableWithJoins>> {
        if !self.eat(keyword) {
            return Ok(Vec::new());
        }
        self.list(|grammar| grammar.embed(Parser::parse_table_and_joins))
    }

    fn assignments(&mut self) -> Result<Vec<Assignment>> {
        self.expect("SET")?;
        Ok(self.list(Self::assignment)?.into_iter().flatten().collect())
    }

    /// `a = 1`, or `(a, b) = (1, 2)`.
    fn assignment(&mut self) -> Result<Vec<Assignment>> {
        let (start, is_row) = (self.position, self.at("("));
        let columns = if is_row { self.column_names()? } else { vec![self.column_name()?] };
        self.expect("=")?;
        if is_row && self.at_query() {
            return Err(self.unsupported("Setting a list of columns from a subquery", start));
        }
        let values = if is_row { self.row()? } else { vec![self.bare_expression()?] };
        if values.len() != columns.len() {
            return Err(SyntaxError::invalid("SET needs one value for each column", self.span_from(start)));
        }
        Ok(columns.into_iter().zip(values).map(|(column, value)| Assignment { column, value }).collect())
    }

    pub(super) fn merge(&mut self) -> Result<StatementKind> {
        self.expect("INTO")?;
        let target = self.target()?;
        self.expect("USING")?;
        let using = self.embed(Parser::parse_table_factor)?;
        self.refuse("MERGE ... USING a table with", "JOIN|INNER JOIN|LEFT|RIGHT|FULL|CROSS JOIN")?;
        self.expect("ON")?;
        let on = self.bare_expression()?;
        let mut clauses = vec![self.merge_clause()?];
        while self.at("WHEN") {
            clauses.push(self.merge_clause()?);
        }
        Ok(StatementKind::Merge(Box::new(Merge { target, using, on, clauses })))
    }

    fn merge_clause(&mut self) -> Result<MergeClause> {
        let start = self.position;
        self.expect("WHEN")?;
        let matched = !self.eat("NOT");
        self.expect("MATCHED")?;
        if self.eat("BY SOURCE|BY TARGET") {
            return Err(SyntaxError::invalid("Snowflake's MERGE has no BY SOURCE or BY TARGET", self.span_from(start)));
        }
        let condition = self.after("AND", Self::bare_expression)?;
        self.expect("THEN")?;
        let action = match self.expect(if matched { "UPDATE|DELETE" } else { "INSERT" })? {
            "DELETE" => MergeAction::Delete,
            "UPDATE" if self.eat("ALL BY NAME") => MergeAction::UpdateAllByName,
            "UPDATE" => MergeAction::Update(self.assignments()?),
            _ if self.eat("ALL BY NAME") => MergeAction::InsertAllByName,
            _ => {
                let columns = self.column_names()?;
                self.expect("VALUES")?;
                MergeAction::Insert { columns, values: self.row()? }
            }
        };
        Ok(MergeClause { condition, action, span: self.span_from(start) })
    }
}
