import { api } from "/shared/api.js";
import { whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { when } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { Badge } from "../components/badge.js";
import { WatchForm } from "../components/watch-form.js";
import { watchAddress } from "../navigation.js";
import { text } from "../text.js";

const words = text.watchPage;

export function WatchesPage() {
  const loading = useLoaded(() => Promise.all([api("/watches"), api("/status")]));
  return html`
    <h1>${text.watches}</h1>
    ${whenLoaded(loading, ([watches, status]) => html`<${WatchList} watches=${watches} scheduled=${status.running} />`)}
    <div class="card">
      <h3>${words.new}</h3>
      <${WatchForm} onSaved=${openWatch} />
    </div>
  `;
}

/** @param {Watch} watch */
function openWatch(watch) {
  location.hash = watchAddress(watch.name);
}

/** @param {{watches: Watch[], scheduled: boolean}} props */
function WatchList({ watches, scheduled }) {
  if (!watches.length) return html`<div class="empty">${words.empty}</div>`;
  return html`
    ${!scheduled && html`<div class="card warn">${words.noDaemon}</div>`}
    ${watches.map((watch) => html`<${WatchCard} key=${watch.name} watch=${watch} />`)}
  `;
}

/** @param {{watch: Watch}} props */
function WatchCard({ watch }) {
  return html`<a class="card" href=${watchAddress(watch.name)}>
    <div class="row">
      <strong class="grow">${watch.name}</strong>
      <${Badge} state=${watch.health} />
    </div>
    <div class="soft">${[watch.topic, watch.every, when(watch.checked_at)].join(" · ")}</div>
  </a>`;
}
