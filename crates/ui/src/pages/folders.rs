//! The local folders that agents may use.

use crate::{kit::*, worker::Worker};
use leptos::prelude::*;
use tabwire_web::{
    WebError,
    granted::{self, Granted},
};

#[derive(Clone)]
struct Row {
    name: String,
    is_writable: bool,
    is_open: bool,
}

async fn rows() -> Result<Vec<Row>, WebError> {
    let mut rows = Vec::new();
    for folder in granted::all().await? {
        let is_open = folder.is_open(folder.is_writable).await;
        rows.push(Row { name: folder.name, is_writable: folder.is_writable, is_open });
    }
    Ok(rows)
}

#[derive(Clone, Copy)]
struct Folders {
    rows: Remote<Vec<Row>>,
    attempt: Attempt,
}

impl Folders {
    fn change(self, change: impl Future<Output = Result<(), WebError>> + 'static) {
        self.attempt.run("", async { change.await.map_err(|error| error.message) }, move |()| self.rows.reload());
    }

    /// Chrome asks the person unless it has let them do this already.
    fn allow(self, name: String, is_writable: bool) {
        self.change(async move {
            let Some(folder) = granted::get(&name).await? else { return Ok(()) };
            let folder = Granted { is_writable, ..folder };
            if !folder.reopen().await? {
                let message = "Chrome did not get your yes. If it does not ask, remove the folder and add it again.";
                return Err(WebError { name: String::new(), message: message.into() });
            }
            folder.save().await
        });
    }

    fn forbid_changes(self, name: String) {
        self.change(async move {
            let Some(folder) = granted::get(&name).await? else { return Ok(()) };
            Granted { is_writable: false, ..folder }.save().await
        });
    }
}

pub fn folders(_: Worker) -> AnyView {
    let page = Folders { rows: load(rows), attempt: Attempt::default() };
    let listener = window_event_listener(leptos::ev::focus, move |_| page.rows.reload());
    on_cleanup(move || listener.remove());
    let add = button("primary", "Add folder", move || page.change(granted::pick(false)));
    let lasting = "Chrome ends the permission when tabwire's last tab closes, so keep one open. The hub will do.";
    let listed = page.rows.view(move |rows| match rows.is_empty() {
        true => empty("No folders", "Add one, then type /files in a task or ask an agent to look in it."),
        false => all(rows.into_iter().map(|row| folder(page, row))),
    });
    all([page.attempt.view(), listed, setting("Grant a folder", lasting, add)])
}

fn folder(page: Folders, Row { name, is_writable, is_open }: Row) -> AnyView {
    let action = |style, label, act: fn(Folders, String, bool)| {
        let own = name.clone();
        button_for(style, label, &name, move || act(page, own.clone(), is_writable))
    };
    let (state, hint) = match (is_open, is_writable) {
        (false, _) => (pill(Tone::Warn, "lapsed"), "Agents cannot use it now."),
        (true, true) => (pill(Tone::Good, "read and write"), "You see each change, and approve it, before it is made."),
        (true, false) => (pill(Tone::Neutral, "read only"), "Agents can read every file in it, without asking."),
    };
    let again = if is_open { nothing() } else { action("primary", "Allow again", Folders::allow) };
    let mode = match is_writable {
        true => action("quiet", "Make read only", |page, name, _| page.forbid_changes(name)),
        false => action("quiet", "Allow changes", |page, name, _| page.allow(name, true)),
    };
    let remove =
        action("quiet danger", "Remove", |page, name, _| page.change(async move { granted::remove(&name).await }));
    setting(&name, hint, block("row flow", [state, again, mode, remove]))
}
