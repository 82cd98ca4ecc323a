//! Tabs, their groups and windows, and those that have closed.

use super::Shape::{self, Done, List, One};
use serde_json::Value;

one_of!(Color: "grey" "blue" "red" "yellow" "green" "pink" "purple" "cyan" "orange");
one_of!(WindowState: "normal" "minimized" "maximized" "fullscreen");
one_of!(WindowType: "normal" "popup");

const TAB: Shape = One("tab", "id title url window_id index pinned muted=muted_info.muted discarded");
const GROUP: &str = "id title color collapsed window_id tab_ids";
const WINDOW: &str = "id type state focused left top width height tab_ids";
const CLOSED: &str = "session_id kind title url tab_count last_modified";

rows! {
    /// Move a tab to another position in the tab strip, or to another window.
    "move_tab", Act, [] {
        /// The tab to move.
        tab_id: i32,
        /// Its new place, from 0. Default: last.
        index: Option<i32>,
        /// The window to move it to.
        window_id: Option<i32>,
    } => "tabs.move(tab_id, {index|-1, window_id})", TAB;

    /// Open a copy of a tab.
    ///
    /// In the background the copy starts afresh at the same address. In front it also has the tab's history.
    "duplicate_tab", Act, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
        /// Bring the copy to the front.
        active: Option<bool>,
    } => "tabs.duplicate(tab_id)", TAB;

    /// Pin or unpin a tab.
    "set_tab_pinned", Act, [] {
        /// The tab.
        tab_id: i32,
        /// Whether it is pinned.
        pinned: bool,
    } => "tabs.update(tab_id, {pinned})", TAB;

    /// Mute or unmute a tab's sound.
    "set_tab_muted", Act, [] {
        /// The tab.
        tab_id: i32,
        /// Whether it is silent.
        muted: bool,
    } => "tabs.update(tab_id, {muted})", TAB;

    /// Tell how far a tab's page is zoomed.
    "get_tab_zoom", Read, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "tabs.getZoom(tab_id)", One("zoom", "zoom_factor");

    /// Zoom a page in or out, to make it bigger or smaller.
    ///
    /// Only this tab changes, until it navigates.
    "set_tab_zoom", Act, [] {
        /// From 0.25 to 5, where 1 is 100 percent. 0 is the user's default.
        zoom_factor: f64,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "tabs.setZoom(tab_id, zoom_factor)", One("zoom", "zoom_factor");

    /// Unload a background tab to free its memory.
    ///
    /// The tab sleeps until it is used again. Unsaved input in it is lost, and it may get a new id.
    "discard_tab", Destructive, [] {
        /// The tab to unload.
        tab_id: i32,
    } => "tabs.discard(tab_id)", TAB;

    /// Select several tabs of one window, and bring the first to the front.
    "highlight_tabs", Act, [] {
        /// The tabs' ids.
        tab_ids: Vec<Value>,
    } => "", Done("highlighted");

    /// List the tab groups.
    "list_tab_groups", Read, [] {} PAGED => "tabGroups.query({})", List("groups", "group", GROUP);

    /// Put tabs together in a new group.
    "group_tabs", Act, [] {
        /// The tabs' ids.
        tab_ids: Vec<Value>,
        /// The group's name.
        title: Option<String>,
        /// Its color.
        color: Option<Color>,
    } => "tabGroups.update(group_id, {title, color})", One("group", GROUP);

    /// Rename, color, collapse or expand a tab group.
    "update_tab_group", Act, [] {
        /// The group, from list_tab_groups.
        group_id: i32,
        /// Its new name.
        title: Option<String>,
        /// Its new color.
        color: Option<Color>,
        /// Whether it is folded up.
        collapsed: Option<bool>,
    } => "tabGroups.update(group_id, {title, color, collapsed})", One("group", GROUP);

    /// Take tabs out of their groups.
    "ungroup_tabs", Act, [] {
        /// The tabs' ids.
        tab_ids: Vec<Value>,
    } => "tabs.ungroup(tab_ids)", Done("ungrouped");

    /// Add a tab to an existing group.
    "move_tab_to_group", Act, [] {
        /// The tab.
        tab_id: i32,
        /// The group, from list_tab_groups.
        group_id: i32,
    } => "tabs.group({tab_ids: tab_id, group_id})", Done("moved");

    /// List the open browser windows, with their sizes and tabs.
    "list_windows", Read, [] {} PAGED => "windows.getAll({populate: true})", List("windows", "window", WINDOW);

    /// Open a new, separate window behind the user's.
    "create_window", Act, [] {
        /// The address to open. Without it the window is blank.
        url: Option<String>,
        /// Bring the window to the front.
        focused: Option<bool>,
        /// A popup has no tab strip.
        r#type: Option<WindowType>,
        /// Pixels from the screen's left edge.
        left: Option<i32>,
        /// Pixels from the screen's top edge.
        top: Option<i32>,
        /// In pixels.
        width: Option<u32>,
        /// In pixels.
        height: Option<u32>,
    } => "windows.create({url: 'about:blank', focused|false, type, left, top, width, height})", One("window", WINDOW);

    /// Switch to a window: bring it in front of the user.
    "focus_window", Act, [] {
        /// The window, from list_windows.
        window_id: i32,
    } => "windows.update(window_id, {focused: true})", One("window", WINDOW);

    /// Close a window with all its tabs.
    "close_window", Destructive, [] {
        /// The window, from list_windows.
        window_id: i32,
    } => "windows.remove(window_id)", Done("closed");

    /// Move, resize, minimize or maximize a browser window, or make it full screen.
    "move_window", Act, [] {
        /// The window, from list_windows.
        window_id: i32,
        /// Pixels from the screen's left edge.
        left: Option<i32>,
        /// Pixels from the screen's top edge.
        top: Option<i32>,
        /// In pixels.
        width: Option<u32>,
        /// In pixels.
        height: Option<u32>,
        /// Only normal goes with a place or size.
        state: Option<WindowState>,
    } => "windows.update(window_id, {left, top, width, height, state})", One("window", WINDOW);

    /// List the tabs and windows that were closed recently, latest first.
    "list_recently_closed", Read, ["sessions"] {} PAGED => "sessions.getRecentlyClosed()", List("closed", "closed", CLOSED);

    /// Reopen a closed tab or window.
    ///
    /// It undoes the close, and what comes back is the user's.
    "restore_closed", Act, ["sessions"] {
        /// From list_recently_closed. Default: the latest.
        session_id: Option<String>,
        /// Leave it in front.
        active: Option<bool>,
    } => "sessions.restore(session_id)", One("restored", "kind title url tab_ids");

    /// List the tabs open on the user's other synced devices, such as a phone.
    "list_synced_devices", Read, ["sessions"] {} PAGED
        => "sessions.getDevices()", List("tabs", "synced", "device_name title url last_modified");
}
