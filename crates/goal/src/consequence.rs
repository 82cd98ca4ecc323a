//! Whether the goal asks for an action that is hard to take back.

use crate::intent::Intent;
use crate::values::Values;
use crate::vocabulary::{Verb, Weight, Word, content, words};

/// Verbs that are nouns too, as in "Cancel order" and "Order history".
const ALSO_NOUNS: &str = "order purchase post book transfer archive block merge refund bestellung commande pedido compra ordine \
    bestelling zamowienie";
const NOUN_ENDINGS: &str = "history status details detail summary number list by requests settings";
/// With these, what matters is what they are done to.
const DESTROYING: [&str; 4] = ["delete", "revoke", "reset", "disable"];

pub struct Permission<'a> {
    pub intent: &'a Intent,
    pub values: &'a Values,
    pub allow: &'a [String],
}

/// The consequential verbs of a label.
pub fn consequences(label: &str) -> Vec<Word> {
    let words = content(label);
    let is_noun = |index: usize| {
        let governs = |before: &Word| {
            before.is_any(&["open", "edit", "search", "back"])
                || before.folded == "new"
                || before.weighs(Weight::Consequential) && !before.is_any(&["send"])
        };
        words[index].among(ALSO_NOUNS)
            && (words[..index].iter().any(governs) && !joins_two_actions(label)
                || words.get(index + 1).is_some_and(|next| next.among(NOUN_ENDINGS)))
    };
    (0..words.len())
        .filter(|&i| words[i].weighs(Weight::Consequential) && !is_noun(i))
        .map(|i| words[i].clone())
        .collect()
}

fn joins_two_actions(label: &str) -> bool {
    label.contains(['&', '+']) || words(label).iter().any(|word| word.among(crate::vocabulary::CONJUNCTIONS))
}

/// Whether a label only agrees ("Yes, I'm sure", "OK", "Continue"), so that the question above it says what it does.
pub fn only_agrees(label: &str) -> bool {
    let words = content(label);
    !words.is_empty() && words.iter().all(|word| word.weighs(Weight::Light))
}

impl Permission<'_> {
    /// The first verb of this label that may not be carried out.
    pub fn unasked(&self, label: &str) -> Option<&'static str> {
        let is_forbidden = |verb: &Verb| self.intent.forbidden.contains(verb.name);
        let unasked = consequences(label).into_iter().find(|word| {
            let Some(verb) = word.verb else { return false };
            !self.allows(verb.name) && (is_forbidden(verb) || !self.asks(verb) || self.has_other_object(word, label))
        });
        let forbidden = || {
            words(label).into_iter().find(|it| {
                it.verb.is_some_and(|verb| {
                    verb.weight != Weight::Consequential
                        && is_forbidden(verb)
                        && !self.allows(verb.name)
                        && !self.intent.asks_for(it)
                })
            })
        };
        unasked.or_else(forbidden).and_then(|word| word.verb).map(|verb| verb.name)
    }

    /// The same for a question in whole sentences, whose other words are not all objects.
    pub fn unasked_in_prose(&self, text: &str) -> Option<&'static str> {
        consequences(text).iter().find_map(|word| self.unasked(&word.folded))
    }

    /// Whether the goal says to leave a form unsent.
    pub fn forbids_submitting(&self) -> bool {
        self.intent.forbidden.contains("submit") && !self.allows("submit")
    }

    fn allows(&self, name: &str) -> bool {
        self.allow.iter().any(|allowed| allowed.trim() == "*" || words(allowed).iter().any(|word| word.is_any(&[name])))
    }

    fn asks(&self, verb: &Verb) -> bool {
        let mut asked = self.intent.verbs.iter().map(String::as_str).chain(self.intent.light_verbs.iter().copied());
        asked.any(|name| verb.is_asked_by(name))
    }

    /// "Delete the draft" does not ask for "Delete account". Nouns of two languages cannot be compared.
    fn has_other_object(&self, verb: &Word, label: &str) -> bool {
        let same_language =
            |own: &Word| own.verb == verb.verb && (own.english && verb.english || own.folded == verb.folded);
        let objects: Vec<_> = content(label).into_iter().filter(|word| word.verb.is_none()).collect();
        verb.is_any(&DESTROYING)
            && self.intent.words.iter().any(same_language)
            && !objects.is_empty()
            && !objects.iter().any(|word| self.intent.mentions(&word.term))
            && self.values.held_by(label).is_empty()
    }
}
