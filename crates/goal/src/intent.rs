//! What a goal asks for, and what it forbids.

use crate::values::{Echo, Values, spans};
use crate::vocabulary::{self as vocab, Weight, Word, words};
use std::collections::BTreeSet;

const QUOTE_MARKS: [(char, &str); 7] =
    [('"', "\""), ('\'', "'"), ('`', "`"), ('“', "”"), ('„', "“”"), ('‘', "’"), ('«', "»")];

#[derive(Debug, Default)]
pub struct Intent {
    /// The verbs that it asks for. Two goals of one kind have the same.
    pub verbs: BTreeSet<String>,
    /// Light verbs, which ask for little: "submit", "click".
    pub light_verbs: BTreeSet<&'static str>,
    pub forbidden: BTreeSet<&'static str>,
    /// The words that are not negated, quoted ones too.
    pub words: Vec<Word>,
    /// The terms that it uses outside quotes and data values.
    pub own_terms: BTreeSet<String>,
    /// The terms that say what it is about, without verbs or any word of a value.
    pub topic: BTreeSet<String>,
    /// The terms of the topic that look like a name or number, such as "Ada" and "1042".
    pub names: BTreeSet<String>,
    /// Those words as the goal spells them.
    pub spelled_names: Vec<String>,
    /// It asks for one thing and then another.
    pub has_parts: bool,
    /// Every word in order, negated or not.
    all_words: Vec<Word>,
}

/// The places of the quoted strings in a goal, with their marks.
fn quoted_places(goal: &str) -> Vec<std::ops::Range<usize>> {
    let is_letter = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
    let mut places: Vec<std::ops::Range<usize>> = Vec::new();
    for (start, opener) in goal.char_indices() {
        let Some((_, closers)) = QUOTE_MARKS.iter().find(|(mark, _)| *mark == opener) else { continue };
        // An apostrophe has a letter on its outer side.
        let may_be_apostrophe = matches!(opener, '\'' | '‘');
        if places.last().is_some_and(|last| last.end > start)
            || may_be_apostrophe && is_letter(goal[..start].chars().next_back())
        {
            continue;
        }
        let ends = goal[start..].char_indices().skip(1).filter(|(_, c)| closers.contains(*c));
        let mut ends = ends.map(|(at, c)| start + at + c.len_utf8());
        places.extend(
            ends.find(|&end| !may_be_apostrophe || !is_letter(goal[end..].chars().next())).map(|end| start..end),
        );
    }
    places
}

pub fn quotes(goal: &str) -> Vec<String> {
    let inside = |place: std::ops::Range<usize>| {
        let mut chars = goal[place].chars();
        chars.next();
        chars.next_back();
        chars.as_str().trim().to_owned()
    };
    quoted_places(goal).into_iter().map(inside).filter(|quote| !quote.is_empty()).collect()
}

/// Stands for a quote or value while the goal's grammar is read, so that its words ask for nothing.
const SOMETHING: &str = "qqq";

impl Intent {
    pub fn new(goal: &str, values: &Values) -> Self {
        let mut bare = goal.to_owned();
        for place in quoted_places(goal).into_iter().rev() {
            bare.replace_range(place, &format!(" {SOMETHING} "));
        }
        // A value that is itself a verb (Action=Delete) is still the goal's verb where the goal begins with it.
        let first_word_end =
            spans(&bare).first().filter(|(_, word)| vocab::is_common(word)).map_or(0, |(at, _)| at.end);
        let (first, rest) = bare.split_at(first_word_end);
        let is_data = |echo| matches!(echo, Echo::Whole(index) if !values.0[index].quoted);
        let bare = first.to_owned() + &values.replace(rest, |echo| is_data(echo).then(|| SOMETHING.to_owned()));

        let mut intent = Self { all_words: words(goal), ..Self::default() };
        let mut negated_terms = BTreeSet::new();
        for sentence in bare.replace("n't", " not").replace("n’t", " not").split(['.', ';', '!', '?', '\n']) {
            let mut negating = false;
            for clause in sentence.split([',', ':']) {
                intent.read_clause(&words(clause), &mut negating, &mut negated_terms, values);
            }
        }
        let is_wanted = |word: &&Word| intent.own_terms.contains(&word.term) || !negated_terms.contains(&word.term);
        intent.words = intent.all_words.iter().filter(|word| !word.is_small()).filter(is_wanted).cloned().collect();
        if intent.light_verbs.contains("click") {
            // `Click "Delete"` asks for what the quote says.
            let quoted = quotes(goal).into_iter().flat_map(|quote| words(&quote)).filter_map(|word| word.verb);
            let asked = quoted.filter(|verb| verb.weight == Weight::Consequential && intent.forbidden.is_empty());
            intent.verbs.extend(asked.map(|verb| verb.name.to_owned()).collect::<Vec<_>>());
        }
        let names =
            spans(&bare).into_iter().map(|(place, _)| &bare[place]).filter(|it| !it.starts_with(char::is_lowercase));
        let is_topic = |name: &&str| words(name).iter().any(|word| intent.topic.contains(&word.term));
        intent.spelled_names = names.filter(is_topic).map(str::to_owned).collect();
        intent.names = intent.spelled_names.iter().flat_map(|name| words(name)).map(|word| word.term).collect();
        // "Fill in the order form and submit it".
        let is_sent = intent.light_verbs.contains("submit") || intent.verbs.contains("send");
        if is_sent && intent.light_verbs.contains("fill") && intent.topic.remove("order") {
            intent.verbs.insert("order".into());
        }
        if intent.verbs.contains("invite") {
            intent.topic.remove("user");
        }
        intent
    }

    fn read_clause(&mut self, clause: &[Word], negating: &mut bool, negated: &mut BTreeSet<String>, values: &Values) {
        let is_aside = clause.first().is_some_and(|word| word.among(vocab::PREPOSITIONS));
        for part in clause.split_inclusive(|word| word.among(vocab::TURNS)) {
            *negating |= part.iter().any(|word| word.among(vocab::LATE_NEGATIONS));
            // The verb that the words so far depend on.
            let mut head: Option<&Word> = None;
            for (index, word) in part.iter().enumerate() {
                *negating |= word.among(vocab::NEGATIONS);
                if word.among(vocab::CONJUNCTIONS) && part.get(index + 1).is_some_and(|next| next.verb.is_some()) {
                    head = None;
                }
                if word.is_small() || word.folded == SOMETHING {
                    continue;
                }
                if *negating {
                    negated.insert(word.term.clone());
                    self.forbidden.extend(forbidden_by(word));
                    continue;
                }
                self.own_terms.insert(word.term.clone());
                let follows_small_word = index > 0
                    && (part[index - 1].among(vocab::DETERMINERS)
                        || part[index - 1].among(vocab::PREPOSITIONS) && part[index - 1].folded != "to");
                let is_verb = match (head, word.verb) {
                    (None, Some(_)) => !follows_small_word,
                    (None, None) => !is_aside && !follows_small_word && self.verbs.is_empty(),
                    // "Place an order", "send an invitation", "create an order".
                    (Some(head), Some(_)) if head.is_any(&["fill"]) && head.folded != "make" => false,
                    (Some(head), Some(_)) if head.weighs(Weight::Light) => word.folded != "new",
                    (Some(head), Some(_)) if head.is_any(&["send"]) => word.is_any(&["invite"]),
                    (Some(head), Some(_)) if head.is_any(&["add"]) => {
                        word.is_any(&["order"])
                            && part[..index].iter().all(|it| it.is_small() || it.is_any(&["add"]))
                            && index + 1 == part.len()
                    }
                    // In German and Dutch the verb may come last.
                    (Some(head), Some(_)) => head.verb.is_none() && !word.english && index + 1 == part.len(),
                    (Some(_), None) => false,
                };
                let is_echo = !values.echoes(&word.folded).is_empty();
                if is_verb && !(is_echo && word.verb.is_none()) {
                    self.take_verb(word, head, part);
                } else if !is_echo && word.folded != "new" {
                    self.topic.insert(word.term.clone());
                }
                if is_verb {
                    head = Some(word);
                }
            }
            if part.last().is_some_and(|word| word.among(vocab::TURNS)) {
                *negating = false;
            }
        }
    }

    fn take_verb(&mut self, word: &Word, head: Option<&Word>, part: &[Word]) {
        self.has_parts |= head.is_none() && !(self.verbs.is_empty() && self.light_verbs.is_empty());
        if let Some(replaced) = head.and_then(|head| head.verb) {
            self.verbs.remove(replaced.name);
        }
        let has = |particle: &str| part.iter().any(|word| word.folded == particle);
        match word.verb {
            Some(verb) if verb.weight == Weight::Light => drop(self.light_verbs.insert(verb.name)),
            Some(verb) => drop(self.verbs.insert(verb.name.to_owned())),
            None if word.among("turn switch") && has("off") => drop(self.verbs.insert("disable".into())),
            None if word.among("turn switch") && has("on") => drop(self.verbs.insert("enable".into())),
            None => drop(self.verbs.insert(word.term.clone())),
        }
    }

    pub fn mentions(&self, term: &str) -> bool {
        self.words.iter().any(|word| word.term == term)
    }

    pub fn asks_for(&self, word: &Word) -> bool {
        let name = word.verb.map_or(word.term.as_str(), |verb| verb.name);
        self.verbs.contains(name)
    }

    /// Whether the goal wants this option ("as an admin", "with gift wrap"), wants it off ("without"), or does not say.
    pub fn wants(&self, option: &str) -> Option<bool> {
        let option: Vec<_> = words(option).into_iter().map(|word| word.folded).collect();
        let starts = (0..self.all_words.len()).filter(|&at| {
            !option.is_empty() && self.all_words[at..].iter().map(|word| &word.folded).take(option.len()).eq(&option)
        });
        starts.into_iter().find_map(|at| {
            let before = self.all_words[..at].iter().rev().find(|word| !word.among(vocab::DETERMINERS))?;
            let is_negated = !self.mentions(&self.all_words[at].term);
            match before.among(vocab::PREPOSITIONS) && !before.among("from of von van du des di") {
                true if before.among(vocab::NEGATIONS) => Some(false),
                true if !is_negated => Some(true),
                _ => None,
            }
        })
    }
}

/// The verb that a negated word forbids, also as "deleting" or "saving".
fn forbidden_by(word: &Word) -> Option<&'static str> {
    let base = || {
        let root = word.folded.strip_suffix("ing")?;
        [root.to_owned(), format!("{root}e"), word.term.clone()].iter().find_map(|form| words(form).first()?.verb)
    };
    word.verb.or_else(base).map(|verb| verb.name)
}
