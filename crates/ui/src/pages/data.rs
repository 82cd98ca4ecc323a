//! Export, import and factory reset.

use crate::{
    backup::{self, Fault, Sizes},
    chrome,
    kit::*,
    words,
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::{
    keeping::Overhaul,
    register::{Export, KEPT, Kept, Place, SETTINGS},
};
use web_sys::File;

/// One thing in an export that has been checked.
#[derive(Clone, Copy)]
struct Offer {
    kept: &'static Kept,
    bytes: u64,
    /// How much of it this browser has now.
    present: Option<u64>,
}

#[derive(Clone, Copy)]
struct Data {
    worker: Worker,
    attempt: Attempt,
    file: StoredValue<Option<File>, LocalStorage>,
    offers: RwSignal<Option<Vec<Offer>>>,
}

fn unchanged(fault: Fault) -> String {
    format!("{fault} Nothing was changed.")
}

impl Data {
    fn run(self, doing: &'static str, work: impl Future<Output = Result<(), String>> + 'static) {
        self.attempt.run(doing, work, drop);
    }

    fn export(self) {
        self.run("Exporting…", async {
            let export = backup::export().await.map_err(|fault| fault.to_string())?;
            let now = js_sys::Date::new_0();
            let name =
                format!("tabwire-{}-{:02}-{:02}.jsonl", now.get_full_year(), now.get_month() + 1, now.get_date());
            chrome::download(&export, &name).await.map_err(|error| error.message)
        });
    }

    fn inspect(self, file: File) {
        self.run("Checking the export…", async move {
            self.offers.try_set(None);
            let (held, present): (Sizes, _) =
                futures::try_join!(backup::inspect(&file), backup::stored()).map_err(unchanged)?;
            let offer = |kept| Some(Offer { kept, bytes: held.of(kept)?, present: present.of(kept) });
            self.file.try_set_value(Some(file));
            self.offers.try_set(Some(KEPT.iter().filter_map(offer).collect()));
            Ok(())
        });
    }

    fn import(self, chosen: Vec<&'static Kept>) {
        self.run("Importing…", async move {
            let file = self.file.get_value().filter(|_| !chosen.is_empty()).ok_or("Tick what you want to import.")?;
            backup::stage(&file, &chosen).await.map_err(unchanged)?;
            let files = chosen.iter().filter(|kept| kept.place == Place::Files).map(|kept| kept.name.to_owned());
            self.worker.ask(Overhaul::Import(files.collect())).await
        });
    }
}

pub fn data(worker: Worker) -> AnyView {
    let offers = RwSignal::new(None);
    let page = Data { worker, attempt: Attempt::default(), offers, file: StoredValue::new_local(None) };
    let pick = file_button("Choose an export", ".jsonl", move |files| {
        files.into_iter().take(1).for_each(|file| page.inspect(file))
    });
    let reset = confirm(
        "Reset",
        "tabwire",
        "This deletes every thread, agent, key, rule and approval in this browser, and stops all agents. It cannot be undone.",
        move || page.run("Resetting…", worker.ask(Overhaul::Reset)),
    );
    all([
        last_outcome(),
        setting(
            "Export",
            "One file, without keys, tokens, pairing or consent. It holds your threads and your agents' files, so keep it private.",
            button("", "Export", move || page.export()),
        ),
        setting("Import", "The whole file is checked first. You then choose what to bring in.", pick),
        page.attempt.view(),
        live(move || offers.get().map_or_else(nothing, |offers| untrack(|| choice(page, offers)))),
        setting(
            "Factory reset",
            "Deletes all that the extension stores, and gives back its optional permissions. Files in your folders stay.",
            reset,
        ),
    ])
}

/// The service worker opens this page anew once it has restarted.
fn last_outcome() -> AnyView {
    let done = location().search().unwrap_or_default();
    let _ = window().history().map(|it| it.replace_state_with_url(&"".into(), "", Some("settings.html#data")));
    let (tone, words) = match &*done {
        "?done=imported" => (Tone::Good, "Your data is imported."),
        "?done=reset" => (Tone::Good, "tabwire has been reset."),
        "?done=unfinished" => {
            (Tone::Bad, "That stopped part way. Free some disk space and restart Chrome, and it will go on.")
        }
        _ => return nothing(),
    };
    view! { <div role="status">{notice(tone, words)}</div> }.into_any()
}

fn choice(page: Data, offers: Vec<Offer>) -> AnyView {
    let is_harmless = |offer: &Offer| offer.kept.export == Export::Data && offer.present.is_none();
    let ticks: Vec<_> = offers.iter().map(|offer| (offer.kept, RwSignal::new(is_harmless(offer)))).collect();
    let rows = all(offers.iter().zip(&ticks).map(|(offer, (_, tick))| offered(*offer, *tick)));
    let import =
        move || page.import(ticks.iter().filter(|(_, tick)| tick.get_untracked()).map(|(kept, _)| *kept).collect());
    let buttons =
        [button("", "Cancel", move || page.offers.set(None)), button("primary", "Import and restart", import)];
    let about = "Tick only what you trust. tabwire then restarts, which stops agents at work.";
    block("stack", [text_in("h3", "", "In this export"), text("muted", about), rows, block("row end", buttons)])
}

fn offered(Offer { kept, bytes, present }: Offer, tick: RwSignal<bool>) -> AnyView {
    let is_settings = *kept == SETTINGS;
    let warning = if let Export::Power(warning) = kept.export { warning } else { "" };
    let loss =
        present.filter(|_| !is_settings).map(|bytes| format!("Replaces the {} that you have now.", words::size(bytes)));
    let withheld = if kept.withheld.is_empty() || is_settings { "" } else { "Keys and approvals are not in it." };
    let notes = format!("{warning} {} {withheld}", loss.unwrap_or_default());
    let title = if is_settings { "Site rules" } else { kept.holds.split(", with ").next().unwrap_or_default() };
    let what = checkbox(&title.replace('`', ""), tick);
    let head = block("row", [block("grow", [what]), text("muted small", &words::size(bytes))]);
    block("stack tight", [head, text("muted small under-tick", &notes.trim().replace('`', ""))])
}
