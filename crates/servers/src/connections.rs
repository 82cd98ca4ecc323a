//! Each server's session and its last list of tools, which live as long as the service worker.

use crate::client::{Client, McpError};
use crate::saved::{Server, servers};
use futures::future::{FutureExt, LocalBoxFuture, Shared, join_all};
use serde_json::json;
use std::{cell::RefCell, rc::Rc};
use tabwire_engine::{Definition, Engine, Offered, RemoteTool};
use tabwire_models::{Fetch, http::within};

const LIST_SECONDS: u32 = 20;
/// A search does not wait longer for a slow server, whose tools then join the next one.
const SEARCH_MS: u32 = 2000;
const FRESH_MS: f64 = 60_000.0;
const MAX_TOOLS: usize = 1000;
const MAX_PAGES: usize = 100;

#[derive(Clone)]
pub struct Listed {
    pub client: Rc<Client>,
    pub tools: Vec<Rc<Definition>>,
    /// Those that are not sound, or past the limit.
    pub left_out: usize,
}

type Listing = Shared<LocalBoxFuture<'static, Result<Listed, McpError>>>;

pub struct Connection {
    server: Server,
    client: RefCell<Option<Rc<Client>>>,
    /// With the time at which it began.
    listing: RefCell<Option<(f64, Listing)>>,
}

thread_local! {
    static OPEN: RefCell<Vec<Rc<Connection>>> = RefCell::default();
}

pub fn close(name: &str) {
    OPEN.with_borrow_mut(|open| open.retain(|connection| connection.server.name != name));
}

async fn list(client: Rc<Client>) -> Result<Listed, McpError> {
    let (mut listed, mut params) = (Listed { client, tools: Vec::new(), left_out: 0 }, json!({}));
    for _ in 0..MAX_PAGES {
        let page = listed.client.request("tools/list", params, Vec::new()).await?;
        for given in page["tools"].as_array().ok_or(McpError::NotMcp)? {
            let source =
                ["name", "description", "inputSchema", "annotations"].map(|field| (field, given[field].clone()));
            let tool = Definition::parse(&serde_json::Value::from_iter(source).to_string()).ok();
            match tool
                .filter(|tool| listed.tools.len() < MAX_TOOLS && listed.tools.iter().all(|it| it.name != tool.name))
            {
                Some(tool) => listed.tools.push(Rc::new(tool)),
                None => listed.left_out += 1,
            }
        }
        let Some(cursor) = page["nextCursor"].as_str().filter(|it| !it.is_empty()) else { break };
        params = json!({"cursor": cursor});
    }
    Ok(listed)
}

impl Connection {
    pub fn to(server: &Server) -> Rc<Self> {
        OPEN.with_borrow(|open| open.iter().find(|it| it.server == *server).cloned()).unwrap_or_else(|| {
            let connection =
                Rc::new(Self { server: server.clone(), client: RefCell::default(), listing: RefCell::default() });
            close(&server.name);
            OPEN.with_borrow_mut(|open| open.push(connection.clone()));
            connection
        })
    }

    /// A session that the server has forgotten is begun again, which is safe as listing changes nothing.
    async fn ask(self: Rc<Self>) -> Result<Listed, McpError> {
        let asking = async {
            let known = self.client.borrow().clone();
            if let Some(client) = known
                && let Ok(listed) = list(client).await
            {
                return Ok(listed);
            }
            list(Rc::new(Client::connect(&self.server).await?)).await
        };
        let listed = within(&Fetch, LIST_SECONDS * 1000, asking).await.unwrap_or(Err(McpError::TooSlow(LIST_SECONDS)));
        self.client.replace(listed.as_ref().ok().map(|listed| listed.client.clone()));
        listed
    }

    pub async fn list_afresh(self: Rc<Self>) -> Result<Listed, McpError> {
        self.listing.take();
        self.ask().await
    }

    fn list_lately(self: Rc<Self>, engine: &Engine) -> Listing {
        let mut listing = self.listing.borrow_mut();
        listing.take_if(|(began_ms, _)| engine.now() - *began_ms > FRESH_MS);
        let begin = || {
            let listing = self.clone().ask().boxed_local().shared();
            engine.platform.runtime.spawn(Box::pin(listing.clone().map(drop)));
            (engine.now(), listing)
        };
        listing.get_or_insert_with(begin).1.clone()
    }
}

/// Every server's tools. Unless `patient`, a list of the last minute serves.
pub async fn offered(engine: Rc<Engine>, patient: bool) -> Offered {
    let mut offered = Offered::default();
    let servers = servers(&engine).await.inspect_err(|why| offered.faults.push(why.to_string())).unwrap_or_default();
    let lists = servers.iter().map(async |server| match Connection::to(server) {
        connection if patient => Some(connection.list_afresh().await),
        connection => within(&Fetch, SEARCH_MS, connection.list_lately(&engine)).await,
    });
    for (server, listed) in servers.iter().zip(join_all(lists).await) {
        let (name, url) = (&server.name, &server.url);
        match listed {
            Some(Ok(listed)) => {
                let remote = |tool| RemoteTool { server: name.clone(), url: url.clone(), tool };
                offered.tools.extend(listed.tools.into_iter().map(remote));
            }
            Some(Err(why)) => offered.faults.push(format!("the MCP server {name} {why}")),
            None => offered.faults.push(format!("the MCP server {name} is slow: list_tools source=mcp waits for it")),
        }
    }
    offered
}
