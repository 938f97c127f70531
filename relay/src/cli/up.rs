//! `blindfill up`: puts the relay together and runs it until it is told to stop.

mod process;

use std::env;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::num::NonZeroU32;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use clap::Args;
use extension_core::error::{Code, Result};
use serde_json::json;
use store::crypto::{PassphraseKeys, make_token};
use store::{Database, Keyring};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use url::Position::{AfterPath, BeforeHost};
use url::Url;

use self::process::{LogFormat, cannot_listen, listen, relock, stop_signal};
use super::home::{DEFAULT_LISTEN, Home, setting};
use super::output::Output;
use super::{database_url, secrets};
use crate::api;
use crate::api::folder_key::FolderKey;
use crate::api::owner::{LocalResources, OwnerEndpoint};
use crate::embedded;
use crate::host::Addresses;
use crate::host::Settings;
use crate::owner::Authority;
use crate::owner::proof::Invite;
use crate::server::Workspaces;

const CALLS_A_SECOND: NonZeroU32 = NonZeroU32::new(200).expect("it is not zero");
/// How long replies that are ready may take to leave. An MCP client's stream never ends by itself.
const LAST_REPLIES_WITHIN: Duration = Duration::from_millis(200);
/// A database that has gone would keep its connections from closing.
const CLOSE_WITHIN: Duration = Duration::from_secs(10);

#[derive(Args)]
#[command(
    after_help = "Examples:\n  blindfill up\n  blindfill up --locked --listen 127.0.0.1:7500\n  \
    blindfill up --database-url postgres://blindfill@db/blindfill --public-url https://blindfill.example.com"
)]
pub struct Options {
    #[command(flatten)]
    serving: Serving,
    /// Wait for `blindfill unlock`. This is the default with no terminal and no passphrase file
    #[arg(long)]
    locked: bool,
    /// What is written to standard error
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// Carry on after `lock`, with the listening socket on standard input
    #[arg(long, hide = true)]
    relocked: bool,
}

#[derive(Args)]
struct Serving {
    /// A loopback address and port
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_LISTEN)]
    listen: SocketAddr,
    /// Run agents' browsers without a window
    #[arg(long)]
    headless: bool,
    /// The https address at which a reverse proxy serves this relay
    #[arg(long, value_name = "URL")]
    public_url: Option<Url>,
    /// Keep the vault in this PostgreSQL database, which several relays can share. Give its password
    /// in PGPASSWORD or ~/.pgpass, or the whole URL in BLINDFILL_DATABASE_URL
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// How many calls a second each key may make. Five seconds' worth may come at once
    #[arg(long, value_name = "CALLS", default_value_t = CALLS_A_SECOND)]
    rate_limit: NonZeroU32,
}

/// A relay that is serving.
pub struct Running {
    pub workspaces: Arc<Workspaces>,
    server: Server,
    ground: Ground,
}

struct Server {
    task: JoinHandle<()>,
    stop: oneshot::Sender<()>,
}

/// What a relay holds whether it is locked or not.
struct Ground {
    home: Home,
    listener: TcpListener,
    addresses: Addresses,
    headless: bool,
    rate_limit: NonZeroU32,
    database: Database,
    folder_key: FolderKey,
    _claim: File,
}

pub async fn run(home: &Home, options: Options, output: Output) -> Result<()> {
    process::log_to_stderr(options.log_format);
    process::allow_many_sockets();
    // Now, because after an upgrade this names a file that is gone.
    let program = env::current_exe();
    let Options {
        mut serving,
        locked,
        relocked,
        ..
    } = options;
    serving.database_url = database_url::choose(serving.database_url)?;
    let starts_locked = locked || relocked || !secrets::can_get_passphrase();
    let ground = Ground::claim(home, serving, relocked).await?;
    ground.database.stretching().await?;
    // Before signals are taken over, so that Ctrl-C ends the prompt.
    let unlocked = match starts_locked {
        true => None,
        false => Some(ground.database.unlock_or_create(secrets::keys_for).await?),
    };
    let mut stopped = pin!(stop_signal()?);
    if let Err(missing) = guard::find_browser(setting("BLINDFILL_BROWSER").as_deref()) {
        tracing::warn!("{missing}");
    }

    let running = if let Some(unlocked) = unlocked {
        let running = ground.serve(unlocked).await?;
        running.ground.say_ready(false, output);
        running.invite(output).await;
        running
    } else {
        if !relocked {
            ground.say_ready(true, output);
        }
        tracing::info!("The vault is locked. `blindfill unlock` opens it.");
        let unlocked = tokio::select! {
            opened = ground.wait_for_unlock() => opened?,
            () = &mut stopped => {
                ground.database.close().await;
                return Ok(());
            }
        };
        tracing::info!("The vault was unlocked.");
        ground.serve(unlocked).await?
    };

    let is_locking = tokio::select! {
        () = stopped => false,
        () = running.workspaces.host.locking.notified() => true,
    };
    if !is_locking {
        running.workspaces.drain().await;
    }
    let listener = running.stop().await;
    if !is_locking {
        return Ok(());
    }
    let cause = program.map_or_else(
        |cause| cause,
        |program| relock(&program, listener, relocked),
    );
    Err(Code::Unavailable.because(format!(
        "The relay has stopped, because it could not start again locked ({cause}). Run `blindfill up`."
    )))
}

/// Serves a new vault, whose passphrase nobody knows, in an empty folder.
pub async fn start_throwaway(folder: &Path) -> Result<Running> {
    let serving = Serving {
        listen: (Ipv4Addr::LOCALHOST, 0).into(),
        headless: true,
        public_url: None,
        database_url: None,
        rate_limit: CALLS_A_SECOND,
    };
    let ground = Ground::claim(
        &Home {
            folder: folder.to_owned(),
            workspace: None,
        },
        serving,
        false,
    )
    .await?;
    let unlocked = ground
        .database
        .unlock_or_create(|_| PassphraseKeys::make(&make_token("")))
        .await?;
    ground.serve(unlocked).await
}

impl Server {
    async fn stop(mut self) {
        let _ = self.stop.send(());
        if tokio::time::timeout(LAST_REPLIES_WITHIN, &mut self.task)
            .await
            .is_err()
        {
            self.task.abort();
        }
    }
}

impl Running {
    /// Returns the socket, which nothing accepts from any more.
    pub async fn stop(self) -> TcpListener {
        tokio::join!(self.server.stop(), self.workspaces.close_browsers());
        let _ = tokio::time::timeout(CLOSE_WITHIN, self.ground.database.close()).await;
        self.ground.listener
    }

    /// The link is as good as the passphrase, so it goes to a person's screen and never to a log.
    async fn invite(&self, output: Output) {
        if !output.json
            && io::stdout().is_terminal()
            && self.workspaces.main.owner.enrolled() == (false, false)
            && let Ok(invited) = self
                .workspaces
                .main
                .owner
                .administer(Authority::Passphrase, Invite {})
                .await
        {
            println!(
                "\nOr set up in your browser, within ten minutes:\n\n  {}\n",
                super::output::text(&invited.enrol_url)
            );
        }
    }
}

impl Ground {
    async fn claim(home: &Home, options: Serving, inherits_socket: bool) -> Result<Self> {
        if options.public_url.as_ref().is_some_and(|url| {
            url.scheme() != "https" || url.path() != "/" || url.domain().is_none()
        }) {
            return Err(Code::InvalidArguments
                .because("--public-url must be https, with a host name and no path, like https://blindfill.example.com."));
        }
        let claim = home.claim()?;
        let (listener, url) = listen(options.listen, inherits_socket)?;
        let mut addresses = Addresses::new(url, options.public_url.clone());
        let database = match &options.database_url {
            Some(url) => Database::connect(url).await?,
            None => Database::open(&home.database()).await?,
        };
        // Behind a load balancer, what is handed out must outlive this relay.
        if let Some(public) = options.public_url.filter(|_| database.is_shared()) {
            addresses.advertised = public;
        }
        home.announce(&addresses)?;
        Ok(Self {
            home: home.clone(),
            listener,
            addresses,
            headless: options.headless || lacks_display(),
            rate_limit: options.rate_limit,
            database,
            folder_key: home.issue_folder_key()?,
            _claim: claim,
        })
    }

    async fn wait_for_unlock(&self) -> Result<(Keyring, PassphraseKeys)> {
        let (open, opened) = oneshot::channel();
        let server = self.accept(api::locked::router(
            self.database.clone(),
            self.folder_key.clone(),
            open,
        ))?;
        let opened = opened.await;
        server.stop().await;
        opened.map_err(|_| Code::Unavailable.because("The relay stopped serving. Start it again."))
    }

    async fn serve(self, (keyring, keys): (Keyring, PassphraseKeys)) -> Result<Running> {
        let (home, addresses) = (&self.home, &self.addresses);
        embedded::write_extension(&home.extension(), &addresses.relay, &addresses.console)?;
        // A copy of a vault has its id, but not the keys that were created since.
        let database = self
            .database
            .server()
            .map(|url| &url[BeforeHost..AfterPath]);
        let browsers = guard::Settings {
            profiles_dir: home.profiles(),
            vault_id: format!("{} {}", keyring.main.id, database.unwrap_or("sqlite")),
            extension_dir: home.extension(),
            page_script: embedded::GUARD_SCRIPT,
            executable: setting("BLINDFILL_BROWSER"),
            headless: self.headless,
            own_origins: vec![addresses.relay.clone(), addresses.console.clone()],
        };
        let home_id = self.database.is_shared().then(|| home.id()).transpose()?;
        let settings = Settings {
            browsers,
            home_id,
            calls_a_second: self.rate_limit,
        };
        let resources = LocalResources {
            scratch: home.scratch(),
            folder_key: self.folder_key.clone(),
        };
        let endpoint = OwnerEndpoint::new(&keys, &keyring.main, resources);
        let workspaces = Workspaces::open(keyring, addresses.clone(), settings).await?;
        let server = self.accept(api::router(workspaces.clone(), endpoint))?;
        Ok(Running {
            workspaces,
            server,
            ground: self,
        })
    }

    /// The socket outlives each server, so no other program can take the port between two.
    fn accept(&self, router: Router) -> Result<Server> {
        let listener = self
            .listener
            .try_clone()
            .and_then(tokio::net::TcpListener::from_std);
        let listener = listener.map_err(|cause| cannot_listen(&self.addresses.relay, &cause))?;
        // Frames and replies are small, and each waits on the last.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let (stop, stopped) = oneshot::channel();
        let serving =
            axum::serve(listener, router).with_graceful_shutdown(async { _ = stopped.await });
        Ok(Server {
            task: tokio::spawn(async { _ = serving.await }),
            stop,
        })
    }

    fn say_ready(&self, locked: bool, output: Output) {
        let url = self.addresses.relay.origin().ascii_serialization();
        let next = match locked {
            true => "It is locked until you run `blindfill unlock`.",
            false => "In another terminal, `blindfill --help` shows the next steps.",
        };
        let place = self.database.either(
            self.home.folder.display().to_string(),
            "PostgreSQL".to_owned(),
        );
        let text = format!("Blindfill is running at {url}, with its vault in {place}.\n{next}");
        output.print(&json!({ "url": url, "locked": locked }), &text);
    }
}

/// A browser that wants a window exits at once where there is no display, as on a server.
fn lacks_display() -> bool {
    let lacks = cfg!(not(target_os = "macos"))
        && setting("DISPLAY").is_none()
        && setting("WAYLAND_DISPLAY").is_none();
    if lacks {
        tracing::info!("There is no display, so agents' browsers will run without a window.");
    }
    lacks
}
