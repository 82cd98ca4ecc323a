//! Answers the hub's pages. What is done here only the user can do, so nothing asks for approval.

use crate::{
    Hub, Task, agents,
    errors::{Refusal, Result, short_line},
    memory, prompts,
    run::TITLE_CHARS,
    skills,
    words::Query,
};
use std::rc::Rc;
use tabwire_engine::Tools;
use tabwire_models::PublicFetch;
use tabwire_protocol::{hub::*, pages::PageRequest};

const MAX_HITS: usize = 50;

fn on<R: PageRequest>(tools: &mut Tools, handler: impl AsyncFn(&Rc<Hub>, R) -> Result<R::Answer> + Copy + 'static) {
    tools.answer(move |engine, request| async move { Ok(handler(&Hub::of(&engine).await?, request).await?) });
}

/// For a request that reads something and writes it back.
fn on_edit<R: PageRequest>(
    tools: &mut Tools,
    handler: impl AsyncFn(&Rc<Hub>, R) -> Result<R::Answer> + Copy + 'static,
) {
    on(tools, async move |hub, request| {
        let _editing = hub.editing.lock().await;
        handler(hub, request).await
    });
}

pub fn add_to(tools: &mut Tools) {
    on(tools, async |hub, it: ListThreads| Ok(hub.threads.list(it.agent.as_deref(), it.offset, it.limit)));
    on(tools, async |hub, it: ReadThread| hub.threads.open(it.thread).await?.page(it.before, it.limit).await);
    on(tools, search_threads);
    on(tools, send_task);
    on(tools, async |hub, it: StopRun| {
        hub.stop(it.thread, "You stopped this run.").await;
        Ok(())
    });
    on(tools, async |hub, it: ContinueRun| hub.go_on(it.thread).await);
    on(tools, rename_thread);
    on(tools, async |hub, it: DeleteThread| hub.delete(it.thread).await);
    on(tools, async |hub, it: GetImage| hub.threads.open(it.thread).await?.image(it.seq, it.index).await);
    on(tools, async |hub, it: SawApproval| {
        hub.engine.shown_in_place(it.id);
        Ok(())
    });

    on(tools, async |hub, _: GetAgents| agents::all(&*hub.engine).await);
    on_edit(tools, async |hub, it: SaveAgent| agents::save(&*hub.engine, it.agent).await);
    on(tools, async |hub, it: RemoveAgent| hub.remove_agent(&it.id).await);
    on(tools, async |hub, it: GetMemory| memory::all(&*hub.engine, &it.agent).await);
    on_edit(tools, async |hub, it: SetMemory| {
        memory::set(&*hub.engine, &agents::get(&*hub.engine, &it.agent).await?.id, &it.key, it.value).await
    });
    on(tools, find_site_offers);
    on_edit(tools, enrol_site);

    on(tools, async |hub, _: GetSkills| skills::all(&*hub.engine).await);
    on(tools, async |hub, it: GetSkill| skills::get(&*hub.engine, &it.id).await);
    on_edit(tools, async |hub, it: SaveSkill| skills::save(&*hub.engine, it.skill).await);
    on_edit(tools, async |hub, it: RemoveSkill| skills::remove(&*hub.engine, &it.id).await);
    on(tools, async |hub, it: ReadSkills| skills::import::read(&*hub.engine, &PublicFetch, it.source).await);

    on(tools, async |hub, it: GetPrompt| prompts::settings(&*hub.engine, &it.scope).await);
    on(tools, async |hub, it: PreviewPrompt| prompts::preview(&*hub.engine, &it.scope, it.edit).await);
    on_edit(tools, async |hub, it: SetPrompt| {
        prompts::set(&*hub.engine, &it.scope, it.edit).await?;
        prompts::settings(&*hub.engine, &it.scope).await
    });
}

async fn search_threads(hub: &Rc<Hub>, request: SearchThreads) -> Result<Vec<ThreadHit>> {
    let Some(query) = Query::new(&request.query) else { return Ok(Vec::new()) };
    hub.threads.search(&query, |_| true, MAX_HITS).await
}

async fn send_task(hub: &Rc<Hub>, SendTask { thread, agent, text, attachments }: SendTask) -> Result<Thread> {
    // A page chooses by id. Were it taken for a name, a stale choice could reach a namesake.
    if let Some(id) = &agent {
        agents::get(&*hub.engine, id).await?;
    }
    Ok(hub.send(thread, Task { text, agent, attachments, ..Task::default() }).await?.journal.head().thread)
}

async fn rename_thread(hub: &Rc<Hub>, request: RenameThread) -> Result<()> {
    let title = short_line("title", &request.title, TITLE_CHARS)?;
    let journal = hub.threads.open(request.thread).await?;
    journal.change(|head| head.thread.title = title);
    journal.save().await
}

async fn find_site_offers(hub: &Rc<Hub>, request: FindSiteOffers) -> Result<Vec<SiteOffer>> {
    let (offers, agents) = (hub.engine.site_offers(request.tab_id).await?, agents::all(&*hub.engine).await?);
    let shown = offers.into_iter().map(|offer| SiteOffer {
        agent: agents.iter().find(|agent| agent.site.as_ref() == Some(&offer.origin)).map(|agent| agent.id.clone()),
        tab_id: offer.tab.id,
        origin: offer.origin,
        title: offer.tab.title,
        tools: offer.tools as u32,
    });
    Ok(shown.collect())
}

async fn enrol_site(hub: &Rc<Hub>, request: EnrolSite) -> Result<HubAgent> {
    let offers = hub.engine.site_offers(Some(request.tab_id)).await?;
    let offer = offers.iter().find(|offer| offer.origin == request.origin).ok_or(Refusal::OfferGone)?;
    let agent = agents::for_site(&*hub.engine, &offer.origin, &offer.tab.url).await?;
    hub.engine.enrol_site(&offer.origin, &agent.id).await?;
    Ok(agent)
}

impl Hub {
    /// The agent goes last, so that a kill half-way leaves nothing that cannot be seen and deleted again.
    pub async fn remove_agent(&self, id: &str) -> Result<()> {
        agents::refuse_to_delete_hub(id)?;
        let (engine, _no_new_runs) = (&*self.engine, self.starting.lock().await);
        agents::get(engine, id).await?;
        for thread in self.threads.latest(|thread| thread.agent == id && thread.state.is_live()) {
            self.stop(thread, "Its agent was deleted.").await;
        }
        let _editing = self.editing.lock().await;
        self.engine.withdraw_grants(id);
        memory::erase(engine, id).await?;
        prompts::set(engine, &PromptScope::Agent(id.into()), None).await?;
        agents::remove(engine, id).await
    }
}
