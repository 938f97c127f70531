//! Starts a real guarded browser, on a throwaway vault, and waits for its extension to pair.

use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};

use super::check::Check;
use crate::cli::home::setting;
use crate::cli::runtime::block_on;
use crate::cli::up;
use crate::owner::Authority;
use crate::owner::browsers::ListBrowsers;
use crate::owner::keys::CreateKey;
use crate::server::Relay;

const PAIRING_LIMIT: Duration = Duration::from_secs(20);

pub fn check() -> Check {
    let tried = guard::find_browser(setting("BLINDFILL_BROWSER").as_deref())
        .and_then(|executable| block_on(try_out()).map(|()| executable));
    match tried {
        Ok(executable) => Check::ok(
            "browser",
            format!(
                "{} starts, loads the extension and pairs.",
                executable.display()
            ),
        ),
        Err(error) => Check::from_error("browser", &error),
    }
}

async fn try_out() -> Result<()> {
    let folder = tempfile::tempdir().map_err(|cause| {
        Code::Unavailable.because(format!(
            "There is no temporary folder ({cause}). Set TMPDIR."
        ))
    })?;
    let running = up::start_throwaway(folder.path()).await?;
    let paired = pair(&running.workspaces.main).await;
    running.stop().await;
    paired
}

async fn pair(relay: &Arc<Relay>) -> Result<()> {
    let create = CreateKey {
        name: "doctor".into(),
        scopes: Vec::new(),
    };
    let created = relay
        .owner
        .administer(Authority::Passphrase, create)
        .await?;
    let token = created.instructions.cdp_url.rsplit('/').next();
    relay
        .browsers
        .browser_for_driver(&token.unwrap_or_default().into())
        .await?;
    let list = || {
        relay
            .owner
            .administer(Authority::Passphrase, ListBrowsers {})
    };
    let connected = async {
        while !list().await?.browsers.iter().any(|it| it.connected) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    };
    tokio::time::timeout(PAIRING_LIMIT, connected)
        .await
        .map_err(|_| {
            Code::NoBrowser.because(
            "The browser starts, but its extension does not pair. Update the browser, and check \
             that no policy blocks extensions or sends loopback traffic to a proxy.",
        )
        })?
}
