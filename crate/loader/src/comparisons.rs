//! Learns from a test which values would pass it, and which would not.

use lagline_engine::DataType;
use lagline_syntax::ast::{self, Expr};

use crate::clock::DAY;
use crate::facts::{Evidence, Kind, add};
use crate::relation::{Scope, Term};
use crate::spelling::literal;
use crate::walker::{Join, Walker};
use crate::written::{is_date, text_of};

impl Walker<'_> {
    pub fn test(&mut self, written: &Expr, scope: &Scope) {
        match written {
            Expr::IsNull(tested) | Expr::IsNotNull(tested) => {
                let slot = self.expression(tested, scope).slot;
                let facts = self.knowledge.edit(slot);
                facts.is_tested_for_null = true;
                facts.is_wanted_null |= matches!(written, Expr::IsNull(_));
            }
            Expr::IsTrue(tested) | Expr::IsNotTrue(tested) | Expr::IsFalse(tested) | Expr::IsNotFalse(tested) => {
                self.condition(tested, scope);
            }
            Expr::IsDistinctFrom(left, right) | Expr::AllOp { left, right, .. } => {
                let (left, right) = (self.expression(left, scope), self.expression(right, scope));
                self.differ(&left, &right);
            }
            Expr::IsNotDistinctFrom(left, right) | Expr::AnyOp { left, right, .. } => {
                let left = self.expression(left, scope);
                self.equate_with(&left, right, scope);
            }
            Expr::Between { expr, low, high, .. } => {
                let [tested, low, high] = [expr, low, high].map(|operand| self.expression(operand, scope));
                self.rank(&low, &tested);
                self.rank(&tested, &high);
            }
            Expr::In { expr, target, negated, .. } => {
                let tested = self.expression(expr, scope);
                match target {
                    ast::InTarget::List(list) => {
                        for item in list {
                            let item = self.expression(item, scope);
                            if *negated { self.differ(&tested, &item) } else { self.equate(&tested, &item) }
                        }
                    }
                    ast::InTarget::Subquery(query) => {
                        let column = self.first_column(query, scope);
                        self.equate(&tested, &column);
                    }
                    _ => {}
                }
            }
            Expr::Like { expr, pattern, negated, .. } | Expr::ILike { expr, pattern, negated, .. } => {
                let tested = self.expression(expr, scope);
                let patterns =
                    if let Expr::Tuple(list) = &**pattern { &list[..] } else { std::slice::from_ref(&**pattern) };
                for pattern in patterns {
                    self.expression(pattern, scope);
                    text_of(pattern).iter().for_each(|text| self.find_text(&tested, &text.replace('%', ""), *negated));
                }
            }
            Expr::RLike { expr, pattern, .. } => _ = self.all(&[expr, pattern], Kind::Boolean, scope),
            Expr::Exists { subquery, .. } => _ = self.query(subquery, scope),
            _ => {}
        }
    }

    /// The two are of one kind.
    pub fn compare(&mut self, left: &Term, right: &Term) {
        for (one, other) in [(left, right), (right, left)] {
            let year = other.literal.as_ref().and_then(|year| year.parse().ok()).filter(|it| (1900..2100).contains(it));
            if let (Some(moment), Some::<i32>(year)) = (self.knowledge.of(one.slot).year_of, year) {
                let facts = self.knowledge.edit(moment);
                [year, year + 1].iter().for_each(|year| add(&mut facts.dates, format!("'{year}-01-01'")));
                facts.has_ceiling = true;
            } else {
                self.knowledge.edit(one.slot).is_compared = true;
            }
            if matches!(one.data_type, Some(DataType::Time { .. })) {
                self.knowledge.edit(one.slot).reach(-DAY, -1.0);
            }
            if let Some(clock) = &other.clock {
                self.knowledge.learn(one.slot, Kind::Moment, Evidence::Use);
                let facts = self.knowledge.edit(one.slot);
                facts.reach(clock.minutes - clock.rounding - one.rounding, clock.minutes);
                // A bound that is not rounded has moved on by the time that anything is compared with it.
                if clock.rounding > 0.0 {
                    facts.sprinkle(&clock.sql);
                }
            }
            let facts = self.knowledge.of(other.slot);
            match &other.literal {
                Some(_) if one.data_type.is_some_and(|cast| cast.is_temporal()) => {}
                // Digits in quotes are converted if need be, but no other text is.
                Some(text) if facts.kind == Kind::Text && text.trim_matches('\'').parse::<f64>().is_err() => {
                    let evidence = if text == "''" { Evidence::DeclaredText } else { Evidence::Use };
                    self.knowledge.learn(one.slot, Kind::Text, evidence);
                    self.knowledge.edit(one.slot).is_spelled |= text == "''" && one.data_type.is_none();
                }
                Some(_) => self.knowledge.learn(one.slot, facts.kind, facts.evidence),
                None => {}
            }
        }
        if is_variable(left) && is_variable(right) {
            self.alike.push((left.slot, right.slot));
        }
    }

    pub fn equate(&mut self, left: &Term, right: &Term) {
        self.compare(left, right);
        if is_variable(left) && is_variable(right) {
            let (needs_unique, is_excluding) = (self.context.needs_unique, self.context.is_excluding);
            self.joins.push(Join { sides: [left.clone(), right.clone()], needs_unique, is_excluding });
        }
        for (one, other) in [(left, right), (right, left)] {
            other.literal.iter().for_each(|literal| self.knowledge.edit(one.slot).choose(literal));
        }
    }

    pub fn equate_with(&mut self, left: &Term, right: &Expr, scope: &Scope) {
        let right = self.expression(right, scope);
        self.equate(left, &right);
    }

    /// The two are tested for being unequal.
    pub fn differ(&mut self, left: &Term, right: &Term) {
        self.compare(left, right);
        for (one, other) in [(left, right), (right, left)] {
            other.literal.iter().for_each(|literal| self.knowledge.edit(one.slot).sprinkle(literal));
        }
    }

    pub fn rank(&mut self, lower: &Term, upper: &Term) {
        self.compare(lower, upper);
        self.rankings.push((lower.slot, upper.slot));
        for (ranked, bound, is_ceiling) in [(lower, upper, true), (upper, lower, false)] {
            let is_moment = self.knowledge.of(bound.slot).kind == Kind::Moment;
            let facts = self.knowledge.edit(ranked.slot);
            facts.is_ranked |= is_variable(bound);
            let Some(literal) = &bound.literal else { continue };
            match literal.parse() {
                Ok(number) => facts.rank_against(number),
                // A feed's own text is in lower case, so it sorts after most bounds.
                Err(_) => [literal, "'0'"].iter().for_each(|text| facts.sprinkle(text)),
            }
            if is_moment && is_date(literal.trim_start_matches('\'')) {
                add(&mut facts.dates, literal.clone());
                facts.has_ceiling |= is_ceiling;
            }
        }
    }

    /// The value is searched for this text.
    pub fn find_text(&mut self, tested: &Term, text: &str, is_unwanted: bool) {
        self.knowledge.learn(tested.slot, Kind::Text, Evidence::Use);
        let facts = self.knowledge.edit(tested.slot);
        match is_unwanted {
            _ if !text.contains(char::is_alphanumeric) => {}
            true => facts.sprinkle(&literal(text)),
            false => facts.choose(&literal(text)),
        }
    }
}

fn is_variable(term: &Term) -> bool {
    term.literal.is_none() && term.clock.is_none()
}
