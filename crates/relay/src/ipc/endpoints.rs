//! The endpoints in a run folder: `PROFILE-HOST.sock` while a host serves, then `.gone` while it may come back.

use crate::home;
use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

/// How long a browser whose host has ended is still expected back.
pub const GRACE: Duration = Duration::from_secs(5);

/// Each host has a name of its own, so that no two ever race for one.
pub fn new_path(run: &Path, profile_id: &str) -> PathBuf {
    run.join(format!("{}-{}.sock", home::short_hash(profile_id.as_bytes()), home::random_hex::<3>()))
}

pub fn list(run: &Path) -> Vec<PathBuf> {
    with_extension(run, "sock")
}

pub fn is_ours(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["sock", "gone", "launched"].iter().any(|ours| extension == *ours))
}

pub fn mark_gone(endpoint: &Path) {
    if fs::remove_file(endpoint).is_ok() {
        let _ = fs::File::create(endpoint.with_extension("gone"));
    }
}

/// Whether a browser that is not among `connected` (profile ids) lost its host only just now.
pub fn expected_back<'a>(run: &Path, connected: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut expected = false;
    for marker in with_extension(run, "gone") {
        let name = marker.file_name().unwrap_or_default().to_string_lossy();
        let back = connected.clone().any(|id| name.starts_with(&home::short_hash(id.as_bytes())));
        // A file's time can be a moment ahead of the clock.
        let age =
            marker.metadata().and_then(|file| file.modified()).map(|at| at.elapsed().unwrap_or_else(|e| e.duration()));
        if !back && age.is_ok_and(|age| age < GRACE) {
            expected = true;
        } else {
            let _ = fs::remove_file(&marker);
        }
    }
    expected
}

fn with_extension(run: &Path, extension: &str) -> Vec<PathBuf> {
    home::entries(run).into_iter().filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}
