//! The owner's changes to the system prompts, and the exact text that results.

use crate::{kit::*, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::hub::{
    GetAgents, GetPrompt, HubAgent, Layer, PreviewPrompt, Prompt, PromptEdit, PromptMode, PromptScope, PromptSettings,
    SetPrompt,
};

const MODES: [(PromptMode, &str, &str); 3] = [
    (PromptMode::Append, "append", "After the built-in text"),
    (PromptMode::Prepend, "prepend", "Before the built-in text"),
    (PromptMode::Replace, "replace", "Instead of the built-in text"),
];

pub fn prompts(worker: Worker) -> AnyView {
    let chosen = RwSignal::new("hub".to_owned());
    load(move || worker.ask(GetAgents {})).view(move |agents: Vec<HubAgent>| {
        let wide = [("hub", "The hub agent and named agents"), ("sites", "Site agents")];
        let wide = wide.map(|(id, name)| (id.to_owned(), name.to_owned()));
        let own = agents.into_iter().map(|agent| (format!("agent:{}", agent.id), format!("Only {}", agent.name)));
        let hint = "An agent with no text of its own uses that of its kind.";
        let scope = live(move || {
            let chosen = chosen.get();
            let wide = if chosen == "sites" { PromptScope::Sites } else { PromptScope::Hub };
            let scope = chosen.strip_prefix("agent:").map_or(wide, |id| PromptScope::Agent(id.into()));
            untrack(|| of_scope(worker, StoredValue::new(scope)))
        });
        all([select("Prompt for", hint, wide.into_iter().chain(own).collect(), chosen), scope])
    })
}

fn of_scope(worker: Worker, scope: StoredValue<PromptScope>) -> AnyView {
    let stored = load(move || worker.ask(GetPrompt { scope: scope.get_value() }));
    stored.view(move |settings| editor(worker, scope, stored, settings))
}

fn editor(
    worker: Worker,
    scope: StoredValue<PromptScope>,
    stored: Remote<PromptSettings>,
    settings: PromptSettings,
) -> AnyView {
    let PromptSettings { edit: saved, base, base_version, earlier_base, .. } = settings;
    let first = saved.clone().unwrap_or_default();
    let mode = MODES.iter().find(|(mode, ..)| *mode == first.mode).map_or("", |(_, name, _)| name);
    let (mode, words, attempt) = (RwSignal::new(mode.to_owned()), RwSignal::new(first.text), Attempt::default());
    let edit = Memo::new(move |_| {
        let mode = MODES.iter().find(|(_, name, _)| *name == mode.get()).map(|(mode, ..)| *mode).unwrap_or_default();
        Some(PromptEdit { mode, text: words.get() }).filter(|edit| !edit.text.trim().is_empty())
    });
    let set = move |edit: Option<PromptEdit>| {
        let setting = worker.ask(SetPrompt { scope: scope.get_value(), edit });
        attempt.run("Saving…", setting, move |settings| stored.value.set(Some(Ok(settings))));
    };
    let reset = move || {
        confirm("Reset", "to the built-in text", "Your text for this prompt will be deleted.", move || set(None))
    };
    let changed_base = earlier_base.map_or_else(nothing, |earlier| {
        let kept = saved.clone();
        let edit = || document().body().iter().for_each(|body| focus_in(body, "#prompts textarea"));
        let choices = [reset(), button("", "Edit mine", edit), button("", "Keep mine", move || set(kept.clone()))];
        let title = text_in("h3", "", "The built-in text has changed since you wrote yours");
        block("", [notice(Tone::Warn, all([title, diff(&earlier, &base), block("row end flow", choices)]))])
    });
    let removal = if saved.is_some() { reset() } else { nothing() };
    let state = live(move || match (edit.get() == saved, saved.is_some()) {
        (false, _) => pill(Tone::Warn, "not saved"),
        (true, true) => pill(Tone::Good, "saved"),
        (true, false) => nothing(),
    });
    let fields = [
        area("Your text", "Such as how to write, or what always to ask you first.", words, 6, false),
        select("Where it goes", "", MODES.map(|(_, name, label)| (name.into(), label.into())).to_vec(), mode),
        attempt.view(),
        block("row end", [view! { <div role="status">{state}</div> }.into_any(), submit("Save")]),
    ];
    let preview = load(move || worker.ask(PreviewPrompt { scope: scope.get_value(), edit: edit.get() }));
    let preview = preview.view(move |prompt| exactly(prompt, base_version));
    let heading = block("row", [text_in("h3", "grow", "Exactly what the model gets"), removal]);
    all([changed_base, form(fields, move || set(edit.get_untracked())), block("stack", [heading, preview])])
}

fn exactly(prompt: Prompt, base_version: u32) -> AnyView {
    let layers = prompt.layers.iter().map(|(layer, words)| {
        let (tone, name) = match layer {
            Layer::Owner => (Tone::Good, "yours".into()),
            Layer::Base => (Tone::Neutral, format!("built in, version {base_version}")),
            Layer::Role => (Tone::Neutral, "role".into()),
            Layer::Skill => (Tone::Neutral, "skill".into()),
            Layer::Tools => (Tone::Neutral, "tools".into()),
            Layer::Policy => (Tone::Warn, "policy, always last".into()),
        };
        block("layer", [pill(tone, name), text_in("pre", "", words)])
    });
    let whole = prompt.text();
    let digest = block("grow wrap muted small", [plain("SHA-256 "), text_in("code", "", &prompt.sha256)]);
    all([
        scroller("layers", "System prompt", all(layers)),
        block("row", [digest, copy_button("Copy", move || whole.clone())]),
    ])
}
