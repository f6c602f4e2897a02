// What stands around every page: the header, the last problem, and signing in.
import { KEY_NEEDED } from "./api.js";
import { Drawer } from "./drawer.js";
import { PROBLEM, useWindowEvent } from "./hooks.js";
import { sharedText, switchLanguage } from "./language.js";
import { me, mustSignIn } from "./me.js";
import { AccountPage } from "./team/account.js";
import { AdminPage } from "./team/admin.js";
import { SharedPage } from "./team/sharing.js";
import { SignIn } from "./team/sign-in.js";
import { html, render, useState } from "./vendor/preact.js";

const root = document.documentElement;

/** @param {import("preact").ComponentType} App */
export function start(App) {
  root.lang = sharedText.locale;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  render(html`<${mustSignIn ? SignInPage : App} />`, document.body);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const current = root.dataset.theme ?? system;
  root.dataset.theme = current === "dark" ? "light" : "dark";
  localStorage.theme = root.dataset.theme;
}

/** @typedef {import("preact").ComponentChildren} Children */

/** @typedef {(share: import("./team/sharing.js").Share) => string} AddressOf */

/**
 * The team's pages, at #/team/PAGE, stand in for the app's own. `addressOf` says where a shared thing opens.
 * @param {{name: string, links?: Children, addressOf?: AddressOf, children: Children}} props
 */
export function Frame({ name, links, addressOf, children }) {
  const [address, setAddress] = useState(location.hash);
  useWindowEvent("hashchange", () => setAddress(location.hash));
  const [, section, page = "", tab] = address.split("/");
  const teamPage = me.is_team && section === "team" ? page : "";
  return html`
    <header class="top">
      <strong>${name}</strong>
      <nav>${links}${me.is_team && html`<${TeamLinks} current=${teamPage} />`}</nav>
      <span class="row">
        <button onClick=${switchLanguage}>${sharedText.otherLanguage}</button>
        <button onClick=${switchTheme} aria-label=${sharedText.theme}>◐</button>
      </span>
    </header>
    <main tabindex="-1">
      ${teamPage ? html`<${TeamPage} page=${teamPage} tab=${tab} addressOf=${addressOf} />` : children}
    </main>
    <${Problem} />
    <${SignInAgain} />
  `;
}

/** @param {{current: string}} props */
function TeamLinks({ current }) {
  const pages = {
    shared: sharedText.sharing.menu,
    admin: me.role === "admin" && sharedText.admin.title,
    account: me.name,
  };
  const offered = Object.entries(pages).filter(([, label]) => label);
  return offered.map(
    ([page, label]) => html`<a href="#/team/${page}" aria-current=${page === current ? "page" : null}>${label}</a>`,
  );
}

/** @param {{page: string, tab: string, addressOf: AddressOf}} props */
function TeamPage({ page, tab, addressOf }) {
  if (page === "admin" && me.role === "admin") return html`<${AdminPage} tab=${tab} />`;
  if (page === "account") return html`<${AccountPage} />`;
  return html`<${SharedPage} addressOf=${addressOf} />`;
}

function SignInPage() {
  return html`<${Frame} name=${document.title}>
    <div class="card sign-in">
      <h1>${sharedText.signIn.title}</h1>
      <${SignIn} />
    </div>
  <//>`;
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

/** A session can end while a page is open. */
function SignInAgain() {
  const [needed, setNeeded] = useState(false);
  useWindowEvent(KEY_NEEDED, () => setNeeded(true));
  if (!needed) return null;
  return html`<${Drawer} title=${sharedText.signIn.title} onClose=${() => setNeeded(false)}><${SignIn} /><//>`;
}
