//! The data folder, and finding the relay that runs from it.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::{env, io};

use directories::ProjectDirs;
use extension_core::error::{Code, Error, Result};
use store::crypto::make_id;
use url::Url;

use crate::api::folder_key::FolderKey;
use crate::host::Addresses;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:7419";

const PROFILES: &str = "profiles";
const ID: &str = "id";
const FOLDER_KEY: &str = "voucher";
const ANNOUNCEMENT: &str = "relay.json";

#[derive(Clone)]
pub struct Home {
    pub folder: PathBuf,
    /// The workspace that the owner's requests are for, unless that is the main one.
    pub workspace: Option<String>,
}

impl Home {
    pub fn locate(workspace: Option<String>) -> Result<Self> {
        let standard = || {
            Some(
                ProjectDirs::from("", "", "blindfill")?
                    .data_dir()
                    .to_owned(),
            )
        };
        let folder = setting("BLINDFILL_HOME")
            .or_else(standard)
            .and_then(|path| std::path::absolute(path).ok());
        folder
            .map(|folder| Self { folder, workspace })
            .ok_or_else(|| {
                Code::Unavailable.because("There is no home folder. Set BLINDFILL_HOME.")
            })
    }

    /// Creates the folder for this user alone. No other relay can use it while the file is held.
    pub fn claim(&self) -> Result<File> {
        let open = |path| {
            File::options()
                .create(true)
                .append(true)
                .mode(0o600)
                .open(path)
        };
        let prepare = || {
            for folder in [self.folder.clone(), self.profiles(), self.scratch()] {
                DirBuilder::new()
                    .recursive(true)
                    .mode(0o700)
                    .create(folder)?;
            }
            open(self.folder.join("relay.lock"))
        };
        let lock = prepare().map_err(|cause| self.unwritable(&cause))?;
        lock.try_lock().map_err(|refusal| match refusal {
            TryLockError::Error(cause) => self.unwritable(&cause),
            TryLockError::WouldBlock => Code::Conflict.because(format!(
                "A relay is already running from {}. Use that one, or set BLINDFILL_HOME to another folder.",
                self.folder.display()
            )),
        })?;
        // What a crash left behind.
        for left in fs::read_dir(self.scratch()).into_iter().flatten().flatten() {
            let _ = fs::remove_file(left.path());
        }
        // SQLite gives its side files the permissions of this one.
        open(self.database()).map_err(|cause| self.unwritable(&cause))?;
        Ok(lock)
    }

    pub fn database(&self) -> PathBuf {
        self.folder.join("vault.db")
    }

    pub fn has_vault(&self) -> bool {
        self.database().metadata().is_ok_and(|file| file.len() > 0)
    }

    /// Moves the database and its side files into a new folder, and returns that if there was a
    /// vault. A write-ahead log that stayed would be replayed into the next database. The
    /// profiles go too: the next vault would not know which sites they are signed in to.
    pub fn set_vault_aside(&self) -> Result<Option<PathBuf>> {
        let has_vault = self.has_vault();
        let mut names = vec!["vault.db", "vault.db-wal", "vault.db-shm"];
        names.retain(|name| {
            self.folder
                .join(name)
                .metadata()
                .is_ok_and(|file| file.len() > 0)
        });
        if self
            .profiles()
            .read_dir()
            .is_ok_and(|mut profiles| profiles.next().is_some())
        {
            names.push(PROFILES);
        }
        if names.is_empty() {
            return Ok(None);
        }
        let folder = self.folder.join(format!("replaced-{}", store::now()));
        let moved = DirBuilder::new()
            .mode(0o700)
            .create(&folder)
            .and_then(|()| {
                names
                    .iter()
                    .try_for_each(|name| fs::rename(self.folder.join(name), folder.join(name)))
            });
        moved.map_err(|cause| self.unwritable(&cause))?;
        Ok(has_vault.then_some(folder))
    }

    /// Refuses a path that would overwrite one of the relay's own files.
    pub fn require_outside(&self, path: &Path) -> Result<()> {
        match (path.canonicalize(), self.folder.canonicalize()) {
            (Ok(path), Ok(home)) if path.parent() == Some(&home) => Err(Code::InvalidArguments
                .because("That file is in the data folder. Write to somewhere else.")),
            _ => Ok(()),
        }
    }

    /// A name for this folder's browser profiles that lasts as long as they do.
    pub fn id(&self) -> Result<String> {
        let kept = fs::read_to_string(self.folder.join(ID))
            .ok()
            .filter(|id| !id.is_empty());
        let id = kept.unwrap_or_else(|| make_id("home"));
        self.overwrite(ID, id.as_bytes())?;
        Ok(id)
    }

    pub fn folder_key_file(&self) -> PathBuf {
        self.folder.join(FOLDER_KEY)
    }

    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    pub fn profiles(&self) -> PathBuf {
        self.folder.join(PROFILES)
    }

    pub fn extension(&self) -> PathBuf {
        self.folder.join("extension")
    }

    pub fn announce(&self, addresses: &Addresses) -> Result<()> {
        self.overwrite(
            ANNOUNCEMENT,
            serde_json::json!(addresses).to_string().as_bytes(),
        )
    }

    /// Makes this run's folder key, and leaves it where only this user can read it.
    pub fn issue_folder_key(&self) -> Result<FolderKey> {
        let folder_key = FolderKey::random();
        self.overwrite(FOLDER_KEY, folder_key.expose())?;
        Ok(folder_key)
    }

    pub fn folder_key(&self) -> Option<FolderKey> {
        FolderKey::from_bytes(&fs::read(self.folder_key_file()).ok()?)
    }

    /// `BLINDFILL_URL`, else where the relay last started, else where it starts by default.
    pub fn addresses(&self) -> Result<Addresses> {
        let announced: Option<Addresses> = fs::read(self.folder.join(ANNOUNCEMENT))
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok());
        let given = env::var("BLINDFILL_URL").ok().filter(|url| !url.is_empty());
        let relay = match (given, &announced) {
            (Some(given), _) => given,
            (None, Some(announced)) => announced.relay.to_string(),
            (None, None) => format!("http://{DEFAULT_LISTEN}"),
        };
        let relay = Url::parse(&relay)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Code::InvalidArguments.because(format!(
                    "BLINDFILL_URL is not an address. Set it to one like http://{DEFAULT_LISTEN}."
                ))
            })?;
        Ok(announced
            .filter(|announced| announced.relay == relay)
            .unwrap_or_else(|| Addresses::new(relay, None)))
    }

    /// In place, so that it needs no new space on a full disk.
    fn overwrite(&self, name: &str, contents: &[u8]) -> Result<()> {
        let mut options = File::options();
        let opened = options
            .create(true)
            .write(true)
            .mode(0o600)
            .open(self.folder.join(name));
        let written = opened.and_then(|mut file| {
            file.write_all(contents)?;
            file.set_len(contents.len() as u64)
        });
        written.map_err(|cause| self.unwritable(&cause))
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        Code::Unavailable.because(format!(
            "The data folder {} cannot be written ({cause}). Fix that, or set BLINDFILL_HOME to another folder.",
            self.folder.display()
        ))
    }
}

/// A path from the environment. An empty value counts as unset.
pub fn setting(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
