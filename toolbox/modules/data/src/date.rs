//! `date_formatter_bounded`: GNU `date`, without setting the clock. The zone is UTC unless one is named.

use command::{About, Done, Failure, Flags, Out, Program, Result, fail, read};
use jiff::{
    Span, Timestamp, ZonedDateTime,
    civil::DateTime,
    fmt::{
        rfc2822,
        strtime::{self, BrokenDownTime, Config, PosixCustom},
    },
    tz::TimeZone,
};

pub const DATE: Program = Program::new(
    "date_formatter_bounded",
    "[+FORMAT]",
    "d|date= f|file= u|utc|universal z|zone= I|iso-8601? R|rfc-email rfc-3339=",
    run,
);

fn absolute(text: &str, zone: &TimeZone) -> Option<ZonedDateTime> {
    let instant = match text {
        "" | "now" | "today" => Some(Timestamp::now()),
        _ if text.starts_with('@') => Timestamp::from_duration(format!("{}s", &text[1..]).parse().ok()?).ok(),
        _ => text.replace(" UTC", "Z").parse().ok().or_else(|| Some(rfc2822::parse(text).ok()?.timestamp())),
    };
    let spelled = || {
        let forms = ["%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%Y/%m/%d"].into_iter();
        let mut forms = forms.flat_map(|day| ["", " %H:%M", " %H:%M:%S"].map(|time| format!("{day}{time}")));
        forms.find_map(|form| strtime::parse(form, text.replace(',', "")).ok()?.to_datetime().ok())
    };
    let local = || text.parse::<DateTime>().ok().or_else(spelled)?.to_zoned_datetime(zone.clone()).ok();
    instant.map(|instant| instant.to_zoned_datetime(zone.clone())).or_else(local)
}

fn relative(text: &str) -> Option<Span> {
    match text {
        "" => Some(Span::new()),
        "yesterday" => "-1 day".parse().ok(),
        "tomorrow" => "1 day".parse().ok(),
        _ => text.replace("next ", "1 ").replace("last ", "-1 ").replace("+ ", "+").replace("- ", "-").parse().ok(),
    }
}

/// A date, a distance from now, or a date and then a distance.
fn parse(text: &str, zone: &TimeZone) -> Result<ZonedDateTime> {
    let words: Vec<_> = text.split_whitespace().collect();
    let split = |at: usize| absolute(&words[..at].join(" "), zone)?.checked_add(relative(&words[at..].join(" "))?).ok();
    let hint = "Write it as 2024-03-09 14:30, 9 March 2024, @SECONDS or 3 days ago";
    (0..=words.len().min(12)).rev().find_map(split).ok_or_else(|| Failure(format!("invalid date '{text}'. {hint}")))
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let zone = flags.value("z").filter(|_| !flags.has("u")).map_or(Ok(TimeZone::UTC), TimeZone::get)?;
    let format = match (&flags.operands[..], flags.last_of(&["I", "R", "rfc-3339"])) {
        ([], None) => "%a %b %e %H:%M:%S %Z %Y",
        ([], Some(("R", _))) => "%a, %d %b %Y %H:%M:%S %z",
        ([], Some((_, "" | "date"))) => "%F",
        ([], Some(("I", "hours"))) => "%FT%H%:z",
        ([], Some(("I", "minutes"))) => "%FT%H:%M%:z",
        ([], Some(("I", "seconds" | "s"))) => "%FT%T%:z",
        ([], Some(("I", "ns"))) => "%FT%T,%N%:z",
        ([], Some((_, "seconds"))) => "%F %T%:z",
        ([], Some((_, "ns"))) => "%F %T.%N%:z",
        ([format], None) if format.starts_with('+') => &format[1..],
        _ => fail!("give one format: +FORMAT, -R, -I[date|hours|minutes|seconds|ns] or --rfc-3339=date|seconds|ns"),
    };
    let listed = flags.value("f").map(read).transpose()?.map(String::from_utf8).transpose()?;
    for text in listed.as_ref().map_or(vec![flags.value("d").unwrap_or("now")], |all| all.lines().collect()) {
        let time = BrokenDownTime::from(&parse(text, &zone)?);
        out.line(time.to_string_with_config(&Config::new().custom(PosixCustom::new()), format).about(format)?);
    }
    Ok(0)
}
