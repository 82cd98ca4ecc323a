//! Typing a 1Password value that no agent may see, and keeping it from them afterwards.

mod marks;
mod mask;

pub use marks::Marks;

use crate::{
    Engine,
    platform::{Input, Key, NativeDialog, PageEvent, TabId},
    steps::{Found, Ready},
    stored,
    tab::{Tab, op},
};
use marks::Mark;
use mask::Masks;
use serde_json::Value;
use std::{cell::RefCell, collections::HashSet, rc::Rc};
use tabwire_page::{Summary, fields};
use tabwire_protocol::{
    ErrorCode, ToolError,
    link::{Errand, Secret},
    secret::Reference,
};
use url::{Host, Url};

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("A secret goes only into a one-line text field, alone and in place of what is there. Nothing was typed.")]
    NotAField,
    #[error("A secret goes only into a page that came over https or from localhost. Nothing was typed.")]
    Insecure,
    #[error(
        "An agent's script has run in tab {0}, and could read a secret typed here. Nothing was typed. Load that page \
         afresh, and run no script in it."
    )]
    Scripted(TabId),
    #[error(
        "The managed script {0}, which an agent wrote, runs on this site and could read a secret. Nothing was typed. \
         Switch it off and load the page afresh."
    )]
    ManagedScript(String),
    #[error(
        "Tab {0} holds a secret, so scripts, pictures and whatever else could reveal it are refused until that page \
         has gone. Use snapshot or read, or navigate first."
    )]
    Sealed(TabId),
    #[error(
        "A secret was typed into this page before tabwire restarted, so it can no longer be kept out of replies. Call \
         reload or navigate."
    )]
    Unmasked,
    #[error("The field did not take the secret: it may be read-only or too short for it. Call snapshot.")]
    NotTaken,
}

impl From<Refusal> for ToolError {
    fn from(refusal: Refusal) -> Self {
        let code = if matches!(refusal, Refusal::NotTaken) { ErrorCode::DidNotTake } else { ErrorCode::Denied };
        ToolError::new(code, refusal.to_string())
    }
}

pub struct Secrets {
    marks: RefCell<Marks>,
    /// The values themselves are never stored.
    masks: RefCell<Masks>,
    /// The documents whose secret only an earlier worker knew.
    unmasked: HashSet<String>,
}

impl Secrets {
    pub fn new(marks: Marks) -> Self {
        Self { unmasked: marks.bearing(Mark::Secret), marks: RefCell::new(marks), masks: RefCell::default() }
    }

    pub fn admit_reading(&self, document: &str) -> Result<(), ToolError> {
        if self.unmasked.contains(document) { Err(Refusal::Unmasked.into()) } else { Ok(()) }
    }

    pub fn mask(&self, text: &mut String) {
        self.masks.borrow().apply(text);
    }

    pub fn mask_value(&self, value: &mut Value) {
        self.masks.borrow().apply_to_value(value);
    }

    /// Strikes passwords from what a page says, before any line cuts it short.
    pub fn mask_event(&self, event: &mut PageEvent) {
        let (PageEvent::Console { text, .. }
        | PageEvent::Threw { error: text, .. }
        | PageEvent::DialogOpened(NativeDialog { message: text, .. })
        | PageEvent::DownloadStarted { name: text, .. }
        | PageEvent::RequestStarted { url: text, .. }) = event
        else {
            return;
        };
        self.masks.borrow().apply_to_concealed(text);
    }

    /// Strikes passwords from a walk. Masking only the reply would miss one that a line cuts short, and a check or a
    /// query could spell it out letter by letter.
    pub fn mask_walk(&self, summary: &mut Summary, facts: &mut String) {
        let masks = self.masks.borrow();
        masks.apply_to_concealed(&mut summary.title);
        if masks.has_concealed_in(facts) {
            *facts = tabwire_page::reworded(facts, |words| masks.apply_to_concealed(words));
        }
    }

    /// Whether one was ever typed into this tab or its kin. A request without a tab may be on behalf of any.
    pub fn were_typed(&self, tab: Option<TabId>) -> bool {
        let marks = self.marks.borrow();
        tab.map_or_else(|| marks.has_anywhere(Mark::Secret), |tab| marks.has_any(tab, Mark::Secret))
    }

    pub fn page_gone(&self, tab: TabId) {
        self.masks.borrow_mut().page_gone(tab);
    }
}

impl Engine {
    /// Refuses while the tab, or one that its scripts can reach, shows a document that a secret was typed into.
    pub async fn refuse_near_secret(&self, tab: TabId) -> Result<(), ToolError> {
        if !self.secrets.marks.borrow().has_any(tab, Mark::Secret) {
            return Ok(());
        }
        let documents = self.documents_near(tab).await;
        self.secrets
            .marks
            .borrow()
            .find(&documents, Mark::Secret)
            .map_or(Ok(()), |tab| Err(Refusal::Sealed(tab).into()))
    }

    /// Whatever runs an agent's script or raw DevTools command in a tab calls this before, and again after.
    pub async fn admit_script(&self, tab: TabId) -> Result<(), ToolError> {
        let documents = self.documents_near(tab).await;
        self.mark(&documents, |of, _| of == tab, Mark::Script).await
    }

    async fn documents_near(&self, tab: TabId) -> Vec<(TabId, String)> {
        let kin = self.secrets.marks.borrow().kin_of(tab);
        let frames = futures::future::join_all(kin.iter().map(|tab| self.platform.browser.frames(*tab))).await;
        let documents = kin
            .into_iter()
            .zip(frames)
            .map(|(tab, frames)| frames.into_iter().flatten().map(move |frame| (tab, frame.document_id)));
        documents.flatten().collect()
    }

    /// Checks and marks in one go, so that of a script and a secret only the first gets in.
    async fn mark(
        &self,
        documents: &[(TabId, String)],
        which: impl Fn(TabId, &str) -> bool,
        mark: Mark,
    ) -> Result<(), ToolError> {
        if let Some((tab, _)) = documents.iter().find(|(tab, _)| mark == Mark::Secret && self.devtools.is_tapped(*tab))
        {
            return Err(Refusal::Scripted(*tab).into());
        }
        let saving = {
            let mut marks = self.secrets.marks.borrow_mut();
            match (mark, marks.find(documents, mark.opposite())) {
                (Mark::Script, Some(tab)) => return Err(Refusal::Sealed(tab).into()),
                (Mark::Secret, Some(tab)) => return Err(Refusal::Scripted(tab).into()),
                (_, None) => {}
            }
            let chosen = documents.iter().filter(|(tab, document)| which(*tab, document));
            let added = chosen.filter(|(tab, document)| marks.add(*tab, document, mark)).count();
            (added > 0).then(|| stored::save(&*self.platform.storage, &*marks))
        };
        Ok(futures::future::OptionFuture::from(saving).await.transpose().map(drop)?)
    }

    pub(crate) fn change_marks(self: &Rc<Self>, change: impl FnOnce(&mut Marks) -> bool) {
        if change(&mut self.secrets.marks.borrow_mut()) && self.broken.is_none() {
            self.spawn(async |engine| {
                let saved = stored::save(&*engine.platform.storage, &*engine.secrets.marks.borrow());
                let _ = saved.await;
            });
        }
    }
}

impl Tab {
    /// `values` holds a reference. `clear` says whether it replaces the field's text.
    pub(crate) async fn type_secret(
        &self,
        found: &Found,
        ready: &Ready,
        values: &[String],
        clear: bool,
    ) -> Result<(), ToolError> {
        let engine = self.engine();
        let ([text], true) = (values, clear && ready.node().tag() == "input" && ready.node().takes_text()) else {
            return Err(Refusal::NotAField.into());
        };
        let text = format!("op{}", &text.trim()[2..]);
        let reference = Reference::parse(&text).map_err(|error| ToolError::bad_arguments(error.to_string()))?;
        let origin = secure_origin(&ready.view.page(ready.spot).dom.summary.url).ok_or(Refusal::Insecure)?;
        engine.agents_script_on(&origin).await?.map_or(Ok(()), |id| Err(Refusal::ManagedScript(id)))?;
        engine.mark(&engine.documents_near(self.id).await, |_, _| false, Mark::Secret).await?;
        self.context.approve_secret(reference.vault, reference.item, &origin).await?;
        let password_field = ready.node().input_type() == "password";
        let read = self.context.errand(Errand::ReadSecret { reference: text.clone(), origin, password_field }).await?;
        let secret: Secret = serde_json::from_value(read).map_err(|_| Refusal::NotTaken)?;

        // The person and 1Password may have taken a while.
        let (_, ready) = self.check_field(found).await?;
        let mut documents = engine.documents_near(self.id).await;
        documents.push((self.id, ready.document.to_string()));
        engine.mark(&documents, |_, document| document == &*ready.document, Mark::Secret).await?;
        engine.secrets.masks.borrow_mut().add(&secret, self.id);
        engine.set_unsent_input(self.id, true);
        self.put_secret(&ready, &secret).await
    }

    /// It goes to one document by name. Keys would go to whichever frame or page has the focus when they arrive.
    async fn put_secret(&self, ready: &Ready, secret: &Secret) -> Result<(), ToolError> {
        let (boxes, letters) = (fields::code_boxes(&ready.view, ready.spot), secret.value.chars().map(String::from));
        let parts: Vec<_> = match boxes.len() > 3 && boxes.len() == secret.value.chars().count() {
            true => boxes.into_iter().zip(letters).collect(),
            false => vec![(ready.spot, secret.value.clone())],
        };
        self.begin_acting();
        self.unguard(&ready.document, Vec::new()).await?;
        for (spot, part) in parts {
            let put = [op::put_secret(ready.view.node(spot).id(), &part, secret.concealed)];
            if !self.ask(&ready.document, &put).await?.take::<bool>()? {
                return Err(Refusal::NotTaken.into());
            }
            self.as_expected(ready, spot);
        }
        // Some forms enable their button only when a key goes up.
        self.input(&[Input::Key(Key { key: "Process".into(), key_code: 229, ..Key::default() })]).await
    }
}

fn secure_origin(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    let is_local = match url.host()? {
        Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    (url.scheme() == "https" || (url.scheme() == "http" && is_local)).then(|| url.origin().ascii_serialization())
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn only_https_and_this_computer_are_secure() {
        for secure in ["https://example.com", "http://localhost:3000", "http://127.0.0.1", "http://[::1]"] {
            assert_eq!(secure_origin(&format!("{secure}/login?next=1")).as_deref(), Some(secure));
        }
        for insecure in ["http://example.com", "http://localhost.example.com", "http://192.168.1.1", "about:srcdoc"] {
            assert_eq!(secure_origin(insecure), None);
        }
    }
}
