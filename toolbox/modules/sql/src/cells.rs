//! Reads a column as numbers or dates, however they are spelled. What could be read in two ways is not guessed.

use crate::table::{Table, text};
use command::{Failure, Result, fail};
use jiff::civil::{Date, Time};
use rusqlite::types::Value as Cell;

const MISSING: [&str; 8] = ["", "-", "–", "—", "n/a", "na", "#n/a", "null"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// What the caller knows of the spelling.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    pub decimal: Option<char>,
    pub is_day_first: Option<bool>,
}

pub enum Reading {
    Numbers(Vec<Cell>),
    /// In ISO 8601, so that they sort.
    Dates(Vec<Cell>),
    /// With the reason why it is not numbers.
    Text(String),
}

fn is_missing(cell: &Cell) -> bool {
    MISSING.iter().any(|missing| text(cell).trim().eq_ignore_ascii_case(missing))
}

/// A number and its unit, with this decimal mark.
fn number(text: &str, decimal: char) -> Option<(Cell, String)> {
    let text = text.trim().replace('−', "-");
    let (start, end) =
        (text.find(|letter: char| letter.is_ascii_digit())?, text.rfind(|letter: char| letter.is_ascii_digit())? + 1);
    let start = start - usize::from(text[..start].ends_with(decimal));
    let (before, digits, after) = (&text[..start], &text[start..end], &text[end..]);
    let is_negative = before.contains('-') || after.ends_with('-') || (before.contains('(') && after.contains(')'));
    let [before, after] =
        [before, after].map(|side| side.replace(|letter: char| letter.is_whitespace() || "+-()".contains(letter), ""));
    let is_currency = !before.contains(char::is_alphanumeric)
        || before.ends_with('$')
        || text.starts_with(&format!("{before} ")) && before.len() == 3 && before == before.to_uppercase();
    let (digits, power) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
    let (whole, fraction) =
        digits.split_once(decimal).map_or((digits, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<_> = whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len()) && last.len() == 3 && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        }
        _ => true,
    };
    // A leading zero marks a code, such as a postcode.
    if !is_currency || !is_grouped || after.chars().count() > 8 || (whole.len() > 1 && whole.starts_with('0')) {
        return None;
    }
    let whole = format!("{}{}", if is_negative { "-" } else { "" }, groups.concat());
    let cell = match fraction {
        None if power.is_empty() => Cell::Integer(whole.parse().ok()?),
        _ => Cell::Real(format!("{whole}.{}{power}", fraction.unwrap_or("0")).parse().ok()?),
    };
    Some((cell, before + &after))
}

fn month(word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(&word)).map(|at| at as i8 + 1)
}

fn date(text: &str, is_day_first: bool) -> Option<Cell> {
    let text = text.trim();
    if let Ok(instant) = text.parse::<jiff::Timestamp>() {
        return Some(Cell::Text(instant.strftime("%F %T").to_string()));
    }
    let clock_at = text.find(':').map(|colon| text[..colon].rfind([' ', 'T']).unwrap_or(0));
    let (day, clock) = text.split_at(clock_at.unwrap_or(text.len()));
    let clock = clock.trim_start_matches([' ', 'T']);
    let time = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]
        .iter()
        .find_map(|form| jiff::fmt::strtime::parse(form, clock).ok()?.to_time().ok());
    let time = if clock.is_empty() { Time::midnight() } else { time? };
    let parts: Vec<_> = day.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect();
    let (year, middle, day) = match parts[..] {
        [year, middle, day] if year.len() == 4 && month(year).is_none() => (year, middle, day),
        [first, second, year] if month(first).is_some() || (month(second).is_none() && !is_day_first) => {
            (year, first, second)
        }
        [first, second, year] => (year, second, first),
        _ => return None,
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, year @ ..69) => year + 2000,
        (2, year) => year + 1900,
        (4, year) => year,
        _ => return None,
    };
    let day = Date::new(
        year,
        month(middle).or(middle.parse().ok())?,
        day.trim_end_matches(char::is_alphabetic).parse().ok()?,
    )
    .ok()?;
    Some(Cell::Text(day.to_datetime(time).strftime("%F %T").to_string()))
}

/// A value that the caller compares a column with. It is spelled as in English, and a date must have one reading.
pub fn operand(value: &Cell, is_date: bool) -> Result<Cell> {
    let given = text(value);
    match is_date {
        true => [date(&given, true), date(&given, false)]
            .into_iter()
            .flatten()
            .map(Some)
            .reduce(|one, other| one.filter(|one| Some(one) == other.as_ref()))
            .flatten(),
        false => number(&given, '.').map(|(number, _)| number),
    }
    .ok_or_else(|| {
        Failure(format!(
            "write {given:?} as {}",
            if is_date { "a date such as 2025-01-31" } else { "a number such as 1234.5" }
        ))
    })
}

impl Table {
    /// Every cell of a column, or the row of the first that cannot be read.
    fn read_all(&self, column: usize, read: impl Fn(&Cell) -> Option<Cell>) -> Result<Vec<Cell>, usize> {
        let cells = self.rows.iter().map(|row| &row[column]).enumerate();
        cells.map(|(at, cell)| if is_missing(cell) { Ok(Cell::Null) } else { read(cell).ok_or(at) }).collect()
    }

    fn numbers(&self, column: usize, decimal: char) -> Result<Vec<Cell>, usize> {
        self.read_all(column, |cell| {
            if let Cell::Text(text) = cell { Some(number(text, decimal)?.0) } else { Some(cell.clone()) }
        })
    }

    /// The decimal mark, if some column can be read with only one.
    fn shown_decimal(&self) -> Option<char> {
        (0..self.columns.len()).find_map(|column| {
            match ['.', ','].map(|decimal| self.numbers(column, decimal).is_ok()) {
                [true, false] => Some('.'),
                [false, true] => Some(','),
                _ => None,
            }
        })
    }

    fn place(&self, column: usize, row: usize) -> String {
        format!("{:?} in row {} of {:?}", text(&self.rows[row][column]), row + 1, self.columns[column])
    }

    pub fn read(&self, column: usize, spelling: Spelling) -> Result<Reading> {
        let first_difference =
            |one: &[Cell], other: &[Cell]| one.iter().zip(other).position(|(one, other)| one != other);
        let numbers = match ['.', ','].map(|decimal| self.numbers(column, decimal)) {
            [point, comma] if spelling.decimal.is_some() => {
                if spelling.decimal == Some('.') {
                    point
                } else {
                    comma
                }
            }
            [Ok(point), Ok(comma)] => match first_difference(&point, &comma)
                .map(|row| (self.place(column, row), self.shown_decimal()))
            {
                Some((_, Some(','))) => Ok(comma),
                Some((place, None)) if self.has_semicolons => {
                    fail!("{place} can be read in two ways. Give decimal: \".\" or \",\"")
                }
                Some((place, None)) => {
                    eprintln!("{place} was read as in English. If the decimal mark is a comma, give decimal: \",\".");
                    Ok(point)
                }
                _ => Ok(point),
            },
            [Err(one), Err(other)] => Err(one.max(other)),
            [one, other] => one.or(other),
        };
        let row = match numbers {
            Ok(numbers) => return Ok(self.mixed_units(column).map_or(Reading::Numbers(numbers), Reading::Text)),
            Err(row) => row,
        };
        let dates = match [true, false].map(|is_day_first| {
            self.read_all(column, |cell| date(&text(cell), spelling.is_day_first.unwrap_or(is_day_first)))
        }) {
            [Ok(one), Ok(other)] => match first_difference(&one, &other) {
                Some(row) => {
                    fail!("{} can be read in two ways. Give dates: \"dmy\" or \"mdy\"", self.place(column, row))
                }
                None => Ok(one),
            },
            [one, other] => one.or(other),
        };
        Ok(dates.map_or_else(|_| Reading::Text(format!("{} is not a number", self.place(column, row))), Reading::Dates))
    }

    /// Says so if the numbers do not measure the same thing. A bare number goes with any one currency sign.
    fn mixed_units(&self, column: usize) -> Option<String> {
        let unit = |cell: &str| number(cell, '.').or_else(|| number(cell, ',')).map(|(_, unit)| unit);
        let units: Vec<_> =
            self.rows.iter().enumerate().filter_map(|(row, cells)| Some((row, unit(&text(&cells[column]))?))).collect();
        let (first, usual) = units.iter().find(|(_, unit)| !unit.is_empty())?;
        let is_sign = !usual.contains(|letter: char| letter.is_alphabetic() || letter == '%');
        let (odd, _) = units.iter().find(|(_, unit)| unit != usual && !(unit.is_empty() && is_sign))?;
        Some(format!("{} and {} differ in unit", self.place(column, *first), self.place(column, *odd)))
    }
}
