//! Where a task is written: completions, attachments, and sending.

use super::{
    attachments::{self, attach, attach_files},
    completion::{self, COMMANDS, Completion, Subject},
    picker::{Choice, Picker, agent_choices, agent_menu, fitting},
    sites::Beside,
    state::{Draft, Hub},
};
use crate::{kit::*, route};
use leptos::{ev, html::Textarea, prelude::*, task::spawn_local};
use std::sync::Arc;
use tabwire_protocol::{
    folders::{AttachFile, FoundFiles, SearchFiles},
    hub::{SKILL_MARK, SendTask, StopRun, Thread, ThreadId},
};

#[derive(Clone, Copy)]
pub struct Composer {
    hub: Hub,
    /// Absent for a new task.
    thread: Option<ThreadId>,
    draft: Draft,
    field: NodeRef<Textarea>,
    /// Absent once the person has dismissed the completions, or left the field.
    caret: RwSignal<Option<usize>>,
    completion: Memo<Option<Completion>>,
    agent: Memo<String>,
    is_live: Memo<bool>,
    beside: Option<Beside>,
}

impl Composer {
    pub fn new(hub: Hub, thread: Option<(ThreadId, Memo<Thread>)>) -> Self {
        let (id, shown) = thread.unzip();
        let (draft, caret) = (hub.draft(id), RwSignal::new(None));
        Self {
            hub,
            thread: id,
            draft,
            field: NodeRef::new(),
            caret,
            completion: Memo::new(move |_| completion::at(&draft.text.read(), caret.get()?)),
            agent: Memo::new(move |_| shown.map_or_else(|| draft.agent.get(), |thread| thread.read().agent.clone())),
            is_live: Memo::new(move |_| shown.is_some_and(|thread| thread.read().state.is_live())),
            beside: hub.is_panel.then(|| Beside::watch(id.is_none())),
        }
    }

    pub fn view(self) -> AnyView {
        let draft = self.draft;
        let files = self.found_files();
        let picker =
            Picker::new("completions", Memo::new(move |_| self.choices(files)), move |value| self.complete(value));
        let note = live(move || self.note(picker, files));
        let menu = block("menu completions", [picker.view("Completions"), note]);
        let chips =
            block("row flow chips", [self.beside.map_or_else(nothing, Beside::chip), attachments::chips(draft)]);
        let add = file_picker("Attach files", "", Some(Icon::CLIP), Box::new(move |files| attach_files(draft, files)));
        let agents = agent_menu(self.hub, self.agent, move |id| self.choose_agent(id));
        let tools = block("row tools", [agents, add, block("grow", []), self.buttons()]);
        let dropped = move |event: ev::DragEvent| self.take_files(&event, event.data_transfer());
        let inside = all([menu, chips, self.field(picker), tools]);
        let stale = when(
            move || self.hub.lacks_agent(&self.agent.get()),
            || notice(Tone::Warn, "This agent has been deleted. Choose another."),
        );
        focus_soon(".composer textarea");
        let composer =
            view! { <div class="composer" on:dragover=|event| event.prevent_default() on:drop=dropped>{inside}</div> };
        block("stack", [fault(draft.fault), stale, composer.into_any()])
    }

    fn field(self, picker: Picker) -> AnyView {
        let follow_caret = move || {
            let start = self.field.get_untracked().and_then(|field| field.selection_start().ok().flatten());
            self.caret.set(start.map(|start| start as usize));
        };
        let typed = move |event: ev::Event| {
            self.draft.text.set(event_target_value(&event));
            picker.reset();
            follow_caret();
        };
        let keys = move |event: ev::KeyboardEvent| {
            if event.is_composing() || picker.key(&event) {
                return;
            }
            match event.key().as_str() {
                "Escape" | "ArrowLeft" | "ArrowRight" | "ArrowUp" | "ArrowDown" | "Home" | "End" => {
                    self.caret.set(None)
                }
                "Enter" if !event.shift_key() => {
                    event.prevent_default();
                    // A search for a file is no task, whatever it finds.
                    if self.completion.get_untracked().is_none_or(|asked| asked.subject != Subject::File) {
                        self.send();
                    }
                }
                _ => {}
            }
        };
        let pasted = move |event: ev::ClipboardEvent| {
            // Office programs copy a picture of the text along with it.
            let data = event.clipboard_data().filter(|data| {
                !data.types().includes(&"text/plain".into(), 0) || !data.types().includes(&"text/html".into(), 0)
            });
            self.take_files(&event, data);
        };
        let hint = move || match (self.thread, self.is_live.get()) {
            (None, _) => "Describe a task. @ for agents, / for more",
            (_, true) => "Nudge it while it works",
            (_, false) => "Reply",
        };
        // Writing the same text again would move the caret and end an IME's composing.
        Effect::new(move || {
            if let (Some(field), text) = (self.field.get(), self.draft.text.read())
                && field.value() != *text
            {
                field.set_value(&text);
            }
        });
        let dismiss = move || _ = self.caret.try_set(None);
        view! {
            <textarea
                aria-label="Task" placeholder=hint aria-autocomplete="list" aria-controls=picker.id aria-activedescendant=move || picker.marked_id()
                node_ref=self.field on:input=typed on:keydown=keys on:paste=pasted on:blur=move |_| dismiss() on:mousedown=move |_| dismiss()
            />
        }
        .into_any()
    }

    fn take_files(self, event: &web_sys::Event, data: Option<web_sys::DataTransfer>) {
        let files = files_of(data.and_then(|data| data.files()));
        if !files.is_empty() {
            event.prevent_default();
            attach_files(self.draft, files);
        }
    }

    fn buttons(self) -> AnyView {
        let stop = move || {
            button("", "Stop", move || {
                self.thread.into_iter().for_each(|thread| self.hub.act(StopRun { thread }));
                focus_soon(".composer textarea");
            })
        };
        let name = move || if self.is_live.get() { "Nudge" } else { "Send" };
        let send = view! {
            <button type="button" class="button primary square" aria-label=name title=name disabled=move || !self.can_send() on:click=move |_| self.send()>
                {icon(Icon::SEND)}
            </button>
        };
        all([when(move || self.is_live.get(), stop), send.into_any()])
    }

    /// The answer to a search, with its query.
    fn found_files(self) -> Remote<Option<(String, FoundFiles)>> {
        let query = Memo::new(move |_| {
            self.completion.get().filter(|asked| asked.subject == Subject::File).map(|asked| asked.query)
        });
        load(move || {
            let query = query.get();
            async move {
                let Some(query) = query else { return Ok::<_, String>(None) };
                Ok(Some((query.clone(), self.hub.worker.ask(SearchFiles { query }).await?)))
            }
        })
    }

    fn choices(self, files: Remote<Option<(String, FoundFiles)>>) -> Vec<Choice> {
        let Some(Completion { subject, query, .. }) = self.completion.get() else { return Vec::new() };
        match subject {
            Subject::Agent => agent_choices(self.hub, &query),
            Subject::Command => {
                let typed = COMMANDS.iter().filter(|(mark, _)| mark[1..].starts_with(&query));
                typed.map(|(mark, does)| Choice::new(mark, mark.trim(), does)).collect()
            }
            Subject::Skill => {
                let skills = self.hub.skills.get().into_iter().flatten();
                fitting(skills.map(|skill| Choice::new(&skill.id, &skill.name, &skill.description)), &query)
            }
            Subject::File => {
                let found = files.get().flatten().filter(|(answered, _)| *answered == query);
                let choice = |path: String| {
                    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
                    Choice::new(&path, name, folder)
                };
                found.into_iter().flat_map(|(_, found)| found.files).map(choice).collect()
            }
        }
    }

    /// Why a command offers little or nothing.
    fn note(self, picker: Picker, files: Remote<Option<(String, FoundFiles)>>) -> AnyView {
        let Some(asked) = self.completion.get().filter(|asked| asked.is_command) else { return nothing() };
        let is_empty = picker.choices.with(Vec::is_empty);
        let folders = Some(("settings.html#folders", "Open Folders"));
        let (words, remedy) = match (asked.subject, files.value.get()) {
            (Subject::File, Some(Err(why))) => (why, None),
            (Subject::File, Some(Ok(Some((query, found))))) if query == asked.query => match found {
                FoundFiles { folders: 0, .. } => ("No folder is granted yet.".into(), folders),
                FoundFiles { lapsed, .. } if !lapsed.is_empty() => {
                    (format!("Access has lapsed for {}.", lapsed.join(", ")), folders)
                }
                _ if is_empty => ("No file has that name.".into(), None),
                _ => return nothing(),
            },
            (Subject::File, _) => ("Searching…".into(), None),
            (Subject::Skill, _) if is_empty => ("No skill fits.".into(), Some(("settings.html#skills", "Open Skills"))),
            // With more words, it may be an id and the task.
            (Subject::Agent, _) if is_empty && !asked.query.contains(' ') => ("No agent has that name.".into(), None),
            _ => return nothing(),
        };
        let remedy = remedy.map_or_else(nothing, |(href, label)| link(href, label));
        view! { <p class="muted note" role="status" on:mousedown=|event| event.prevent_default()>{words}" "{remedy}</p> }.into_any()
    }

    fn complete(self, value: String) {
        let (Some(asked), Some(field)) = (self.completion.get_untracked(), self.field.get_untracked()) else { return };
        let written = match asked.subject {
            Subject::Command => value.clone(),
            Subject::Skill => format!("{SKILL_MARK}{value} "),
            Subject::Agent | Subject::File => String::new(),
        };
        let mut text = self.draft.text.get_untracked();
        let caret = text[..asked.range.start].encode_utf16().count() + written.encode_utf16().count();
        text.replace_range(asked.range, &written);
        field.set_value(&text);
        let _ = field.set_selection_range(caret as u32, caret as u32);
        self.draft.text.set(text);
        self.caret.set(Some(caret));
        match asked.subject {
            Subject::Agent => self.choose_agent(value),
            Subject::File => {
                attach(self.draft, async move { vec![self.hub.worker.ask(AttachFile { path: value }).await] })
            }
            Subject::Command | Subject::Skill => {}
        }
    }

    /// A thread keeps its agent, so choosing another takes the draft to a new task.
    fn choose_agent(self, id: String) {
        self.draft.fault.set(None);
        let new = self.hub.draft(None);
        if self.thread.is_some() && id != self.agent.get_untracked() {
            let (text, attachments) =
                (std::mem::take(&mut *self.draft.text.write()), std::mem::take(&mut *self.draft.attachments.write()));
            new.text.update(|kept| *kept = if kept.is_empty() { text } else { format!("{kept}\n{text}") });
            new.attachments.write().extend(attachments);
            route::go("tasks");
        }
        new.agent.set(id);
        self.field.get_untracked().iter().for_each(|field| drop(field.focus()));
    }

    fn can_send(self) -> bool {
        !self.draft.text.read().trim().is_empty() && !self.draft.is_sending.get() && self.draft.reading.get() == 0
    }

    /// The draft is emptied only once the task has been taken.
    pub fn send(self) {
        if !untrack(|| self.can_send()) {
            return;
        }
        let (Self { hub, draft, .. }, written) = (self, self.draft.text.get_untracked());
        let (mut thread, mut agent, mut text) = (self.thread, self.agent.get_untracked(), written.trim());
        if let Some((id, task)) = completion::addressed(text) {
            match untrack(|| hub.agent(&id.to_lowercase())) {
                Some(named) => (thread, agent, text) = (thread.filter(|_| named.id == agent), named.id, task),
                // In a reply, it may be someone's handle.
                None if thread.is_some() && text.starts_with('@') => {}
                None => return draft.fault.set(Some(format!("No agent is called “{id}”. Type @ to choose one."))),
            }
        }
        let sent = draft.attachments.get_untracked();
        let tab = self.beside.and_then(Beside::attachment);
        let attachments = sent.iter().map(|each| (**each).clone()).chain(tab).collect();
        let task = SendTask { thread, agent: thread.is_none().then_some(agent), text: text.into(), attachments };
        draft.fault.set(None);
        draft.is_sending.set(true);
        spawn_local(async move {
            let answer = hub.worker.ask(task).await;
            if draft.is_sending.try_set(false).is_some() {
                return;
            }
            let thread = match answer {
                Ok(thread) => thread.id,
                Err(why) => return draft.fault.set(Some(why)),
            };
            // What was typed meanwhile is the start of the next message.
            let more = draft.text.get_untracked();
            draft.text.set(more.strip_prefix(&written).unwrap_or(&more).into());
            draft.attachments.write().retain(|each| !sent.iter().any(|sent| Arc::ptr_eq(sent, each)));
            if !self.caret.is_disposed() {
                self.beside.into_iter().for_each(Beside::sent);
                route::go(&format!("tasks/{thread}"));
                reveal(".log > :last-child", "end");
            }
        });
    }
}
