//! What a relay needs of its process: a socket, signals, limits, a log, and a way to start again locked.

use std::fmt::Display;
use std::net::{SocketAddr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::{env, io, process};

use clap::ValueEnum;
use extension_core::error::{Code, Error, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpSocket;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use url::Url;

const BACKLOG: u32 = 4096;
const RELOCKED: &str = "--relocked";
const OPEN_FILES: u64 = 1 << 16;
const OWN_CRATES: [&str; 6] = ["blindfill", "guard", "import", "seal", "store", "vault"];

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    /// What the owner should know
    Text,
    /// The same and each tool call, one object a line
    Json,
}

/// Replaces this process with a locked one. Unlike dropping values, that leaves no key on a stack,
/// and no task or connection that still holds one. It returns only if it fails.
pub fn relock(program: &Path, listener: TcpListener, was_relocked: bool) -> io::Error {
    let mut command = process::Command::new(program);
    command
        .args(env::args_os().skip(1))
        .args((!was_relocked).then_some(RELOCKED));
    command.stdin(OwnedFd::from(listener)).exec()
}

pub fn listen(address: SocketAddr, inherits_socket: bool) -> Result<(TcpListener, Url)> {
    if !address.ip().is_loopback() {
        return Err(Code::InvalidArguments.because(
            "The relay speaks plain HTTP, so it listens on loopback only. To reach it from \
             elsewhere, put a TLS reverse proxy in front and pass --public-url.",
        ));
    }
    let bind = || {
        let listener = match inherits_socket {
            true => io::stdin().as_fd().try_clone_to_owned()?.into(),
            false => {
                let socket = if address.is_ipv4() {
                    TcpSocket::new_v4()
                } else {
                    TcpSocket::new_v6()
                }?;
                socket.set_reuseaddr(true)?;
                socket.bind(address)?;
                socket.listen(BACKLOG)?.into_std()?
            }
        };
        let url =
            Url::parse(&format!("http://{}", listener.local_addr()?)).map_err(io::Error::other)?;
        Ok((listener, url))
    };
    bind().map_err(|cause| cannot_listen(&address, &cause))
}

pub fn cannot_listen(address: &dyn Display, cause: &io::Error) -> Error {
    Code::Unavailable.because(format!(
        "The relay cannot listen on {address} ({cause}). Stop what is using that port, or choose another with --listen."
    ))
}

pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let listen = |kind| {
        signal(kind).map_err(|cause| {
            Code::Unavailable.because(format!("Signals cannot be handled ({cause})."))
        })
    };
    let (mut interrupt, mut terminate) = (
        listen(SignalKind::interrupt())?,
        listen(SignalKind::terminate())?,
    );
    // Once it has a handler, a write past a file size limit fails like any other on a full disk.
    drop(listen(SignalKind::from_raw(
        rustix::process::Signal::XFSZ.as_raw(),
    ))?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Each browser takes a socket, and the usual soft limit is 1,024.
pub fn allow_many_sockets() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(OPEN_FILES).min(OPEN_FILES);
    if limit.current.is_some_and(|current| current < wanted) {
        // A system that refuses still serves as many as it did.
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: Some(wanted),
                ..limit
            },
        );
    }
}

/// Libraries log the messages that they carry, so only the relay's own events are let through.
pub fn log_to_stderr(format: LogFormat) {
    let own = Targets::new().with_targets(OWN_CRATES.map(|name| (name, LevelFilter::INFO)));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false);
    let (lines, own) = match format {
        LogFormat::Text => (lines.boxed(), own),
        LogFormat::Json => (
            lines.json().flatten_event(true).boxed(),
            own.with_target("blindfill::server::calls", LevelFilter::DEBUG),
        ),
    };
    tracing_subscriber::registry().with(lines).with(own).init();
}
