//! When a schedule runs. Times are milliseconds since the Unix epoch, and a "wall" time is one plus its zone's offset.

mod cron;
#[cfg(test)]
mod tests;
mod zone;

pub use zone::Zone;

use cron::Cron;
use serde::{Deserialize, Serialize};
use std::time::{Duration, UNIX_EPOCH};

pub const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const FURTHEST: i64 = 3660 * DAY;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    Once(i64),
    Every {
        first: i64,
        period: i64,
    },
    /// Whole days keep their time on the clock.
    Days {
        first_wall: i64,
        period: i64,
    },
    Cron(String),
}

impl Timing {
    pub fn parse(
        at: Option<&str>,
        every: Option<&str>,
        cron: Option<&str>,
        now: i64,
        zone: Zone,
    ) -> Result<Self, String> {
        let first = at.map(|at| moment(at.trim(), now, zone)).transpose()?;
        let timing = match (first, every, cron) {
            (Some(at), None, None) => Timing::Once(at),
            (_, Some(every), None) => {
                let period = span(every).filter(|period| (MINUTE..=FURTHEST).contains(period));
                let period = period.ok_or("`every` must be a span from a minute to 10 years, such as 15m, 2h or 1d")?;
                match period % DAY {
                    0 => Timing::Days { first_wall: first.map_or(zone.wall(now) + period, |at| zone.wall(at)), period },
                    _ => Timing::Every { first: first.unwrap_or(now + period), period },
                }
            }
            (None, None, Some(cron)) => {
                Cron::parse(cron).map_err(|why| format!("`cron` {why}"))?;
                Timing::Cron(cron.split_whitespace().collect::<Vec<_>>().join(" "))
            }
            (None, None, None) => return Err("Say when, with `at`, `every` or `cron`".into()),
            _ => return Err("Give `cron` without `at` and `every`".into()),
        };
        match (&timing, timing.next(now, zone)) {
            (Timing::Once(_), None) => Err(format!("`at` has passed: it is now {}", zone.format(now))),
            (_, None) => Err("`cron` names a day that never comes".into()),
            _ => Ok(timing),
        }
    }

    /// The first run that is later than `after`.
    pub fn next(&self, after: i64, zone: Zone) -> Option<i64> {
        match *self {
            Timing::Once(at) => (at > after).then_some(at),
            // Only an edited file can hold this.
            Timing::Every { period, .. } | Timing::Days { period, .. } if period < MINUTE => None,
            Timing::Every { first, period } => Some(first + ((after - first).div_euclid(period) + 1).max(0) * period),
            Timing::Days { first_wall, period } => {
                let passed = ((zone.wall(after) - first_wall).div_euclid(period) - 1).max(0);
                (passed..).map(|count| zone.instant(first_wall + count * period)).find(|at| *at > after)
            }
            Timing::Cron(ref cron) => Cron::parse(cron).ok()?.next(after, zone),
        }
    }

    pub fn describe(&self, zone: Zone) -> String {
        let length = |period: i64| humantime::format_duration(Duration::from_millis(period as u64));
        match *self {
            Timing::Once(at) => format!("once, at {}", written(zone.wall(at))[..16].replace('T', " ")),
            Timing::Every { period, .. } => format!("every {}", length(period)),
            Timing::Days { first_wall, period: DAY } => format!("every day at {}", &written(first_wall)[11..16]),
            Timing::Days { first_wall, period } => {
                format!("every {} days at {}", period / DAY, &written(first_wall)[11..16])
            }
            Timing::Cron(ref cron) => match Cron::parse(cron).ok().and_then(|cron| cron.in_words()) {
                Some(words) => words,
                None => format!("cron {cron}"),
            },
        }
    }
}

/// `2026-12-31T09:30:00`
fn written(wall: i64) -> String {
    const YEAR_9999: i64 = 253_402_300_799_000;
    let time = UNIX_EPOCH + Duration::from_millis(wall.clamp(0, YEAR_9999) as u64);
    humantime::format_rfc3339_seconds(time).to_string().replace('Z', "")
}

pub fn span(words: &str) -> Option<i64> {
    let words = words.trim();
    // "1M" is a month to the parser, and more likely a minute to whoever wrote it.
    let span = humantime::parse_duration(words).or_else(|_| humantime::parse_duration(&format!("1 {words}")));
    span.ok().filter(|_| !words.contains('M') && !words.contains("month"))?.as_millis().try_into().ok()
}

fn moment(words: &str, now: i64, zone: Zone) -> Result<i64, String> {
    let ahead = span(words.trim_start_matches("in ")).map(|span| now.saturating_add(span));
    let by_clock = || {
        let today = zone.wall(now).div_euclid(DAY) * DAY + clock(words)?;
        [today, today + DAY].into_iter().map(|wall| zone.instant(wall)).find(|at| *at > now)
    };
    let at = ahead.or_else(by_clock).or_else(|| dated(words, zone));
    let at = at.ok_or("`at` must be a time (09:30), a date and time (2026-12-31T09:30) or a span (90m, 2h)")?;
    if at - now > FURTHEST { Err("`at` is more than 10 years ahead".into()) } else { Ok(at) }
}

fn clock(words: &str) -> Option<i64> {
    let parts: Option<Vec<u8>> = words.split('.').next()?.split(':').map(|part| part.parse().ok()).collect();
    let (hour, minute, second) = match parts?[..] {
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    (hour < 24 && minute < 60 && second < 60)
        .then(|| i64::from(hour) * HOUR + i64::from(minute) * MINUTE + i64::from(second) * 1000)
}

fn dated(words: &str, zone: Zone) -> Option<i64> {
    let (date, rest) = words.split_once(['T', 't', ' ']).unwrap_or((words, "00:00"));
    let midnight = humantime::parse_rfc3339(&format!("{date}T00:00:00Z")).ok()?.duration_since(UNIX_EPOCH).ok()?;
    let (time, offset) = rest.split_at(rest.find(['Z', 'z', '+', '-']).unwrap_or(rest.len()));
    let wall = midnight.as_millis() as i64 + clock(time.trim())?;
    match offset.split_at_checked(1) {
        None => Some(zone.instant(wall)),
        Some(("Z" | "z", "")) => Some(wall),
        Some(("+", offset)) => Some(wall - clock(offset)?),
        Some(("-", offset)) => Some(wall + clock(offset)?),
        Some(_) => None,
    }
}
