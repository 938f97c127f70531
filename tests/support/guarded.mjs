// A guarded browser whose driver is tapped, for tests of what a driver can learn of a password.

import { drive } from "./browser.mjs";
import { assertAbsent, makeCanary } from "./canary.mjs";
import { startRelay } from "./relay.mjs";
import { startSite } from "./site.mjs";
import { startTap } from "./tap.mjs";

export async function startGuarded({ routes } = {}) {
  const site = await startSite({ routes });
  const relay = await startRelay({ site });
  const agent = await relay.createAgent();
  const tap = await startTap(agent.cdpUrl);
  const { context } = await drive(tap.cdpUrl);
  let count = 0;

  /**
   * Saves a login for a site of its own, so that no test meets another's pins, and opens `path`
   * there. With `isPinned`, it signs in there once first, so that the next sign-in stays on the
   * driver's page. When the test ends, nothing sent to the driver may hold the password.
   */
  async function visit(t, path = "/login", { password = makeCanary(), ruleFlags, before, flags, isPinned } = {}) {
    const host = `site${++count}.test`;
    const origin = `https://${host}`;
    const loginId = await relay.addLogin({ url: origin, username: "alice", password, flags });
    if (ruleFlags) await relay.setRule(host, "allow", ...ruleFlags);
    const page = await context.newPage();
    tap.heard.length = 0;
    t.after(async () => {
      await page.close();
      assertAbsent(tap.heard.join("\n"), password, "what the driver was sent");
    });
    await before?.(page);
    await page.goto(origin + path);
    if (isPinned) {
      await agent.call("fill_login", { url: page.url() });
      await page.goto(origin + path);
    }
    site.forget();
    const signIn = (args) => agent.call("fill_login", { url: page.url(), ...args });
    const refusal = (args) => agent.refusal("fill_login", { url: page.url(), ...args });
    return { host, origin, loginId, password, page, signIn, refusal };
  }

  return { site, relay, agent, tap, context, visit };
}

/** A login form that a script sends. `send` is code that has `username` and `password` in scope. */
export const scriptedForm = (send) => `<!doctype html><meta charset="utf-8">
  <form>
    <label>Username <input name="username" autocomplete="username"></label>
    <label>Password <input name="password" type="password" autocomplete="current-password"></label>
    <button>Sign in</button>
  </form>
  <script>
    document.forms[0].onsubmit = async (event) => {
      event.preventDefault();
      const { username, password } = Object.fromEntries(new FormData(event.target));
      window.answer = await (async () => { ${send} })().catch(String);
      document.body.textContent = "Done";
    };
  </script>`;
