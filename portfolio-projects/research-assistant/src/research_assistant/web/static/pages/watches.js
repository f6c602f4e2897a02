import { api, request } from "/shared/api.js";
import { Field, Form, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { filled, when } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { Badge } from "../components/badge.js";
import { WatchForm } from "../components/watch-form.js";
import { taggedAddress, watchAddress } from "../navigation.js";
import { text } from "../text.js";

const words = text.watchPage;

/** @param {{tag: string}} props */
export function WatchesPage({ tag }) {
  const loading = useLoaded(() => Promise.all([api("/watches"), api("/status")]));
  return html`
    <h1>${text.watches}</h1>
    ${whenLoaded(loading, ([watches, status]) => html`<${WatchList} watches=${watches} tag=${tag} scheduled=${status.running} />`)}
    <div class="card">
      <h3>${words.new}</h3>
      <${WatchForm} onSaved=${openWatch} />
    </div>
    <${Import} onImported=${loading.reload} />
  `;
}

/** @param {{onImported: () => void}} props */
function Import({ onImported }) {
  const [lines, setLines] = useState(/** @type {string[]} */ ([]));

  /** @param {FormData} data */
  async function send(data) {
    const headers = { "Content-Type": "application/octet-stream" };
    const response = await request("/watches/import", { method: "POST", headers, body: data.get("file") });
    const { added, skipped, notes } = await response.json();
    setLines([filled(words.imported, { added: added.length, skipped: skipped.length }), ...skipped, ...notes]);
    onImported();
  }

  return html`<details class="card">
    <summary>${words.import}</summary>
    <${Form} class="row" action=${send}>
      <${Field} label=${words.importHint}><input type="file" name="file" required /><//>
      <button>${words.import}</button>
    <//>
    <div aria-live="polite">${lines.map((line) => html`<div>${line}</div>`)}</div>
  </details>`;
}

/** @param {{tags: string[], chosen: string}} props */
function Tags({ tags, chosen }) {
  const buttons = ["", ...tags].map((tag) => {
    const open = () => (location.hash = taggedAddress(tag));
    return html`<button aria-pressed=${String(tag === chosen)} onClick=${open}>${tag || text.inboxPage.all}</button>`;
  });
  return html`<div class="row">${buttons}</div>`;
}

/** @param {Watch} watch */
function openWatch(watch) {
  location.hash = watchAddress(watch.name);
}

/** @param {{watches: Watch[], tag: string, scheduled: boolean}} props */
function WatchList({ watches, tag, scheduled }) {
  if (!watches.length) return html`<div class="empty">${words.empty}</div>`;
  const tags = [...new Set(watches.flatMap((watch) => watch.tags))].sort();
  const shown = watches.filter((watch) => !tag || watch.tags.includes(tag));
  return html`
    ${!scheduled && html`<div class="card warn">${words.noDaemon}</div>`}
    ${tags.length > 0 && html`<${Tags} tags=${tags} chosen=${tag} />`}
    ${shown.map((watch) => html`<${WatchCard} key=${watch.name} watch=${watch} />`)}
  `;
}

/** @param {{watch: Watch}} props */
function WatchCard({ watch }) {
  return html`<a class="card" href=${watchAddress(watch.name)}>
    <div class="row">
      <strong class="grow">${watch.name}</strong>
      <${Badge} state=${watch.health} />
    </div>
    <div class="soft">
      ${[watch.topic, watch.every, when(watch.checked_at), ...watch.tags].filter(Boolean).join(" · ")}
    </div>
  </a>`;
}
