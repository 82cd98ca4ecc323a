//! Rules for requests, a tab's frames and requests, and the proxy.

use super::Shape::{self, Done, List, One};
use serde_json::{Map, Value};

one_of!(Action: "block" "allow" "redirect" "upgrade_scheme" "modify_headers");
one_of!(Mode: "direct" "auto_detect" "pac_script" "fixed_servers" "system");

const RULE: &str = "id url action redirect_url request_headers response_headers resource_types tab_ids priority";
const FRAME: &str = "frame_id parent_frame_id url error_occurred";
const PROXY: Shape = One(
    "proxy",
    "mode=value.mode server=value.rules.single_proxy bypass_list=value.rules.bypass_list level_of_control",
);

rows! {
    /// List the active rules that block, redirect or change requests.
    "list_network_rules", Read, ["declarativeNetRequestWithHostAccess"] {} PAGED
        => "declarativeNetRequest.getSessionRules()", List("rules", "rule", RULE);

    /// Block or redirect requests to a server, or change their headers, until the browser closes.
    "add_network_rule", Destructive, ["declarativeNetRequestWithHostAccess"] {
        /// The rule fits addresses that start with this. After the host, * stands for anything.
        url: String,
        /// What to do with a request.
        action: Action,
        /// Where redirect sends it.
        redirect_url: Option<String>,
        /// For modify_headers: headers to set. An empty value removes one.
        request_headers: Option<Map<String, Value>>,
        /// The same, for the response.
        response_headers: Option<Map<String, Value>>,
        /// Such as main_frame, script, image or xmlhttprequest. Default: all.
        resource_types: Option<Vec<String>>,
        /// Only in these tabs. Default: all.
        tab_ids: Option<Vec<Value>>,
        /// From 1 to 100; the highest wins. Default: 1.
        priority: Option<u32>,
    } => "", One("rule", RULE);

    /// Change a network rule. What you leave out stays.
    "update_network_rule", Destructive, ["declarativeNetRequestWithHostAccess"] {
        /// From list_network_rules.
        id: u32,
        /// The start of the addresses that it fits.
        url: Option<String>,
        /// What to do with a request.
        action: Option<Action>,
        /// Where redirect sends it.
        redirect_url: Option<String>,
        /// For modify_headers: headers to set. An empty value removes one.
        request_headers: Option<Map<String, Value>>,
        /// The same, for the response.
        response_headers: Option<Map<String, Value>>,
        /// Such as main_frame, script, image or xmlhttprequest.
        resource_types: Option<Vec<String>>,
        /// Only in these tabs.
        tab_ids: Option<Vec<Value>>,
        /// From 1 to 100; the highest wins.
        priority: Option<u32>,
    } => "", One("rule", RULE);

    /// Remove a network rule, to stop blocking or redirecting.
    "remove_network_rule", Destructive, ["declarativeNetRequestWithHostAccess"] {
        /// From list_network_rules.
        id: u32,
    } => "declarativeNetRequest.updateSessionRules({remove_rule_ids: [id]})", Done("removed");

    /// Tell which network rules have fired in a tab.
    ///
    /// Chrome answers 20 times in 10 minutes.
    "get_network_rule_matches", Read, ["declarativeNetRequestWithHostAccess", "declarativeNetRequestFeedback"] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } PAGED => "declarativeNetRequest.getMatchedRules({tab_id})",
        List("matches", "match", "rule_id=rule.rule_id time=time_stamp");

    /// List a page's frames (iframes) with their addresses.
    "get_navigation_frames", Read, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } PAGED => "webNavigation.getAllFrames({tab_id})", List("frames", "frame", FRAME);

    /// Describe one frame.
    "get_navigation_frame", Read, [] {
        /// From get_navigation_frames. The top frame is 0.
        frame_id: u32,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "webNavigation.getFrame({tab_id, frame_id})", One("frame", "url parent_frame_id frame_type error_occurred");

    /// List the resources that a page has loaded, with their status, size and time.
    ///
    /// It needs no capture, and gives no queries, headers or bodies. A page keeps its first 250 requests.
    "get_request_activity", Read, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } PAGED => "scripting.executeScript({target: {tab_id}, files: ['timings.js'], inject_immediately: true})",
        List("requests", "request", "url type status bytes ms");

    /// Tell whether the browser goes through a proxy.
    "get_proxy_settings", Read, [] {} => "proxy.settings.get({})", PROXY;

    /// Route all of the browser's traffic through an HTTP or SOCKS proxy server, or through none.
    "set_proxy_settings", Destructive, [] {
        /// How to find the proxy.
        mode: Mode,
        /// For fixed_servers, as in socks5://127.0.0.1:1080.
        server: Option<String>,
        /// For fixed_servers: hosts to reach directly.
        bypass_list: Option<Vec<String>>,
        /// For pac_script: the script's address.
        pac_url: Option<String>,
    } => "proxy.settings.set({value})", PROXY;

    /// Stop using the proxy that an agent set, and go back to the user's own setting.
    "clear_proxy_settings", Destructive, [] {} => "proxy.settings.clear({})", PROXY;
}
