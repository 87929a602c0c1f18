//! What a call says about its arguments and its result.

use lagline_engine::{DataType, aggregates, functions, temporal};
use lagline_syntax::{Name, NameForm, ObjectKind, ast, fold, parse_name};

use crate::clock::{self, period_of};
use crate::facts::{Evidence, Kind, is_listed};
use crate::formulas::{Formula, Operation};
use crate::relation::{Column, Scope, Term};
use crate::walker::{Purpose, Walker};
use crate::written::{arguments, dotted, last_part, text_of};

/// By how a function's name goes on after `TO_`, `TRY_TO_` or `AS_`.
const CONVERSIONS: &[(&str, DataType)] = &[
    ("DATE", DataType::Date),
    ("TIME", DataType::TIME),
    ("TIMESTAMP TIMESTAMP_NTZ", DataType::TIMESTAMP_NTZ),
    ("TIMESTAMP_LTZ", DataType::TIMESTAMP_LTZ),
    ("TIMESTAMP_TZ", DataType::TIMESTAMP_TZ),
    ("NUMBER DECIMAL NUMERIC", DataType::number(18, 2)),
    ("INTEGER", DataType::INTEGER),
    ("DOUBLE REAL", DataType::Float),
    ("BOOLEAN", DataType::Boolean),
    ("CHAR VARCHAR", DataType::VARCHAR),
];

impl Walker<'_> {
    pub fn function(&mut self, call: &ast::Function, scope: &Scope) -> Term {
        let name = last_part(&call.name).unwrap_or_default();
        let mut written: Vec<&ast::Expr> = match &call.args {
            ast::FunctionArguments::List(list) => arguments(&list.args).into_iter().map(|(_, value)| value).collect(),
            ast::FunctionArguments::Subquery(query) => {
                self.query(query, scope);
                Vec::new()
            }
            ast::FunctionArguments::None => Vec::new(),
        };
        let part = temporal::takes_date_part(&name).filter(|&at| at < written.len()).map(|at| written.remove(at));
        let part = part.and_then(|part| text_of(part).map(String::from).or_else(|| dotted(part)?.pop()));
        if let [arguments @ .., ast::Expr::Lambda(lambda)] = &written[..] {
            return self.over_elements(&name, arguments, lambda, scope);
        }
        let terms: Vec<Term> = written.iter().map(|argument| self.expression(argument, scope)).collect();
        self.window(call, &name, scope);
        if !functions::exists(&name) && !aggregates::exists(&name) && call.over.is_none() {
            Name::from_object_name(&call.name).iter().for_each(|name| self.need_named(ObjectKind::Function, name));
        }
        match (terms.last(), part.as_ref().unwrap_or(&name)) {
            (Some(moment), part) if clock::gives_part(&name) => return self.part_of(moment, part),
            (Some(moment), part) if name == "DATE_TRUNC" => self.take_part(moment, part),
            _ => {}
        }
        if is_listed(&name, "COALESCE NVL IFNULL NVL2 ZEROIFNULL") {
            let tested = if name == "COALESCE" { terms.len().saturating_sub(1) } else { 1 };
            terms.iter().take(tested).for_each(|term| self.knowledge.edit(term.slot).has_fallback = true);
        }
        if let [text] = &terms[..] {
            let facts = self.knowledge.edit(text.slot);
            facts.is_folded |= is_listed(&name, "UPPER LOWER INITCAP");
            facts.is_trimmed |= is_listed(&name, "TRIM LTRIM RTRIM");
        }
        terms.get(1).filter(|_| is_listed(&name, "MIN_BY MAX_BY")).into_iter().for_each(|key| self.order_by(key));
        let special = self.special(&name, call, &written, &terms, scope);
        let mut result = special.unwrap_or_else(|| self.by_signature(&name, &terms));
        self.note_formula(&name, part.as_deref(), &terms, &mut result);
        result
    }

    /// FILTER, TRANSFORM or REDUCE. The lambda's last parameter is an element of the array.
    fn over_elements(
        &mut self,
        name: &str,
        arguments: &[&ast::Expr],
        lambda: &ast::LambdaFunction,
        scope: &Scope,
    ) -> Term {
        let terms = Vec::from_iter(arguments.iter().map(|argument| self.expression(argument, scope)));
        let Some(array) = terms.first() else { return self.unknown() };
        let element = Term { data_type: Some(DataType::Variant), ..Term::new(self.knowledge.element(array.slot)) };
        let outer = self.parameters.clone();
        for (position, parameter) in lambda.params.iter().enumerate() {
            let term = if position + 1 == lambda.params.len() { element.clone() } else { self.unknown() };
            self.parameters.insert(0, Column { name: fold(&parameter.name), term });
        }
        let body = self.expression(&lambda.body, scope);
        self.parameters = outer;
        match name {
            "FILTER" => array.clone(),
            "REDUCE" => body,
            _ => self.of_kind(Kind::Document),
        }
    }

    fn window(&mut self, call: &ast::Function, name: &str, scope: &Scope) {
        for key in &call.within_group {
            let key = self.expression(&key.expr, scope);
            if name.starts_with("PERCENTILE") { self.demand(b'N', &key) } else { self.order_by(&key) }
        }
        if let Some(ast::WindowType::WindowSpec(window)) = &call.over {
            self.has_grouped |= name == "ROW_NUMBER";
            let keys = Vec::from_iter(window.partition_by.iter().map(|key| self.expression(key, scope)));
            let purpose =
                if is_listed(name, "ROW_NUMBER RANK DENSE_RANK") { Purpose::Deduplicate } else { Purpose::Compare };
            self.group_by(&keys, purpose, scope);
            for key in &window.order_by {
                let key = self.expression(&key.expr, scope);
                self.order_by(&key);
            }
        }
    }

    fn special(
        &mut self,
        name: &str,
        call: &ast::Function,
        written: &[&ast::Expr],
        terms: &[Term],
        scope: &Scope,
    ) -> Option<Term> {
        let (first, text) = (terms.first()?.clone(), written.get(1).and_then(|second| text_of(second)));
        if let Some(to) = conversion(name) {
            self.demand(if name.starts_with("AS_") { b'V' } else { b'.' }, &first);
            let (kind, facts) = (Kind::of(to), self.knowledge.edit(first.slot));
            let is_formatted = text.is_some() && kind == Kind::Moment;
            facts.format =
                facts.format.take().or(terms.get(1).and_then(|it| it.literal.clone()).filter(|_| is_formatted));
            // With a scale, it is a count of fractions of a second.
            if kind == Kind::Moment && terms.len() > 1 && text.is_none() {
                self.knowledge.learn(first.slot, Kind::Number, Evidence::Use);
                return Some(self.of_kind(Kind::Moment));
            }
            if kind == Kind::Text && text.is_some() {
                let is_of_moment = text.is_some_and(|format| !format.contains(['9', '0']));
                self.knowledge.learn(first.slot, if is_of_moment { Kind::Moment } else { Kind::Number }, Evidence::Use);
                return Some(self.of_kind(Kind::Text));
            }
            return Some(self.cast(first, to, is_formatted || name.starts_with("TRY_")));
        }
        Some(match name {
            "COALESCE" | "NVL" | "IFNULL" | "GREATEST" | "LEAST" | "GREATEST_IGNORE_NULLS" | "LEAST_IGNORE_NULLS" => {
                self.one_of(terms)
            }
            "IFF" | "NVL2" => {
                self.knowledge.learn(
                    first.slot,
                    Kind::Boolean,
                    if name == "IFF" { Evidence::Use } else { Evidence::Nothing },
                );
                self.one_of(&terms[1..])
            }
            "LAG" | "LEAD" => self.one_of(&[first, terms.get(2)?.clone()]),
            "NULLIF" => {
                self.differ(&first, terms.get(1)?);
                first
            }
            "EQUAL_NULL" => {
                self.equate(&first, terms.get(1)?);
                self.of_kind(Kind::Boolean)
            }
            "DECODE" => {
                terms[1..].chunks_exact(2).for_each(|pair| self.equate(&first, &pair[0]));
                self.one_of(&Vec::from_iter(terms[1..].chunks(2).filter_map(<[Term]>::last).cloned()))
            }
            "CONTAINS" | "STARTSWITH" | "ENDSWITH" | "SEARCH" => {
                self.find_text(&first, text?, false);
                self.of_kind(Kind::Boolean)
            }
            "CONVERT_TIMEZONE" => {
                let (moment, zones) = terms.split_last()?;
                self.take_part(moment, "HOUR");
                zones.iter().for_each(|zone| self.demand(b'z', zone));
                Term { data_type: None, literal: None, ..moment.clone() }
            }
            "TO_VARIANT" => Term { data_type: Some(DataType::Variant), ..first },
            "PARSE_JSON" | "TRY_PARSE_JSON" => {
                self.knowledge.learn(first.slot, Kind::Document, Evidence::Use);
                self.knowledge.edit(first.slot).is_spelled |= first.data_type.is_none();
                Term { data_type: Some(DataType::Variant), ..Term::new(first.slot) }
            }
            "GET" | "GET_IGNORE_CASE" => Term::new(self.subscript(first.slot, written.get(1)?, scope)),
            "GET_PATH" => Term::new(self.follow(first.slot, text?)),
            "JSON_EXTRACT_PATH_TEXT" => {
                self.knowledge.edit(first.slot).is_spelled |= first.data_type.is_none();
                Term { data_type: Some(DataType::VARCHAR), ..Term::new(self.follow(first.slot, text?)) }
            }
            "ARRAYS_TO_OBJECT" => {
                let key = Term::new(self.knowledge.element(first.slot));
                self.demand(b'u', &key);
                self.by_signature("ARRAYS_ZIP", terms)
            }
            "ARRAY_FLATTEN" => {
                let inner = self.knowledge.element(first.slot);
                self.knowledge.element(inner);
                Term::new(inner)
            }
            "TIMESTAMP_FROM_PARTS" | "TIMESTAMP_NTZ_FROM_PARTS" | "TIMESTAMPFROMPARTS" | "TIMESTAMPNTZFROMPARTS"
                if terms.len() == 2 =>
            {
                self.cast(first, DataType::Date, false);
                self.cast(terms[1].clone(), DataType::TIME, false);
                self.of_kind(Kind::Moment)
            }
            "ARRAY_CONTAINS" => {
                let element = Term::new(self.knowledge.element(terms.get(1)?.slot));
                self.demand(b'V', &first);
                self.equate(&element, &first);
                self.of_kind(Kind::Boolean)
            }
            "SYSTEM$STREAM_HAS_DATA" | "SYSTEM$TASK_DEPENDENTS_ENABLE" => {
                let form = NameForm::Parts(parse_name(text_of(written[0])?).ok()?);
                let object = Name { form, span: Name::from_object_name(&call.name).ok()?.span };
                if name == "SYSTEM$STREAM_HAS_DATA" {
                    let stream = self.need_table(&object);
                    self.read(stream);
                    self.tables[stream].is_stream = true;
                } else {
                    self.need_named(ObjectKind::Task, &object);
                }
                self.of_kind(Kind::Boolean)
            }
            _ => return None,
        })
    }

    /// Notes how the result follows from the arguments, for the functions that a test can be traced back through.
    fn note_formula(&mut self, name: &str, part: Option<&str>, terms: &[Term], result: &mut Term) {
        let unit = part.and_then(clock::unit).map(|(_, minutes)| minutes);
        let count = |term: &Term| term.literal.as_ref()?.parse::<f64>().ok();
        let (operation, operands) = match (name, terms, unit) {
            ("SUM", ..) => (Operation::Total, terms),
            ("AVG" | "MEDIAN", ..) => (Operation::Average, terms),
            ("CONCAT" | "CONCAT_WS", ..) => (Operation::Concatenate, terms),
            ("LENGTH" | "LEN" | "CHAR_LENGTH", ..) => (Operation::Length, terms),
            ("LEFT" | "RIGHT", [_, _], _) => (Operation::Excerpt, &terms[..1]),
            ("SUBSTR" | "SUBSTRING" | "SPLIT_PART", [_, second, last], _)
                if [second, last].map(count).contains(&Some(1.0)) =>
            {
                (Operation::Excerpt, &terms[..1])
            }
            ("DATEADD" | "TIMEADD" | "TIMESTAMPADD", [amount, _], Some(unit)) => {
                (Operation::Move(count(amount).unwrap_or(0.0) * unit), &terms[1..])
            }
            ("DATEDIFF" | "TIMEDIFF" | "TIMESTAMPDIFF", _, Some(unit)) => (Operation::Elapsed(unit), terms),
            ("DAYNAME" | "MONTHNAME", ..) => (Operation::Part(period_of(name)), terms),
            ("DATE_TRUNC" | "TIME_SLICE" | "LAST_DAY", ..) => return result.rounding = unit.unwrap_or(1.0),
            _ => return,
        };
        self.formulas.push(Formula { result: result.slot, operation, operands: operands.to_vec() });
    }
}

fn conversion(function: &str) -> Option<DataType> {
    let target = function.trim_start_matches("TRY_").strip_prefix("TO_").or(function.strip_prefix("AS_"));
    let target = target.or(is_listed(function, "DATE TIME").then_some(function))?;
    CONVERSIONS.iter().find(|(names, _)| is_listed(target, names)).map(|(_, to)| *to)
}
