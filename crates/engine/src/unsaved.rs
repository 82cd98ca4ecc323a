//! The person's choices take effect at once. If the disk refuses one, they are told until it has been saved.

use crate::{
    Engine,
    settings::Settings,
    site_tools::Allowed,
    stored::{self, Record, StoreError},
};
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

const NOTIFICATION: &str = "unsaved";

/// Why each record's last save failed, by its key.
#[derive(Default)]
pub struct Unsaved(RefCell<BTreeMap<&'static str, StoreError>>);

impl Unsaved {
    pub fn warning(&self) -> Option<String> {
        let why = self.0.borrow().values().next()?.to_string();
        Some(format!("Your change is not saved: it holds for now, but a restart would undo it. {why}"))
    }

    fn has<T: Record>(&self) -> bool {
        self.0.borrow().contains_key(T::KEY)
    }
}

impl Engine {
    pub(crate) async fn save_choices<T: Record>(self: &Rc<Self>, record: &RefCell<T>) -> Result<(), StoreError> {
        let saving = stored::save(&*self.platform.storage, &*record.borrow());
        let saved = saving.await;
        let before = self.unsaved.warning();
        self.unsaved.0.borrow_mut().remove(T::KEY);
        self.unsaved.0.borrow_mut().extend(saved.clone().err().map(|why| (T::KEY, why)));
        let warning = self.unsaved.warning();
        if warning != before {
            self.update_panels();
            // The page in which they chose may have closed by now.
            self.spawn(async move |engine| {
                let browser = &engine.platform.browser;
                let _ = match warning {
                    Some(warning) => browser.notify(NOTIFICATION, "tabwire could not save", &warning, "OK").await,
                    None => browser.clear_notification(NOTIFICATION).await,
                };
            });
        }
        saved
    }

    pub(crate) fn save_settings(self: &Rc<Self>) {
        if self.broken.is_none() {
            self.spawn(async |engine| drop(engine.save_choices(&engine.settings).await));
        }
    }

    /// Tries again to save what the disk refused.
    pub(crate) fn save_unsaved(self: &Rc<Self>) {
        if self.unsaved.has::<Settings>() {
            self.save_settings();
        }
        if self.unsaved.has::<Allowed>() {
            self.spawn(async |engine| drop(engine.change_allowed(|_| {}).await));
        }
    }
}
