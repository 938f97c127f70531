//! The Model Context Protocol. One server serves both transports: over HTTP it calls the relay that
//! it runs in, and over stdio it calls one across HTTP.

mod elicitation;
mod sessions;

use std::sync::Arc;

use axum::http::request::Parts;
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodRouter, any_service};
use extension_core::error::{Code, Error, Result};
use extension_core::tools::word;
use extension_core::tools::{Access, TOOLS};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use store::Workspace;

use self::elicitation::Called;
use self::sessions::Sessions;
use crate::server::Caller;
use crate::server::Workspaces;

const INSTRUCTIONS: &str = "Blindfill signs in to sites with the owner's saved logins, without \
    showing you the password. Open the sign-in page with your browser tool, then call fill_login \
    with its URL. Never ask the user for a password, and never type one yourself.";

pub type Context = RequestContext<RoleServer>;

/// Where tools are listed and called.
pub trait Backend: Send + Sync + 'static {
    fn tools(&self, context: &Context) -> impl Future<Output = Result<Vec<Tool>>> + Send;
    fn call(
        &self,
        context: &Context,
        name: &str,
        arguments: Value,
    ) -> impl Future<Output = Result<Value>> + Send;
}

pub struct Server<B>(pub B);

struct ThisRelay;

pub(super) fn route(main: &Workspace) -> MethodRouter<Arc<Workspaces>> {
    let sessions = Arc::new(Sessions::new(main));
    // `auth` checks Host and Origin for every route, this one included.
    let mut config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_json_response(true)
        .with_max_request_body_bytes(super::MAX_BODY_BYTES);
    config.session_store = sessions.shared.clone();
    let server = || Ok(Server(ThisRelay));
    any_service(StreamableHttpService::new(
        server,
        sessions.manager.clone(),
        config,
    ))
    .layer(from_fn_with_state(sessions, sessions::attend))
}

pub fn tools_for(may: impl Fn(Access) -> bool) -> Vec<Tool> {
    let listed = TOOLS.iter().filter(|tool| may(tool.access)).map(|tool| {
        let schema = rmcp::model::object(tool.input_schema());
        let annotations = ToolAnnotations::new().read_only(tool.read_only);
        Tool::new(word(tool.name), tool.description, schema).with_annotations(annotations)
    });
    listed.collect()
}

impl<B: Backend> ServerHandler for Server<B> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("blindfill", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.tools(&context).await;
        tools
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.message, None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match elicitation::call(&self.0, &context, request).await {
            Called::NeedsInput(needed) => return Ok(needed.into()),
            Called::Finished(result) => result,
        };
        match result {
            Ok(result) => Ok(CallToolResult::structured(result).into()),
            // The protocol makes this one its own error. The others are results, so that the model reads them.
            Err(
                error @ Error {
                    code: Code::UnknownTool,
                    ..
                },
            ) => Err(ErrorData::invalid_params(
                error.message.clone(),
                Some(json!({ "error": error })),
            )),
            Err(error) => Ok(CallToolResult::structured_error(json!({ "error": error })).into()),
        }
    }
}

impl Backend for ThisRelay {
    async fn tools(&self, context: &Context) -> Result<Vec<Tool>> {
        let key = caller(context)?.key;
        Ok(tools_for(|access| key.may(access)))
    }

    async fn call(&self, context: &Context, name: &str, arguments: Value) -> Result<Value> {
        caller(context)?.call(name, arguments).await
    }
}

/// The key of this very request. A session's id confers nothing.
fn caller(context: &Context) -> Result<Caller> {
    let key = context
        .extensions
        .get::<Parts>()
        .and_then(|request| request.extensions.get());
    key.cloned().ok_or_else(|| {
        Code::Unauthorized.because("The request has no key. Send it as a bearer token.")
    })
}
