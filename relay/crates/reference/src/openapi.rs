//! An OpenAPI 3.1 document of the HTTP routes that keys and monitors use.

use extension_core::bridge::Credentials;
use extension_core::error::Code;
use extension_core::tools::{
    TOKEN_EXCHANGE, TOKEN_REQUEST, TOOLS, TokenExchangeReply, TokenReply, Tool,
};
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use crate::replies::{self, component, count, list, object, one_of, text};
use crate::{errors, scope};

/// What any route may answer before it has looked at a key.
const UNKEYED_REFUSALS: [Code; 3] = [Code::Forbidden, Code::VaultLocked, Code::Unavailable];

struct Route {
    method: &'static str,
    path: String,
    id: String,
    description: String,
    needs_key: bool,
    body: Option<Value>,
    result: Value,
}

pub fn openapi() -> Value {
    let routes = TOOLS.iter().map(tool_route).chain(other_routes());
    let paths: Map<_, _> = routes.map(Route::item).collect();
    let refusals: Map<_, _> = errors::by_status().into_iter().map(refusal).collect();
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Blindfill",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Has a browser sign in, pay and fill addresses without giving the caller \
                the secret. The same tools are served over MCP at /mcp.",
            "license": { "name": "MIT or Apache 2.0", "identifier": "MIT OR Apache-2.0" },
        },
        "servers": [{ "url": "/", "description": "The relay that serves this document" }],
        "security": [{ "key": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "key": { "type": "http", "scheme": "bearer", "description": "From `blindfill key create`" },
            },
            "schemas": replies::components(),
            "responses": refusals,
        },
    })
}

fn tool_route(tool: &Tool) -> Route {
    let name = tool.name.word();
    let needs = scope(tool.access).map(|scope| format!(" Needs the {scope} scope."));
    let description = [tool.description, &needs.unwrap_or_default()].concat();
    let result = replies::schema(tool.reply);
    Route::post(&format!("/v1/tools/{name}"), &name, &description, result)
        .taking(tool.input_schema())
}

fn other_routes() -> [Route; 7] {
    let any_object = || json!({ "type": "object", "additionalProperties": true });
    let tool = object([
        ("name", text()),
        ("description", text()),
        ("inputSchema", any_object()),
        ("annotations", any_object()),
    ]);
    let ok = || object([("status", one_of(["ok"]))]);
    [
        Route::get(
            "/v1/tools",
            "list_tools",
            "Lists the tools that this key may call.",
            object([("tools", list(tool))]),
        ),
        Route::post(
            "/v1/vault/tokens",
            "issue_token",
            "Issues a vault token. It works once, for this key, login and site, and grants nothing: \
             the gate is asked when it is used.",
            replies::schema(TokenReply::json_schema),
        )
        .taking(TOKEN_REQUEST.as_json().clone()),
        Route::post(
            "/v1/vault/tokens/exchange",
            "exchange_token",
            "Exchanges a vault token for the login itself, if the gate allows. Needs the \
             vault:inject or extension:bridge scope. Never give such a key to a model.",
            replies::schema(TokenExchangeReply::json_schema),
        )
        .taking(TOKEN_EXCHANGE.as_json().clone()),
        Route::post(
            "/v1/bridge/credentials",
            "bridge_credentials",
            "Pairs a browser that the caller runs itself, and ends this key's earlier credentials. \
             Needs the extension:bridge scope.",
            replies::schema(Credentials::json_schema),
        ),
        Route::get("/v1/openapi.json", "openapi", "This document.", any_object()).without_key(),
        Route::get("/healthz", "health", "Whether the process is serving.", ok()).without_key(),
        Route::get("/readyz", "readiness", "Whether the vault is unlocked and usable.", ok())
            .without_key(),
    ]
}

impl Route {
    fn get(path: &str, id: &str, description: &str, result: Value) -> Self {
        let (path, id, description) = (path.into(), id.into(), description.into());
        Self {
            method: "get",
            path,
            id,
            description,
            needs_key: true,
            body: None,
            result,
        }
    }

    fn post(path: &str, id: &str, description: &str, result: Value) -> Self {
        Self {
            method: "post",
            ..Self::get(path, id, description, result)
        }
    }

    fn taking(self, body: Value) -> Self {
        Self {
            body: Some(body),
            ..self
        }
    }

    fn without_key(self) -> Self {
        Self {
            needs_key: false,
            ..self
        }
    }

    fn item(self) -> (String, Value) {
        let mut operation = json!({ "operationId": self.id, "description": self.description });
        if !self.needs_key {
            operation["security"] = json!([]);
        }
        if let Some(body) = self.body {
            // An empty body means no arguments.
            let required = body.get("required").is_some();
            operation["requestBody"] = json!({ "required": required, "content": content(body) });
        }
        let responses = &mut operation["responses"];
        responses["200"] = json!({ "description": "The result", "content": content(self.result) });
        for status in errors::by_status().into_keys() {
            if self.needs_key || UNKEYED_REFUSALS.map(Code::http_status).contains(&status) {
                responses[status.to_string()] =
                    json!({ "$ref": format!("#/components/responses/Error{status}") });
            }
        }
        (self.path, json!({ self.method: operation }))
    }
}

fn refusal((status, codes): (u16, Vec<(String, &str)>)) -> (String, Value) {
    let causes: Vec<_> = codes
        .iter()
        .map(|(code, cause)| format!("`{code}`: {cause}."))
        .collect();
    let body = object([("error", component("Error"))]);
    let mut response = json!({ "description": causes.join(" "), "content": content(body) });
    if status == Code::RateLimited.http_status() {
        response["headers"]["Retry-After"] = json!({
            "description": "Seconds to wait, when the key's own rate limit is the cause",
            "schema": count(),
        });
    }
    if status == Code::Unauthorized.http_status() {
        response["headers"]["WWW-Authenticate"] = json!({ "schema": one_of(["Bearer"]) });
    }
    (format!("Error{status}"), response)
}

fn content(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}
