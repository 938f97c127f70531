//! The configuration that connects an agent: Blindfill's tools, and a driver pointed at its browser.

use extension_core::secret::Secret;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

// The versions that the tests drive the guard with. A later one may add a tool that runs code.
const PLAYWRIGHT_MCP: &str = "@playwright/mcp@0.0.88";
const CHROME_DEVTOOLS_MCP: &str = "chrome-devtools-mcp@1.13.0";
/// Playwright MCP has no setting that turns it off, so the client must.
const UNSAFE_TOOL: &str = "browser_run_code_unsafe";

/// What the owner is shown of a new key, once.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Instructions {
    pub key: Secret,
    pub cdp_url: String,
    /// The configuration for an MCP client.
    pub configuration: Value,
    pub warning: String,
    /// The command that starts Claude Code with that configuration.
    pub claude_code: String,
    /// The entry for chrome-devtools-mcp, to use in place of Playwright.
    pub chrome_devtools: Value,
}

/// Secrets go in the environment, where other users cannot list them, wherever the program will
/// read them there.
pub(super) fn instructions(relay: &Url, key: &Secret, cdp_url: &str) -> Instructions {
    let program =
        std::env::current_exe().map_or("blindfill".to_owned(), |path| path.display().to_string());
    let servers = json!({
        "blindfill": {
            "command": program,
            "args": ["mcp"],
            "env": { "BLINDFILL_URL": relay.origin().ascii_serialization(), "BLINDFILL_KEY": key },
        },
        "playwright": {
            "command": "npx",
            "args": ["-y", PLAYWRIGHT_MCP],
            "env": { "PLAYWRIGHT_MCP_CDP_ENDPOINT": cdp_url },
        },
    });
    // Traces and heap snapshots are refused by the guard, so their tools are left out.
    let devtools_arguments = [
        "-y",
        CHROME_DEVTOOLS_MCP,
        "--wsEndpoint",
        cdp_url,
        "--no-category-performance",
        "--no-category-memory",
        "--no-usage-statistics",
    ];
    Instructions {
        key: key.clone(),
        cdp_url: cdp_url.to_owned(),
        configuration: json!({ "mcpServers": servers }),
        warning: format!(
            "Turn off Playwright's tool {UNSAFE_TOOL} in your client: it gives the agent a shell."
        ),
        claude_code: format!(
            "claude --mcp-config blindfill.json --disallowedTools mcp__playwright__{UNSAFE_TOOL}"
        ),
        chrome_devtools: json!({ "command": "npx", "args": devtools_arguments }),
    }
}
