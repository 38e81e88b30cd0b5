//! Serves a fixed set of tools over stdio.

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult, PaginatedRequestParams,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use crate::base::process;

pub trait Tools: Send + Sync + 'static {
    /// The text of each result is JSON, and is given as structured content too.
    fn is_structured(&self) -> bool {
        false
    }

    /// The server's name and version.
    fn identity(&self) -> (String, String) {
        (env!("CARGO_PKG_NAME").into(), env!("CARGO_PKG_VERSION").into())
    }

    /// What a host should tell its model about them.
    fn instructions(&self) -> Option<String> {
        None
    }

    /// Each tool as MCP lists it.
    fn list(&self) -> Vec<Value>;

    /// The text of the result. An error is shown to the model.
    fn call(&self, name: &str, arguments: &Value) -> Result<String>;
}

struct Handler {
    tools: Arc<dyn Tools>,
    /// Calls run one at a time, in the order in which they came.
    turn: tokio::sync::Mutex<()>,
}

fn typed<T: serde::de::DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut config = ServerConfig::default();
        config.capabilities.tools = Some(Default::default());
        (config.server_info.name, config.server_info.version) = self.tools.identity();
        config.instructions = self.tools.instructions();
        config
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(typed(self.tools.list().into())?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let content = |text: String| typed(json!([{"type": "text", "text": text}]));
        let _turn = self.turn.lock().await;
        let (tools, arguments) = (self.tools.clone(), Value::Object(request.arguments.unwrap_or_default()));
        // On another thread, so that a slow tool does not keep a ping from its answer.
        let called = tokio::task::spawn_blocking(move || tools.call(&request.name, &arguments)).await;
        Ok(match called.unwrap_or_else(|error| Err(error.into())) {
            Ok(text) if self.tools.is_structured() => {
                CallToolResult::structured(serde_json::from_str(&text).unwrap_or_default())
            }
            Ok(text) => CallToolResult::success(content(text)?),
            Err(error) => CallToolResult::error(content(format!("{error:#}"))?),
        }
        .into())
    }
}

/// Serves until the client closes stdin.
pub fn stdio(tools: Arc<dyn Tools>) -> Result<()> {
    process::block_on(async {
        Handler { tools, turn: Default::default() }
            .serve((super::mended_lines(tokio::io::stdin()), tokio::io::stdout()))
            .await?
            .waiting()
            .await?;
        Ok(())
    })
}
