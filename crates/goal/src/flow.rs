//! A run that worked, as it is stored: roles, labels and which key went where, and never a value.

use crate::intent::Intent;
use crate::page::Control;
use crate::values::{Echo, Values, same_key, spans};
use crate::vocabulary::content;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use tabwire_matching::fold;
use tabwire_protocol::results::Element;

/// Stands for a piece of a value. It fits nothing, so another source has to find that control again.
const UNKNOWN: &str = "{?}";
/// With these verbs the rest of a goal's wording does not change what is done.
const SELF_CONTAINED: [&str; 7] = ["invite", "order", "sign in", "register", "subscribe", "contact", "search"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    #[serde(default)]
    pub id: u32,
    pub site: String,
    pub verbs: BTreeSet<String>,
    /// 16-bit fingerprints of what the goal was about. The goal itself may hold a name or a password.
    pub topic: BTreeSet<u16>,
    /// The terms that both the goal and a clicked control had. They steered the run, so a goal must have them too.
    pub anchors: BTreeSet<String>,
    pub keys: Vec<String>,
    pub steps: Vec<FlowStep>,
    #[serde(default)]
    pub runs: u32,
    #[serde(default)]
    pub used_ms: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum FlowStep {
    Fill {
        fields: Vec<FlowField>,
    },
    Click(Place),
    Enter(Place),
    /// A model set this field to something that was not data. What it chose is not kept, so it must choose again.
    Choose(Place),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FlowField {
    pub key: String,
    /// Absent where the label told the value, as a radio button's does. The key then finds the field.
    #[serde(flatten)]
    pub place: Option<Place>,
}

/// A control. In its texts, `{key}` stands for that key's value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub role: String,
    pub label: String,
    /// Words that its row or group must hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// It sent the form that had just been filled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sends: bool,
}

fn template(text: &str, values: &Values) -> String {
    values.replace(&text.replace(['{', '}'], " "), |echo| match echo {
        Echo::Whole(index) if !values.0[index].secret => {
            Some(format!("{{{}}}", values.0[index].key.replace(['{', '}'], " ")))
        }
        _ => Some(UNKNOWN.to_owned()),
    })
}

/// A template's fixed pieces, each with the key that follows it.
fn pieces(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    template.split('}').map(|piece| piece.split_once('{').map_or((piece, None), |(fixed, key)| (fixed, Some(key))))
}

/// The template with today's values, piece by piece.
fn render(template: &str, values: &Values) -> Option<Vec<String>> {
    let mut rendered = Vec::new();
    for (fixed, key) in pieces(template) {
        rendered.push(fixed.to_owned());
        if let Some(key) = key {
            rendered.push(values.index_of(key).map(|index| &values.0[index]).filter(|it| !it.secret)?.text());
        }
    }
    Some(rendered)
}

impl Place {
    /// `has_twins` says that other controls have the same role and name.
    pub fn of(element: &Element, has_twins: bool, intent: &Intent, values: &Values) -> Self {
        let within = element.context.as_deref().and_then(|context| {
            let whole = template(context, values);
            // A row holds much else about a person, so only the words that chose it are kept.
            let mut chosen_by = Vec::new();
            for (fixed, key) in pieces(&whole) {
                let words = spans(fixed).into_iter().map(|(place, _)| &fixed[place]);
                chosen_by.extend(
                    words.filter(|it| content(it).iter().any(|word| intent.mentions(&word.term))).map(str::to_owned),
                );
                chosen_by.extend(key.filter(|key| *key != "?").map(|key| format!("{{{key}}}")));
            }
            if !chosen_by.is_empty() {
                return Some(chosen_by.join(" "));
            }
            (has_twins || whole.contains(UNKNOWN) && !element.is_field() && !element.submits).then_some(whole)
        });
        Self { role: element.role.clone(), label: template(&element.name, values), within, sends: false }
    }

    pub fn has_slots(&self) -> bool {
        self.label.contains('{') || self.within.as_ref().is_some_and(|within| within.contains('{'))
    }

    /// The controls that it may mean.
    pub fn find<'a>(&self, among: impl Iterator<Item = &'a Element>, values: &Values) -> Vec<&'a Element> {
        let within = render(self.within.as_deref().unwrap_or_default(), values);
        let (Some(label), Some(within)) = (render(&self.label, values), within) else { return Vec::new() };
        let (label, folded_label) = (label.concat(), fold(&label.concat()));
        // Fixed words may stand anywhere in the row, and a value must stand there whole.
        let needed = within.iter().enumerate().flat_map(|(index, piece)| match index % 2 {
            0 => spans(piece).into_iter().map(|(_, word)| word).collect(),
            _ => vec![fold(piece)],
        });
        let needed: Vec<_> = needed.map(|phrase| format!(" {phrase} ")).collect();
        let fits = |it: &&Element| {
            let same_label = || if folded_label.is_empty() { it.name == label } else { fold(&it.name) == folded_label };
            let in_its_row = || {
                let context = format!(" {} ", fold(it.context.as_deref().unwrap_or_default()));
                needed.iter().all(|phrase| context.contains(phrase))
            };
            it.role == self.role && same_label() && in_its_row()
        };
        among.filter(fits).collect()
    }

    fn fixed_terms(&self) -> Vec<String> {
        let texts = [self.label.as_str(), self.within.as_deref().unwrap_or_default()];
        texts
            .into_iter()
            .flat_map(pieces)
            .flat_map(|(fixed, _)| content(fixed))
            .filter(|word| word.verb.is_none())
            .map(|word| word.term)
            .collect()
    }
}

impl FlowStep {
    /// The keys whose values it puts in a field or finds a control by.
    pub fn keys(&self) -> Vec<&str> {
        match self {
            Self::Fill { fields } => fields.iter().map(|field| field.key.as_str()).collect(),
            Self::Click(place) | Self::Enter(place) | Self::Choose(place) => [&place.label]
                .into_iter()
                .chain(&place.within)
                .flat_map(|it| pieces(it))
                .filter_map(|(_, key)| key)
                .collect(),
        }
    }

    pub fn describe(&self) -> String {
        let (action, place) = match self {
            Self::Fill { .. } => {
                let mut keys = self.keys();
                keys.dedup();
                return format!("fill {}", crate::page::quote(&keys.join(", ")));
            }
            Self::Click(place) => ("click", place),
            Self::Enter(place) => ("Enter in", place),
            Self::Choose(place) => ("choose in", place),
        };
        let Place { role, label, within, .. } = place.clone();
        format!("{action} {}", Element { role, name: label, context: within, ..Element::default() }.describe())
    }
}

/// FNV-1a folded to 16 bits: enough to tell two topics apart, and too little to name a word.
fn fingerprint(term: &str) -> u16 {
    let hash = term.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash >> 16) as u16 ^ hash as u16
}

impl Flow {
    pub fn new(site: &str, intent: &Intent, values: &Values, steps: Vec<FlowStep>) -> Self {
        let clicked =
            steps.iter().filter_map(|step| if let FlowStep::Click(place) = step { Some(place) } else { None });
        Self {
            id: 0,
            site: site.to_owned(),
            verbs: intent.verbs.clone(),
            topic: intent.topic.iter().map(|term| fingerprint(term)).collect(),
            anchors: clicked.flat_map(Place::fixed_terms).filter(|term| intent.topic.contains(term)).collect(),
            keys: values.data_keys(),
            steps,
            runs: 0,
            used_ms: 0,
        }
    }

    fn shared_keys(&self, keys: &[String]) -> usize {
        self.keys.iter().filter(|own| keys.iter().any(|key| same_key(own, key))).count()
    }

    /// How well it serves this goal and data: higher is better. `None` if it is of another kind.
    pub fn fit(&self, intent: &Intent, values: &Values) -> Option<impl Ord + use<>> {
        let keys = values.data_keys();
        let shared = self.shared_keys(&keys);
        let topic: BTreeSet<_> = intent.topic.iter().map(|term| fingerprint(term)).collect();
        let is_self_contained =
            !self.verbs.is_empty() && self.verbs.iter().all(|verb| SELF_CONTAINED.contains(&verb.as_str()));
        let is_rewording = topic.is_subset(&self.topic) || self.topic.is_subset(&topic);
        let same_topic = match shared {
            // With no data, nothing but the goal's words says what to act on.
            0 => self.keys.is_empty() && keys.is_empty() && topic == self.topic,
            _ if !self.is_explained_by(intent) => is_rewording,
            _ => is_rewording || is_self_contained || shared > 1 && !topic.is_disjoint(&self.topic),
        };
        let fits = self.verbs == intent.verbs && same_topic && self.anchors.iter().all(|term| intent.mentions(term));
        fits.then_some((self.anchors.len(), shared, topic == self.topic, self.used_ms))
    }

    /// Whether the goal or data names each click. One that a model chose may rest on any word of the old goal.
    fn is_explained_by(&self, intent: &Intent) -> bool {
        let is_named = |place: &Place| content(&place.label).iter().any(|word| intent.mentions(&word.term));
        self.steps
            .iter()
            .all(|step| !matches!(step, FlowStep::Click(it) if !it.sends && !it.has_slots() && !is_named(it)))
    }

    /// Whether one should replace the other.
    pub fn is_same_kind(&self, other: &Flow) -> bool {
        (&self.site, &self.verbs, &self.anchors) == (&other.site, &other.verbs, &other.anchors)
            && (self.topic == other.topic || self.steps == other.steps && !self.keys.is_empty())
            && self.has_keys_of(other)
    }

    pub fn has_keys_of(&self, other: &Flow) -> bool {
        self.keys.len() == other.keys.len() && self.shared_keys(&other.keys) == self.keys.len()
    }
}
