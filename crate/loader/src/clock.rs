//! Recognises moments that follow the clock, such as `DATEADD(day, -7, CURRENT_DATE)`.

use lagline_syntax::ast::{self, BinaryOperator as Operator, Expr};

use crate::facts::is_listed;
use crate::written::{arguments, dotted, last_part, text_of};

/// In minutes, as every duration in this crate is.
pub const DAY: f64 = 1440.0;
const DEEPEST: usize = 6;

/// Each unit under the name that we write, with its other spellings and its greatest length.
const UNITS: [(&str, &str, f64); 8] = [
    ("second", "SECOND SEC S", 1.0 / 60.0),
    ("minute", "MINUTE MIN MI M", 1.0),
    ("hour", "HOUR HR HH H", 60.0),
    ("day", "DAY DAYOFMONTH DD D", DAY),
    ("week", "WEEK WK W", 7.0 * DAY),
    ("month", "MONTH MON MM", 31.0 * DAY),
    ("quarter", "QUARTER QTR Q", 92.0 * DAY),
    ("year", "YEAR YR YYYY YY Y", 366.0 * DAY),
];

/// The parts of a moment, each with the time in which all its values come up.
const PARTS: [(&str, f64); 6] = [
    ("YEAR YEAROFWEEK YEAROFWEEKISO", 500.0 * DAY),
    ("QUARTER MONTH WEEK WEEKISO WEEKOFYEAR DAYOFYEAR DOY MONTHNAME", 366.0 * DAY),
    ("DAY DAYOFMONTH", 31.0 * DAY),
    ("DAYOFWEEK DAYOFWEEKISO DOW DAYNAME", 7.0 * DAY),
    ("HOUR", DAY),
    ("MINUTE SECOND", 60.0),
];

pub struct Relative {
    pub sql: String,
    /// From the present to the latest that it can be.
    pub minutes: f64,
    /// How much earlier it can be, for being rounded down.
    pub rounding: f64,
}

/// A date part's plain name, and its length.
pub fn unit(written: &str) -> Option<(&'static str, f64)> {
    let upper = written.to_uppercase();
    let spellings = [&*upper, upper.strip_suffix('S').unwrap_or(&upper)];
    let (name, _, minutes) = UNITS.iter().find(|(_, list, _)| spellings.iter().any(|it| is_listed(it, list)))?;
    Some((name, *minutes))
}

/// Zero for a name that is no part of a moment.
pub fn period_of(part: &str) -> f64 {
    let name = unit(part).map_or(part, |(name, _)| name).to_uppercase();
    PARTS.iter().find(|(names, _)| is_listed(&name, names)).map_or(0.0, |(_, period)| *period)
}

/// Whether the function gives a part of a moment as a number.
pub fn gives_part(function: &str) -> bool {
    function == "DATE_PART" || PARTS.iter().any(|(names, _)| is_listed(function, names)) && !function.ends_with("NAME")
}

/// The count and the unit of `INTERVAL '2 days'`.
pub fn interval(written: &Expr) -> Option<(f64, (&'static str, f64))> {
    let Expr::Interval(interval) = written else { return None };
    let mut words = text_of(&interval.value)?.split_whitespace();
    let (count, field) = (words.next()?.parse().ok()?, interval.leading_field.as_ref().map(ToString::to_string));
    Some((count, unit(words.next().or(field.as_deref())?)?))
}

pub fn relative(written: &Expr) -> Option<Relative> {
    within(DEEPEST, written)
}

fn within(depth: usize, written: &Expr) -> Option<Relative> {
    let inner = |written| within(depth.checked_sub(1)?, written);
    match written {
        Expr::Identifier(_) => now(&dotted(written)?.concat()),
        Expr::Nested(moment) => inner(moment),
        Expr::Cast { expr, data_type: ast::DataType::Date, .. } => Some(inner(expr)?.rounded(unit("day")?)),
        Expr::Cast { expr, data_type, .. } => {
            inner(expr).filter(|_| lagline_planner::resolve_type(data_type).is_ok_and(|it| it.name().contains("STAMP")))
        }
        Expr::BinaryOp { left, op: op @ (Operator::Plus | Operator::Minus), right } => {
            let (count, unit) = interval(right).or_else(|| Some((number(right)?, unit("day")?)))?;
            Some(inner(left)?.moved(if *op == Operator::Minus { -count } else { count }, unit))
        }
        Expr::Function(call) => {
            let name = last_part(&call.name)?;
            let ast::FunctionArguments::List(list) = &call.args else { return now(&name) };
            let part = |written| unit(&text_of(written).map(String::from).or_else(|| dotted(written)?.pop())?);
            match (&*name, &Vec::from_iter(arguments(&list.args).into_iter().map(|(_, value)| value))[..]) {
                ("DATEADD" | "TIMEADD" | "TIMESTAMPADD", [unit, count, moment]) => {
                    Some(inner(moment)?.moved(number(count)?, part(unit)?))
                }
                ("ADD_MONTHS", [moment, count]) => Some(inner(moment)?.moved(number(count)?, unit("month")?)),
                ("DATE_TRUNC", [unit, moment]) => Some(inner(moment)?.rounded(part(unit)?)),
                ("DATE" | "TO_DATE", [moment]) => Some(inner(moment)?.rounded(unit("day")?)),
                ("CONVERT_TIMEZONE" | "TO_TIMESTAMP" | "TO_TIMESTAMP_NTZ", [.., moment]) => inner(moment),
                ("LAST_DAY", [moment]) => {
                    let Relative { sql, minutes, .. } = inner(moment)?;
                    Some(Relative {
                        sql: format!("last_day({sql})"),
                        minutes: minutes + 31.0 * DAY,
                        rounding: 32.0 * DAY,
                    })
                }
                _ => now(&name),
            }
        }
        _ => None,
    }
}

fn now(name: &str) -> Option<Relative> {
    if name == "CURRENT_DATE" {
        return Some(Relative { sql: "current_date".into(), minutes: 0.0, rounding: DAY });
    }
    let is_clock = is_listed(name, "CURRENT_TIMESTAMP LOCALTIMESTAMP SYSDATE SYSTIMESTAMP GETDATE");
    is_clock.then(|| Relative { sql: "current_timestamp".into(), minutes: 0.0, rounding: 0.0 })
}

fn number(written: &Expr) -> Option<f64> {
    match written {
        Expr::Value(ast::ValueWithSpan { value: ast::Value::Number(digits, _), .. }) => digits.parse().ok(),
        Expr::UnaryOp { op: ast::UnaryOperator::Minus, expr } => Some(-number(expr)?),
        _ => text_of(written)?.parse().ok(),
    }
}

impl Relative {
    fn moved(self, count: f64, (name, length): (&str, f64)) -> Relative {
        let sql = format!("dateadd({name}, {}, {})", count as i64, self.sql);
        Relative { sql, minutes: self.minutes + count * length, ..self }
    }

    fn rounded(self, (name, length): (&str, f64)) -> Relative {
        Relative { sql: format!("date_trunc({name}, {})", self.sql), rounding: self.rounding.max(length), ..self }
    }
}
