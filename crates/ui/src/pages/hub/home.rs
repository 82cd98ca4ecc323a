//! The hub's first page: the composer, and whatever is still needed before a task can run.

use super::{agents, composer::Composer, place, sites, state::Hub, threads};
use crate::{kit::*, parts, route};
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::{
    hub::HUB_AGENT,
    link::Consent,
    panel::PanelCommand,
    providers::{ProviderInfo, UseDemo},
    tools::ProviderKind,
};

const DEMO_TASKS: [&str; 3] = ["Add two sencha and a kettle to my cart", "What does the shop sell?", "Show my cart"];
const TASKS: [&str; 3] =
    ["Group my open tabs by topic", "Which of my tabs are duplicates?", "Make an agent that compares prices"];
const PANEL_TASKS: [&str; 2] = ["Summarise this page", "What can I do on this page?"];

/// `rest` is what follows `tasks/` in the route.
pub fn home(hub: Hub, rest: &str) -> AnyView {
    let composer = Composer::new(hub, None);
    if rest == "typed" {
        send_typed_task(hub, composer);
    }
    // The outer option is absent until the providers are known.
    let model = Memo::new(move |_| {
        let list = hub.providers.get()?;
        let own = hub.agent(&hub.draft(None).agent.get()).and_then(|agent| agent.model);
        let id = own.as_ref().map(|choice| &choice.provider).or(list.default.as_ref());
        let provider = list.providers.iter().find(|provider| Some(&provider.id) == id).cloned();
        Some(provider.map(|provider| ProviderInfo {
            model: own.and_then(|own| own.model).unwrap_or(provider.model.clone()),
            ..provider
        }))
    });
    let is_new = move || hub.consent.get() == Consent::Withheld || model.get() == Some(None);
    let ready = move || {
        all([
            live(move || model.get().flatten().map_or_else(nothing, |model| starters(hub, composer, &model))),
            threads::recent(expect_context()),
            agents::tiles(hub),
        ])
    };
    let parts = [
        live(move || {
            text_in("h1", "", if is_new() { "Your own agents, in this browser" } else { "What can I do for you?" })
        }),
        when(is_new, move || first_run(hub, Memo::new(move |_| model.get().flatten().is_some()))),
        paused(hub),
        block("stack", [sites::chips(hub), composer.view()]),
        when(move || !is_new(), ready),
    ];
    block("home stack", parts)
}

fn send_typed_task(hub: Hub, composer: Composer) {
    let is_taken = RwSignal::new(false);
    spawn_local(async move {
        if let Some(text) = place::take_typed_task().await {
            hub.draft(None).text.try_set(text);
            is_taken.try_set(true);
        }
    });
    // It may name an agent.
    Effect::new(move || {
        if is_taken.get() && hub.agents.value.read().is_some() {
            is_taken.set(false);
            composer.send();
        }
    });
}

pub fn paused(hub: Hub) -> AnyView {
    let resume = hub.worker.sender(PanelCommand::SetConsent(Consent::Given));
    when(
        move || hub.consent.get() == Consent::Paused,
        move || {
            notice(Tone::Warn, block("row", [text("grow", "Agents are paused."), button("", "Resume", resume.clone())]))
        },
    )
}

fn first_run(hub: Hub, has_model: Memo<bool>) -> AnyView {
    let is_allowed = Memo::new(move |_| hub.consent.get() != Consent::Withheld);
    let allow = button("primary", "Allow agents", hub.worker.sender(PanelCommand::SetConsent(Consent::Given)));
    let consent =
        [text("muted", parts::WHAT_CONSENT_MEANS), view! { <div class:done=is_allowed>{allow}</div> }.into_any()];
    let choices = [
        link_with("button", "settings.html#models", plain("Add a model")),
        button("", "Try the demo", move || hub.act(UseDemo {})),
    ];
    let model = [
        text(
            "muted",
            "Use your own key, or a model on this computer. The demo needs neither: it follows a script in a pretend shop.",
        ),
        block("row flow", choices),
    ];
    let steps = [
        parts::step(1, "Give your consent", is_allowed, all(consent)),
        parts::step(2, "Choose a model", has_model, all(model)),
    ];
    element("ol", "card rows", steps)
}

/// Which model will answer, and tasks to begin with.
fn starters(hub: Hub, composer: Composer, model: &ProviderInfo) -> AnyView {
    let is_demo = model.kind == ProviderKind::Demo;
    let draft = hub.draft(None);
    let starter = move |task: &'static &'static str| {
        button_with("chip", plain(task), move || {
            draft.text.set(task.to_string());
            // A real model costs money, so the person sends that themselves.
            if is_demo { composer.send() } else { focus_soon(".composer textarea") }
        })
    };
    let tasks: &'static [&'static str] = if is_demo {
        &DEMO_TASKS
    } else if hub.is_panel {
        &PANEL_TASKS
    } else {
        &TASKS
    };
    let is_blank = move || draft.text.read().is_empty() && (is_demo || *draft.agent.read() == HUB_AGENT);
    let starters =
        view! { <div class="row flow starters" class:gone=move || !is_blank()>{all(tasks.iter().map(starter))}</div> };
    let name = match is_demo {
        true => all([
            pill(Tone::Warn, "scripted demo"),
            plain("Not a language model. It only shops in a pretend shop."),
            link("settings.html#models", "Add a real one"),
        ]),
        false => link_with("muted", "settings.html#models", plain(&format!("Model: {}", model.model))),
    };
    block("stack under", [block("row flow muted small", [name]), starters.into_any()])
}

/// Has this agent take the next task.
pub fn start_with(hub: Hub, agent: &str) {
    hub.draft(None).agent.set(agent.into());
    route::go("tasks");
    focus_soon(".composer textarea");
}
