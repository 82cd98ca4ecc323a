//! Searching through folders, by name and by text.

use crate::{
    error::{FolderError, Result},
    fitted,
    patterns::{LinePattern, PathPattern},
    place::Place,
    text::decode_head,
};
use futures::{StreamExt, future::join_all, stream};
use serde_json::json;
use std::rc::Rc;
use tabwire_engine::{Answered, Context, Engine};
use tabwire_page::text::{count, quote};
use tabwire_protocol::{
    Outcome, Reply,
    folders::{FoundFiles, MAX_TEXT_BYTES, SearchFiles},
    tools::{FindFiles, GrepFiles},
};

const SKIPPED: [&str; 2] = [".git", "node_modules"];
const MAX_FILES: usize = 50_000;
const SEARCH_MS: f64 = 20_000.0;
/// The person is typing.
const SUGGEST_MS: f64 = 1500.0;
/// So many rounds of folders are listed however slow the disk is, so that a small folder is always searched whole.
const LEAST_ROUNDS: usize = 8;
const MAX_SUGGESTIONS: usize = 30;
/// Each read waits on another process, so several are kept going.
const AT_ONCE: usize = 16;
/// More lines than a reply has room for.
const MAX_MATCHES: usize = 1000;
const EXCERPT_CHARS: usize = 200;

#[derive(Default)]
struct Walk {
    /// The shallowest first.
    files: Vec<Place>,
    /// What was not searched, and why.
    gaps: Vec<String>,
}

impl Walk {
    async fn through(mut folders: Vec<Place>, is_late: impl Fn() -> bool) -> Walk {
        let (mut walk, mut unreadable, mut rounds) = (Walk::default(), 0, 0);
        while !folders.is_empty() {
            rounds += 1;
            if walk.files.len() >= MAX_FILES || rounds > LEAST_ROUNDS && is_late() {
                walk.gaps.push(format!("stopped after {}: give a narrower path", count(walk.files.len(), "file")));
                break;
            }
            let batch: Vec<_> = folders.drain(..folders.len().min(AT_ONCE)).collect();
            for (folder, entries) in batch.iter().zip(join_all(batch.iter().map(Place::entries)).await) {
                unreadable += usize::from(entries.is_err());
                for entry in entries.into_iter().flatten() {
                    match entry.is_folder {
                        true if SKIPPED.contains(&&*entry.name) => {}
                        true => folders.push(folder.child(&entry.name)),
                        false => walk.files.push(folder.child(&entry.name)),
                    }
                }
            }
        }
        walk.gaps.extend((unreadable > 0).then(|| format!("{} could not be read", count(unreadable, "folder"))));
        walk
    }

    /// `path` is a folder or a file. Without it, every granted folder.
    async fn under(path: Option<&str>, is_late: impl Fn() -> bool) -> Result<Walk> {
        if let Some(path) = path.filter(|path| !matches!(*path, "" | "." | "/")) {
            let place = Place::of(path, false).await?;
            return match place.blob().await {
                Ok(Some(_)) => Ok(Walk { files: vec![place], gaps: Vec::new() }),
                Ok(None) => Err(FolderError::Missing(place.path())),
                Err(_) => Ok(Walk::through(vec![place], is_late).await),
            };
        }
        let (roots, lapsed) = Place::roots().await?;
        let mut lapsed = lapsed.into_iter().map(FolderError::Lapsed);
        if roots.is_empty() {
            return Err(lapsed.next().unwrap_or(FolderError::NoneGranted));
        }
        let mut walk = Walk::through(roots, is_late).await;
        walk.gaps.extend(lapsed.map(|error| error.to_string()));
        Ok(walk)
    }

    fn ranked(&self, pattern: &PathPattern) -> Vec<String> {
        let paths = self.files.iter().map(Place::path);
        let mut fitting: Vec<_> = paths.filter_map(|path| Some((pattern.rank(&path)?, path))).collect();
        fitting.sort();
        fitting.into_iter().map(|(_, path)| path).collect()
    }
}

fn late_after(engine: &Engine, ms: f64) -> impl Fn() -> bool + Copy {
    let deadline = engine.now() + ms;
    move || engine.now() > deadline
}

pub async fn search_files(engine: Rc<Engine>, request: SearchFiles) -> Answered<FoundFiles> {
    let (roots, lapsed) = Place::roots().await?;
    let folders = roots.len() + lapsed.len();
    let pattern = PathPattern::new(&request.query).unwrap_or_else(|_| PathPattern::words(&request.query));
    let mut files = Walk::through(roots, late_after(&engine, SUGGEST_MS)).await.ranked(&pattern);
    files.truncate(MAX_SUGGESTIONS);
    Ok(FoundFiles { files, folders, lapsed })
}

pub async fn find_files(context: Context, args: FindFiles) -> Outcome {
    let (pattern, offset) = (PathPattern::new(&args.query)?, args.offset.unwrap_or(0) as usize);
    let walk = Walk::under(args.path.as_deref(), late_after(&context.engine, SEARCH_MS)).await?;
    let rows = walk.ranked(&pattern).into_iter().skip(offset).map(|path| (quote(&path, 1000), json!(path)));
    let (mut lines, files, next) = fitted(rows, offset);
    lines.extend(files.is_empty().then(|| format!("none of {} fits", count(walk.files.len(), "file"))));
    lines.extend(walk.gaps.iter().cloned());
    Ok(Reply::new(lines.join("\n"), json!({"files": files, "next_offset": next, "gaps": walk.gaps})))
}

pub async fn grep_files(context: Context, args: GrepFiles) -> Outcome {
    let pattern = LinePattern::new(&args.pattern, args.literal == Some(true), args.match_case != Some(true))?;
    let names = PathPattern::new(args.glob.as_deref().unwrap_or_default())?;
    let (is_late, offset) = (late_after(&context.engine, SEARCH_MS), args.offset.unwrap_or(0) as usize);
    let Walk { mut files, mut gaps } = Walk::under(args.path.as_deref(), is_late).await?;
    files.retain(|file| names.rank(&file.path()).is_some());
    let reads = files.iter().map(async |file| (file.path(), file.existing_head(MAX_TEXT_BYTES).await));
    let mut reads = stream::iter(reads).buffered(AT_ONCE);
    let (mut rows, mut to_skip, mut searched, mut cut) = (Vec::new(), offset, 0, 0);
    let (mut other, mut unreadable) = (0, 0);
    while let Some((path, read)) = reads.next().await {
        if searched + other + unreadable > 0 && is_late() {
            gaps.push(format!("stopped after {searched} of {} files: give a narrower path or a glob", files.len()));
            break;
        }
        let Ok((bytes, size)) = read else {
            unreadable += 1;
            continue;
        };
        let Some(file) = decode_head(&bytes, size) else {
            other += 1;
            continue;
        };
        (searched, cut) = (searched + 1, cut + usize::from(size > MAX_TEXT_BYTES));
        for (number, line) in (1..).zip(file.text.lines()) {
            match pattern.find(line) {
                Some(_) if to_skip > 0 => to_skip -= 1,
                Some(at) if rows.len() < MAX_MATCHES => {
                    let text = excerpt(line, at);
                    let shown = format!("{}:{number} {}", quote(&path, 1000), quote(&text, EXCERPT_CHARS + 2));
                    rows.push((shown, json!({"path": path, "line": number, "text": text})));
                }
                _ => {}
            }
        }
        if rows.len() == MAX_MATCHES {
            break;
        }
    }
    gaps.extend((cut > 0).then(|| format!("only the first 1 MiB was searched of {}", count(cut, "file"))));
    gaps.extend((other > 0).then(|| format!("skipped as not text: {}", count(other, "file"))));
    gaps.extend((unreadable > 0).then(|| format!("{} could not be read", count(unreadable, "file"))));
    let (mut lines, matches, next) = fitted(rows.into_iter(), offset);
    lines.extend(matches.is_empty().then(|| format!("no match in {}", count(searched, "file"))));
    lines.extend(gaps.iter().cloned());
    Ok(Reply::new(lines.join("\n"), json!({"matches": matches, "next_offset": next, "gaps": gaps})))
}

/// The line, or of a long one the part around the character `at`.
fn excerpt(line: &str, at: usize) -> String {
    let length = line.chars().count();
    let start = at.saturating_sub(EXCERPT_CHARS / 4).min(length.saturating_sub(EXCERPT_CHARS));
    let dots = |is_cut| if is_cut { "…" } else { "" };
    let part: String = line.chars().skip(start).take(EXCERPT_CHARS).collect();
    format!("{}{part}{}", dots(start > 0), dots(start + EXCERPT_CHARS < length))
}
