//! The saved flows: their storage, and the tools that list, forget, export and import them.

use crate::flow::{Flow, FlowStep};
use crate::page::quote;
use crate::store::{Format, Store};
use crate::{MAX_STEPS, site};
use futures::lock::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;
use tabwire_protocol::{Outcome, Reply, ToolError, register::FLOWS, stored::StoreError};

const VERSION: u64 = FLOWS.version;
const FORMAT: Format = Format { name: "flows", version: VERSION };
/// Past these the least recently used flow is dropped.
const MAX_FLOWS_PER_SITE: usize = 100;
const MAX_SITES: usize = 500;
const MAX_FLOW_BYTES: usize = 64 << 10;
const MAX_FILE_BYTES: usize = 4 << 20;

/// Lists the sites, most recently used last.
fn sites_key() -> String {
    format!("{}_sites", FLOWS.name)
}

/// Each site's flows have a key of their own, so a run reads only those.
fn site_key(host: &str) -> String {
    format!("{}s {host}", FLOWS.name)
}

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error("These flows have format version {0}, from a newer tabwire. Update tabwire; nothing was changed.")]
    Newer(u64),
    #[error("This is not a flows file that tabwire wrote ({0}). Nothing was changed.")]
    Unreadable(String),
    #[error("{} is not a host. Give one such as app.example.com.", quote(.0))]
    NotAHost(String),
    #[error(transparent)]
    Storage(#[from] StoreError),
}

impl From<LibraryError> for ToolError {
    fn from(error: LibraryError) -> Self {
        match error {
            LibraryError::Storage(error) => error.into(),
            other => ToolError::bad_arguments(other.to_string()),
        }
    }
}

/// The format of an export.
#[derive(Serialize, Deserialize)]
struct FlowFile {
    version: u64,
    flows: Vec<Flow>,
}

fn parse(file: Value) -> Result<Vec<Flow>, LibraryError> {
    if let Some(version) = file["version"].as_u64().filter(|&version| version > VERSION) {
        return Err(LibraryError::Newer(version));
    }
    let file = serde_json::from_value::<FlowFile>(file);
    Ok(file.map_err(|error| LibraryError::Unreadable(crate::page::clip(&error.to_string(), 120)))?.flows)
}

thread_local! {
    /// Reading, changing and writing must not interleave, or two runs that end together would lose a flow.
    static WRITING: Arc<Mutex<()>> = Arc::default();
}

pub struct Library<'a>(pub &'a dyn Store);

impl Library<'_> {
    pub(crate) async fn of_site(&self, host: &str) -> Result<Vec<Flow>, LibraryError> {
        Ok(FORMAT.load(self.0, &site_key(host)).await?)
    }

    async fn sites(&self) -> Result<Vec<String>, LibraryError> {
        Ok(FORMAT.load(self.0, &sites_key()).await?)
    }

    async fn write(&self, host: &str, flows: Vec<Flow>) -> Result<(), LibraryError> {
        let before = self.sites().await?;
        let mut sites: Vec<_> = before.iter().filter(|site| *site != host).cloned().collect();
        sites.extend((!flows.is_empty()).then(|| host.to_owned()));
        for oldest in sites.drain(..sites.len().saturating_sub(MAX_SITES)) {
            FORMAT.save(self.0, &site_key(&oldest), None::<&()>).await?;
        }
        // Whichever write fails, no flow is left that runs but cannot be listed or forgotten.
        if flows.is_empty() {
            FORMAT.save(self.0, &site_key(host), None::<&()>).await?;
        }
        if sites != before {
            FORMAT.save(self.0, &sites_key(), Some(&sites)).await?;
        }
        if !flows.is_empty() {
            FORMAT.save(self.0, &site_key(host), Some(&flows)).await?;
        }
        Ok(())
    }

    /// Stores a flow in place of any of its kind, and of the one that it mends.
    pub(crate) async fn save(&self, mut flow: Flow, mends: Option<u32>) -> Result<(), LibraryError> {
        let _turn = WRITING.with(Arc::clone).lock_owned().await;
        let mut flows = self.of_site(&flow.site).await?;
        flow.id = flows.iter().map(|it| it.id).max().unwrap_or(0).saturating_add(1);
        for old in flows.extract_if(.., |old| old.is_same_kind(&flow) || Some(old.id) == mends).collect::<Vec<_>>() {
            (flow.id, flow.runs) = (old.id, flow.runs.saturating_add(old.runs));
        }
        flows.drain(..flows.len().saturating_sub(MAX_FLOWS_PER_SITE - 1));
        let site = flow.site.clone();
        flows.push(flow);
        self.write(&site, flows).await
    }

    async fn sites_under(&self, filter: Option<&str>) -> Result<Vec<String>, LibraryError> {
        let filter = filter.filter(|filter| *filter != "*");
        let filter =
            filter.map(|it| site::typed_host(it).ok_or_else(|| LibraryError::NotAHost(it.to_owned()))).transpose()?;
        let mut sites = self.sites().await?;
        sites.retain(|host| filter.as_ref().is_none_or(|filter| site::is_under(host, filter)));
        sites.sort();
        Ok(sites)
    }

    async fn under(&self, filter: Option<&str>) -> Result<Vec<Flow>, LibraryError> {
        let mut flows = Vec::new();
        for site in self.sites_under(filter).await? {
            flows.extend(self.of_site(&site).await?);
        }
        Ok(flows)
    }

    pub async fn list(&self, site: Option<&str>) -> Outcome {
        let flows = self.under(site).await?;
        let line = |flow: &Flow| {
            let kind: Vec<_> = flow.verbs.iter().chain(&flow.anchors).map(String::as_str).collect();
            let steps: Vec<_> = flow.steps.iter().map(FlowStep::describe).collect();
            format!(
                "{} id {} {} ({}): {}",
                flow.site,
                flow.id,
                quote(&kind.join(" ")),
                count(flow.runs as usize, "run"),
                steps.join("; ")
            )
        };
        let text = match flows.is_empty() {
            true => "No saved flows. `do` saves one when its `until` comes to hold.".to_owned(),
            false => flows.iter().map(line).collect::<Vec<_>>().join("\n"),
        };
        Ok(Reply::new(text, json!({"flows": flows})))
    }

    pub async fn forget(&self, site: &str, id: Option<u32>) -> Outcome {
        let _turn = WRITING.with(Arc::clone).lock_owned().await;
        let mut forgotten = 0;
        for host in self.sites_under(Some(site)).await? {
            let (gone, kept): (Vec<_>, _) =
                self.of_site(&host).await?.into_iter().partition(|it| id.is_none_or(|id| id == it.id));
            forgotten += gone.len();
            self.write(&host, kept).await?;
        }
        Ok(Reply::new(format!("forgot {}", count(forgotten, "flow")), json!({"forgotten": forgotten})))
    }

    /// The text of a flows file, and how many flows it holds.
    pub async fn export(&self, site: Option<&str>) -> Result<(String, usize), ToolError> {
        let flows = self.under(site).await?;
        let count = flows.len();
        Ok((format!("{:#}\n", json!(FlowFile { version: VERSION, flows })), count))
    }

    /// Checks the whole file before it stores any flow.
    pub async fn import(&self, file: &[u8]) -> Outcome {
        let unreadable = |why: String| LibraryError::Unreadable(why);
        if file.len() > MAX_FILE_BYTES {
            return Err(unreadable(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)).into());
        }
        let file = serde_json::from_slice(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file));
        let flows = parse(file.map_err(|error| unreadable(format!("it must be JSON in UTF-8: {error}")))?)?;
        for (index, flow) in flows.iter().enumerate() {
            if site::typed_host(&flow.site).is_none_or(|host| host != flow.site && format!("{host}:443") != flow.site) {
                return Err(unreadable(format!("the site of flow {} is not a host", index + 1)).into());
            }
            if flow.steps.len() > 2 * MAX_STEPS as usize || json!(flow).to_string().len() > MAX_FLOW_BYTES {
                return Err(unreadable(format!("flow {} is too long", index + 1)).into());
            }
        }
        let imported = flows.len();
        for flow in flows {
            self.save(Flow { runs: 0, ..flow }, None).await?;
        }
        Ok(Reply::new(format!("imported {}", count(imported, "flow")), json!({"imported": imported})))
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
