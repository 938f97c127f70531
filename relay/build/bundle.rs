//! Bundles the TypeScript with esbuild.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::step::{self, Result};

/// Replaces `extension/tsconfig.json`, whose paths assume the default target folder.
const TSCONFIG: &str = r#"{"compilerOptions":{"jsx":"react-jsx","jsxImportSource":"preact","strict":true,"verbatimModuleSyntax":true}}"#;

/// A script of the extension, the console or the guard: `src/<name>/main.ts` or `main.tsx`.
pub struct Entry {
    pub name: String,
    source: PathBuf,
}

impl Entry {
    /// Writes `<name>.js` into `folder`, and `<name>.css` if the script imports styles.
    pub fn bundle(&self, sources: &Path, web: &Path, folder: &Path) -> Result {
        let style: &[&str] = match self.name.as_str() {
            // The worker handles secrets, so it stays readable to whoever reviews the extension.
            "worker" => &["--format=esm"],
            // A content script cannot be a module.
            "content" => &["--format=iife", "--minify"],
            "guard" => &["--format=iife", "--global-name=guard", "--minify"],
            _ => &["--format=esm", "--minify"],
        };
        let mut esbuild = Command::new(web.join("node_modules/.bin/esbuild"));
        esbuild
            .current_dir(sources)
            .env("NODE_PATH", web.join("node_modules"))
            .arg(&self.source)
            .args(["--bundle", "--target=es2023", "--log-level=warning"])
            .args(style)
            .arg(format!("--tsconfig-raw={TSCONFIG}"))
            .arg(format!("--alias:#core={}", web.join("core.js").display()))
            .arg(format!(
                "--outfile={}.js",
                folder.join(&self.name).display()
            ));
        step::run(&mut esbuild, &format!("bundle the {} script", self.name))
    }
}

pub fn entries(sources: &Path) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for folder in fs::read_dir(sources.join("src"))? {
        let folder = folder?;
        let candidates = ["main.ts", "main.tsx"].map(|file| folder.path().join(file));
        if let Some(source) = candidates.into_iter().find(|file| file.is_file()) {
            entries.push(Entry {
                name: folder.file_name().to_string_lossy().into_owned(),
                source,
            });
        }
    }
    Ok(entries)
}

/// Installs the packages that `sources` locks into `web/node_modules`.
pub fn install_packages(sources: &Path, web: &Path) -> Result {
    for program in ["node", "npm"] {
        if Command::new(program).arg("--version").output().is_err() {
            return Err(format!(
                "Blindfill's extension is bundled with Node.js and npm, and `{program}` is not on \
                 PATH. Install Node.js 20 or later, then build again."
            )
            .into());
        }
    }
    step::when_changed(
        &sources.join("package-lock.json"),
        &web.join("packages.stamp"),
        || {
            for file in ["package.json", "package-lock.json"] {
                fs::copy(sources.join(file), web.join(file))?;
            }
            let mut npm = Command::new("npm");
            npm.current_dir(web)
                .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]);
            step::run(&mut npm, "install the extension's packages")
        },
    )
}
