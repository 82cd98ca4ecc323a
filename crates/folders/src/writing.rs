//! Changing a file: show the person the difference, then make exactly that change.

use crate::{
    error::FolderError,
    place::Place,
    text::{Text, decode},
};
use futures::lock::Mutex;
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::sync::Arc;
use tabwire_engine::{Approval, Context};
use tabwire_page::text::quote;
use tabwire_protocol::{
    Outcome, Reply, Tool, ToolError,
    folders::MAX_TEXT_BYTES,
    panel::DIFF_DETAIL,
    tools::{DeleteFile, WriteFile},
};

/// A file that is replaced is held in memory meanwhile.
const MAX_REPLACED_BYTES: u64 = 64 << 20;

thread_local! {
    /// Held from the last look at a file until it is changed, so that two approved calls cannot both find it untouched.
    static CHANGING: Arc<Mutex<()>> = Arc::default();
}

fn diff(old: &str, new: &str) -> String {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    diff.unified_diff(&BasicLineDiffPrinter(&input.interner), UnifiedDiffConfig::default(), &input).to_string()
}

fn described(bytes: &[u8]) -> String {
    format!("{} bytes, SHA-256 {}…", bytes.len(), &format!("{:x}", Sha256::digest(bytes))[..16])
}

/// What the person is shown. The digests bind their answer to these very bytes.
fn change(path: &str, old: Option<&[u8]>, new: &[u8]) -> Value {
    let text = |bytes: &[u8]| decode(bytes).filter(|_| bytes.len() as u64 <= MAX_TEXT_BYTES).map(|file| file.text);
    let lines = text(old.unwrap_or_default()).zip(text(new)).map(|(old, new)| diff(&old, &new));
    json!({"path": path, DIFF_DETAIL: lines, "now": old.map_or("no such file".into(), described), "after": described(new)})
}

async fn replace(context: &Context, tool: &str, path: &str, old: Option<&[u8]>, new: &[u8]) -> Result<(), ToolError> {
    let why =
        if old.is_some() { "This changes a file on your computer." } else { "This adds a file on your computer." };
    context.approve(Approval::new(tool, change(path, old, new), why).each_time()).await?;
    let _turn = CHANGING.with(Arc::clone).lock_owned().await;
    // The folder may have been withdrawn meanwhile.
    let place = Place::of(path, true).await?;
    if place.whole(MAX_REPLACED_BYTES).await?.as_deref() != old {
        return Err(FolderError::Changed(path.into()).into());
    }
    Ok(place.granted.folder.write(&place.within, new, false).await.map_err(|error| place.fault(error))?)
}

/// Puts `bytes` in a granted file, once the person has seen the change that `tool` would make.
pub async fn write_bytes(context: &Context, tool: &str, path: &str, bytes: &[u8]) -> Result<(), ToolError> {
    let place = Place::of(path, true).await?;
    match place.whole(MAX_REPLACED_BYTES).await?.as_deref() {
        Some(old) if old == bytes => Ok(()),
        old => replace(context, tool, &place.path(), old, bytes).await,
    }
}

fn edited(file: &Text, args: &WriteFile) -> Result<String, FolderError> {
    let content = file.alike(&args.content);
    let Some(old) = args.old_text.as_deref().filter(|old| !old.is_empty()).map(|old| file.alike(old)) else {
        return Ok(content);
    };
    // Two that overlap are two.
    match (file.text.find(&old), file.text.rfind(&old)) {
        (Some(first), Some(last)) if first == last => Ok(file.text.replacen(&old, &content, 1)),
        (Some(_), _) => Err(FolderError::Occurrences(file.text.matches(&old).count().max(2))),
        (None, _) => Err(FolderError::Occurrences(0)),
    }
}

pub async fn write_file(context: Context, args: WriteFile) -> Outcome {
    let place = Place::of(&args.path, true).await?;
    let (old, path) = (place.whole(MAX_TEXT_BYTES).await?, place.path());
    let file = decode(old.as_deref().unwrap_or_default()).ok_or_else(|| FolderError::NotText(path.clone()))?;
    let new = file.encode(&edited(&file, &args)?);
    if new.len() as u64 > MAX_TEXT_BYTES {
        return Err(FolderError::TooLarge(path, MAX_TEXT_BYTES).into());
    }
    let is_changed = old.as_ref() != Some(&new);
    if is_changed {
        replace(&context, WriteFile::SPEC.name, &path, old.as_deref(), &new).await?;
    }
    let done = if is_changed { "wrote" } else { "no change to" };
    let data = json!({"path": path, "bytes": new.len(), "changed": is_changed});
    Ok(Reply::new(format!("{done} {} ({} bytes)", quote(&path, 300), new.len()), data))
}

pub async fn delete_file(context: Context, args: DeleteFile) -> Outcome {
    let look = async || {
        let place = Place::of(&args.path, true).await?;
        let blob = place.blob().await?.ok_or_else(|| FolderError::Missing(place.path()))?;
        Ok::<_, FolderError>((place, (blob.size(), blob.modified())))
    };
    let (place, seen) = look().await?;
    let shown = json!({"path": place.path(), "size": format!("{} bytes", seen.0), "saved_at_ms": seen.1 as u64});
    let why = "This deletes a file on your computer. It does not go to the trash.";
    context.approve(Approval::new(DeleteFile::SPEC.name, shown, why).each_time()).await?;
    let _turn = CHANGING.with(Arc::clone).lock_owned().await;
    let (place, now) = look().await?;
    if now != seen {
        return Err(FolderError::Changed(place.path()).into());
    }
    place.granted.folder.remove(&place.within).await.map_err(|error| place.fault(error))?;
    Ok(Reply::new(format!("deleted {}", quote(&place.path(), 300)), json!({"deleted": place.path()})))
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn an_edit_needs_one_place() {
        let file = decode(b"aaa\r\nb\r\n").unwrap();
        let edit = |old: &str| {
            edited(&file, &WriteFile { content: "c\r\n".into(), old_text: Some(old.into()), path: "".into() })
        };
        assert_eq!([edit("b\n"), edit("b\r\n")], [Ok("aaa\nc\n".into()), Ok("aaa\nc\n".into())]);
        assert_eq!([edit("aa"), edit("z")], [Err(FolderError::Occurrences(2)), Err(FolderError::Occurrences(0))]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn text_is_shown_as_a_diff_and_other_bytes_by_size() {
        assert_eq!(change("n/a", Some(b"a\nb\n"), b"a\nc\n")[DIFF_DETAIL], "@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
        let shown = change("n/a", None, b"\xff\0");
        assert!(shown[DIFF_DETAIL].is_null() && shown["after"].as_str().unwrap().starts_with("2 bytes"));
    }
}
