//! Listing folders and reading files.

use crate::{REPLY_BYTES, error::FolderError, fitted, place::Place, text::decode_head};
use futures::future::join_all;
use serde_json::json;
use std::rc::Rc;
use tabwire_engine::{Answered, Context, Engine};
use tabwire_page::text::quote;
use tabwire_protocol::{
    Outcome, Reply, ToolError,
    folders::{AttachFile, MAX_TEXT_BYTES},
    hub::Attachment,
    tools::{ListFiles, ListFolders, ReadFile},
};
use tabwire_web::granted;

const MAX_LISTED: usize = 200;

/// The size of a granted file that can be read now.
pub async fn size(path: &str) -> Result<u64, ToolError> {
    Ok(Place::of(path, false).await?.existing_head(0).await?.1)
}

/// The whole of a granted file. A larger one is refused.
pub async fn read_bytes(path: &str, max_bytes: u64) -> Result<Vec<u8>, ToolError> {
    let place = Place::of(path, false).await?;
    Ok(place.whole(max_bytes).await?.ok_or_else(|| FolderError::Missing(place.path()))?)
}

/// As much of `range` as a granted file has.
pub async fn read_part(path: &str, range: std::ops::Range<u64>) -> Result<Vec<u8>, ToolError> {
    let place = Place::of(path, false).await?;
    let blob = place.blob().await?.ok_or_else(|| FolderError::Missing(place.path()))?;
    Ok(blob.read(range).await.map_err(|error| place.fault(error))?)
}

pub async fn list_folders(_: Context, _: ListFolders) -> Outcome {
    let (mut lines, mut folders) = (Vec::new(), Vec::new());
    for folder in granted::all().await.map_err(FolderError::from)? {
        let is_lapsed = !folder.is_open(folder.is_writable).await;
        let access = if folder.is_writable { "read and write" } else { "read only" };
        lines.push(format!("folder {} {access}", quote(&folder.name, 300)));
        lines.extend(is_lapsed.then(|| FolderError::Lapsed(folder.name.clone()).to_string()));
        folders.push(json!({"name": folder.name, "writable": folder.is_writable, "lapsed": is_lapsed}));
    }
    lines.extend(lines.is_empty().then(|| FolderError::NoneGranted.to_string()));
    Ok(Reply::new(lines.join("\n"), json!({"folders": folders})))
}

pub async fn list_files(_: Context, args: ListFiles) -> Outcome {
    let (place, offset) = (Place::of(&args.path, false).await?, args.offset.unwrap_or(0) as usize);
    let entries = place.entries().await?;
    let rows = entries.iter().skip(offset).take(MAX_LISTED).map(async |entry| {
        let (child, name) = (place.child(&entry.name), quote(&entry.name, 300));
        if entry.is_folder {
            return (format!("folder {name}"), json!({"path": child.path(), "kind": "folder"}));
        }
        let bytes = child.blob().await.ok().flatten().map(|blob| blob.size() as u64);
        let size = bytes.map_or("unreadable".into(), |bytes| format!("{bytes} bytes"));
        (format!("file {name} {size}"), json!({"path": child.path(), "kind": "file", "bytes": bytes}))
    });
    let (mut lines, listed, mut next) = fitted(join_all(rows).await.into_iter(), offset);
    let end = offset + listed.len();
    if next.is_none() && end < entries.len() {
        lines.push(format!("there are {} more: offset={end}", entries.len() - end));
        next = Some(end);
    }
    lines.extend(lines.is_empty().then(|| "no files".into()));
    Ok(Reply::new(lines.join("\n"), json!({"entries": listed, "next_offset": next})))
}

pub async fn read_file(_: Context, args: ReadFile) -> Outcome {
    let place = Place::of(&args.path, false).await?;
    let ((bytes, size), path) = (place.existing_head(MAX_TEXT_BYTES).await?, place.path());
    let head = format!("file {} {size} bytes", quote(&path, 300));
    let Some(file) = decode_head(&bytes, size) else {
        let note = format!("{head}: not UTF-8 or UTF-16 text, so it is not shown. If it is text, save it as UTF-8.");
        return Ok(Reply::new(note, json!({"path": path, "bytes": size, "text": null})));
    };
    let (text, is_cut) = (file.text, size > MAX_TEXT_BYTES);
    let skipped = args.line.unwrap_or(1).saturating_sub(1) as usize;
    let of_line = || text.split_inclusive('\n').take(skipped).map(str::len).sum();
    let start = args.offset.map_or_else(of_line, |offset| text.floor_char_boundary(offset as usize));
    if start >= text.len() && start > 0 {
        let end = if is_cut { "Only the file's first 1 MiB is read, which" } else { "The file" };
        let lines = text.lines().count();
        return Err(ToolError::bad_arguments(format!("{end} ends at line {lines}. Begin earlier.")));
    }
    let mut end = text.floor_char_boundary(start + REPLY_BYTES);
    if end < text.len() {
        end = text[start..end].rfind('\n').map_or(end, |at| start + at + 1);
    }
    let mut lines = vec![head, text[start..end].strip_suffix('\n').unwrap_or(&text[start..end]).to_owned()];
    lines.extend((end < text.len()).then(|| format!("{} more bytes: offset={end}", text.len() - end)));
    lines.extend(is_cut.then(|| "only the first 1 MiB of this file can be read".into()));
    Ok(Reply::new(lines.join("\n"), json!({"path": path, "bytes": size, "text": text[start..], "truncated": is_cut})))
}

pub async fn attach_file(_: Rc<Engine>, request: AttachFile) -> Answered<Attachment> {
    let place = Place::of(&request.path, false).await?;
    let ((bytes, size), name) = (place.existing_head(MAX_TEXT_BYTES).await?, place.path());
    let how = match decode_head(&bytes, size) {
        Some(file) if size <= MAX_TEXT_BYTES => return Ok(Attachment::Text { name, text: file.text }),
        Some(_) => "read_file and grep_files reach its first 1 MiB by this path",
        None => "it is not text, so give this path to a tool that takes a file",
    };
    Ok(Attachment::Reference { name, note: format!("A local file of {size} bytes in a granted folder: {how}.") })
}
