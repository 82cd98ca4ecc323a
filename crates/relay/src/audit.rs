//! The audit trail on disk: JSON lines in owner-only files, which every profile's host shares.

use crate::{
    error::{AtPath, Result},
    home::{self, Home},
};
use serde_json::{Value, json};
use std::{
    fs::{self, File},
    io::{ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};
use tabwire_protocol::{
    Reply,
    audit::{AUDIT_VERSION, AuditEntry},
};

const ROTATE_BYTES: u64 = 8 << 20;
/// The current file and the older ones that are kept.
const FILES: u32 = 5;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many of the newest entries to show
    #[arg(default_value_t = 50)]
    count: usize,
    /// Only entries that hold this text, such as a site, a tool or "denied"
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
}

fn file(home: &Home, age: u32) -> PathBuf {
    home.audit().join(if age == 0 { "audit.jsonl".into() } else { format!("audit.{age}.jsonl") })
}

fn open_private(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(path).at(path)
}

pub fn append(home: &Home, entries: &[AuditEntry]) -> Result<()> {
    append_within(home, entries, ROTATE_BYTES)
}

fn append_within(home: &Home, entries: &[AuditEntry], rotate_bytes: u64) -> Result<()> {
    home::make_private_dir(&home.audit())?;
    let lock = open_private(&home.audit().join("lock"))?;
    lock.lock().at(home.audit())?;
    let path = file(home, 0);
    if fs::metadata(&path).is_ok_and(|current| current.len() >= rotate_bytes) {
        // A rotation that was cut short has left a gap, and goes on from there.
        let gap = (1..FILES).find(|age| !file(home, *age).exists()).unwrap_or(FILES - 1);
        for age in (1..=gap).rev() {
            fs::rename(file(home, age - 1), file(home, age)).at(&path)?;
        }
    }
    let mut current = open_private(&path)?;
    // A line that a crash cut short must not take the next one with it.
    let mut last = *b"\n";
    let _ = current.seek(SeekFrom::End(-1)).and_then(|_| current.read_exact(&mut last));
    let mut lines = if last == *b"\n" { String::new() } else { "\n".into() };
    lines.extend(entries.iter().map(|entry| format!("{}\n", json!(entry))));
    let length = current.metadata().at(&path)?.len();
    // The extension sends a batch again after a failure, so none of it may stay.
    let undo = |_: &_| drop(File::options().write(true).open(&path).and_then(|file| file.set_len(length)));
    current.write_all(lines.as_bytes()).inspect_err(undo).at(&path)
}

pub fn show(home: &Home, options: &Options, agent: Option<&str>, profile: Option<&str>) -> Result<Reply> {
    let find = options.find.as_deref().map(str::to_lowercase);
    let wanted = |entry: &AuditEntry| {
        agent.is_none_or(|agent| entry.agent == agent)
            && profile.is_none_or(|profile| entry.profile.eq_ignore_ascii_case(profile))
            && find.as_ref().is_none_or(|find| line(entry).to_lowercase().contains(find))
    };
    let (mut entries, mut unread) = (Vec::new(), 0);
    for path in (0..FILES).map(|age| file(home, age)) {
        if entries.len() >= options.count {
            break;
        }
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.at(&path)?,
        };
        let lines = bytes.rsplit(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        let read = lines.map(|line| serde_json::from_slice(line).ok().filter(|e: &AuditEntry| e.v <= AUDIT_VERSION));
        let read = read.inspect(|entry| unread += usize::from(entry.is_none())).flatten();
        entries.extend(read.filter(&wanted).take(options.count - entries.len()));
    }
    entries.reverse();
    let mut lines: Vec<_> = entries.iter().map(line).collect();
    if lines.is_empty() {
        lines.push(format!("No such entries in {}", home.audit().display()));
    }
    if unread > 0 {
        lines.push(format!("({unread} lines are damaged or from a newer tabwire, and are left out)"));
    }
    let data: Value = json!({"entries": entries, "unread": unread, "folder": home.audit().to_string_lossy()});
    Ok(Reply::new(lines.join("\n"), data))
}

fn line(entry: &AuditEntry) -> String {
    const YEAR_9999_MS: u64 = 253_370_764_800_000;
    let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(entry.at_ms.min(YEAR_9999_MS)));
    let rule = entry.rule.as_ref().map(|rule| format!("({rule})"));
    let who = format!("{}@{}", entry.agent, entry.profile);
    let parts = [time.to_string(), who, entry.tool.clone(), entry.outcome()];
    let parts = parts.into_iter().chain(rule).chain(entry.url.clone()).chain([entry.action.clone()]);
    parts.collect::<Vec<_>>().join("  ").trim_end().replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(n: u64) -> AuditEntry {
        let (agent, profile, tool) = (format!("agent{}", n % 2), "Work".into(), "click".into());
        AuditEntry { v: AUDIT_VERSION, at_ms: n * 1000, agent, profile, tool, ..AuditEntry::default() }
    }

    fn seconds(home: &Home, count: usize, agent: Option<&str>) -> Vec<u64> {
        let shown = show(home, &Options { count, find: None }, agent, None).unwrap().data;
        shown["entries"].as_array().unwrap().iter().map(|entry| entry["at_ms"].as_u64().unwrap() / 1000).collect()
    }

    #[test]
    fn rotates_and_reads_across_files() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home(folder.path().into());
        for n in 0..8 {
            append_within(&home, &[entry(2 * n), entry(2 * n + 1)], 1).unwrap();
        }
        assert_eq!(seconds(&home, 100, None), (6..16).collect::<Vec<_>>());
        assert_eq!(seconds(&home, 3, Some("agent0")), [10, 12, 14]);

        // As if killed after the first two renames of the next rotation.
        [4, 3].into_iter().for_each(|age| fs::rename(file(&home, age - 1), file(&home, age)).unwrap());
        append_within(&home, &[entry(16)], 1).unwrap();
        assert_eq!(seconds(&home, 100, None), (8..17).collect::<Vec<_>>());
    }

    #[test]
    fn a_cut_or_newer_line_is_counted_and_harms_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home(folder.path().into());
        append(&home, &[entry(1), AuditEntry { v: AUDIT_VERSION + 1, ..entry(2) }]).unwrap();
        open_private(&file(&home, 0)).unwrap().write_all(b"{\"v\":1,\"at").unwrap();
        append(&home, &[AuditEntry { agent: "two\nlines".into(), ..entry(3) }]).unwrap();
        assert_eq!(
            show(&home, &Options { count: 9, find: Some("CLICK".into()) }, None, None).unwrap().text,
            "1970-01-01T00:00:01Z  agent1@Work  click  ok\n1970-01-01T00:00:03Z  two lines@Work  click  ok\n\
             (2 lines are damaged or from a newer tabwire, and are left out)"
        );
    }
}
