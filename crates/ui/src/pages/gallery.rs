//! Every component of the kit on one page, for whoever builds another.

use crate::{kit::*, worker::Worker};
use leptos::prelude::*;

const TONES: [(Tone, &str); 4] =
    [(Tone::Neutral, "neutral"), (Tone::Good, "good"), (Tone::Warn, "warn"), (Tone::Bad, "bad")];

pub fn gallery(_: Worker) -> AnyView {
    let groups =
        [("Buttons", buttons()), ("Fields", fields()), ("Status", status()), ("Data", data()), ("States", states())];
    let groups = groups.map(|(title, content)| {
        element("section", "stack", [text_in("h2", "", title), block("card padded stack", [content])])
    });
    element("main", "", [page("Components", "The design system of every tabwire page.", brand(), all(groups))])
}

fn buttons() -> AnyView {
    let (open, on) = (RwSignal::new(false), RwSignal::new(true));
    let show = move || open.set(true);
    let buttons = [
        button("primary", "Open a dialog", show),
        button("", "Plain", show),
        button("quiet", "Quiet", show),
        icon_button(Icon::PLUS, "Add", show),
        confirm("Delete", "the example", "Nothing is really deleted.", || ()),
        copy_button("Copy", || "tabwire".into()),
        switch("Switch", Memo::new(move |_| on.get()), move |now| on.set(now)),
        link("hub.html", "A link"),
    ];
    all([
        block("row flow", buttons),
        tabs("Example tabs", &["Runs", "Skills", "Memory"], RwSignal::new(0)),
        dialog("A dialog", open, || text("", "Escape closes it, and the focus goes back.")),
    ])
}

fn fields() -> AnyView {
    let value = |text: &str| RwSignal::new(text.to_owned());
    let options = ["Daily", "Weekly"].map(|each| (each.to_lowercase(), each.to_owned())).to_vec();
    let fields = [
        block(
            "columns",
            [
                field("Name", "A hint says what goes here.", value("Scout")),
                select("Repeat", "", options, value("weekly")),
            ],
        ),
        area("Role", "", value("Compares prices and reports the cheapest."), 2, false),
        search("Search", value("")),
        checkbox("Remember this", RwSignal::new(true)),
        block("row", [submit("Save"), file_button("Choose a file", "", |_| ())]),
    ];
    form(fields, || ())
}

fn status() -> AnyView {
    let marks = TONES.map(|(tone, name)| block("row", [emblem(tone, icon(Icon::SHIELD)), dot(tone), pill(tone, name)]));
    let notices = TONES.map(|(tone, name)| notice(tone, format!("A {name} notice.")));
    all([block("row flow", marks), block("columns", notices)])
}

fn data() -> AnyView {
    let rows = [["Scout", "12", "$0.04"], ["Clerk", "3", "unknown"]].map(|row| row.map(plain).into());
    all([
        table("Example table", &["Agent", "Runs", "Cost"], rows.into()),
        facts(vec![("Model", plain("demo")), ("Tokens", plain("1,204"))]),
        diff("apples\npears\nplums\n", "apples\nquinces\nplums\n"),
        code_block("json", "{\n  \"ref\": \"e12\"\n}"),
        command("tabwire status"),
    ])
}

fn states() -> AnyView {
    all([
        empty("Nothing yet", "An empty state says how to fill it."),
        loading(),
        error("An error names its cause and the next move."),
    ])
}
