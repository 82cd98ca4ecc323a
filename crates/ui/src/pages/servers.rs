//! Settings: remote MCP servers.

use crate::{kit::*, words, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::providers::{AddServer, ListServerTools, ListServers, RemoveServer, ServerInfo, ServerTools};

pub fn servers(worker: Worker) -> AnyView {
    let (list, open, change) = (load(move || worker.ask(ListServers {})), RwSignal::new(false), Attempt::default());
    let remove = move |name| change.run("", worker.ask(RemoveServer { name }), move |()| list.reload());
    let rows = list.view(move |servers: Vec<ServerInfo>| {
        if servers.is_empty() {
            return empty("No MCP servers", "Add one by its address, and agents will find its tools when they search.");
        }
        all(servers.into_iter().map(|server| row(worker, server, remove)))
    });
    let added = move || {
        open.set(false);
        list.reload();
    };
    let add = block("row", [button("primary", "Add a server", move || open.set(true))]);
    all([rows, block("stack", [add, change.view(), dialog("Add an MCP server", open, move || editor(worker, added))])])
}

fn row(worker: Worker, server: ServerInfo, remove: impl Fn(String) + Send + Sync + 'static) -> AnyView {
    let name = StoredValue::new(server.name.clone());
    let tools = load(move || worker.ask(ListServerTools { name: name.get_value() }));
    let state = live(move || match tools.value.get() {
        None => pill(Tone::Neutral, "Connecting"),
        Some(Ok(_)) => pill(Tone::Good, "Connected"),
        Some(Err(_)) => pill(Tone::Bad, "Not connected"),
    });
    let about = format!("{} · {}", server.url, if server.has_token { "token saved" } else { "no token" });
    let words =
        block("grow wrap", [block("row", [text_in("h3", "", &server.name), state]), text("muted small", &about)]);
    let question = "Its token is forgotten, and agents lose its tools.";
    let remove = confirm("Remove", &server.name, question, move || remove(name.get_value()));
    let detail = live(move || match tools.value.get() {
        None => nothing(),
        Some(Err(why)) => failed(&why, button("", "Try again", move || tools.reload())),
        Some(Ok(ServerTools { tools, left_out })) => {
            let mut summary = words::count(tools.len(), "tool");
            if left_out > 0 {
                summary += &format!(", and {left_out} left out as malformed, too big or too many");
            }
            let rows = tools.iter().map(|(name, about)| (name.as_str(), plain(about)));
            element("details", "more", [text_in("summary", "muted", &summary), facts(rows.collect())])
        }
    });
    block("stack", [block("row entry", [emblem(Tone::Neutral, icon(Icon::GLOBE)), words, remove]), detail])
}

fn editor(worker: Worker, added: impl Fn() + Copy + 'static) -> AnyView {
    let (fields, attempt) = ([(); 4].map(|()| RwSignal::new(String::new())), Attempt::default());
    let [name, url, token, header] = fields;
    let add = move || {
        let [name, url, token, header] = fields.map(|field| field.get_untracked());
        attempt.run("Connecting…", worker.ask(AddServer { name, url, header, token }), move |()| added());
    };
    form(
        [
            field("Name", "What agents and approvals call it, such as issues.", name),
            field_of("url", "Address", "Such as https://example.com/mcp.", url),
            field_of("password", "Token", "If it needs one. It is never shown again or exported.", token),
            field("Token's header", "Leave it empty for Authorization: Bearer.", header),
            attempt.view(),
            block("row end", [submit("Connect")]),
        ],
        add,
    )
}
