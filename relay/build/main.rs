//! Builds the extension and the console, which the binary embeds.
//!
//! The results land in `$OUT_DIR/extension`, `$OUT_DIR/console` and `$OUT_DIR/guard.js`.
//! Intermediate files are kept in `<target>/web`, which every profile shares. Nothing is written to the source tree.

mod bundle;
mod step;
mod wasm;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use step::Result;

/// What the outputs are made from, relative to the workspace.
const INPUTS: [&str; 6] = [
    "Cargo.lock",
    "Cargo.toml",
    "extension",
    "extension-core/Cargo.toml",
    "extension-core/src",
    "manifest.json",
];

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            println!("cargo::error={}", error.to_string().replace('\n', " "));
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result {
    let workspace = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?)
        .join("..")
        .canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in INPUTS {
        println!("cargo::rerun-if-changed=../{input}");
    }

    let web = target_dir(&out).join("web");
    fs::create_dir_all(&web)?;
    // Cargo locks each profile's folder alone, so a debug and a release build can meet here.
    let lock = File::create(web.join("lock"))?;
    lock.lock()?;

    let sources = workspace.join("extension");
    bundle::install_packages(&sources, &web)?;
    wasm::build(&workspace, &web)?;

    let extension = start_folder(&out.join("extension"), &sources.join("static"))?;
    let console = start_folder(&out.join("console"), &sources.join("static-console"))?;
    fs::copy(
        workspace.join("manifest.json"),
        extension.join("manifest.json"),
    )?;
    fs::copy(web.join("core_bg.wasm"), extension.join("core_bg.wasm"))?;
    for entry in bundle::entries(&sources)? {
        let folder = match entry.name.as_str() {
            "console" => &console,
            "guard" => &out,
            _ => &extension,
        };
        entry.bundle(&sources, &web, folder)?;
    }
    Ok(())
}

/// `out` lies under `<target>/<profile>/build`.
fn target_dir(out: &Path) -> &Path {
    out.ancestors()
        .skip_while(|folder| !folder.ends_with("build"))
        .nth(2)
        .unwrap_or(out)
}

/// Leaves `folder` holding the static files alone, so that a deleted source is not embedded.
fn start_folder(folder: &Path, static_files: &Path) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    if static_files.exists() {
        copy_contents(static_files, folder)?;
    }
    Ok(folder.to_owned())
}

fn copy_contents(from: &Path, to: &Path) -> Result {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let destination = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            fs::create_dir(&destination)?;
            copy_contents(&entry.path(), &destination)?;
        } else {
            fs::copy(entry.path(), destination)?;
        }
    }
    Ok(())
}
