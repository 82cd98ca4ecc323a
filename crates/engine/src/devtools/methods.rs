//! The allow-list: every method that may be sent to a tab, by what it can reach.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    /// Answered without being sent. The driver needs these as they are, or they would take the user's focus.
    Kept,
    /// Changes how the tab behaves until it is detached, and reads nothing.
    Setup,
    /// Puts a script into every page that the tab will load.
    FutureScript,
    /// Reaches no further than one frame's own scripts, or one request.
    Plain,
    /// Reaches every frame in the session's process.
    Tree,
    /// Shows every frame.
    Picture,
    Input,
    Navigation,
    Cookies,
    Files,
}

/// A domain, then its methods.
const LISTS: &[(Class, &str, &str)] = &[
    (Class::Kept, "Audits", "enable disable"),
    (Class::Kept, "Emulation", "setFocusEmulationEnabled"),
    (Class::Kept, "Network", "disable"),
    (Class::Kept, "Page", "disable bringToFront setInterceptFileChooserDialog"),
    (Class::Kept, "Runtime", "disable runIfWaitingForDebugger"),
    (Class::Setup, "Accessibility", "enable disable"),
    (Class::Setup, "CSS", "enable disable"),
    (Class::Setup, "DOM", "enable disable"),
    (Class::Setup, "DOMSnapshot", "enable disable"),
    (
        Class::Setup,
        "Emulation",
        "setDeviceMetricsOverride clearDeviceMetricsOverride setEmulatedMedia setEmulatedVisionDeficiency \
         setTouchEmulationEnabled setEmitTouchEventsForMouse setUserAgentOverride setLocaleOverride setTimezoneOverride \
         setGeolocationOverride clearGeolocationOverride setDefaultBackgroundColorOverride setCPUThrottlingRate \
         setScrollbarsHidden setScriptExecutionDisabled",
    ),
    (Class::Setup, "Fetch", "enable disable"),
    (Class::Setup, "Input", "setInterceptDrags"),
    (Class::Setup, "Inspector", "enable disable"),
    (Class::Setup, "Log", "enable disable clear"),
    (
        Class::Setup,
        "Network",
        "enable setCacheDisabled setExtraHTTPHeaders setUserAgentOverride setBypassServiceWorker setBlockedURLs \
         emulateNetworkConditions emulateNetworkConditionsByRule overrideNetworkState",
    ),
    (
        Class::Setup,
        "Page",
        "enable setLifecycleEventsEnabled setBypassCSP setFontFamilies removeScriptToEvaluateOnNewDocument",
    ),
    (Class::Setup, "Performance", "enable disable"),
    (Class::Setup, "Runtime", "enable addBinding removeBinding"),
    (Class::FutureScript, "Page", "addScriptToEvaluateOnNewDocument"),
    (
        Class::Plain,
        "Fetch",
        "continueRequest continueResponse continueWithAuth failRequest fulfillRequest getResponseBody",
    ),
    (Class::Plain, "IO", "read close"),
    (Class::Plain, "Network", "getResponseBody getRequestPostData"),
    (
        Class::Plain,
        "Page",
        "getFrameTree getLayoutMetrics getNavigationHistory createIsolatedWorld handleJavaScriptDialog stopLoading",
    ),
    (Class::Plain, "Performance", "getMetrics"),
    (
        Class::Plain,
        "Runtime",
        "evaluate callFunctionOn awaitPromise getProperties releaseObject releaseObjectGroup getHeapUsage",
    ),
    (
        Class::Tree,
        "Accessibility",
        "getFullAXTree getPartialAXTree getRootAXNode getChildAXNodes getAXNodeAndAncestors queryAXTree",
    ),
    (
        Class::Tree,
        "CSS",
        "getComputedStyleForNode getMatchedStylesForNode getInlineStylesForNode getPlatformFontsForNode",
    ),
    (
        Class::Tree,
        "DOM",
        "getDocument describeNode resolveNode requestNode requestChildNodes querySelector querySelectorAll \
         getAttributes getOuterHTML getBoxModel getContentQuads getNodeForLocation getFrameOwner focus \
         scrollIntoViewIfNeeded pushNodesByBackendIdsToFrontend performSearch getSearchResults discardSearchResults \
         setAttributeValue removeAttribute setNodeValue setOuterHTML removeNode",
    ),
    (Class::Tree, "DOMSnapshot", "captureSnapshot"),
    (Class::Tree, "Page", "setDocumentContent"),
    (Class::Picture, "Page", "captureScreenshot printToPDF"),
    (
        Class::Input,
        "Input",
        "dispatchMouseEvent dispatchKeyEvent dispatchTouchEvent dispatchDragEvent insertText imeSetComposition \
         cancelDragging synthesizeScrollGesture synthesizeTapGesture",
    ),
    (Class::Navigation, "Page", "navigate reload navigateToHistoryEntry"),
    (Class::Cookies, "Network", "getCookies getAllCookies setCookie setCookies deleteCookies"),
    (Class::Cookies, "Storage", "getCookies setCookies"),
    (Class::Files, "DOM", "setFileInputFiles getFileInfo"),
];

pub fn class_of(method: &str) -> Option<Class> {
    let (domain, name) = method.split_once('.')?;
    let mut lists = LISTS.iter().filter(|(_, listed, _)| *listed == domain);
    lists.find(|(.., names)| names.split(' ').any(|listed| listed == name)).map(|(class, ..)| *class)
}

/// Whether a session that has enabled these domains hears the event.
pub fn is_heard(event: &str, is_enabled: impl Fn(&str) -> bool) -> bool {
    match event.split_once('.').map_or("", |(domain, _)| domain) {
        // These need no `enable`.
        "DOM" | "Input" | "Inspector" => true,
        domain @ ("Accessibility" | "CSS" | "Fetch" | "Log" | "Network" | "Page" | "Performance" | "Runtime") => {
            is_enabled(domain) && !event.starts_with("Page.screencast")
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn each_method_has_one_class_and_the_rest_have_none() {
        for (class, domain, names) in LISTS {
            for name in names.split(' ') {
                assert!(!name.is_empty());
                assert_eq!(class_of(&format!("{domain}.{name}")), Some(*class), "{domain}.{name}");
            }
        }
        for method in [
            "Debugger.enable",
            "Network.loadNetworkResource",
            "Network.clearBrowserCookies",
            "Storage.clearDataForOrigin",
            "Target.sendMessageToTarget",
            "Page.",
            "page.navigate",
        ] {
            assert_eq!(class_of(method), None, "{method}");
        }
    }
}
