//! The providers that the user has added, and which is the default. A key leaves here only for its own server.

use crate::trial;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabwire_engine::stored::{self, Record};
use tabwire_engine::{Answered, Approval, Context, Engine, Tools};
use tabwire_models::{Fetch, Provider, own_url};
use tabwire_protocol::providers::*;
use tabwire_protocol::register::{self, Kept};
use tabwire_protocol::tools::{ProviderKind, SetProvider};
use tabwire_protocol::{Outcome, Reply, Tool, ToolError};

const MAX_PROVIDERS: usize = 50;

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    providers: Vec<(String, Provider)>,
    default: Option<String>,
}

impl Record for Saved {
    const KEPT: Kept = register::PROVIDERS;
}

impl Saved {
    async fn load(engine: &Engine) -> Result<Self, ToolError> {
        Ok(stored::load(&*engine.platform.storage).await?)
    }

    async fn change<T>(
        engine: &Engine,
        change: impl FnOnce(&mut Self) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let (done, list) = stored::change(&*engine.platform.storage, |saved: &mut Self| {
            Ok::<_, ToolError>((change(saved)?, saved.list()))
        })
        .await?;
        engine.announce(&list);
        Ok(done)
    }

    fn find(&self, id: &str) -> Result<&Provider, ToolError> {
        self.providers.iter().find(|(known, _)| known == id).map(|(_, provider)| provider).ok_or_else(|| {
            let known: Vec<_> = self.providers.iter().map(|(id, _)| id.as_str()).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            let id: String = id.chars().take(80).collect();
            ToolError::bad_arguments(format!(
                "There is no provider {id:?} in Settings, under Models. There are: {known}."
            ))
        })
    }

    /// Replaces the one with the same server, unless that would lose its key. Gives the id.
    fn put(&mut self, provider: Provider) -> Result<String, ToolError> {
        let has_key = |it: &Provider| it.endpoint.api_key().is_some();
        let is_same = |it: &Provider| {
            it.kind == provider.kind
                && it.endpoint.base_url == provider.endpoint.base_url
                && has_key(it) == has_key(&provider)
        };
        if let Some((id, known)) = self.providers.iter_mut().find(|(_, known)| is_same(known)) {
            *known = provider;
            return Ok(id.clone());
        }
        if self.providers.len() >= MAX_PROVIDERS {
            return Err(ToolError::bad_arguments(format!(
                "There are {MAX_PROVIDERS} providers already. Remove one in Settings."
            )));
        }
        let mut name = provider.kind.as_str().to_owned();
        if provider.endpoint.base_url != own_url(provider.kind) {
            name += &format!("@{}", provider.endpoint.host());
        }
        let numbered = (2..).map(|number| format!("{name}#{number}"));
        let id = [name.clone()].into_iter().chain(numbered).find(|id| self.find(id).is_err()).unwrap_or_default();
        self.providers.push((id.clone(), provider));
        // A real model takes over from the demo.
        if self.default.as_deref().is_none_or(|default| default == ProviderKind::Demo.as_str()) {
            self.default = Some(id.clone());
        }
        Ok(id)
    }

    fn drafted(&self, ProviderDraft { id, mut settings }: ProviderDraft) -> Result<Provider, ToolError> {
        if let Some(known) = id.map(|id| self.find(&id)).transpose()?.filter(|known| !known.is_demo()) {
            (settings.kind, settings.base_url) = (known.kind, Some(known.endpoint.base_url.clone()));
            settings.api_key = settings.api_key.or(known.endpoint.api_key().map(String::from));
        }
        Ok(Provider::new(settings)?)
    }

    fn list(&self) -> ProviderList {
        let info = |(id, provider): &(String, Provider)| ProviderInfo {
            id: id.clone(),
            kind: provider.kind,
            model: provider.model.clone(),
            base_url: provider.endpoint.base_url.clone(),
            has_key: provider.endpoint.api_key().is_some(),
            context_tokens: provider.context,
            stall_seconds: provider.stall_seconds,
        };
        ProviderList { providers: self.providers.iter().map(info).collect(), default: self.default.clone() }
    }
}

pub async fn default_provider(engine: &Engine) -> Result<Option<Provider>, ToolError> {
    let saved = Saved::load(engine).await?;
    Ok(saved.default.as_ref().and_then(|id| saved.find(id).ok()).cloned())
}

/// An agent's own model, or the default. A choice that has been removed is an error: its text goes to no other host.
pub async fn resolve(engine: &Engine, choice: Option<&ModelChoice>) -> Result<Provider, ToolError> {
    let Some(ModelChoice { provider, model }) = choice else {
        let none = "No model is chosen. Choose one in Settings, under Models, or call set_provider.";
        return default_provider(engine).await?.ok_or_else(|| ToolError::bad_arguments(none));
    };
    let saved = Saved::load(engine).await?;
    let provider = saved.find(provider)?;
    Ok(provider.with_model(model.as_ref().filter(|model| !model.trim().is_empty()).unwrap_or(&provider.model))?)
}

async fn set_provider(context: Context, mut args: SetProvider) -> Outcome {
    let engine = &context.engine;
    if args.base_url.is_none() && args.api_key.is_none() {
        let saved = Saved::load(engine).await?;
        let known = saved.find(args.kind.as_str()).ok().filter(|known| known.endpoint.base_url == own_url(args.kind));
        args.api_key = known.and_then(|known| known.endpoint.api_key()).map(String::from);
    }
    let provider = Provider::new(args)?;
    // The person sees where page text would go, and not the key. A yes is never remembered for the next address.
    let (model, why) = (provider.describe(), "This model may be sent the text of pages, and may cost money.");
    context.approve(Approval::new(SetProvider::SPEC.name, json!({"model": model}), why).each_time()).await?;
    let id = Saved::change(engine, |saved| {
        let id = saved.put(provider)?;
        Ok(saved.default.insert(id).clone())
    })
    .await?;
    Ok(Reply::new(format!("provider: {model}"), json!({"provider": model, "id": id})))
}

async fn save(engine: &Engine, draft: ProviderDraft) -> Result<(), ToolError> {
    Saved::change(engine, |saved| {
        let (id, provider) = (draft.id.clone(), saved.drafted(draft)?);
        match saved.providers.iter_mut().find(|(known, _)| Some(known) == id.as_ref()) {
            Some((_, known)) => *known = provider,
            None => drop(saved.put(provider)?),
        }
        Ok(())
    })
    .await
}

pub(crate) fn add_to(tools: &mut Tools) {
    tools.add(set_provider);
    tools.answer(async |engine, _: ListProviders| -> Answered<_> { Ok(Saved::load(&engine).await?.list()) });
    tools.answer(async |engine, SaveProvider { draft }| -> Answered<_> { Ok(save(&engine, draft).await?) });
    tools.answer(async |engine, RemoveProvider { id }| -> Answered<_> {
        // No other provider becomes the default unasked.
        let remove = |saved: &mut Saved| {
            saved.providers.retain(|(known, _)| *known != id);
            saved.default.take_if(|default| *default == id);
            Ok(())
        };
        Ok(Saved::change(&engine, remove).await?)
    });
    tools.answer(async |engine, SetDefaultProvider { id }| -> Answered<_> {
        let choose = |saved: &mut Saved| {
            saved.find(&id)?;
            saved.default = Some(id);
            Ok(())
        };
        Ok(Saved::change(&engine, choose).await?)
    });
    tools.answer(async |engine, _: UseDemo| -> Answered<_> {
        let demo = Provider::new(SetProvider { kind: ProviderKind::Demo, ..SetProvider::default() })?;
        let add = |saved: &mut Saved| {
            let id = saved.put(demo)?;
            saved.default.get_or_insert(id.clone());
            Ok(id)
        };
        Ok(Saved::change(&engine, add).await?)
    });
    tools.answer(async |engine, ListModels { mut draft }| -> Answered<_> {
        draft.settings.model = "any".into();
        Ok(Saved::load(&engine).await?.drafted(draft)?.models(&Fetch).await?)
    });
    tools.answer(async |engine, TestProvider { draft }| {
        let provider = Saved::load(&engine).await?.drafted(draft)?;
        trial::test(&engine, &provider).await
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, from_value};
    use wasm_bindgen_test::wasm_bindgen_test;

    fn put(saved: &mut Saved, settings: Value) -> String {
        saved.put(Provider::new(from_value(settings).unwrap()).unwrap()).unwrap()
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_key_is_neither_lost_nor_moved() {
        let (mut saved, local) = (Saved::default(), "http://localhost:8080");
        assert_eq!(put(&mut saved, json!({"kind": "demo", "model": ""})), "demo");
        let keyed = put(&mut saved, json!({"kind": "openai", "model": "a", "base_url": local, "api_key": "k"}));
        let keyless = put(&mut saved, json!({"kind": "openai", "model": "b", "base_url": local}));
        assert_eq!([&keyed, &keyless], ["openai@localhost:8080", "openai@localhost:8080#2"]);
        assert_eq!(saved.default.as_ref(), Some(&keyed));

        let settings =
            from_value(json!({"kind": "gemini", "model": "c", "base_url": "https://elsewhere.example"})).unwrap();
        let edited = saved.drafted(ProviderDraft { id: Some(keyed), settings }).unwrap();
        assert_eq!(edited.describe(), "openai c at http://localhost:8080/v1 (with a key)");
    }
}
