use super::fake::{Fake, INVITE, ROWS, outline};
use serde_json::{Value, json};
use wasm_bindgen_test::wasm_bindgen_test;

#[track_caller]
fn check(site: &str, goal: &str, args: Value, expected: &str, clicks: &[&str]) {
    let fake = Fake::new(&format!("{site}\n== done | Done"));
    let result = fake.run(goal, args);
    assert_eq!(
        (outline(&result).as_str(), &fake.clicks.take()[..]),
        (expected, &clicks.iter().map(|it| (*it).to_owned()).collect::<Vec<_>>()[..]),
        "{}",
        result["text"]
    );
}

fn email() -> Value {
    json!({"data": {"Email": "a@b.c"}})
}

#[wasm_bindgen_test(unsupported = test)]
fn takes_from_the_goal_what_the_data_leaves_open() {
    check(
        INVITE,
        "Invite the new member as an admin",
        email(),
        "done data rule rule",
        &["Send invite Email=a@b.c Role=Admin"],
    );
    check(
        INVITE,
        "Invite her, but not as an admin",
        email(),
        "done data rule",
        &["Send invite Email=a@b.c Role=Viewer"],
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn sends_no_form_that_lacks_something() {
    check(INVITE, "Invite her", json!({"data": {"Role": "Admin"}}), "no_value data", &[]);
    check(INVITE, "Invite her", json!({"data": {"Email": "a@b.c", "Rank": "Admin"}}), "unused_data data", &[]);
}

#[wasm_bindgen_test(unsupported = test)]
fn sends_no_form_that_the_goal_does_not_want_sent() {
    check(INVITE, "Fill in the address", email(), "consequential data", &[]);
    check(
        INVITE,
        "Fill in the address",
        json!({"data": {"Email": "x"}, "allow": ["send"]}),
        "done data rule",
        &["Send invite Email=x Role=Viewer"],
    );
    let form = "== a | A \n textbox | Email \n button | Save | submits, to=done";
    for goal in ["Fill in the form but don't submit it", "Enter the address without saving"] {
        check(form, goal, json!({"data": {"Email": "x"}, "until": []}), "unverified data", &[]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn opens_the_form_that_the_goal_means() {
    let site = "
        == profile | Settings
        textbox | Email
        button | Save | submits
        button | Invite teammate | to=dialog
        == dialog | Settings
        textbox | Email | dialog=New, form=2
        button | Cancel | dialog=New, form=2
        button | Add | dialog=New, form=2, to=done";
    check(site, "Invite a colleague", email(), "done rule data rule", &["Invite teammate", "Add Email=a@b.c"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_forms_own_button_beats_one_that_shares_the_goals_verb() {
    let site = "== a | A \n textbox | Email \n button | Add comment | form=1 \n button | Save draft | submits, to=done";
    check(site, "Add a page", email(), "done data rule", &["Save draft Email=a@b.c"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn searches_for_what_the_goal_quotes() {
    let site = "== a | A \n searchbox | Filter menu | form=2 \n textbox | Search \n button | Search | submits, to=done";
    check(site, "Search for 'teal'", json!({}), "done rule rule", &["Search Search=teal"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn walks_through_a_wizard() {
    let site = "
        == one | Join
        textbox | Email
        button | Next | submits, to=two
        == two | Join
        checkbox | Newsletter
        button | Back | submits, to=one
        button | Next | submits, to=three
        == three | Join
        textbox | City
        button | Back | submits, to=two
        button | Continue | submits, to=review
        == review | Join
        button | Back | submits, to=three
        button | Finish | submits, to=done";
    let args = json!({"data": {"City": "Oslo", "Email": "x"}});
    check(
        site,
        "Register",
        args,
        "done data rule rule data rule rule",
        &["Next Email=x", "Next", "Continue City=Oslo", "Finish"],
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn clicks_only_in_the_row_that_is_named() {
    check(ROWS, "Remove Alan Turing", json!({}), "done rule", &["Remove in Alan Turing"]);
    check(ROWS, "Delete the user", json!({"data": {"Name": "Ada Lovelace"}}), "done rule", &["Remove in Ada Lovelace"]);
    for goal in
        ["Remove Grace Hopper", "Remove Alan Kay", "Remove \"Alan Kay\"", "Remove someone", "Do not remove Alan Turing"]
    {
        check(ROWS, goal, json!({}), "no_step", &[]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn deletes_nothing_on_a_page_about_someone_else() {
    let site = "== a | Ada Lovelace \n link | Delete | to=done";
    check(site, "Delete Grace", json!({}), "consequential", &[]);
    check(site, "Delete Ada", json!({}), "done rule", &["Delete"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn confirms_once_and_never_deletes_the_next_item() {
    let site = "
        == item | Draft
        button | Delete | to=ask
        == ask | Draft
        button | Delete
        button | Cancel | dialog=Delete this draft?
        button | Delete | dialog=Delete this draft?, to=next
        == next | Another draft
        button | Delete | to=ask";
    check(site, "Delete the draft", json!({}), "check_fails rule rule", &["Delete", "Delete"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_refused_form_is_not_sent_again() {
    let site = "
        == form | Add user
        link | Add | in=Users, to=form
        textbox | Email
        button | Save | submits, to=again
        == again | Add user
        link | Add | in=Users, to=form
        textbox | Email | invalid
        button | Save | submits, to=again";
    check(site, "Add a user", email(), "form_refused data rule", &["Save Email=a@b.c"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn sites_go_by_the_public_suffix_list() {
    let site = |from: &str, to: &str| {
        format!(
            "== a | A | https://{from}/ \n link | Reports | to=b \n == b | B | https://{to}/ \n link | Sales | to=done"
        )
    };
    check(
        &site("app.example.com", "www.example.com"),
        "Open the sales reports",
        json!({}),
        "done rule rule",
        &["Reports", "Sales"],
    );
    check(&site("app.example.com", "example.org"), "Open the sales reports", json!({}), "left_site rule", &["Reports"]);
    check(&site("login.example.org", "example.org"), "Open the sales reports", json!({}), "left_site", &[]);
    for (a, b, same) in [
        ("a.github.io", "b.github.io", false),
        ("a.co.uk", "b.co.uk", false),
        ("a.b.co.uk:8", "b.co.uk", true),
        ("10.0.0.1", "11.0.0.1", false),
    ] {
        assert_eq!(crate::site::site(a) == crate::site::site(b), same, "{a} {b}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_check_that_held_from_the_start_proves_nothing() {
    let fake = Fake::new(INVITE);
    let result = fake.run("Invite her", json!({"data": {"Email": "x"}, "until": ["Team"]}));
    assert_eq!(outline(&result), "unverified");
    assert!(result["why"].as_str().unwrap().contains("already held"));
    assert!(fake.stored.take().is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_model_cannot_reach_a_consequence_by_enter_or_by_agreeing() {
    for (site, pick) in [
        (
            "== a | A \n combobox | Reason | of=x \n textbox | Why \n button | Delete account | submits, to=done",
            vec!["Why=quote 1", "Why:Enter"],
        ),
        ("== a | A \n button | Yes | dialog=Delete everything?, to=done", vec!["Yes"]),
    ] {
        let fake = Fake::new(&format!("{site}\n== done | Done"));
        *fake.script.borrow_mut() = pick;
        assert_eq!(fake.run("Note \"later\"", json!({}))["reason"], "consequential");
        assert!(fake.clicks.take().is_empty());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_model_sees_no_secret() {
    let fake = Fake::new("== a | A \n textbox | Who \n textbox | Code \n link | Elsewhere | to=done \n == done | Done");
    *fake.script.borrow_mut() = vec!["Code=Password", "Elsewhere"];
    let data = json!({"Who": "op://Vault/Bank/username", "Password": "hunter-two"});
    let result = fake.run("Get in with hunter-two", json!({"data": data}));
    let everything = format!("{:?} {result} {:?}", fake.questions.take(), fake.stored.take());
    assert!(everything.contains("(secret)"));
    assert!(!everything.contains("hunter") && !everything.contains("Bank"), "{everything}");
}

#[wasm_bindgen_test(unsupported = test)]
fn bad_arguments_name_the_cause() {
    for (args, why) in [
        (json!({"goal": " "}), "`goal` must"),
        (json!({"goal": "a", "max_steps": 0}), "`max_steps` must"),
        (json!({"goal": "a", "timeout_ms": 600_001}), "`timeout_ms` must"),
        (json!({"goal": "a", "allow": ["frobnicate"]}), "`allow` takes"),
        (json!({"goal": "a", "until": [""]}), "`until` takes"),
        (json!({"goal": "a", "data": {"Address": {"City": "Oslo"}}}), "\"Address\" is an object"),
    ] {
        assert!(
            crate::job::Job::new(serde_json::from_value(args).unwrap()).unwrap_err().message.contains(why),
            "{why}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn leaving_a_page_is_no_success_while_all_the_data_is_unused() {
    let site = "== team | Pending\nlink | Invite | to=closed\n== closed | Invitations are closed\nlink | Help";
    let args = json!({"data": {"Email": "a@b.c"}, "until": ["no-text:Pending"]});
    check(site, "Invite her", args, "no_step rule", &["Invite"]);
}
