import { api } from "../api.js";
import { Button, Field, Form, whenLoaded } from "../controls.js";
import { useLoaded } from "../hooks.js";
import { filled, sharedText, when } from "../language.js";
import { html, useState } from "../vendor/preact.js";
import { People } from "./people.js";

/** @typedef {{folders: string[], hosts: string[]}} Rights */
/** @typedef {{id: number, at: string, actor: string, action: string, subject: string}} Entry */

const PAGE = 50; // entries of the audit log
const words = sharedText.admin;
const TABS = { people: People, rights: RightsOfRoles, audit: AuditLog };

/** @param {{tab: string}} props */
export function AdminPage({ tab }) {
  const [shown, Tab] = Object.entries(TABS).find(([name]) => name === tab) ?? ["people", People];
  const links = Object.keys(TABS).map(
    (name) =>
      html`<a class="button" href="#/team/admin/${name}" aria-current=${name === shown ? "page" : null}
        >${words.tabs[name]}</a
      >`,
  );
  return html`<h1>${words.title}</h1>
    <div class="row">${links}</div>
    <${Tab} />`;
}

function RightsOfRoles() {
  const rights = useLoaded(() => api("/admin/rights"));
  return whenLoaded(rights, (/** @type {{allowed: Rights, roles: Record<string, Rights>}} */ { allowed, roles }) => {
    const places = [...allowed.folders, ...allowed.hosts];
    if (!places.length) return html`<div class="empty">${words.nothingAllowed}</div>`;
    return html`<p class="soft">${words.within}</p>
      <ul class="soft">
        ${places.map((place) => html`<li><code>${place}</code></li>`)}
      </ul>
      ${Object.entries(roles).map(([role, own]) => html`<${RightsForm} role=${role} rights=${own} hasHosts=${allowed.hosts.length > 0} />`)}`;
  });
}

/** @param {{role: string, rights: Rights, hasHosts: boolean}} props */
function RightsForm({ role, rights, hasHosts }) {
  const [isSaved, setSaved] = useState(false);

  /** @param {FormData} data */
  async function save(data) {
    setSaved(false);
    await api(`/admin/rights/${role}`, "PUT", {
      folders: linesOf(data.get("folders")),
      hosts: linesOf(data.get("hosts")),
    });
    setSaved(true);
  }

  return html`<${Form} class="card" action=${save}>
    <h3>${sharedText.roles[role]}</h3>
    <div class="row">
      <${Field} label=${words.folders}><textarea name="folders" defaultValue=${rights.folders.join("\n")} /><//>
      ${hasHosts && html`<${Field} label=${words.hosts}><textarea name="hosts" defaultValue=${rights.hosts.join("\n")} /><//>`}
    </div>
    <div class="row">
      <button>${words.save}</button>
      ${isSaved && html`<span class="soft" role="status">${words.saved}</span>`}
    </div>
  <//>`;
}

/** @param {unknown} given */
function linesOf(given) {
  const lines = String(given ?? "").split("\n");
  return lines.map((line) => line.trim()).filter(Boolean);
}

function AuditLog() {
  const [wanted, setWanted] = useState("");
  const [before, setBefore] = useState(0);
  const query = `q=${encodeURIComponent(wanted)}&limit=${PAGE + 1}${before ? `&before=${before}` : ""}`;
  const log = useLoaded(() => api(`/admin/audit?${query}`), query);

  /** @param {{target: HTMLInputElement}} event */
  function filter({ target }) {
    setWanted(target.value);
    setBefore(0);
  }

  /** @param {Entry} entry */
  const row = (entry) =>
    html`<tr>
      <td>${when(entry.at)}</td>
      <td>${entry.actor}</td>
      <td>${words.actions[entry.action] ?? entry.action}</td>
      <td>${entry.subject}</td>
    </tr>`;

  /** @param {Entry[]} entries */
  const table = (entries) =>
    html`<table>
        <tr>
          ${words.columns.map((heading) => html`<th>${heading}</th>`)}
        </tr>
        ${entries.slice(0, PAGE).map(row)}
      </table>
      ${!entries.length && html`<div class="empty">${filled(words.noEntries, { wanted })}</div>`}
      <div class="row">
        ${before > 0 && html`<${Button} action=${() => setBefore(0)}>${words.newest}<//>`}
        ${entries.length > PAGE && html`<${Button} action=${() => setBefore(entries[PAGE - 1].id)}>${words.older}<//>`}
      </div>`;

  return html`<${Field} label=${words.filter}><input type="search" onInput=${filter} /><//> ${whenLoaded(log, table)}`;
}
