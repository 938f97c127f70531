//! A file that only this user can read, and that appears whole or not at all.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use extension_core::error::{Code, Error, Result};
use tempfile::NamedTempFile;

pub struct NewFile {
    pub draft: NamedTempFile,
    path: PathBuf,
    overwrites: bool,
}

impl NewFile {
    /// For asking early: a draft that was begun before a prompt would be left behind by Ctrl-C.
    pub fn require_free(path: &Path, overwrites: bool) -> Result<()> {
        if path.exists() && !(overwrites && path.is_file()) && !is_empty(path) {
            return Err(Code::Conflict.because(format!(
                "{} exists. Choose another name, or overwrite a file with --force.",
                path.display()
            )));
        }
        Ok(())
    }

    pub fn begin(path: &Path, overwrites: bool) -> Result<Self> {
        Self::require_free(path, overwrites)?;
        let draft = NamedTempFile::with_prefix_in(".blindfill-", folder_of(path));
        let draft = draft.map_err(|cause| unwritable(path, &cause))?;
        Ok(Self {
            draft,
            path: path.to_owned(),
            overwrites,
        })
    }

    /// Returns its size.
    pub fn fill(&mut self, mut contents: impl io::Read) -> Result<u64> {
        io::copy(&mut contents, self.draft.as_file_mut())
            .map_err(|cause| unwritable(&self.path, &cause))
    }

    pub fn finish(self) -> Result<()> {
        let Self {
            draft,
            path,
            overwrites,
        } = self;
        let finish = || {
            draft.as_file().sync_all()?;
            if overwrites || is_empty(&path) {
                draft.persist(&path)
            } else {
                draft.persist_noclobber(&path)
            }?;
            File::open(folder_of(&path))?.sync_all()
        };
        finish().map_err(|cause| unwritable(&path, &cause))
    }
}

/// As `mktemp` leaves one.
fn is_empty(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|file| file.is_file() && file.len() == 0)
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Code::Unavailable.because(format!(
        "{} was not written ({cause}). Check that its folder exists and has room, then try again.",
        path.display()
    ))
}
