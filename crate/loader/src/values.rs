//! The expression by which a feed gives a column values that exercise the script: values that pass and that fail each
//! of its tests, keys that repeat and keys without a match, all within the sizes that its targets hold.

use lagline_engine::DataType;

use crate::account::{is_identifier, words};
use crate::facts::{Evidence, Facts, Kind, Knowledge, Slot, is_listed, is_whole, with_word_breaks};
use crate::links::Matches;
use crate::roles::{KeyRole, Role};
use crate::spelling::{self, literal};
use crate::written::is_date;

/// The rows that a stand-in starts with, and so the keys that a reference can count on.
pub const INITIAL_ROWS: u32 = 100;
/// Documents that share parts could otherwise be spelled out without end.
const MOST_PARTS: usize = 400;
const DEEPEST: usize = 12;
/// No number that a feed makes up by itself is larger, nor any text longer.
const LARGEST_OWN: f64 = 150_000.0;
const LONGEST_OWN: u32 = 64;

/// Writes the values of one table.
pub struct Inventor<'a> {
    pub knowledge: &'a Knowledge,
    /// The parts that the fields of its documents play.
    pub fields: Vec<(Slot, &'a Role)>,
    /// Spells the name of the table with a suffix.
    pub name_with: &'a dyn Fn(&str) -> String,
    /// Those that the values draw from.
    pub sequences: Vec<String>,
    pub parts: usize,
}

/// A column, or a field of a document.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub facts: &'a Facts,
    pub name: &'a str,
    pub role: &'a Role,
    pub data_type: DataType,
    /// Reads the value that the feed would give it.
    pub own: Option<&'a str>,
}

impl Inventor<'_> {
    /// Absent if the feed's own choice will do. `own` is the column's name in SQL, which reads that choice.
    pub fn column(&mut self, slot: Slot, name: &str, own: &str, data_type: DataType, role: &Role) -> Option<String> {
        let facts = self.knowledge.of(slot);
        let place = Place { facts, name, role, data_type, own: Some(own) };
        let made_up = Place { data_type: facts.natural_type(name), own: None, ..place };
        let has_parts = !facts.fields.is_empty() || facts.element.is_some();
        let value = match (Kind::of(data_type), facts.kind) {
            _ if role.refers => self.value(&place, 0),
            (Kind::Text, Kind::Document) => format!("to_json({})", self.value(&made_up, 0)),
            (Kind::Text, Kind::Number) => shortened(self.value(&made_up, 0), facts.longest.filter(|&it| it < 20)),
            (Kind::Text, Kind::Moment | Kind::Boolean) => self.value(&made_up, 0),
            (Kind::Document, Kind::Document) if has_parts => self.value(&made_up, 0),
            (Kind::Document, Kind::Document) => with_nulls(&place, own.into()),
            (Kind::Document, _)
                if data_type == DataType::Variant && (facts.is_variant || facts.evidence >= Evidence::Cast) =>
            {
                format!("to_variant({})", self.value(&made_up, 0))
            }
            _ => self.value(&place, 0),
        };
        (value != own).then_some(value)
    }

    /// The row's number, from a sequence of its own.
    pub fn counter(&mut self, name: &str) -> String {
        let suffix = format!("_{}", words(name).join("_"));
        let mut names = (1..).map(|count| {
            (self.name_with)(&format!("{suffix}_SEQ{}", if count > 1 { count.to_string() } else { String::new() }))
        });
        let sequence = names.find(|name| !self.sequences.contains(name)).unwrap_or_default();
        self.sequences.push(sequence.clone());
        sequence + ".nextval"
    }

    fn value(&mut self, place: &Place, depth: usize) -> String {
        let Place { facts, role, data_type, own, .. } = *place;
        let mut value = match own.filter(|_| role.refers) {
            Some(own) => own.into(),
            None => {
                let usual = match Kind::of(data_type) {
                    Kind::Text => self.text(place),
                    Kind::Number => self.number(place),
                    Kind::Boolean => own.unwrap_or("uniform(0, 1, random()) = 1").into(),
                    Kind::Moment => self.moment(place, own.unwrap_or(now(data_type))),
                    Kind::Document => own.map_or_else(|| self.document(facts, place.name, depth), String::from),
                };
                untidy(place, chosen(place, usual))
            }
        };
        value = with_strays(place, accompanying(place, value));
        if own.is_none() && Kind::of(data_type) == Kind::Moment {
            // As JSON would hold it, and so that it can be cast to a date and to a timestamp alike.
            let cast = match data_type {
                DataType::Date => "date",
                DataType::Time { .. } => "time",
                _ => "timestamp_ntz",
            };
            value = if value == now(data_type) { value } else { format!("{value}::{cast}") };
            value = format!("to_char({value}{})", facts.format.as_ref().map_or(String::new(), |it| format!(", {it}")));
        }
        with_nulls(place, value)
    }

    /// A number that counts up with the rows, if the place is a key. A repeated one comes up three times on average,
    /// in rows that are some minutes apart.
    fn key(&mut self, place: &Place, own: Option<String>) -> Option<String> {
        Some(match place.role.key {
            KeyRole::Repeated => {
                format!("ceil({} / 3) + uniform(0, 30, random())", own.unwrap_or_else(|| self.counter(place.name)))
            }
            KeyRole::Unique if place.own.is_none() => self.counter(place.name),
            _ => return None,
        })
    }

    fn number(&mut self, place: &Place) -> String {
        let Place { facts, name, role, data_type, own } = *place;
        let is_whole = data_type != DataType::Float && data_type.scale() == 0;
        let largest = facts.most(is_whole).filter(|&it| it < LARGEST_OWN);
        let is_wider =
            |largest: &f64| own.is_none() || crate::facts::largest_of(data_type).is_none_or(|it| it > *largest);
        let is_version =
            words(name).last().is_some_and(|it| is_listed(it, "VERSION REVISION SEQ SEQUENCE OFFSET LSN SCN"));
        let counts =
            facts.is_ordered && (is_version || facts.evidence <= Evidence::Faint) && facts.numbers().is_empty();
        // The feed's own counter would outgrow a narrow column.
        let wraps = largest.is_some() && own.is_some() && (is_identifier(name) || role.key != KeyRole::None);
        let key = self.key(place, own.filter(|_| !wraps).map(String::from));
        let key = key.or_else(|| (counts || wraps).then(|| self.counter(name)));
        if let Some(key) = key {
            return largest.map_or(key.clone(), |largest| format!("mod({key}, {})", largest.max(1.0) as i64));
        }
        let is_key = role.key == KeyRole::Unique || facts.is_joined;
        if let Some(drawn) = facts.sample.map(String::from).or_else(|| ranged(facts, is_whole).filter(|_| !is_key)) {
            return drawn;
        }
        let up_to = |most: f64| uniform(if is_whole { 1.0 } else { 0.01 }, most.min(largest.unwrap_or(most)), is_whole);
        match (own, largest.filter(is_wider)) {
            (Some(own), Some(largest)) => format!("iff(abs({own}) <= {}, {own}, {})", spell(largest), up_to(largest)),
            // Some names, such as RATE, are given a zero or less now and then.
            (Some(own), None) if facts.is_positive && !is_key => format!("iff({own} > 0, {own}, {})", up_to(1.0)),
            (Some(own), None) => own.into(),
            (None, _) if is_key || is_identifier(name) => up_to(INITIAL_ROWS.into()),
            (None, _) => up_to(if is_whole { 10.0 } else { 99.99 }),
        }
    }

    fn text(&mut self, place: &Place) -> String {
        let Place { facts, name, data_type, own, .. } = *place;
        let word = words(name).pop().unwrap_or("item".into()).to_lowercase();
        let has_word = |list| words(name).iter().any(|word| is_listed(word, list));
        let is_digits = (is_identifier(name) || facts.is_joined) && !has_word("UUID GUID TOKEN EMAIL");
        // The feed's own counter would outgrow a narrow column.
        let room = facts.longest.filter(|&longest| is_digits && longest < 6 && facts.choices.is_empty());
        let digits = own.filter(|_| is_digits && room.is_none()).map(|own| format!("zeroifnull(try_to_number({own}))"));
        let key = self.key(place, digits);
        if let (Some(room), true) = (room, key.is_some() || own.is_some() && is_identifier(name)) {
            return format!("to_char(mod({}, {}))", key.unwrap_or_else(|| self.counter(name)), 10_u32.pow(room));
        }
        let text = match (key, facts.sample, own) {
            (Some(key), ..) if is_digits => format!("to_char({key})"),
            (Some(key), ..) if has_word("EMAIL MAIL") => format!("'user' || ({key}) || '@example.com'"),
            (Some(key), ..) if has_word("UUID GUID") => format!("uuid_string('{NAMESPACE}', to_char({key}))"),
            (Some(key), ..) => format!("'{word} ' || ({key})"),
            (None, Some(sample), _) => sample.into(),
            (None, None, Some(own)) if facts.has_small_groups && place.role.key == KeyRole::None => {
                one_in(5, &format!("uniform(1, 200, random()) || ' ' || {own}"), own)
            }
            (None, None, Some(own)) => own.into(),
            (None, None, None) if is_digits => format!("uniform(1, {INITIAL_ROWS}, random())::string"),
            (None, None, None) => format!("'{word} ' || uniform(1, 10, random())"),
        };
        let is_fitted = |longest: u32| Some(&*text) == own && data_type == DataType::varchar(longest);
        let longest = facts.longest.filter(|&longest| longest < LONGEST_OWN && !is_fitted(longest));
        shortened(text, longest)
    }

    fn part(&mut self, slot: Slot, name: &str, depth: usize) -> String {
        self.parts += 1;
        if self.parts > MOST_PARTS || depth > DEEPEST {
            return "null".into();
        }
        let knowledge = self.knowledge;
        let found = self.fields.iter().find(|(field, _)| knowledge.root(*field) == knowledge.root(slot));
        let (facts, role) = (knowledge.of(slot), found.map(|(_, role)| (*role).clone()).unwrap_or_default());
        self.value(&Place { facts, name, role: &role, data_type: facts.natural_type(name), own: None }, depth)
    }

    fn document(&mut self, facts: &Facts, name: &str, depth: usize) -> String {
        let mut members = Vec::new();
        for (key, field) in &facts.fields {
            members.push(format!("{}, {}", literal(key), self.part(*field, &with_word_breaks(key), depth + 1)));
        }
        if let (Some(element), true) = (facts.element, members.is_empty()) {
            let keys = facts.key.map(|key| self.knowledge.of(key)).filter(|key| key.is_read);
            for position in 0..2 {
                let value = self.part(element, name, depth + 1);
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

/// Any will do, so that the same number gives the same UUID.
const NAMESPACE: &str = "00000000-0000-0000-0000-000000000000";

pub fn one_in(count: u32, seldom: &str, mostly: &str) -> String {
    format!("iff(uniform(1, {count}, random()) = 1, {seldom}, {mostly})")
}

fn now(data_type: DataType) -> &'static str {
    match data_type {
        DataType::Date => "current_date",
        DataType::Time { .. } => "current_time",
        _ => "current_timestamp::timestamp_ntz",
    }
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

fn shortened(text: String, longest: Option<u32>) -> String {
    longest.map_or(text.clone(), |longest| format!("left({text}, {longest})"))
}

/// Without the noise of binary fractions.
fn spell(number: f64) -> String {
    ((number * 1e6).round() / 1e6 + 0.0).to_string()
}

fn uniform(low: f64, high: f64, is_whole: bool) -> String {
    match is_whole {
        true => format!("uniform({}, {}, random())", low.min(high) as i64, high as i64),
        false => format!("uniform({:.2}, {}, random())", low.min(high), spell((high * 100.0).floor() / 100.0)),
    }
}

/// Numbers on both sides of those that it is ranked against.
fn ranged(facts: &Facts, is_whole: bool) -> Option<String> {
    let (low, high) = facts.thresholds.iter().fold((0.0_f64, 0.0_f64), |(low, high), &it| (low.min(it), high.max(it)));
    if low == 0.0 && high <= if is_whole { 1.0 } else { 0.0 } {
        return None;
    }
    let most = facts.most(is_whole).unwrap_or(1e15);
    let low = if facts.is_positive { if is_whole { 1.0 } else { 0.01 } } else { (low * 2.0).max(-most) };
    Some(uniform(low, (high.max(-low) * 2.0).ceil().min(most), is_whole))
}

/// Whether the place can hold a literal, or a bound that follows the clock.
fn fits(Place { facts, data_type, .. }: &Place, value: &str) -> bool {
    let number = value.parse::<f64>().ok();
    match Kind::of(*data_type) {
        Kind::Text => facts.longest.is_none_or(|longest| value.trim_matches('\'').chars().count() <= longest as usize),
        Kind::Number => number.is_some_and(|it| {
            (it > 0.0 || !facts.is_positive)
                && it.abs() <= facts.most(true).unwrap_or(f64::MAX)
                && facts.sample.is_none()
        }),
        Kind::Moment if matches!(data_type, DataType::Time { .. }) => value.contains(':') && !value.contains('-'),
        Kind::Moment => value.contains("current_") || is_date(value.trim_matches('\'')),
        Kind::Boolean | Kind::Document => false,
    }
}

/// Mostly the literals that the value is tested for, and now and then one that it is ranked against or must not be.
fn chosen(place: &Place, mut usual: String) -> String {
    let Place { facts, role, data_type, .. } = *place;
    let kind = Kind::of(data_type);
    let typed =
        |value: &String| if kind == Kind::Text && !value.starts_with('\'') { literal(value) } else { value.clone() };
    let decode = |values: &[String], count: usize, usual: &str| {
        let cases = values.iter().enumerate().map(|(index, value)| format!("{}, {value}, ", index + 1));
        format!("decode(uniform(1, {count}, random()), {}{usual})", String::from_iter(cases))
    };
    // A second row with the same value would replace the first, or tie with it.
    let must_differ = role.key == KeyRole::Unique || facts.is_ordered && kind == Kind::Moment && !role.is_grouped;
    let mut rare = facts.rare.clone();
    if kind == Kind::Number && !facts.is_joined {
        let below = facts.thresholds.iter().copied().reduce(f64::min).filter(|&it| it <= 1.0).map(|it| it - 1.0);
        rare.extend(facts.thresholds.iter().copied().chain(below).map(spell));
    }
    let rare = Vec::from_iter(rare.iter().filter(|it| fits(place, it) && !facts.choices.contains(it)).map(typed));
    if !rare.is_empty() && !must_differ {
        usual = decode(&rare, (3 * rare.len()).max(10), &usual);
    }
    match &Vec::from_iter(facts.choices.iter().filter(|it| fits(place, it)).map(typed))[..] {
        [] => usual,
        [only] => format!("iff(uniform(1, 4, random()) > 1, {only}, {usual})"),
        choices => decode(choices, choices.len() + choices.len().div_ceil(4), &usual),
    }
}

/// Now and then in another case or with padding, where the script evens that out. Each form draws the text once.
fn untidy(&Place { facts, role, data_type, .. }: &Place, mut text: String) -> String {
    if Kind::of(data_type) != Kind::Text || role.key == KeyRole::Unique || facts.sample.is_some() {
        return text;
    }
    if facts.is_folded {
        text = format!("translate({text}, 'aeiouAEIOU', {})", one_in(10, "'AEIOUaeiou'", "'aeiouAEIOU'"));
    }
    if facts.is_trimmed && facts.longest.is_none_or(|longest| longest >= LONGEST_OWN + 2) {
        let padding = one_in(10, "' '", "''");
        text = format!("concat({padding}, {text}, {padding})");
    }
    text
}

/// The rest of a key of several columns. It has one value for a quarter of the leading keys, whose rows then repeat it.
fn accompanying(place: &Place, value: String) -> String {
    let Place { facts, role, name, data_type, .. } = *place;
    let KeyRole::Accompanies(leader) = &role.key else { return value };
    let tested = facts.choices.iter().find(|it| fits(place, it) && !role.refers).cloned();
    let fixed = match Kind::of(data_type) {
        _ if facts.is_ordered || facts.sample.is_some() => return value,
        Kind::Text => tested.unwrap_or("'1'".into()),
        Kind::Number if is_whole(name) || facts.largest.is_none_or(|it| it >= 1.0) => tested.unwrap_or("1".into()),
        Kind::Boolean => "true".into(),
        Kind::Moment if !role.refers && !matches!(data_type, DataType::Time { .. }) => {
            format!("date_trunc({}, current_timestamp)", if leader.is_some() { "hour" } else { "minute" })
        }
        _ => return value,
    };
    match leader {
        Some(leader) => format!("iff(mod(hash({}), 4) = 0, {fixed}, {value})", spelling::spell(leader)),
        None => one_in(2, &fixed, &value),
    }
}

/// Keys count up from one, so their negatives match nothing, and stay as unique as they were.
fn with_strays(place: &Place, value: String) -> String {
    let sign = match place.role.matches {
        Matches::All => return value,
        // By the key, so that some rows of the other table are never referred to.
        Matches::Most if let Some(own) = place.own.filter(|_| place.facts.choices.is_empty()) => {
            format!("mod(hash({own}), 10) = 0")
        }
        Matches::Most | Matches::MostOfFew => "uniform(1, 10, random()) = 1".into(),
        Matches::Few => format!("mod(hash({}), 3) <> 0", place.own.unwrap_or("random()")),
    };
    match Kind::of(place.data_type) {
        Kind::Number if !place.facts.is_positive => format!("iff({sign}, -1, 1) * {}", bracketed(value)),
        Kind::Text => shortened(
            format!("iff({sign}, '-', '') || {}", bracketed(value)),
            place.facts.longest.filter(|&it| it < LONGEST_OWN),
        ),
        _ => value,
    }
}

fn bracketed(value: String) -> String {
    if value.contains(" + ") { format!("({value})") } else { value }
}

fn with_nulls(Place { facts, role, .. }: &Place, value: String) -> String {
    match role.may_be_null && role.key != KeyRole::Unique {
        true => one_in(if facts.is_wanted_null && !facts.is_joined { 3 } else { 10 }, "null", &value),
        false => value,
    }
}
