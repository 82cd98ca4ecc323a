//! Dates and times as people write them, and the formats that fields ask for.

use crate::words::{fold, is_one_of, split_identifier};

/// English first, then German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian.
const MONTHS: [&str; 12] = [
    "january jan januar janvier janv enero ene gennaio janeiro januari styczen stycznia январь января",
    "february feb februar fevrier fevr febrero febbraio fevereiro februari luty lutego февраль февраля",
    "march mar marz mars marzo marco maart marzec marca март марта",
    "april apr avril avr abril abr aprile kwiecien kwietnia апрель апреля",
    "may mai mayo maggio maio mei maj maja маи мая",
    "june jun juni juin junio giugno junho czerwiec czerwca июнь июня",
    "july jul juli juillet juil julio luglio julho lipiec lipca июль июля",
    "august aug aout agosto augustus augusti sierpien sierpnia август августа",
    "september sep sept septembre septiembre settembre setembro wrzesien wrzesnia сентябрь сентября",
    "october oct oktober okt octobre octubre ottobre outubro pazdziernik pazdziernika октябрь октября",
    "november nov novembre noviembre novembro listopad listopada ноябрь ноября",
    "december dec dezember dez decembre diciembre dic dicembre dezembro grudzien grudnia декабрь декабря",
];

/// Words that may stand in a date and add nothing to it.
const PADDING: &str = "st nd rd th of the on at de del er le г года 年 月 日 monday tuesday wednesday thursday friday \
    saturday sunday mon tue tues wed thu thur thurs fri sat sun";

/// The month of a folded word.
pub fn month_named(word: &str) -> Option<u32> {
    (1..).zip(MONTHS).find(|(_, names)| is_one_of(word, names)).map(|(month, _)| month)
}

/// The month that a name or number stands for.
pub fn month_of(text: &str) -> Option<u32> {
    text.trim().parse().ok().filter(|month| (1..=12).contains(month)).or_else(|| month_named(&fold(text)))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Day,
    Month,
    Year,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    pub year: u32,
    pub month: u32,
    /// A card's expiry has none.
    pub day: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoDate {
    Unreadable,
    Ambiguous,
    Impossible,
}

impl Date {
    /// Reads a date, or a month and year. `day_first` settles 01/02/2024, which is otherwise ambiguous.
    pub fn parse(text: &str, day_first: Option<bool>) -> Result<Self, NoDate> {
        let text = fold(&split_identifier(text));
        let (mut named, mut numbers) = (None, Vec::new());
        for word in text.split(' ').filter(|word| !is_one_of(word, PADDING)) {
            match (word.parse::<u32>(), month_named(word)) {
                (Ok(number), _) => numbers.push((number, word.len())),
                (_, Some(month)) if named.is_none() => named = Some(month),
                _ => return Err(NoDate::Unreadable),
            }
        }
        let (year, month, day) = match (named, &numbers[..]) {
            (Some(month), &[(year, 4)]) => (year, month, None),
            (Some(month), &[(day, 1 | 2), (year, 4)] | &[(year, 4), (day, 1 | 2)]) => (year, month, Some(day)),
            (None, &[(year, 4), (month, 1 | 2)] | &[(month, 1 | 2), (year, 4)]) => (year, month, None),
            (None, &[(month @ 1..=12, 1 | 2), (year, 2)]) => (2000 + year, month, None),
            (None, &[(year, 4), (month, 1 | 2), (day, 1 | 2)]) => (year, month, Some(day)),
            (None, &[(a, 1 | 2), (b, 1 | 2), (year, 4)]) => {
                let day_first = if a > 12 || b > 12 || a == b { a > 12 } else { day_first.ok_or(NoDate::Ambiguous)? };
                if day_first { (year, b, Some(a)) } else { (year, a, Some(b)) }
            }
            _ => return Err(NoDate::Unreadable),
        };
        let days = match month {
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        let exists = year > 0 && (1..=12).contains(&month) && day.is_none_or(|day| (1..=days).contains(&day));
        if exists { Ok(Self { year, month, day }) } else { Err(NoDate::Impossible) }
    }

    /// One part, as that many letters of a format ask: M is 4, MM is 04, MMM is Apr, YY is 31.
    pub fn part(&self, part: Part, letters: usize) -> Option<String> {
        Some(match part {
            Part::Day => format!("{:0letters$}", self.day?),
            Part::Month if letters > 2 => {
                let name = MONTHS[self.month as usize - 1].split(' ').next()?;
                name[..1].to_uppercase() + &name[1..if letters == 3 { 3 } else { name.len() }]
            }
            Part::Month => format!("{:0letters$}", self.month),
            Part::Year if letters == 2 => format!("{:02}", self.year % 100),
            Part::Year => format!("{:04}", self.year),
        })
    }
}

/// A pattern such as DD/MM/YYYY: each part, its number of letters, and the separator before it.
#[derive(Debug, Default)]
pub struct Format(Vec<(Part, usize, String)>);

impl Format {
    /// The first pattern that stands in a label or placeholder.
    pub fn find(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let (mut format, mut separator) = (Self::default(), "");
        for piece in text.split_inclusive(|c: char| !c.is_alphabetic()) {
            let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
            if word.is_empty() {
                // "MM / YY": the mark counts, the spaces around it do not.
                separator = if piece == " " { separator } else { piece };
                continue;
            }
            if !(matches!(separator, "" | " " | "/" | "." | "-") && format.extend(word, separator)) {
                if format.is_whole() {
                    break;
                }
                format.0.clear();
                format.extend(word, "");
            }
            separator = &piece[word.len()..];
        }
        format.is_whole().then_some(format)
    }

    /// Adds a word such as "mm" or "mmyy", unless it is anything else.
    fn extend(&mut self, word: &str, separator: &str) -> bool {
        let (before, chars) = (self.0.len(), word.chars().collect::<Vec<_>>());
        for run in chars.chunk_by(|a, b| a == b) {
            let part = match (run[0], run.len()) {
                ('m' | 'м', 2..=4) => Some(Part::Month),
                ('d' | 't' | 'g' | 'д', 2) => Some(Part::Day),
                ('m', 1) if chars.len() == 1 => Some(Part::Month),
                ('d', 1) if chars.len() == 1 => Some(Part::Day),
                // A French jour comes first, a German or Dutch Jahr last.
                ('j', 2) if self.0.is_empty() || self.0[0].0 == Part::Year => Some(Part::Day),
                ('y' | 'a' | 'j' | 'r' | 'å' | 'г', 2 | 4) => Some(Part::Year),
                _ => None,
            };
            let Some(part) = part.filter(|&part| !self.has(part)) else {
                self.0.truncate(before);
                return false;
            };
            let separator = if self.0.len() == before && before > 0 { separator } else { "" };
            self.0.push((part, run.len(), separator.to_owned()));
        }
        true
    }

    pub fn has(&self, part: Part) -> bool {
        self.0.iter().any(|it| it.0 == part)
    }

    fn is_whole(&self) -> bool {
        self.has(Part::Month) && self.has(Part::Year)
    }

    /// Whether the day comes before the month. A pattern that starts with the year says nothing of 01/02/2024.
    pub fn day_first(&self) -> Option<bool> {
        self.0.first().filter(|it| it.0 != Part::Year && self.has(Part::Day)).map(|it| it.0 == Part::Day)
    }

    /// `None` when the pattern has a day and the date does not.
    pub fn write(&self, date: Date) -> Option<String> {
        self.0.iter().map(|(part, letters, before)| Some(before.clone() + &date.part(*part, *letters)?)).collect()
    }
}

/// A time of day as HH:MM or HH:MM:SS, from "15:30", "3:30 pm", "3pm", "15h30" or "noon".
pub fn parse_time(text: &str) -> Option<String> {
    if text.contains(['+', '-']) {
        return None;
    }
    let text = fold(&split_identifier(text)).replace("a m", "am").replace("p m", "pm");
    let text = text.replace("12 noon", "noon").replace("noon", "12 pm").replace("midnight", "12 am");
    let mut words: Vec<&str> = text.split(' ').filter(|word| !is_one_of(word, "h uhr")).collect();
    let half = words.pop_if(|word| matches!(*word, "am" | "pm"));
    let numbers: Vec<u32> = words.iter().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let (&hour, rest) = numbers.split_first()?;
    let hour = match half {
        Some(half) if (1..=12).contains(&hour) => hour % 12 + if half == "pm" { 12 } else { 0 },
        None if hour < 24 && !rest.is_empty() => hour,
        _ => return None,
    };
    if rest.iter().any(|&number| number > 59) || words[1..].iter().any(|word| word.len() != 2) {
        return None;
    }
    match rest {
        [] => Some(format!("{hour:02}:00")),
        [minute] => Some(format!("{hour:02}:{minute:02}")),
        [minute, second] => Some(format!("{hour:02}:{minute:02}:{second:02}")),
        _ => None,
    }
}
