//! Walks an expression, and learns from each operator what its operands must be.

use lagline_engine::DataType;
use lagline_planner::resolve_type;
use lagline_syntax::ast::{self, BinaryOperator as Operator, Expr};
use lagline_syntax::{ObjectKind, fold};

use crate::clock::{self, DAY, period_of};
use crate::facts::{Evidence, Kind, Slot, is_listed};
use crate::formulas::{Formula, Operation};
use crate::relation::{Scope, Term};
use crate::spelling::literal;
use crate::walker::Walker;
use crate::written::{is_date, text_of};

const BARE_CLOCKS: &str = "CURRENT_TIME LOCALTIME";
/// Bare words that are no columns.
const BARE_WORDS: &str = "CURRENT_USER DEFAULT";

impl Walker<'_> {
    pub fn condition(&mut self, written: &Expr, scope: &Scope) {
        self.used_as(Kind::Boolean, written, scope);
    }

    fn used_as(&mut self, kind: Kind, written: &Expr, scope: &Scope) -> Term {
        let term = self.expression(written, scope);
        self.knowledge.learn(term.slot, kind, Evidence::Use);
        term
    }

    pub fn of_kind(&mut self, kind: Kind) -> Term {
        let term = self.unknown();
        self.knowledge.learn(term.slot, kind, if kind == Kind::Text { Evidence::DeclaredText } else { Evidence::Use });
        term
    }

    pub fn expression(&mut self, written: &Expr, scope: &Scope) -> Term {
        if let Some(moment) = self.relative(written) {
            return moment;
        }
        match written {
            Expr::Identifier(name) => self.name(std::slice::from_ref(name), scope),
            Expr::CompoundIdentifier(parts) => self.name(parts, scope),
            Expr::Value(value) => self.literal(&value.value),
            Expr::TypedString(typed) => self.literal(&typed.value.value),
            Expr::Nested(inner) | Expr::OuterJoin(inner) | Expr::Prior(inner) => self.expression(inner, scope),
            Expr::Collate { expr, .. } | Expr::Prefixed { value: expr, .. } => self.expression(expr, scope),
            Expr::BinaryOp { .. } => self.chain(written, scope),
            Expr::Function(call) => self.function(call, scope),
            Expr::Cast { kind, expr, data_type, .. } => {
                let term = self.expression(expr, scope);
                self.cast(term, resolve_type(data_type).unwrap_or(DataType::VARCHAR), *kind == ast::CastKind::TryCast)
            }
            _ => self.rarer(written, scope),
        }
    }

    #[inline(never)]
    fn relative(&mut self, written: &Expr) -> Option<Term> {
        let clock = clock::relative(written)?;
        Some(Term { clock: Some(clock.into()), ..self.of_kind(Kind::Moment) })
    }

    /// Apart from the others, so that the frames of a deep expression stay small.
    #[inline(never)]
    fn rarer(&mut self, written: &Expr, scope: &Scope) -> Term {
        match written {
            Expr::UnaryOp { op: ast::UnaryOperator::Not, expr } => self.used_as(Kind::Boolean, expr, scope),
            Expr::UnaryOp { op, expr } => {
                let term = self.used_as(Kind::Number, expr, scope);
                let sign = if *op == ast::UnaryOperator::Minus { "-" } else { "" };
                Term { literal: term.literal.map(|digits| format!("{sign}{digits}")), ..self.of_kind(Kind::Number) }
            }
            Expr::JsonAccess { value, path } => {
                let document = self.expression(value, scope);
                let mut slot = document.slot;
                for step in &path.path {
                    slot = match step {
                        ast::JsonPathElem::Dot { key, .. } => self.knowledge.field(slot, key),
                        ast::JsonPathElem::Bracket { key } | ast::JsonPathElem::ColonBracket { key } => {
                            self.subscript(slot, key, scope)
                        }
                    };
                }
                Term { slot, data_type: Some(DataType::Variant), literal: None, ..document }
            }
            Expr::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain, scope),
            Expr::Case { operand, conditions, else_result, .. } => {
                let operand = operand.as_ref().map(|operand| self.expression(operand, scope));
                let mut results = Vec::new();
                for ast::CaseWhen { condition, result } in conditions {
                    match &operand {
                        Some(operand) => self.equate_with(operand, condition, scope),
                        None => self.condition(condition, scope),
                    }
                    results.push(self.expression(result, scope));
                }
                results.extend(else_result.as_ref().map(|result| self.expression(result, scope)));
                self.one_of(&results)
            }
            Expr::Subquery(query) => self.first_column(query, scope),
            Expr::Extract { field, expr, .. } => {
                let moment = self.expression(expr, scope);
                self.part_of(&moment, &field.to_string())
            }
            Expr::Position { expr, r#in } => self.all(&[expr, r#in], Kind::Number, scope),
            Expr::Interval(_) => self.of_kind(Kind::Moment),
            Expr::Tuple(items) | Expr::Array(ast::Array { elem: items, .. }) => {
                self.all(&Vec::from_iter(items), Kind::Document, scope)
            }
            Expr::Dictionary(fields) => {
                self.all(&Vec::from_iter(fields.iter().map(|it| &*it.value)), Kind::Document, scope)
            }
            Expr::GroupingSets(sets) | Expr::Cube(sets) | Expr::Rollup(sets) => {
                self.all(&Vec::from_iter(sets.iter().flatten()), Kind::Text, scope)
            }
            _ => {
                let was_excluding = self.context.is_excluding;
                self.context.is_excluding |=
                    matches!(written, Expr::Exists { negated: true, .. } | Expr::In { negated: true, .. });
                self.test(written, scope);
                self.context.is_excluding = was_excluding;
                self.of_kind(Kind::Boolean)
            }
        }
    }

    pub fn all(&mut self, operands: &[&Expr], result: Kind, scope: &Scope) -> Term {
        operands.iter().for_each(|operand| _ = self.expression(operand, scope));
        self.of_kind(result)
    }

    fn name(&mut self, parts: &[ast::Ident], scope: &Scope) -> Term {
        let folded: Vec<String> = parts.iter().map(fold).collect();
        match &folded[..] {
            [name] if is_listed(name, BARE_CLOCKS) => self.of_kind(Kind::Moment),
            [name] if is_listed(name, BARE_WORDS) => self.unknown(),
            [name] => self.resolve(None, name, scope),
            [sequence @ .., name] if name == "NEXTVAL" => {
                if !scope.sources.iter().any(|(alias, _)| std::slice::from_ref(alias) == sequence) {
                    let key = self.qualify(ObjectKind::Sequence, sequence);
                    key.into_iter().for_each(|key| self.need(key, parts[0].span.into()));
                }
                self.of_kind(Kind::Number)
            }
            [.., table, name] => self.resolve(Some(table), name, scope),
            [] => self.unknown(),
        }
    }

    fn literal(&mut self, value: &ast::Value) -> Term {
        let (kind, text) = match value {
            ast::Value::Number(digits, _) => (Kind::Number, digits.clone()),
            ast::Value::SingleQuotedString(text) => {
                (if is_date(text) { Kind::Moment } else { Kind::Text }, literal(text))
            }
            ast::Value::Placeholder(name) => {
                let name = name.trim_start_matches('$').to_uppercase();
                let set = self.settings.iter().rfind(|(known, _)| *known == name).map(|(_, term)| term.clone());
                return set.filter(|it| it.literal.is_some() || it.clock.is_some()).unwrap_or_else(|| self.unknown());
            }
            ast::Value::Boolean(_) => return self.of_kind(Kind::Boolean),
            _ => return self.unknown(),
        };
        Term { literal: Some(text), ..self.of_kind(kind) }
    }

    /// `t.v['a'].b`: the names before the first bracket are a column's.
    fn access(&mut self, root: &Expr, chain: &[ast::AccessExpr], scope: &Scope) -> Term {
        let field = |step: &ast::AccessExpr| match step {
            ast::AccessExpr::Dot(Expr::Identifier(name)) => Some(name.clone()),
            _ => None,
        };
        let (mut slot, steps) = match root {
            Expr::Identifier(first) => {
                let parts = Vec::from_iter([first.clone()].into_iter().chain(chain.iter().map_while(field)));
                (self.name(&parts, scope).slot, &chain[parts.len() - 1..])
            }
            _ => (self.expression(root, scope).slot, chain),
        };
        for step in steps {
            slot = match (step, field(step)) {
                (_, Some(name)) => self.knowledge.field(slot, &name.value),
                (ast::AccessExpr::Subscript(ast::Subscript::Index { index }), _) => self.subscript(slot, index, scope),
                _ => slot,
            };
        }
        Term { data_type: Some(DataType::Variant), ..Term::new(slot) }
    }

    pub fn subscript(&mut self, container: Slot, key: &Expr, scope: &Scope) -> Slot {
        self.expression(key, scope);
        match text_of(key) {
            Some(name) => self.knowledge.field(container, name),
            None => self.knowledge.element(container),
        }
    }

    /// A path in a string, such as `items[0].price`.
    pub fn follow(&mut self, mut slot: Slot, path: &str) -> Slot {
        for step in path.split(['.', ':', '[']).filter(|step| !step.is_empty()) {
            slot = match step.strip_suffix(']') {
                Some(index) if index.parse::<u32>().is_ok() => self.knowledge.element(slot),
                _ => self.knowledge.field(slot, step.trim_matches(['"', '\'', ']'])),
            };
        }
        slot
    }

    pub fn cast(&mut self, term: Term, to: DataType, takes_only_text: bool) -> Term {
        let kind = Kind::of(to);
        let evidence = if matches!(kind, Kind::Text | Kind::Document) { Evidence::Faint } else { Evidence::Cast };
        self.knowledge.learn(term.slot, kind, evidence);
        let facts = self.knowledge.edit(term.slot);
        facts.is_spelled |= takes_only_text && term.data_type.is_none_or(|from| Kind::of(from) == Kind::Text);
        // A column that is cast to DATE may well have a time of day.
        if evidence == Evidence::Cast && to != DataType::Date {
            facts.exact.get_or_insert(to);
        }
        if !takes_only_text {
            facts.fit(to);
        }
        Term { data_type: Some(to), rounding: term.rounding.max(if to == DataType::Date { DAY } else { 0.0 }), ..term }
    }

    /// `a + b + c` leans left and may be long, so its spine is walked in a loop.
    fn chain(&mut self, mut first: &Expr, scope: &Scope) -> Term {
        let mut steps = Vec::new();
        while let Expr::BinaryOp { left, op, right } = first {
            steps.push((op, &**right));
            first = left;
        }
        let mut left = self.expression(first, scope);
        while let Some((operator, right)) = steps.pop() {
            let (is_interval, interval) = (matches!(right, Expr::Interval(_)), clock::interval(right));
            self.context.opposite = (*operator == Operator::Eq).then_some(left.slot);
            let right = self.expression(right, scope);
            self.context.opposite = None;
            let kind = self.operate(&left, operator, &right, is_interval);
            let result = self.of_kind(kind);
            self.note_operation(&result, operator, [left, right], interval.map(|(count, (_, unit))| count * unit));
            left = result;
        }
        left
    }

    /// `minutes` is the length of the right operand, if that is an interval.
    #[inline(never)]
    fn note_operation(&mut self, result: &Term, operator: &Operator, [left, right]: [Term; 2], minutes: Option<f64>) {
        let is_moment = |term: &Term| self.knowledge.of(term.slot).kind == Kind::Moment;
        let days = right.literal.as_ref().and_then(|days| days.parse::<f64>().ok());
        let minutes = minutes.or(days.map(|days| days * DAY)).unwrap_or(0.0);
        let (operation, operands) = match operator {
            Operator::Plus if is_moment(result) => (Operation::Move(minutes), vec![left]),
            Operator::Minus if is_moment(result) => (Operation::Move(-minutes), vec![left]),
            Operator::Minus if is_moment(&right) => (Operation::Elapsed(DAY), vec![right, left]),
            Operator::Plus => (Operation::Add, vec![left, right]),
            Operator::Minus => (Operation::Subtract, vec![left, right]),
            Operator::Multiply => (Operation::Multiply, vec![left, right]),
            Operator::Divide => (Operation::Divide, vec![left, right]),
            Operator::StringConcat => (Operation::Concatenate, vec![left, right]),
            _ => return,
        };
        self.formulas.push(Formula { result: result.slot, operation, operands });
    }

    fn operate(&mut self, left: &Term, operator: &Operator, right: &Term, is_interval: bool) -> Kind {
        let is_moment = |term: &Term| self.knowledge.of(term.slot).kind == Kind::Moment;
        let (kind, evidence) = match operator {
            Operator::Plus | Operator::Minus if is_interval => (Kind::Moment, Evidence::Use),
            Operator::Minus if is_moment(right) => {
                for date in [left, right] {
                    self.knowledge.learn(date.slot, Kind::Moment, Evidence::Use);
                    self.knowledge.edit(date.slot).exact.get_or_insert(DataType::Date);
                }
                return Kind::Number;
            }
            Operator::Plus | Operator::Minus if is_moment(left) => {
                self.knowledge.edit(left.slot).exact.get_or_insert(DataType::Date);
                self.knowledge.learn(right.slot, Kind::Number, Evidence::Use);
                return Kind::Moment;
            }
            Operator::Plus | Operator::Minus => (Kind::Number, Evidence::Cast),
            Operator::Multiply | Operator::Divide | Operator::Modulo => {
                self.knowledge.edit(right.slot).is_positive |= *operator != Operator::Multiply;
                (Kind::Number, Evidence::Use)
            }
            Operator::And | Operator::Or => (Kind::Boolean, Evidence::Use),
            Operator::StringConcat => (Kind::Text, Evidence::Faint),
            _ => {
                match operator {
                    Operator::Eq => self.equate(left, right),
                    Operator::Lt | Operator::LtEq => self.rank(left, right),
                    Operator::Gt | Operator::GtEq => self.rank(right, left),
                    Operator::NotEq => self.differ(left, right),
                    _ => self.compare(left, right),
                }
                return Kind::Boolean;
            }
        };
        [left, right].iter().for_each(|operand| self.knowledge.learn(operand.slot, kind, evidence));
        kind
    }

    pub fn take_part(&mut self, moment: &Term, part: &str) {
        self.knowledge.learn(moment.slot, Kind::Moment, Evidence::Use);
        if ["HOUR", "MIN", "SEC", "MILLI"].iter().any(|start| part.to_uppercase().starts_with(start)) {
            self.knowledge.edit(moment.slot).exact.get_or_insert(DataType::TIMESTAMP_NTZ);
        }
    }

    pub fn part_of(&mut self, moment: &Term, part: &str) -> Term {
        self.take_part(moment, part);
        let number = Term { data_type: Some(DataType::INTEGER), ..self.of_kind(Kind::Number) };
        self.knowledge.edit(number.slot).year_of = part.eq_ignore_ascii_case("YEAR").then_some(moment.slot);
        let operation = Operation::Part(period_of(part));
        self.formulas.extend((period_of(part) > 0.0).then(|| Formula {
            result: number.slot,
            operation,
            operands: vec![moment.clone()],
        }));
        number
    }

    /// What CASE or COALESCE gives. It is taken for the first of these that is no literal.
    pub fn one_of(&mut self, results: &[Term]) -> Term {
        let is_telling = |term: &&Term| {
            let facts = self.knowledge.of(term.slot);
            term.literal.is_none() && (facts.is_read || facts.evidence > Evidence::Nothing)
        };
        let main = results.iter().find(is_telling).cloned().unwrap_or_else(|| self.unknown());
        for result in results {
            let facts = self.knowledge.of(result.slot);
            match result.literal {
                Some(_) if main.data_type.is_some_and(|it| it != DataType::Variant) => {}
                Some(_) => self.knowledge.learn(main.slot, facts.kind, facts.evidence),
                None => self.alike.push((main.slot, result.slot)),
            }
        }
        main
    }

    pub fn first_column(&mut self, query: &ast::Query, scope: &Scope) -> Term {
        let first = self.query(query, scope).columns.into_iter().next();
        first.map_or_else(|| self.unknown(), |column| column.term)
    }
}
