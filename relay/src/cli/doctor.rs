//! `blindfill doctor`: what stands between this machine and a working sign-in, and how to fix it.

mod agents;
mod browser;
mod check;
mod machine;

use std::path::PathBuf;

use clap::Args;
use extension_core::error::{Code, Error, Result};
use serde_json::json;

use self::check::{Check, Status, or_ok};
use super::client::{Client, OwnerClient};
use super::home::Home;
use super::output::{Output, text};
use super::progress::working;
use super::secrets;
use crate::api::ConsoleState;
use crate::owner::browsers::ListBrowsers;

#[derive(Args)]
#[command(
    after_help = "It exits with 1 if a check fails. Example:\n  blindfill doctor --config blindfill.json"
)]
pub struct Doctor {
    /// An MCP client's configuration. Repeat for more [default: the usual places]
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
}

pub fn run(home: &Home, options: &Doctor, output: Output) -> Result<()> {
    let reached = Client::keyless(home).and_then(|client| Ok((client.challenge()?, client)));
    let mut checks = vec![match &reached {
        Ok((challenge, _)) if challenge.version == env!("CARGO_PKG_VERSION") => {
            Check::ok("relay", "It is running and unlocked.")
        }
        Ok(_) => Check::failed(
            "relay",
            "It is another version than this command.",
            "Restart it.",
        ),
        Err(Error {
            code: Code::VaultLocked,
            ..
        }) => Check::failed("relay", "It is locked.", "Run `blindfill unlock`."),
        Err(error) => Check::from_error("relay", error),
    }];
    checks.push(machine::clock(
        home,
        reached.as_ref().ok().map(|(challenge, _)| challenge.now),
    ));
    checks.extend(machine::files(home));
    checks.push(working("Starting a browser", browser::check));
    if let Ok((_, client)) = &reached {
        checks.push(proofs(client));
        checks.extend(pairings(home));
    }
    checks.extend(agents::check(home, &options.config, reached.is_ok()));

    let is_well = checks.iter().all(|check| check.status != Status::Failed);
    let lines: Vec<_> = checks.iter().map(Check::in_words).collect();
    output.print(
        &json!({ "ok": is_well, "checks": checks }),
        &lines.join("\n"),
    );
    if !is_well {
        // An error would be printed after the report, and make two documents of one.
        std::process::exit(1);
    }
    Ok(())
}

fn proofs(client: &Client) -> Check {
    match client.get::<ConsoleState>("console/state") {
        Ok(state) if state.has_passkey || state.has_app => {
            Check::ok("console", "A passkey or an authenticator app is enrolled.")
        }
        Ok(_) => Check::warning(
            "console",
            "Nothing is enrolled, so only the command line can approve.",
            "Run `blindfill console` and open its link.",
        ),
        Err(error) => Check::from_error("console", &error),
    }
}

fn pairings(home: &Home) -> Vec<Check> {
    if !secrets::can_get_passphrase() {
        let found = "Paired browsers were not checked, since that takes the passphrase.";
        return vec![Check::warning("pairing", found, "Run this in a terminal.")];
    }
    let listed = OwnerClient::connect(home, secrets::passphrase)
        .and_then(|owner| owner.ask(ListBrowsers {}));
    let listed = match listed {
        Ok(listed) => listed,
        Err(error) => return vec![Check::from_error("pairing", &error)],
    };
    let away = listed.browsers.iter().filter(|browser| !browser.connected).map(|browser| {
        let fix = match browser.guarded {
            true => "Run `blindfill lock` and `blindfill unlock` to restart it.",
            false => "Open it and choose Connect in the extension's popup, or run `blindfill browser unpair`.",
        };
        Check::warning("pairing", format!("{} is not connected.", text(&browser.name)), fix)
    });
    or_ok(
        away.collect(),
        "pairing",
        "No running or paired browser is out of reach.",
    )
}
