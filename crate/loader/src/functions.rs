//! What a call says about its arguments and its result.

use lagline_engine::{DataType, aggregates, functions, temporal};
use lagline_syntax::{Name, NameForm, ObjectKind, ast, parse_name};

use crate::expression::{arguments, dotted, text_of};
use crate::facts::{Evidence, Kind, is_listed};
use crate::query::last_part;
use crate::relation::{Scope, Term};
use crate::walker::Walker;

/// A letter for the result, then one for each argument: Text, Number, Boolean, Moment, Document, or `.` for anything.
/// A result may also be an Integer, or `=` for the first argument again. A date part does not count as an argument.
const SIGNATURES: &[(&str, &str)] = &[
    ("=.", "MIN MAX ANY_VALUE FIRST_VALUE LAST_VALUE NTH_VALUE LAG LEAD MODE MIN_BY MAX_BY"),
    ("=T", "UPPER LOWER TRIM LTRIM RTRIM INITCAP"),
    ("=N", "ABS ROUND CEIL FLOOR TRUNC TRUNCATE ZEROIFNULL NULLIFZERO"),
    (
        "NNN",
        "SUM AVG MEDIAN STDDEV STDDEV_SAMP STDDEV_POP VARIANCE VAR_SAMP VAR_POP CORR COVAR_SAMP COVAR_POP SQRT LN LOG \
         EXP POW POWER MOD SIGN DIV0 DIV0NULL RATIO_TO_REPORT APPROX_PERCENTILE PERCENTILE_CONT PERCENTILE_DISC SIN COS \
         RADIANS PERCENT_RANK CUME_DIST UNIFORM WIDTH_BUCKET",
    ),
    ("NNNNN", "HAVERSINE"),
    ("I", "COUNT APPROX_COUNT_DISTINCT ROW_NUMBER RANK DENSE_RANK NTILE HASH RANDOM SEQ4 SEQ8"),
    ("IB", "COUNT_IF"),
    ("BB", "BOOLOR_AGG BOOLAND_AGG"),
    ("IT", "LENGTH LEN REGEXP_COUNT REGEXP_INSTR"),
    ("BT", "CONTAINS STARTSWITH ENDSWITH REGEXP_LIKE"),
    (
        "TT",
        "SUBSTR SUBSTRING LEFT RIGHT REPLACE REGEXP_REPLACE REGEXP_SUBSTR SPLIT_PART LPAD RPAD CONCAT CONCAT_WS LISTAGG \
         MD5 SHA1 SHA2 UUID_STRING",
    ),
    ("M", "CURRENT_TIMESTAMP CURRENT_DATE SYSDATE GETDATE LOCALTIMESTAMP"),
    ("=M", "DATE_TRUNC TIME_SLICE LAST_DAY"),
    ("MMN", "ADD_MONTHS"),
    ("MNM", "DATEADD TIMEADD TIMESTAMPADD"),
    ("MNNN", "DATE_FROM_PARTS"),
    ("NMM", "DATEDIFF TIMEDIFF TIMESTAMPDIFF MONTHS_BETWEEN"),
    ("IM", "QUARTER MONTH WEEK WEEKISO WEEKOFYEAR DAY DAYOFMONTH DAYOFWEEK DAYOFWEEKISO DAYOFYEAR"),
    ("TM", "DAYNAME MONTHNAME"),
    ("D", "OBJECT_CONSTRUCT OBJECT_CONSTRUCT_KEEP_NULL ARRAY_CONSTRUCT ARRAY_AGG OBJECT_AGG SPLIT"),
    ("DD", "OBJECT_KEYS OBJECT_INSERT OBJECT_DELETE"),
];

/// By how a function's name goes on after `TO_` or `TRY_TO_`.
const CONVERSIONS: &[(&str, DataType)] = &[
    ("DATE", DataType::Date),
    ("TIME", DataType::TIME),
    ("TIMESTAMP TIMESTAMP_NTZ", DataType::TIMESTAMP_NTZ),
    ("TIMESTAMP_LTZ", DataType::TIMESTAMP_LTZ),
    ("TIMESTAMP_TZ", DataType::TIMESTAMP_TZ),
    ("NUMBER DECIMAL NUMERIC", DataType::number(18, 2)),
    ("DOUBLE", DataType::Float),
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
        let terms: Vec<Term> = written.iter().map(|argument| self.expression(argument, scope)).collect();
        self.window(call, &name, scope);
        if !functions::exists(&name) && !aggregates::exists(&name) && call.over.is_none() {
            Name::from_object_name(&call.name).iter().for_each(|name| self.need_named(ObjectKind::Function, name));
        }
        if let (Some(moment), true) = (terms.last(), is_listed(&name, "DATE_PART DATE_TRUNC YEAR HOUR MINUTE SECOND")) {
            let number = self.part_of(moment, part.as_ref().unwrap_or(&name));
            if name != "DATE_TRUNC" {
                return number;
            }
        }
        self.special(&name, call, &written, &terms, scope).unwrap_or_else(|| self.by_signature(&name, &terms))
    }

    fn window(&mut self, call: &ast::Function, name: &str, scope: &Scope) {
        for key in &call.within_group {
            let slot = self.expression(&key.expr, scope).slot;
            if name.starts_with("PERCENTILE") {
                self.knowledge.learn(slot, Kind::Number, Evidence::Use);
            }
        }
        if let Some(ast::WindowType::WindowSpec(window)) = &call.over {
            self.has_grouped |= name == "ROW_NUMBER";
            for key in window.partition_by.iter().chain(window.order_by.iter().map(|key| &key.expr)) {
                self.expression(key, scope);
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
            "COALESCE" | "NVL" | "IFNULL" | "GREATEST" | "LEAST" => self.one_of(terms),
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
                self.compare(&first, terms.get(1)?);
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
            "CONTAINS" | "STARTSWITH" | "ENDSWITH" => {
                self.find_text(&first, text?);
                self.of_kind(Kind::Boolean)
            }
            "CONVERT_TIMEZONE" => {
                self.take_part(terms.last()?, "HOUR");
                self.of_kind(Kind::Moment)
            }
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
            "ARRAY_SIZE" | "ARRAY_TO_STRING" => {
                self.knowledge.element(first.slot);
                self.of_kind(if name == "ARRAY_SIZE" { Kind::Number } else { Kind::Text })
            }
            "ARRAY_CONTAINS" => {
                let element = Term::new(self.knowledge.element(terms.get(1)?.slot));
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

    fn by_signature(&mut self, name: &str, terms: &[Term]) -> Term {
        let Some((letters, _)) = SIGNATURES.iter().find(|(_, names)| is_listed(name, names)) else {
            return self.unknown();
        };
        for (letter, term) in letters.bytes().skip(1).zip(terms) {
            match kind_of(letter) {
                Some(Kind::Text) => self.knowledge.learn(term.slot, Kind::Text, Evidence::Faint),
                Some(kind) => self.knowledge.learn(term.slot, kind, Evidence::Use),
                None => {}
            }
        }
        match (kind_of(letters.as_bytes()[0]), terms.first()) {
            _ if letters.starts_with('I') => Term { data_type: Some(DataType::INTEGER), ..self.of_kind(Kind::Number) },
            (Some(kind), _) => self.of_kind(kind),
            (None, Some(first)) => Term { literal: None, ..first.clone() },
            (None, None) => self.unknown(),
        }
    }
}

fn conversion(function: &str) -> Option<DataType> {
    let function = if function == "DATE" { "TO_DATE" } else { function.trim_start_matches("TRY_") };
    let target = function.strip_prefix("TO_")?;
    CONVERSIONS.iter().find(|(names, _)| is_listed(target, names)).map(|(_, to)| *to)
}

fn kind_of(letter: u8) -> Option<Kind> {
    Some(match letter {
        b'T' => Kind::Text,
        b'N' => Kind::Number,
        b'B' => Kind::Boolean,
        b'M' => Kind::Moment,
        b'D' => Kind::Document,
        _ => return None,
    })
}
