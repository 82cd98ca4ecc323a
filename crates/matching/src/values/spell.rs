//! A value in the spelling that its field asks for.

use super::dates::{Date, Format, NoDate, Part, month_of, parse_time};
use super::places::{COUNTRIES, STATES};
use super::truth;
use crate::fields::{Field, Meaning, Profile, profiles};
use crate::words::{fold, is_one_of};

#[derive(Debug, thiserror::Error)]
enum Unspellable {
    #[error("could be day/month or month/day. Write it as YYYY-MM-DD")]
    AmbiguousDate,
    #[error("is not a date in the calendar")]
    ImpossibleDate,
    #[error("is not a whole date. Write it as YYYY-MM-DD")]
    Date,
    #[error("is not a time of day. Write it as HH:MM")]
    Time,
    #[error("is not a date with a local time. Write it as YYYY-MM-DD HH:MM")]
    DateAndTime,
    #[error("is not a colour. Write it as #rrggbb")]
    Colour,
}

impl From<NoDate> for Unspellable {
    fn from(why: NoDate) -> Self {
        match why {
            NoDate::Unreadable => Self::Date,
            NoDate::Ambiguous => Self::AmbiguousDate,
            NoDate::Impossible => Self::ImpossibleDate,
        }
    }
}

/// The value as this field wants it, or why it cannot take it. A day, month or year field takes its part of a date.
pub fn spell(value: &str, field: &Field) -> Result<String, String> {
    if value.trim().is_empty() {
        return Ok(value.to_owned());
    }
    spell_one(value, &profiles(&[field])[0]).map_err(|why| format!("{value:?} {why}."))
}

fn spell_one(value: &str, profile: &Profile) -> Result<String, Unspellable> {
    let field = profile.field;
    let native = |pattern, text| {
        Format::find(pattern)
            .zip(Some(Date::parse(text, None)?))
            .and_then(|(format, date)| format.write(date))
            .ok_or(Unspellable::Date)
    };
    match field.input_type.as_str() {
        "date" => return native("yyyy-mm-dd", value),
        "month" => return native("yyyy-mm", value),
        "time" => return parse_time(value).ok_or(Unspellable::Time),
        "datetime-local" => {
            let cuts = value.match_indices([' ', 'T']).map(|(at, _)| (&value[..at], &value[at + 1..]));
            let (date, time) = cuts
                .filter_map(|(date, time)| Some((date, parse_time(time)?)))
                .next()
                .ok_or(Unspellable::DateAndTime)?;
            return Ok(format!("{}T{time}", native("yyyy-mm-dd", date)?));
        }
        "color" => return colour(value).ok_or(Unspellable::Colour),
        "password" | "textarea" => return Ok(value.to_owned()),
        _ => {}
    }
    let changed = if field.is_box() {
        (truth(value).is_none() && lists(value, &field.label)).then(|| "true".to_owned())
    } else if let Some(format) = &profile.format {
        in_format(value, format)?
    } else if let Some(part) = profile.part {
        date_part(value, part, field)?
    } else if field.max_length == Some(2) && profile.is(Meaning::State) {
        STATES.code(value)
    } else if field.max_length == Some(2) && profile.is(Meaning::Country) {
        COUNTRIES.code(value)
    } else {
        None
    };
    Ok(changed.unwrap_or_else(|| value.to_owned()))
}

/// Whether a value such as "Ham, Olives" has this label among its items.
fn lists(value: &str, label: &str) -> bool {
    value.split([',', ';']).chain([value]).any(|item| fold(item) == fold(label))
}

fn in_format(value: &str, format: &Format) -> Result<Option<String>, Unspellable> {
    match Date::parse(value, format.day_first()) {
        Ok(date) => format.write(date).map(Some).ok_or(Unspellable::Date),
        // The field may well take "tomorrow", or a range.
        Err(NoDate::Unreadable) => Ok(None),
        Err(why) => Err(why.into()),
    }
}

fn date_part(value: &str, part: Part, field: &Field) -> Result<Option<String>, Unspellable> {
    let hint = fold(&format!("{} {}", field.placeholder, field.label));
    let two_digits = field.max_length == Some(2) || hint.split(' ').any(|word| is_one_of(word, "dd mm yy aa tt jj"));
    let numeric = two_digits || field.role == "spinbutton" || field.input_type == "tel";
    let letters = 1 + usize::from(two_digits);
    let date = match Date::parse(value, None) {
        Ok(date) => date,
        Err(NoDate::Unreadable) if !field.choices.is_empty() => return Ok(None),
        Err(NoDate::Unreadable) => match (part, month_of(value), value.trim().parse()) {
            (Part::Month, Some(month), _) if numeric => Date { year: 0, month, day: None },
            (Part::Year, _, Ok(year @ 1900..2100)) => Date { year, month: 1, day: None },
            _ => return Ok(None),
        },
        Err(why) => return Err(why.into()),
    };
    date.part(part, letters).map(Some).ok_or(Unspellable::Date)
}

/// A number cut over boxes that are each too short for it and together just hold it: 202 | 555 | 0142.
pub(crate) fn cut_to_lengths(value: &str, fields: &[&Field]) -> Option<Vec<String>> {
    let lengths: Vec<usize> = fields.iter().map(|field| field.max_length).collect::<Option<_>>()?;
    let mut chars = value.chars().filter(|c| c.is_alphanumeric());
    let fits = lengths.len() > 1
        && lengths.iter().try_fold(0usize, |sum, &it| sum.checked_add(it)) == Some(chars.clone().count());
    fits.then(|| lengths.iter().map(|&length| chars.by_ref().take(length).collect()).collect())
}

fn colour(value: &str) -> Option<String> {
    const NAMED: &str = "black=000000 white=ffffff red=ff0000 green=008000 blue=0000ff yellow=ffff00 orange=ffa500 \
        purple=800080 pink=ffc0cb brown=a52a2a gray=808080 grey=808080 silver=c0c0c0 cyan=00ffff magenta=ff00ff \
        lime=00ff00 navy=000080 teal=008080 maroon=800000 olive=808000 gold=ffd700";
    let value = value.trim().to_lowercase();
    let hex = if let Some(channels) = value.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')) {
        let channels = channels.split([',', ' ']).filter(|it| !it.is_empty());
        channels.map(|it| it.parse::<u8>().ok().map(|it| format!("{it:02x}"))).collect::<Option<String>>()?
    } else {
        let named = NAMED.split(' ').find_map(|entry| entry.strip_prefix(&value)?.strip_prefix('='));
        let hex = named.unwrap_or(value.trim_start_matches('#'));
        if hex.len() == 3 { hex.chars().flat_map(|c| [c, c]).collect() } else { hex.to_owned() }
    };
    (hex.len() == 6 && hex.bytes().all(|b| b.is_ascii_hexdigit())).then(|| format!("#{hex}"))
}
