// Importing each manager's export, and exporting again.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertAbsent,
  assertAbsentFromFolder,
  csv,
  exported,
  fromRoot,
  makeCanary,
  manyLogins,
  protectAsBitwarden,
  secretFile,
  startRelay,
  startSite,
  tempDir,
  zip,
} from "./support/index.mjs";

const site = await startSite();
const relay = await startRelay({ site });
const password = ` ${makeCanary()},; `;
const SEED = "JBSWY3DPEHPK3PXP";
const link = (more = "") => `otpauth://totp/login?secret=${SEED}${more}`;
const asFile = (contents) =>
  secretFile(typeof contents === "string" || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents));
const bring = (contents, flags = [], options = {}) => relay.cli(["import", asFile(contents), ...flags], options);
const counts = ({ logins, cards, addresses, skipped }) => [logins, cards, addresses, skipped.length];
const reasons = (rows) => rows.map(({ row, reason }) => `${row}: ${reason}`).join("\n");
const given = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));
const kdbx = (version) => readFileSync(fromRoot(`tests/fixtures/keepass-${version}.kdbx`));
const WITH_KDBX_PASSWORD = [["--password-stdin"], { input: "fixture pässword" }];

test("an imported login starts at ask, then signs in with the exact password; a second import adds nothing", async () => {
  const file = csv([
    ["name", "url", "username", "password", "note"],
    ["Example", "https://example.com/login", "alice", password, "a note"],
    ["Example", "https://example.com/account", "alice", password, ""],
    ["Phone", "android://abc@com.example/", "alice", password, ""],
    ["Memo", "", "", "", password],
    [password, "https://example.org", "bob", password, ""],
  ]);
  const preview = await relay.tryCli(["import", asFile(file), "--dry-run"]);
  assert.match(preview.stdout, /3 +Phone +It is for an app[^]*Would import 2 logins/);
  assert.equal((await relay.cli(["login", "list"])).total, 0);

  const report = await bring(file);
  assert.deepEqual(counts(report), [2, 0, 0, 3]);
  assert.match(reasons(report.skipped), /^2: It repeats.*\n3: .*app.*\n4: It is a note/);
  assert.match(reasons(report.remarks), /^1: Left out: its notes/);
  assert.deepEqual(counts(await bring(file)), [0, 0, 0, 5]);

  const agent = await relay.createAgent();
  const url = "https://example.com/login";
  await (await agent.drive()).page.goto(url);
  const { code, requestId } = await agent.refusal("fill_login", { url });
  assert.equal(code, "approval_required");
  await relay.cli(["approval", "approve", requestId]);
  await agent.call("fill_login", { url });
  assert.deepEqual(site.posts[0].form, { username: "alice", password });
  await agent.call("vault_list");
  assertAbsent([relay.replies, relay.log], password);
  assertAbsentFromFolder(relay.home, password);
});

test("each manager's CSV headings, also as Windows and spreadsheets save them", async () => {
  const headings = {
    firefox: "url=url,username=user,password=password,httpRealm,formActionOrigin,guid",
    apple: "Title,URL=url,Username=user,Password=password,Notes,OTPAuth=totp",
    bitwarden:
      "folder,favorite,type=kind,name,notes,fields,reprompt,login_uri=url,login_username=user,login_password=password,login_totp=totp",
    onepassword: "Title,Url=url,Username=user,Password=password,OTPAuth=totp,Favorite,Archived,Tags,Notes",
    lastpass: "url=url,username=user,password=password,totp=totp,extra,name,grouping,fav",
    dashlane: "username=user,username2,username3,title,password=password,note,url=url,category,otpUrl=totp",
    proton: "type=kind,name,url=url,email,username=user,password=password,note,totp=totp,createTime,vault",
    folders: "Type=folder,Title,URL=url,Username=user,Password=password",
    keepass: "Group,Title,Username=user,Password=password,URL=url,Notes",
    keepassxc: "Group,Title,Username=user,Password=password,URL=url,Notes,TOTP=totp,Icon,Last Modified,Created",
  };
  const savings = [
    (text) => text,
    (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    (text) => `sep=;\nMy passwords;;\n${text.replaceAll('","', '";"')};;;\n`,
    (text) => Buffer.from(`\uFEFF${text.replaceAll('","', '"\t"')}`, "utf16le"),
  ];
  for (const [index, [manager, heading]] of Object.entries(headings).entries()) {
    const values = {
      url: `https://${manager}.test/`,
      user: "zoë",
      password,
      totp: SEED,
      kind: "login",
      folder: "Identity",
    };
    const columns = heading.split(",").map((column) => column.split("="));
    await bring(
      savings[index % savings.length](
        csv([columns.map(([name]) => name), columns.map(([, role]) => values[role] ?? "")]),
      ),
    );
  }
  await bring(csv([["old.test", "https://old.test/", "zoë", password, ""]]));
  const items = await exported(relay);
  for (const [manager, heading] of Object.entries({ ...headings, old: "" })) {
    const totp = heading.includes("=totp") ? link() : null;
    assert.deepEqual(items[`${manager}.test`].login, {
      uris: [{ match: 0, uri: `https://${manager}.test/` }],
      username: "zoë",
      password,
      totp,
    });
  }
});

test("KeePass's own escapes are undone, and a backslash from another program is kept", async () => {
  const heading = '"Account","Login Name","Password","Web Site","Comments"\r\n';
  await bring(String.raw`${heading}"Escaped","u","a\\b\"c\"","https://escaped.test",""`);
  await bring(String.raw`${heading}"Literal","u","a\p\\""b","https://literal.test",""`);
  const { Escaped, Literal } = await exported(relay);
  assert.deepEqual([Escaped.login.password, Literal.login.password], [String.raw`a\b"c"`, String.raw`a\p\\"b`]);
});

test("what a CSV file loses is said, and names give agents neither username nor password", async () => {
  const report = await bring(
    csv([
      ["Title", "URL", "Username", "Password", "2FA Secret"],
      [
        "fruit.test (ada@example.com)",
        "https://a1.test,https://a2.test https://a3.test",
        "ada@example.com\n",
        password,
        SEED,
      ],
      ["Router pw hunter22", "https://router.test/?a,https://b.test", "", "hunter22", ""],
    ]),
  );
  assert.deepEqual(report.notices, ["These columns were not read for logins: 2FA Secret."]);
  assert.match(reasons(report.remarks), /^2: .*further ones.*name held its password.*no username/);
  const saved = await exported(relay);
  assert.deepEqual(
    saved["fruit.test"].login.uris.map(({ uri }) => uri),
    ["https://a1.test/", "https://a2.test/", "https://a3.test/"],
  );
  assert.equal(saved["router.test"].login.uris.length, 1);
});

test("Bitwarden's JSON, protected: matches, cards, identities and trash", async () => {
  const uris = [null, 1, 2, 3, 5, 9].map((match) => ({ match, uri: `https://m${match}.test/in` }));
  uris.push(
    { match: 4, uri: "^https://re\\.test/" },
    { match: 4, uri: ".*" },
    { match: 2, uri: "https://q.test/?team=1" },
    { uri: "androidapp://x" },
  );
  const items = [
    {
      type: 1,
      name: "Warden",
      login: { uris, password, totp: "steam://ABCDEFGH" },
      fields: [{ name: "email", value: "w@example.com", type: 0 }],
    },
    { type: 1, name: password, deletedDate: "2026-01-01T00:00:00Z", login: { password } },
    {
      type: "3",
      name: "Warden card",
      card: { cardholderName: "Ada L", number: "4111 1111 1111 1111", expMonth: "4", expYear: "31", code: "012" },
    },
    { type: 3, name: "Typo", card: { number: "4111111111111112", expMonth: "4", expYear: "31" } },
    {
      type: 4,
      name: "Warden home",
      identity: {
        title: "Ms",
        firstName: "Ada",
        address1: " 1 Road ",
        address2: "Flat 2",
        address3: "Rear",
        postalCode: "01234",
        ssn: "1",
      },
    },
  ];
  const file = protectAsBitwarden({ items }, "its password");
  const report = await bring(file, ["--password-stdin"], { input: "its password\n" });
  assert.deepEqual(counts(report), [1, 1, 1, 2]);
  assertAbsent(report, password);
  assert.match(reasons(report.skipped), /^2: .*trash.*\n4: The card number/);
  assert.match(reasons(report.remarks), /^1: .*pattern.*set to never.*app link.*not standard TOTP/);

  const saved = await exported(relay);
  assert.deepEqual(
    saved.Warden.login.uris.map(({ match, uri }) => `${match} ${uri}`),
    [
      "0 https://mnull.test/in",
      "1 https://m1.test/in",
      "2 https://m2.test/in",
      "4 ^https://m3\\.test/in$",
      "5 https://m5.test/in",
      "5 https://m9.test/in",
      "4 ^https://re\\.test/",
      "5 https://q.test/",
    ],
  );
  assert.deepEqual(saved["Warden card"].card, {
    cardholderName: "Ada L",
    brand: "Visa",
    number: "4111111111111111",
    expMonth: "4",
    expYear: "2031",
    code: "012",
  });
  assert.deepEqual(given(saved["Warden home"].identity), {
    firstName: "Ada",
    address1: "1 Road",
    address2: "Flat 2, Rear",
    postalCode: "01234",
  });
});

test("the archives of 1Password, Proton Pass and Dashlane, and LastPass's typed notes", async () => {
  const section = (values) => ({
    sections: [{ fields: Object.entries(values).map(([id, value]) => ({ id, value })) }],
  });
  const loginFields = [
    { designation: "username", value: "ada" },
    { designation: "password", value: password },
  ];
  const urls = ["default", "host", "never"].map((mode) => ({ url: `https://${mode}.test`, mode }));
  const items = [
    {
      categoryUuid: "001",
      overview: { title: "1P", urls },
      details: { loginFields, ...section({ TOTP_1: { totp: SEED } }) },
    },
    { categoryUuid: "001", state: "archived", overview: { title: "1P old", urls }, details: { loginFields } },
    {
      categoryUuid: "002",
      overview: { title: "1P card" },
      details: section({ ccnum: { creditCardNumber: "5555555555554444" }, expiry: { monthYear: 203106 } }),
    },
    {
      categoryUuid: "004",
      overview: { title: "1P home" },
      details: section({ address: { address: { street: "2 Lane\nBack", zip: "9" } } }),
    },
  ];
  const onePassword = {
    "export.data": JSON.stringify({ accounts: [{ vaults: [{ items }] }] }),
    "files/data.json": "an attachment",
  };
  assert.deepEqual(counts(await bring(await zip(onePassword))), [1, 1, 1, 1]);

  const proton = (type, name, content, state = 1) => ({ state, data: { type, metadata: { name }, content } });
  const protonItems = [
    proton("login", "Proton", { itemEmail: "p@example.com", itemUsername: "p", password, urls: ["https://p.test"] }),
    proton("login", "Proton old", { password }, 2),
    proton("creditCard", "Proton card", {
      number: "378282246310005",
      verificationNumber: "1234",
      expirationDate: "2031-07",
    }),
  ];
  assert.deepEqual(
    counts(
      await bring(await zip({ "Proton Pass/data.json": JSON.stringify({ vaults: { a: { items: protonItems } } }) })),
    ),
    [1, 1, 0, 1],
  );

  const dashlane = {
    "credentials.csv": csv([
      ["username", "title", "password", "url"],
      ["d", "Dash", password, "d.test"],
    ]),
    "payments.csv":
      "type,account_name,cc_number,code,expiration_month,expiration_year,name\npayment_card,D L,6011111111111117,321,08,2031,Dash card\nbank,D L,,,,,\n",
    "personalInfo.csv":
      "type,title,item_name,address,city,zip,address_recipient\naddress,,Dash home,3 Way,Oslo,0150,D L\nname,Ms,,,,,\n",
    "securenotes.csv": "title,note\nMemo,text\n",
    "ids.csv": "",
    "wifi.csv": "ssid,passphrase,name,note,hidden,encription_type\nHome,secret,,,false,wpa\n",
  };
  assert.deepEqual(counts(await bring(await zip(dashlane))), [1, 1, 1, 4]);
  const note =
    "NoteType:Credit Card\r\nNumber:3566002020360505\r\nExpiration Date:September,2031\r\nNotes:x\r\nSecurity Code:999";
  await bring(
    csv([
      ["url", "username", "password", "extra", "name"],
      ["http://sn", "", "", note, "Last card"],
    ]),
  );

  const saved = await exported(relay);
  assert.deepEqual(
    saved["1P"].login.uris.map(({ match }) => match),
    [0, 1, 5],
  );
  assert.equal(saved["1P"].login.totp, link());
  for (const name of ["1P", "Proton", "Dash"]) assert.equal(saved[name].login.password, password);
  assert.equal(saved.Proton.fields[0].value, "p@example.com");
  const cards = ["1P", "Proton", "Dash", "Last"].map((name) => saved[`${name} card`].card);
  assert.deepEqual(
    cards.map(({ expMonth, expYear, code }) => `${expMonth}/${expYear} ${code}`),
    ["6/2031 null", "7/2031 1234", "8/2031 321", "9/2031 null"],
  );
  assert.deepEqual(given(saved["1P home"].identity), { address1: "2 Lane", address2: "Back", postalCode: "9" });
  assert.deepEqual(given(saved["Dash home"].identity), { address1: "3 Way", city: "Oslo", postalCode: "0150" });
});

test("KeePass 3, and 4 with a key file", async () => {
  const keyFile = secretFile("a key file of our own\n");
  const report = await bring(kdbx(4), ["--password-stdin", "--key-file", keyFile], WITH_KDBX_PASSWORD[1]);
  assert.deepEqual(counts(report), [5, 0, 0, 1]);
  assert.match(reasons(report.skipped), /trash/);
  assert.match(reasons(report.remarks), /^1: Left out: its history/);
  const { Mail, Clone, Hidden, Games, Inherits } = await exported(relay);
  const uris = [
    { match: 0, uri: "https://mail.example.com/" },
    { match: 1, uri: "https://example.org:8443/in" },
  ];
  assert.deepEqual(Mail.login, { uris, username: "ada", password: ' <p&ss> "é" ', totp: link() });
  assert.deepEqual([Clone.login.password, Clone.login.totp], [Mail.login.password, link("&period=60&digits=8")]);
  assert.deepEqual(
    [Hidden.login.uris[0].match, Hidden.login.totp, Games.login.totp],
    [5, link("&algorithm=SHA256"), null],
  );
  assert.equal(Inherits.login.uris[0].match, 5);
  const again = await bring(kdbx(3), ...WITH_KDBX_PASSWORD);
  assert.equal(again.skipped.filter(({ reason }) => reason === "It is in the vault already.").length, 5);
});

test("a file that cannot be read whole is refused with its cause, and adds nothing", async () => {
  const before = await exported(relay);
  const table = `name,url,username,password,note\nOne,https://one.test,u,first,\n`;
  const safe = protectAsBitwarden({ items: [{ type: 1, name: "Safe", login: { password } }] }, "fixture pässword");
  const archive = await zip({ "export.data": JSON.stringify({ accounts: [] }) });
  for (const [contents, expected, flags, options] of [
    ["", /empty/],
    [`${table}Two,https://two.test,u,"${password.replaceAll('"', '""')}`, /cut off in entry 2/],
    [`${table}Two,https://two.test,u,sec`, /cut off in entry 2/],
    [`${table}Two,https://two.test,u,se,cr,et\n`, /Entry 2 has more cells/],
    [
      `${table}Two,https://two.test,u,second,"a note\nThree,https://three.test,u,"th,ird",\n`,
      /Entry 2, on line 3, has a stray quote/,
    ],
    [`${table}Two,https://two.test,u,"sec"ret,\n`, /Entry 2, on line 3, has a stray quote/],
    [table.replaceAll(",", ", "), /space after each separator/],
    [`Above,https://above.test,u,first,\n${table}`, /entries above the heading/],
    ["name,url,username,Passwort,note\nOne,https://one.test,u,first,\n", /needs a heading row/],
    [Buffer.from(`${table}Two,https://two.test,u,sécret,\n`, "latin1"), /not UTF-8 text .see line 3/],
    [JSON.stringify({ items: [{ type: 1, login: { password } }] }).slice(0, -4), /cut off/],
    [`{"items":${"[".repeat(10_000)}`, /damaged/],
    [{ encrypted: true, items: [] }, /only in the Bitwarden account/],
    [safe, /password is wrong/, ["--password-stdin"], { input: "another" }],
    [safe, /--password-stdin/, [], { detached: true }],
    [
      { ...safe, data: `2.${"A".repeat(22)}==${safe.data.slice(26)}` },
      /protected file is damaged/,
      ...WITH_KDBX_PASSWORD,
    ],
    [{ ...safe, kdfIterations: 4e9 }, /too costly/, ...WITH_KDBX_PASSWORD],
    [kdbx(4), /password or key file is wrong/, ...WITH_KDBX_PASSWORD],
    [kdbx(3).subarray(0, -40), /cut off/, ...WITH_KDBX_PASSWORD],
    // A header field that is too short, which the library does not survive.
    [
      Buffer.concat([kdbx(3).subarray(0, 12), Buffer.from([3, 0, 0])]),
      /KeePass file is.* damaged/,
      ...WITH_KDBX_PASSWORD,
    ],
    [archive.subarray(0, -30), /cut off/],
    [await zip({ "export.data": " ".repeat(65 << 20) }), /over 64 MiB/],
    [Buffer.alloc(65 << 20, "a"), /over 64 MiB/],
  ]) {
    const { code, output } = await relay.tryCli(["import", asFile(contents), ...(flags ?? [])], options);
    assert.equal(code, 1, output);
    assert.match(output, expected);
    assertAbsent(output, password);
  }
  assert.deepEqual(await exported(relay), before);
});

test("a body past the usual limit is read only from the owner", async () => {
  assert.equal((await relay.cli(["import", manyLogins(9000, "large"), "--dry-run"])).logins, 9000);
  const { challenge } = await (await fetch(`${relay.url}/v1/owner`)).json();
  const headers = { "blindfill-admission": JSON.stringify({ challenge, sealed: "AAAA" }) };
  assert.equal((await relay.post("/v1/owner", "not even read", { headers })).status, 401);
});

test("an export is private and encrypted unless --plain, and imports back whole", async (t) => {
  for (const [match, url] of [
    ["domain", "typed.test:81"],
    ["host", "typed.test"],
    ["starts_with", "typed.test/@me"],
    ["regex", "^https://typed\\.test/"],
    ["never", "http://localhost"],
  ]) {
    await relay.addLogin({ name: match, url, match, password, allow: false, flags: ["--email", "e@example.com"] });
  }
  await relay.cli(["address", "add", "--name", "Typed", "--stdin"], {
    input: JSON.stringify({ fullName: "Ada L", line2: "Flat 1" }),
  });
  const all = await exported(relay);
  for (const [flags, importFlags] of [
    [[], []],
    [["--password-stdin"], ["--password-stdin"]],
    [["--plain"], []],
  ]) {
    const folder = tempDir("export");
    const path = join(folder, "export.json");
    const options = { input: "a password for the file" };
    const written = await relay.cli(["export", path, ...flags], options);
    assert.equal(statSync(path).mode & 0o777, 0o600);
    if (flags[0] !== "--plain") assertAbsentFromFolder(folder, password);
    assert.match((await relay.tryCli(["export", path])).stderr, /--force/);

    const other = await startRelay();
    t.after(() => other.stop());
    assert.deepEqual(
      counts(await other.cli(["import", path, ...importFlags], options)),
      counts({ ...written, skipped: [] }),
    );
    assert.deepEqual(await exported(other), all);
  }
  assert.equal((await relay.cli(["audit", "exported", "--limit", "1"])).records[0].kind, "reveal");
});
