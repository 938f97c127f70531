//! `blindfill mcp`: MCP on standard input and output, for a relay that runs elsewhere.

use extension_core::error::{Code, Error, Result};
use extension_core::tools;
use rmcp::ServiceExt;
use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::Value;
use store::blocking;

use super::client::Client;
use super::home::Home;
use crate::api::mcp::{Backend, Context, Server, tools_for};

#[derive(Deserialize)]
struct Listed {
    tools: Vec<Tool>,
}

pub async fn serve(home: &Home) -> Result<()> {
    let key = std::env::var("BLINDFILL_KEY").unwrap_or_default();
    if key.trim().is_empty() {
        return Err(Code::Unauthorized
            .because("BLINDFILL_KEY is not set. Set it to a key from `blindfill key create`."));
    }
    let client = Client::new(home.addresses()?.relay, key.trim().into());
    let broken = || {
        Code::InvalidArguments
            .because("Standard input ended or is not MCP. Start this from an MCP client.")
    };
    let running = Server(client)
        .serve(rmcp::transport::stdio())
        .await
        .map_err(|_| broken())?;
    running.waiting().await.map(drop).map_err(|_| broken())
}

impl Backend for Client {
    async fn tools(&self, _: &Context) -> Result<Vec<Tool>> {
        let client = self.clone();
        match blocking(move || client.get("v1/tools")).await {
            Ok(Listed { tools }) => Ok(tools),
            // Clients list once, at their start. With the usual tools, the agent can go on after `unlock`.
            Err(Error {
                code: Code::VaultLocked,
                ..
            }) => Ok(tools_for(|access| access == tools::Access::Agent)),
            Err(error) => Err(error),
        }
    }

    async fn call(&self, _: &Context, name: &str, arguments: Value) -> Result<Value> {
        // The name becomes part of a path, so it must be one from the table.
        tools::Tool::named(name)?;
        let (client, path) = (self.clone(), format!("v1/tools/{name}"));
        blocking(move || client.post(&path, &arguments)).await
    }
}
