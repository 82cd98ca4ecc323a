//! What must hold for any text that a page or an agent can send.

use tabwire_matching::{Candidate, Choice, Field, assign, choose, fold, rank, same_value, spell_all};
use wasm_bindgen_test::wasm_bindgen_test;

const PIECES: &str = "email|Name|first |last |confirm |password|phone|day|month|year|MM|yyyy|birth|March|pm|T|0|12|2031|\
    99999999999999999999|-|/|.|,|(|)|+|#|:| | |\n|é|İ|ß|名|メール|имя|😀|\u{301}|\u{202e}";

fn text(random: &mut fastrand::Rng) -> String {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

fn field(random: &mut fastrand::Rng) -> Field {
    let types = ["text", "text", "text", "password", "date", "time", "datetime-local", "color", "select"];
    Field {
        role: random.choice(["textbox", "textbox", "checkbox", "radio", "radiogroup"]).unwrap().into(),
        input_type: random.choice(types).unwrap().into(),
        label: text(random),
        placeholder: text(random),
        name: text(random),
        group: text(random),
        form: random.u64(..2),
        max_length: random.bool().then(|| random.usize(..5)),
        usable: true,
        ..Field::default()
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn no_field_gets_two_keys() {
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let fields: Vec<Field> = (0..8).map(|_| field(random)).collect();
        let entries: Vec<_> =
            (0..5).map(|i| (if i < 2 { fields[i].label.clone() } else { text(random) }, text(random))).collect();
        let entries: Vec<(&str, &str)> = entries.iter().map(|(key, value)| (&**key, &**value)).collect();
        let mut filled = Vec::new();
        for (found, (_, value)) in assign(&entries, &fields).into_iter().zip(&entries) {
            let Ok(found) = found else { continue };
            let spelled = spell_all(value, &found.iter().map(|&index| &fields[index]).collect::<Vec<_>>());
            assert!(!found.is_empty() && spelled.len() == found.len());
            assert!(found.iter().all(|index| !filled.contains(index)), "{entries:?} {fields:?}");
            filled.extend(found);
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_label_chooses_its_own_option_and_a_lost_digit_is_noticed() {
    let random = &mut fastrand::Rng::with_seed(2);
    for _ in 0..3000 {
        let (a, b) = (text(random), text(random));
        let choices = [&a, &b].map(|label| Choice { label: label.clone(), value: text(random) });
        if a.trim() != b.trim() {
            assert_eq!(choose(&b, &choices), Ok(1), "{choices:?}");
        }
        assert_eq!(fold(&fold(&a)), fold(&a));
        assert!(!same_value(&format!("{a}7{b}"), &format!("{a}{b}")), "{a:?} {b:?}");
        let page = [&a, &b].map(|name| Candidate { name, ..Candidate::default() });
        assert_eq!(rank(&text(random), &page).len(), 2);
    }
}
