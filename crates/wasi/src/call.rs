//! One call, from its arguments to its reply.

use crate::{
    disk::{Disk, FileId, LONGEST_PATH},
    error::{Error, Result},
    guest::{self, Ended},
    js, memory_cap,
    reply::{DATA_BYTES, Output, pointed_to, reply},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use js_sys::WebAssembly::Module;
use serde::Deserialize;
use serde_json::{Value, json};
use tabwire_page::text;
use tabwire_protocol::{
    Reply, Tool, ToolError,
    toolbox::{Order, PART_BYTES, Step},
    tools::{self, ListWasm, RunProgram, RunWasm, TABLE_TOOLS, ToolboxFiles},
};
use tabwire_web::Line;
use wasm_bindgen::JsCast;

const USUAL_MS: u32 = 30_000;
const LONGEST_MS: u32 = 180_000;
const TABLE_MS: u32 = 60_000;
const USERS_MS: u32 = 15_000;
/// A table tool finds its second table in the one, and leaves its rows in the other.
const OTHER_TABLE: &str = ".call/other";
const TABLE_RESULT: &str = ".call/result";

pub fn tell(line: &Line, step: &Step) {
    line.send(&serde_json::to_string(step).unwrap_or_default());
}

async fn ask(line: &Line, step: Step) -> Result<Value, ToolError> {
    tell(line, &step);
    serde_json::from_str(&line.next().await).expect("a step is answered with a result")
}

pub async fn carry_out(line: &Line, Order { agent, tool, mut args }: Order) -> Result<Reply> {
    if tool == ListWasm::SPEC.name {
        return list_wasm(&agent).await;
    }
    // The arguments that all the tools share are among a program's.
    let given =
        RunProgram::deserialize(&args).map_err(|why| ToolError::bad_arguments(text::clip(&format!("{why}."), 200)))?;
    let (module, disk) = futures::join!(compile(&tool, &args, &agent), Disk::of(&agent));
    let (module, mut call) = (module?, Call { line, disk: disk? });
    let stdin = call.gather(&given, &args).await?;
    let Some(module) = module else { return call.manage(&given, stdin, &args["remove"]).await };

    let is_table = TABLE_TOOLS.iter().any(|spec| spec.name == tool);
    let mut words = given.args.clone().unwrap_or_default();
    if words.iter().any(|word| word.contains('\0')) {
        return Err(Error::NulInArgument);
    }
    if is_table {
        call.stage_tables(&mut args).await?;
        words = vec![args.to_string()];
    }
    let (ms, first_words) = match args["name"].as_str() {
        Some(name) => (USERS_MS, vec![name.to_owned()]),
        None => (
            given.timeout_ms.unwrap_or(if is_table { TABLE_MS } else { USUAL_MS }).min(LONGEST_MS),
            vec!["toolbox".into(), tool.clone()],
        ),
    };
    tell(line, &Step::Running { ms });
    let ended = guest::run(&module, [first_words, words].concat(), stdin, &mut call.disk).await?;
    tell(line, &Step::Ran);
    if is_table {
        return call.finish_table(&given, ended).await;
    }
    let mut reply = call.finish(&given, &ended).await?;
    if tool.starts_with("hash_") && ended.exit_code == 0 {
        reply.data["hash"] = reply.data["stdout"].as_str().map(str::trim_end).into();
    }
    Ok(reply)
}

async fn compile(tool: &str, args: &Value, agent: &str) -> Result<Option<Module>> {
    let response = if tool == RunWasm::SPEC.name {
        let wanted = args["name"].as_str().unwrap_or_default();
        let found = tabwire_shelf::list()
            .await?
            .into_iter()
            .find(|module| [&module.name, &module.digest].contains(&&wanted.into()));
        let module = found.ok_or_else(|| Error::NoModule(text::clip(wanted, 80)))?;
        if !module.allows(agent) {
            return Err(Error::NotAllowed { agent: agent.into(), module: module.name });
        }
        memory_cap::with_cap(&module.content().await?).await?.into()
    } else if tool == ToolboxFiles::SPEC.name {
        return Ok(None);
    } else {
        js::fetch(&format!("/toolbox/{}.wasm", tools::module_of(tool).ok_or(Error::NotBuilt)?))
            .await
            .or(Err(Error::NotBuilt))?
    };
    Ok(Some(js::compile(&response).await.map_err(guest::not_command)?.unchecked_into()))
}

async fn list_wasm(agent: &str) -> Result<Reply> {
    let (mut lines, mut files) = (Vec::new(), Vec::new());
    for module in tabwire_shelf::list().await? {
        let is_allowed = module.allows(agent);
        let verdict = if is_allowed { "allowed".into() } else { format!("not allowed for {}", text::quote(agent, 80)) };
        lines.push(format!("wasm {} {}: {verdict}", module.name, text::quote(&module.description, 1000)));
        files.push(json!({"name": module.name, "description": module.description, "digest": module.digest, "bytes": module.bytes, "allowed": is_allowed}));
    }
    let none = "The user has added no wasm file. They can, in tabwire's settings under Wasm tools.";
    Ok(Reply::new(if lines.is_empty() { none.into() } else { lines.join("\n") }, json!({"files": files})))
}

struct Call<'a> {
    line: &'a Line,
    disk: Disk,
}

impl Call<'_> {
    async fn file_of(&mut self, bytes: &[u8]) -> Result<FileId> {
        let id = self.disk.make();
        self.disk.append(id, bytes).await.map(|()| id)
    }

    async fn file_of_text(&mut self, text: &str) -> Result<FileId> {
        match pointed_to(text) {
            Some(name) => self.disk.find(&name),
            None => self.file_of(text.as_bytes()).await,
        }
    }

    /// Text as it is, and anything else as JSON.
    async fn file_of_value(&mut self, value: &Value) -> Result<FileId> {
        match value.as_str() {
            Some(text) => self.file_of_text(text).await,
            None => self.file_of(value.to_string().as_bytes()).await,
        }
    }

    /// A command's result stands for its output, unless it has rows, which keep their types.
    async fn file_of_table(&mut self, table: &Value) -> Result<FileId> {
        self.file_of_value(table.get("stdout").filter(|_| table.get("rows").is_none()).unwrap_or(table)).await
    }

    /// Puts the files that came with the call into the folder, and gives its input.
    async fn gather(&mut self, given: &RunProgram, args: &Value) -> Result<FileId> {
        if let Some(path) = given.save.as_ref().filter(|path| path.len() > LONGEST_PATH) {
            return Err(Error::BadName(text::clip(path, 100)));
        }
        let ways = ["stdin", "data", "value", "table", "input"];
        if ways.iter().filter(|way| args.get(way).is_some()).count() > 1 {
            return Err(Error::SeveralInputs);
        }
        for path in given.load.iter().flatten() {
            let id = self.disk.make();
            self.disk.give(id, path)?;
            loop {
                let part = ask(self.line, Step::Read { path: path.clone(), offset: self.disk.files[id].bytes }).await?;
                let bytes = BASE64_STANDARD.decode(part.as_str().unwrap_or_default()).or(Err(Error::NotBase64))?;
                self.disk.append(id, &bytes).await?;
                if bytes.len() < PART_BYTES {
                    break;
                }
            }
        }
        for (name, text) in given.texts.iter().flatten() {
            let (from, id) = (self.file_of_value(text).await?, self.disk.make());
            self.copy(from, id).await?;
            self.disk.give(id, name)?;
        }
        match (&given.input, &given.data, &given.value, args.get("table")) {
            (Some(name), ..) => self.disk.find(name),
            (_, Some(data), ..) => self.file_of(&BASE64_STANDARD.decode(data.trim()).or(Err(Error::NotBase64))?).await,
            (.., Some(value), _) => self.file_of(value.to_string().as_bytes()).await,
            (.., Some(table)) => self.file_of_table(table).await,
            _ => self.file_of_text(given.stdin.as_deref().unwrap_or_default()).await,
        }
    }

    /// Two names never share a file, so that writing to one leaves the other as it was.
    async fn copy(&mut self, from: FileId, to: FileId) -> Result<()> {
        while self.disk.files[to].bytes < self.disk.files[from].bytes {
            let part = self.disk.bytes(from, self.disk.files[to].bytes, PART_BYTES).await?;
            self.disk.append(to, &part).await?;
        }
        Ok(())
    }

    /// Leaves the options that the table tool itself reads.
    async fn stage_tables(&mut self, args: &mut Value) -> Result<()> {
        let mut take = |name: &str| args.as_object_mut().and_then(|all| all.remove(name));
        take("table");
        let other = match (take("other"), take("other_input")) {
            (Some(_), Some(_)) => return Err(Error::SeveralInputs),
            (Some(table), _) => self.file_of_table(&table).await?,
            (_, Some(name)) => self.disk.find(name.as_str().unwrap_or_default())?,
            _ => self.disk.make(),
        };
        self.disk.names.insert(OTHER_TABLE.into(), other);
        Ok(())
    }

    async fn finish_table(&mut self, given: &RunProgram, ended: Ended) -> Result<Reply> {
        if ended.exit_code != 0 {
            return Err(Error::Table(text::defang(&text::clip(&ended.stderr, 3000))));
        }
        let result = self.disk.bytes(self.disk.find(TABLE_RESULT)?, 0, usize::MAX).await?;
        let result: serde_json::Map<_, _> = serde_json::from_slice(&result).unwrap_or_default();
        let mut reply = self.finish(given, &ended).await?;
        let rows = result.get("row_count").and_then(Value::as_u64).unwrap_or(0);
        reply.text = format!("{}\n{}", text::count(rows as usize, "row"), reply.text);
        result.into_iter().for_each(|(key, value)| reply.data[key] = value);
        Ok(reply)
    }

    /// Keeps what the command wrote, and its output if that is wanted or too long to show.
    async fn finish(&mut self, given: &RunProgram, ended: &Ended) -> Result<Reply> {
        let id = ended.stdout;
        let output = Output { start: self.disk.bytes(id, 0, DATA_BYTES).await?, bytes: self.disk.files[id].bytes };
        // What a failed command printed must not take the place of a good file.
        let has_failed = ended.exit_code != 0 && !ended.stderr.is_empty();
        let [name, save] = [&given.output, &given.save].map(|wanted| wanted.as_ref().filter(|_| !has_failed));
        let known = self.disk.names.iter().find(|(_, named)| **named == id).map(|(name, _)| name.clone());
        let file = match name {
            Some(name) => Some(self.disk.give(id, name)?),
            None if save.is_none() && output.can_be_shown() => None,
            None if known.is_some() => known,
            None => {
                let name = self.disk.give(id, &format!("result-{}", &js::random_id()[..8]))?;
                self.disk.files[id].is_result = true;
                Some(name)
            }
        };
        self.disk.commit().await?;
        let mut reply = reply(ended, &output, file.as_deref(), name.or(save).is_some());
        if let (Some(path), Some(file)) = (save, file) {
            reply.data["path"] =
                self.save(id, path).await?.map_err(|why| Error::NotSaved { why: Box::new(why), file })?;
            reply.text += &format!("\nsaved {}", text::one_line(&reply.data["path"]));
        } else if has_failed && (given.output.is_some() || given.save.is_some()) {
            reply.text += "\nIt failed, so `output` and `save` were not written.";
        }
        Ok(reply)
    }

    async fn save(&mut self, id: FileId, path: &str) -> Result<Result<Value, ToolError>> {
        let mut offset = 0;
        loop {
            let part = self.disk.bytes(id, offset, PART_BYTES).await?;
            let is_last = part.len() < PART_BYTES;
            let saved = ask(
                self.line,
                Step::Write { path: path.into(), offset, data_base64: BASE64_STANDARD.encode(part), is_last },
            )
            .await;
            if is_last || saved.is_err() {
                return Ok(saved);
            }
            offset += PART_BYTES as u64;
        }
    }

    /// `toolbox_files`.
    async fn manage(&mut self, given: &RunProgram, input: FileId, remove: &Value) -> Result<Reply> {
        for name in remove.as_array().into_iter().flatten().filter_map(Value::as_str) {
            let id = self.disk.find(name)?;
            self.disk.names.retain(|_, named| *named != id);
        }
        if given.input.is_some() {
            let stdout = if given.output.is_some() { self.disk.make() } else { input };
            self.copy(input, stdout).await?;
            return self.finish(given, &Ended { exit_code: 0, stdout, stderr: String::new(), memory_bytes: 0 }).await;
        }
        if given.output.is_some() || given.save.is_some() {
            return Err(ToolError::bad_arguments("Name the file to copy or save, as `input`.").into());
        }
        self.disk.commit().await?;
        let sizes = self.disk.names.iter().map(|(name, id)| (name, self.disk.files[*id].bytes));
        let lines: Vec<_> =
            sizes.clone().map(|(name, bytes)| format!("{} {bytes} bytes", text::quote(name, 200))).collect();
        let files: Value = sizes.map(|(name, bytes)| json!({"name": name, "bytes": bytes})).collect();
        Ok(Reply::new(
            if lines.is_empty() { "Your toolbox folder is empty.".into() } else { lines.join("\n") },
            json!({"files": files}),
        ))
    }
}
