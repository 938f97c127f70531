//! Compiles extension-core to WebAssembly and generates its JavaScript bindings.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use wasm_bindgen_cli_support::Bindgen;

use crate::step::{self, Result};

const TARGET: &str = "wasm32-unknown-unknown";

/// Where `scripts/lib/setup.sh` keeps a Rust for machines whose own lacks the target.
const CACHED_TOOLCHAIN: &str = "blindfill/rust-1.96.0/bin";

/// Prefixes of the variables that describe the outer build. The nested one must not inherit them:
/// they are wrong for wasm32, and would rebuild it whenever clippy and cargo take turns.
const OUTER_SETTINGS: [&str; 8] = [
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_CFG_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_FEATURE_",
    "CLIPPY_",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
];

/// Writes `core.js`, `core.d.ts` and `core_bg.wasm` into `web`.
pub fn build(workspace: &Path, web: &Path) -> Result {
    let module = compile(workspace, &web.join("cargo"))?;
    step::when_changed(&module, &web.join("bindings.stamp"), || {
        Bindgen::new()
            .input_path(&module)
            .out_name("core")
            .web(true)?
            .typescript(true)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(web)
            .map_err(|error| format!("Could not generate the core's bindings: {error:#}").into())
    })
}

fn compile(workspace: &Path, target_dir: &Path) -> Result<PathBuf> {
    let mut cargo = cargo_for_wasm()?;
    for (name, _) in env::vars_os() {
        if OUTER_SETTINGS
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            cargo.env_remove(name);
        }
    }
    cargo
        .current_dir(workspace)
        .args([
            "rustc",
            "--package",
            "extension-core",
            "--lib",
            "--crate-type",
            "cdylib",
        ])
        .args(["--target", TARGET, "--profile", "wasm", "--locked"])
        // The outer cargo holds the lock on its own folders.
        .env("CARGO_TARGET_DIR", target_dir)
        .env("CARGO_BUILD_BUILD_DIR", target_dir);
    step::run(&mut cargo, "compile extension-core to WebAssembly")?;
    Ok(target_dir.join(TARGET).join("wasm/extension_core.wasm"))
}

fn cargo_for_wasm() -> Result<Command> {
    if has_target(env::var("RUSTC")?) {
        return Ok(Command::new(env::var("CARGO")?));
    }
    let Some(toolchain) = cached_toolchain().filter(|bin| has_target(bin.join("rustc"))) else {
        return Err(format!(
            "Blindfill's extension needs Rust's {TARGET} target. Run `rustup target add {TARGET}` \
             (without rustup, `scripts/build` in a checkout), then build again."
        )
        .into());
    };
    // That toolchain brings its own linker, which it looks up on PATH.
    let mut path = vec![toolchain.clone()];
    path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let mut cargo = Command::new(toolchain.join("cargo"));
    cargo
        .env("RUSTC", toolchain.join("rustc"))
        .env("PATH", env::join_paths(path)?);
    Ok(cargo)
}

fn cached_toolchain() -> Option<PathBuf> {
    let cache = match env::var_os("XDG_CACHE_HOME") {
        Some(folder) if !folder.is_empty() => PathBuf::from(folder),
        _ => env::home_dir()?.join(".cache"),
    };
    Some(cache.join(CACHED_TOOLCHAIN))
}

fn has_target(rustc: impl AsRef<OsStr>) -> bool {
    Command::new(rustc)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}
