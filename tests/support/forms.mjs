// Small parts of the mock sites that test pins.

import { randomBytes } from "node:crypto";
import { CODE, PASSWORD, USERNAME, form } from "./sign-in-rig.mjs";
import { html } from "./site.mjs";

export const token = () => `t0${randomBytes(12).toString("hex")}`;
export const hidden = (name, value) => `<input type="hidden" name="${name}" value="${value}">`;
export const withFields = (fields, action) => html(form(USERNAME + PASSWORD + fields, action));
export const codeForm = (action) =>
  html(
    `<form method="post" action="${action}"><h1>Enter your verification code</h1>${CODE}<button>Verify</button></form>`,
  );
export const parameter = (url, name) => new URL(url).searchParams.get(name) ?? "";
export const redirect = (response, status, location, headers) =>
  void response.writeHead(status, { location, ...headers }).end();
