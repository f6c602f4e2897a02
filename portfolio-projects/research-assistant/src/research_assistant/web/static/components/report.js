import { OutsideLink } from "/shared/controls.js";
import { Drawer, Snapshot } from "/shared/drawer.js";
import { filled, when } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { text } from "../text.js";
import { Drawn } from "./drawn.js";

const LISTED_UNREAD = 20;
const words = text.runPage;

/**
 * A report, under what was left out of it. A citation opens its source at the side.
 * @param {{run: Run, result: Result}} props
 */
export function Report({ run, result }) {
  const [cited, setCited] = useState(/** @type {Evidence | undefined} */ (undefined));

  const close = () => setCited(undefined);

  /** @param {MouseEvent & {target: HTMLElement}} event */
  function openCitation(event) {
    const number = Number(event.target.dataset.cite);
    if (!number) return;
    event.preventDefault();
    setCited(result.evidence.find((item) => item.id === number));
  }

  return html`
    <${Removed} result=${result} />
    <${Unread} result=${result} />
    <article class="card report" onClick=${openCitation}><${Drawn} markup=${run.html} /></article>
    ${cited && html`<${Citation} key=${cited.id} runId=${run.run_id} item=${cited} onClose=${close} />`}
  `;
}

/** @param {{result: Result}} props */
function Removed({ result }) {
  const removed = result.claims.filter((claim) => claim.removed);
  if (!removed.length) return null;
  return html`<div class="card bad">
    <h3>${words.removed}</h3>
    ${removed.map((claim) => html`<p><s>${claim.text}</s>${` — ${claim.problems.join("; ")}`}</p>`)}
  </div>`;
}

/** @param {{result: Result}} props */
function Unread({ result }) {
  if (!result.unread.length) return null;
  return html`<div class="card warn">
    <h3>${words.unread}</h3>
    ${result.unread.slice(0, LISTED_UNREAD).map((item) => html`<div>${`${item.url} — ${item.reason}`}</div>`)}
  </div>`;
}

/**
 * Return the address of a quote's page or section.
 * @param {Evidence} item
 */
function linkOf({ url, page, anchor }) {
  const fragment = page ? `page=${page}` : anchor;
  return fragment && !url.includes("#") ? `${url}#${fragment}` : url;
}

/** @param {{runId: string, item: Evidence, onClose: () => void}} props */
function Citation({ runId, item, onClose }) {
  const path = `/runs/${runId}/evidence/${item.id}`;
  const reading = [filled(words.readAt, { time: when(item.accessed_at), via: item.via })];
  if (item.page) reading.push(filled(words.page, item));
  return html`<${Drawer} title=${`[${item.id}] ${item.title}`} onClose=${onClose}>
    <div class="soft"><${OutsideLink} url=${linkOf(item)} /></div>
    <p class="soft">${reading.join(" · ")}</p>
    ${item.steps.length > 1 && html`<p class="soft">${item.steps.join(" → ")}</p>`}
    <${Snapshot} path=${path} />
    ${item.screenshot && html`<img src="/api${path}/screenshot" alt=${words.screenshot} />`}
  <//>`;
}
