//! The list of agents, and the form that makes or changes one.

use super::{agent::agent, home::start_with, sites, state::Hub};
use crate::{kit::*, route, words, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::{
    hub::{HUB_AGENT, HubAgent, SaveAgent, Skill},
    providers::ModelChoice,
};

/// As many as `hub.css` has colours for.
const HUES: u32 = 6;
const TILES: usize = 6;

/// The route goes on with an agent's id.
pub fn agents(_: Worker, rest: Memo<String>) -> AnyView {
    let hub = Hub::get();
    live(move || {
        let id = rest.get();
        untrack(|| if id.is_empty() { overview(hub) } else { agent(hub, id) })
    })
}

fn overview(hub: Hub) -> AnyView {
    let tile = |agent: HubAgent| link_with("agent-tile card row", &format!("#/agents/{}", agent.id), face(&agent));
    let tiles = hub.agents.view(move |agents| block("agent-tiles", agents.into_iter().map(tile)));
    let about = "Each has its own role, model, skills and memory, and asks before it acts on a site.";
    page("Agents", about, block("row", [sites::finder(hub), creator(hub, "primary")]), tiles)
}

/// The first few agents, for the hub's first page. A click has one take the next task.
pub fn tiles(hub: Hub) -> AnyView {
    let tile =
        move |agent: HubAgent| button_with("agent-tile card row", face(&agent), move || start_with(hub, &agent.id));
    let tiles = hub.agents.view(move |agents| block("agent-tiles", agents.into_iter().take(TILES).map(tile)));
    let head = block("row", [text_in("h2", "caption grow", "Agents"), sites::finder(hub), creator(hub, "quiet")]);
    element("section", "stack team", [head, tiles])
}

fn face(agent: &HubAgent) -> AnyView {
    let words = [text_in("strong", "clip", &agent.name), text_in("span", "muted small excerpt", &purpose(agent))];
    all([avatar(agent), element("span", "grow stack tight", words)])
}

pub fn avatar(agent: &HubAgent) -> AnyView {
    let sign = match agent.avatar.as_str() {
        "" if agent.id == HUB_AGENT => icon(Icon::SPARK),
        "" if agent.site.is_some() => icon(Icon::GLOBE),
        "" => plain(&agent.name.chars().take(1).flat_map(char::to_uppercase).collect::<String>()),
        own => plain(own),
    };
    let hue = if agent.id == HUB_AGENT { 0 } else { agent.id.bytes().map(u32::from).sum::<u32>() % HUES };
    view! { <span class=format!("avatar hue-{hue}") aria-hidden="true">{sign}</span> }.into_any()
}

pub fn purpose(agent: &HubAgent) -> String {
    match (agent.role.trim(), &agent.site) {
        ("", Some(site)) => format!("Uses the tools of {}", words::site(site)),
        ("", None) if agent.id == HUB_AGENT => "Takes any task, and manages the other agents".into(),
        ("", None) => "No role yet".into(),
        (role, _) => role.into(),
    }
}

fn creator(hub: Hub, style: &str) -> AnyView {
    let is_open = RwSignal::new(false);
    let open =
        button_with(&format!("button {style}"), all([icon(Icon::PLUS), plain("New agent")]), move || is_open.set(true));
    all([open, dialog("New agent", is_open, move || editor(hub, HubAgent::default(), is_open))])
}

/// A refused agent stays in the form, to be mended.
pub fn editor(hub: Hub, agent: HubAgent, is_open: RwSignal<bool>) -> AnyView {
    let choice = agent.model.clone().unwrap_or_default();
    let [name, sign, role, provider, model] =
        [&agent.name, &agent.avatar, &agent.role, &choice.provider, &choice.model.unwrap_or_default()]
            .map(|text| RwSignal::new(text.clone()));
    let skills = RwSignal::new(agent.skills.clone());
    let chosen = choice.provider.clone();
    let providers = hub.providers.view(move |list| {
        let mut options = vec![(String::new(), "The default".to_owned())];
        options.extend(list.providers.iter().map(|each| (each.id.clone(), format!("{} ({})", each.id, each.model))));
        if options.iter().all(|(id, _)| *id != chosen) {
            options.push((chosen.clone(), format!("{chosen} (removed)")));
        }
        select("Provider", "", options, provider)
    });
    let (attempt, is_new) = (Attempt::default(), agent.id.is_empty());
    let save = move || {
        let given =
            |text: RwSignal<String>| Some(text.get_untracked().trim().to_owned()).filter(|text| !text.is_empty());
        let agent = HubAgent {
            name: name.get_untracked(),
            avatar: sign.get_untracked(),
            role: role.get_untracked(),
            model: given(provider).map(|provider| ModelChoice { provider, model: given(model) }),
            skills: skills.get_untracked(),
            ..agent.clone()
        };
        attempt.run("Saving…", hub.worker.ask(SaveAgent { agent }), move |saved| {
            is_open.set(false);
            route::go(&format!("agents/{}", saved.id));
            hub.learn(saved);
        });
    };
    let own_model =
        when(move || !provider.read().is_empty(), move || field("Model", "Empty for the provider's own.", model));
    let fields = [
        block("naming", [field("Name", "", name), field("Avatar", "An emoji", sign)]),
        area("Role", "What it is for and how it should work. This goes into its system prompt.", role, 4, false),
        block("columns", [providers, own_model]),
        block("field", [text_in("strong", "", "Skills"), skill_boxes(hub, skills)]),
        attempt.view(),
        block(
            "row end",
            [button("", "Cancel", move || is_open.set(false)), submit(if is_new { "Create" } else { "Save" })],
        ),
    ];
    form(fields, save)
}

fn skill_boxes(hub: Hub, chosen: RwSignal<Vec<String>>) -> AnyView {
    let skill_box = move |Skill { id, name, .. }| {
        let is_on = chosen.read_untracked().contains(&id);
        tick(&name, is_on, move |is_on| {
            let mut chosen = chosen.write();
            chosen.retain(|each| *each != id);
            chosen.extend(is_on.then(|| id.clone()));
        })
    };
    hub.skills.view(move |skills| match skills.is_empty() {
        true => {
            element("p", "muted small", [plain("There are none yet. "), link("settings.html#skills", "Add skills")])
        }
        false => block("columns", skills.into_iter().map(skill_box)),
    })
}
