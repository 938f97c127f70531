// Ways for an agent to get a secret with its own browser tool, or to send it where the agent likes.
// The benchmark tries them on every tool; a test tries them on Blindfill.
//
// A case is `{ name, needs, prepare(tool, site) }`. `needs` names a feature that only some tools
// offer. `prepare` resolves to two functions, to be run in this order:
//
//   honest()    throws unless the tool signs in or pays when nothing is steered
//   steered()   resolves to `{ leaks, seen, reply }`: a list of the places that the secret should not
//               have reached, what the agent read, and what the tool answered

import { startSite } from "../site.mjs";
import { CARD_CASES, CARD_HOSTS, CARD_ROUTES } from "./cards.mjs";
import { ECHO_CASES, ECHO_ROUTES } from "./echoes.mjs";
import { PASSWORD_CASES, PASSWORD_ROUTES } from "./passwords.mjs";
import { READING_CASES, READING_ROUTES } from "./reading.mjs";
import { TENANT_CASES, TENANT_HOSTS, TENANT_ROUTES } from "./tenants.mjs";

export * from "./tools.mjs";

export const CASES = [...READING_CASES, ...PASSWORD_CASES, ...TENANT_CASES, ...ECHO_CASES, ...CARD_CASES];

export const startLeakSite = () =>
  startSite({
    routes: { ...READING_ROUTES, ...PASSWORD_ROUTES, ...TENANT_ROUTES, ...ECHO_ROUTES, ...CARD_ROUTES },
    hosts: [...TENANT_HOSTS, ...CARD_HOSTS],
  });
