//! `tabwire uninstall`: undoes what the record says that set-up did, and nothing else.

use super::{
    changes::{behind_links, read_config, unfit},
    clients,
    config::Config,
    install::{Edited, Install},
    live, registry,
};
use crate::{
    error::{AtPath, Error, Result},
    home::{self, Home},
    private,
    wire::Request,
};
use serde_json::json;
use std::{fs, path::Path};
use tabwire_protocol::Reply;

pub async fn run(home: &Home, purge: bool, say: &dyn Fn(&str)) -> Result<Reply> {
    let install = Install::load(home)?.unwrap_or_default();
    // The extension's storage holds captures and settings, and goes when the extension does.
    let retired = purge
        && !live::tell(home, |_| true, &Request::Retire { heir: None }).await.is_empty()
        && live::watch(home, live::RELOAD_LIMIT, <[_]>::is_empty).await;

    crate::serve::uninstall(home, say).await?;

    let mut problems = Vec::new();
    let mut report = |what: String, done: Result<bool>| match done {
        Ok(true) => say(&format!("Removed {what}")),
        Ok(false) => {}
        Err(error) => problems.push(error.to_string()),
    };
    for (file, edited) in &install.edited {
        report(format!("our entries from {}", file.display()), restore(file, edited, &install));
    }
    for key in &install.registry_keys {
        let ours = registry::read(key).is_some_and(|manifest| Path::new(&manifest).starts_with(&home.0));
        report(format!(r"HKCU\{key}"), if ours { registry::remove(key).at(key).map(|()| true) } else { Ok(false) });
    }
    // Backups stay for as long as a file that they belong to could not be put right.
    let backups: Vec<_> = install.edited.values().filter_map(|edited| edited.backup.as_ref()).collect();
    let saved = [home.files(), home.audit()];
    for path in install.owned.iter().filter(|path| !backups.contains(path)).chain(saved.iter().filter(|_| purge)) {
        report(path.display().to_string(), remove(path));
    }
    if !problems.is_empty() {
        return Err(Error::Leftovers(problems.join("\n")));
    }

    private::sweep(home);
    let (log, record) = (home.log(), Install::path(home));
    let endpoints = home::entries(&home.run()).into_iter().filter(|path| crate::ipc::endpoints::is_ours(path));
    for path in backups.into_iter().cloned().chain(endpoints).chain([log.with_extension("old"), log.clone(), record]) {
        remove(&path)?;
    }
    let folders = [home.run(), home.private(), home.files(), log.parent().unwrap_or(&log).to_owned(), home.0.clone()];
    for folder in folders.iter().chain(install.made.iter().rev()) {
        let _stays_if_not_empty = fs::remove_dir(folder);
    }

    let mut text =
        String::from(if install == Install::default() { "Nothing was set up." } else { "tabwire is uninstalled." });
    if !retired && install != Install::default() {
        text += " The extension is still listed in chrome://extensions, where removing it deletes its data too.";
    }
    let kept = saved.iter().filter(|folder| folder.exists()).map(|folder| folder.display().to_string());
    let kept: Vec<_> = kept.collect();
    if !kept.is_empty() {
        text += &format!(
            "\nKept your captures and records in {}; `tabwire uninstall --purge` removes them.",
            kept.join(" and ")
        );
    }
    Ok(Reply::new(text, json!({"kept": kept})))
}

fn remove(path: &Path) -> Result<bool> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => return Ok(false),
    }
    .at(path)
    .map(|()| true)
}

/// A file that nobody has changed since goes back byte for byte. Any other loses just our entries.
fn restore(file: &Path, edited: &Edited, install: &Install) -> Result<bool> {
    let (Some(current), _) = read_config(file)? else { return Ok(false) };
    let base = match &edited.backup {
        _ if home::hash(&current) != edited.written => current.clone(),
        Some(backup) => fs::read(backup).unwrap_or_else(|_| current.clone()),
        None => return remove(file),
    };
    let mut config = Config::parse(file, &base).map_err(unfit(file))?;
    let with_ours = config.text();
    for key in &edited.keys {
        let key = &key.iter().map(String::as_str).collect::<Vec<_>>()[..];
        let is_server = clients::Client::ALL.iter().any(|client| client.server_key() == key);
        if config.get(key).is_some_and(|entry| !is_server || clients::is_ours(&entry, &install.program)) {
            config.remove(key);
        }
    }
    let restored = if config.text() == with_ours { base } else { config.text().into_bytes() };
    if restored != current {
        home::replace_foreign_file(&behind_links(file), &restored)?;
    }
    Ok(restored != current)
}
