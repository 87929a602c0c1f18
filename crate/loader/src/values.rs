//! The expression by which a feed gives a column values that the script's filters and paths will find.

use lagline_engine::DataType;

use crate::account::words;
use crate::facts::{Facts, Kind, Knowledge, Slot, is_listed, is_whole, with_word_breaks};

/// The rows that a stand-in starts with, and so the keys that a reference can count on.
pub const INITIAL_ROWS: u32 = 100;
/// Documents that share parts could otherwise be spelled out without end.
const MOST_PARTS: usize = 400;
const DEEPEST: usize = 12;

pub struct Inventor<'a> {
    pub knowledge: &'a Knowledge,
    /// Fields that take the next value of the sequence.
    pub key_fields: Vec<Slot>,
    pub sequence: &'a str,
    pub parts: usize,
}

impl Inventor<'_> {
    /// Absent if the feed's own choice will do. `own` is the column's name in SQL, which reads that choice.
    pub fn column(
        &mut self,
        slot: Slot,
        name: &str,
        own: &str,
        data_type: DataType,
        may_be_null: bool,
    ) -> Option<String> {
        let facts = self.knowledge.of(slot);
        let is_text = Kind::of(data_type) == Kind::Text;
        let ends_period = words(name).iter().any(|word| is_listed(word, "TO END UNTIL"));
        let has_parts = !facts.fields.is_empty() || facts.element.is_some();
        let mut value = match facts.kind {
            Kind::Document if is_text => format!("to_json({})", self.value(slot, name, 0)),
            Kind::Document if has_parts => self.value(slot, name, 0),
            kind if is_text && kind != Kind::Text => self.value(slot, name, 0),
            // Rows must fall between the start of a period and its end.
            Kind::Moment if facts.is_ranked && ends_period && !matches!(data_type, DataType::Time { .. }) => {
                format!("dateadd(year, 1, {own})")
            }
            _ => chosen(
                facts,
                ranged(facts, data_type.scale() == 0 && data_type != DataType::Float).unwrap_or(own.into()),
            ),
        };
        if facts.is_tested_for_null && may_be_null && !facts.is_joined {
            value = format!("iff(uniform(1, 3, random()) = 1, null, {value})");
        }
        (value != own).then_some(value)
    }

    fn value(&mut self, slot: Slot, name: &str, depth: usize) -> String {
        let facts = self.knowledge.of(slot);
        self.parts += 1;
        if self.parts > MOST_PARTS || depth > DEEPEST {
            return "null".into();
        }
        if self.key_fields.contains(&self.knowledge.root(slot)) && matches!(facts.kind, Kind::Number | Kind::Text) {
            return format!("{}.nextval", self.sequence);
        }
        let is_whole = is_whole(name) || facts.data_type(name) == DataType::INTEGER;
        let usual = ranged(facts, is_whole).unwrap_or_else(|| match facts.kind {
            Kind::Document => self.document(facts, name, depth),
            Kind::Number | Kind::Text if facts.is_joined || crate::account::is_identifier(name) => {
                format!("uniform(1, {INITIAL_ROWS}, random())")
            }
            Kind::Number if is_whole => "uniform(1, 10, random())".into(),
            Kind::Number => "uniform(1.00, 99.99, random())".into(),
            Kind::Boolean => "uniform(0, 1, random()) = 1".into(),
            Kind::Moment if facts.data_type(name) == DataType::Date => "current_date".into(),
            Kind::Moment if matches!(facts.exact, Some(DataType::Time { .. })) => "current_time".into(),
            Kind::Moment => "current_timestamp::timestamp_ntz".into(),
            Kind::Text => {
                let word = words(name).pop().unwrap_or("item".into()).to_lowercase();
                format!("'{word} ' || uniform(1, 10, random())")
            }
        });
        match &facts.format {
            Some(format) if facts.kind == Kind::Moment => format!("to_char({usual}, {format})"),
            // As JSON would hold it, and so that it can be cast to a date and to a timestamp alike.
            _ if facts.kind == Kind::Moment => chosen(facts, format!("to_char({usual})")),
            _ => chosen(facts, usual),
        }
    }

    fn document(&mut self, facts: &Facts, name: &str, depth: usize) -> String {
        let mut members = Vec::new();
        for (key, field) in &facts.fields {
            members.push(format!("{}, {}", literal(key), self.value(*field, &with_word_breaks(key), depth + 1)));
        }
        if let (Some(element), true) = (facts.element, members.is_empty()) {
            let keys = facts.key.map(|key| self.knowledge.of(key)).filter(|key| key.is_read);
            for position in 0..2 {
                let value = self.value(element, name, depth + 1);
                let key = keys.map(|keys| keys.choices.get(position).cloned().unwrap_or(format!("'key {position}'")));
                members.push(key.map_or(value.clone(), |key| format!("{key}, {value}")));
            }
            if keys.is_none() {
                return call("array_construct", &members, depth);
            }
        }
        call("object_construct", &members, depth)
    }
}

/// On one line, to stand in a comment.
pub fn literal(text: &str) -> String {
    crate::account::literal(text).replace('\n', "\\n").replace('\r', "\\r")
}

/// With each argument on a line of its own.
fn call(function: &str, arguments: &[String], depth: usize) -> String {
    let indent = format!("\n{}", "  ".repeat(depth + 1));
    if arguments.is_empty() {
        format!("{function}()")
    } else {
        format!("{function}({indent}{})", arguments.join(&format!(",{indent}")))
    }
}

/// Mostly the literals that the value is tested for. Where those are few, the usual value is among them.
fn chosen(facts: &Facts, usual: String) -> String {
    let fits = |choice: &&String| facts.kind == Kind::Text || choice.starts_with('\'') == (facts.kind == Kind::Moment);
    let choices: Vec<&String> = facts.choices.iter().filter(fits).filter(|_| facts.kind != Kind::Document).collect();
    let usual =
        if facts.kind == Kind::Text && usual.starts_with("uniform") { format!("{usual}::string") } else { usual };
    match choices[..] {
        [] => usual,
        [only] => format!("iff(uniform(1, 4, random()) > 1, {only}, {usual})"),
        [first, second] => format!("decode(uniform(1, 5, random()), 1, {first}, 2, {first}, 3, {usual}, {second})"),
        _ => {
            let cases = choices.iter().enumerate().map(|(index, choice)| format!("{}, {choice}", index + 1));
            format!("decode(uniform(1, {}, random()), {})", choices.len(), Vec::from_iter(cases).join(", "))
        }
    }
}

/// Values on both sides of those that it is ranked against.
fn ranged(facts: &Facts, is_whole: bool) -> Option<String> {
    if facts.kind == Kind::Moment && facts.has_ceiling {
        let (first, last) = (facts.dates.iter().min()?, facts.dates.iter().max()?);
        let days = format!("datediff(day, {first}::date, {last}::date)");
        let offset = if first == last {
            "uniform(-30, 7, random())".into()
        } else {
            format!("uniform(0, 110, random()) * {days} / 100")
        };
        return Some(format!("dateadd(day, {offset}, {first}::date)"));
    }
    let (low, high) = facts.thresholds.iter().fold((0.0_f64, 0.0_f64), |(low, high), &it| (low.min(it), high.max(it)));
    if facts.is_divisor && facts.kind == Kind::Number && high <= 1.0 && facts.exact.is_none() {
        return Some("uniform(1, 100, random())".into());
    }
    if facts.kind != Kind::Number || facts.is_joined || high <= 1.0 && low == 0.0 && (is_whole || high == 0.0) {
        return None;
    }
    // The declared type must hold whatever is drawn.
    let digits = facts.exact.filter(|it| matches!(it, DataType::Number { .. })).map_or(10, DataType::whole_digits);
    let most = 10_i64.pow(u32::from(digits.min(15))) - 1;
    let (low, high) = (((low * 2.0) as i64).max(-most), ((high.max(-low) * 2.0).ceil() as i64).min(most));
    let low = if facts.is_divisor && is_whole { 1 } else { low };
    let decimals = if is_whole { "" } else { ".01" };
    Some(format!("uniform({low}{decimals}, {high}, random())"))
}
