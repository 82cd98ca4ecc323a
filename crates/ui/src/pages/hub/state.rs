//! What every part of the hub shares, and how a part keeps up with the service worker's news.

use crate::{kit::*, worker::Worker};
use leptos::{prelude::*, task::spawn_local};
use std::{collections::BTreeMap, rc::Rc, sync::Arc};
use tabwire_protocol::{
    hub::{Attachment, GetAgents, GetSkills, HUB_AGENT, HubAgent, HubNews, Skill, ThreadId},
    link::Consent,
    pages::PageRequest,
    providers::{ListProviders, ProviderList},
};

#[derive(Clone, Copy)]
pub struct Hub {
    pub worker: Worker,
    pub is_panel: bool,
    pub consent: Memo<Consent>,
    pub agents: Remote<Vec<HubAgent>>,
    pub skills: Remote<Vec<Skill>>,
    pub providers: Remote<ProviderList>,
    drafts: StoredValue<BTreeMap<Option<ThreadId>, Draft>>,
    owner: StoredValue<Owner>,
}

/// What the person has written and not yet sent. It lasts while they look at other pages of the hub.
#[derive(Clone, Copy)]
pub struct Draft {
    pub text: RwSignal<String>,
    /// Who gets a new task.
    pub agent: RwSignal<String>,
    pub attachments: RwSignal<Vec<Arc<Attachment>>>,
    /// How many files are still being read.
    pub reading: RwSignal<u32>,
    pub is_sending: RwSignal<bool>,
    pub fault: RwSignal<Option<String>>,
}

impl Hub {
    pub fn provide(worker: Worker, is_panel: bool) -> Self {
        let hub = Self {
            worker,
            is_panel,
            consent: worker.watch(|state| state.consent),
            agents: fresh(worker, || GetAgents {}),
            skills: fresh(worker, || GetSkills {}),
            providers: fresh(worker, || ListProviders {}),
            drafts: StoredValue::default(),
            owner: StoredValue::new(Owner::current().unwrap_or_default()),
        };
        worker.on(move |news| match news {
            HubNews::Agents => hub.agents.reload(),
            HubNews::Skills => hub.skills.reload(),
            _ => {}
        });
        worker.on(move |list: ProviderList| hub.providers.value.set(Some(Ok(list))));
        provide_context(hub);
        hub
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn draft(self, thread: Option<ThreadId>) -> Draft {
        let new = || Draft {
            text: RwSignal::default(),
            agent: RwSignal::new(HUB_AGENT.into()),
            attachments: RwSignal::default(),
            reading: RwSignal::default(),
            is_sending: RwSignal::default(),
            fault: RwSignal::default(),
        };
        let owner = self.owner.get_value();
        *self.drafts.write_value().entry(thread).or_insert_with(|| owner.with(new))
    }

    pub fn agent(self, id: &str) -> Option<HubAgent> {
        self.agents.value.with(|agents| agents.as_ref()?.as_ref().ok()?.iter().find(|agent| agent.id == id).cloned())
    }

    /// Known to be gone, rather than not loaded yet.
    pub fn lacks_agent(self, id: &str) -> bool {
        self.agents.value.with(|agents| matches!(agents, Some(Ok(_)))) && self.agent(id).is_none()
    }

    /// Takes an agent that this page has just saved, ahead of the news of it.
    pub fn learn(self, agent: HubAgent) {
        self.agents.value.update(|agents| {
            let Some(Ok(agents)) = agents else { return };
            match agents.iter_mut().find(|known| known.id == agent.id) {
                Some(known) => *known = agent,
                None => agents.push(agent),
            }
        });
        self.agents.reload();
    }

    /// Makes a request whose only result is news. A refusal is shown.
    pub fn act<R: PageRequest>(self, request: R) {
        self.then(request, |_| ());
    }

    pub fn then<R: PageRequest>(self, request: R, next: impl FnOnce(R::Answer) + 'static) {
        self.worker.refusal.set(None);
        spawn_local(async move {
            match self.worker.ask(request).await {
                Ok(answer) => next(answer),
                Err(why) => self.worker.refusal.set(Some(why)),
            }
        });
    }
}

/// Asked again after each break in the news.
pub fn fresh<R: PageRequest<Answer: Send + Sync>>(
    worker: Worker,
    request: impl Fn() -> R + 'static,
) -> Remote<R::Answer> {
    load(move || {
        worker.connections.track();
        worker.ask(request())
    })
}

/// Keeps an answer up to date with `hear`. News and answers travel apart, so what was heard while asking is heard again.
pub fn follow<R: PageRequest>(
    worker: Worker,
    request: impl Fn() -> R + 'static,
    take: impl Fn(Result<R::Answer, String>) + 'static,
    hear: impl Fn(&HubNews) + 'static,
) {
    let (take, hear) = (Rc::new(take), Rc::new(hear) as Rc<dyn Fn(&HubNews)>);
    let (turn, meanwhile) = (StoredValue::new(0_u32), StoredValue::new(None::<Vec<HubNews>>));
    let listener = hear.clone();
    worker.on(move |news: HubNews| {
        listener(&news);
        meanwhile.update_value(|heard| heard.iter_mut().for_each(|heard| heard.push(news.clone())));
    });
    Effect::new(move || {
        worker.connections.track();
        let (request, take, hear, own_turn) = (request(), take.clone(), hear.clone(), turn.get_value() + 1);
        turn.set_value(own_turn);
        meanwhile.set_value(Some(Vec::new()));
        spawn_local(async move {
            let answer = worker.ask(request).await;
            if turn.try_get_value() == Some(own_turn) {
                let heard = meanwhile.write_value().take();
                take(answer);
                heard.iter().flatten().for_each(|news| hear(news));
            }
        });
    });
}
