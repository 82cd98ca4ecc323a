//! Skills: listing, writing and importing them.

use crate::{kit::*, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::hub::{
    GetSkill, GetSkills, HubNews, MAX_SKILL_BYTES, ReadSkills, RemoveSkill, SKILL_MARK, SaveSkill, Skill, SkillSource,
};
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

#[derive(Clone, Copy)]
struct Skills {
    worker: Worker,
    attempt: Attempt,
    edited: RwSignal<Skill>,
    is_editing: RwSignal<bool>,
    /// Read from a file or an address, and not stored until the person has looked each over.
    found: RwSignal<Vec<Skill>>,
    left_out: RwSignal<Vec<String>>,
}

impl Skills {
    fn edit(self, skill: Skill) {
        self.edited.try_set(skill);
        self.is_editing.try_set(true);
    }

    fn read(self, sources: impl Future<Output = Result<Vec<SkillSource>, String>> + 'static) {
        self.found.set(Vec::new());
        self.left_out.set(Vec::new());
        let reading = async move {
            for source in sources.await? {
                let read = self.worker.ask(ReadSkills { source }).await?;
                self.found.try_update(|found| found.extend(read.skills));
                self.left_out.try_update(|left_out| left_out.extend(read.left_out));
            }
            Ok(())
        };
        self.attempt.run("Reading…", reading, drop);
    }
}

async fn sources_of(files: Vec<File>) -> Result<Vec<SkillSource>, String> {
    let mut sources = Vec::new();
    for file in files {
        let name = file.name();
        if file.size() > MAX_SKILL_BYTES as f64 {
            return Err(format!("{name} passes {} KiB, which is too long for a skill.", MAX_SKILL_BYTES >> 10));
        }
        let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
        let text = text.filter(|text| !text.contains(['\0', char::REPLACEMENT_CHARACTER]));
        sources
            .push(SkillSource::File { text: text.ok_or(format!("{name} is not UTF-8 text. Save it as that."))?, name });
    }
    Ok(sources)
}

pub fn skills(worker: Worker) -> AnyView {
    let page = Skills {
        worker,
        attempt: Attempt::default(),
        edited: RwSignal::default(),
        is_editing: RwSignal::new(false),
        found: RwSignal::default(),
        left_out: RwSignal::default(),
    };
    let stored = load(move || {
        worker.connections.track();
        worker.ask(GetSkills {})
    });
    worker.on(move |news: HubNews| {
        if news == HubNews::Skills {
            stored.reload()
        }
    });
    let listed = stored.view(move |skills: Vec<Skill>| match skills.is_empty() {
        true => empty("No skills yet", "Write one, or import a SKILL.md."),
        false => all(skills.into_iter().map(|skill| row(page, skill))),
    });
    let address = RwSignal::new(String::new());
    let fetch = move || page.read(std::future::ready(Ok(vec![SkillSource::Address(address.get_untracked())])));
    let buttons = [
        submit("Fetch"),
        file_button("Import a file", ".md,.txt", move |files| page.read(sources_of(files))),
        block("grow", []),
        button("", "Write a skill", move || page.edit(Skill::default())),
    ];
    let hint =
        "The address of a SKILL.md, or a GitHub repository such as owner/repo. You see each skill before it is kept.";
    let editor = dialog("Skill", page.is_editing, move || editor(page, page.edited.get_untracked()));
    all([
        listed,
        block("", [form([field("Import from", hint, address), block("row flow", buttons)], fetch), editor]),
        page.attempt.view(),
        live(move || {
            all(page.left_out.get().iter().map(|why| notice(Tone::Warn, text("wrap", &format!("Left out: {why}")))))
        }),
        live(move || all(page.found.get().into_iter().map(|skill| offer(page, skill)))),
    ])
}

fn row(page: Skills, skill: Skill) -> AnyView {
    let (worker, id) = (page.worker, StoredValue::new(skill.id.clone()));
    let open = move || page.attempt.run("", worker.ask(GetSkill { id: id.get_value() }), move |skill| page.edit(skill));
    let remove = move || page.attempt.run("", worker.ask(RemoveSkill { id: id.get_value() }), drop);
    let controls = [
        button_for("quiet", "Edit", &skill.name, open),
        confirm("Delete", &skill.name, "The agents that have this skill will lose it.", remove),
    ];
    let mark = text_in("code", "", &format!("{SKILL_MARK}{}", skill.id));
    setting(skill.name, all([mark, plain(&format!(" {}", skill.description))]), all(controls))
}

fn offer(page: Skills, skill: Skill) -> AnyView {
    let kept = StoredValue::new(skill.clone());
    let forget = move |skill: &Skill| page.found.update(|found| found.retain(|other| other != skill));
    let keep = move || {
        let skill = kept.get_value();
        page.attempt.run("Saving…", page.worker.ask(SaveSkill { skill: skill.clone() }), move |_| forget(&skill));
    };
    let controls = [
        button_for("quiet", "Skip", &skill.name, move || forget(&kept.get_value())),
        button_for("primary", if skill.id.is_empty() { "Keep" } else { "Update" }, &skill.name, keep),
    ];
    let instructions = code_block(&skill.source.unwrap_or_default(), &skill.instructions);
    block("stack", [setting(skill.name, skill.description, all(controls)), instructions])
}

fn editor(page: Skills, skill: Skill) -> AnyView {
    let [name, description, instructions] =
        [&skill.name, &skill.description, &skill.instructions].map(|it| RwSignal::new(it.clone()));
    let attempt = Attempt::default();
    let origin = skill
        .source
        .as_ref()
        .map_or_else(nothing, |source| text("muted small wrap", &format!("Imported from {source}")));
    let save = move || {
        let [name, description, instructions] = [name, description, instructions].map(|field| field.get_untracked());
        let saving = page.worker.ask(SaveSkill { skill: Skill { name, description, instructions, ..skill.clone() } });
        attempt.run("Saving…", saving, move |_| page.is_editing.set(false));
    };
    let fields = [
        field("Name", "", name),
        field("Description", "One line on when to use it.", description),
        area("Instructions", "In Markdown.", instructions, 12, true),
        origin,
        attempt.view(),
        block("row end", [button("", "Cancel", move || page.is_editing.set(false)), submit("Save")]),
    ];
    form(fields, save)
}
