//! A list to choose from while the keyboard stays in a text field, and the agent picker made of it.

use super::{agents::avatar, state::Hub};
use crate::kit::*;
use leptos::{ev, prelude::*};
use tabwire_protocol::hub::HubAgent;

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub value: String,
    pub title: String,
    pub hint: String,
    pub agent: Option<HubAgent>,
}

impl Choice {
    pub fn new(value: &str, title: &str, hint: &str) -> Self {
        Self { value: value.into(), title: title.into(), hint: hint.into(), agent: None }
    }
}

/// Those whose value or title holds the query, the ones that begin with it first.
pub fn fitting(choices: impl IntoIterator<Item = Choice>, query: &str) -> Vec<Choice> {
    let query = query.to_lowercase();
    let place = |choice: &Choice| {
        [&choice.value, &choice.title]
            .iter()
            .filter_map(|it| Some((it.to_lowercase().find(&query)? > 0, it.to_lowercase() != query)))
            .min()
    };
    let mut choices: Vec<_> = choices.into_iter().filter(|choice| place(choice).is_some()).collect();
    choices.sort_by_key(place);
    choices
}

/// What the composer's menu, `@` and `/agent` all offer.
pub fn agent_choices(hub: Hub, query: &str) -> Vec<Choice> {
    let choice = |agent: HubAgent| Choice {
        agent: Some(agent.clone()),
        ..Choice::new(&agent.id, &agent.name, &super::agents::purpose(&agent))
    };
    fitting(hub.agents.get().into_iter().flatten().map(choice), query)
}

#[derive(Clone, Copy)]
pub struct Picker {
    pub id: &'static str,
    pub choices: Memo<Vec<Choice>>,
    /// Kept by value, so that a change to the list does not move it to another.
    marked: RwSignal<String>,
    choose: Callback<String>,
}

impl Picker {
    pub fn new(id: &'static str, choices: Memo<Vec<Choice>>, choose: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { id, choices, marked: RwSignal::default(), choose: Callback::new(choose) }
    }

    fn place(self) -> usize {
        self.choices
            .with(|choices| choices.iter().position(|choice| self.marked.with(|marked| choice.value == *marked)))
            .unwrap_or(0)
    }

    /// For the field's `aria-activedescendant`.
    pub fn marked_id(self) -> Option<String> {
        self.choices.with(|choices| !choices.is_empty()).then(|| format!("{}-{}", self.id, self.place()))
    }

    /// Marks the first again, as after typing.
    pub fn reset(self) {
        self.marked.set(String::new());
    }

    /// Gives whether it used the key.
    pub fn key(self, event: &ev::KeyboardEvent) -> bool {
        let (choices, place) = untrack(|| (self.choices.get(), self.place()));
        let Some(last) = choices.len().checked_sub(1).filter(|_| !event.shift_key()) else { return false };
        let next = match event.key().as_str() {
            "ArrowDown" => {
                if place == last {
                    0
                } else {
                    place + 1
                }
            }
            "ArrowUp" => place.checked_sub(1).unwrap_or(last),
            "PageUp" => 0,
            "PageDown" => last,
            "Enter" | "Tab" => {
                event.prevent_default();
                self.choose.run(choices[place].value.clone());
                return true;
            }
            _ => return false,
        };
        event.prevent_default();
        self.marked.set(choices[next].value.clone());
        reveal(&format!("#{}-{next}", self.id), "nearest");
        true
    }

    pub fn view(self, label: &'static str) -> AnyView {
        let option = move |(index, choice): (usize, Choice)| {
            let sign = choice.agent.as_ref().map_or_else(nothing, avatar);
            let content = all([
                sign,
                text_in("strong", "clip", &choice.title),
                text_in("span", "grow clip muted small", &choice.hint),
            ]);
            let is_marked = move || (self.place() == index).to_string();
            view! {
                <li class="row" role="option" id=format!("{}-{index}", self.id) aria-selected=is_marked on:click=move |_| self.choose.run(choice.value.clone())>
                    {content}
                </li>
            }
            .into_any()
        };
        let options = live(move || all(self.choices.get().into_iter().enumerate().map(option)));
        // A press on it must leave the focus in the field.
        view! {
            <ul class="choices" role="listbox" id=self.id aria-label=label tabindex="0" hidden=move || self.choices.with(Vec::is_empty) on:mousedown=|event| event.prevent_default()>
                {options}
            </ul>
        }
        .into_any()
    }
}

/// The composer's menu of agents. `choose` moves the focus on.
pub fn agent_menu(hub: Hub, current: Memo<String>, choose: impl Fn(String) + Send + Sync + 'static) -> AnyView {
    let (is_open, query) = (RwSignal::new(false), RwSignal::new(String::new()));
    let choices = Memo::new(move |_| agent_choices(hub, query.read().trim()));
    let picker = Picker::new("agent-choices", choices, move |id| {
        is_open.set(false);
        choose(id);
    });
    let keys = move |event: ev::KeyboardEvent| {
        if event.key() == "Escape" {
            is_open.set(false);
            focus_soon(".agent-menu > button");
        } else if !event.is_composing() && !picker.key(&event) && event.key() == "Enter" {
            event.prevent_default();
        }
    };
    let menu = move || {
        focus_soon(".agent-menu input");
        let input = view! {
            <input
                class="input" role="combobox" aria-label="Find an agent" placeholder="Find an agent" autocomplete="off" aria-expanded="true"
                aria-controls=picker.id aria-activedescendant=move || picker.marked_id() bind:value=query
                on:input=move |_| picker.reset() on:keydown=keys on:blur=move |_| _ = is_open.try_set(false)
            />
        };
        let none = when(move || choices.with(Vec::is_empty), || text("muted note", "No agent has that name."));
        block("menu", [input.into_any(), picker.view("Agents"), none])
    };
    let toggle = move |_| {
        query.set(String::new());
        picker.marked.set(current.get_untracked());
        is_open.set(!is_open.get_untracked());
    };
    let face = live(move || match hub.agent(&current.get()) {
        Some(agent) => all([avatar(&agent), text_in("span", "clip", &agent.name)]),
        None => text_in("span", "clip", "Choose an agent"),
    });
    let button = view! {
        <button type="button" class="button quiet" aria-haspopup="listbox" aria-expanded=move || is_open.get().to_string() on:mousedown=|event| event.prevent_default() on:click=toggle>
            <span class="unseen">"Agent: "</span>{face}{icon(Icon::DOWN)}
        </button>
    };
    block("agent-menu", [button.into_any(), when(move || is_open.get(), menu)])
}
