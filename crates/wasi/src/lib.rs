//! The Worker of one toolbox call. It gathers the input, runs a WASI command in the agent's folder, keeps what that
//! wrote, and words the reply. The service worker ends it at its deadline, so nothing is kept before the command ends.

mod call;
mod disk;
mod error;
mod guest;
mod index;
mod js;
mod memory_cap;
mod preview1;
mod reply;
mod store;

use tabwire_protocol::toolbox::Step;
use tabwire_web::{Line, MessagePort};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub async fn serve(port: MessagePort) {
    console_error_panic_hook::set_once();
    tabwire_web::log::forward();
    let line = Line::new(port);
    let order = serde_json::from_str(&line.next().await).expect("the first message is an order");
    let outcome = call::carry_out(&line, order).await;
    call::tell(&line, &Step::Done(outcome.map_err(Into::into)));
}
