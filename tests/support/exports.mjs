// Other managers' exports, made for a test, and what the vault holds afterwards.

import { createCipheriv, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./cleanup.mjs";
import { secretFile } from "./files.mjs";
import { output } from "./process.mjs";

/** Rows of cells as CSV, every cell quoted. */
export const csv = (rows) =>
  rows.map((row) => `${row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")}\n`).join("");

/** A CSV file of `count` logins, each for a site of its own. */
export function manyLogins(count, tag) {
  const login = (_, n) => [
    `${tag} ${n}`,
    `https://www.${tag}-${n}.com/login`,
    `user${n}@example.com`,
    randomBytes(15).toString("base64"),
  ];
  return secretFile(csv([["name", "url", "username", "password"], ...Array.from({ length: count }, login)]));
}

/** Resolves to the bytes of a zip file with these texts, by name. */
export async function zip(members) {
  const path = join(tempDir("zip"), "archive");
  const program = `import json, sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
    for name, text in json.load(sys.stdin).items(): archive.writestr(name, text)`;
  await output("python3", ["-c", program, path], { input: JSON.stringify(members) });
  return readFileSync(path);
}

/** Bitwarden's password-protected export, with PBKDF2. */
export function protectAsBitwarden(document, password) {
  const header = { encrypted: true, passwordProtected: true, salt: "c2FsdA==", kdfType: 0, kdfIterations: 1000 };
  const stretched = pbkdf2Sync(password, header.salt, header.kdfIterations, 32, "sha256");
  const expand = (purpose) => createHmac("sha256", stretched).update(`${purpose}\x01`).digest();
  const seal = (text) => {
    const iv = randomBytes(16);
    const cipher = createCipheriv("aes-256-cbc", expand("enc"), iv);
    const ciphertext = Buffer.concat([cipher.update(text), cipher.final()]);
    const tag = createHmac("sha256", expand("mac")).update(iv).update(ciphertext).digest();
    return `2.${[iv, ciphertext, tag].map((part) => part.toString("base64")).join("|")}`;
  };
  return { ...header, encKeyValidation_DO_NOT_EDIT: seal("check"), data: seal(JSON.stringify(document)) };
}

/** Everything in the vault as Bitwarden's items, by name. */
export async function exported(relay) {
  const path = join(tempDir("export"), "plain.json");
  await relay.cli(["export", "--plain", path]);
  return Object.fromEntries(JSON.parse(readFileSync(path, "utf8")).items.map((item) => [item.name, item]));
}
