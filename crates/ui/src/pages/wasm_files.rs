//! The user's own wasm files, and which agents may run each.

use crate::{kit::*, words, worker::Worker};
use futures::TryFutureExt;
use leptos::prelude::*;
use tabwire_protocol::{audit::INSIDE, hub::GetAgents};
use tabwire_shelf::{self as shelf, EVERY_AGENT, Module, ShelfError};
use wasm_bindgen::JsCast;

#[derive(Clone, Copy)]
struct Page {
    modules: Remote<Vec<Module>>,
    attempt: Attempt,
    /// Those that can be picked from a list, each with what the person calls it.
    known: Memo<Vec<(String, String)>>,
}

impl Page {
    fn change(self, change: impl Future<Output = Result<(), ShelfError>> + 'static) {
        self.attempt.run("", change.map_err(|why| why.to_string()), move |()| self.modules.reload());
    }

    fn allow(self, digest: &str, agent: &str, is_allowed: bool) {
        let (digest, agent) = (digest.to_owned(), agent.to_owned());
        self.change(async move { shelf::set_allowed(&digest, &agent, is_allowed).await });
    }

    fn title(self, agent: &str) -> String {
        self.known.read().iter().find(|(known, _)| known == agent).map_or(agent, |(_, title)| title).to_owned()
    }
}

pub fn wasm_files(worker: Worker) -> AnyView {
    let clients = worker.watch(|state| state.agents.iter().map(|agent| agent.name.clone()).collect::<Vec<_>>());
    let hub = load(move || worker.ask(GetAgents {}));
    let known = Memo::new(move |_| {
        let hub = hub
            .get()
            .into_iter()
            .flatten()
            .map(|agent| (format!("{INSIDE}{}", agent.id), format!("{} (hub)", agent.name)));
        let clients =
            clients.get().into_iter().filter(|name| !name.starts_with(INSIDE)).map(|name| (name.clone(), name));
        hub.chain(clients).chain([(EVERY_AGENT.into(), "Every agent".into())]).collect()
    });
    let page = Page { modules: load(shelf::list), attempt: Attempt::default(), known };
    let listed = page.modules.view(move |modules| match modules.is_empty() {
        true => empty("No wasm files", "The bundled tools need none. Add one to give agents a program of your own."),
        false => all(modules.into_iter().map(|module| row(page, module))),
    });
    all([page.attempt.view(), listed, adder(page)])
}

fn row(page: Page, Module { digest, name, description, bytes, agents }: Module) -> AnyView {
    let is_choosing = RwSignal::new(false);
    // By itself, so that an agent's arrival does not redraw the row and close its dialog.
    let (of, called) = (digest.clone(), name.clone());
    let allowed = live(move || allowed(page, &of, &called, &agents));
    let (own, removed) = (digest.clone(), digest.clone());
    let remove = move || {
        let digest = removed.clone();
        page.change(async move { shelf::remove(&digest).await });
    };
    let remove = confirm("Remove", &name, "Agents can no longer run it. Your own copy of the file stays.", remove);
    let access = [
        allowed,
        button_for("", "Allow an agent", &name, move || is_choosing.set(true)),
        dialog(&format!("Who may run {name}?"), is_choosing, move || chooser(page, own.clone(), is_choosing)),
    ];
    let about = [
        if description.is_empty() { nothing() } else { text("", &description) },
        text("muted", &format!("{} · SHA-256 {}…", words::size(bytes), digest.get(..12).unwrap_or_default())),
    ];
    block("stack", [setting(&name, block("stack tight", about), remove), block("row flow", access)])
}

fn allowed(page: Page, digest: &str, name: &str, agents: &[String]) -> AnyView {
    let withdrawal = |agent: &String| {
        let (digest, agent, title) = (digest.to_owned(), agent.clone(), page.title(agent));
        let withdraw = move || page.allow(&digest, &agent, false);
        block(
            "row",
            [pill(Tone::Good, &title), button_for("quiet", "Withdraw", &format!("{name} from {title}"), withdraw)],
        )
    };
    match agents.is_empty() {
        true => text("muted", "No agent may run it yet."),
        false => all([text("muted", "May run it:"), all(agents.iter().map(withdrawal))]),
    }
}

fn chooser(page: Page, digest: String, is_open: RwSignal<bool>) -> AnyView {
    let (picked, typed) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let options = [(String::new(), "Another, by name".into())].into_iter().chain(page.known.get_untracked()).collect();
    let allow = move || {
        let agent = Some(picked.get_untracked()).filter(|agent| !agent.is_empty()).unwrap_or(typed.get_untracked());
        if !agent.trim().is_empty() {
            is_open.set(false);
            page.allow(&digest, agent.trim(), true);
        }
    };
    let by_name = live(move || match picked.read().is_empty() {
        true => field("Agent's name", "Its --agent name. An agent that is refused is told its own.", typed),
        false => nothing(),
    });
    form([select("Agent", "", options, picked), by_name, block("row end", [submit("Allow")])], allow)
}

fn adder(page: Page) -> AnyView {
    let (is_open, file) = (RwSignal::new(false), StoredValue::new_local(None::<web_sys::File>));
    let pick = move |files: Vec<web_sys::File>| {
        file.set_value(files.into_iter().next());
        is_open.set(true);
    };
    let editor = move || {
        let Some(file) = file.get_value() else { return nothing() };
        let stem = file.name().trim_end_matches(".wasm").replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let (name, description, attempt) = (RwSignal::new(stem), RwSignal::new(String::new()), Attempt::default());
        let chosen = text("muted", &format!("{}, {}", file.name(), words::size(file.size() as u64)));
        let add = move || {
            let (file, name, description) = (file.clone(), name.get_untracked(), description.get_untracked());
            let adding = async move {
                shelf::add(file.unchecked_ref(), &name, &description).await.map_err(|why| why.to_string())?;
                page.modules.reload();
                Ok(())
            };
            attempt.run("Storing…", adding, move |()| is_open.set(false));
        };
        let fields = [
            chosen,
            field("Name", "What agents call it.", name),
            area("Description", "What it does and which arguments it takes. Agents read this.", description, 3, false),
            attempt.view(),
            block("row end", [submit("Add")]),
        ];
        form(fields, add)
    };
    let controls = all([file_button("Choose a file", ".wasm", pick), dialog("Add a wasm file", is_open, editor)]);
    setting("Add a file", "A wasm32-wasip1 command of any size. It is checked only when it runs.", controls)
}
