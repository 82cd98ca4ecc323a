//! The host's log of connections and faults. It never holds a call's arguments or anything from a page.

use std::{fs, io::Write, path::PathBuf, time::SystemTime};

/// Past this size the log is moved aside, in place of the one before.
const ROTATE_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct Log(pub PathBuf);

impl Log {
    /// Only this makes the file, so a host that outlives `uninstall` leaves nothing behind.
    pub fn open(&self) {
        let _ = self.0.parent().map(fs::create_dir_all);
        let _ = fs::File::options().create(true).append(true).open(&self.0);
    }

    pub fn tail(&self, count: usize) -> Vec<String> {
        let bytes =
            [self.0.with_extension("old"), self.0.clone()].map(|file| fs::read(file).unwrap_or_default()).concat();
        let mut lines: Vec<_> = String::from_utf8_lossy(&bytes).lines().map(String::from).collect();
        lines.split_off(lines.len().saturating_sub(count))
    }

    /// A log that cannot be written must not stop the link.
    pub fn note(&self, text: impl AsRef<str>) {
        if fs::metadata(&self.0).is_ok_and(|file| file.len() > ROTATE_BYTES) {
            let _ = fs::rename(&self.0, self.0.with_extension("old"));
            self.open();
        }
        let text = text.as_ref().replace(char::is_control, " ");
        let time = humantime::format_rfc3339_seconds(SystemTime::now());
        let line = format!("{time} [{}] {text}\n", std::process::id());
        let _ = fs::File::options().append(true).open(&self.0).map(|mut log| log.write(line.as_bytes()));
    }
}
