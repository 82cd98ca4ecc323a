use super::*;
use wasm_bindgen_test::wasm_bindgen_test;

const UTC: Zone = Zone(&|_| 0);
/// In 2026 its clocks go from 02:00 to 03:00 on 8 March, and from 02:00 back to 01:00 on 1 November.
const NEW_YORK: Zone =
    Zone(&|at| if (1_772_953_200_000..1_793_512_800_000).contains(&at) { -4 * HOUR } else { -5 * HOUR });

fn time(words: &str) -> i64 {
    dated(words, UTC).unwrap()
}

fn runs(timing: &Timing, after: i64, zone: Zone) -> impl Iterator<Item = i64> {
    std::iter::successors(timing.next(after, zone), move |last| timing.next(*last, zone))
}

/// The next three runs in New York, as `day hour:minute offset`.
fn three(at: Option<&str>, every: Option<&str>, cron: Option<&str>, now: &str) -> String {
    let timing = Timing::parse(at, every, cron, time(now), NEW_YORK).unwrap();
    let shown = runs(&timing, time(now), NEW_YORK).take(3).map(|at| NEW_YORK.format(at));
    shown.map(|at| format!("{}{}", &at[8..16], &at[19..22])).collect::<Vec<_>>().join(" ")
}

#[wasm_bindgen_test(unsupported = test)]
fn a_daily_job_runs_once_on_the_days_when_the_clocks_change() {
    assert_eq!(three(None, None, Some("30 2 * * *"), "2026-03-07"), "07T02:30-05 08T03:00-04 09T02:30-04");
    assert_eq!(three(None, None, Some("30 1 * * *"), "2026-10-31"), "31T01:30-04 01T01:30-04 02T01:30-05");
    assert_eq!(three(Some("09:00"), Some("1d"), None, "2026-03-07"), "07T09:00-05 08T09:00-04 09T09:00-04");
    assert_eq!(three(Some("02:30"), Some("day"), None, "2026-03-07"), "07T02:30-05 08T03:30-04 09T02:30-04");
}

#[wasm_bindgen_test(unsupported = test)]
fn an_hourly_job_follows_real_time() {
    assert_eq!(three(None, None, Some("30 * * * *"), "2026-11-01T05:00"), "01T01:30-04 01T01:30-05 01T02:30-05");
    assert_eq!(three(None, Some("1h"), None, "2026-03-08T05:30"), "08T01:30-05 08T03:30-04 08T04:30-04");
}

#[wasm_bindgen_test(unsupported = test)]
fn reads_names_ranges_steps_and_rare_days() {
    let next = |cron: &str| UTC.format(Timing::Cron(cron.into()).next(time("2026-01-01"), UTC).unwrap());
    for (cron, expected) in [
        ("0 9 * * SAT-sun", "2026-01-03T09:00"),
        ("0 9 * * 7", "2026-01-04T09:00"),
        ("5/20 0 * * *", "2026-01-01T00:05"),
        ("0 0 29 february ?", "2028-02-29T00:00"),
        ("0 0 13 * mon", "2026-01-05T00:00"),
        ("0 0 */2 * tue", "2026-01-13T00:00"),
        ("@monthly", "2026-02-01T00:00"),
    ] {
        assert_eq!(&next(cron)[..16], expected, "{cron}");
    }
    assert_eq!(Timing::Cron("0 9,17 * * 1-5".into()).describe(UTC), "every weekday at 09:00, 17:00");
    assert_eq!(Timing::Cron("0 9 1-31 * 1".into()).describe(UTC), "cron 0 9 1-31 * 1");
}

#[wasm_bindgen_test(unsupported = test)]
fn reads_times_as_they_are_written_and_guesses_nothing() {
    let now = time("2026-06-01T12:00");
    let parse = |at, every, cron| Timing::parse(at, every, cron, now, NEW_YORK);
    for at in ["in 90m", "1h 30min", "9:30", "2026-06-01 09:30", "2026-06-01T13:30:00.000Z", "2026-06-01T15:30+02:00"] {
        assert_eq!(parse(Some(at), None, None), Ok(Timing::Once(now + 90 * MINUTE)), "{at}");
    }
    for at in ["", "5", "25:00", "2026-02-31", "01/02/2027", "2026-05-01", "é", "9999-01-01", "400000000y"] {
        assert!(parse(Some(at), None, None).is_err(), "{at}");
    }
    assert_eq!(Timing::Every { first: 0, period: 0 }.next(now, UTC), None);
    for every in ["", "5", "30s", "1M", "1 month", "-1h"] {
        assert!(parse(None, Some(every), None).is_err(), "{every}");
    }
    for cron in
        ["* * * *", "0 0 * * * *", "60 * * * *", "*/0 * * * *", "5-1 * * * *", "0 0 30 2 *", "0 0 * * é", "1, * * * *"]
    {
        assert!(parse(None, None, Some(cron)).unwrap_err().starts_with("`cron`"), "{cron}");
    }
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as i64 % limit
    }

    /// A zone that changes its clocks once, by half an hour to two hours, and when it does.
    fn zone(&mut self) -> (impl Fn(i64) -> i64 + use<>, i64) {
        let change = (20_000 + self.below(3000)) * DAY + self.below(96) * 15 * MINUTE;
        let (old, by) =
            ((self.below(97) - 48) * 15 * MINUTE, [-120, -60, -30, 30, 60, 120][self.below(6) as usize] * MINUTE);
        (move |at| if at < change { old } else { old + by }, change)
    }

    fn field(&mut self, size: i64) -> (String, Vec<i64>) {
        let (from, step) = (self.below(size), 1 + self.below(size / 2));
        let to = from + self.below(size - from);
        match self.below(4) {
            0 => ("*".into(), (0..size).collect()),
            1 => (format!("*/{step}"), (0..size).step_by(step as usize).collect()),
            2 => (format!("{from}-{to}"), (from..=to).collect()),
            _ => (format!("{to},{from}"), vec![from, to]),
        }
    }
}

/// The reference watches the clock minute by minute, as the cron daemon does.
#[wasm_bindgen_test(unsupported = test)]
fn cron_agrees_with_watching_the_clock() {
    let (mut dice, mut made_up) = (Dice(1), 0);
    for _ in 0..150 {
        let ((offset, change), minutes, hours, weekdays) = (dice.zone(), dice.field(60), dice.field(24), dice.field(7));
        let (zone, cron) = (Zone(&offset), format!("{} {} * * {}", minutes.0, hours.0, weekdays.0));
        let fits = |wall: i64| {
            weekdays.1.contains(&((wall / DAY + 4) % 7))
                && hours.1.contains(&(wall % DAY / HOUR))
                && minutes.1.contains(&(wall % HOUR / MINUTE))
        };
        let (start, end) = (change - 5 * HOUR, change + 26 * HOUR);
        let mut highest = zone.wall(start);
        let is_run = |at: &i64| {
            let (wall, before) = (zone.wall(*at), highest);
            highest = highest.max(wall);
            let mut newly_passed = (before + MINUTE..=wall).step_by(MINUTE as usize);
            if hours.0.starts_with('*') { fits(wall) } else { newly_passed.any(fits) }
        };
        let expected: Vec<_> = (start + MINUTE..end).step_by(MINUTE as usize).filter(is_run).collect();
        made_up += expected.iter().filter(|at| !fits(zone.wall(**at))).count();
        let timing = Timing::Cron(cron.clone());
        assert_eq!(runs(&timing, start, zone).take_while(|at| *at < end).collect::<Vec<_>>(), expected, "{cron}");
        // A browser may wake at any moment, such as within the hour that comes twice.
        let woken = change + (dice.below(4 * 3600) - 2 * 3600) * 1000;
        let next = timing.next(woken, zone).filter(|at| *at < end);
        assert_eq!(next, expected.into_iter().find(|at| *at > woken), "{cron} after {woken}");
    }
    assert!(made_up > 0, "no case had a run in a skipped hour");
}

#[wasm_bindgen_test(unsupported = test)]
fn whole_days_keep_their_time_and_a_long_sleep_keeps_the_beat() {
    let mut dice = Dice(2);
    for _ in 0..500 {
        let (offset, change) = dice.zone();
        let (zone, now, days) = (Zone(&offset), change - 3 * DAY - dice.below(1440) * MINUTE, 1 + dice.below(3));
        let timing = Timing::parse(None, Some(&format!("{days}d")), None, now, zone).unwrap();
        let all: Vec<_> = runs(&timing, now, zone).take(8).collect();
        for (at, count) in all.iter().zip(1..) {
            let late = zone.wall(*at) - (zone.wall(now) + count * days * DAY);
            assert!(
                late == 0 || (late == offset(change) - offset(now) && (0..late).contains(&(at - change))),
                "{late}"
            );
        }
        let woken = now + dice.below(7 * 1440) * MINUTE;
        assert_eq!(timing.next(woken, zone), all.into_iter().find(|at| *at > woken));
    }
}
