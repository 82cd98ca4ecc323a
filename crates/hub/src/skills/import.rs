//! Reading skills from a file, an address or a GitHub repository.

use super::file;
use crate::{errors::Result, ground::Ground};
use futures::future::join_all;
use serde::Deserialize;
use tabwire_models::http::{BodyError, Http, Request, within};
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, ToolError,
    hub::{MAX_SKILL_BYTES, Skill, SkillSource, SkillsRead},
    register::{GITHUB_API, GITHUB_FILES},
};
use url::Url;

const FETCH_MS: u32 = 20_000;
const MAX_TREE_BYTES: usize = 16 << 20;
/// A skill's text, and room for its front matter.
const MAX_FILE_BYTES: usize = MAX_SKILL_BYTES + 8192;
const MAX_AT_ONCE: usize = 60;
const MAX_BRANCH_PARTS: usize = 5;
const NOT_FOUND: &str = "was not found. It must be public";

enum Place {
    File(String),
    /// `path` is a branch and then a folder, in an address's parts. Either may have several, and the folder none.
    Repository {
        name: String,
        path: Vec<String>,
    },
}

fn place(typed: &str) -> Result<Place> {
    let typed = typed.trim();
    let whole = match typed.split('/').collect::<Vec<_>>()[..] {
        _ if typed.contains("://") => typed.into(),
        [owner, _] if !owner.contains(['.', ':']) => format!("https://github.com/{typed}"),
        _ => format!("https://{typed}"),
    };
    let unclear = || {
        ToolError::bad_arguments("Give the http or https address of a SKILL.md, or a GitHub repository as owner/name.")
    };
    let url = Url::parse(&whole).ok().filter(|url| ["http", "https"].contains(&url.scheme())).ok_or_else(unclear)?;
    if !matches!(url.host_str(), Some("github.com" | "www.github.com")) {
        return Ok(Place::File(url.into()));
    }
    let repository = |owner: &str, name: &str, path: &[&str]| Place::Repository {
        name: format!("{owner}/{}", name.trim_end_matches(".git")),
        path: path.iter().map(|part| part.to_string()).collect(),
    };
    match url.path().split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>()[..] {
        [owner, name] => Ok(repository(owner, name, &["HEAD"])),
        [owner, name, "tree", ref path @ ..] if !path.is_empty() => Ok(repository(owner, name, path)),
        [owner, name, "blob" | "raw", ref path @ ..] => {
            Ok(Place::File(format!("{}/{owner}/{name}/{}", GITHUB_FILES.url, path.join("/"))))
        }
        _ => Err(unclear()),
    }
}

/// A query may hold a token, so it is neither shown nor kept.
fn without_query(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}

fn failed(what: &str, why: &str) -> ToolError {
    ToolError::new(ErrorCode::LoadFailed, format!("{} {why}.", text::clip(without_query(what), 200)))
}

/// Absent if there is nothing at that address.
async fn fetch(http: &dyn Http, url: &str, max_bytes: usize) -> Result<Option<String>> {
    let fetching = async {
        let response = http.open(&Request::get(url.into(), Vec::new())).await;
        let mut response = response.ok_or_else(|| failed(url, "could not be reached. Check the address"))?;
        match response.status {
            200..300 => response.text(max_bytes).await.map(Some).map_err(|error| match error {
                BodyError::TooBig => failed(url, &format!("is over {} KiB", max_bytes >> 10)),
                BodyError::Broken => failed(url, "broke off. Try again"),
            }),
            404 | 422 => Ok(None),
            403 | 429 => Err(failed(url, "was refused. It may be private, or its server may be limiting requests")),
            status => Err(failed(url, &format!("answered {status}"))),
        }
    };
    within(http, FETCH_MS, fetching).await.unwrap_or_else(|| Err(failed(url, "gave no answer in time. Try again")))
}

async fn skill_at(http: &dyn Http, url: &str) -> Result<Skill> {
    let text = fetch(http, url, MAX_FILE_BYTES).await?.ok_or_else(|| failed(url, NOT_FOUND))?;
    file::parse(without_query(url), &text)
}

#[derive(Deserialize)]
struct Tree {
    tree: Vec<Leaf>,
    #[serde(default)]
    truncated: bool,
}

#[derive(Deserialize)]
struct Leaf {
    path: String,
}

/// Lists only the folder, so the size of the rest does not matter. An address does not show where the branch's name
/// ends, so each place is tried.
async fn tree_of(http: &dyn Http, name: &str, path: &[String]) -> Result<Tree> {
    for parts in 1..=path.len().min(MAX_BRANCH_PARTS) {
        let tree = format!("{}:{}", path[..parts].join("/"), path[parts..].join("/"));
        let url = format!("{}/repos/{name}/git/trees/{}?recursive=1", GITHUB_API.url, tree.trim_end_matches(':'));
        if let Some(listing) = fetch(http, &url, MAX_TREE_BYTES).await? {
            return serde_json::from_str(&listing).map_err(|_| failed(name, "could not be listed"));
        }
    }
    Err(failed(&format!("{name}, or that branch or folder of it,"), NOT_FOUND))
}

/// One skill that cannot be read does not keep the others out.
async fn skills_in(http: &dyn Http, name: &str, path: &[String]) -> Result<Vec<Result<Skill>>> {
    let Tree { tree, truncated } = tree_of(http, name, path).await?;
    let address = |leaf: &Leaf| {
        let mut url = Url::parse(&format!("{}/{name}/{}", GITHUB_FILES.url, path.join("/"))).ok()?;
        url.path_segments_mut().ok()?.extend(leaf.path.split('/'));
        Some(String::from(url))
    };
    let is_skill =
        |leaf: &&Leaf| leaf.path.rsplit('/').next().is_some_and(|file| file.eq_ignore_ascii_case("SKILL.md"));
    let found: Vec<_> = tree.iter().filter(is_skill).filter_map(address).collect();
    if found.len() > MAX_AT_ONCE {
        let why = format!("has {} skills, and {MAX_AT_ONCE} can be read at once. Give a folder in it", found.len());
        return Err(failed(name, &why));
    }
    let mut read = join_all(found.iter().map(|url| skill_at(http, url))).await;
    read.extend(
        truncated.then(|| Err(failed(name, "is too big to list whole, and may have more. Give a folder in it"))),
    );
    if read.is_empty() { Err(failed(name, "has no SKILL.md there")) } else { Ok(read) }
}

pub async fn read(ground: &dyn Ground, http: &dyn Http, source: SkillSource) -> Result<SkillsRead> {
    let read = match source {
        SkillSource::File { name, text } => vec![file::parse(&text::clip(&text::tidy(&name), 200), &text)],
        SkillSource::Address(typed) => match place(&typed)? {
            Place::File(url) => vec![skill_at(http, &url).await],
            Place::Repository { name, path } => skills_in(http, &name, &path).await?,
        },
    };
    if let [Err(only)] = &read[..] {
        return Err(only.clone());
    }
    let (known, mut found) = (super::all(ground).await?, SkillsRead::default());
    for skill in read {
        match skill {
            Ok(skill) => {
                let earlier = known.iter().find(|known| known.source == skill.source && known.name == skill.name);
                found.skills.push(Skill { id: earlier.map(|known| known.id.clone()).unwrap_or_default(), ..skill });
            }
            Err(error) => found.left_out.push(error.message),
        }
    }
    Ok(found)
}
