//! Finding the browser, and running it as a child that speaks on a pipe.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use extension_core::error::{Code, Result};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::{self, Receiver, Sender};
use tokio::process::{Child, ChildStderr, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::Settings;
use crate::chromium::profile::Profile;

const USUAL_NAMES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "/opt/google/chrome/chrome",
];
/// Under `/`, or under the home folder of a user who is not an administrator.
const MAC_BUNDLES: [&str; 2] = [
    "Applications/Chromium.app/Contents/MacOS/Chromium",
    "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

const FLAGS: &[&str] = &[
    // The browser exits when this pipe closes, so it cannot outlive the relay.
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    // Keeps session cookies over a restart. The profile holds no tabs to restore.
    "--restore-last-session",
    // A keyring prompt would hang a browser that nobody is watching.
    "--password-store=basic",
    "--use-mock-keychain",
    // No traffic of the browser's own, and no memory in crash reports.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-sync",
    // An agent's tab is seldom in front, and must be as quick as if it were.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // A navigation's request, which the guard may have to see, goes before its next frame is made.
    "--enable-features=DeferSpeculativeRFHCreation:create_speculative_rfh_delay_ms/20",
    // A page that was left must be gone, with whatever was filled into it.
    "--disable-back-forward-cache",
    // `RenderDocument` would make a frame anew, with its compositor, for each page of one site.
    "--disable-features=AutofillServerCommunication,MediaRouter,OptimizationHints,RenderDocument,\
     Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
];

/// Nobody sees a headless browser's toolbar, but it is drawn at each navigation, and on the thread
/// that the guard needs to let a request go.
const HEADLESS_FLAGS: &[&str] = &["--headless", "--start-fullscreen", "--disable-infobars"];
/// The beginnings of the variables that hold the relay's secrets and its database's.
const WITHHELD_VARIABLES: [&str; 2] = ["BLINDFILL_", "PG"];

const EXIT_PATIENCE: Duration = Duration::from_secs(10);
const MAX_COMPLAINT_BYTES: u64 = 16 * 1024;

/// The browser to run: `executable` if given, else the first found where they are usually put.
pub fn find_browser(executable: Option<&Path>) -> Result<PathBuf> {
    let Some(executable) = executable else {
        let roots = [PathBuf::from("/")].into_iter().chain(std::env::home_dir());
        let bundles = roots.flat_map(|root| MAC_BUNDLES.map(|bundle| root.join(bundle)));
        let mut usual = USUAL_NAMES.iter().map(PathBuf::from).chain(bundles);
        return usual
            .find_map(|name| which::which(name).ok())
            .ok_or_else(|| {
                Code::NoBrowser.because(
                "Neither Chromium nor Chrome was found. Install one, or set BLINDFILL_BROWSER to \
                 its executable, and start the relay again.",
            )
            });
    };
    which::which(executable).map_err(|_| {
        Code::NoBrowser.because(format!(
            "BLINDFILL_BROWSER names {}, which is not an executable file. Point it at Chromium or \
             Chrome, or unset it, and start the relay again.",
            executable.display()
        ))
    })
}

pub struct Process {
    child: Child,
    first_output: JoinHandle<Vec<u8>>,
}

impl Process {
    /// Starts the browser. Commands go into the sender; replies and events leave the receiver.
    pub fn spawn(
        executable: &Path,
        settings: &Settings,
        profile: &Profile,
    ) -> io::Result<(Self, Sender, Receiver)> {
        let (commands, their_input) = pipe::pipe()?;
        let (their_output, messages) = pipe::pipe()?;
        let mut user_data_dir = OsString::from("--user-data-dir=");
        user_data_dir.push(profile.path());

        let mut command = as_batch_work(executable);
        command.args(FLAGS).arg(user_data_dir);
        command.args(if settings.headless {
            HEADLESS_FLAGS
        } else {
            &[]
        });
        // Chromium refuses to start as root with its sandbox on.
        command.args(geteuid().is_root().then_some("--no-sandbox"));
        command.arg("about:blank");
        for (name, _) in std::env::vars_os() {
            if WITHHELD_VARIABLES
                .iter()
                .any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()))
            {
                command.env_remove(name);
            }
        }
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        // In a group of its own, Ctrl-C reaches the relay alone, which then closes the browser.
        command.process_group(0);
        command
            .fd_mappings(vec![
                FdMapping {
                    parent_fd: their_input.into_blocking_fd()?,
                    child_fd: 3,
                },
                FdMapping {
                    parent_fd: their_output.into_blocking_fd()?,
                    child_fd: 4,
                },
            ])
            .map_err(io::Error::other)?;

        let mut child = command.spawn()?;
        let first_output = tokio::spawn(keep_first_output(child.stderr.take()));
        Ok((
            Self {
                child,
                first_output,
            },
            commands,
            messages,
        ))
    }

    /// Waits for a browser that was told to exit, and kills one that will not.
    pub async fn end(&mut self) {
        let group = self
            .child
            .id()
            .and_then(|id| Pid::from_raw(id.try_into().ok()?));
        if timeout(EXIT_PATIENCE, self.child.wait()).await.is_err() {
            if let Some(group) = group {
                let _ = kill_process_group(group, Signal::KILL);
            }
            let _ = self.child.wait().await;
        }
    }

    /// The last lines from a browser that failed to start. They are never read from one that
    /// has shown a page, which could have put anything in them.
    pub async fn complaint(self) -> String {
        let output = timeout(Duration::from_secs(1), self.first_output).await;
        let output = output.ok().and_then(Result::ok).unwrap_or_default();
        let text = String::from_utf8_lossy(&output);
        let lines: Vec<_> = text.lines().collect();
        lines[lines.len().saturating_sub(3)..].join(" ")
    }
}

/// The guard's hold on requests sends each one through more of the browser's threads. Under Linux's
/// batch policy a thread that is woken does not interrupt its waker, so where cores are few the
/// threads hand over many messages at a time. Their share of the CPU stays the same.
fn as_batch_work(executable: &Path) -> Command {
    const POLICY: [&str; 2] = ["--batch", "0"];
    // Other systems have no `chrt`, and a container may forbid what it does.
    static CHRT: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        which::which("chrt").ok().filter(|chrt| {
            let trial = std::process::Command::new(chrt)
                .args(POLICY)
                .arg("true")
                .env_clear()
                .output();
            trial.is_ok_and(|trial| trial.status.success())
        })
    });
    let Some(chrt) = &*CHRT else {
        return Command::new(executable);
    };
    let mut command = Command::new(chrt);
    command.args(POLICY).arg(executable);
    command
}

async fn keep_first_output(stderr: Option<ChildStderr>) -> Vec<u8> {
    let mut kept = Vec::new();
    if let Some(mut stderr) = stderr {
        let _ = (&mut stderr)
            .take(MAX_COMPLAINT_BYTES)
            .read_to_end(&mut kept)
            .await;
        let _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
    }
    kept
}
