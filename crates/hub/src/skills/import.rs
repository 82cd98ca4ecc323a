//! Reading skills from a file, an address or a GitHub repository.

use super::file;
use crate::{errors::Result, ground::Ground};
use futures::future::join_all;
use serde::Deserialize;
use tabwire_models::http::{BodyError, Http, Request, within};
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, ToolError,
    hub::{MAX_SKILL_BYTES, Skill, SkillSource},
    register::{GITHUB_API, GITHUB_FILES},
};
use url::Url;

const FETCH_MS: u32 = 20_000;
const MAX_TREE_BYTES: usize = 16 << 20;
/// A skill's text, and room for its front matter.
const MAX_FILE_BYTES: usize = MAX_SKILL_BYTES + 8192;
const MAX_AT_ONCE: usize = 60;

#[derive(Debug, PartialEq)]
enum Place {
    File(String),
    /// `folder` is as an address writes it, and empty for the whole repository.
    Repository {
        name: String,
        branch: String,
        folder: String,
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
    let repository = |owner: &str, name: &str, branch: &str, folder: &[&str]| Place::Repository {
        name: format!("{owner}/{}", name.trim_end_matches(".git")),
        branch: branch.into(),
        folder: folder.join("/"),
    };
    match url.path().split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>()[..] {
        [owner, name] => Ok(repository(owner, name, "HEAD", &[])),
        [owner, name, "tree", branch, ref folder @ ..] => Ok(repository(owner, name, branch, folder)),
        [owner, name, "blob" | "raw", ref path @ ..] => {
            Ok(Place::File(format!("{}/{owner}/{name}/{}", GITHUB_FILES.url, path.join("/"))))
        }
        _ => Err(unclear()),
    }
}

async fn fetch(http: &dyn Http, url: &str, max_bytes: usize) -> Result<String> {
    let shown = text::clip(url, 200);
    let failed = |why: &str| ToolError::new(ErrorCode::LoadFailed, format!("{shown} {why}."));
    let fetching = async {
        let response = http.open(&Request::get(url.into(), Vec::new())).await;
        let mut response = response.ok_or_else(|| failed("could not be reached. Check the address"))?;
        match response.status {
            200..300 => response.text(max_bytes).await.map_err(|error| match error {
                BodyError::TooBig => ToolError::bad_arguments(format!("{shown} is over {} KiB.", max_bytes >> 10)),
                BodyError::Broken => failed("broke off. Try again"),
            }),
            300..400 => Err(failed("leads on to another address. Open it in a tab, and give the one that it ends at")),
            404 => Err(failed("was not found. It must be public")),
            403 | 429 => Err(failed("was refused. It may be private, or its server may be limiting requests")),
            status => Err(failed(&format!("answered {status}"))),
        }
    };
    within(http, FETCH_MS, fetching).await.unwrap_or_else(|| Err(failed("gave no answer in time. Try again")))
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

/// The addresses of the skills in a repository's folder.
async fn skills_in(http: &dyn Http, name: &str, branch: &str, folder: &str) -> Result<Vec<String>> {
    let refuse = |why: &str| ToolError::bad_arguments(format!("{name} {why}."));
    let listing =
        fetch(http, &format!("{}/repos/{name}/git/trees/{branch}?recursive=1", GITHUB_API.url), MAX_TREE_BYTES).await?;
    let Tree { tree, truncated } = serde_json::from_str(&listing).map_err(|_| refuse("could not be listed"))?;
    let root = format!("{}/{name}/{branch}", GITHUB_FILES.url);
    let address = |leaf: &Leaf| {
        let mut url = Url::parse(&root).ok()?;
        url.path_segments_mut().ok()?.extend(leaf.path.split('/'));
        Some(String::from(url))
    };
    let is_skill =
        |leaf: &&Leaf| leaf.path.rsplit('/').next().is_some_and(|file| file.eq_ignore_ascii_case("SKILL.md"));
    let inside = format!("{}/", format!("{root}/{folder}").trim_end_matches('/'));
    let found: Vec<_> =
        tree.iter().filter(is_skill).filter_map(address).filter(|url| url.starts_with(&inside)).collect();
    match found.len() {
        _ if truncated => Err(refuse("is too big to list. Give the address of a SKILL.md in it")),
        0 => Err(refuse("has no SKILL.md there")),
        1..=MAX_AT_ONCE => Ok(found),
        count => {
            Err(refuse(&format!("has {count} skills, and {MAX_AT_ONCE} can be read at once. Give a folder in it")))
        }
    }
}

pub async fn read(ground: &dyn Ground, http: &dyn Http, source: SkillSource) -> Result<Vec<Skill>> {
    let mut skills = match source {
        SkillSource::File { name, text } => vec![file::parse(&text::clip(&text::tidy(&name), 200), &text)?],
        SkillSource::Address(typed) => {
            let addresses = match place(&typed)? {
                Place::File(url) => vec![url],
                Place::Repository { name, branch, folder } => skills_in(http, &name, &branch, &folder).await?,
            };
            // A query may hold a token, so it is not kept.
            let read = async |url: &String| {
                file::parse(url.split('?').next().unwrap_or(url), &fetch(http, url, MAX_FILE_BYTES).await?)
            };
            let (skills, faults): (Vec<_>, Vec<_>) =
                join_all(addresses.iter().map(read)).await.into_iter().partition(Result::is_ok);
            // A repository's template or oversized skill should not keep the others out, but a failed request must show.
            let mut faults = faults.into_iter().filter_map(Result::err);
            if let Some(fault) = faults.find(|fault| skills.is_empty() || fault.code == ErrorCode::LoadFailed) {
                return Err(fault);
            }
            skills.into_iter().flatten().collect()
        }
    };
    let known = super::all(ground).await?;
    for skill in &mut skills {
        let earlier = known.iter().find(|known| known.source == skill.source && known.name == skill.name);
        skill.id = earlier.map(|known| known.id.clone()).unwrap_or_default();
    }
    Ok(skills)
}
