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

/// By rename, so that no other process finds neither the endpoint nor its marker.
pub fn mark_gone(endpoint: &Path) {
    let _ = super::platform::touch(endpoint);
    let _ = fs::rename(endpoint, endpoint.with_extension("gone"));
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
        // It stays even when its browser is back, for a process that listed the endpoints just before that.
        if age.is_ok_and(|age| age < GRACE) {
            expected |= !back;
        } else {
            let _ = fs::remove_file(&marker);
        }
    }
    expected
}

fn with_extension(run: &Path, extension: &str) -> Vec<PathBuf> {
    home::entries(run).into_iter().filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browser_is_expected_from_its_loss_and_not_its_start_whoever_has_seen_it_return() {
        let run = tempfile::tempdir().unwrap();
        let endpoint = new_path(run.path(), "work");
        fs::File::create(&endpoint).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let began = std::time::Instant::now();
        mark_gone(&endpoint);
        assert!(list(run.path()).is_empty());
        assert!(!expected_back(run.path(), ["work"].into_iter()));
        assert!(expected_back(run.path(), [].into_iter()) || began.elapsed() > GRACE / 2);
    }
}
