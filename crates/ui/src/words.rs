//! Small pieces of wording that several pages share.

use tabwire_protocol::{
    audit::INSIDE,
    hub::{HubAgent, THREAD_MARK},
    panel::Grant,
};

/// An address without its `https://` and path. Any other scheme stays, since it matters.
pub fn site(url: &str) -> &str {
    let host_starts = url.find("://").map_or(0, |at| at + 3);
    let ends = url[host_starts..].find(['/', '?', '#']).map_or(url.len(), |at| host_starts + at);
    url[..ends].strip_prefix("https://").unwrap_or(&url[..ends])
}

/// Who asks. A hub agent is named without its thread, as what it is allowed for good holds in all of them.
pub fn asker(agent: &str) -> &str {
    agent.split_once(THREAD_MARK).filter(|_| agent.starts_with(INSIDE)).map_or(agent, |(agent, _)| agent)
}

/// What the person calls a caller, and what kind it is if it lives in this browser.
pub fn caller<'a>(agent: &'a str, known: &'a [HubAgent]) -> (&'a str, &'a str) {
    let Some(inside) = asker(agent).strip_prefix(INSIDE) else { return (agent, "") };
    match (known.iter().find(|known| known.id == inside), inside.split_once(": ")) {
        (Some(known), _) => (&known.name, "hub agent"),
        // A run of a schedule or hook is `KIND: NAME (ID)`.
        (None, Some((kind, rest))) => (rest.rsplit_once(" (").map_or(rest, |(name, _)| name), kind),
        (None, None) => (inside, "hub agent"),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn countdown(left_ms: f64) -> String {
    let seconds = (left_ms / 1000.0).ceil() as u32;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => count(bytes as usize, "byte"),
        1000..999_500 => format!("{:.0} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// A day and time, past or to come, as the person's language writes them.
pub fn moment(at_ms: f64) -> String {
    let at = js_sys::Date::new(&at_ms.into());
    let day = if at.get_full_year() == js_sys::Date::new_0().get_full_year() {
        r#""weekday":"short""#
    } else {
        r#""year":"numeric""#
    };
    let options = format!(r#"{{{day},"month":"short","day":"numeric","hour":"numeric","minute":"2-digit"}}"#);
    at.to_locale_string("default", &js_sys::JSON::parse(&options).unwrap_or_default()).into()
}

pub fn duration(ms: u32) -> String {
    match ms {
        ..1000 => format!("{ms} ms"),
        1000..59_950 => format!("{:.1} s", f64::from(ms) / 1000.0),
        _ => format!("{} min", ms.saturating_add(30_000) / 60_000),
    }
}

/// The hour and minute if it was today, else the day. Unlike "5 minutes ago", it stays true on a page left open.
pub fn day_or_time(at_ms: u64) -> String {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let (at, now) = (js_sys::Date::new(&(at_ms as f64).into()), js_sys::Date::new_0());
    let month = MONTHS[at.get_month() as usize % 12];
    match () {
        () if at.get_full_year() != now.get_full_year() => format!("{month} {}", at.get_full_year()),
        () if (at.get_month(), at.get_date()) != (now.get_month(), now.get_date()) => {
            format!("{} {month}", at.get_date())
        }
        () => format!("{:02}:{:02}", at.get_hours(), at.get_minutes()),
    }
}

/// What a grant lets its agent do.
pub fn scope(grant: &Grant) -> String {
    match (&grant.tool, grant.site.as_deref().map(site)) {
        (Some(tool), Some(site)) => format!("use {tool} on {site}"),
        (Some(tool), None) => format!("use {tool}"),
        (None, site) => format!("read and act on {}", site.unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_site_keeps_its_port_and_an_insecure_scheme() {
        assert_eq!(site("https://app.example.com/team?x=1"), "app.example.com");
        assert_eq!(site("http://localhost:3000#/a"), "http://localhost:3000");
        assert_eq!(site("about:blank"), "about:blank");
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_caller_in_the_browser_goes_by_its_name_and_no_client_passes_for_one() {
        let known = [HubAgent { id: "scout".into(), name: "Price scout".into(), ..HubAgent::default() }];
        assert_eq!(
            ["@scout #cfca15", "@schedule: Tea (green) (s-1f3c9e07)", "hook: a (b) #1"]
                .map(|name| caller(name, &known)),
            [("Price scout", "hub agent"), ("Tea (green)", "schedule"), ("hook: a (b) #1", "")]
        );
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_countdown_stops_at_zero() {
        assert_eq!([countdown(64_200.0), countdown(-5000.0)], ["1:05", "0:00"]);
    }
}
