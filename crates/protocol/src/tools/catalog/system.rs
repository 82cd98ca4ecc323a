//! Alarms, notifications, speech, the computer, and Arc.

use super::Shape::{Done, List, One};

const ALARM: &str = "name scheduled_time period_in_minutes";
const SPACE: &str = "id title window_id active tab_count";

rows! {
    /// Set an alarm (a timer), once or repeating.
    ///
    /// It makes no sound and runs nothing: recent_browser_events tells when it rang.
    "create_alarm", Act, [] {
        /// A name for it. It replaces an alarm of that name.
        name: String,
        /// Minutes from now.
        delay_in_minutes: Option<f64>,
        /// A time (2026-12-31T09:30) or a wait (10m).
        when: Option<String>,
        /// Repeat this often, 0.5 at least.
        period_in_minutes: Option<f64>,
    } => "alarms.create(name, {delay_in_minutes, when, period_in_minutes})", One("alarm", ALARM);

    /// List the alarms (timers) that agents set.
    "list_alarms", Read, [] {} PAGED => "alarms.getAll()", List("alarms", "alarm", ALARM);

    /// Cancel an alarm (a timer).
    "clear_alarm", Act, [] {
        /// Its name.
        name: String,
    } => "alarms.clear(name)", Done("cleared");

    /// Tell whether the user is active, away from the computer, or has locked it.
    "query_idle_state", Read, ["idle"] {
        /// Seconds without input that count as idle, 15 at least. Default: 60.
        detection_interval_in_seconds: Option<u32>,
    } => "idle.queryState(detection_interval_in_seconds|60)", One("user", "state");

    /// Pop up a desktop notification with a message for the user.
    "notify", Act, [] {
        /// The heading. Your name goes before it.
        title: String,
        /// The text.
        message: String,
        /// A name, by which to replace or clear it.
        id: Option<String>,
    } => "notifications.create(id, {type: 'basic', icon_url: 'icons/128.png', title, message})",
        One("notification", "id");

    /// Dismiss a notification that an agent showed.
    "clear_notification", Act, [] {
        /// From notify.
        id: String,
    } => "notifications.clear(id)", Done("cleared");

    /// Say text out loud (text to speech).
    "tts_speak", Act, [] {
        /// What to say, up to 32,768 characters.
        utterance: String,
        /// From list_tts_voices.
        voice_name: Option<String>,
        /// Such as en-US.
        lang: Option<String>,
        /// From 0.1 to 10. Default: 1.
        rate: Option<f64>,
        /// From 0 to 2. Default: 1.
        pitch: Option<f64>,
        /// From 0 to 1. Default: 1.
        volume: Option<f64>,
        /// Wait for earlier speech, instead of cutting it off.
        enqueue: Option<bool>,
    } => "tts.speak(utterance, {voice_name, lang, rate, pitch, volume, enqueue})", Done("speaking");

    /// Stop speaking.
    "tts_stop", Act, [] {} => "tts.stop()", Done("stopped");

    /// List the voices for speech.
    "list_tts_voices", Read, [] {} PAGED => "tts.getVoices()", List("voices", "voice", "voice_name lang remote");

    /// Tell whether the browser is speaking.
    "tts_is_speaking", Read, [] {} => "tts.isSpeaking()", One("speech", "speaking");

    /// Tell how much memory (RAM) the computer has, and how much is free, in bytes.
    "get_system_memory", Read, ["system.memory"] {}
        => "system.memory.getInfo()", One("memory", "capacity available_capacity");

    /// Describe the computer's processor and its number of cores.
    "get_system_cpu", Read, ["system.cpu"] {}
        => "system.cpu.getInfo()", One("cpu", "model_name arch_name num_of_processors features");

    /// List the computer's disks and drives, with their sizes in bytes.
    "get_system_storage", Read, ["system.storage"] {} PAGED
        => "system.storage.getInfo()", List("disks", "disk", "name type capacity");

    /// List the screens (monitors), with their resolutions.
    "get_system_display", Read, ["system.display"] {} PAGED => "system.display.getInfo()", List(
        "displays",
        "display",
        "id name is_primary left=bounds.left top=bounds.top width=bounds.width height=bounds.height rotation"
    );

    /// Name the operating system and its architecture.
    "get_platform_info", Read, [] {} => "runtime.getPlatformInfo()", One("platform", "os arch");

    /// Tell which browser integrations are available here: Chromium's own, and Arc's.
    "providers", Read, [] {} => "", List("providers", "provider", "id available running");

    /// List the Spaces of the Arc browser, on macOS.
    "arc_list_spaces", Read, [] {} PAGED => "", List("spaces", "space", SPACE);

    /// Switch to a Space of the Arc browser, on macOS.
    "arc_focus_space", Act, [] {
        /// From arc_list_spaces.
        space_id: String,
    } => "", One("space", SPACE);
}
