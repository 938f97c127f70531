//! A browser's folder on disk, set up so that nothing typed or posted is kept in it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use extension_core::error::{Code, Result};
use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};
use tokio::fs;

/// Where Chromium keeps each tab's form state and POST bodies. No setting turns that off, but
/// Chromium carries on without it when a file is in the way.
const SESSION_FOLDERS: [&str; 2] = ["Sessions", "Sessions_Encrypted"];
/// A reload of a refused redirect would load an extension's page, so those are here too, and with
/// them the popup.
const OUT_OF_BOUNDS: [&str; 5] = [
    "chrome://*",
    "chrome-extension://*",
    "devtools://*",
    "file://*",
    "view-source:*",
];
/// One data folder may be started with one database and then another, and neither knows the
/// other's keys. So each profile names its vault in this file.
const VAULT_FILE: &str = "Blindfill vault";
const LOCK_FILE: &str = "SingletonLock";
const RELEASE_PATIENCE: Duration = Duration::from_secs(5);

pub struct Profile(PathBuf);

impl Profile {
    pub fn new(profiles_dir: &Path, id: &str) -> Result<Self> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if id.is_empty() || !id.bytes().all(is_plain) {
            return Err(Code::InvalidArguments
                .because("A browser's id is made of letters, digits, '-' and '_'."));
        }
        Ok(Self(profiles_dir.join(id)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn downloads(&self) -> PathBuf {
        self.0.join("Downloads")
    }

    /// Creates the folder if need be, and puts our preferences back over whatever it holds.
    pub async fn prepare(&self) -> io::Result<()> {
        let _ = tokio::time::timeout(RELEASE_PATIENCE, self.released()).await;
        let folder = self.0.join("Default");
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .await?;
        for name in SESSION_FOLDERS {
            let path = folder.join(name);
            if path.is_dir() {
                fs::remove_dir_all(&path).await?;
            }
            fs::write(path, "").await?;
        }
        fs::write(folder.join("Preferences"), self.preferences().to_string()).await
    }

    /// Whether the last browser here exited in good order, and so wrote out all that it had
    /// deleted. One that crashes or is killed leaves its lock behind.
    pub async fn was_closed(&self) -> bool {
        let lock = fs::symlink_metadata(self.0.join(LOCK_FILE)).await;
        lock.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    pub async fn mark_as_of(&self, vault_id: &str) -> io::Result<()> {
        fs::write(self.0.join(VAULT_FILE), vault_id).await
    }

    pub fn is_of(&self, vault_id: &str) -> bool {
        std::fs::read_to_string(self.0.join(VAULT_FILE)).is_ok_and(|marked| marked == vault_id)
    }

    pub async fn delete(&self) -> io::Result<()> {
        match fs::remove_dir_all(&self.0).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }

    /// The browser of a relay that was killed takes a moment to notice and exit. Until then a
    /// new one would only hand over to it.
    async fn released(&self) {
        while self
            .holder()
            .await
            .is_some_and(|pid| test_kill_process(pid).is_ok())
        {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }

    async fn holder(&self) -> Option<Pid> {
        let host_and_pid = fs::read_link(self.0.join(LOCK_FILE)).await.ok()?;
        Pid::from_raw(host_and_pid.to_str()?.rsplit_once('-')?.1.parse().ok()?)
    }

    fn preferences(&self) -> Value {
        json!({
            // Without the blocklist, the password manager still fills what it holds.
            "credentials_enable_service": false,
            "credentials_enable_autosignin": false,
            "password_manager": { "password_manager_blocklist": ["*"] },
            "profile": { "password_manager_leak_detection": false, "exit_type": "Normal" },
            "autofill": { "profile_enabled": false, "credit_card_enabled": false },
            "download": { "default_directory": self.downloads().to_string_lossy() },
            // Prefetched and prerendered pages would load out of the guard's sight.
            "net": { "network_prediction_options": 2 },
            // The browser's own refusal covers the routes that are not a driver's command.
            "policy": { "url_blocklist": OUT_OF_BOUNDS },
            "search": { "suggest_enabled": false },
            "signin": { "allowed": false, "allowed_on_next_startup": false },
            // A driver could click through the warning, and a password would then go to an impostor.
            "ssl": { "error_override_allowed": false },
            "translate": { "enabled": false },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_name_another_folder() {
        for id in ["", ".", "..", "../vault", "/etc", "a/b"] {
            assert!(Profile::new(Path::new("profiles"), id).is_err(), "{id}");
        }
        assert!(Profile::new(Path::new("profiles"), "key_A-1").is_ok());
    }
}
