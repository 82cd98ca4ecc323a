//! Settings: the providers of language models.

use crate::{kit::*, words, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::providers::*;
use tabwire_protocol::tools::{ProviderKind, SetProvider};
use tabwire_protocol::usage::{ListedModel, grouped};

/// Below this, an agent's instructions and one page hardly fit.
const SMALL_CONTEXT: u32 = 16_000;
const COMPATIBLE: &str = "compatible";
/// Each choice of the form, its name, and the API that it speaks.
const CHOICES: [(&str, &str, ProviderKind); 6] = [
    ("openai", "OpenAI", ProviderKind::OpenAi),
    ("anthropic", "Anthropic", ProviderKind::Anthropic),
    ("gemini", "Gemini", ProviderKind::Gemini),
    ("deepseek", "DeepSeek", ProviderKind::DeepSeek),
    ("ollama", "Ollama", ProviderKind::Ollama),
    (COMPATIBLE, "Any OpenAI-compatible address", ProviderKind::OpenAi),
];

pub fn providers(worker: Worker) -> AnyView {
    let list = load(move || {
        worker.connections.track();
        worker.ask(ListProviders {})
    });
    worker.on(move |news: ProviderList| list.value.set(Some(Ok(news))));
    let (open, edited, change) = (RwSignal::new(false), StoredValue::new(None), Attempt::default());
    let edit = move |provider: Option<ProviderInfo>| {
        edited.set_value(provider);
        open.set(true);
    };
    let rows = list.view(move |ProviderList { providers, default }| {
        if providers.is_empty() {
            return empty("No model yet", "Add a provider with your own key, or a model that runs on this machine.");
        }
        let none =
            default.is_none().then(|| block("", [notice(Tone::Warn, "None is the default, so tasks cannot start.")]));
        let rows = providers.into_iter().map(|it| row(worker, default.as_ref() == Some(&it.id), it, change, edit));
        all(rows.chain(none))
    });
    let lacks_demo =
        move || list.get().is_some_and(|list| list.providers.iter().all(|it| it.kind != ProviderKind::Demo));
    let demo = when(lacks_demo, move || {
        button("", "Add the scripted demo", move || change.run("", worker.ask(UseDemo {}), drop))
    });
    let buttons = block("row flow", [button("primary", "Add a provider", move || edit(None)), demo]);
    let editor = dialog("Provider", open, move || editor(worker, edited.get_value(), open));
    all([rows, block("stack", [buttons, change.view(), editor])])
}

fn title(provider: &ProviderInfo) -> &'static str {
    match provider.kind {
        ProviderKind::OpenAi if provider.id.contains('@') => "OpenAI-compatible",
        kind => CHOICES.iter().find(|choice| choice.2 == kind).map_or("Scripted demo", |choice| choice.1),
    }
}

fn row(
    worker: Worker,
    is_default: bool,
    provider: ProviderInfo,
    change: Attempt,
    edit: impl Fn(Option<ProviderInfo>) + 'static,
) -> AnyView {
    let (is_demo, id) = (provider.kind == ProviderKind::Demo, StoredValue::new(provider.id.clone()));
    let about = if is_demo {
        "Not a language model: a script that can only use the demo shop. It needs no key and sends nothing.".into()
    } else {
        let key = if provider.has_key { "key saved" } else { "no key" };
        format!("{} · {} · {key}", provider.model, words::site(&provider.base_url))
    };
    let mark = if is_default { pill(Tone::Good, "Default") } else { nothing() };
    let name = block("row", [text_in("h3", "", title(&provider)), mark]);
    let choose = move || change.run("", worker.ask(SetDefaultProvider { id: id.get_value() }), drop);
    let remove = move || change.run("", worker.ask(RemoveProvider { id: id.get_value() }), drop);
    let question = "Its key is forgotten. Agents that use it cannot run until you give them another.";
    let buttons = [
        (!is_default).then(|| button_for("quiet", "Make default", &provider.id, choose)),
        (!is_demo).then(|| button_for("quiet", "Edit", &id.get_value(), move || edit(Some(provider.clone())))),
        Some(confirm("Remove", &id.get_value(), if is_demo { "You can add it again." } else { question }, remove)),
    ];
    let sign = emblem(
        if is_default { Tone::Good } else { Tone::Neutral },
        icon(if is_demo { Icon::LIST } else { Icon::SPARK }),
    );
    let words = block("grow wrap", [name, text("muted small", &about)]);
    block("row flow entry", [sign, words, block("row", buttons.into_iter().flatten())])
}

#[derive(Clone, Copy, Default)]
struct Fields {
    id: StoredValue<Option<String>>,
    choice: RwSignal<String>,
    address: RwSignal<String>,
    key: RwSignal<String>,
    model: RwSignal<String>,
    context: RwSignal<String>,
    stall: RwSignal<String>,
}

impl Fields {
    fn draft(self) -> Result<ProviderDraft, String> {
        let given = |field: RwSignal<String>| Some(field.get_untracked().trim().to_owned()).filter(|it| !it.is_empty());
        let number = |field, name: &str| {
            let whole = given(field).map(|text| text.parse().map_err(|_| format!("{name} must be a whole number.")));
            whole.transpose()
        };
        let choice = self.choice.get_untracked();
        if choice == COMPATIBLE && given(self.address).is_none() {
            return Err("Give the server's address, such as http://localhost:8080/v1.".into());
        }
        let settings = SetProvider {
            kind: CHOICES.iter().find(|it| it.0 == choice).map(|it| it.2).unwrap_or_default(),
            model: self.model.get_untracked(),
            base_url: given(self.address),
            api_key: given(self.key),
            context_tokens: number(self.context, "The context size")?,
            stall_seconds: number(self.stall, "The longest silence")?,
        };
        Ok(ProviderDraft { id: self.id.get_value(), settings })
    }
}

/// The worker names the arguments of `set_provider`, and the form has its own names for them.
fn in_form_words(why: String) -> String {
    let names = [
        ("api_key", "API key"),
        ("a base_url", "an address"),
        ("base_url", "address"),
        ("context_tokens", "context size"),
        ("stall_seconds", "longest silence"),
    ];
    names.into_iter().fold(why, |why, (argument, name)| why.replace(argument, name))
}

fn editor(worker: Worker, known: Option<ProviderInfo>, open: RwSignal<bool>) -> AnyView {
    let (fields, attempt) = (Fields::default(), Attempt::default());
    let (models, tested) = (RwSignal::new(None::<Vec<ListedModel>>), RwSignal::new(None::<Tested>));
    let number = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
    fields.choice.set(known.as_ref().map_or("openai", |known| known.kind.as_str()).into());
    let server = match &known {
        Some(known) => {
            fields.id.set_value(Some(known.id.clone()));
            fields.model.set(known.model.clone());
            fields.context.set(number(known.context_tokens));
            fields.stall.set(number(known.stall_seconds));
            facts(vec![("Provider", plain(title(known))), ("Address", plain(&known.base_url))])
        }
        None => server_fields(fields),
    };
    // What was typed for one provider must not be sent to the next.
    let forget = move |_: &String, _: Option<&String>, _| {
        [fields.key, fields.address, fields.model].iter().for_each(|field| field.set(String::new()));
        models.set(None);
    };
    Effect::watch(move || fields.choice.get(), forget, false);
    let chosen = move |model: &String, _: Option<&String>, _| {
        let listed = models.get_untracked().unwrap_or_default().into_iter().find(|it| it.id == *model);
        fields.context.set(number(listed.and_then(|it| it.context_tokens)));
        tested.set(None);
    };
    Effect::watch(move || fields.model.get(), chosen, false);

    let list = move || {
        let listing = async move { worker.ask(ListModels { draft: fields.draft()? }).await.map_err(in_form_words) };
        attempt.run("Asking for the models…", listing, move |listed| models.set(Some(listed)));
    };
    let test = move || {
        tested.set(None);
        let testing = async move { worker.ask(TestProvider { draft: fields.draft()? }).await.map_err(in_form_words) };
        attempt.run("Testing…", testing, move |done: Tested| {
            if done.context_tokens.is_some() {
                fields.context.set(number(done.context_tokens));
            }
            tested.set(Some(done));
        });
    };
    let save = move || {
        let saving = async move { worker.ask(SaveProvider { draft: fields.draft()? }).await.map_err(in_form_words) };
        attempt.run("Saving…", saving, move |()| open.set(false));
    };
    let key_hint = match known.is_some_and(|known| known.has_key) {
        true => "A key is saved. Leave this empty to keep it.",
        false => "It is sent only to this provider, and never shown again or exported. A local server may need none.",
    };
    let picker = live(move || match models.get() {
        None => nothing(),
        Some(models) if models.is_empty() => text("muted", "The server lists no models."),
        Some(models) => {
            let first = (String::new(), format!("Choose from {}", words::count(models.len(), "model")));
            let options = [first].into_iter().chain(models.into_iter().map(|it| (it.id.clone(), it.id)));
            select("Available models", "", options.collect(), fields.model)
        }
    });
    let more = [
        field_of("number", "Context size", "In tokens. Longer threads are compacted.", fields.context),
        field_of("number", "Longest silence", "In seconds, before an answer counts as stalled.", fields.stall),
    ];
    form(
        [
            server,
            field_of("password", "API key", key_hint, fields.key),
            block("row foot", [field("Model", "", fields.model), button("", "List models", list)]),
            picker,
            element("details", "more", [text_in("summary", "muted", "More"), block("columns", more)]),
            attempt.view(),
            live(move || tested.get().map_or_else(nothing, verdict)),
            block("row end", [button("", "Test connection", test), submit("Save")]),
        ],
        save,
    )
}

fn server_fields(fields: Fields) -> AnyView {
    let choices = CHOICES.iter().map(|(value, name, _)| (value.to_string(), name.to_string())).collect();
    let address = live(move || {
        let hint = match fields.choice.get().as_str() {
            COMPATIBLE => "With its version, such as http://localhost:8080/v1 for llama.cpp.",
            "ollama" => "Leave it empty for this machine. Start Ollama with OLLAMA_ORIGINS=chrome-extension://*",
            _ => "Leave it empty for the provider's own.",
        };
        field_of("url", "Address", hint, fields.address)
    });
    all([select("Provider", "", choices, fields.choice), address])
}

fn verdict(tested: Tested) -> AnyView {
    let small = tested.context_tokens.filter(|tokens| *tokens < SMALL_CONTEXT).map(|tokens| {
        let raise = "Raise it at the server: OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama.cpp.";
        format!("It reads only {} tokens at once, which is too few for most pages. {raise}", grouped(tokens.into()))
    });
    let doubts = [
        (!tested.calls_tools)
            .then(|| "It did not call the tool that it was asked to, so it may be unable to act.".into()),
        (!tested.reports_usage).then(|| "It reports no usage, so its cost will be unknown.".into()),
        small,
    ];
    let doubts: Vec<_> = doubts.iter().flatten().map(|doubt| text("", doubt)).collect();
    let head = format!("Connected. It answered in {:.2} s.", f64::from(tested.took_ms) / 1000.0);
    let content = notice(
        if doubts.is_empty() { Tone::Good } else { Tone::Warn },
        all([text_in("strong", "", &head), all(doubts)]),
    );
    view! { <div role="status">{content}</div> }.into_any()
}
