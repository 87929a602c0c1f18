//! What is known about each value. Values that flow into one another are merged, and then share their facts.

use lagline_engine::DataType;

use crate::account::{is_identifier, words};

const MOST_CHOICES: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub struct Slot(usize);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Text,
    Number,
    Boolean,
    /// A date, a time or both.
    Moment,
    Document,
}

/// Why a value is taken to be of a kind. A later one outweighs an earlier.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Evidence {
    #[default]
    Nothing,
    /// It stands where nearly anything would be converted, as in `a || b` or `a - b`.
    Faint,
    Name,
    /// It meets a VARCHAR column, which may yet hold numbers or dates.
    DeclaredText,
    Cast,
    Declared,
    Use,
}

#[derive(Clone, Default)]
pub struct Facts {
    pub kind: Kind,
    pub evidence: Evidence,
    /// The type of a column that it meets, or that a function demands.
    pub exact: Option<DataType>,
    /// It goes to something that takes only text, such as TRY_CAST or PARSE_JSON.
    pub is_spelled: bool,
    /// The format that it is spelled in, as SQL.
    pub format: Option<String>,
    /// It goes to a function that takes only a VARIANT.
    pub is_variant: bool,
    /// SQL for values that suit the function that it goes to.
    pub sample: Option<&'static str>,
    /// The literals that it is tested for, as SQL.
    pub choices: Vec<String>,
    /// What it is tested not to be, and the moments and texts that it is ranked against, as SQL.
    pub rare: Vec<String>,
    /// The numbers that it is ranked against.
    pub thresholds: Vec<f64>,
    /// The dates that it is ranked against, as SQL, and whether it must be below any of them.
    pub dates: Vec<String>,
    pub has_ceiling: bool,
    /// The earliest and the latest that it is compared with, in minutes from the present.
    pub around: Option<(f64, f64)>,
    /// How many minutes back the first rows should go, for a query that sets days or gaps side by side.
    pub history: f64,
    /// By up to how many minutes it should come before another moment.
    pub lead: f64,
    /// The most that the columns that it goes to can hold.
    pub longest: Option<u32>,
    pub largest: Option<f64>,
    /// It is grouped by in a query with HAVING, which small groups may fail.
    pub has_small_groups: bool,
    pub is_compared: bool,
    /// It is ranked against another column.
    pub is_ranked: bool,
    /// It decides the order of a window or the like.
    pub is_ordered: bool,
    /// The script evens out its case, or its padding.
    pub is_folded: bool,
    pub is_trimmed: bool,
    /// It is a divisor, or has its root taken.
    pub is_positive: bool,
    /// By IS NULL; by that or by IS NOT NULL; and by COALESCE or the like.
    pub is_wanted_null: bool,
    pub is_tested_for_null: bool,
    pub has_fallback: bool,
    /// It goes to a NOT NULL column.
    pub is_required: bool,
    /// A MERGE updates its target with it.
    pub is_updated: bool,
    pub is_joined: bool,
    pub is_read: bool,
    /// The moment whose year it is.
    pub year_of: Option<Slot>,
    pub fields: Vec<(String, Slot)>,
    pub element: Option<Slot>,
    /// FLATTEN's KEY, which shows that the elements are those of an object.
    pub key: Option<Slot>,
}

/// A union-find over facts.
#[derive(Default)]
pub struct Knowledge {
    parents: Vec<usize>,
    facts: Vec<Facts>,
}

/// A name's last telling word decides, so `ORDER_DATE` is a moment and `DATE_ID` a number.
const WORDS: [(Kind, &str); 5] = [
    (Kind::Number, WHOLE_WORDS),
    (
        Kind::Number,
        "AMOUNT AMT PRICE TOTAL COST REVENUE SALES BALANCE SPEND FARE FEE TAX DISCOUNT RATE RATIO PERCENT PCT SCORE \
         SALARY TEMPERATURE HUMIDITY LAT LATITUDE LON LNG LONGITUDE WEIGHT DISTANCE USD PROFIT MARGIN",
    ),
    (Kind::Moment, "AT TS TIME TIMESTAMP DATETIME DATE DT DOB CREATED UPDATED MODIFIED SYNCED"),
    (Kind::Boolean, "FLAG ACTIVE DELETED ENABLED"),
    (Kind::Text, "NAME CODE TYPE STATUS EMAIL PHONE CATEGORY DESCRIPTION UUID GUID CITY COUNTRY REGION URL"),
];
const WHOLE_WORDS: &str = "ID KEY SK QUANTITY QTY COUNT CNT UNITS NUM NUMBER AGE YEAR RATING VERSION SEQ CENTS MS \
    SECONDS MINUTES DAYS DURATION BYTES STOCK";

pub fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn kind_by_name(name: &str) -> Option<Kind> {
    let words = words(name);
    if words.len() > 1 && is_listed(&words[0], "IS HAS") {
        return Some(Kind::Boolean);
    }
    if is_whole(name) {
        return Some(Kind::Number);
    }
    words.iter().rev().find_map(|word| WORDS.iter().find(|(_, list)| is_listed(word, list))).map(|(kind, _)| *kind)
}

pub fn is_whole(name: &str) -> bool {
    let last = words(name).pop().unwrap_or_default();
    is_listed(&last, WHOLE_WORDS) || is_identifier(name) && !last.ends_with("UID")
}

impl Kind {
    pub fn of(data_type: DataType) -> Kind {
        match data_type {
            DataType::Boolean => Kind::Boolean,
            _ if data_type.is_numeric() => Kind::Number,
            _ if data_type.is_temporal() => Kind::Moment,
            _ if data_type.is_semi_structured() => Kind::Document,
            _ => Kind::Text,
        }
    }
}

impl Facts {
    /// The type of a column of this name that holds such values.
    pub fn data_type(&self, name: &str) -> DataType {
        match (self.is_spelled, self.is_variant) {
            (true, _) => self.type_of_kind(Kind::Text, name),
            (false, true) => DataType::Variant,
            (false, false) => self.natural_type(name),
        }
    }

    /// The type of the values, before any are spelled as text or held in a VARIANT.
    pub fn natural_type(&self, name: &str) -> DataType {
        self.type_of_kind(self.kind, name)
    }

    fn type_of_kind(&self, kind: Kind, name: &str) -> DataType {
        if let Some(exact) = self.exact.filter(|&exact| Kind::of(exact) == kind) {
            return exact;
        }
        let is_whole =
            is_whole(name) || self.is_joined || !self.choices.is_empty() && !self.choices.concat().contains('.');
        match kind {
            Kind::Text => DataType::VARCHAR,
            Kind::Number if is_whole => DataType::INTEGER,
            Kind::Number => DataType::number(12, 2),
            Kind::Boolean => DataType::Boolean,
            Kind::Moment if words(name).last().is_some_and(|last| is_listed(last, "DATE DAY DOB")) => DataType::Date,
            Kind::Moment => DataType::TIMESTAMP_NTZ,
            Kind::Document => DataType::Variant,
        }
    }

    pub fn choose(&mut self, literal: &str) {
        add(&mut self.choices, literal.into());
    }

    pub fn sprinkle(&mut self, value: &str) {
        add(&mut self.rare, value.into());
    }

    pub fn rank_against(&mut self, threshold: f64) {
        if threshold.abs() < 1e15 {
            add(&mut self.thresholds, threshold);
        }
    }

    /// All the numbers that it is compared with.
    pub fn numbers(&self) -> Vec<f64> {
        let literals = self.choices.iter().chain(&self.rare).filter_map(|literal| literal.parse().ok());
        literals.chain(self.thresholds.iter().copied()).collect()
    }

    pub fn reach(&mut self, early: f64, late: f64) {
        let (earliest, latest) = self.around.unwrap_or((early, late));
        self.around = Some((earliest.min(early), latest.max(late)));
    }

    pub fn limit_length(&mut self, longest: Option<u32>) {
        self.longest = self.longest.into_iter().chain(longest).min();
    }

    pub fn limit_size(&mut self, largest: Option<f64>) {
        self.largest = self.largest.into_iter().chain(largest).reduce(f64::min);
    }

    /// The largest number that fits, as a number and as text.
    pub fn most(&self, is_whole: bool) -> Option<f64> {
        let digits = self.longest.filter(|&it| it < 15).map(|it| it.saturating_sub(if is_whole { 0 } else { 3 }));
        let spelled = digits.map(|digits| ((10_i64.pow(digits) - 1) as f64).max(0.9));
        self.largest.into_iter().chain(spelled).reduce(f64::min)
    }

    pub fn fit(&mut self, data_type: DataType) {
        self.limit_length(if let DataType::Varchar { length, .. } = data_type { Some(length) } else { None });
        self.limit_size(largest_of(data_type));
    }

    /// dbt wraps every part of a surrogate key in COALESCE, which says nothing of an id.
    pub fn may_be_null(&self, name: &str) -> bool {
        self.is_tested_for_null || self.has_fallback && !self.is_required && !is_identifier(name)
    }

    /// Takes in all but the kind and the parts of another value's facts.
    fn absorb(&mut self, other: &Facts) {
        other.choices.iter().for_each(|choice| self.choose(choice));
        other.rare.iter().for_each(|value| self.sprinkle(value));
        other.thresholds.iter().for_each(|&threshold| self.rank_against(threshold));
        other.dates.iter().for_each(|date| add(&mut self.dates, date.clone()));
        other.around.iter().for_each(|&(early, late)| self.reach(early, late));
        self.limit_length(other.longest);
        self.limit_size(other.largest);
        self.exact = self.exact.or(other.exact);
        self.format = self.format.take().or(other.format.clone());
        self.sample = self.sample.or(other.sample);
        self.history = self.history.max(other.history);
        self.lead = self.lead.max(other.lead);
        self.is_spelled |= other.is_spelled;
        self.is_variant |= other.is_variant;
        self.has_ceiling |= other.has_ceiling;
        self.has_small_groups |= other.has_small_groups;
        self.is_compared |= other.is_compared;
        self.is_ranked |= other.is_ranked;
        self.is_ordered |= other.is_ordered;
        self.is_folded |= other.is_folded;
        self.is_trimmed |= other.is_trimmed;
        self.is_positive |= other.is_positive;
        self.is_wanted_null |= other.is_wanted_null;
        self.is_tested_for_null |= other.is_tested_for_null;
        self.has_fallback |= other.has_fallback;
        self.is_required |= other.is_required;
        self.is_updated |= other.is_updated;
        self.is_joined |= other.is_joined;
        self.is_read |= other.is_read;
    }
}

pub fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_CHOICES && !list.contains(&item) {
        list.push(item);
    }
}

/// It leaves room for rounding up.
pub fn largest_of(data_type: DataType) -> Option<f64> {
    let DataType::Number { .. } = data_type else { return None };
    Some(((10_i64.pow(data_type.whole_digits().min(15).into()) - 1) as f64).max(0.9))
}

impl Knowledge {
    pub fn fresh(&mut self) -> Slot {
        self.parents.push(self.facts.len());
        self.facts.push(Facts::default());
        Slot(self.facts.len() - 1)
    }

    pub fn named(&mut self, name: &str) -> Slot {
        let slot = self.fresh();
        self.learn_name(slot, name);
        slot
    }

    /// The same for all slots that have been merged.
    pub fn root(&self, Slot(mut index): Slot) -> Slot {
        while self.parents[index] != index {
            index = self.parents[index];
        }
        Slot(index)
    }

    pub fn of(&self, slot: Slot) -> &Facts {
        &self.facts[self.root(slot).0]
    }

    pub fn edit(&mut self, slot: Slot) -> &mut Facts {
        let root = self.root(slot);
        &mut self.facts[root.0]
    }

    pub fn learn(&mut self, slot: Slot, kind: Kind, evidence: Evidence) {
        let facts = self.edit(slot);
        // Nothing but a document has paths, whatever else it is used as.
        if evidence > facts.evidence || kind == Kind::Document && evidence == Evidence::Use {
            (facts.kind, facts.evidence) = (kind, evidence);
        }
    }

    pub fn learn_name(&mut self, slot: Slot, name: &str) {
        if let Some(kind) = kind_by_name(name) {
            self.learn(slot, kind, Evidence::Name);
        }
    }

    pub fn learn_type(&mut self, slot: Slot, data_type: DataType) {
        let kind = Kind::of(data_type);
        let is_loose = matches!(kind, Kind::Text | Kind::Document);
        self.learn(slot, kind, if is_loose { Evidence::DeclaredText } else { Evidence::Declared });
        self.edit(slot).exact.get_or_insert(data_type);
        self.edit(slot).fit(data_type);
    }

    pub fn field(&mut self, slot: Slot, name: &str) -> Slot {
        self.learn(slot, Kind::Document, Evidence::Use);
        if let Some((_, field)) = self.of(slot).fields.iter().find(|(known, _)| known == name) {
            return *field;
        }
        let field = self.named(&with_word_breaks(name));
        self.edit(slot).fields.push((name.into(), field));
        field
    }

    pub fn element(&mut self, slot: Slot) -> Slot {
        self.learn(slot, Kind::Document, Evidence::Use);
        let element = self.of(slot).element.unwrap_or_else(|| self.fresh());
        *self.edit(slot).element.insert(element)
    }

    pub fn merge(&mut self, one: Slot, other: Slot) {
        let mut pairs = vec![(one, other)];
        while let Some((one, other)) = pairs.pop() {
            // The older slot stays the root, which keeps the chains short.
            let (one, other) = (self.root(one).0, self.root(other).0);
            let (kept, gone) = (one.min(other), one.max(other));
            if kept == gone {
                continue;
            }
            self.parents[gone] = kept;
            let gone = self.facts[gone].clone();
            self.learn(Slot(kept), gone.kind, gone.evidence);
            let facts = &mut self.facts[kept];
            facts.absorb(&gone);
            for (own, theirs) in [(&mut facts.element, gone.element), (&mut facts.key, gone.key)] {
                pairs.extend(own.zip(theirs));
                *own = own.or(theirs);
            }
            for (name, theirs) in gone.fields {
                match facts.fields.iter().find(|(own, _)| *own == name) {
                    Some((_, own)) => pairs.push((*own, theirs)),
                    None => facts.fields.push((name, theirs)),
                }
            }
        }
    }
}

/// `createdAt` as `created_At`.
pub fn with_word_breaks(name: &str) -> String {
    let mut broken = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && broken.ends_with(|last: char| last.is_ascii_lowercase()) {
            broken.push('_');
        }
        broken.push(letter);
    }
    broken
}
