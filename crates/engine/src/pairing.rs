//! The link over a WebSocket: the relay must prove that it has the pairing's key before it is told or obeyed.

use crate::{Engine, link::LinkEvent};
use std::rc::Rc;
use tabwire_protocol::pairing::{HEARTBEAT_MS, Handshake, Pairing, Side};

const PROOF_MS: f64 = 10_000.0;

/// A handshake that is under way.
pub struct Proving {
    pairing: Pairing,
    /// The relay's nonce and ours, once it has sent its own.
    nonces: Option<[String; 2]>,
}

impl Engine {
    /// A paired browser uses only its socket, so that it is never served by a relay that the user did not choose.
    pub(crate) fn dial(self: &Rc<Self>) {
        let Some(pairing) = self.settings.borrow().pairing.clone() else {
            self.platform.pipe.dial(None);
            return self.say_hello();
        };
        self.platform.pipe.dial(Some(&pairing.url()));
        self.relay.borrow_mut().proving = Some(Proving { pairing, nonces: None });
        let generation = self.relay.borrow().generation;
        self.spawn(async move |engine| {
            let is_current = || engine.relay.borrow().generation == generation;
            engine.platform.runtime.sleep(PROOF_MS).await;
            if is_current() && engine.relay.borrow().proving.is_some() {
                engine.hang_up("The paired server does not answer.");
            }
            while is_current() {
                engine.platform.pipe.send("");
                engine.platform.runtime.sleep(HEARTBEAT_MS.into()).await;
            }
        });
    }

    pub(crate) fn on_handshake(self: &Rc<Self>, Proving { pairing, nonces }: Proving, text: &str) {
        match (serde_json::from_str(text), nonces) {
            (Ok(Handshake::Challenge { nonce: theirs }), None) => {
                let ours = self.platform.runtime.random_id();
                let proof = pairing.proof(Side::Extension, [&theirs, &ours]);
                self.platform.pipe.send(&Handshake::Answer { nonce: ours.clone(), proof }.text());
                self.relay.borrow_mut().proving = Some(Proving { pairing, nonces: Some([theirs, ours]) });
            }
            (Ok(Handshake::Proof { proof }), Some([theirs, ours]))
                if pairing.is_proof(Side::Relay, [&theirs, &ours], &proof) =>
            {
                self.say_hello();
            }
            _ => self.hang_up("The program at the paired port is not the one that this browser was paired with."),
        }
    }

    fn hang_up(self: &Rc<Self>, why: &str) {
        self.platform.pipe.close();
        self.on_link_closed(why.into());
    }

    /// Without a pairing the link goes back to Native Messaging.
    pub(crate) fn set_pairing(self: &Rc<Self>, pairing: Option<Pairing>) {
        self.record_user("pairing", pairing.as_ref().map_or("none".into(), |it| format!("port {}", it.port)), None);
        self.change_settings(|settings| settings.pairing = pairing);
        self.hang_up("The pairing has changed.");
        self.step_link(LinkEvent::Retry);
    }
}
