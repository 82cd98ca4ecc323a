use super::{Disk, ok, refusal};
use crate::skills::{self, file, import};
use async_trait::async_trait;
use futures::{StreamExt, stream};
use tabwire_models::http::{Http, Request, Response};
use tabwire_protocol::hub::{Skill, SkillSource};
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test(unsupported = test)]
fn a_skill_reads_the_same_however_it_was_saved() {
    let clean = file::parse("f", "---\nname: Tea\ndescription: It's hot: wait\n---\nBoil.\nPour.").unwrap();
    assert_eq!([&*clean.name, &clean.description, &clean.instructions], ["Tea", "It's hot: wait", "Boil.\nPour."]);
    for text in [
        "\u{feff}\r\n--- \r\nName: Tea # short\r\ndescription: 'It''s hot: wait'\r\n---\r\n\r\nBoil.\r\nPour.\r\n",
        "---\nmetadata:\n  name: Other\ndescription: >-\n  It's hot:\n\n  wait\nname: \"T\\u0065a\"\n---\nBo\u{e0041}il.\nPour.",
    ] {
        assert_eq!(file::parse("f", text), Ok(clean.clone()));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_no_skill_is_refused_with_the_cause() {
    let huge = format!("# Tea\n{}", "x".repeat(70_000));
    for (text, cause) in [
        ("<!DOCTYPE html><h1>Tea", "web page"),
        ("---\nname: Tea\nBoil.", "no closing line"),
        ("Boil.", "no `name:`"),
        ("#\0 \0T\0", "UTF-8"),
        ("---\nname: Tea\n---\n", "empty"),
        (&huge, "too long"),
    ] {
        assert!(file::parse("f", text).unwrap_err().message.contains(cause), "{cause}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_task_names_a_skill_only_by_a_word_of_its_own() {
    assert_eq!(skills::named_in("/skill:Tea, (/skill:a-2) https://x.test/skill:no /skill:tea."), ["tea", "a-2"]);
}

/// Answers as GitHub's documentation says, with no network.
struct GitHub;

#[async_trait(?Send)]
impl Http for GitHub {
    async fn open(&self, request: &Request) -> Option<Response> {
        let tree = r#"{"truncated": false, "tree": [{"path": "README.md"}, {"path": "template/SKILL.md"},
            {"path": "hot/green tea/SKILL.md"}, {"path": "hotter/skill.md"}]}"#;
        let (green, cut) = (r#"{"tree": [{"path": "green tea/SKILL.md"}]}"#, tree.replace("false", "true"));
        let url = request.url.replace("/main", "/HEAD").replace("/fix/tea", "/HEAD");
        let (status, body) = match url.replace("https://api.github.com/repos/ada/", "").as_str() {
            "skills/git/trees/HEAD?recursive=1" => (200, tree),
            "skills/git/trees/huge?recursive=1" => (200, &*cut),
            "skills/git/trees/HEAD:hot?recursive=1" => (200, green),
            "skills/git/trees/HEAD:hot/green%20tea?recursive=1" => (200, r#"{"tree": [{"path": "SKILL.md"}]}"#),
            "https://raw.githubusercontent.com/ada/skills/HEAD/hot/green%20tea/SKILL.md" => (200, "# Tea\nBoil."),
            "https://raw.githubusercontent.com/ada/skills/HEAD/hotter/skill.md"
            | "https://raw.githubusercontent.com/ada/skills/huge/hotter/skill.md" => (200, "# Soup\nStir."),
            "https://raw.githubusercontent.com/ada/skills/HEAD/template/SKILL.md" => (200, ""),
            _ => (404, ""),
        };
        Some(Response { status, headers: Vec::new(), body: stream::iter([Ok(body.into())]).boxed_local() })
    }

    async fn pause(&self, _: u32) {
        std::future::pending().await
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_repository_gives_its_skills_by_any_of_its_addresses() {
    let disk = Disk::default();
    let read = |address: &str| import::read(&disk, &GitHub, SkillSource::Address(address.into()));
    let names = |address| ok(read(address)).skills.into_iter().map(|skill| skill.name).collect::<Vec<_>>();
    for whole in [
        " ada/skills ",
        "github.com/ada/skills.git",
        "https://github.com/ada/skills/tree/main/",
        "github.com/ada/skills/tree/fix/tea",
    ] {
        assert_eq!(names(whole), ["Tea", "Soup"]);
    }
    for one in
        ["tree/main/hot", "tree/fix/tea/hot", "tree/main/hot/green tea", "blob/main/hot/green%20tea/SKILL.md?plain=1"]
    {
        let address = format!("https://github.com/ada/skills/{one}");
        assert_eq!(ok(read(&address)).skills.iter().map(|skill| &*skill.name).collect::<Vec<_>>(), ["Tea"]);
    }
    assert!(refusal(read("ada/private")).ends_with("was not found. It must be public."));
    assert!(refusal(read("file:///SKILL.md")).starts_with("Give the http or https address"));

    ok(skills::save(&disk, ok(read("ada/skills")).skills.remove(0)));
    assert_eq!(ok(read("ada/skills")).skills.into_iter().map(|Skill { id, .. }| id).collect::<Vec<_>>(), ["tea", ""]);
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_left_out_of_a_repository_is_named() {
    let read = |address: &str| ok(import::read(&Disk::default(), &GitHub, SkillSource::Address(address.into())));
    let left_out = read("ada/skills").left_out;
    assert!(matches!(&left_out[..], [why] if why.contains("template/SKILL.md is not a SKILL.md")), "{left_out:?}");
    let huge = read("github.com/ada/skills/tree/huge");
    assert_eq!((&*huge.skills[0].name, huge.left_out.len()), ("Soup", 3));
    assert!(huge.left_out[2].contains("too big to list whole"));
}
