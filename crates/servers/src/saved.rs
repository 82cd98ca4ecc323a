//! The servers that the user has added. Only the extension's own pages can change them.

use crate::connections::{self, Connection};
use serde::{Deserialize, Serialize};
use tabwire_engine::stored::{self, Record, StoreError};
use tabwire_engine::{Answered, Engine, Tools};
use tabwire_models::Endpoint;
use tabwire_protocol::providers::{AddServer, ListServerTools, ListServers, RemoveServer, ServerInfo, ServerTools};
use tabwire_protocol::register::{self, Kept};
use url::Url;

const MAX_SERVERS: usize = 30;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Server {
    pub name: String,
    pub url: String,
    /// Some servers take a key here, so it is kept apart and never shown.
    query: Option<String>,
    /// Empty for a bearer token.
    header: String,
    api_key: Option<String>,
}

pub fn is_header_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

impl Server {
    fn new(AddServer { name, url, header, token }: AddServer) -> Result<Self, &'static str> {
        let (name, header, token) = (name.trim().to_owned(), header.trim().to_lowercase(), token.trim());
        let token = if header.is_empty() { token.trim_start_matches("Bearer ") } else { token };
        if name.len() > 40 || !is_header_name(&name) {
            return Err("Give a name of 1 to 40 letters, digits, - or _.");
        }
        let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("Give an http or https address.")?;
        if !url.username().is_empty() || url.password().is_some() || url.fragment().is_some() {
            return Err("The address must have no user, password or fragment. Give a secret as the token.");
        }
        if !header.is_empty() && (!is_header_name(&header) || header.starts_with("mcp-")) {
            return Err("Give the header's name alone, such as X-API-Key.");
        }
        if token.len() > 8192 || !token.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err("The token must be one line of ASCII characters. Copy it again.");
        }
        let is_here = Endpoint::new(&url.origin().ascii_serialization(), None).is_ok_and(|it| it.is_on_this_machine());
        if !token.is_empty() && url.scheme() == "http" && !is_here {
            return Err("A token is sent only over https or to this machine. Use an https address.");
        }
        let query = url.query().filter(|query| !query.is_empty()).map(String::from);
        url.set_query(None);
        Ok(Self {
            name,
            url: url.into(),
            query,
            header,
            api_key: Some(token.to_owned()).filter(|token| !token.is_empty()),
        })
    }

    pub fn credential(&self) -> Option<(String, String)> {
        let token = self.api_key.as_ref()?;
        Some(match self.header.as_str() {
            "" => ("authorization".into(), format!("Bearer {token}")),
            header => (header.into(), token.clone()),
        })
    }

    pub fn without_token(&self, said: &str) -> String {
        // Anything shorter is no secret, and would be found in plain words.
        let secrets = self.api_key.iter().chain(&self.query).filter(|secret| secret.len() >= 8);
        secrets.fold(said.into(), |said: String, secret| said.replace(secret, "<token>"))
    }

    pub fn whole_url(&self) -> String {
        self.query.as_ref().map_or_else(|| self.url.clone(), |query| format!("{}?{query}", self.url))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Saved(Vec<Server>);

impl Record for Saved {
    const KEPT: Kept = register::MCP_SERVERS;
}

pub async fn servers(engine: &Engine) -> Result<Vec<Server>, StoreError> {
    Ok(stored::load::<Saved>(&*engine.platform.storage).await?.0)
}

async fn tools_of(server: &Server) -> Answered<ServerTools> {
    let listed = Connection::to(server).list_afresh().await.map_err(|why| format!("The server {why}."))?;
    let tools = listed.tools.iter().map(|tool| (tool.name.clone(), tool.description.clone())).collect();
    Ok(ServerTools { tools, left_out: listed.left_out })
}

async fn add(engine: &Engine, request: AddServer) -> Answered<()> {
    let server = Server::new(request)?;
    let has_room = |servers: &[Server]| match servers.iter().any(|known| known.name == server.name) {
        true => Err("A server has that name already. Remove it first, or choose another name.".to_owned()),
        false if servers.len() >= MAX_SERVERS => Err(format!("There are {MAX_SERVERS} servers already. Remove one.")),
        false => Ok(()),
    };
    has_room(&servers(engine).await?)?;
    tools_of(&server).await?;
    stored::change(&*engine.platform.storage, |Saved(servers)| {
        has_room(servers)?;
        servers.push(server.clone());
        Ok(())
    })
    .await
}

pub fn add_to(tools: &mut Tools) {
    tools.answer(async |engine, request: AddServer| add(&engine, request).await);
    tools.answer(async |engine, _: ListServers| -> Answered<_> {
        let info = |server: &Server| ServerInfo {
            name: server.name.clone(),
            url: server.url.clone(),
            has_token: server.api_key.is_some(),
        };
        Ok(servers(&engine).await?.iter().map(info).collect())
    });
    tools.answer(async |engine, RemoveServer { name }| -> Answered<_> {
        let remove = |Saved(servers): &mut Saved| {
            servers.retain(|server| server.name != name);
            connections::close(&name);
            Ok(())
        };
        stored::change(&*engine.platform.storage, remove).await
    });
    tools.answer(async |engine, ListServerTools { name }| {
        let server = servers(&engine).await?.into_iter().find(|server| server.name == name);
        tools_of(&server.ok_or("That server has been removed.")?).await
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn server([name, url, header, token]: [&str; 4]) -> Result<Server, &'static str> {
        Server::new(AddServer { name: name.into(), url: url.into(), header: header.into(), token: token.into() })
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_token_goes_in_one_header_over_a_safe_line() {
        let sent = |given| server(given).unwrap().credential().map(|(name, value)| format!("{name}: {value}"));
        assert_eq!(sent(["a", "https://a.example/mcp", "", " Bearer t "]).unwrap(), "authorization: Bearer t");
        assert_eq!(sent(["a", "http://localhost:1/", "X-Key", "t"]).unwrap(), "x-key: t");
        assert_eq!(sent(["a", "http://a.example/", "X-Key", ""]), None);
        for (given, why) in [
            (["a b", "https://a.example", "", ""], "a name"),
            (["a", "a.example", "", ""], "http or https"),
            (["a", "http://a.example", "", "t"], "only over https"),
            (["a", "https://a.example", "X: y", "t"], "name alone"),
            (["a", "https://a.example", "", "t\r\nX: y"], "one line"),
        ] {
            assert!(server(given).err().unwrap().contains(why), "{why}");
        }
    }
}
