//! The gallery of artifacts, and the page of one.

use crate::{kit::*, parts::artifact, route, words, worker::Worker};
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::automation::{Asset, AssetChanged, ChangeAsset, ShowAssets, ShownAsset};

/// Each tile is a frame, so they come a few at a time.
const TILES: usize = 12;

pub fn artifacts(worker: Worker, id: Memo<String>) -> AnyView {
    live(move || match id.get() {
        id if id.is_empty() => untrack(|| gallery(worker)),
        id => untrack(|| one(worker, id)),
    })
}

fn gallery(worker: Worker) -> AnyView {
    let remote = load(move || {
        worker.connections.track();
        worker.ask(ShowAssets)
    });
    worker.on(move |AssetChanged(_)| remote.reload());
    let (query, limit) = (RwSignal::new(String::new()), RwSignal::new(TILES));
    let found = Memo::new(move |_| {
        let query = query.get().trim().to_lowercase();
        remote
            .get()
            .into_iter()
            .flatten()
            .filter(|asset| asset.name.to_lowercase().contains(&query))
            .collect::<Vec<_>>()
    });
    let shown = Memo::new(move |_| found.get().into_iter().take(limit.get()).collect::<Vec<_>>());
    let tiles = list(
        shown,
        |asset| (asset.id.clone(), asset.name.clone(), asset.latest().number),
        move |asset| tile(worker, asset),
        nothing,
    );
    let state = live(move || match remote.value.get() {
        None => loading(),
        Some(Err(why)) => failed(&why, button("", "Try again", move || remote.reload())),
        Some(Ok(all)) if all.is_empty() => block(
            "card",
            [empty(
                "No artifacts yet",
                "Ask an agent to make a report, a chart or a small app, and it will be kept here.",
            )],
        ),
        Some(Ok(_)) if found.with(Vec::is_empty) => empty("No artifact has that name", "Try fewer words."),
        Some(Ok(_)) => nothing(),
    });
    let more = when(
        move || found.with(Vec::len) > limit.get(),
        move || button("", "Show more", move || *limit.write() += TILES),
    );
    let about = "Pages, text, data and images that agents have made.";
    page("Artifacts", about, search("Search artifacts", query), block("stack", [state, block("tiles", [tiles]), more]))
}

fn summary(asset: &Asset) -> String {
    let latest = asset.latest();
    format!("{} · v{} · {}", words::size(latest.bytes as u64), latest.number, words::moment(latest.at_ms))
}

fn tile(worker: Worker, asset: Asset) -> AnyView {
    let preview =
        artifact::watched(worker, asset.id.clone(), Signal::stored(None), |shown| artifact::content(&shown, false));
    let preview = view! { <div class="preview" inert=true>{preview}</div> }.into_any();
    let name = link_with("clip", &format!("#/artifacts/{}", asset.id), text_in("strong", "", &asset.name));
    let caption = [block("row", [icon(artifact::sign(asset.kind)), name]), text("muted small clip", &summary(&asset))];
    block("tile card", [preview, block("stack tight", caption)])
}

fn one(worker: Worker, id: String) -> AnyView {
    // Empty stands for the latest.
    let (chosen, trouble) = (RwSignal::new(String::new()), RwSignal::new(None));
    let change = move |change: ChangeAsset| {
        spawn_local(async move {
            let is_deletion = matches!(change, ChangeAsset::Delete(_));
            match worker.ask(change).await {
                Ok(()) if is_deletion => route::go("artifacts"),
                Ok(()) => drop(chosen.try_set(String::new())),
                Err(why) => drop(trouble.try_set(Some(why))),
            }
        });
    };
    let draw = move |shown: ShownAsset| {
        let (asset, version) = (shown.asset.clone(), shown.version.clone());
        let restore = ChangeAsset::Restore(asset.id.clone(), version.number);
        let restore = match version == asset.latest() {
            true => nothing(),
            false => button("", "Restore this version", move || change(restore.clone())),
        };
        let (delete, reference) =
            (ChangeAsset::Delete(asset.id.clone()), format!("the artifact {} (get_asset {})", asset.name, asset.id));
        let actions = [
            restore,
            copy_button("Copy reference for a task", move || reference.clone()),
            confirm("Delete", &asset.name, "All its versions will be deleted.", move || change(delete.clone())),
        ];
        let about = format!("{} · made by {}", words::size(version.bytes as u64), version.agent);
        let stage = artifact::stage(shown, block("grow", [versions(&asset, chosen)]));
        page(&asset.name, &about, block("row flow", actions), block("stack", [fault(trouble), stage]))
    };
    let back = block("crumb", [link("#/artifacts", "← Artifacts")]);
    block(
        "one-artifact",
        [back, artifact::watched(worker, id, Signal::derive(move || chosen.get().parse().ok()), draw)],
    )
}

fn versions(asset: &Asset, chosen: RwSignal<String>) -> AnyView {
    let options = asset.versions.iter().rev().enumerate().map(|(index, version)| {
        let value = if index == 0 { String::new() } else { version.number.to_string() };
        (value, format!("v{} · {}", version.number, words::moment(version.at_ms)))
    });
    select("Version", "", options.collect(), chosen)
}
