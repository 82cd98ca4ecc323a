//! Privacy, fonts and power.

use super::Shape::{self, Done, List, One};
use serde_json::Value;

one_of!(Privacy: "network_prediction_enabled" "web_rtc_ip_handling_policy" "alternate_error_pages_enabled"
    "autofill_address_enabled" "autofill_credit_card_enabled" "password_saving_enabled" "safe_browsing_enabled"
    "safe_browsing_extended_reporting_enabled" "search_suggest_enabled" "spelling_service_enabled"
    "translation_service_enabled" "do_not_track_enabled" "hyperlink_auditing_enabled" "referrers_enabled"
    "third_party_cookies_allowed");
one_of!(Size: "default" "fixed" "minimum");
one_of!(Family: "standard" "sansserif" "serif" "fixed" "cursive" "fantasy" "math");
one_of!(Level: "display" "system");

const SETTING: &str = "name value level_of_control";
const FONTS: Shape =
    One("fonts", "default_size fixed_size minimum_size standard sansserif serif fixed cursive fantasy math");

rows! {
    /// Tell whether privacy settings are on: Do Not Track, third-party cookies, Safe Browsing, autofill and more.
    "get_privacy_setting", Read, ["privacy"] {
        /// Default: all of them.
        name: Option<Privacy>,
    } => "", List("settings", "setting", SETTING);

    /// Enable or disable a privacy setting: Do Not Track, third-party cookies, Safe Browsing, autofill and more.
    "set_privacy_setting", Destructive, ["privacy"] {
        /// The setting.
        name: Privacy,
        /// true or false, or a WebRTC policy. Without it, the user's own choice holds again.
        value: Option<Value>,
    } => "", One("setting", SETTING);

    /// Tell the browser's default fonts and text sizes.
    "get_font_settings", Read, [] {} => "", FONTS;

    /// Make the default text size larger or smaller on every site.
    "set_font_size", Act, [] {
        /// From 6 to 72. Chrome's own default is 16.
        pixel_size: u32,
        /// Which size. Default: default.
        kind: Option<Size>,
    } => "", FONTS;

    /// Change the default font (typeface) of pages.
    ///
    /// A page that is open shows it after a reload.
    "set_default_font", Act, [] {
        /// An installed font's name.
        font_id: String,
        /// The family that it stands for. Default: standard.
        generic_family: Option<Family>,
    } => "fontSettings.setFont({font_id, generic_family|'standard'})", FONTS;

    /// Go back to the user's own fonts and text sizes.
    "clear_font_settings", Act, [] {} => "", FONTS;

    /// Keep the computer or its screen from going to sleep.
    "request_keep_awake", Act, ["power"] {
        /// With system, the screen may still turn off. Default: system.
        level: Option<Level>,
    } => "power.requestKeepAwake(level|'system')", Done("asked the system to stay awake");

    /// Let the computer sleep and its screen turn off again.
    "release_keep_awake", Act, ["power"] {} => "power.releaseKeepAwake()", Done("released");
}
