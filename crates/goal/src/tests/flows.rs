use super::fake::{Fake, INVITE, ROWS, outline};
use futures::FutureExt;
use serde_json::{Value, json};
use wasm_bindgen_test::wasm_bindgen_test;

fn invited() -> Fake {
    let fake = Fake::new(INVITE);
    let first = fake
        .run("Invite the new teammate as an admin", json!({"data": {"Email": "ada@lovelace.org", "Role": "Admin"}}));
    assert_eq!((outline(&first).as_str(), &first["flow"]), ("done data rule", &json!("saved")));
    fake
}

fn alan() -> Value {
    json!({"data": {"e-mail": "alan@turing.org", "Role": "Member"}})
}

fn flows(fake: &Fake) -> Vec<Value> {
    fake.library().list(None).now_or_never().unwrap().unwrap().data["flows"].as_array().unwrap().clone()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_reworded_goal_replays_with_new_data_in_one_action() {
    let fake = invited();
    for goal in ["Please invite a colleague", "Send an invitation to Alan", "On the team page, invite Alan as a member"]
    {
        assert_eq!(outline(&fake.run(goal, alan())), "done flow flow", "{goal}");
        assert_eq!(fake.clicks.take(), ["Send invite Email=alan@turing.org Role=Member"]);
        assert_eq!(fake.calls.take(), ["navigate", "wait_for", "fill", "wait_for"]);
    }
    assert_eq!(flows(&fake).iter().map(|flow| &flow["runs"]).collect::<Vec<_>>(), [4]);
}

#[wasm_bindgen_test(unsupported = test)]
fn another_verb_never_finds_the_flow() {
    let fake = invited();
    for goal in [
        "Remove the new teammate as an admin",
        "Promote the new teammate",
        "Do not invite the new teammate",
        "Cancel the invitation",
    ] {
        assert!(!outline(&fake.run(goal, alan())).contains("flow"), "{goal}");
        assert!(fake.clicks.take().is_empty(), "{goal}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_changed_page_mends_the_flow() {
    let fake = invited();
    fake.site.replace(INVITE.replace("Send invite", "Invite"));
    let mended = fake.run("Invite a teammate", alan());
    assert_eq!((outline(&mended).as_str(), &mended["flow"]), ("done flow rule", &json!("mended")));
    assert_eq!(outline(&fake.run("Invite a teammate", alan())), "done flow flow");
    assert_eq!(flows(&fake).len(), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_replay_keeps_every_guard() {
    let fake = invited();
    assert_eq!(outline(&fake.run("Invite her", json!({"data": {"Role": "Admin"}}))), "no_value flow");
    assert_eq!(outline(&fake.run("Invite her", json!({"data": {"Email": "x", "Desk": "7"}}))), "unused_data flow");
    assert_eq!(outline(&fake.run("Invite her, but do not send it", alan())), "consequential flow");
    assert_eq!(outline(&fake.run("Invite her as an admin", json!({"data": {"Email": "x"}}))), "done flow rule flow");
    assert_eq!(fake.clicks.take(), ["Send invite Email=x Role=Admin"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_replay_acts_on_todays_row() {
    let fake = Fake::new(ROWS);
    fake.run("Remove \"Ada Lovelace\"", json!({}));
    assert_eq!(outline(&fake.run("Delete \"Alan Turing\"", json!({}))), "done flow");
    assert_eq!(fake.clicks.take(), ["Remove in Alan Turing"]);
    assert!(!json!(*fake.stored.borrow()).to_string().to_lowercase().contains("lovelace"));
    fake.run("Remove Ada", json!({}));
    for goal in ["Remove Grace", "Remove \"Grace\"", "Remove Ada Byron"] {
        assert_eq!(outline(&fake.run(goal, json!({}))), "no_step", "{goal}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn what_a_model_found_replays_without_it_but_not_for_another_object() {
    let fake = Fake::new(
        "== home | Home \n link | People | to=form \n == form | People \n textbox | Handle \n button | Go | submits, to=done \n == done | Done",
    );
    *fake.script.borrow_mut() = vec!["People", "Handle=Name"];
    assert_eq!(outline(&fake.run("Add a volunteer", json!({"data": {"Name": "ada"}}))), "done model model rule");
    assert_eq!(outline(&fake.run("Create a new volunteer", json!({"data": {"Name": "alan"}}))), "done flow flow flow");
    assert_eq!(fake.clicks.take(), ["People", "Go Handle=alan"]);
    assert_eq!(outline(&fake.run("Add a tag", json!({"data": {"Name": "red"}}))), "no_step");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_models_choice_is_neither_stored_nor_skipped() {
    let fake =
        Fake::new("== a | A \n combobox | Plan | of=Free/Platinum \n button | Go | submits, to=done \n == done | Done");
    *fake.script.borrow_mut() = vec!["Plan:Platinum"];
    assert_eq!(outline(&fake.run("Upgrade", json!({}))), "done model rule");
    assert!(!json!(*fake.stored.borrow()).to_string().contains("Platinum"));
    assert_eq!(outline(&fake.run("Upgrade", json!({}))), "no_value");
}

#[wasm_bindgen_test(unsupported = test)]
fn no_value_is_stored() {
    let fake = Fake::new(
        "== form | New
        textbox | Name
        radio | Overnight courier | in=Shipping
        combobox | Colour | of=Red/Vermilion
        button | Next | submits, to=review
        == review | Review
        button | Confirm for Zebulon Quist | submits, to=done
        == done | Done",
    );
    let data = json!({"Name": "Zebulon Quist", "Shipping": "Overnight courier", "Colour": "Vermilion"});
    assert_eq!(
        outline(&fake.run("Register Zebulon with code xyzzy and the note 'plugh'", json!({"data": data}))),
        "done data rule rule"
    );
    let stored = json!(*fake.stored.borrow()).to_string().to_lowercase();
    assert!(stored.contains("confirm for {name}"), "{stored}");
    for word in ["zebulon", "quist", "overnight", "courier", "vermilion", "xyzzy", "plugh"] {
        assert!(!stored.contains(word), "{word} in {stored}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn flows_survive_export_and_import_and_can_be_forgotten() {
    let (file, count) = invited().library().export(Some("https://example.com/x")).now_or_never().unwrap().unwrap();
    assert_eq!(count, 1);
    let fake = Fake::new(INVITE);
    let import = |file: &str| {
        fake.library().import(file.as_bytes()).now_or_never().unwrap().map(|it| it.text).map_err(|it| it.message)
    };
    assert!(import(&file.replace("\"version\": 1", "\"version\": 2")).unwrap_err().contains("newer tabwire"));
    assert!(import(&file.replace("app.example.com", "a b")).unwrap_err().contains("site of flow 1"));
    assert!(import("[").unwrap_err().contains("must be JSON"));
    assert!(fake.stored.borrow().is_empty());
    for saved_as in [file.clone(), format!("\u{feff}{}", file.replace('\n', "\r\n"))] {
        assert_eq!(import(&saved_as).unwrap(), "imported 1 flow");
    }
    assert_eq!(outline(&fake.run("Invite Alan", alan())), "done flow flow");
    let forget = |site| fake.library().forget(site, None).now_or_never().unwrap().unwrap().text;
    assert_eq!([forget("ample.com"), forget("example.com")], ["forgot 0 flows", "forgot 1 flow"]);
    assert!(flows(&fake).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn flows_of_a_newer_version_are_left_alone() {
    let fake = Fake::new(INVITE);
    fake.stored.borrow_mut().insert("flows app.example.com".into(), json!({"version": 2}));
    let result = fake.run("Invite her", json!({"data": {"Email": "x"}}));
    assert!(result["text"].as_str().unwrap().contains("flow not saved: The stored flows come from a newer tabwire"));
    assert_eq!(json!(fake.stored.take()), json!({"flows app.example.com": {"version": 2}}));
}

#[wasm_bindgen_test(unsupported = test)]
fn damaged_flows_are_set_aside_and_new_ones_are_saved() {
    let (fake, torn) = (Fake::new(INVITE), json!({"version": 1, "data": [{"id": "one"}]}));
    fake.stored.borrow_mut().insert("flows app.example.com".into(), torn.clone());
    fake.run("Invite her", json!({"data": {"Email": "x"}}));
    assert_eq!(flows(&fake).len(), 1);
    assert_eq!(fake.stored.borrow()["flows app.example.com.damaged"], torn);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_full_disk_is_told_and_leaves_no_flow_that_cannot_be_listed() {
    for writes in 0..2 {
        let fake = Fake::new(INVITE);
        fake.writes_left.set(Some(writes));
        let result = fake.run("Invite her", json!({"data": {"Email": "x"}}));
        assert!(result["status"] == "done" && result["text"].as_str().unwrap().contains("flow not saved"), "{result}");
        assert!(!fake.stored.borrow().contains_key("flows app.example.com"));
    }
}
