//! Bookmarks, the reading list and history.

use super::Shape::{Done, List, One};

const BOOKMARK: &str = "id title url folder parent_id";
const ENTRY: &str = "title url has_been_read creation_time";

rows! {
    /// Save a page as a bookmark.
    "create_bookmark", Act, ["bookmarks"] {
        /// The page's address.
        url: String,
        /// The bookmark's name.
        title: String,
        /// The folder, from list_bookmarks. Default: Other bookmarks.
        parent_id: Option<String>,
    } => "bookmarks.create({url, title, parent_id})", One("bookmark", BOOKMARK);

    /// Make a folder for bookmarks.
    "create_bookmark_folder", Act, ["bookmarks"] {
        /// The folder's name.
        title: String,
        /// The folder to put it in. Default: Other bookmarks.
        parent_id: Option<String>,
    } => "bookmarks.create({title, parent_id})", One("folder", "id title parent_id");

    /// List or find bookmarks and their folders.
    "list_bookmarks", Read, ["bookmarks"] {
        /// Words in the title or address.
        query: Option<String>,
        /// Only what is directly in this folder.
        parent_id: Option<String>,
    } PAGED => "bookmarks.search({query})", List("bookmarks", "bookmark", BOOKMARK);

    /// Rename a bookmark, or move it to another folder.
    "update_bookmark", Act, ["bookmarks"] {
        /// From list_bookmarks.
        id: String,
        /// Its new name.
        title: Option<String>,
        /// Its new folder.
        parent_id: Option<String>,
    } => "bookmarks.update(id, {title})", One("bookmark", BOOKMARK);

    /// Delete a bookmark, or an empty folder.
    "remove_bookmark", Destructive, ["bookmarks"] {
        /// From list_bookmarks.
        id: String,
    } => "bookmarks.remove(id)", Done("removed");

    /// Save an article to the reading list, to read later.
    "add_reading_list_entry", Act, ["readingList"] {
        /// The page's address.
        url: String,
        /// The entry's name.
        title: String,
        /// Default: false.
        has_been_read: Option<bool>,
    } => "readingList.addEntry({url, title, has_been_read|false})", Done("added");

    /// Show the reading list: read and unread articles.
    "query_reading_list", Read, ["readingList"] {
        /// Only this address.
        url: Option<String>,
        /// Only this whole title.
        title: Option<String>,
        /// Only the read, or only the unread.
        has_been_read: Option<bool>,
    } PAGED => "readingList.query({url, title, has_been_read})", List("entries", "entry", ENTRY);

    /// Mark an article on the reading list as read or unread, or rename it.
    "update_reading_list_entry", Act, ["readingList"] {
        /// The entry's address.
        url: String,
        /// Its new name.
        title: Option<String>,
        /// Whether it is read.
        has_been_read: Option<bool>,
    } => "readingList.updateEntry({url, title, has_been_read})", Done("updated");

    /// Take an article off the reading list.
    "remove_reading_list_entry", Destructive, ["readingList"] {
        /// The entry's address.
        url: String,
    } => "readingList.removeEntry({url})", Done("removed");

    /// Find pages that the user visited in the browsing history, latest first.
    "search_history", Read, ["history"] {
        /// Words in the title or address. Default: every page.
        text: Option<String>,
        /// A date (2026-12-31), a time (2026-12-31T09:30) or an age (2h, 7d). Default: the beginning.
        start_time: Option<String>,
        /// A date, a time or an age. Default: now.
        end_time: Option<String>,
    } PAGED => "history.search({text|'', start_time|0, end_time, max_results})",
        List("pages", "page", "title url last_visit_time visit_count");

    /// Tell when and how often one address was visited.
    "get_history_visits", Read, ["history"] {
        /// The whole address.
        url: String,
    } PAGED => "history.getVisits({url})", List("visits", "visit", "visit_time transition");

    /// Record an address in the history as visited now.
    "add_history_url", Act, ["history"] {
        /// The address.
        url: String,
    } => "history.addUrl({url})", Done("added");

    /// Delete one page from the history.
    "delete_history_url", Destructive, ["history"] {
        /// The whole address.
        url: String,
    } => "history.deleteUrl({url})", Done("deleted");

    /// Delete the browsing history of a period, such as the last hour or day.
    "delete_history_range", Destructive, ["history"] {
        /// A date (2026-12-31), a time (2026-12-31T09:30) or an age (2h, 7d).
        start_time: String,
        /// A date, a time or an age. Default: now.
        end_time: Option<String>,
    } => "history.deleteRange({start_time, end_time})", Done("deleted");

    /// Delete the entire browsing history.
    "clear_all_history", Destructive, ["history"] {} => "history.deleteAll()", Done("cleared");

    /// List the sites that the user visits most.
    "list_top_sites", Read, ["topSites"] {} PAGED => "topSites.get()", List("sites", "site", "title url");

    /// Search the web with the user's default search engine, such as Google, in a new background tab.
    "search_query", Act, ["search"] {
        /// What to look up.
        text: String,
    } => "search.query({text, tab_id})", One("tab", "id title url");

    /// Tell what happened in the browser lately, latest first.
    ///
    /// Tabs that opened, navigated, came to the front or closed; downloads that ended; agents' alarms that rang; and
    /// clicks on their menu items and notifications.
    "recent_browser_events", Read, [] {
        /// A time (2026-12-31T09:30) or an age (5m).
        since: Option<String>,
    } PAGED => "", List("events", "event", "kind time tab_id name url selection_text");
}
