//! Times as agents write them, and as they read them.

use std::time::{Duration, UNIX_EPOCH};

/// No time since 1973 is fewer milliseconds than this, and none before the year 5000 is as many seconds.
const SECONDS_BELOW: f64 = 1e11;
/// The year 9999 ends here.
const LATEST_MS: f64 = 253_402_300_799_000.0;

fn as_ms(stamp: f64) -> f64 {
    if stamp < SECONDS_BELOW { stamp * 1000.0 } else { stamp }
}

/// Milliseconds since the Unix epoch. A span such as `2h` lies after now if `ahead`, else before it.
pub fn parse(written: &str, now_ms: f64, ahead: bool, local: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let written = written.trim();
    if let Ok(stamp) = written.parse::<f64>() {
        // "24" is far more likely hours than a moment in 1970, "202612310930" is no moment in 1976, and a wrong guess
        // could delete everything.
        return (stamp == 0.0 || (1e9..1e10).contains(&stamp) || (1e12..1e13).contains(&stamp)).then(|| as_ms(stamp));
    }
    if let Ok(span) = humantime::parse_duration(written.trim_end_matches(" ago")) {
        let ms = span.as_millis() as f64;
        return Some(if ahead { now_ms + ms } else { (now_ms - ms).max(0.0) });
    }
    let (date, clock) = written.split_once(['T', 't', ' ']).unwrap_or((written, "00:00"));
    // JavaScript would take 31 February for a day in March.
    humantime::parse_rfc3339(&format!("{date}T00:00:00Z")).ok()?;
    local(&format!("{date}T{clock}"))
}

/// Chrome gives some times in seconds and some in milliseconds.
pub fn format(stamp: f64) -> String {
    let since = Duration::from_millis(as_ms(stamp).clamp(0.0, LATEST_MS) as u64);
    humantime::format_rfc3339_seconds(UNIX_EPOCH + since).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn reads_ages_stamps_and_dates_and_guesses_nothing() {
        let local =
            |iso: &str| ["2026-12-31T00:00", "2026-12-31T09:30"].iter().position(|it| *it == iso).map(|at| at as f64);
        let read = |written| parse(written, 1e12, false, &local);
        assert_eq!([read("2h"), read("2 hours ago")], [Some(1e12 - 7.2e6); 2]);
        assert_eq!(parse("10m", 1e12, true, &local), Some(1e12 + 6e5));
        assert_eq!([read("1700000000"), read("1700000000000")], [Some(1.7e12); 2]);
        assert_eq!([read("2026-12-31"), read("2026-12-31 09:30")], [Some(0.0), Some(1.0)]);
        for unclear in ["24", "202612310930", "20261231093000", "", "NaN", "-5", "2026-02-31", "01/02/2026", "soon"] {
            assert_eq!(parse(unclear, 1e12, false, &|_| Some(0.0)), None, "{unclear}");
        }
        assert_eq!([format(1.7e9), format(1.7e12)], ["2023-11-14T22:13:20Z"; 2]);
    }
}
