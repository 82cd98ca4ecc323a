//! Tools that record the browser's requests.

crate::tool! {
    /// Start recording network requests (API calls, traffic) whose address holds filter, with secrets redacted.
    ///
    /// It covers your tabs and the user's, but no other agent's. Responses' bodies are not recorded. Starting again
    /// changes the options and keeps the events.
    "capture_start", Read, CaptureStart {
        /// Text that the address must hold, in any case. It is no pattern.
        filter: Option<String>,
        /// Record every address instead.
        all_urls: Option<bool>,
        /// Record the bodies of requests too.
        body: Option<bool>,
        /// Keep cookies, tokens and passwords. The user must approve this each time.
        raw: Option<bool>,
    }

    /// Stop recording network requests. The events are kept.
    "capture_stop", Read, CaptureStop {}

    /// Say whether network requests are being recorded, and how many the capture holds.
    "capture_status", Read, CaptureStatus {}

    /// List the captured network requests, or show one's headers and body.
    "events", Read, Events {
        /// Only those whose address holds this text.
        filter: Option<String>,
        /// The most to give, up to 1000. Default: 100.
        limit: Option<u32>,
        /// Give the first ones after this id, instead of the latest.
        after: Option<u32>,
        /// Show this one in full.
        id: Option<u32>,
    }

    /// Save the captured network requests as a HAR file.
    "export_har", Read, ExportHar {
        /// A new file in an allowed folder. Default: in tabwire's own folder.
        path: Option<String>,
        /// Only those whose address holds this text.
        filter: Option<String>,
    }

    /// Print a curl command that replays a captured request, with its secrets as environment variables.
    "render_curl", Read, RenderCurl {
        /// The event's id. Default: the latest.
        id: Option<u32>,
        /// The latest whose address holds this text.
        filter: Option<String>,
    }

    /// Stop your network capture and delete its events. Exported files stay.
    "purge_captures", Act, PurgeCaptures {}
}
