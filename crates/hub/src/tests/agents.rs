use super::{Disk, ok, refusal};
use crate::{agents, memory, prompts, skills};
use tabwire_protocol::hub::{HubAgent, Layer::*, PromptEdit, PromptMode, PromptScope, Skill};
use wasm_bindgen_test::wasm_bindgen_test;

fn named(name: &str) -> HubAgent {
    HubAgent { name: name.into(), ..HubAgent::default() }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_id_is_never_given_twice_and_a_name_only_to_one() {
    let disk = Disk::default();
    let id = |name| ok(agents::save(&disk, named(name))).id;
    assert_eq!([id("../Ada L."), id("茶"), id("咖啡"), id("hub!")], ["ada-l", "agent", "agent-2", "hub-2"]);
    for taken in ["../ada  l.", "HUB", "agent-2"] {
        assert!(refusal(agents::save(&disk, named(taken))).starts_with("There is already"), "{taken}");
    }
    ok(agents::remove(&disk, "ada-l"));
    assert_eq!(id("../Ada L."), "ada-l-2");
    assert!(
        refusal(agents::save(&disk, HubAgent { id: "ada-l".into(), ..named("Back") })).starts_with("There is no agent")
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_site_agent_keeps_its_site_and_no_token() {
    let disk = Disk::default();
    let agent = ok(agents::for_site(&disk, "https://shop.test", "https://shop.test/tea?token=1"));
    assert_eq!(ok(agents::for_site(&disk, "http://shop.test", "")).name, "shop.test 2");
    let saved = ok(agents::save(&disk, HubAgent { site: None, name: "Tea".into(), ..agent.clone() }));
    assert_eq!((saved.site, ok(agents::home(&disk, &agent.id))), (agent.site, Some("https://shop.test/tea".into())));
}

#[wasm_bindgen_test(unsupported = test)]
fn no_key_or_owner_leads_to_anothers_notes() {
    let disk = Disk::default();
    ok(memory::set(&disk, "ada", "code", Some("71".into())));
    assert!(refusal(memory::set(&disk, "ada", "code", Some("x".repeat(12_001)))).contains("12000 bytes"));
    assert_eq!(ok(memory::get(&disk, "ada", " code ")).value, "71");
    for (owner, key) in
        [("alan", "code"), ("alan", "../ada/code"), ("../memory/ada", "code"), (&memory::guest("ada"), "code")]
    {
        assert!(refusal(memory::get(&disk, owner, key)).starts_with("Nothing is remembered"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_full_disk_is_an_error_and_leaves_notes_and_skills_as_they_were() {
    let disk = Disk::default();
    let skill = |name: &str| Skill { name: name.into(), instructions: "Add.".into(), ..Skill::default() };
    ok(memory::set(&disk, "ada", "code", Some("71".into())));
    let kept = ok(skills::save(&disk, skill("Sums")));
    disk.writes_left.set(Some(0));
    for why in [
        refusal(memory::set(&disk, "ada", "code", Some("72".into()))),
        refusal(skills::save(&disk, Skill { id: kept.id.clone(), ..skill("Changed") })),
        refusal(skills::save(&disk, skill("New"))),
    ] {
        assert!(why.contains("disk space"), "{why}");
    }
    assert_eq!(ok(memory::get(&disk, "ada", "code")).value, "71");
    assert_eq!((ok(skills::get(&disk, "sums")), ok(skills::all(&disk)).len()), (kept, 1));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_policy_is_last_whatever_the_owner_does() {
    let disk = Disk::default();
    ok(skills::save(&disk, Skill { name: "Sums".into(), instructions: "Add.".into(), ..Skill::default() }));
    let ada = ok(agents::save(&disk, HubAgent { skills: vec!["sums".into()], ..named("Ada") }));
    let layers = |scope, mode| {
        ok(prompts::set(&disk, &scope, Some(PromptEdit { mode, text: "Mine".into() })));
        let prompt = ok(prompts::for_run(&disk, &ada, &["sums".into(), "deleted".into()]));
        assert_eq!(prompt, ok(prompts::settings(&disk, &PromptScope::Agent("ada".into()))).preview);
        prompt.layers.into_iter().map(|(layer, _)| layer).collect::<Vec<_>>()
    };
    assert_eq!(layers(PromptScope::Sites, PromptMode::Replace), [Base, Role, Skill, Tools, Policy]);
    assert_eq!(layers(PromptScope::Hub, PromptMode::Prepend), [Owner, Base, Role, Skill, Tools, Policy]);
    assert_eq!(layers(PromptScope::Hub, PromptMode::Append), [Base, Owner, Role, Skill, Tools, Policy]);
    assert_eq!(layers(PromptScope::Agent("ada".into()), PromptMode::Replace), [Owner, Role, Skill, Tools, Policy]);
    ok(skills::remove(&disk, "sums"));
    assert!(ok(agents::get(&disk, "ada")).skills.is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_changed_base_shows_until_the_owner_keeps_their_edit() {
    let disk = Disk::default();
    let old = r#"{"version":1,"data":{"edit":{"mode":"append","text":"Mine"},"base":"Old"}}"#;
    disk.files.borrow_mut().insert("hub/prompts/hub.json".into(), old.into());
    let settings = ok(prompts::settings(&disk, &PromptScope::Hub));
    assert_eq!(settings.earlier_base.as_deref(), Some("Old"));
    ok(prompts::set(&disk, &PromptScope::Hub, settings.edit));
    assert_eq!(ok(prompts::settings(&disk, &PromptScope::Hub)).earlier_base, None);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_prompt_describes_every_common_tool_in_few_tokens() {
    let text = ok(prompts::preview(&Disk::default(), &PromptScope::Hub, None)).text();
    assert_eq!(text.lines().filter(|line| line.starts_with("- ") && line.contains("}: ")).count(), 20);
    assert!(tabwire_page::text::tokens(&text) < 1800, "{}", tabwire_page::text::tokens(&text));
}
