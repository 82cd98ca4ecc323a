//! An artifact, live. Markup and images go into `sandbox.html`, and never into this page.

use crate::{chrome, kit::*, worker::Worker};
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use serde_json::json;
use tabwire_protocol::automation::{AssetChanged, AssetKind, ShowAsset, ShownAsset};
use tabwire_web::WebError;
use wasm_bindgen::JsCast;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, HtmlIFrameElement, Url};

/// Laying out more would freeze the page.
const SHOWN_BYTES: usize = 200_000;
/// The sandbox page as `extension/sandbox-worker.js` serves it.
const GUARDED: &str = "sandbox.html?run";
const CAVEAT: &str = "Run starts its scripts. They cannot reach your data, but in some versions of Chrome could leak what it shows or you type into it.";
const IMAGE_STYLE: &str =
    "<style>body{margin:0;height:100vh}img{display:block;width:100%;height:100%;object-fit:scale-down}</style>";

/// Draws a version, or the latest, and again whenever that changes.
pub fn watched(
    worker: Worker,
    id: String,
    version: Signal<Option<u32>>,
    draw: impl Fn(ShownAsset) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let own = id.clone();
    let remote = load(move || {
        worker.connections.track();
        worker.ask(ShowAsset { id: id.clone(), version: version.get() })
    });
    worker.on(move |AssetChanged(changed)| {
        if changed == own {
            remote.reload();
        }
    });
    // The same answer again must not restart a running artifact.
    let answer = Memo::new(move |_| remote.value.get());
    live(move || match answer.get() {
        None => loading(),
        Some(Err(why)) => failed(&why, button("", "Try again", move || remote.reload())),
        Some(Ok(None)) => empty("This artifact has been deleted", ""),
        Some(Ok(Some(shown))) => untrack(|| draw(shown)),
    })
}

/// For a thread.
pub fn card(worker: Worker, id: String) -> AnyView {
    let draw = |shown: ShownAsset| {
        let open =
            link_with("clip", &format!("#/artifacts/{}", shown.asset.id), text_in("strong", "", &shown.asset.name));
        let version = text_in("span", "grow muted small", &format!("v{}", shown.version.number));
        let heading = all([icon(sign(shown.asset.kind)), open, version]);
        stage(shown, heading)
    };
    block("in-thread", [watched(worker, id, Signal::stored(None), draw)])
}

pub fn sign(kind: AssetKind) -> Icon {
    match kind {
        AssetKind::Html => Icon::GLOBE,
        AssetKind::Image => Icon::IMAGE,
        AssetKind::Text | AssetKind::Json => Icon::FILE,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scripts {
    Off,
    Running,
    /// With no frame left, Chrome ends the sandbox's process. A new frame would join it, even if a script had hung it.
    Stopped,
}

/// The artifact under a bar that begins with `heading`. Each version starts with its scripts off.
pub fn stage(shown: ShownAsset, heading: AnyView) -> AnyView {
    let (name, is_scripted) =
        (shown.asset.name.clone(), shown.asset.kind == AssetKind::Html && has_scripts(&shown.content));
    let (shown, scripts) = (StoredValue::new(shown), RwSignal::new(Scripts::Off));
    let label = live(move || plain(if scripts.get() == Scripts::Running { "Stop" } else { "Run" }));
    let attempt = Attempt::default();
    let flip = move || match scripts.get_untracked() {
        Scripts::Running => scripts.set(Scripts::Stopped),
        _ => attempt.run("", guard(), move |()| scripts.set(Scripts::Running)),
    };
    let export = button_for("quiet", "Download", &name, move || shown.with_value(download));
    let (run, caveat) = match is_scripted {
        true => (button_with("button primary", label, flip), text("caveat muted small", CAVEAT)),
        false => (nothing(), nothing()),
    };
    let content = live(move || match scripts.get() {
        Scripts::Stopped => empty("Stopped", "Press Run to start it again."),
        scripts => shown.with_value(|shown| content(shown, scripts == Scripts::Running)),
    });
    block(
        "artifact card",
        [block("bar row", [heading, export, run]), attempt.view(), block("stage", [content]), caveat],
    )
}

async fn guard() -> Result<(), String> {
    let why =
        |thrown| format!("It was not run, since its sandbox could not be closed: {}", WebError::from(thrown).message);
    chrome::guard_sandbox(GUARDED).await.map_err(why)
}

pub fn content(shown: &ShownAsset, run: bool) -> AnyView {
    let (name, whole) = (&shown.asset.name, &shown.content);
    match shown.asset.kind {
        AssetKind::Html => frame(name, whole, run),
        AssetKind::Image => frame(
            name,
            &format!("{IMAGE_STYLE}<img alt=Image src=\"data:{};base64,{whole}\">", shown.version.mime),
            false,
        ),
        AssetKind::Text | AssetKind::Json => {
            let end = whole.floor_char_boundary(SHOWN_BYTES);
            let more = if end < whole.len() { text("muted", "Download it to see the rest.") } else { nothing() };
            scroller("plain", name, all([text_in("pre", "", &whole[..end]), more]))
        }
    }
}

fn frame(title: &str, html: &str, run: bool) -> AnyView {
    let message = json!({"html": html, "run": run}).to_string();
    let show = move |event: web_sys::Event| {
        let window = event_target::<HtmlIFrameElement>(&event).content_window();
        // A sandbox has no origin to name.
        let _ = window.map(|window| window.post_message(&message.as_str().into(), "*"));
    };
    // The manifest makes the page a sandbox either way. With the attribute, a frame bypasses every service worker.
    let (page, flags) = if run { (GUARDED, None) } else { ("sandbox.html", Some("allow-scripts allow-forms")) };
    view! { <iframe title=title.to_owned() sandbox=flags src=page on:load=show /> }.into_any()
}

/// It decides only whether Run is offered.
fn has_scripts(html: &str) -> bool {
    let html = html.to_ascii_lowercase();
    let is_handler = |before: &str| {
        let name = before.trim_end().rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        name.len() > 4 && name.starts_with("on")
    };
    html.contains("<script") || html.split('=').rev().skip(1).any(is_handler)
}

fn download(shown: &ShownAsset) {
    let bytes = match shown.asset.kind {
        AssetKind::Image => window().atob(&shown.content).unwrap_or_default().chars().map(|byte| byte as u8).collect(),
        _ => shown.content.clone().into_bytes(),
    };
    // With its own type, the address would show the artifact as a page of the extension.
    let options = BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(&bytes[..])), &options);
    if let (Ok(url), Ok(link)) =
        (blob.and_then(|blob| Url::create_object_url_with_blob(&blob)), document().create_element("a"))
    {
        let link: HtmlAnchorElement = link.unchecked_into();
        link.set_href(&url);
        link.set_download(&shown.file_name);
        link.click();
        let _ = Url::revoke_object_url(&url);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn run_is_offered_for_scripts_and_handlers() {
        let pages = ["<SCRIPT>1</SCRIPT>", "<b onClick = 'go()'>", "<p class=a>only online"];
        assert_eq!(pages.map(has_scripts), [true, true, false]);
    }
}
