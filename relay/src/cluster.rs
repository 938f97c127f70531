//! The relays that share one PostgreSQL database: which of them run, which holds each browser, and
//! the messages between them. All of it goes through the database, so relays open no port to each other.

mod claims;
mod messages;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::secret::random;
use sqlx::PgPool;
use sqlx::postgres::{PgListener, PgPoolOptions};
use store::{CHANGES_CHANNEL, Workspace, failed};
use tokio::sync::{mpsc, watch};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

pub use self::claims::Claim;
use self::claims::Claims;
pub use self::messages::PeerMessage;
use self::messages::{Assembly, Mailbox};

/// The first half of the name of the advisory lock that each running relay holds.
const PRESENCE: i32 = 0x6266_0002;
const ROLL_CALL: &str = "SELECT objid::int, pid FROM pg_locks
    WHERE locktype = 'advisory' AND classid = $1::oid AND objsubid = 2 AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
const ROLL_CALL_EVERY: Duration = Duration::from_millis(250);
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
const REJOIN_AFTER: Duration = Duration::from_millis(200);
const CONNECTIONS: u32 = 5;
const EVENT_QUEUE: usize = 4096;

/// One run of one relay.
pub type Member = i32;

pub struct Cluster {
    pub me: Member,
    pool: PgPool,
    /// Its data key is what the relays have in common.
    main: Workspace,
    /// Each running relay, with the server process that it listens on. Empty while this one is cut off.
    present: watch::Sender<HashMap<Member, i32>>,
    claims: Claims,
    mailbox: Mailbox,
}

pub enum Event {
    /// The records of the workspace with this id have changed.
    Changed(String),
    /// This relay was cut off, so anything may have.
    Rejoined,
    PeerMessage(PeerMessage),
}

impl Cluster {
    /// Gives nothing where the database is this relay's alone.
    pub async fn join(main: &Workspace) -> Result<Option<(Arc<Self>, mpsc::Receiver<Event>)>> {
        let Some(server) = main.database.server() else {
            return Ok(None);
        };
        let pool = PgPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(ANSWER_WITHIN);
        let cluster = Arc::new(Self {
            me: i32::from_be_bytes(random()) & i32::MAX,
            pool: pool.connect(server.as_str()).await.map_err(failed)?,
            main: main.clone(),
            present: watch::Sender::default(),
            claims: Claims::default(),
            mailbox: Mailbox::default(),
        });
        let listener = cluster.enter().await.map_err(failed)?;
        let (events, inbox) = mpsc::channel(EVENT_QUEUE);
        tokio::spawn(cluster.clone().stay(listener, events));
        tokio::spawn(cluster.clone().publish_claims());
        Ok(Some((cluster, inbox)))
    }

    /// As of the last roll call.
    pub fn is_present(&self, member: Member) -> bool {
        self.present.borrow().contains_key(&member)
    }

    /// How many relays answered the last roll call.
    pub fn size(&self) -> usize {
        self.present.borrow().len()
    }

    /// The other relays that are running now.
    pub async fn others(&self) -> Result<Vec<Member>> {
        let present = sqlx::query_as(ROLL_CALL)
            .bind(PRESENCE)
            .fetch_all(&self.pool);
        let present: Vec<(Member, i32)> = present.await.map_err(failed)?;
        Ok(present
            .into_iter()
            .map(|(member, _)| member)
            .filter(|it| *it != self.me)
            .collect())
    }

    pub fn require_joined(&self) -> Result<()> {
        if self.is_present(self.me) {
            return Ok(());
        }
        Err(Code::Unavailable
            .because("This relay has lost its database. Try again in a few seconds."))
    }

    /// The lock ends with the connection, so a relay counts as running just while it can hear.
    async fn enter(&self) -> sqlx::Result<PgListener> {
        // A pool of its own, so that the connection ends with it and is not used again, lock and all.
        let own = PgPoolOptions::new()
            .acquire_timeout(ANSWER_WITHIN)
            .max_connections(1);
        let own = own.connect_lazy_with((*self.pool.connect_options()).clone());
        let mut listener = PgListener::connect_with(&own).await?;
        listener.eager_reconnect(false);
        listener
            .listen_all([CHANGES_CHANNEL, &messages::channel(self.me)])
            .await?;
        let lock = sqlx::query("SELECT pg_advisory_lock_shared($1, $2)")
            .bind(PRESENCE)
            .bind(self.me);
        lock.execute(&mut listener).await?;
        self.call_roll(&mut listener).await?;
        self.renew_claims().await?;
        Ok(listener)
    }

    async fn stay(self: Arc<Self>, mut listener: PgListener, events: mpsc::Sender<Event>) {
        loop {
            let cause = self.listen(listener, &events).await;
            self.present.send_replace(HashMap::new());
            tracing::error!("The database was lost ({cause}). Calls are refused until it is back.");
            listener = loop {
                sleep(REJOIN_AFTER).await;
                if let Ok(listener) = self.enter().await {
                    break listener;
                }
            };
            tracing::info!("The database is back.");
            let _ = events.send(Event::Rejoined).await;
        }
    }

    /// Returns why it ended.
    async fn listen(&self, mut listener: PgListener, events: &mpsc::Sender<Event>) -> sqlx::Error {
        let mut roll_call = interval(ROLL_CALL_EVERY);
        roll_call.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut assembly = Assembly::default();
        loop {
            let heard = tokio::select! {
                heard = listener.try_recv() => heard,
                _ = roll_call.tick() => match self.call_roll(&mut listener).await {
                    Ok(()) => continue,
                    Err(cause) => Err(cause),
                },
            };
            let event = match heard {
                Ok(Some(notice)) if notice.channel() == CHANGES_CHANNEL => {
                    Some(Event::Changed(notice.payload().to_owned()))
                }
                Ok(Some(part)) => assembly
                    .add(part.payload())
                    .and_then(|whole| self.receive(&whole))
                    .map(Event::PeerMessage),
                Ok(None) => return sqlx::Error::Io(std::io::ErrorKind::ConnectionReset.into()),
                Err(cause) => return cause,
            };
            if let Some(event) = event {
                let _ = events.send(event).await;
            }
        }
    }

    async fn call_roll(&self, listener: &mut PgListener) -> sqlx::Result<()> {
        let present = sqlx::query_as(ROLL_CALL).bind(PRESENCE).fetch_all(listener);
        let present = timeout(ANSWER_WITHIN, present)
            .await
            .map_err(|_| sqlx::Error::PoolTimedOut)??;
        let present: HashMap<Member, i32> = present.into_iter().collect();
        self.present
            .send_if_modified(|known| std::mem::replace(known, present) != *known);
        Ok(())
    }
}
