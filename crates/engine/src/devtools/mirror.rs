//! What is in an attached tab: its cross-site frames, and the worlds that scripts run in. Chrome tells each only once.

use serde_json::Value;
use std::collections::{BTreeMap, HashSet};

#[derive(Default)]
pub struct Mirror {
    /// By Chrome's session id. The tab's own is empty.
    pub parts: BTreeMap<String, Part>,
    /// The agent that has sent raw commands since the tab was attached.
    pub user: Option<crate::Context>,
    /// Requests under way that the agent may not know of.
    pub hidden_requests: HashSet<String>,
}

/// The frames of one session.
#[derive(Default)]
pub struct Part {
    pub parent: Option<String>,
    /// Chrome's `TargetInfo`, with the address kept up to date.
    pub info: Value,
    /// Chrome's `ExecutionContextDescription`s.
    pub worlds: Vec<Value>,
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The address that a `Page.Frame` is at, or failed to load.
fn frame_url(frame: &Value) -> String {
    let shown = || format!("{}{}", text(&frame["url"]), text(&frame["urlFragment"]));
    frame["unreachableUrl"].as_str().map_or_else(shown, String::from)
}

impl Mirror {
    pub fn record(&mut self, id: &str, method: &str, params: &Value) {
        let part =
            if id.is_empty() { Some(self.parts.entry(String::new()).or_default()) } else { self.parts.get_mut(id) };
        let Some(part) = part else { return };
        match method {
            "Runtime.executionContextCreated" => {
                let new = &params["context"];
                // A frame that loaded before its events were on has told no address.
                let is_first =
                    new["auxData"]["isDefault"] == true && new["auxData"]["frameId"] == part.info["targetId"];
                if is_first && part.info["url"] == "" && text(&new["origin"]).starts_with("http") {
                    part.info["url"] = new["origin"].clone();
                }
                part.worlds.retain(|world| world["id"] != new["id"]);
                part.worlds.push(new.clone());
            }
            "Runtime.executionContextDestroyed" => {
                part.worlds.retain(|world| world["id"] != params["executionContextId"])
            }
            "Runtime.executionContextsCleared" => part.worlds.clear(),
            "Page.frameNavigated" if params["frame"]["id"] == part.info["targetId"] => {
                part.info["url"] = frame_url(&params["frame"]).into();
            }
            "Page.navigatedWithinDocument" if params["frameId"] == part.info["targetId"] => {
                part.info["url"] = params["url"].clone();
            }
            "Target.attachedToTarget" => {
                let child = Part { parent: Some(id.into()), info: params["targetInfo"].clone(), worlds: Vec::new() };
                self.parts.insert(text(&params["sessionId"]).into(), child);
            }
            "Target.detachedFromTarget" => self.remove(text(&params["sessionId"])),
            _ => {}
        }
    }

    pub fn children(&self, id: &str) -> Vec<String> {
        self.parts.iter().filter(|(_, part)| part.parent.as_deref() == Some(id)).map(|(id, _)| id.clone()).collect()
    }

    fn remove(&mut self, id: &str) {
        self.children(id).iter().for_each(|child| self.remove(child));
        self.parts.remove(id);
    }
}

/// Whether an origin is open to the agent. It gets `None` for an opaque one, which does not say what site it is from.
pub type Opens<'a> = &'a dyn Fn(Option<&str>) -> bool;

impl Part {
    fn is_closed(&self, frame: &Value, opens: Opens) -> bool {
        let is_own = |world: &&Value| world["auxData"]["frameId"] == *frame && world["auxData"]["isDefault"] == true;
        let origin = |world| Some(text(world)).filter(|origin| origin.contains("://") && *origin != "://");
        // The session's first frame is judged by its address.
        *frame != self.info["targetId"]
            && !self.worlds.iter().find(is_own).map_or_else(|| opens(None), |own| opens(origin(&own["origin"])))
    }

    pub fn has_closed_frame(&self, opens: Opens) -> bool {
        self.worlds.iter().any(|world| self.is_closed(&world["auxData"]["frameId"], opens))
    }

    /// An extension's world, ours above all, has powers that the page lacks.
    pub fn shows(&self, world: &Value, opens: Opens) -> bool {
        !text(&world["origin"]).starts_with("chrome-extension:") && !self.is_closed(&world["auxData"]["frameId"], opens)
    }

    /// The world whose `key` (`id` or `uniqueId`) is `id`, if the agent may use it.
    pub fn world(&self, key: &str, id: &Value, opens: Opens) -> Option<&Value> {
        self.worlds.iter().find(|world| world[key] == *id).filter(|world| self.shows(world, opens))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn hides_extensions_worlds_and_every_world_of_a_closed_frame() {
        let mut mirror = Mirror::default();
        mirror.parts.entry(String::new()).or_default().info = json!({"targetId": "top"});
        for (id, frame, origin, is_default) in [
            (1, "top", "://", true),
            (2, "top", "chrome-extension://abc", false),
            (3, "top", "", false),
            (4, "inner", "https://closed.test", true),
            (5, "inner", "", false),
        ] {
            let world = json!({"id": id, "origin": origin, "auxData": {"frameId": frame, "isDefault": is_default}});
            mirror.record("", "Runtime.executionContextCreated", &json!({"context": world}));
        }
        let shown = |opens: Opens| -> Vec<_> {
            (1..=6).filter(|id| mirror.parts[""].world("id", &json!(id), opens).is_some()).collect()
        };
        assert_eq!(shown(&|_| true), [1, 3, 4, 5]);
        assert_eq!(shown(&|origin| origin == Some("https://open.test")), [1, 3]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_frame_goes_with_those_inside_it() {
        let mut mirror = Mirror::default();
        mirror.record("", "Target.attachedToTarget", &json!({"sessionId": "a"}));
        mirror.record("a", "Target.attachedToTarget", &json!({"sessionId": "b"}));
        assert_eq!(mirror.children("a"), ["b"]);
        mirror.record("", "Target.detachedFromTarget", &json!({"sessionId": "a"}));
        assert_eq!(mirror.parts.keys().collect::<Vec<_>>(), [""]);
    }
}
