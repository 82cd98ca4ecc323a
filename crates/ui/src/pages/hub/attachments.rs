//! Files that go with a task: picked, pasted, dropped or found in a folder.

use super::state::Draft;
use crate::{chrome, kit::*};
use base64::prelude::{BASE64_STANDARD, Engine};
use leptos::{prelude::*, task::spawn_local};
use std::sync::Arc;
use tabwire_protocol::{
    Image,
    hub::{Attachment, MAX_ATTACHED_IMAGE_BYTES, MAX_ATTACHED_TEXT_BYTES, MAX_ATTACHMENTS},
};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

/// What every provider takes.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Providers scale down to about this themselves.
const SHRUNK_SIDE: f64 = 2000.0;

pub fn attach_files(draft: Draft, files: Vec<File>) {
    if files.len() > MAX_ATTACHMENTS {
        return draft.fault.set(Some(too_many()));
    }
    attach(draft, async move {
        let mut attachments = Vec::new();
        for file in files {
            attachments.push(read(&file).await.map_err(|why| format!("{} was not attached: {why}.", file.name())));
        }
        attachments
    });
}

/// The task is not sent until `reading` has ended.
pub fn attach(draft: Draft, reading: impl Future<Output = Vec<Result<Attachment, String>>> + 'static) {
    draft.fault.set(None);
    *draft.reading.write() += 1;
    spawn_local(async move {
        let (read, mut faults) = (reading.await, Vec::new());
        if draft.reading.try_update(|count| *count -= 1).is_none() {
            return;
        }
        for attachment in read {
            let mut attached = draft.attachments.write();
            match attachment.map(Arc::new) {
                Ok(attachment) if attached.contains(&attachment) => {}
                Ok(_) if attached.len() >= MAX_ATTACHMENTS => faults.push(too_many()),
                Ok(attachment) => attached.push(attachment),
                Err(why) => faults.push(why),
            }
        }
        faults.dedup();
        draft.fault.set((!faults.is_empty()).then(|| faults.join(" ")));
    });
}

fn too_many() -> String {
    format!("A task takes {MAX_ATTACHMENTS} attachments at most.")
}

async fn read(file: &File) -> Result<Attachment, &'static str> {
    let (name, mime) = (file.name(), file.type_());
    if mime.starts_with("image/") && mime != "image/svg+xml" {
        let is_fit = IMAGE_TYPES.contains(&&*mime) && file.size() <= MAX_ATTACHED_IMAGE_BYTES as f64;
        let blob = match is_fit {
            true => Blob::from(file.clone()),
            false => chrome::as_jpeg(file, SHRUNK_SIDE)
                .await
                .map_err(|_| "Chrome cannot read this image. Save it as PNG or JPEG")?,
        };
        let image = Image { mime: blob.type_(), data_base64: BASE64_STANDARD.encode(bytes(&blob).await?) };
        return Ok(Attachment::Image { name, image });
    }
    if file.size() > MAX_ATTACHED_TEXT_BYTES as f64 {
        return Err("it is over 1 MiB. Grant its folder in Settings, and attach it with /files");
    }
    let text = String::from_utf8(bytes(file).await?).ok().filter(|text| !text.contains('\0'));
    let text =
        text.ok_or("it is neither an image nor UTF-8 text. Grant its folder in Settings, and attach it with /files")?;
    Ok(Attachment::Text { name, text: text.trim_start_matches('\u{feff}').into() })
}

async fn bytes(blob: &Blob) -> Result<Vec<u8>, &'static str> {
    let buffer = JsFuture::from(blob.array_buffer()).await.map_err(|_| "it could not be read")?;
    Ok(js_sys::Uint8Array::new(&buffer).to_vec())
}

pub fn chips(draft: Draft) -> AnyView {
    let chip = move |attachment: Arc<Attachment>| {
        let (sign, name) = match &*attachment {
            Attachment::Image { name, image } => (picture(image, ""), name.clone()),
            Attachment::Text { name, .. } | Attachment::Reference { name, .. } => (icon(Icon::FILE), name.clone()),
            Attachment::Tab { .. } => (icon(Icon::TAB), "Tab".into()),
        };
        let remove = icon_button(Icon::CLOSE, &format!("Remove {name}"), move || {
            draft.attachments.write().retain(|each| !Arc::ptr_eq(each, &attachment));
            focus_soon(".composer textarea");
        });
        block("chip", [sign, text_in("span", "clip", &name), remove])
    };
    let reading = when(move || draft.reading.get() > 0, || text("chip muted", "Reading…"));
    all([live(move || all(draft.attachments.get().into_iter().map(chip))), reading])
}

pub fn picture(image: &Image, about: &str) -> AnyView {
    view! { <img class="picture" alt=about.to_owned() src=format!("data:{};base64,{}", image.mime, image.data_base64) /> }.into_any()
}
