// The pages that the benchmarks fill.

import { LOGIN_FORM, html } from "../support/site.mjs";

const ROWS = 1000;

/** Ten elements, with an input in every fifth row and a list in every twentieth. */
const row = (number) => `
  <li><article>
    <h3><a href="/items/${number}">Item ${number}</a></h3>
    <p>A <b>sturdy</b> thing, <i>well made</i>, <span>in stock</span>.</p>
    <footer><small>Ships in two days</small></footer>
    ${number % 5 === 0 ? `<label>Quantity <input name="quantity-${number}" value="1"></label>` : ""}
    ${number % 20 === 0 ? `<select name="size-${number}"><option>S<option>M<option>L</select>` : ""}
  </article></li>`;

export const CATALOGUE = `<ul>${Array.from({ length: ROWS }, (_, number) => row(number)).join("")}</ul>`;

/** Blindfill cannot get ready for a form that is not there when the page has loaded. */
const LATE_FORM = `<script>onload = () => setTimeout(() => (document.body.innerHTML = ${JSON.stringify(LOGIN_FORM)}), 100)</script>`;

export const PAGES = [
  { path: "/small", title: "Small page: the form alone", html: html(LOGIN_FORM) },
  {
    path: "/large",
    title: "Large page: the form, 10,000 other elements and 250 other fields",
    html: html(LOGIN_FORM + CATALOGUE),
  },
  { path: "/late", title: "Late form: a script adds it after the page has loaded", html: html(LATE_FORM) },
];

export const ROUTES = Object.fromEntries(PAGES.map((page) => [page.path, page.html]));

export const PROFILE = {
  givenName: "Test",
  familyName: "Resident",
  line1: "17 Sample Lane",
  city: "Spokane",
  postalCode: "99201",
  phone: "509 555 0142",
  region: "Washington",
};
const TOKENS = {
  givenName: "given-name",
  familyName: "family-name",
  line1: "address-line1",
  city: "address-level2",
  postalCode: "postal-code",
  phone: "tel",
};
const boxes = Object.entries(TOKENS).map(
  ([name, token]) => `<label>${token} <input name="${name}" autocomplete="${token}"></label>`,
);
const regions = `<label>State <select name="region"><option>Choose<option>Oregon<option>Washington</select></label>`;
export const ADDRESS_FORM = `<form>${boxes.join("")}${regions}</form>`;
