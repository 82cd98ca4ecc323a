//! Giving files to a page. They travel as bytes, since Chrome's file access is off for most users.

use crate::{
    Context,
    errors::{did_not_take, unusable},
    steps::{Expect, Need, parse_target},
    tab::{
        ANSWER_MS, Extent, Intent,
        op::{self, FileInput},
    },
};
use serde_json::json;
use tabwire_page::text;
use tabwire_protocol::{
    Outcome, ToolError,
    link::Errand,
    tools::{Button, Upload},
};

const CHOOSER_MS: f64 = 1000.0;
const TRANSFER_MS: f64 = 45_000.0;

pub async fn upload(context: Context, args: Upload) -> Outcome {
    let count = args.paths.len();
    if count == 0 {
        return Err(ToolError::bad_arguments("Give the path of at least one file."));
    }
    let target = parse_target(&args.r#ref)?;
    let tab = context.tab(args.tab_id, &[&target], Intent::Act).await?;
    let files = context.errand(Errand::ReadFiles { paths: args.paths }).await?;
    let found = tab.find(&target).await?;
    let (document, id) = (&found.known.document, found.known.id);
    let (before, mut answers) =
        tab.look_after(document, vec![op::file_inputs(id)], Extent::Around(document, &[id])).await?;
    tab.catch_up(&before);
    let spot = tab.identify(&before, &found.known)?;
    let inputs: Vec<FileInput> = answers.take()?;
    let mention = tabwire_page::lines::mention(&before, spot, &mut tab.refs());
    let only_one = || unusable(format!("{mention} takes one file, not {count}. Nothing was given to it."));
    let give =
        async |id| tab.ask_within(TRANSFER_MS, Some(document), &[op::give_files(id, &files)]).await?.take::<bool>();

    let is_taken = if let [input] = &inputs[..] {
        if input.disabled || before.node(spot).is_disabled() {
            return Err(unusable(format!("{mention} is disabled. Nothing was given to it.")));
        }
        if count > 1 && !input.multiple {
            return Err(only_one());
        }
        tab.wake().await?;
        tab.begin_acting();
        give(input.id).await?
    } else {
        let ready = tab.check(&found, Need::Click).await?;
        tab.click(&found, Button::Left, 1, Some(ready)).await?;
        tab.until(CHOOSER_MS, |activity| activity.chooser.is_some()).await;
        let chooser = tab.live.activity.borrow_mut().chooser.take();
        match chooser {
            Some(chooser) if count > 1 && !chooser.multiple => return Err(only_one()),
            Some(chooser) => {
                let function: String =
                    tab.ask_within(ANSWER_MS, Some(document), &[op::give_files_source()]).await?.take()?;
                tab.bounded(TRANSFER_MS, tab.driver().answer_chooser(tab.id, &chooser, &function, files.clone()))
                    .await?
            }
            None => give(id).await.unwrap_or(false),
        }
    };
    let watched = tab.watch(&before, document, Expect::Request).await?;
    if !is_taken {
        let head = format!(
            "{mention} was clicked, but it opened no file chooser and takes no dropped file. Name the control that does."
        );
        return Err(did_not_take(tab.report_quietly(head, json!({}), watched).await?.text));
    }
    context.engine.set_unsent_input(tab.id, true);
    tab.report(
        format!("gave {} to {}", text::count(count, "file"), found.known.r#ref),
        json!({"uploaded": count}),
        watched,
    )
    .await
}
