// What the relay's guard runs in a page while drivers are suspended. It is not part of the extension.
export { captions, press, pressAt, scrolled } from "./buttons";
export { erase } from "./erase";
export { enter, inputs } from "./inputs";
export { databaseTexts, itemTexts, remove, restore, stored } from "./storage";

export const has = (selector: string): boolean => document.querySelector(selector) !== null;

export function loaded(): Promise<unknown> | true {
  return document.readyState === "complete" || new Promise((done) => addEventListener("load", () => done(true)));
}

/** A tab's name outlives its pages. One that another tab opened may need it. */
export function forgetName(): void {
  if (!window.opener) window.name = "";
}
