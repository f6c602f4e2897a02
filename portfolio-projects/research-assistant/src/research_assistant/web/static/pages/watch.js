import { api } from "/shared/api.js";
import { Button, OutsideLink, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { filled, sharedText, when } from "/shared/language.js";
import { ShareButton } from "/shared/team/sharing.js";
import { html, useState } from "/shared/vendor/preact.js";
import { Badge } from "../components/badge.js";
import { Drawn } from "../components/drawn.js";
import { Opinion } from "../components/opinion.js";
import { ShiftCard } from "../components/shift-card.js";
import { ValueChart } from "../components/value-chart.js";
import { Versions } from "../components/versions.js";
import { WatchForm } from "../components/watch-form.js";
import { named } from "../navigation.js";
import { text } from "../text.js";

const words = text.watchPage;

/**
 * @param {string} name
 * @param {string} owner
 */
async function load(name, owner) {
  /** @param {string} what */
  const its = (what) => api(`/watches/${what}?${named(name, owner)}`);

  /** @type {[Watch, Shift[], {html: string}, Series[], Version[], Correction[]]} */
  const [watch, shifts, report, values, versions, corrections] = await Promise.all([
    its("one"),
    its("shifts"),
    its("report"),
    its("values"),
    its("versions"),
    owner ? [] : its("feedback"),
  ]);
  return { watch, shifts, report, values, versions, corrections };
}

/**
 * With an `owner` it is someone else's, and can only be read.
 * @param {{name: string, owner: string}} props
 */
export function WatchPage({ name, owner }) {
  const loading = useLoaded(() => load(name, owner));
  const onCorrected = owner ? undefined : loading.reload;
  return whenLoaded(
    loading,
    ({ watch, shifts, report, values, versions, corrections }) => html`
      <h1>${watch.name}</h1>
      <p class="soft">${`${watch.topic} · `}<${OutsideLink} url=${watch.target} /></p>
      ${watch.understood && html`<p>${filled(text.watchForm.willNotify, watch)}</p>`}
      ${owner && html`<p class="soft"><${Badge} state=${watch.health} /> ${filled(sharedText.sharing.by, { from: owner })}</p>`}
      ${!owner && html`<${Controls} watch=${watch} onChanged=${loading.reload} />`}
      ${values.length > 0 && html`<div class="card charts">${values.map((series) => html`<${ValueChart} series=${series} />`)}</div>`}
      ${corrections.length > 0 && html`<${Corrections} corrections=${corrections} onUndone=${loading.reload} />`}
      ${
        !owner &&
        html`<details class="card" key=${JSON.stringify(watch)}>
          <summary>${words.edit}</summary>
          <${WatchForm} watch=${watch} onSaved=${loading.reload} />
        </details>`
      }
      ${shifts.length > 0 && html`<${LivingReport} markup=${report.html} />`}
      ${versions.length > 1 && html`<${Comparison} name=${name} owner=${owner} versions=${versions} />`}
      <h2>${words.shifts}</h2>
      ${shifts.map((shift) => html`<${ShiftCard} shift=${shift} onCorrected=${onCorrected} />`)}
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
    <${ShareButton} kind="watch" name=${watch.name} />
    <${Button} action=${remove}>${words.remove}<//>
    <${Button} action=${togglePause}>${watch.paused ? words.resume : words.pause}<//>
    ${!watch.paused && html`<${Button} primary action=${check}>${words.check}<//>`}
  </div>`;
}

/** @param {{corrections: Correction[], onUndone: () => void}} props */
function Corrections({ corrections, onUndone }) {
  const rows = corrections.map(({ watch, shift, opinion, changes }) => {
    const undo = () => api(`/watches/feedback?${named(watch)}&shift=${shift}`, "POST").then(onUndone);
    return html`<div class="change">
      <span class="grow">${`${filled(words.shiftNumber, { id: shift })} · ${changes[0]}`}</span>
      <${Opinion} given=${opinion} offered=${[]} send=${undo} />
    </div>`;
  });
  return html`<div class="card corrections">
    <h3>${words.learned}</h3>
    ${rows}
  </div>`;
}

/**
 * Nothing is compared until it is opened.
 * @param {{name: string, owner: string, versions: Version[]}} props
 */
function Comparison({ name, owner, versions }) {
  const [opened, setOpened] = useState(false);
  return html`<details class="card" onToggle=${() => setOpened(true)}>
    <summary>${words.compare}</summary>
    ${opened && html`<${Versions} key=${versions.length} name=${name} owner=${owner} versions=${versions} />`}
  </details>`;
}

/** @param {{markup: string}} props */
function LivingReport({ markup }) {
  return html`<details class="card brief">
    <summary>${words.report}</summary>
    <${Drawn} markup=${markup} />
  </details>`;
}
