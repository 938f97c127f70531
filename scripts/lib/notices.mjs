// Prints the licences of the third-party code in a release.
//   node scripts/lib/notices.mjs binary|extension EXTENSION_NODE_MODULES

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

const [product, nodeModules] = process.argv.slice(2);
const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
/** The rest of extension/package.json only builds. */
const BUNDLED = ["preact"];
const PREAMBLE = `Blindfill includes the software below, unchanged, and Rust's standard library (MIT OR Apache-2.0).
Each one's source is at the address given. It also includes the Public Suffix List (MPL-2.0),
from https://publicsuffix.org/list/. Where a package has no licence file, the standard text of
its licence applies.`;

const printed = (program, ...args) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 28 });

/** The crates that are compiled into `name` for `target`. */
function crates(name, target) {
  const tree = printed(
    "cargo",
    "tree",
    "--locked",
    "-p",
    name,
    "--target",
    target,
    "--edges=normal,no-proc-macro",
    "--prefix=none",
  );
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  const { packages } = JSON.parse(
    printed("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target),
  );
  return packages
    .filter((crate) => crate.source && linked.has(`${crate.name} v${crate.version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

function bundled(name) {
  const folder = join(nodeModules, name);
  const { version, license, homepage } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return { name, version, license, folder, repository: homepage, authors: [] };
}

function licenceTexts(folder) {
  const paths = readdirSync(folder)
    .filter((name) => LICENCE_FILE.test(name))
    .map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "utf8").trim());
}

const all = [...crates("extension-core", "wasm32-unknown-unknown"), ...BUNDLED.map(bundled)];
if (product === "binary") all.push(...crates("blindfill", printed("rustc", "--print", "host-tuple").trim()));
const packages = new Map(all.map((one) => [`${one.name} ${one.version}`, one]));

const lines = [PREAMBLE, ""];
/** Texts that differ only in their spacing are printed once. */
const texts = new Map();
for (const title of [...packages.keys()].sort()) {
  const { license, repository, homepage, authors, folder } = packages.get(title);
  const own = licenceTexts(folder);
  const credit = own.length === 0 && authors.length > 0 ? `; copyright ${authors.join(", ")}` : "";
  lines.push(`${title}: ${license}; ${repository ?? homepage ?? "published as a crate"}${credit}`);
  for (const text of own) {
    const words = text.replaceAll(/\s+/g, " ");
    if (!texts.has(words)) texts.set(words, { text, users: [] });
    texts.get(words).users.push(title);
  }
}
for (const { text, users } of texts.values()) lines.push("", "=".repeat(80), `For ${users.join(", ")}`, "", text);
console.log(lines.join("\n"));
