//! The records about open tabs. They are on disk, since an update of the extension empties `storage.session` while the
//! tabs stay open. What they say of an earlier run of the browser is dropped.

use crate::{
    agents::Agents,
    platform::Platform,
    secrets::Marks,
    stored::{self, Record, StoreError},
};
use serde::{Deserialize, Serialize};
use tabwire_protocol::register::{self, Kept};

#[derive(Default, Serialize, Deserialize)]
struct Checked(bool);

impl Record for Checked {
    const KEPT: Kept = register::TABS_CHECKED;
}

pub async fn load(platform: &Platform) -> Result<(Agents, Marks), StoreError> {
    let storage = &*platform.storage;
    let (mut agents, mut marks, Checked(is_checked)): (Agents, Marks, _) =
        futures::try_join!(stored::load(storage), stored::load(storage), stored::load(storage))?;
    if !is_checked {
        let open = platform.browser.tabs().await.map_err(StoreError::failed(Agents::KEY))?;
        agents.keep_to(&open);
        marks.keep_to(|id| open.iter().any(|tab| tab.id == id));
        // If the disk refuses them, the next worker checks again.
        if futures::try_join!(stored::save(storage, &agents), stored::save(storage, &marks)).is_ok() {
            let _ = stored::save(storage, &Checked(true)).await;
        }
    }
    Ok((agents, marks))
}
