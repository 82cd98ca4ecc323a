//! What goes with a task, as the thread shows it and as the model gets it.

use crate::{
    errors::{Refusal, Result, within_bytes},
    threads::Extra,
};
use tabwire_agent::Fence;
use tabwire_engine::Context;
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, ToolError,
    hub::{Attached, AttachedKind, Attachment, MAX_ATTACHED_IMAGE_BYTES, MAX_ATTACHED_TEXT_BYTES, MAX_ATTACHMENTS},
};

const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Text that was decoded from another encoding can be up to three times the size of its file.
const TEXT_BYTES: usize = MAX_ATTACHED_TEXT_BYTES * 3;
const NAME_CHARS: usize = 300;

pub fn check(attachments: &[Attachment]) -> Result<()> {
    if attachments.len() > MAX_ATTACHMENTS {
        return Err(Refusal::TooMany(MAX_ATTACHMENTS, "attachments for one message").into());
    }
    attachments.iter().try_for_each(|attachment| match attachment {
        Attachment::Text { name, text } | Attachment::Reference { name, note: text } => {
            within_bytes(&format!("attachment {}", text::quote(name, 80)), text.len(), TEXT_BYTES)
        }
        Attachment::Image { name, image } if !IMAGE_TYPES.contains(&&*image.mime) => {
            Err(Refusal::NotAnImage(text::quote(name, 80)).into())
        }
        Attachment::Image { name, image } => {
            let bytes = image.data_base64.trim_end_matches('=').len() * 3 / 4;
            within_bytes(&format!("image {}", text::quote(name, 80)), bytes, MAX_ATTACHED_IMAGE_BYTES)
        }
        Attachment::Tab { .. } => Ok(()),
    })
}

pub async fn unpack(context: &Context, fence: &Fence, attachments: Vec<Attachment>) -> Result<(Vec<Attached>, Extra)> {
    let (mut attached, mut extra) = (Vec::new(), Extra::default());
    for (index, attachment) in (0..).zip(attachments) {
        let fenced = |what: &str, name: &str, content: &str| {
            format!(
                "{what}:\n{}",
                fence.around(format!("name: {}\n{content}", text::quote(name, NAME_CHARS)).trim_end())
            )
        };
        let (kind, told, name) = match attachment {
            Attachment::Text { name, text } => (AttachedKind::Text, fenced("Attached", &name, &text), name),
            Attachment::Reference { name, note } => {
                (AttachedKind::Reference, fenced("Attached by name only", &name, &note), name)
            }
            Attachment::Image { name, image } => {
                extra.images.insert(index, image);
                (AttachedKind::Image, fenced("An attached picture", &name, ""), name)
            }
            // The model is not told the title, since the site may not be allowed yet.
            Attachment::Tab { id } => {
                let closed =
                    |_| ToolError::new(ErrorCode::NoTab, "The attached tab has closed. Take it off, and send again.");
                let tab = context.engine.platform.browser.tab(id).await.map_err(closed)?;
                let standing = if context.turn_to(id) { "is now your current tab" } else { "another agent holds" };
                (AttachedKind::Tab, format!("The user is looking at tab {id}, which {standing}."), tab.title)
            }
        };
        extra.text += &format!("\n\n{told}");
        attached.push(Attached { name: text::clip(&text::tidy(&name), NAME_CHARS), kind });
    }
    Ok((attached, extra))
}
