//! Five-field cron. As in Vixie cron, a job at set hours runs once on a day when the clocks change, and one whose
//! hour is `*` follows real time.

use super::{DAY, HOUR, MINUTE, Zone, written};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
/// 29 February falls on any one weekday at least this often.
const SEARCHED_DAYS: i64 = 41 * 366;
const SHORTHANDS: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

#[derive(Debug, Clone, Copy)]
struct Field {
    values: u64,
    is_starred: bool,
}

impl Field {
    fn parse(text: &str, what: &str, low: u32, high: u32, names: &[&str]) -> Result<Field, String> {
        let value = |word: &str| {
            let named =
                names.iter().position(|name| name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(word));
            named.map(|index| index as u32 + low).or(word.parse().ok()).filter(|value| (low..=high).contains(value))
        };
        let part = |part: &str| {
            let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
            let (from, to) = match range.split_once('-') {
                _ if range == "*" || range == "?" => (low, high),
                // Sunday is both ends of the week.
                Some((from, to)) if names == WEEKDAYS && value(to) == Some(0) && value(from) != Some(0) => {
                    (value(from)?, 7)
                }
                Some((from, to)) => (value(from)?, value(to)?),
                None => (value(range)?, if step.is_some() { high } else { value(range)? }),
            };
            let step = step.map_or(Some(1), |step| step.parse().ok()).filter(|step| (1..=high).contains(step))?;
            (from <= to).then(|| (from..=to).step_by(step as usize).fold(0u64, |values, value| values | 1 << value))
        };
        let values = text.split(',').try_fold(0, |values, text| Some(values | part(text)?));
        let text_shown = tabwire_page::text::quote(text, 30);
        let values = values
            .ok_or(format!("has the {what} {text_shown}. Use *, or {low} to {high} in lists, ranges and steps"))?;
        Ok(Field { values, is_starred: text.starts_with(['*', '?']) })
    }

    fn has(self, value: i64) -> bool {
        self.values >> value & 1 == 1
    }

    fn all(self) -> impl Iterator<Item = i64> {
        (0..60).filter(move |value| self.has(*value))
    }
}

#[derive(Debug, Clone)]
pub struct Cron {
    minutes: Field,
    hours: Field,
    days: Field,
    months: Field,
    weekdays: Field,
}

impl Cron {
    /// An error completes "`cron`".
    pub fn parse(text: &str) -> Result<Cron, String> {
        let text = SHORTHANDS.iter().find(|(short, _)| short.eq_ignore_ascii_case(text.trim())).map_or(text, |it| it.1);
        let [minutes, hours, days, months, weekdays] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err("needs five fields: minute, hour, day, month and weekday, as in `0 9 * * mon-fri`".into());
        };
        let mut weekdays = Field::parse(weekdays, "weekday", 0, 7, &WEEKDAYS)?;
        weekdays.values = (weekdays.values | weekdays.values >> 7) & 0x7f;
        Ok(Cron {
            minutes: Field::parse(minutes, "minute", 0, 59, &[])?,
            hours: Field::parse(hours, "hour", 0, 23, &[])?,
            days: Field::parse(days, "day", 1, 31, &[])?,
            months: Field::parse(months, "month", 1, 12, &MONTHS)?,
            weekdays,
        })
    }

    /// `day` counts from 1 January 1970, a Thursday.
    fn runs_on(&self, day: i64) -> bool {
        let date = written(day * DAY);
        let number = |at: usize| date[at..at + 2].parse().unwrap_or(0);
        let (by_date, by_weekday) = (self.days.has(number(8)), self.weekdays.has((day + 4).rem_euclid(7)));
        let needs_both = self.days.is_starred || self.weekdays.is_starred;
        self.months.has(number(5)) && if needs_both { by_date && by_weekday } else { by_date || by_weekday }
    }

    fn times(&self) -> impl Iterator<Item = i64> {
        self.hours.all().flat_map(|hour| self.minutes.all().map(move |minute| hour * HOUR + minute * MINUTE))
    }

    fn first_wall_from(&self, wall: i64) -> Option<i64> {
        let today = wall.div_euclid(DAY);
        let days = (today..today + SEARCHED_DAYS).filter(|day| self.runs_on(*day));
        days.flat_map(|day| self.times().map(move |time| day * DAY + time)).find(|at| *at >= wall)
    }

    /// Walks the stretches of time in which the offset stays the same.
    pub fn next(&self, after: i64, zone: Zone) -> Option<i64> {
        let at_set_hours = !self.hours.is_starred;
        let mut from = after.div_euclid(MINUTE) * MINUTE;
        let mut earliest = from + MINUTE;
        loop {
            let offset = zone.offset(from);
            let last_change = zone.first_change(from - DAY, from).filter(|_| at_set_hours);
            let shown_already = last_change.map_or(i64::MIN, |change| change + zone.offset(change - MINUTE));
            let wall = self.first_wall_from(shown_already.max(earliest + offset))?;
            let Some(change) = zone.first_change(from, wall - offset) else { return Some(wall - offset) };
            if at_set_hours && wall < zone.wall(change) {
                return Some(change);
            }
            (from, earliest) = (change, change);
        }
    }

    /// For the common kind: a few times of day, on some days of every week.
    pub fn in_words(&self) -> Option<String> {
        let is_weekly = self.days.is_starred && self.days.all().count() == 31 && self.months.all().count() == 12;
        let days = match self.weekdays.values {
            0x7f => "day".into(),
            0x3e => "weekday".into(),
            _ => self.weekdays.all().map(|day| WEEKDAYS[day as usize]).collect::<Vec<_>>().join(", "),
        };
        let times: Vec<_> = self.times().take(5).map(|time| written(time)[11..16].to_owned()).collect();
        (is_weekly && times.len() < 5).then(|| format!("every {days} at {}", times.join(", ")))
    }
}
