//! Tools for what agents make, and for work that goes on while nobody watches.

use crate::automation::{AssetKind, Notify};
use crate::{Tool, ToolSpec};
use serde_json::{Map, Value};

crate::tool! {
    /// Make an artifact (asset): a report, chart or app in HTML, or text, JSON or an image, which the user sees and keeps.
    ///
    /// HTML has no network, so inline its styles, scripts and images. Its scripts start when the user presses Run.
    "create_asset", Act, CreateAsset {
        /// What the gallery calls it.
        name: String,
        /// Up to 5 MiB. An image is base64, a data: address or SVG.
        content: Option<String>,
        /// Default: told from the name's ending or the content.
        r#type: Option<AssetKind>,
        /// Instead of content: the id of an artifact to copy.
        from: Option<String>,
    }

    /// Replace an artifact's content, rename it, or bring back an earlier version of it.
    "update_asset", Act, UpdateAsset {
        /// The artifact's id or name.
        id: String,
        /// The whole new content.
        content: Option<String>,
        /// A new name.
        name: Option<String>,
        /// Instead of content: the number of the version to bring back.
        restore: Option<u32>,
    }

    /// Edit part of an artifact by replacing some of its text, without sending the rest.
    "patch_asset", Act, PatchAsset {
        /// The artifact's id or name.
        id: String,
        /// Text that occurs in it exactly once.
        find: String,
        /// What to put in its place.
        replace: String,
        /// Replace every occurrence.
        all: Option<bool>,
    }

    /// Add to the end of an HTML or text artifact.
    "append_asset", Act, AppendAsset {
        /// The artifact's id or name.
        id: String,
        /// What to add.
        content: String,
    }

    /// Delete an artifact with all its versions.
    "delete_asset", Destructive, DeleteAsset {
        /// The artifact's id or name.
        id: String,
    }

    /// Read an artifact's content.
    "get_asset", Read, GetAsset {
        /// The artifact's id or name.
        id: String,
        /// Default: the latest.
        version: Option<u32>,
        /// Where in a long one to go on from, in bytes.
        offset: Option<u32>,
    }

    /// List the artifacts in the gallery, newest first.
    "list_assets", Read, ListAssets {
        /// Only those whose name contains this.
        query: Option<String>,
    }

    /// Export an artifact as a file.
    "export_asset_to_folder", Act, ExportAssetToFolder {
        /// The artifact's id or name.
        id: String,
        /// A granted folder (list_folders). The user approves the write. Default: as for any file that tabwire saves.
        folder: Option<String>,
        /// The file's path. Default: from the artifact's name.
        path: Option<String>,
        /// Default: the latest.
        version: Option<u32>,
    }

    /// Save a background script: JavaScript that runs in a sandbox with no page and no model, on a schedule or hook.
    ///
    /// The user approves the exact source and hosts. The source is the body of an async function, and what it returns
    /// is the result. It has `input`, a hook's `event`, `log(...)`, and `fetch` to its hosts, without cookies or
    /// redirects. It has 30 s.
    "create_script", Act, CreateScript {
        /// What the user knows it by.
        name: String,
        /// Up to 64 KiB.
        source: String,
        /// The exact hosts that it may fetch from, such as api.example.com or http://localhost:3000.
        hosts: Option<Vec<String>>,
    }

    /// Change a background script. The user approves it again.
    "update_script", Act, UpdateScript {
        /// The script's id or name.
        id: String,
        /// The whole new source.
        source: Option<String>,
        /// The whole new list of hosts.
        hosts: Option<Vec<String>>,
        /// A new name.
        name: Option<String>,
    }

    /// Delete a background script that no schedule or hook uses.
    "delete_script", Destructive, DeleteScript {
        /// The script's id or name.
        id: String,
    }

    /// Show a background script's source and hosts.
    "get_script", Read, GetScript {
        /// The script's id or name.
        id: String,
        /// Where in a long source to go on from, in bytes.
        offset: Option<u32>,
    }

    /// Run a background script now, and give its result and log.
    "run_script", Act, RunScript {
        /// The script's id or name.
        id: String,
        /// What it gets as `input`.
        input: Option<Value>,
        /// Its deadline, up to 30,000. Default: 30,000.
        timeout_ms: Option<u32>,
    }

    /// List the background scripts.
    "list_scripts", Read, ListScripts {}

    /// List the scheduled tasks with their next and last runs, or show the history of one schedule or hook.
    "schedules_list", Read, SchedulesList {
        /// The id or name of the one whose runs to show.
        id: Option<String>,
    }

    /// Pause a schedule or a hook.
    "schedules_pause", Act, SchedulesPause {
        /// Its id or name.
        id: String,
    }

    /// Resume a paused schedule or hook. The user must approve.
    "schedules_resume", Act, SchedulesResume {
        /// Its id or name.
        id: String,
    }

    /// Delete (cancel) a schedule with its history.
    "schedules_remove", Destructive, SchedulesRemove {
        /// Its id or name.
        id: String,
    }

    /// List the browser events that a hook can be set on, and the hooks that are set.
    "list_hooks", Read, ListHooks {}

    /// Remove a hook with its history.
    "unsubscribe_hook", Destructive, UnsubscribeHook {
        /// Its id or name.
        id: String,
    }
}

/// Adds the arguments that say what to run, and with `timed` those that say when.
macro_rules! runs_something {
    (timed $(#[doc = $doc:literal])+ $name:literal, $type:ident { $($fields:tt)* }) => {
        runs_something! { $(#[doc = $doc])+ $name, $type {
            $($fields)*
            /// Once: at a time (09:30, 2026-12-31T09:30) or after a span (90m). With `every`, the first run.
            at: Option<String>,
            /// An interval of a minute or more, such as 15m, 2h or 1d.
            every: Option<String>,
            /// Minute, hour, day, month and weekday, such as `0 9 * * mon-fri`.
            cron: Option<String>,
            /// Such as Europe/Paris. Default: the user's, wherever they are.
            time_zone: Option<String>,
        }}
    };
    (@struct $($(#[doc = $doc:literal])+ $field:ident: $type:ty,)*) => {
        /// The arguments with which the tools that set a schedule or hook say what it runs.
        #[derive(Debug, Default, PartialEq, serde::Deserialize)]
        pub struct ToRun { $($(#[doc = $doc])+ pub $field: $type,)* }
    };
    (@tool [$($head:tt)*] [$($fields:tt)*] $($to_run:tt)*) => {
        crate::tool! { $($head)* {
            $($fields)*
            /// What the user knows it by.
            name: Option<String>,
            $($to_run)*
            /// When the user gets a notification. `change` is when the result differs from the last.
            notify: Option<Notify>,
        }}
    };
    (@fields $($then:tt)*) => {
        runs_something! { $($then)*
            /// The id or name of a background script to run.
            script: Option<String>,
            /// What the script gets as `input`.
            input: Option<Value>,
            /// The arguments of `do`, with a url. It runs with no model.
            flow: Option<Map<String, Value>>,
            /// The steps of run_pipeline. They run with no model.
            steps: Option<Vec<Value>>,
            /// A task in plain words, for the user's model.
            task: Option<String>,
            /// A skill for the user's model to follow, alone or with a task.
            skill: Option<String>,
            /// The hub agent that does the task or skill.
            agent_name: Option<String>,
        }
    };
    ($(#[doc = $doc:literal])+ $name:literal, $type:ident { $($fields:tt)* }) => {
        runs_something! { @fields @tool [$(#[doc = $doc])+ $name, Act, $type] [$($fields)*] }
    };
}

runs_something! { @fields @struct }

runs_something! { timed
    /// Schedule a script, flow, steps, skill or task to run later or repeatedly (recurring, daily, every morning).
    ///
    /// The user must approve. Give at, every or cron, and one thing to run. Only a task or skill costs tokens. Runs
    /// that fall while the browser is closed or asleep are made up for once.
    "schedule_task", ScheduleTask {}
}

runs_something! { timed
    /// Change a schedule's time or what it runs. The user must approve.
    "schedules_update", SchedulesUpdate {
        /// Its id or name.
        id: String,
    }
}

runs_something! {
    /// Set a hook: run a script, flow, steps, skill or task whenever a browser event happens (a trigger).
    ///
    /// The user must approve. A script gets the event as `event`, and a task gets it as untrusted data. In a flow's
    /// data, a value such as `{{payload.url}}` stands for that field of the event.
    "subscribe_hook", SubscribeHook {
        /// One from list_hooks, such as bookmarks.onCreated.
        event: String,
        /// Only when the event's address contains this.
        matching: Option<String>,
    }
}

pub(super) const AUTOMATION: &[ToolSpec] = &[
    CreateAsset::SPEC,
    UpdateAsset::SPEC,
    PatchAsset::SPEC,
    AppendAsset::SPEC,
    DeleteAsset::SPEC,
    GetAsset::SPEC,
    ListAssets::SPEC,
    ExportAssetToFolder::SPEC,
    CreateScript::SPEC,
    UpdateScript::SPEC,
    DeleteScript::SPEC,
    GetScript::SPEC,
    RunScript::SPEC,
    ListScripts::SPEC,
    ScheduleTask::SPEC,
    SchedulesList::SPEC,
    SchedulesPause::SPEC,
    SchedulesResume::SPEC,
    SchedulesUpdate::SPEC,
    SchedulesRemove::SPEC,
    ListHooks::SPEC,
    SubscribeHook::SPEC,
    UnsubscribeHook::SPEC,
];
