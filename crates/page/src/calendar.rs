//! Reads a drawn calendar: which element is which day, and what turns the month.

use crate::{Dom, Flag, Node, control};
use tabwire_matching::{Field, fold, spell};

const DAYS_IN_A_MONTH: usize = 28;
/// How far before a month's first day its title may stand.
const TITLE_REACH: usize = 150;

pub struct Calendar<'a>(Vec<(String, Node<'a>)>);

fn spelled_as(input_type: &str, written: &str) -> Option<String> {
    spell(written, &Field { input_type: input_type.into(), ..Field::default() }).ok()
}

/// The date as `YYYY-MM-DD`, if that is what it clearly is.
pub fn iso_date(written: &str) -> Option<String> {
    spelled_as("date", written).filter(|date| date.len() == 10)
}

/// Whether `written` can be read as this date, with either the day or the month first.
pub fn may_be(written: &str, date: &str) -> bool {
    let in_pattern = |pattern: &str| spell(date, &Field { placeholder: pattern.into(), ..Field::default() });
    let is_it = |pattern| in_pattern(pattern).is_ok_and(|spelled| fold(&spelled) == fold(written));
    iso_date(written).is_some_and(|it| it == date)
        || ["dd/mm/yyyy", "mm/dd/yyyy", "d/m/yyyy", "m/d/yyyy"].into_iter().any(is_it)
}

/// A day's label may have other words around it, as in "Choose Tuesday, March 18th, 2031".
fn date_of(day: Node) -> Option<String> {
    let label = ["data-date", "data-day", "aria-label", "title"].iter().find_map(|key| day.said(key))?;
    let words: Vec<_> = label.split_whitespace().take(8).collect();
    iso_date(label).or_else(|| words.windows(3).find_map(|three| iso_date(three.join(" ").trim_end_matches(','))))
}

fn number_in(node: Node) -> Option<usize> {
    (node.end() - node.at < 8).then(|| node.seen_text(8).parse().ok()).flatten()
}

/// The month, as `YYYY-MM`, that the title before this day names: in one piece or two, as text or in selects.
fn month_before(first: Node) -> Option<String> {
    let before = (0..first.at).rev().take(TITLE_REACH).map(|at| first.dom.node(at)).filter(|node| node.is_seen());
    let words = before.map(|node| control::value_of(node).unwrap_or_else(|| node.data().trim().into()));
    let words: Vec<_> = words.filter(|words| !words.is_empty()).collect();
    let is_named = |title: &String| title.contains(char::is_alphabetic);
    let titles = words.iter().enumerate().flat_map(|(at, last)| {
        [Some(last.clone()), words.get(at + 1).map(|first| format!("{first} {last}"))].into_iter().flatten()
    });
    titles.filter(is_named).find_map(|title| spelled_as("month", &title))
}

/// Days that show only their number count up from 1 under their month's title. Without a title they have no date.
fn counted_days<'a>(numbered: &[(usize, Node<'a>)]) -> Vec<(String, Node<'a>)> {
    let innermost: Vec<_> =
        numbered.iter().filter(|(_, day)| day.children().any(|it| it.data().trim() != "")).collect();
    let months = innermost.chunk_by(|a, b| b.0 == a.0 + 1).filter(|run| run[0].0 == 1 && run.len() >= DAYS_IN_A_MONTH);
    let dated = months.map(|run| (month_before(run[0].1).unwrap_or_default(), run));
    dated.flat_map(|(month, run)| run.iter().map(move |(number, day)| (format!("{month}-{number:02}"), *day))).collect()
}

impl<'a> Calendar<'a> {
    /// The days among the elements that `is_fresh` admits.
    pub fn of(dom: &'a Dom, is_fresh: impl Fn(Node) -> bool) -> Option<Self> {
        let numbered: Vec<_> =
            dom.seen().filter_map(|node| Some((number_in(node)?, node))).filter(|it| is_fresh(it.1)).collect();
        let labelled: Vec<_> = numbered.iter().filter_map(|(_, day)| Some((date_of(*day)?, *day))).collect();
        let days = if labelled.len() >= DAYS_IN_A_MONTH { labelled } else { counted_days(&numbered) };
        (!days.is_empty()).then_some(Self(days))
    }

    pub fn first_date(&self) -> &str {
        &self.0[0].0
    }

    /// Endless if its month cannot be read.
    pub fn months_to(&self, date: &str) -> u32 {
        let count = |date: &str| Some(date.get(..4)?.parse::<u32>().ok()? * 12 + date.get(5..7)?.parse::<u32>().ok()?);
        count(self.first_date()).zip(count(date)).map_or(u32::MAX, |(shown, wanted)| shown.abs_diff(wanted))
    }

    pub fn day(&self, date: &str) -> Option<Node<'a>> {
        self.0.iter().find(|(day, _)| day == date).map(|(_, day)| *day)
    }

    pub fn has_chosen(&self, date: &str) -> bool {
        let is_marked = |node: Node| {
            node.is_true("aria-selected")
                || node.is_true("aria-pressed")
                || node.classes().any(|class| class.to_lowercase().contains("selected") || class.ends_with("active"))
        };
        self.day(date).is_some_and(|day| day.lineage().take(3).any(is_marked))
    }

    /// The arrow nearest to the days that turns one month towards this date.
    pub fn arrow_to(&self, date: &str) -> Option<Node<'a>> {
        let (middle, day) = &self.0[self.0.len() / 2];
        let is_later = date > middle.as_str();
        let is_drawn = |node: &Node| node.is_seen() && !node.rect().is_tiny() && date_of(*node).is_none();
        let says_so = |node: &Node| {
            let words = ["aria-label", "title", "class"].map(|key| node.attr(key).unwrap_or("")).join(" ");
            let words = words.to_lowercase();
            words.contains(if is_later { "next" } else { "prev" })
                && !["year", "super"].iter().any(|far| words.contains(far))
                && number_in(*node).is_none()
                && !node.descendants().any(|inner| inner.role() == "button")
        };
        let is_wordless = |node: &Node| {
            let is_pressable = node.role() == "button" || node.attr("cursor") == Some("pointer");
            is_pressable && node.at < self.0[0].1.at && !node.seen_text(20).contains(char::is_alphanumeric)
        };
        // Unnamed arrows flank the title. Of two pairs, the inner one turns the month.
        let by_place = |calendar: Node<'a>| {
            let arrows: Vec<_> = calendar.descendants().filter(is_drawn).filter(is_wordless).collect();
            matches!(arrows.len(), 2 | 4).then(|| arrows[arrows.len() / 2 - usize::from(!is_later)])
        };
        let floats = |above: &Node| above.has(Flag::Absolute) || above.has(Flag::Fixed);
        let around = || day.ancestors().take(10);
        let named = around().find_map(|calendar| calendar.descendants().filter(is_drawn).find(says_so));
        named.or_else(|| by_place(around().find(floats)?))
    }
}
