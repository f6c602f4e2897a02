import { api } from "/shared/api.js";
import { Button, OutsideLink, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { filled, when } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { Badge } from "../components/badge.js";
import { Drawn } from "../components/drawn.js";
import { ShiftCard } from "../components/shift-card.js";
import { WatchForm } from "../components/watch-form.js";
import { text } from "../text.js";

const words = text.watchPage;

/** @param {string} name */
const named = (name) => `name=${encodeURIComponent(name)}`;

/** @param {string} name */
async function load(name) {
  /** @type {[Watch[], Shift[], {html: string}]} */
  const [watches, shifts, report] = await Promise.all([
    api("/watches"),
    api(`/watches/shifts?${named(name)}`),
    api(`/watches/report?${named(name)}`),
  ]);
  const [watch] = watches.filter((each) => each.name === name);
  return { watch, shifts, report };
}

/** @param {{name: string}} props */
export function WatchPage({ name }) {
  const loading = useLoaded(() => load(name));
  return whenLoaded(
    loading,
    ({ watch, shifts, report }) => html`
      <h1>${watch.name}</h1>
      <p class="soft">${`${watch.topic} · `}<${OutsideLink} url=${watch.target} /></p>
      <${Controls} watch=${watch} onChanged=${loading.reload} />
      <details class="card" key=${JSON.stringify(watch)}>
        <summary>${words.edit}</summary>
        <${WatchForm} watch=${watch} onSaved=${loading.reload} />
      </details>
      ${shifts.length > 0 && html`<${LivingReport} markup=${report.html} />`}
      <h2>${words.shifts}</h2>
      ${shifts.map((shift) => html`<${ShiftCard} shift=${shift} />`)}
      ${!shifts.length && html`<div class="empty">${words.noShifts}</div>`}
    `,
  );
}

/** @param {{watch: Watch, onChanged: () => void}} props */
function Controls({ watch, onChanged }) {
  const query = named(watch.name);
  const check = () => api(`/watches/check?${query}`, "POST").then(onChanged);
  const togglePause = () => api(`/watches/pause?${query}&paused=${!watch.paused}`, "POST").then(onChanged);

  async function remove() {
    if (!confirm(filled(words.confirmRemove, watch))) return;
    await api(`/watches?${query}`, "DELETE");
    location.hash = "#/watches";
  }

  return html`<div class="row">
    <${Badge} state=${watch.health} />
    <span class="soft grow">${watch.problem || filled(words.next, { time: when(watch.due_at) })}</span>
    <${Button} action=${remove}>${words.remove}<//>
    <${Button} action=${togglePause}>${watch.paused ? words.resume : words.pause}<//>
    ${!watch.paused && html`<${Button} primary action=${check}>${words.check}<//>`}
  </div>`;
}

/** @param {{markup: string}} props */
function LivingReport({ markup }) {
  return html`<details class="card brief">
    <summary>${words.report}</summary>
    <${Drawn} markup=${markup} />
  </details>`;
}
