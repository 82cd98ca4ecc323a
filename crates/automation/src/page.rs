//! What the user asks and does on the Artifacts and Automation pages.

use crate::{Registry, Shop, hooks, scripts::DEADLINE_MS, triggers::Cause, words::bad};
use serde_json::json;
use tabwire_engine::Context;
use tabwire_protocol::{
    ToolError,
    automation::{
        ChangeAsset, ChangeAutomation, EventStatus, Overview, ShowAsset, ShowAssets, ShowAutomation, ShowRuns,
    },
    pages::PageRequest,
};

impl Registry<'_> {
    fn answer<R: PageRequest, F: Future<Output = Result<R::Answer, ToolError>> + 'static>(
        &mut self,
        handler: fn(Shop, R) -> F,
    ) {
        let automation = self.0.clone();
        self.1.answer(move |engine, request: R| {
            let answering = handler(automation.within(&engine), request);
            async { Ok(answering.await?) }
        });
    }
}

pub(crate) fn add_answers(registry: &mut Registry) {
    registry.answer(|shop: Shop, _: ShowAssets| async move { shop.newest_assets().await });
    registry.answer(|shop: Shop, asked: ShowAsset| async move { shop.show_asset(&asked.id, asked.version).await });
    registry.answer(|shop: Shop, ShowRuns(id): ShowRuns| async move { Ok(shop.history(&id).await?.runs()) });
    registry.answer(change_asset);
    registry.answer(overview);
    registry.answer(change);
}

async fn change_asset(shop: Shop, change: ChangeAsset) -> Result<(), ToolError> {
    match &change {
        ChangeAsset::Restore(id, number) => shop.restore_asset(id, *number).await?,
        ChangeAsset::Delete(id) => drop(shop.delete_asset(id).await?),
    }
    shop.engine.record_user("artifact", json!(change).to_string(), None);
    Ok(())
}

async fn overview(shop: Shop, _: ShowAutomation) -> Result<Overview, ToolError> {
    let mut events = Vec::new();
    for event in &hooks::EVENTS {
        events.push(EventStatus {
            name: event.name.into(),
            about: event.about.into(),
            denied: shop.is_denied(event.name).await,
        });
    }
    let mut scripts = shop.scripts.all(&shop.engine).await?;
    scripts.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Overview { triggers: shop.statuses().await?.into_iter().map(|(_, status)| status).collect(), scripts, events })
}

async fn change(shop: Shop, change: ChangeAutomation) -> Result<(), ToolError> {
    let engine = &shop.engine;
    if matches!(change, ChangeAutomation::RunNow(_) | ChangeAutomation::RunScript(_)) && engine.admit_call().is_err() {
        return Err(bad("Nothing runs while agents are paused or not allowed. Change that in tabwire's popup"));
    }
    match &change {
        ChangeAutomation::Pause(id, paused) => drop(shop.set_paused(id, *paused).await?),
        ChangeAutomation::RunNow(id) if shop.work.is_busy(id) => return Err(bad("It is running already")),
        ChangeAutomation::RunNow(id) => {
            shop.set_off(&shop.triggers.find(engine, id).await?, Cause { by_hand: true, ..Cause::new("run by you") });
        }
        ChangeAutomation::Stop(id) => shop.work.stop(id),
        ChangeAutomation::Remove(id) => drop(shop.remove_trigger(id).await?),
        ChangeAutomation::RunScript(id) => {
            let script = shop.scripts.find(engine, id).await?;
            shop.spawn(async move |shop| {
                let context = Context::inside(&shop.engine, &format!("script: {}", script.id));
                let run = async { Ok(shop.run_script_by_hand(&context, &script, "you", None, DEADLINE_MS).await) };
                let _ = context.stoppable("run_script", run).await;
                shop.engine.see_off(&context.agent).await;
            });
        }
        ChangeAutomation::RemoveScript(id) => drop(shop.delete_script(id).await?),
        ChangeAutomation::DenyEvent(event, is_denied) => shop.set_denied(event, *is_denied).await?,
    }
    engine.record_user("automation", json!(change).to_string(), None);
    Ok(())
}
