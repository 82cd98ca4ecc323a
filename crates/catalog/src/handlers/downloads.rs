//! Downloads. Each belongs to the sites that it came from.

use crate::{
    call::{Call, items},
    errors::{Answer, Refusal},
};
use serde_json::{Value, json};
use tabwire_protocol::panel::Deed;

const START_MS: f64 = 15_000.0;
const FINISH_MS: f64 = 3000.0;

fn sources(download: &Value) -> impl Iterator<Item = &str> {
    ["url", "final_url", "referrer"].into_iter().filter_map(|key| download[key].as_str())
}

async fn admit(call: &mut Call, download: &Value) -> Answer<()> {
    for url in sources(download).filter(|url| !url.starts_with("data:")) {
        call.admit(url).await?;
    }
    Ok(())
}

pub async fn run(call: &mut Call) -> Answer {
    match call.name() {
        "list_downloads" => {
            let all = items(call.forward().await?);
            Ok(all.filter(|download| sources(download).all(|url| call.context.may_list(url))).collect())
        }
        "download_file" => {
            let id = call.forward().await?;
            let has_ended = |found: &Value| found[0]["state"] != "in_progress";
            // Chrome calls even a failed download "in progress" until it has chosen the file's name.
            let has_started = |found: &Value| has_ended(found) || found[0]["filename"] != "";
            call.settle("downloads.search", json!([{"id": id}]), START_MS, has_started).await?;
            let download = call.settle("downloads.search", json!([{"id": id}]), FINISH_MS, has_ended).await?[0].clone();
            if let Err(refusal) = admit(call, &download).await {
                // It was redirected to a site that the agent may not have, so its file must not stay.
                for undo in ["downloads.cancel", "downloads.removeFile"] {
                    let _ = call.change(undo, json!([id])).await;
                }
                return Err(refusal);
            }
            match download["error"].as_str() {
                Some(error) => Err(Refusal::DidNotTake(format!("download {id} failed with {error}")).into()),
                None => Ok(download),
            }
        }
        name => {
            let query = json!([{"id": call.args["download_id"]}]);
            let download = call.read("downloads.search", query.clone()).await?[0].clone();
            if download.is_null() {
                return Err(Refusal::Missing("download", "list_downloads").into());
            }
            admit(call, &download).await?;
            call.question["file"] = download["filename"].clone();
            let needs_file = ["show_download", "open_download"].contains(&name);
            if (needs_file && download["exists"] == false)
                || (name == "cancel_download" && download["state"] == "complete")
            {
                return Err(Refusal::Chrome(format!(
                    "the download's file is {}",
                    if needs_file { "gone" } else { "complete" }
                ))
                .into());
            }
            if name == "open_download" {
                return call.on_click(Deed::OpenDownload(download["id"].as_u64().unwrap_or_default() as u32)).await;
            }
            call.forward().await?;
            Ok(call.read("downloads.search", query).await?[0].clone())
        }
    }
}
