use tabwire_matching::{Choice, Doubt, Field, assign};
use wasm_bindgen_test::wasm_bindgen_test;

/// A field from its label and then `;fact=value` for anything else.
fn field(description: &str) -> Field {
    let mut facts = description.split(';');
    let label = facts.next().unwrap().into();
    let mut field =
        Field { label, role: "textbox".into(), input_type: "text".into(), usable: true, ..Field::default() };
    for (fact, value) in facts.map(|fact| fact.split_once('=').unwrap_or((fact, ""))) {
        match fact {
            "role" => field.role = value.into(),
            "type" => field.input_type = value.into(),
            "name" => field.name = value.into(),
            "placeholder" => field.placeholder = value.into(),
            "autocomplete" => field.autocomplete = value.into(),
            "nearby" => field.nearby = value.into(),
            "group" => field.group = value.into(),
            "form" => field.form = value.parse().unwrap(),
            "max" => field.max_length = value.parse().ok(),
            "of" => field.choices = value.split(',').map(|it| Choice { label: it.into(), value: it.into() }).collect(),
            "aside" => field.is_aside = true,
            "dialog" => field.in_dialog = true,
            "disabled" => field.usable = false,
            _ => panic!("unknown fact {fact}"),
        }
    }
    field
}

/// Entries are `key` or `key=value`. Each outcome is its indexes, `?` and those in doubt, or `-` for no field.
#[track_caller]
fn check(entries: &[&str], fields: &[&str], expected: &str) {
    let entries: Vec<_> = entries.iter().map(|entry| entry.split_once('=').unwrap_or((entry, "x"))).collect();
    let fields: Vec<Field> = fields.iter().map(|description| field(description)).collect();
    let list = |indexes: Vec<usize>| indexes.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    let outcomes = assign(&entries, &fields).into_iter().map(|outcome| match outcome {
        Ok(found) => list(found),
        Err(Doubt::Several(found)) => format!("?{}", list(found)),
        Err(Doubt::NoField) => "-".into(),
    });
    assert_eq!(outcomes.collect::<Vec<_>>().join(" "), expected, "{entries:?}");
}

#[wasm_bindgen_test(unsupported = test)]
fn meaning_comes_from_any_clue() {
    check(&["ZIP"], &["Town", "Postcode"], "1");
    check(&["First name", "Last name"], &[";name=ctl00$txtLName", ";name=user[firstname]"], "1 0");
    check(&["City", "Phone"], &[";autocomplete=shipping address-level2", ";nearby=Telephone:"], "0 1");
    check(&["Email", "Password"], &[";type=password", ";type=email"], "1 0");
    check(&["postalCode", "cc-number"], &["Card number", "ZIP"], "1 0");
    check(&["CVC=123"], &["Card number", "3-4 digit code;max=4"], "1");
    check(&["CVC=123"], &["Card number", "Verification code;max=6"], "-");
    check(&["Address", "Apartment"], &["Street;name=a", ";name=addr_2"], "0 1");
}

#[wasm_bindgen_test(unsupported = test)]
fn labels_may_be_in_other_languages() {
    let keys = ["First name", "Last name", "Email", "ZIP code"];
    for labels in [
        ["Vorname", "Name", "E-Mail-Adresse", "PLZ"],
        ["Prénom", "Nom", "Votre courriel", "Code postal"],
        ["Nombre", "Apellidos", "Correo electrónico", "Código postal"],
        ["Имя", "Фамилия", "Электронная почта", "Почтовый индекс"],
        ["名", "姓", "メールアドレス（必須）", "郵便番号"],
        ["名字", "姓氏", "请输入邮箱", "邮政编码"],
        ["Nama depan", "Nama belakang", "Alamat email", "Kode pos"],
        ["الاسم الأول", "اسم العائلة", "البريد الإلكتروني", "الرمز البريدي"],
    ] {
        check(&keys, &labels, "0 1 2 3");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_borrowed_word_is_not_the_meaning() {
    check(&["Address"], &["Email address", "IP address"], "-");
    check(&["Full name"], &["Team name;name=name"], "-");
    check(&["Company", "Email"], &["Company size", "Email frequency"], "- -");
    check(&["Password"], &["Password hint", "API key;type=password"], "-");
    check(&["Manager email", "Team name"], &["Email", "Name"], "- -");
    check(&["Account number", "Company"], &["Username", "Company ID"], "- -");
    check(&["Email"], &["Email", "Email verification code", "Email subject"], "0");
    check(&["Password"], &["Password;type=password", "Verification"], "0");
    check(&["Subscribe=true"], &["Do not subscribe me;role=checkbox"], "-");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_key_fills_repeats_but_not_other_things() {
    check(&["Email"], &["Email", "Confirm email", "Recovery email", "Supplier email"], "0,1");
    check(&["Email", "Confirm email"], &["E-mail address", "Repeat e-mail"], "0 1");
    check(&["Account number"], &["Account number", "Sort code", "Confirm account number"], "0,2");
    let passwords = ["Current password;type=password", "New password;type=password", "Confirm;type=password"];
    check(&["Password"], &passwords, "?0,1");
    check(&["New password"], &passwords, "1,2");
    check(&["Password", "Old password"], &passwords, "1,2 0");
    let zips = ["ZIP;group=Shipping address", "ZIP;group=Billing address"];
    check(&["Postcode"], &zips, "0,1");
    check(&["Billing ZIP"], &zips, "1");
    check(&["ZIP", "Billing ZIP"], &zips, "0 1");
    check(&["Phone"], &["Phone;group=You", "Phone;group=Emergency contact"], "0");
    check(&["Phone", "Mobile"], &["Cell phone", "Home phone"], "1 0");
}

#[wasm_bindgen_test(unsupported = test)]
fn doubt_is_said() {
    check(&["Phone"], &["Home phone", "Work phone"], "?0,1");
    check(&["Date"], &["Start date", "End date"], "?0,1");
    check(&["Quantity"], &["Quantity;group=Tea", "Quantity;group=Milk"], "?0,1");
    let passengers = ["Name;group=Passenger 1", "Name;group=Passenger 2"];
    check(&["Name"], &passengers, "?0,1");
    check(&["Passenger 2 name"], &passengers, "1");
    check(&["Name"], &["Name;group=Sender", "Name;group=Pet"], "?0,1");
    check(&["Email"], &["Email;form=1", "Email;form=2"], "?0,1");
    check(&["Email", "E-mail"], &["Email"], "0 -");
    check(&["Email", ""], &[], "- -");
}

#[wasm_bindgen_test(unsupported = test)]
fn other_keys_match_by_words() {
    check(&["Team name", "Groups"], &["Your name", "Name of the team", "Available groups"], "1 2");
    check(&["Team name"], &["Name;group=Owner", "Name;group=Team"], "1");
    check(&["Name"], &["Project name", "Description"], "0");
    check(&["Groups=Staff"], &["Available groups;of=Staff,Sales", "Chosen groups;of=Admins"], "0");
    check(&["Groups=Staff, Sales"], &["Available groups;of=Staff,Sales", "Chosen groups;of=Admins"], "0");
    check(&["Title"], &["Job title", "Title *"], "1");
    check(&["sku_code"], &["Article;name=sku_code"], "0");
    check(&["Terms=yes"], &["Send me offers;role=checkbox", "I accept the Terms of Use;role=checkbox"], "1");
}

#[wasm_bindgen_test(unsupported = test)]
fn the_form_that_fits_best_is_filled() {
    let page = ["Email;form=1", "Your email;form=2", "Password;type=password;form=2", "Search;form=3"];
    check(&["Email", "Password"], &page, "1 2");
    check(&["Email", "Password", "Search"], &page, "1 2 3");
    check(&["Name", "Phone", "E-mail address"], &["Name;form=1", "Phone;form=1", "Your email;form=2"], "0 1 -");
    check(&["Name"], &["Name", "Name;dialog"], "1");
    check(&["City", "ZIP"], &["City;aside;form=1", "ZIP;aside;form=1", "Town;form=2"], "2 1");
    check(&["Name"], &["Name;disabled", "Name"], "1");
    check(&["Name", "Card number", "CVC"], &["Name;form=1", "Credit card number;form=2", "CVV;form=3"], "0 1 2");
}

#[wasm_bindgen_test(unsupported = test)]
fn radios_and_boxes_take_what_suits_them() {
    let radios = [
        "Shipping;role=radiogroup;of=Standard,Express",
        "Standard;role=radio;group=Shipping",
        "Express;role=radio;group=Shipping",
    ];
    check(&["Shipping=Express"], &radios, "0");
    check(&["Express=true"], &radios, "2");
    let boxes = ["Ham", "Olives", "Egg"].map(|label| format!("{label};role=checkbox;group=Toppings"));
    let boxes = boxes.each_ref().map(String::as_str);
    check(&["Toppings=Ham, Egg"], &boxes, "0,2");
    check(&["Toppings=Ham, Truffle"], &boxes, "?0");
    check(&["Toppings=true"], &boxes, "-");
    check(&["Email=a@example.com"], &["Email;role=checkbox", "E-mail address"], "1");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_whole_value_goes_to_its_parts() {
    check(&["Full name=Ada Quill"], &["First name", "Last name"], "0,1");
    check(&["Full name=Ada Quill", "First name"], &["First name", "Last name"], "- 0");
    let birth = ["Day;group=Date of birth", "Month;group=Date of birth", "Year;group=Date of birth"];
    check(&["Birthday=1990-04-17"], &birth, "0,1,2");
    check(&["Birth day=17", "Birth month=April"], &birth, "0 1");
    check(&["Arrival=2031-03-18"], &["Day;group=Arrival", "Month;group=Arrival", "Year;group=Arrival"], "0,1,2");
    check(&["Date of birth=1990-04-17"], &["Day;group=Arrival", "Month;group=Arrival", "Year;group=Arrival"], "-");
    check(&["Expiry=11/28"], &["Card number", "Month", "Year"], "1,2");
    check(&["Phone=2025550142"], &["Phone;max=3", ";max=3", ";max=4", "Ext;max=4"], "0,1,2");
}

#[wasm_bindgen_test(unsupported = test)]
fn the_type_of_a_thing_is_not_the_thing() {
    check(&["Address=12 High Street"], &["Address Type:;role=combobox;of=Home,Work", ";nearby=*Address1:"], "1");
}
