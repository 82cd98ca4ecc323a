//! Finds the connected browsers, and chooses the one that a call goes to.

use super::connection::Connection;
use crate::{
    error::{Error, Result},
    home::Home,
    ipc::endpoints::{self, GRACE},
    private, process,
    wire::Greeting,
};
use serde_json::{Value, json};
use std::{
    path::Path,
    time::{Duration, Instant},
};
use tabwire_protocol::link::Consent;

/// A private browser is known to be running, so its host is waited for longer than `GRACE`.
const PRIVATE_GRACE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct Browser {
    pub greeting: Greeting,
    pub private: Option<private::Record>,
}

impl Browser {
    pub fn name(&self) -> &str {
        &self.greeting.hello.name
    }

    /// Tells apart two browsers of one name.
    pub fn id(&self) -> String {
        crate::home::short_hash(self.greeting.hello.profile_id.as_bytes())
    }

    fn answers_to(&self, name: &str) -> bool {
        let names = [Some(self.name().to_owned()), self.greeting.hello.email.clone(), Some(self.id())];
        names.into_iter().flatten().any(|known| known.to_lowercase() == name.trim().to_lowercase())
    }

    pub fn label(&self) -> String {
        let email = self.greeting.hello.email.as_ref().map(|email| format!("{email}, ")).unwrap_or_default();
        format!("{:?} ({email}id {})", self.name(), self.id())
    }

    pub fn line(&self) -> String {
        let state = match self.greeting.hello.consent {
            Consent::Given => "ready",
            Consent::Paused => "paused: resume it in the tabwire popup",
            Consent::Withheld => "not approved yet: approve it in the tabwire popup",
        };
        format!("{}{}: {state}", self.label(), if self.private.is_some() { ", private" } else { "" })
    }

    pub fn json(&self) -> Value {
        let Greeting { hello, host_pid, version, extension_id, .. } = &self.greeting;
        json!({
            "name": hello.name, "id": self.id(), "email": hello.email, "host_pid": host_pid, "consent": hello.consent,
            "private": self.private.is_some(), "user_scripts": hello.user_scripts, "extension_id": extension_id,
            "extension_version": hello.version, "host_version": version,
        })
    }
}

#[derive(Debug, Clone)]
pub enum Wanted {
    /// The agent's own private browser, else the user's only browser, else the only one of all.
    Default,
    /// By name, email or id.
    Named(String),
    /// The one used before. An agent is never moved to another of the user's profiles behind its back.
    Same(Box<Browser>),
    /// The private browser with this id.
    Private(String),
}

#[derive(Default)]
pub struct Survey {
    pub connected: Vec<(Browser, Connection)>,
    /// Private browsers that are running, whether or not their host is.
    private: Vec<private::Record>,
    /// One of the user's browsers lost its host a moment ago.
    returning: bool,
}

pub async fn survey(home: &Home) -> Survey {
    let mut survey = Survey::default();
    survey.visit(&home.run(), None).await;
    let ids = survey.connected.iter().map(|(browser, _)| browser.greeting.hello.profile_id.as_str());
    survey.returning = endpoints::expected_back(&home.run(), ids);
    for (folder, record) in private::running(home) {
        survey.visit(&folder.run(), Some(&record)).await;
        survey.private.push(record);
    }
    survey
}

impl Survey {
    async fn visit(&mut self, run: &Path, private: Option<&private::Record>) {
        for endpoint in endpoints::list(run) {
            if let Some((greeting, connection)) = Connection::open(&endpoint).await {
                self.connected.push((Browser { greeting, private: private.cloned() }, connection));
            }
        }
    }

    pub fn browsers(&self) -> impl Iterator<Item = &Browser> {
        self.connected.iter().map(|(browser, _)| browser)
    }

    fn those(&self, fits: impl Fn(&Browser) -> bool) -> Vec<usize> {
        self.browsers().enumerate().filter(|(_, browser)| fits(browser)).map(|(index, _)| index).collect()
    }

    fn labels(&self, indexes: &[usize]) -> String {
        indexes.iter().map(|&index| self.connected[index].0.label()).collect::<Vec<_>>().join(", ")
    }

    /// The browsers that fit, and the name of the one that is missed if none does.
    fn fitting(&self, wanted: &Wanted, agent: &str) -> (Vec<usize>, Option<String>) {
        let private = |id: &str| self.those(|browser| browser.private.as_ref().is_some_and(|record| record.id == id));
        let own = self.private.iter().find(|record| record.owner == agent);
        match (wanted, own) {
            (Wanted::Named(name), _) => (self.those(|browser| browser.answers_to(name)), Some(name.clone())),
            (Wanted::Private(id), _) => (private(id), Some(id.clone())),
            (Wanted::Default, Some(own)) => (private(&own.id), Some(own.name.clone())),
            (Wanted::Default, None) => match self.those(|browser| browser.private.is_none()) {
                users if users.is_empty() => (self.those(|_| true), None),
                users => (users, None),
            },
            (Wanted::Same(last), _) => {
                // A private browser that its owner has launched again is a new profile, but the same browser.
                let same = |browser: &Browser| match (&browser.private, &last.private) {
                    (Some(now), Some(before)) => now.owner == before.owner,
                    _ => browser.id() == last.id(),
                };
                (self.those(same), Some(last.name().to_owned()))
            }
        }
    }
}

/// Connects to the wanted browser, waiting a moment if its host may be about to come back.
pub async fn choose(home: &Home, wanted: &Wanted, agent: &str) -> Result<(Browser, Connection)> {
    let began = Instant::now();
    loop {
        let mut survey = survey(home).await;
        let (fitting, missed) = survey.fitting(wanted, agent);
        if missed.is_none() && home.launch_marker(agent).exists() {
            return Err(Error::PrivateEnded);
        }
        let private_connected = survey.browsers().filter(|browser| browser.private.is_some()).count();
        let patience = match (fitting.len(), &missed) {
            (0, _) if private_connected < survey.private.len() && !matches!(wanted, Wanted::Named(_)) => PRIVATE_GRACE,
            (0, _) if private_connected < survey.private.len() => GRACE,
            // While one of the user's browsers is away, another must not pass for the only one.
            (0, _) | (1, None) if survey.returning => GRACE,
            _ => Duration::ZERO,
        };
        if began.elapsed() < patience {
            tokio::time::sleep(process::POLL).await;
            continue;
        }
        return match (&fitting[..], missed) {
            (&[index], _) => Ok(survey.connected.swap_remove(index)),
            ([], Some(wanted)) if !survey.connected.is_empty() => {
                let connected = survey.labels(&survey.those(|_| true));
                let others = format!("Or choose another, with `--profile` or the tool use_profile: {connected}.");
                Err(Error::NotConnected { wanted, others })
            }
            ([], _) => Err(Error::NoBrowser),
            (several, _) => Err(Error::Ambiguous(survey.labels(several))),
        };
    }
}
