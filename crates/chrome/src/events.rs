//! Turns the callbacks that `extension/loader.js` forwards into the engine's events.

use crate::{
    Chrome, devtools_events, js,
    ports::{PanelPort, is_own_page},
    succession,
};
use js_sys::{Array, Function};
use tabwire_engine::platform::{Event, TabId};
use wasm_bindgen::{JsCast, JsValue};

/// A WebSocket does not say why it could not be opened.
const SOCKET_CLOSED: &str = "The paired server is not running, or no longer takes this pairing code.";

fn tab_id(value: JsValue) -> Option<TabId> {
    value.as_f64().map(|id| id as TabId)
}

impl Chrome {
    pub fn event(&self, name: &str, args: &Array) -> Option<Event> {
        let (first, second) = (args.get(0), args.get(1));
        Some(match name {
            "debugger.onEvent" => {
                let (tab, session) = (tab_id(js::get(&first, "tabId"))?, js::get(&first, "sessionId").as_string());
                Event::Page(
                    tab,
                    devtools_events::translate(&self.sessions, tab, session, &second.as_string()?, &args.get(2))?,
                )
            }
            "debugger.onDetach" => {
                let tab = tab_id(js::get(&first, "tabId"))?;
                self.sessions.borrow_mut().remove(&tab);
                Event::Detached { tab, by_user: second == "canceled_by_user" }
            }
            "port.onMessage" if self.pipe.is(&first) => self.pipe.receive(second)?,
            "port.onMessage" => PanelPort::accept(first).and(second.as_string()).map(Event::PanelMessage)?,
            "port.onDisconnect" if self.pipe.is(&first) => self.pipe.closed(second.as_string().unwrap_or_default()),
            "socket.onClose" if self.pipe.is(&first) => {
                let reason = second.as_string().filter(|reason| !reason.is_empty());
                self.pipe.closed(reason.unwrap_or_else(|| SOCKET_CLOSED.into()))
            }
            _ if name.starts_with("webRequest.") => Event::Request(crate::traffic::report(name, first)),
            "runtime.onConnect" => PanelPort::accept(first)?.opened(),
            "runtime.onMessage" => {
                let (text, respond) = (first.as_string().filter(|_| is_own_page(&second))?, args.get(2));
                let respond =
                    move |answer: &str| drop(respond.unchecked_ref::<Function>().call1(&JsValue::NULL, &answer.into()));
                Event::PageRequest { text, respond: Box::new(respond) }
            }
            "runtime.onInstalled" => Event::Installed { first_time: js::text(&first, "reason") == "install" },
            "runtime.onMessageExternal" => {
                succession::inherit(first, &second, args.get(2));
                return None;
            }
            "alarms.onAlarm" => Event::Alarm,
            "downloads.onChanged" => Event::DownloadChanged,
            "notifications.onClicked" => Event::Notification { id: first.as_string()?, button: false },
            "notifications.onButtonClicked" => Event::Notification { id: first.as_string()?, button: true },
            "permissions.onAdded" | "permissions.onRemoved" => Event::PermissionsChanged,
            "tabs.onActivated" => Event::TabActivated(tab_id(js::get(&first, "tabId"))?),
            "tabs.onRemoved" => Event::TabRemoved(tab_id(first)?),
            "tabs.onReplaced" => Event::TabReplaced { new: tab_id(first)?, old: tab_id(second)? },
            "webNavigation.onCreatedNavigationTarget" => Event::TabOpened {
                tab: tab_id(js::get(&first, "tabId"))?,
                opener: tab_id(js::get(&first, "sourceTabId"))?,
            },
            _ => return None,
        })
    }
}
