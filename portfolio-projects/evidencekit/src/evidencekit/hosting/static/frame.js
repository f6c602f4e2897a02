// What stands around every page: the header, the last problem, and the question for a key.
import { KEY_NEEDED } from "./api.js";
import { Field, Form } from "./controls.js";
import { Drawer } from "./drawer.js";
import { PROBLEM, useWindowEvent } from "./hooks.js";
import { sharedText, switchLanguage } from "./language.js";
import { html, render, useState } from "./vendor/preact.js";

const root = document.documentElement;

/** @param {import("preact").ComponentType} App */
export function start(App) {
  root.lang = sharedText.locale;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  render(html`<${App} />`, document.body);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const current = root.dataset.theme ?? system;
  root.dataset.theme = current === "dark" ? "light" : "dark";
  localStorage.theme = root.dataset.theme;
}

/** @typedef {import("preact").ComponentChildren} Children */

/** @param {{name: string, links?: Children, children: Children}} props */
export function Frame({ name, links, children }) {
  return html`
    <header class="top">
      <strong>${name}</strong>
      <nav>${links}</nav>
      <span class="row">
        <button onClick=${switchLanguage}>${sharedText.otherLanguage}</button>
        <button onClick=${switchTheme} aria-label=${sharedText.theme}>◐</button>
      </span>
    </header>
    <main tabindex="-1">${children}</main>
    <${Problem} />
    <${KeyPrompt} />
  `;
}

function Problem() {
  const [message, setMessage] = useState("");
  useWindowEvent(PROBLEM, (event) => setMessage(event.detail));
  if (!message) return null;
  return html`<div id="problem" class="card bad row" role="alert">
    <span class="grow">${message}</span>
    <button onClick=${() => setMessage("")}>${sharedText.close}</button>
  </div>`;
}

function KeyPrompt() {
  const [needed, setNeeded] = useState(false);
  useWindowEvent(KEY_NEEDED, () => setNeeded(true));
  if (!needed) return null;
  return html`<${Drawer} title=${sharedText.needsKey} onClose=${() => setNeeded(false)}>
    <${Form} action=${saveKey}>
      <${Field} label=${sharedText.key}>
        <input name="key" type="password" required autocomplete="current-password" />
      <//>
      <button class="primary">${sharedText.continue}</button>
    <//>
  <//>`;
}

/**
 * A cookie, because pictures, downloads and event streams cannot send a header.
 * @param {FormData} data
 */
function saveKey(data) {
  const key = encodeURIComponent(String(data.get("key")).trim());
  document.cookie = `${document.body.dataset.cookie}=${key}; SameSite=Strict; Path=/`;
  location.reload();
}
