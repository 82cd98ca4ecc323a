//! Scripts in pages, other extensions, and what an agent may add to the toolbar and menus.

use super::Shape::{self, Done, List, One};

one_of!(RunAt: "document_start" "document_end" "document_idle");
one_of!(World: "USER_SCRIPT" "MAIN");

const SCRIPT: &str = "id matches run_at world all_frames";
const EXTENSION: &str = "id name version enabled type install_type";
const ACTION: Shape = One("action", "badge_text title enabled");
const PANEL: Shape = One("side_panel", "enabled path open_panel_on_action_click");
const MENU: &str = "id title contexts";

rows! {
    /// Run JavaScript every time a site's pages load, until the browser closes.
    "register_user_script", Destructive, ["userScripts"] {
        /// A name for it.
        id: String,
        /// The code, up to 256 KiB.
        js: String,
        /// Patterns that each name one host, as in https://example.com/*.
        matches: Vec<String>,
        /// Default: document_idle.
        run_at: Option<RunAt>,
        /// MAIN shares the page's variables. Default: USER_SCRIPT.
        world: Option<World>,
    } => "userScripts.register([{id, js, matches, run_at, world}])", One("script", SCRIPT);

    /// Change a user script. What you leave out stays.
    "update_user_script", Destructive, ["userScripts"] {
        /// Its name.
        id: String,
        /// The code, up to 256 KiB.
        js: Option<String>,
        /// Patterns that each name one host.
        matches: Option<Vec<String>>,
        /// When it runs.
        run_at: Option<RunAt>,
        /// MAIN shares the page's variables.
        world: Option<World>,
    } => "userScripts.update([{id, js, matches, run_at, world}])", One("script", SCRIPT);

    /// Remove a user script.
    "unregister_user_script", Act, ["userScripts"] {
        /// Its name.
        id: String,
    } => "userScripts.unregister({ids: [id]})", Done("unregistered");

    /// List the user scripts that agents registered.
    "list_user_scripts", Read, ["userScripts"] {} PAGED => "userScripts.getScripts()", List("scripts", "script", SCRIPT);

    /// Inject CSS or isolated JavaScript into a site's pages as they load, until the browser closes.
    "register_content_script", Destructive, ["userScripts"] {
        /// A name for it.
        id: String,
        /// Patterns that each name one host, as in https://example.com/*.
        matches: Vec<String>,
        /// The code, up to 256 KiB.
        js: Option<String>,
        /// The style sheet, up to 256 KiB.
        css: Option<String>,
        /// Default: document_idle.
        run_at: Option<RunAt>,
    } => "userScripts.register([{id, js, matches, run_at}])", One("script", SCRIPT);

    /// Change a content script. What you leave out stays.
    "update_content_script", Destructive, ["userScripts"] {
        /// Its name.
        id: String,
        /// Patterns that each name one host.
        matches: Option<Vec<String>>,
        /// The code, up to 256 KiB.
        js: Option<String>,
        /// The style sheet, up to 256 KiB.
        css: Option<String>,
        /// When it runs.
        run_at: Option<RunAt>,
    } => "userScripts.update([{id, js, matches, run_at}])", One("script", SCRIPT);

    /// Remove a content script.
    "unregister_content_script", Act, ["userScripts"] {
        /// Its name.
        id: String,
    } => "userScripts.unregister({ids: [id]})", Done("unregistered");

    /// List the content scripts that agents registered.
    "list_content_scripts", Read, ["userScripts"] {} PAGED
        => "userScripts.getScripts()", List("scripts", "script", SCRIPT);

    /// List the other installed extensions.
    "list_extensions", Read, ["management"] {} PAGED => "management.getAll()", List("extensions", "extension", EXTENSION);

    /// Describe an extension, with its version and permissions.
    "get_extension", Read, ["management"] {
        /// From list_extensions.
        id: String,
    } => "management.get(id)",
        One("extension", "id name version enabled install_type may_disable description permissions host_permissions");

    /// Tell what an extension can access, in the words of Chrome's warnings.
    "get_extension_permission_warnings", Read, ["management"] {
        /// From list_extensions.
        id: String,
    } => "management.getPermissionWarningsById(id)", One("extension", "warnings");

    /// Turn another extension on or off.
    "set_extension_enabled", Destructive, ["management"] {
        /// From list_extensions.
        id: String,
        /// Whether it runs.
        enabled: bool,
    } => "management.setEnabled(id, enabled)", One("extension", EXTENSION);

    /// Remove (uninstall) another extension, with its data.
    ///
    /// The user must click Allow each time, and then confirm it to Chrome.
    "uninstall_extension", Destructive, ["management"] {
        /// From list_extensions.
        id: String,
    } => "management.uninstall(id)", Done("uninstalled");

    /// Show tabwire's own manifest.
    "get_extension_manifest", Read, [] {} => "runtime.getManifest()",
        One("manifest", "name version manifest_version permissions optional_permissions host_permissions");

    /// List the Chrome permissions that tabwire has been granted.
    "list_granted_permissions", Read, [] {} => "permissions.getAll()", One("granted", "permissions origins");

    /// Put a badge or tooltip on tabwire's toolbar icon, for one of your own tabs.
    "set_action_state", Act, [] {
        /// Up to 4 characters.
        badge_text: Option<String>,
        /// The tooltip. Your name goes before it.
        title: Option<String>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "", ACTION;

    /// Tell the badge, tooltip and state of tabwire's toolbar icon in a tab.
    "get_action_state", Read, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "", ACTION;

    /// Enable tabwire's toolbar icon again in one of your own tabs.
    "enable_action", Act, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "action.enable(tab_id)", ACTION;

    /// Grey out tabwire's toolbar icon in one of your own tabs.
    ///
    /// The user must then go to another tab to pause agents.
    "disable_action", Destructive, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "action.disable(tab_id)", ACTION;

    /// Tell whether tabwire's side panel is available in a tab, and whether the toolbar icon opens it.
    "get_side_panel_options", Read, [] {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "", PANEL;

    /// Hide or allow tabwire's side panel in one of your own tabs.
    "set_side_panel_options", Act, [] {
        /// Whether it can be shown there.
        enabled: bool,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    } => "", PANEL;

    /// Choose whether a click on tabwire's toolbar icon opens the side panel or the popup.
    "set_panel_behavior", Destructive, [] {
        /// True for the side panel.
        open_panel_on_action_click: bool,
    } => "sidePanel.setPanelBehavior({open_panel_on_action_click})", One("side_panel", "open_panel_on_action_click");

    /// List tabwire's keyboard shortcuts.
    "list_commands", Read, [] {} => "commands.getAll()", List("commands", "command", "name description shortcut");

    /// Add an item to the right-click menu, until the browser closes.
    ///
    /// recent_browser_events tells when it is chosen.
    "create_context_menu", Act, ["contextMenus"] {
        /// A name for it.
        id: String,
        /// What it says. Your name goes after it.
        title: String,
        /// Any of page, selection, link, image, video, audio, editable. Default: page.
        contexts: Option<Vec<String>>,
    } => "contextMenus.create({id, title, contexts})", One("menu", MENU);

    /// List the right-click menu items that agents added.
    "list_context_menus", Read, [] {} PAGED => "", List("menus", "menu", MENU);

    /// Remove an item from the right-click menu.
    "remove_context_menu", Act, ["contextMenus"] {
        /// Its name.
        id: String,
    } => "contextMenus.remove(id)", Done("removed");
}
