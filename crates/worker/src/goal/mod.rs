//! The handlers of `do`, its flows and its models.

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use tabwire_engine::{Approval, Context, Tools, platform::Area};
use tabwire_goal::{Library, ModelSettings, Store, Surroundings, count};
use tabwire_models::{Answer, ClaudeCode, Decider, Fetch, ModelError, Question};
use tabwire_protocol::link::{Errand, File};
use tabwire_protocol::tools::{Do, ExportFlows, ForgetFlows, GetDecider, ImportFlows, ListFlows, SetDecider};
use tabwire_protocol::{ErrorCode, Outcome, Reply, ToolError};
use tabwire_providers::{Spender, default_provider, metered};

pub fn add_to(tools: &mut Tools) {
    tools.add(carry_out);
    tools.add(async |context, args: ListFlows| Library(&Worker(context)).list(args.site.as_deref()).await);
    tools.add(async |context, args: ForgetFlows| Library(&Worker(context)).forget(&args.site, args.id).await);
    tools.add(export_flows);
    tools.add(import_flows);
    tools.add(get_decider);
    tools.add(set_decider);
}

async fn carry_out(context: Context, args: Do) -> Outcome {
    // A look would fall back on the user's active tab, and the run would then act there.
    if args.url.is_none() && args.tab_id.is_none() && context.current_tab().is_none() {
        return Err(ToolError::new(ErrorCode::NoTab, "You have no tab yet. Give `url`, or the `tab_id` to work in."));
    }
    // Within a hub run, the decider's calls count towards that run's limit.
    let by = tabwire_hub::spender_of(&context).unwrap_or_else(|| Spender {
        run: context.engine.platform.runtime.random_id(),
        thread: String::new(),
        agent: context.agent.to_string(),
    });
    tabwire_goal::carry_out(args, &context, &Job { worker: Worker(context.clone()), by }).await
}

async fn export_flows(context: Context, args: ExportFlows) -> Outcome {
    let worker = Worker(context);
    let (file, flows) = Library(&worker).export(args.site.as_deref()).await?;
    let write =
        Errand::WriteFile { path: args.path, name: "flows.json".into(), data_base64: BASE64_STANDARD.encode(file) };
    let path = worker.0.errand(write).await?;
    Ok(Reply::new(format!("exported {} to {path}", count(flows, "flow")), json!({"exported": flows, "path": path})))
}

async fn import_flows(context: Context, args: ImportFlows) -> Outcome {
    let files = context.errand(Errand::ReadFiles { paths: vec![args.path] }).await?;
    let file = serde_json::from_value::<[File; 1]>(files)
        .ok()
        .and_then(|[file]| BASE64_STANDARD.decode(file.data_base64).ok());
    let file = file.ok_or_else(|| ToolError::bad_arguments("`path` must name one file."))?;
    Library(&Worker(context)).import(&file).await
}

async fn get_decider(context: Context, _: GetDecider) -> Outcome {
    let provider = default_provider(&context.engine).await?;
    Ok(ModelSettings::load(&Worker(context)).await?.describe(provider.as_ref()))
}

async fn set_decider(context: Context, args: SetDecider) -> Outcome {
    let (decider, provider) = (Decider::new(args)?, default_provider(&context.engine).await?);
    if let Some(decider) = &decider {
        // The person sees where page text would go, and not the key. A yes is never remembered for the next address.
        let shown = json!({"model": decider.describe(provider.as_ref())?});
        let why = "This model will be sent the text of the pages that agents work on.";
        context.approve(Approval::new("set_decider", shown, why).each_time()).await?;
    }
    let worker = Worker(context);
    let mut settings = ModelSettings::load(&worker).await?;
    settings.decider = decider;
    settings.save(&worker).await?;
    Ok(settings.describe(provider.as_ref()))
}

struct Worker(Context);

#[async_trait(?Send)]
impl Store for Worker {
    async fn get(&self, key: &str) -> Result<Option<Value>, String> {
        self.0.engine.platform.storage.get(Area::Local, key).await.map_err(|error| error.to_string())
    }

    async fn set(&self, key: &str, value: Option<Value>) -> Result<(), String> {
        let storage = &self.0.engine.platform.storage;
        let done = match value {
            Some(value) => storage.set(Area::Local, key, value).await,
            None => storage.remove(Area::Local, key).await,
        };
        done.map_err(|error| error.to_string())
    }
}

/// One call of `do`, and whom its decider's calls are charged to.
struct Job {
    worker: Worker,
    by: Spender,
}

#[async_trait(?Send)]
impl Surroundings for Job {
    fn store(&self) -> &dyn Store {
        &self.worker
    }

    async fn sleep(&self, ms: u32) {
        self.worker.0.engine.platform.runtime.sleep(ms.into()).await;
    }

    async fn has_decider(&self) -> bool {
        !tabwire_automation::is_run(&self.worker.0.agent)
            && ModelSettings::load(&self.worker).await.is_ok_and(|settings| settings.decider.is_some())
    }

    async fn decide(&self, question: &Question) -> Result<Answer, ModelError> {
        let (worker, engine) = (&self.worker, &self.worker.0.engine);
        let settings = ModelSettings::load(worker).await.map_err(|error| ModelError::Settings(error.message))?;
        let decider = settings.decider.ok_or_else(|| ModelError::Settings("it has been turned off".into()))?;
        let provider = default_provider(engine).await.map_err(|error| ModelError::Settings(error.message))?;
        let billed_as = decider.billed_as(provider.as_ref())?;
        metered(engine, self.by.clone(), billed_as, async |usage| {
            decider.decide(question, provider.as_ref(), &Fetch, worker, usage).await
        })
        .await
    }
}

#[async_trait(?Send)]
impl ClaudeCode for Worker {
    async fn ask(&self, model: &str, system: &str, prompt: &str) -> Result<String, String> {
        let errand = Errand::AskClaude { model: model.into(), system: system.into(), prompt: prompt.into() };
        let answer = self.0.errand(errand).await.map_err(|error| error.message)?;
        Ok(answer.as_str().unwrap_or_default().to_owned())
    }
}
