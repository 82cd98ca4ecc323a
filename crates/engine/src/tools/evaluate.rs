//! Running an agent's script in the page's own world.

use crate::{
    Context,
    gate::origin,
    platform::World,
    tab::{Intent, Tab},
};
use serde_json::{Value, json};
use tabwire_page::text;
use tabwire_protocol::{ErrorCode, Outcome, Reply, ToolError, tools::Evaluate};

const SCRIPT_MS: f64 = 15_000.0;
const RESULT_BYTES: usize = 6000;

impl Tab {
    /// Once the top document is marked as scripted, no secret can enter the tab or its kin until it has gone.
    async fn admit_script(&self) -> Result<(), ToolError> {
        let commits = self.activity().commits;
        if self.activity().scripted_at == Some(commits) {
            return self.engine().refuse_near_secret(self.id).await;
        }
        self.engine().admit_script(self.id).await?;
        self.live.activity.borrow_mut().scripted_at = Some(commits).filter(|_| self.live.attached.get());
        Ok(())
    }

    /// Every script of an agent's goes through here.
    pub(crate) async fn evaluate(&self, world: Option<&World>, js: &str) -> Result<Value, ToolError> {
        self.attach().await?;
        // While the person is asked about one site, its page can take the tab to another.
        while self.context.has_closed_sites() {
            let url = self.activity().url.clone();
            self.context.admit_page(&url).await?;
            self.context.admit_overseen_script(&url).await?;
            self.attach().await?;
            if origin(&self.activity().url) == origin(&url) {
                break;
            }
        }
        self.admit_script().await?;
        let result = self.bounded(SCRIPT_MS, self.driver().evaluate(self.id, world, js)).await;
        // Another document may have come in between.
        self.admit_script().await?;
        self.admit_top().await?;
        match result {
            Ok(result) => result.map_err(|thrown| {
                ToolError::new(
                    ErrorCode::ScriptFailed,
                    format!("The script threw {}. Mend it and retry.", text::quote(&thrown, 500)),
                )
            }),
            Err(error) if matches!(error.code, ErrorCode::Timeout | ErrorCode::StaleRef) => {
                let cause = if error.code == ErrorCode::Timeout {
                    "gave no result in 15 s"
                } else {
                    "lost its page before it gave a result"
                };
                Err(ToolError::new(
                    ErrorCode::OutcomeUnknown,
                    format!("The script {cause}. It may have run in part: call snapshot."),
                ))
            }
            Err(error) => Err(error),
        }
    }
}

pub async fn evaluate(context: Context, args: Evaluate) -> Outcome {
    let tab = context.tab(args.tab_id, &[], Intent::Act).await?;
    tab.attach().await?;
    context.engine.refuse_near_secret(tab.id).await?;
    tab.begin_acting();
    let result = if args.all_frames == Some(true) {
        let worlds = tab.driver().worlds(tab.id);
        let allowed = worlds.iter().filter(|(origin, _)| context.may_hear(origin));
        let results = allowed.map(async |(origin, world)| match tab.evaluate(Some(world), &args.js).await {
            Ok(result) => json!({"origin": origin, "result": result}),
            Err(error) => json!({"origin": origin, "error": error.message}),
        });
        Value::Array(futures::future::join_all(results).await)
    } else {
        tab.evaluate(None, &args.js).await?
    };
    let whole = text::one_line(&result);
    let (line, data) = if whole.len() > RESULT_BYTES {
        let cut = |words: &str| words[..words.floor_char_boundary(RESULT_BYTES)].to_owned();
        let line =
            format!("{}\n{} more bytes were cut: return less, or a slice", cut(&whole), whole.len() - RESULT_BYTES);
        (line, json!({"result": cut(result.as_str().unwrap_or(&whole)), "truncated": true}))
    } else {
        (whole, json!({"result": result}))
    };
    Ok(Reply::new(std::iter::once(line).chain(tab.news(0.0).await.lines).collect::<Vec<_>>().join("\n"), data))
}
