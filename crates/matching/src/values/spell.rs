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
    #[error("cannot be shared out over these fields. Give each field a key of its own")]
    Parts,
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
    spell_all(value, &[field]).remove(0)
}

/// [`spell`] for all the fields that one key was assigned, in order. Only together do they show that a name or a
/// number is to be shared out: alone, "First name" takes all of "Mary Ann".
pub fn spell_all(value: &str, fields: &[&Field]) -> Vec<Result<String, String>> {
    let profiles = profiles(fields);
    let has = |meaning| profiles.iter().any(|profile| profile.is(meaning));
    let pieces = cut_to_lengths(value, fields);
    let spelled = profiles.iter().enumerate().map(|(i, profile)| match &pieces {
        _ if value.trim().is_empty() => Ok(value.to_owned()),
        _ if has(Meaning::GivenName) && has(Meaning::FamilyName) => name_part(value, profile),
        Some(pieces) if profile.part.is_none() => Ok(pieces[i].clone()),
        _ => spell_one(value, profile),
    });
    spelled.map(|result| result.map_err(|why| format!("{value:?} {why}."))).collect()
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
    } else if let Some(time) = [&field.placeholder, &field.label].iter().find_map(|it| time_in_pattern(value, it)) {
        Some(time)
    } else if let Some(format) = &profile.format {
        in_format(value, format)?
    } else if let Some(part) = profile.part {
        date_part(value, part, field)?
    } else if is_for_a_date(profile) && Date::parse(value, None) == Err(NoDate::Impossible) {
        // A picker would roll it over into the next month.
        return Err(Unspellable::ImpossibleDate);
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

fn is_for_a_date(profile: &Profile) -> bool {
    profile.is(Meaning::Birth) || profile.all_words().iter().any(|word| is_one_of(word, "date dat datum fecha"))
}

/// For a text that ends in a pattern such as "HH:MM" or "hh:mm aa".
fn time_in_pattern(value: &str, pattern: &str) -> Option<String> {
    let (pattern, time) = (fold(pattern), parse_time(value).filter(|time| time.len() == 5)?);
    let hour: u32 = time[..2].parse().ok()?;
    match pattern.split_once("hh mm")?.1.trim() {
        "" => Some(time),
        "a" | "aa" | "tt" | "am pm" => {
            Some(format!("{:02}{} {}", (hour + 11) % 12 + 1, &time[2..], if hour < 12 { "AM" } else { "PM" }))
        }
        _ => None,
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

/// The family name is the last word with its particles ("van der Berg"), or what stands before a comma.
fn name_part(name: &str, profile: &Profile) -> Result<String, Unspellable> {
    let words: Vec<&str> = name.split_whitespace().collect();
    let is_suffix = |word: &str| is_one_of(&fold(word), "jr sr ii iii iv phd md");
    let is_particle =
        |word: &&str| is_one_of(&fold(word), "van von de del della der den di da dos du la le bin ibn al");
    let last = words.iter().rposition(|word| !is_suffix(word)).filter(|&last| last > 0).ok_or(Unspellable::Parts)?;
    let start = words[1..last].iter().position(is_particle).map_or(last, |at| at + 1);
    let (given, family) = match name.split_once(',').filter(|(_, rest)| !is_suffix(rest)) {
        Some((family, given)) => (given.trim().to_owned(), family.trim().to_owned()),
        None => (words[..start].join(" "), words[start..].join(" ")),
    };
    Ok(if profile.is(Meaning::FamilyName) { family } else { given })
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
