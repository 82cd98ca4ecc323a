//! The extension's end of the link: calls come in, replies and errands go out.

use crate::{
    Context, Engine,
    inside::{cancelled, outside_name},
    link::{LinkEffect, LinkEvent},
    signal::either,
};
use futures::channel::oneshot;
use serde_json::Value;
use std::{collections::HashMap, rc::Rc};
use tabwire_protocol::{
    ErrorCode, ToolError, VERSION,
    link::{Call, DEVTOOLS_CALL, Errand, Hello, PROTOCOL, ToExtension, ToRelay},
};

const ERRAND_MS: f64 = 120_000.0;

#[derive(Default)]
pub struct RelayState {
    pub link: crate::link::Link,
    /// Counts connections, since a new relay numbers its calls afresh.
    pub generation: u64,
    pub proving: Option<crate::pairing::Proving>,
    pub calls: HashMap<u64, Running>,
    /// The work of callers in the browser, which outlives any link.
    inside: Vec<Running>,
    errands: HashMap<u64, oneshot::Sender<Result<Value, String>>>,
    last_errand: u64,
}

pub struct Running {
    pub agent: String,
    pub tool: String,
    /// Takes the reason.
    pub stop: Option<oneshot::Sender<&'static str>>,
}

impl Running {
    fn is_live(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| !stop.is_canceled())
    }
}

impl RelayState {
    pub fn begin_inside(&mut self, running: Running) {
        self.inside.retain(Running::is_live);
        self.inside.push(running);
    }

    pub fn doing(&self, agent: &str) -> Option<&str> {
        let mut all = self.calls.values().chain(&self.inside);
        all.find(|running| running.agent == agent && running.is_live()).map(|running| &*running.tool)
    }
}

impl Engine {
    pub(crate) fn step_link(self: &Rc<Self>, event: LinkEvent) {
        let link = std::mem::take(&mut self.relay.borrow_mut().link);
        let was_up = matches!(link, crate::link::Link::Up { .. });
        let (link, effect) = link.step(event);
        if was_up != matches!(link, crate::link::Link::Up { .. }) {
            tabwire_protocol::log!(Info, "the link to the relay changed", is_up = !was_up);
        }
        self.relay.borrow_mut().link = link;
        match effect {
            Some(LinkEffect::Dial) => self.dial(),
            Some(LinkEffect::RetryIn { ms }) => self.spawn(async move |engine| {
                engine.platform.runtime.sleep(ms.into()).await;
                engine.step_link(LinkEvent::Retry);
            }),
            None => {}
        }
        self.update_panels();
    }

    pub(crate) fn say_hello(&self) {
        let settings = self.settings.borrow().clone();
        self.send(&ToRelay::Hello(Hello {
            protocol: PROTOCOL,
            version: VERSION.into(),
            profile_id: settings.profile_id,
            name: settings.profile_name,
            consent: settings.consent,
            email: self.facts.borrow().email.clone().filter(|_| settings.share_email),
            user_scripts: self.facts.borrow().user_scripts,
        }));
    }

    pub(crate) fn send(&self, message: &ToRelay) {
        if self.relay.borrow().proving.is_none()
            && let Ok(text) = serde_json::to_string(message)
        {
            self.platform.pipe.send(&text);
        }
    }

    pub(crate) fn on_link_closed(self: &Rc<Self>, why: String) {
        // Dropping these ends each call: nobody is left to hear its reply.
        let mut relay = self.relay.borrow_mut();
        relay.generation += 1;
        relay.proving = None;
        relay.calls.clear();
        relay.errands.clear();
        drop(relay);
        self.agents.borrow_mut().disconnect_all(self.now());
        self.step_link(LinkEvent::Closed { why });
    }

    pub(crate) fn on_link_message(self: &Rc<Self>, text: &str) {
        let proving = self.relay.borrow_mut().proving.take();
        if let Some(proving) = proving {
            return self.on_handshake(proving, text);
        }
        match serde_json::from_str(text) {
            Ok(ToExtension::Welcome { protocol, version }) if protocol.overlaps(PROTOCOL) => {
                self.step_link(LinkEvent::Welcomed { relay_version: version });
                self.send_trail();
            }
            Ok(ToExtension::Welcome { version, .. }) => {
                self.platform.pipe.close();
                self.on_link_closed(format!(
                    "The tabwire program ({version}) and this extension ({VERSION}) do not match. Update both."
                ));
            }
            Ok(ToExtension::Call(call)) => self.serve(call),
            Ok(ToExtension::DevTools { id, text }) => self.devtools.on_message(id, text),
            Ok(ToExtension::Cancel { id }) => self.stop_calls(|call, _| call == Some(id), "The call was cancelled."),
            Ok(ToExtension::Leave { agent }) => self.dismiss_agent(outside_name(&agent)),
            Ok(ToExtension::ErrandDone { id, result }) => {
                let waiting = self.relay.borrow_mut().errands.remove(&id);
                let _ = waiting.map(|waiting| waiting.send(result));
            }
            Ok(ToExtension::Reload) => self.platform.browser.reload_extension(),
            Ok(ToExtension::Retire { heir }) => self.platform.browser.retire_extension(heir),
            // A newer relay may send what this version does not know. It has its own deadline for any answer.
            Err(_) => {}
        }
    }

    fn serve(self: &Rc<Self>, call: Call) {
        let Call { id, mut agent, tool, args, structured } = call;
        agent.name = outside_name(&agent.name);
        let (stop, stopped) = oneshot::channel();
        let generation = self.relay.borrow().generation;
        self.relay
            .borrow_mut()
            .calls
            .insert(id, Running { agent: agent.name.clone(), tool: tool.clone(), stop: Some(stop) });
        self.platform.pipe.began(id);
        self.update_panels();
        self.spawn(async move |engine| {
            let context = Context::new(engine.clone(), &agent, Some(id), structured);
            let cancelled = cancelled(stopped);
            let outcome = match &*tool {
                DEVTOOLS_CALL => either(cancelled, crate::devtools::serve(&context, id)).await,
                _ => either(cancelled, context.dispatch(&tool, args)).await,
            };
            if engine.relay.borrow().generation != generation {
                return;
            }
            let outcome = outcome
                .map(|reply| if structured { reply } else { tabwire_protocol::Reply { data: Value::Null, ..reply } });
            engine.relay.borrow_mut().calls.remove(&id);
            engine.send(&ToRelay::Reply { id, outcome });
            engine.platform.pipe.ended(id);
            engine.update_panels();
        });
    }

    pub(crate) fn stop_calls(&self, which: impl Fn(Option<u64>, &Running) -> bool, why: &'static str) {
        let mut relay = self.relay.borrow_mut();
        let RelayState { calls, inside, .. } = &mut *relay;
        let all =
            calls.iter_mut().map(|(id, call)| (Some(*id), call)).chain(inside.iter_mut().map(|call| (None, call)));
        for (_, call) in all.filter(|(id, call)| which(*id, call)) {
            let _ = call.stop.take().map(|stop| stop.send(why));
        }
    }

    /// Has the relay do what an extension cannot. `call` is the link call on whose behalf it is done.
    pub async fn errand(&self, call: Option<u64>, errand: Errand) -> Result<Value, ToolError> {
        let (sender, receiver) = oneshot::channel();
        let no_relay = || {
            ToolError::new(
                ErrorCode::NoBrowser,
                "This needs the tabwire program, which does not answer. Run `tabwire doctor`.",
            )
        };
        let id = {
            let mut relay = self.relay.borrow_mut();
            if !matches!(relay.link, crate::link::Link::Up { .. }) {
                return Err(no_relay());
            }
            relay.errands.retain(|_, waiting| !waiting.is_canceled());
            relay.last_errand += 1;
            let id = relay.last_errand;
            relay.errands.insert(id, sender);
            id
        };
        self.send(&ToRelay::Errand { id, call, errand });
        let answer =
            self.platform.runtime.within(ERRAND_MS, receiver).await.and_then(Result::ok).ok_or_else(no_relay)?;
        answer.map_err(|why| ToolError::new(ErrorCode::Denied, why))
    }
}
