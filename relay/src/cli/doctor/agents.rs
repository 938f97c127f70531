//! MCP clients' configuration. Keys are read from it, sent only to the relay, and never printed.

use std::fs;
use std::path::{Path, PathBuf};

use directories::BaseDirs;
use serde_json::{Map, Value};
use url::Url;

use super::check::{Check, or_ok};
use super::machine::exposure;
use crate::cli::client::Client;
use crate::cli::home::Home;
use crate::cli::secrets::PASSPHRASE_FILE;

const NAME: &str = "agent";
const REPLACE: &str = "Replace it with what `blindfill key create NAME` prints.";

type Servers = Map<String, Value>;

pub fn check(home: &Home, given: &[PathBuf], is_relay_up: bool) -> Vec<Check> {
    let Ok(addresses) = home.addresses() else {
        return Vec::new();
    };
    let mut checks = Vec::new();
    for path in if given.is_empty() {
        usual_places()
    } else {
        given.to_vec()
    } {
        let json = fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Some(json) = json else {
            let found = format!("{} cannot be read as JSON.", path.display());
            checks.push(Check::failed(
                NAME,
                found,
                "Check its name, and its commas and brackets.",
            ));
            continue;
        };
        for servers in server_lists(&json) {
            for own in servers
                .values()
                .filter(|server| server["env"]["BLINDFILL_KEY"].is_string())
            {
                checks.extend(check_one(
                    &path,
                    own,
                    servers,
                    &addresses.relay,
                    is_relay_up,
                ));
            }
        }
    }
    if checks.is_empty() {
        checks.push(Check::warning(
            NAME,
            "No MCP configuration with a Blindfill key was found.",
            "`blindfill key create NAME` prints one. Name a file in another place with --config.",
        ));
    }
    checks
}

fn usual_places() -> Vec<PathBuf> {
    let mut places = vec![PathBuf::from("blindfill.json"), PathBuf::from(".mcp.json")];
    if let Some(folders) = BaseDirs::new() {
        places
            .extend([".claude.json", ".cursor/mcp.json"].map(|name| folders.home_dir().join(name)));
        places.push(
            folders
                .config_dir()
                .join("Claude/claude_desktop_config.json"),
        );
    }
    places.retain(|place| place.exists());
    places
}

/// A file's own servers, and those that Claude Code keeps for each project.
fn server_lists(json: &Value) -> impl Iterator<Item = &Servers> {
    let projects = json["projects"]
        .as_object()
        .into_iter()
        .flat_map(Map::values);
    let lists = [json]
        .into_iter()
        .chain(projects)
        .flat_map(|it| [&it["mcpServers"], &it["servers"]]);
    lists.filter_map(Value::as_object)
}

fn check_one(
    path: &Path,
    own: &Value,
    all: &Servers,
    relay: &Url,
    is_relay_up: bool,
) -> Vec<Check> {
    let fault =
        |found: &str, fix| Check::failed(NAME, format!("In {}, {found}.", path.display()), fix);
    let setting = |name: &str| own["env"][name].as_str();
    let mut problems = Vec::from_iter(exposure(NAME, path));
    if which::which(own["command"].as_str().unwrap_or_default()).is_err() {
        problems.push(fault(
            "Blindfill's command does not exist",
            "Set it to this program's full path.",
        ));
    }
    if all
        .values()
        .any(|server| server["env"].get(PASSPHRASE_FILE).is_some())
    {
        let fix = "Remove that setting. An agent needs only its key.";
        problems.push(fault("the agent is told where the passphrase is", fix));
    }
    // The names under which the relay's port is reached differ; the port does not.
    let port = relay.port_or_known_default();
    let cdp = format!(":{}/cdp/", port.unwrap_or_default());
    if !all.values().any(|server| server.to_string().contains(&cdp)) {
        let found = format!("In {}, no driver has this relay's cdpUrl.", path.display());
        problems.push(Check::warning(
            NAME,
            found,
            format!("Unless it uses a paired browser: {REPLACE}"),
        ));
    }
    let is_here = |url: &str| Url::parse(url).is_ok_and(|url| url.port_or_known_default() == port);
    let key = setting("BLINDFILL_KEY").unwrap_or_default().trim();
    let tries_key = is_relay_up && !key.starts_with('$');
    if !setting("BLINDFILL_URL").is_none_or(is_here) {
        problems.push(fault("BLINDFILL_URL is not this relay's address", REPLACE));
    } else if tries_key
        && Client::new(relay.clone(), key.into())
            .get::<Value>("v1/tools")
            .is_err()
    {
        problems.push(fault("the key is one that the relay refuses", REPLACE));
    }
    let key = if tries_key {
        "its key works"
    } else {
        "its key was not tried"
    };
    or_ok(
        problems,
        NAME,
        format!("{} is in order, and {key}.", path.display()),
    )
}
