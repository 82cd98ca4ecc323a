//! Cookies, stored data, and what each site may do.

use super::Shape::{Done, List, One};

one_of!(SameSite: "no_restriction" "lax" "strict");
one_of!(Content: "automatic_downloads" "camera" "clipboard" "cookies" "images" "javascript" "location" "microphone"
    "notifications" "popups" "sound");
one_of!(Setting: "allow" "block" "ask" "session_only");

const COOKIE: &str =
    "name domain path secure http_only same_site session expiration_date partition=partition_key.top_level_site value";

rows! {
    /// List the cookies that sites have set: names and metadata.
    "list_cookies", Read, ["cookies"] {
        /// Only those sent to this address.
        url: Option<String>,
        /// Only those of this domain and its subdomains.
        domain: Option<String>,
        /// Only those of this name.
        name: Option<String>,
        /// Give the values too. It needs url or domain, and the user's approval each time.
        include_values: Option<bool>,
    } PAGED => "cookies.getAll({url, domain, name, partition_key: {}})", List("cookies", "cookie", COOKIE);

    /// List the cookie stores, and the tabs that use each.
    "list_cookie_stores", Read, ["cookies"] {} PAGED
        => "cookies.getAllCookieStores()", List("stores", "store", "id tab_ids");

    /// Read one cookie's metadata, or its value.
    "get_cookie", Read, ["cookies"] {
        /// An address that the cookie is sent to.
        url: String,
        /// The cookie's name.
        name: String,
        /// The site that it is kept under, from list_cookies, or none. Needed only where the name has several.
        partition: Option<String>,
        /// Give the value too. It needs the user's approval each time.
        include_values: Option<bool>,
    } => "", One("cookie", COOKIE);

    /// Add a cookie, or overwrite one.
    "set_cookie", Destructive, ["cookies"] {
        /// An address that the cookie is for.
        url: String,
        /// The cookie's name.
        name: String,
        /// Its value.
        value: String,
        /// Share it with this domain's subdomains. Default: the address's host alone.
        domain: Option<String>,
        /// Default: the address's folder.
        path: Option<String>,
        /// Send it over https only.
        secure: Option<bool>,
        /// Hide it from scripts.
        http_only: Option<bool>,
        /// Whether other sites' requests carry it.
        same_site: Option<SameSite>,
        /// A date, a time or a lifetime (30d). Default: until the browser closes.
        expiration_date: Option<String>,
    } => "cookies.set({url, name, value, domain, path, secure, http_only, same_site, expiration_date})",
        One("cookie", COOKIE);

    /// Delete a cookie.
    "remove_cookie", Destructive, ["cookies"] {
        /// An address that the cookie is sent to.
        url: String,
        /// The cookie's name.
        name: String,
        /// The site that it is kept under, from list_cookies, or none. Needed only where the name has several.
        partition: Option<String>,
    } => "cookies.remove({url, name})", Done("removed");

    /// Clear browsing data: the cache, cookies, local storage or form data, for some sites or all.
    "wipe_browsing_data", Destructive, ["browsingData"] {
        /// Any of cache, cache_storage, cookies, downloads, file_systems, form_data, history, indexed_db, local_storage, service_workers.
        data_types: Vec<String>,
        /// Only these origins. Cookies go for each one's whole domain. Not for downloads, form_data or history.
        origins: Option<Vec<String>>,
        /// A date, a time or an age (2h). Default: the beginning.
        since: Option<String>,
    } => "browsingData.remove({since|0, origins}, data_types)", Done("wiped");

    /// Tell whether a site is allowed the camera, microphone, location, popups, notifications, images or JavaScript.
    "get_content_setting", Read, ["contentSettings"] {
        /// The site permission.
        content_type: Content,
        /// An address on the site.
        primary_url: String,
    } => "contentSettings.$content_type.get({primary_url})", One("content", "setting");

    /// Allow or block a site's camera, microphone, location, popups, notifications, images, sound or JavaScript.
    ///
    /// It overrides the user's own choice until clear_content_settings.
    "set_content_setting", Destructive, ["contentSettings"] {
        /// The site permission.
        content_type: Content,
        /// One origin, as in https://example.com/*.
        primary_pattern: String,
        /// Not every permission takes ask, and only cookies take session_only.
        setting: Setting,
    } => "contentSettings.$content_type.set({primary_pattern, setting})", One("content", "setting");

    /// Undo the site permissions that agents changed. The user's own stay.
    "clear_content_settings", Destructive, ["contentSettings"] {
        /// The site permission.
        content_type: Content,
    } => "contentSettings.$content_type.clear({})", Done("cleared");
}
