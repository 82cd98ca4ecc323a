use tabwire_matching::{Choice, Field, NoChoice, choose, same_value, spell, spell_all, truth};
use wasm_bindgen_test::wasm_bindgen_test;

/// Options parted by semicolons, each `label` or `label=value`.
fn choices(list: &str) -> Vec<Choice> {
    let choice = |item: &str| {
        let (label, value) = item.split_once('=').unwrap_or((item, item));
        Choice { label: label.into(), value: value.into() }
    };
    list.split(';').map(choice).collect()
}

const MONTHS_FROM_ZERO: &str = "Jan=0;Feb=1;Mar=2;Apr=3;May=4;Jun=5;Jul=6;Aug=7;Sep=8;Oct=9;Nov=10;Dec=11";

#[wasm_bindgen_test(unsupported = test)]
fn a_value_chooses_the_option_it_means() {
    for (value, list, label) in [
        ("admin", "Non-admin;Admin", "Admin"),
        ("eu-west", "Ireland=eu-west;Ohio=us-east", "Ireland"),
        ("one way", "Round-trip;One-way", "One-way"),
        ("C++", "C;C#;C++", "C++"),
        ("a-", "A;A+;A-", "A-"),
        ("UK", "Ukraine=1;United Kingdom=2", "United Kingdom"),
        ("gb", "Gabon=1;United Kingdom (UK)=2", "United Kingdom (UK)"),
        ("Poland", "Pologne=PL;Portugal=PT", "Pologne"),
        ("United States", "United States Minor Outlying Islands;United States of America", "United States of America"),
        ("Canada", "Canada=CA;Brazil=BR;Canada=CA", "Canada"),
        ("Illinois", "ID;IL;IN;NY;TX", "IL"),
        ("nsw", "Victoria=1;New South Wales=2", "New South Wales"),
        ("4", MONTHS_FROM_ZERO, "Apr"),
        ("December", MONTHS_FROM_ZERO, "Dec"),
        ("April", "01;02;03;04;05;06;07;08;09;10;11;12", "04"),
        ("3", "02 - Februar=a;03 - März=b", "03 - März"),
        ("2", "1 adult=0;2 adults=1;3 adults=2", "2 adults"),
        ("2028", "27;28;29", "28"),
        ("28", "2027;2028", "2028"),
        ("F", "Man=1;Woman=2", "Woman"),
        ("true", "No, thanks=a;Yes, please=b", "Yes, please"),
        ("1", "No;Yes", "Yes"),
        ("Express", "Standard (5 days);Express (2 days)", "Express (2 days)"),
        ("Can view user", "Auth | user | Can add user;Auth | user | Can view user", "Auth | user | Can view user"),
        ("", "Pick one=;Red", "Pick one"),
    ] {
        let list = choices(list);
        assert_eq!(choose(value, &list).map(|index| list[index].label.as_str()), Ok(label), "{value}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_near_miss_chooses_nothing() {
    for (value, list) in [
        ("Express overnight", "Standard;Express"),
        ("Admin", "Non-admin;Guest"),
        ("Medium", "Rare;Medium rare"),
        ("C++", "C;Rust"),
        ("-5", "5;6"),
        ("1.5", "15;16"),
        ("10", "10 - 20=a;Small ($10)=b"),
        ("2", "10=1;20=2"),
        ("Illinois", "Israel=IL;Italy=IT;Japan=JP"),
        ("Germany", "Delaware=DE;Texas=TX"),
        ("Male", "S;M;L"),
        ("true", "0;1;2"),
        ("Guinea", "Papua New Guinea;Guinea-Bissau"),
    ] {
        assert_eq!(choose(value, &choices(list)), Err(NoChoice::None), "{value}");
    }
    assert_eq!(choose("Paris", &choices("Paris, France;Rome;Paris, Texas")), Err(NoChoice::Several(vec![0, 2])));
    assert_eq!(choose("Ada", &choices("Ada=1;Ada=2")), Err(NoChoice::Several(vec![0, 1])));
}

#[wasm_bindgen_test(unsupported = test)]
fn truth_has_many_spellings() {
    assert_eq!(["true", " Yes", "1", "ON"].map(truth), [Some(true); 4]);
    assert_eq!(["false", "NO", "0", "off"].map(truth), [Some(false); 4]);
    assert_eq!(["", "maybe", "-1", "2", "not true"].map(truth), [None; 5]);
}

fn input(input_type: &str, label: &str) -> Field {
    Field { role: "textbox".into(), input_type: input_type.into(), label: label.into(), ..Field::default() }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_is_spelled_as_the_field_asks() {
    for (value, input_type, label, spelled) in [
        ("18 March 2031", "date", "", "2031-03-18"),
        ("Tuesday, Mar 18th, 2031", "date", "", "2031-03-18"),
        ("18/03/2031", "date", "", "2031-03-18"),
        ("2031年3月18日", "date", "", "2031-03-18"),
        ("", "date", "", ""),
        ("March 2031", "month", "", "2031-03"),
        ("3:30 pm", "time", "", "15:30"),
        ("12 a.m.", "time", "", "00:00"),
        ("00:05", "text", "hh:mm aa", "12:05 AM"),
        ("3:30 pm", "text", "HH:MM", "15:30"),
        ("18 March 2031, 3:30 pm", "datetime-local", "", "2031-03-18T15:30"),
        ("2031-03-18T09:05", "datetime-local", "", "2031-03-18T09:05"),
        ("#F80", "color", "", "#ff8800"),
        ("rgb(0, 128, 255)", "color", "", "#0080ff"),
        ("2031-03-08", "text", "Start (DD/MM/YYYY)", "08/03/2031"),
        ("2031-03-08", "text", "TT.MM.JJJJ", "08.03.2031"),
        ("2031-03-08", "text", "JJ/MM/AAAA", "08/03/2031"),
        ("2031-03-08", "text", "m/d/yyyy", "3/8/2031"),
        ("2031-03-08", "text", "dd-mmm-yy", "08-Mar-31"),
        ("2031-03-08", "text", "YYYYMMDD", "20310308"),
        ("01/02/2024", "text", "DD/MM/YYYY", "01/02/2024"),
        ("November 2028", "tel", "Expiry MM / YY", "11/28"),
        ("tomorrow", "text", "DD/MM/YYYY", "tomorrow"),
        ("1990-04-17", "text", "Day", "17"),
        ("1990-04-17", "text", "MM", "04"),
        ("April", "text", "MM", "04"),
        ("2028", "text", "YY", "28"),
        ("2031-03-08", "text", "Start", "2031-03-08"),
        ("2000", "text", "Width (mm)", "2000"),
        ("Mary Ann", "text", "First name", "Mary Ann"),
    ] {
        assert_eq!(spell(value, &input(input_type, label)).as_deref(), Ok(spelled), "{value} in {input_type} {label}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_doubtful_date_is_refused_with_the_reason() {
    for (value, input_type, label, reason) in [
        ("01/02/2024", "date", "", "day/month or month/day"),
        ("01/02/2024", "text", "YYYY-MM-DD", "day/month or month/day"),
        ("01/02/2024", "text", "Day", "day/month or month/day"),
        ("2023-02-29", "date", "", "not a date in the calendar"),
        ("2023-02-29", "text", "Start date", "not a date in the calendar"),
        ("March 2031", "date", "", "not a whole date"),
        ("18 March", "month", "", "not a whole date"),
        ("25:00", "time", "", "not a time"),
        ("2031-03-18T09:05+02:00", "datetime-local", "", "local time"),
        ("blurple", "color", "", "not a colour"),
    ] {
        let error = spell(value, &input(input_type, label)).unwrap_err();
        assert!(error.contains(reason), "{value}: {error}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_whole_value_is_shared_out_over_its_parts() {
    let names = [&input("text", "First name"), &input("text", "Last name")];
    for (name, given, family) in [
        ("Ada Quill", "Ada", "Quill"),
        ("Mary Ann van der Berg", "Mary Ann", "van der Berg"),
        ("Quill, Ada", "Ada", "Quill"),
        ("Sam Quill Jr.", "Sam", "Quill Jr."),
    ] {
        assert_eq!(spell_all(name, &names), [Ok(given.into()), Ok(family.into())]);
    }
    assert!(spell_all("Ada", &names).iter().all(Result::is_err));

    let boxes = [3, 3, 4].map(|length| Field { max_length: Some(length), ..input("tel", "") });
    assert_eq!(spell_all("(202) 555-0142", &boxes.each_ref()), ["202", "555", "0142"].map(|part| Ok(part.into())));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_mask_may_reformat_a_value() {
    for (typed, shown) in [
        ("2025550142", "+1 (202) 555-0142"),
        ("2025550142", "+1 202 555 0142"),
        ("2025550142", "202.555.0142"),
        ("202-555-0142", "2025550142"),
        ("07911123456", "+44 7911 123456"),
        ("4242424242424242", "4242 4242 4242 4242"),
        ("1234", "1,234.00"),
        ("1234.5", "1.234,50 €"),
        ("12.5", "$12.50"),
        ("123456", "123 456"),
        ("1128", "11 / 28"),
        ("4/7/1990", "04/07/1990"),
        ("sw1a1aa", "SW1A 1AA"),
        ("abcdefgh", "ABCD-EFGH"),
        ("a\r\nb", "a\nb"),
        ("", "(___) ___-____"),
    ] {
        assert!(same_value(typed, shown), "{typed} as {shown}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_mask_may_not_change_a_value() {
    for (typed, shown) in [
        ("1250", "12.50"),
        ("12.50", "1250"),
        ("12,50", "1250"),
        ("1.250", "1250"),
        ("-5", "5"),
        ("5", "-5"),
        ("02134", "2134"),
        ("2025550142", "(202) 555-014"),
        ("2025550142", "92025550142"),
        ("+1 202 555 0142", "(202) 555-0142"),
        ("1/11/2024", "11/1/2024"),
        ("ada@example.com", "adaexample.com"),
        ("O'Brien", "OBrien"),
        ("Ada Quill", "AdaQuill"),
        ("José", "Jose"),
        ("Ada", "Ada Quill"),
        ("Ada", ""),
        ("", "Ada"),
    ] {
        assert!(!same_value(typed, shown), "{typed} as {shown}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_text_mentions_only_whole_words() {
    let pairs = [("Sex: male", "Male"), ("★ ★", "★"), ("Female", "Male"), ("Size 31", "Size 3"), ("Any", " ")];
    assert_eq!(pairs.map(|(text, phrase)| tabwire_matching::mentions(text, phrase)), [true, true, false, false, false]);
}
