//! Downloads.

use super::Shape::{self, Done, List, One};

one_of!(State: "in_progress" "interrupted" "complete");

const FIELDS: &str = "id url filename state paused error bytes_received total_bytes start_time";
const DOWNLOAD: Shape = One("download", FIELDS);

rows! {
    /// Save the file at a link to the computer's download folder, signed in as the user.
    ///
    /// It waits a few seconds for the end, and never overwrites a file.
    "download_file", Act, [] {
        /// The file's address.
        url: String,
        /// A name or path inside the download folder.
        filename: Option<String>,
    } => "downloads.download({url, filename, conflict_action: 'uniquify', save_as: false})", DOWNLOAD;

    /// List downloads, with their progress and where each file went, latest first.
    "list_downloads", Read, [] {
        /// Words in the file name or address.
        query: Option<Vec<String>>,
        /// Only those in this state.
        state: Option<State>,
    } PAGED => "downloads.search({query, state, order_by: ['-startTime'], limit: 0})",
        List("downloads", "download", FIELDS);

    /// Pause a download.
    "pause_download", Act, [] {
        /// From list_downloads.
        download_id: u32,
    } => "downloads.pause(download_id)", DOWNLOAD;

    /// Resume a paused or interrupted download.
    "resume_download", Act, [] {
        /// From list_downloads.
        download_id: u32,
    } => "downloads.resume(download_id)", DOWNLOAD;

    /// Cancel a download, and lose what has arrived.
    "cancel_download", Destructive, [] {
        /// From list_downloads.
        download_id: u32,
    } => "downloads.cancel(download_id)", DOWNLOAD;

    /// Erase an entry from the list of downloads. Its file stays.
    "erase_download", Destructive, [] {
        /// From list_downloads.
        download_id: u32,
    } => "downloads.erase({id: download_id})", Done("erased");

    /// Show the user a downloaded file in its folder, in Finder or Explorer.
    "show_download", Act, [] {
        /// From list_downloads.
        download_id: u32,
    } => "downloads.show(download_id)", Done("asked the system to show it");

    /// Open a downloaded file with its usual program.
    ///
    /// The user must click Allow each time.
    "open_download", Destructive, ["downloads.open"] {
        /// From list_downloads.
        download_id: u32,
    } => "downloads.open(download_id)", Done("asked the system to open it");

    /// Delete a downloaded file from the disk.
    "remove_download_file", Destructive, [] {
        /// From list_downloads.
        download_id: u32,
    } => "downloads.removeFile(download_id)", Done("removed");
}
