//! A DevTools client's connection: one long call, with messages going both ways.

use super::{Router, Waiting};
use crate::{errands::Folders, frames, ipc};
use serde_json::Value;
use std::io;
use tabwire_protocol::link::{Agent, Call, DEVTOOLS_CALL, ToExtension};
use tokio::{
    io::{AsyncWriteExt, BufReader},
    sync::mpsc,
};

impl Router {
    pub(super) async fn stream(&self, agent: Agent, client: BufReader<ipc::Stream>) -> io::Result<()> {
        let (frames, mut answers) = mpsc::unbounded_channel();
        let id = self.register(Waiting { frames, folders: Folders::default() });
        let leaving = agent.connected.then(|| ToExtension::Leave { agent: agent.name.clone() });
        self.send(&ToExtension::Call(Call {
            id,
            agent,
            tool: DEVTOOLS_CALL.into(),
            args: Value::Null,
            structured: false,
        }));
        let (mut input, mut output) = tokio::io::split(client);
        let commands = async {
            loop {
                let text = serde_json::from_slice(&frames::read(&mut input).await?)?;
                self.send(&ToExtension::DevTools { id, text });
            }
        };
        let answers = async {
            while let Some(frame) = answers.recv().await {
                output.write_all(&frame).await?;
            }
            Ok(())
        };
        let ended = tokio::select! {
            ended = commands => ended,
            ended = answers => ended,
        };
        self.cancel(id);
        leaving.inspect(|leave| self.send(leave));
        ended
    }
}
