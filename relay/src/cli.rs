//! The command line. Every command but `up` is an HTTP client of a running relay.

mod arguments;
mod client;
mod database_url;
mod demo;
mod doctor;
mod home;
mod new_file;
mod output;
mod owner;
mod progress;
mod runtime;
mod secrets;
mod stdio;
mod up;
mod upkeep;
mod wallet;
mod workspaces;

use std::process::ExitCode;

use clap::Parser;
use extension_core::error::{Code, Result};
use serde_json::json;

use self::arguments::{Arguments, Command};
use self::home::Home;
use self::output::Output;
use self::runtime::block_on;
use crate::embedded;

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let output = Output {
        json: arguments.json,
    };
    match forbid_dumps().and_then(|()| dispatch(arguments, output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output.fail(&error);
            ExitCode::FAILURE
        }
    }
}

fn dispatch(
    Arguments {
        command, workspace, ..
    }: Arguments,
    output: Output,
) -> Result<()> {
    if workspace.is_some() && !command.is_for_one_workspace() {
        return Err(Code::InvalidArguments
            .because("This command is for the whole vault. Run it without --workspace."));
    }
    let home = Home::locate(workspace)?;
    match command {
        Command::Up(options) => block_on(up::run(&home, options, output)),
        Command::Doctor(options) => doctor::run(&home, &options, output),
        Command::ReadKeepass => import::keepass::serve_parent(),
        Command::Demo => block_on(demo::run(output)),
        Command::Mcp => block_on(stdio::serve(&home)),
        Command::Extension { dir } => {
            let addresses = home.addresses()?;
            embedded::write_extension(&dir, &addresses.advertised, &addresses.console)?;
            let text = format!(
                "Wrote the extension to {}.\nOpen chrome://extensions, turn on Developer mode, \
                 choose Load unpacked and pick that folder.",
                dir.display()
            );
            output.print(
                &json!({ "id": embedded::extension_id(), "dir": dir }),
                &text,
            );
            Ok(())
        }
        Command::Completions { shell } => {
            let script = arguments::completion_script(shell);
            output.print(&json!({ "script": script }), &script);
            Ok(())
        }
        Command::Workspace(command) => workspaces::run(&home, command, output),
        Command::Wallet(command) => wallet::run(&home, command, output),
        Command::Owner(command) => owner::run(&home, command, output),
        Command::Upkeep(command) => upkeep::run(&home, command, output),
    }
}

/// No core file, and on Linux no debugger or `/proc` reader of the same user either.
fn forbid_dumps() -> Result<()> {
    use rustix::process::{Resource, Rlimit, setrlimit};
    let forbidden = setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    );
    #[cfg(target_os = "linux")]
    let forbidden = forbidden.and(rustix::process::set_dumpable_behavior(
        rustix::process::DumpableBehavior::NotDumpable,
    ));
    forbidden.map_err(|cause| {
        Code::Unavailable.because(format!(
            "Memory dumps cannot be turned off ({cause}). Run Blindfill outside this sandbox."
        ))
    })
}
