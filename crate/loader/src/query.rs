//! Walks a query, and gives its columns.

use lagline_syntax::ast::{self, JoinOperator, SelectItem, SetExpr, TableFactor};
use lagline_syntax::{Name, ObjectKind, fold, parse_name};

use crate::relation::{Column, MOST_COLUMNS, Relation, Scope, Term, names_of};
use crate::walker::{Purpose, Walker};
use crate::written::{arguments, dotted, last_part, text_of};

/// A few rows of a long list say all that it has to say.
const MOST_ROWS: usize = 12;

impl Walker<'_> {
    pub fn query(&mut self, query: &ast::Query, outer: &Scope) -> Relation {
        self.query_named(query, outer, None)
    }

    /// `own` is the name of the CTE that the query defines.
    fn query_named(&mut self, query: &ast::Query, outer: &Scope, own: Option<&ast::TableAlias>) -> Relation {
        let visible = self.ctes.len();
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            let relation = self.query_named(&cte.query, outer, Some(&cte.alias));
            self.define_cte(&cte.alias, relation);
        }
        let order = match query.order_by.as_ref().map(|order| &order.kind) {
            Some(ast::OrderByKind::Expressions(keys)) => &keys[..],
            _ => &[],
        };
        let relation = match &*query.body {
            body @ SetExpr::SetOperation { .. } => self.set_operation(body, outer, own),
            body => self.operand(body, order, outer),
        };
        self.ctes.truncate(visible);
        relation
    }

    fn define_cte(&mut self, alias: &ast::TableAlias, relation: Relation) {
        let relation = self.aliased(relation, Some(alias));
        self.ctes.push((fold(&alias.name), relation));
    }

    fn operand(&mut self, body: &SetExpr, order: &[ast::OrderByExpr], outer: &Scope) -> Relation {
        match body {
            SetExpr::Select(select) => self.select(select, order, outer),
            SetExpr::Query(query) => self.query(query, outer),
            SetExpr::SetOperation { .. } => self.set_operation(body, outer, None),
            SetExpr::Values(values) => {
                let mut columns: Vec<Column> = Vec::new();
                for row in values.rows.iter().take(MOST_ROWS) {
                    for (position, cell) in row.content.iter().enumerate() {
                        if position == columns.len() {
                            columns.push(Column { name: format!("COLUMN{}", position + 1), term: self.unknown() });
                        }
                        let value = self.expression(cell, outer);
                        self.flow(&value, &columns[position].term);
                    }
                }
                Relation { columns, open: Vec::new() }
            }
            _ => self.anything(),
        }
    }

    fn set_operation(&mut self, mut body: &SetExpr, outer: &Scope, own: Option<&ast::TableAlias>) -> Relation {
        let (mut others, mut is_distinct) = (Vec::new(), false);
        while let SetExpr::SetOperation { left, right, set_quantifier, .. } = body {
            is_distinct |= !matches!(set_quantifier, ast::SetQuantifier::All | ast::SetQuantifier::AllByName);
            others.push(&**right);
            body = left;
        }
        let mut first = self.operand(body, &[], outer);
        // Only from here on can a CTE's own name mean the CTE, and not a table of that name.
        own.into_iter().for_each(|own| self.define_cte(own, first.clone()));
        while let Some(other) = others.pop() {
            let other = self.operand(other, &[], outer);
            if !first.open.is_empty() && first.columns.len() < other.columns.len() {
                self.fit(&first, &names_of(&other));
                continue;
            }
            for (term, column) in self.fit(&other, &names_of(&first)).iter().flatten().zip(&first.columns) {
                self.flow(term, &column.term);
            }
        }
        first.columns.iter_mut().for_each(|column| (column.term.literal, column.term.clock) = (None, None));
        if is_distinct {
            self.group_by(&Vec::from_iter(first.columns.iter().map(|it| it.term.clone())), Purpose::Compare, outer);
        }
        first
    }

    fn select(&mut self, select: &ast::Select, order: &[ast::OrderByExpr], outer: &Scope) -> Relation {
        let mut scope = Scope::inside(outer);
        select.from.iter().for_each(|item| self.join_all(item, &mut scope));
        let (mut result, first_grouping) = (Relation::default(), self.groupings.len());
        for item in &select.projection {
            match item {
                SelectItem::UnnamedExpr(expr) => {
                    let name = dotted(expr).and_then(|mut parts| parts.pop()).unwrap_or_default();
                    result.columns.push(Column { name, term: self.expression(expr, &scope) });
                }
                SelectItem::ExprWithAlias { expr, alias } => {
                    let column = Column { name: fold(alias), term: self.expression(expr, &scope) };
                    self.knowledge.learn_name(column.term.slot, &column.name);
                    scope.aliases.push(column.clone());
                    result.columns.push(column);
                }
                SelectItem::Wildcard(options) => self.star(None, options, &scope, &mut result),
                SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(table), options) => {
                    self.star(last_part(table).as_deref(), options, &scope, &mut result);
                }
                _ => {}
            }
            result.columns.truncate(MOST_COLUMNS);
        }
        let keys = match &select.group_by {
            ast::GroupByExpr::Expressions(keys, _) => self.keys(keys.iter(), &scope, &result),
            ast::GroupByExpr::All(_) => self.keys_of_all(&select.projection, &result),
        };
        let has_keys = !matches!(&select.group_by, ast::GroupByExpr::Expressions(keys, _) if keys.is_empty());
        self.has_grouped |= has_keys || select.qualify.is_some();
        self.group_by(&keys, Purpose::Aggregate, &scope);
        keys.iter().for_each(|key| self.knowledge.edit(key.slot).has_small_groups |= select.having.is_some());
        if matches!(select.distinct, Some(ast::Distinct::Distinct)) {
            self.group_by(&Vec::from_iter(result.columns.iter().map(|it| it.term.clone())), Purpose::Compare, &scope);
        }
        for condition in [&select.selection, &select.having, &select.qualify].into_iter().flatten() {
            self.condition(condition, &scope);
        }
        self.keys(order.iter().map(|key| &key.expr), &scope, &result);
        self.set_grains(&mut result, &scope, first_grouping, matches!(select.distinct, Some(ast::Distinct::Distinct)));
        for clause in &select.connect_by {
            let conditions = match clause {
                ast::ConnectByKind::ConnectBy { relationships, .. } => &relationships[..],
                ast::ConnectByKind::StartWith { condition, .. } => std::slice::from_ref(&**condition),
            };
            conditions.iter().for_each(|condition| self.condition(condition, &scope));
        }
        result
    }

    fn star(
        &mut self,
        table: Option<&str>,
        options: &ast::WildcardAdditionalOptions,
        scope: &Scope,
        result: &mut Relation,
    ) {
        let mut columns: Vec<Column> = Vec::new();
        for (_, source) in scope.sources.iter().filter(|(alias, _)| table.is_none_or(|table| table == alias)) {
            // USING gives a name once, and a definition could not have it twice anyway.
            let earlier = names_of(&Relation { columns: columns.clone(), open: Vec::new() });
            columns.extend(source.columns.iter().filter(|column| !earlier.contains(&column.name)).cloned());
            result.open.extend(Vec::from_iter(source.open.iter().filter(|it| !result.open.contains(it))));
        }
        let excluded = match &options.opt_exclude {
            Some(ast::ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
            Some(ast::ExcludeSelectItem::Multiple(names)) => names,
            None => &[],
        };
        for name in excluded.iter().filter_map(last_part) {
            self.resolve(table, &name, scope);
            columns.retain(|column| column.name != name);
        }
        for replacement in options.opt_replace.iter().flat_map(|replace| &replace.items) {
            let (name, term) = (fold(&replacement.column_name), self.expression(&replacement.expr, scope));
            self.resolve(table, &name, scope);
            columns.iter_mut().filter(|column| column.name == name).for_each(|column| column.term = term.clone());
        }
        let renames = match &options.opt_rename {
            Some(ast::RenameSelectItem::Single(rename)) => std::slice::from_ref(rename),
            Some(ast::RenameSelectItem::Multiple(renames)) => renames,
            None => &[],
        };
        for rename in renames {
            let (old, name) = (fold(&rename.ident), fold(&rename.alias));
            let renamed = Column { name, term: self.resolve(table, &old, scope) };
            match columns.iter_mut().find(|column| column.name == old) {
                Some(column) => *column = renamed,
                None => columns.push(renamed),
            }
        }
        result.columns.extend(columns);
    }

    pub fn join_all(&mut self, item: &ast::TableWithJoins, scope: &mut Scope) {
        self.factor(&item.relation, scope);
        for join in &item.joins {
            let start = scope.sources.len();
            self.factor(&join.relation, scope);
            let constraint = match &join.join_operator {
                JoinOperator::Join(on) | JoinOperator::Inner(on) | JoinOperator::CrossJoin(on) => on,
                JoinOperator::Left(on) | JoinOperator::LeftOuter(on) | JoinOperator::FullOuter(on) => on,
                JoinOperator::Right(on) | JoinOperator::RightOuter(on) => on,
                JoinOperator::AsOf { match_condition, constraint } => {
                    self.condition(match_condition, scope);
                    constraint
                }
                _ => continue,
            };
            match constraint {
                ast::JoinConstraint::On(condition) => self.condition(condition, scope),
                ast::JoinConstraint::Using(names) => {
                    let relations: Vec<&Relation> = scope.sources.iter().map(|(_, relation)| relation).collect();
                    for name in names.iter().filter_map(last_part) {
                        let (left, right) = relations.split_at(start);
                        if let (Some(left), Some(right)) = (self.among(left, &[], &name), self.among(right, &[], &name))
                        {
                            self.equate(&left, &right);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    pub fn factor(&mut self, factor: &TableFactor, scope: &mut Scope) {
        let mut own_name = None;
        let (relation, alias) = match factor {
            TableFactor::Table { name, alias, args: None, .. } => {
                own_name = Name::from_object_name(name).ok();
                (self.named(own_name.as_ref()), alias)
            }
            TableFactor::Table { name, alias, args: Some(ast::TableFunctionArgs { args, .. }), .. }
            | TableFactor::Function { name, args, alias, .. } => (self.table_function(name, args, scope), alias),
            TableFactor::TableFunction { expr: ast::Expr::Function(call), alias } => {
                let ast::FunctionArguments::List(list) = &call.args else { return };
                (self.table_function(&call.name, &list.args, scope), alias)
            }
            TableFactor::TableFunction { expr: ast::Expr::Value(value), alias } => {
                let form = match &value.value {
                    ast::Value::SingleQuotedString(text) => parse_name(text).ok().map(lagline_syntax::NameForm::Parts),
                    ast::Value::Placeholder(text) => {
                        lagline_syntax::Variable::from_placeholder(text).map(lagline_syntax::NameForm::Variable)
                    }
                    _ => None,
                };
                (self.named(form.map(|form| Name { form, span: value.span.into() }).as_ref()), alias)
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let outer = if *lateral { Some(&*scope) } else { scope.outer };
                (self.query(subquery, outer.unwrap_or(&Scope::default())), alias)
            }
            TableFactor::NestedJoin { table_with_joins, .. } => return self.join_all(table_with_joins, scope),
            TableFactor::Pivot { alias, .. } | TableFactor::Unpivot { alias, .. } => (self.pivot(factor), alias),
            _ => (self.anything(), &None),
        };
        let own_name = own_name.and_then(|name| self.parts(&name)?.pop());
        let name = alias.as_ref().map(|alias| fold(&alias.name)).or(own_name).unwrap_or_default();
        scope.sources.push((name, self.aliased(relation, alias.as_ref())));
    }

    fn named(&mut self, name: Option<&Name>) -> Relation {
        let Some((name, parts)) = name.and_then(|name| Some((name, self.parts(name)?))) else { return self.anything() };
        if let Some((_, relation)) = self.ctes.iter().rfind(|(cte, _)| std::slice::from_ref(cte) == parts) {
            return relation.clone();
        }
        if parts[0].starts_with(['@', '$']) || parts == ["DUAL"] {
            return self.anything();
        }
        let table = self.need_table(name);
        self.read(table)
    }

    /// The columns of a PIVOT or UNPIVOT: those of its table, and those that it names.
    fn pivot(&mut self, factor: &TableFactor) -> Relation {
        let (table, read, alias) = match factor {
            TableFactor::Pivot { table, aggregate_functions, alias, .. } => (table, aggregate_functions, alias),
            TableFactor::Unpivot { table, columns, alias, .. } => (table, columns, alias),
            _ => return self.anything(),
        };
        let mut scope = Scope::default();
        self.factor(table, &mut scope);
        let terms: Vec<Term> = read.iter().map(|item| self.expression(&item.expr, &scope)).collect();
        let (value, mut made) = (self.one_of(&terms), Vec::new());
        if let TableFactor::Unpivot { value: holder, name, .. } = factor {
            made.push(Column { name: dotted(holder).unwrap_or_default().concat(), term: value.clone() });
            made.push(self.declared(&fold(name), None));
        }
        if let TableFactor::Pivot { value_column, value_source, .. } = factor {
            let key = value_column.first().map_or(value.clone(), |key| self.expression(key, &scope));
            for listed in if let ast::PivotValueSource::List(values) = value_source { &values[..] } else { &[] } {
                let literal = self.expression(&listed.expr, &scope);
                self.equate(&key, &literal);
                let name = listed.alias.as_ref().map(fold).or(literal.literal);
                made.extend(name.map(|name| Column { name, term: value.clone() }));
            }
        }
        if alias.as_ref().is_some_and(|alias| !alias.columns.is_empty()) {
            return self.anything();
        }
        let mut relation = scope.sources.pop().unwrap_or_default().1;
        relation.columns.extend(made);
        relation
    }

    fn table_function(&mut self, name: &ast::ObjectName, written: &[ast::FunctionArg], scope: &Scope) -> Relation {
        let (function, arguments) = (last_part(name).unwrap_or_default(), arguments(written));
        if let ("DYNAMIC_TABLE_REFRESH_BOUNDARY", [(_, table)]) = (&*function, &arguments[..]) {
            let span = Name::from_object_name(name).map(|name| name.span).unwrap_or_default();
            return self
                .named(dotted(table).map(|it| Name { form: lagline_syntax::NameForm::Parts(it), span }).as_ref());
        }
        let terms: Vec<Term> = arguments.iter().map(|(_, value)| self.expression(value, scope)).collect();
        let position = |wanted: &str, place: usize| {
            let is_unnamed = arguments.get(place).is_some_and(|(label, _)| label.is_empty());
            arguments.iter().position(|(label, _)| label == wanted).or(is_unnamed.then_some(place))
        };
        let names: &[&str] = match &*function {
            "FLATTEN" => &["SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS"],
            "SPLIT_TO_TABLE" | "STRTOK_SPLIT_TO_TABLE" => &["SEQ", "INDEX", "VALUE"],
            "GENERATOR" => &[],
            _ => {
                Name::from_object_name(name).iter().for_each(|name| self.need_named(ObjectKind::Function, name));
                return self.anything();
            }
        };
        let mut columns: Vec<Column> = names.iter().map(|name| self.declared(name, None)).collect();
        if let ("FLATTEN", Some(input)) = (&*function, position("INPUT", 0)) {
            let path = position("PATH", 1).and_then(|path| text_of(arguments[path].1)).unwrap_or_default();
            let container = self.follow(terms[input].slot, path);
            columns[4].term = Term::new(self.knowledge.element(container));
            let key = self.knowledge.of(container).key.unwrap_or_else(|| self.knowledge.fresh());
            columns[1].term = Term::new(*self.knowledge.edit(container).key.insert(key));
        }
        Relation { columns, open: Vec::new() }
    }

    fn aliased(&mut self, relation: Relation, alias: Option<&ast::TableAlias>) -> Relation {
        let names: Vec<String> = alias.iter().flat_map(|alias| &alias.columns).map(|it| fold(&it.name)).collect();
        self.renamed(relation, &names)
    }

    /// The relation under a column list, if there is one.
    pub fn renamed(&mut self, relation: Relation, names: &[String]) -> Relation {
        if names.is_empty() {
            return relation;
        }
        let terms = self.fit(&relation, names).unwrap_or_default();
        let mut columns = Vec::new();
        for (position, name) in names.iter().enumerate() {
            let term = terms.get(position).cloned().unwrap_or_else(|| self.unknown());
            self.knowledge.learn_name(term.slot, name);
            columns.push(Column { name: name.clone(), term });
        }
        Relation { columns, open: Vec::new() }
    }

    fn anything(&mut self) -> Relation {
        Relation { columns: Vec::new(), open: vec![self.opaque()] }
    }
}
