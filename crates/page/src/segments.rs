//! A date or time that is drawn as a row of spin buttons, one for each of its parts.

use crate::{Node, Sight};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    /// AM or PM.
    Half,
}

pub struct Segments<'a>(pub Vec<(Part, Node<'a>)>);

pub fn is_segment(node: Node) -> bool {
    node.role() == "spinbutton" && node.tag() != "input"
}

pub fn group_of(segment: Node) -> Option<Node> {
    segment.ancestors().take(4).find(|above| above.role() == "group")
}

/// The group of segments that this one begins.
pub fn begun_by(segment: Node) -> Option<Node> {
    let group = group_of(segment)?;
    (Segments::of(group)?.0.first()?.1 == segment).then_some(group)
}

impl<'a> Segments<'a> {
    /// Parts are told by their ranges and their order, which hold in any language.
    pub fn of(group: Node<'a>) -> Option<Self> {
        let all: Vec<_> =
            group.descendants().take(80).filter(|node| is_segment(*node) && node.sight() <= Sight::Faded).collect();
        let most = |node: &Node| node.attr("aria-valuemax").and_then(|most| most.parse::<u32>().ok());
        let minute = all.iter().position(|node| most(node) == Some(59));
        let part = |at: usize, node: &Node| match most(node) {
            _ if minute == Some(at + 1) => Part::Hour,
            Some(59) if minute == Some(at) => Part::Minute,
            Some(59) => Part::Second,
            Some(1000..) => Part::Year,
            Some(28..=31) => Part::Day,
            Some(12) if node.attr("aria-valuemin") == Some("1") => Part::Month,
            _ => Part::Half,
        };
        let segments = Self(all.iter().enumerate().map(|(at, node)| (part(at, node), *node)).collect());
        let is_single = |(part, _): &(Part, Node)| segments.0.iter().filter(|other| other.0 == *part).count() == 1;
        let is_whole = group.role() == "group" && segments.0.iter().all(is_single) && !segments.input_type().is_empty();
        is_whole.then_some(segments)
    }

    fn has(&self, part: Part) -> bool {
        self.0.iter().any(|segment| segment.0 == part)
    }

    /// The native input that would hold the same.
    pub fn input_type(&self) -> &'static str {
        match (self.has(Part::Year) && self.has(Part::Month), self.has(Part::Day), self.has(Part::Hour)) {
            (true, true, true) => "datetime-local",
            (true, true, false) => "date",
            (true, false, false) => "month",
            (false, false, true) => "time",
            _ => "",
        }
    }

    /// What to type into each, for a value as that native input spells it.
    pub fn keys_for(&self, value: &str) -> Vec<String> {
        const ORDER: [Part; 6] = [Part::Year, Part::Month, Part::Day, Part::Hour, Part::Minute, Part::Second];
        let numbers = value.split(['-', 'T', ':']).filter_map(|number| number.parse::<u32>().ok());
        let given: Vec<_> = ORDER.into_iter().skip(if self.has(Part::Year) { 0 } else { 3 }).zip(numbers).collect();
        let number = |part| given.iter().find(|it| it.0 == part).map_or(0, |it| it.1);
        let keys = |part| match part {
            Part::Half => if number(Part::Hour) < 12 { "A" } else { "P" }.into(),
            Part::Hour if self.has(Part::Half) => format!("{:02}", (number(part) + 11) % 12 + 1),
            _ => format!("{:02}", number(part)),
        };
        self.0.iter().map(|(part, _)| keys(*part)).collect()
    }
}

/// Whether a segment shows what those keys stand for.
pub fn shows(segment: Node, keys: &str) -> bool {
    let shown = crate::text::plain(&segment.seen_text(40));
    match keys.parse::<u32>() {
        Ok(number) => [shown.as_str(), segment.attr("aria-valuenow").unwrap_or("")]
            .iter()
            .find_map(|it| it.parse::<u32>().ok())
            .is_some_and(|shown| shown == number),
        Err(_) => shown.starts_with(&keys.to_lowercase()),
    }
}
