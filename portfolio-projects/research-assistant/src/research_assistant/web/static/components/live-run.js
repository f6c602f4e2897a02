import { api } from "/shared/api.js";
import { Button } from "/shared/controls.js";
import { filled } from "/shared/language.js";
import { html, useEffect, useState } from "/shared/vendor/preact.js";
import { text } from "../text.js";
import { Badge } from "./badge.js";
import { Timeline, tokensOf } from "./timeline.js";

/** @param {TraceEvent[]} events */
function totals(events) {
  let pages = 0;
  let tokens = 0;
  for (const event of events) {
    if (event.kind === "indexed") pages += event.documents;
    if (event.outcome === "read") pages += 1;
    tokens += tokensOf(event);
  }
  return { pages, tokens };
}

/**
 * A run that is under way. If the line drops, the browser reconnects and the server goes on from the last event.
 * @param {{run: Run, onEnd: () => void}} props
 */
export function LiveRun({ run, onEnd }) {
  const [events, setEvents] = useState(/** @type {TraceEvent[]} */ ([]));
  const [progress, setProgress] = useState("");
  const [drafts, setDrafts] = useState(/** @type {Record<string, string>} */ ({}));

  useEffect(() => {
    const stream = new EventSource(`/api/runs/${run.run_id}/events`);
    stream.addEventListener("trace", ({ data }) => {
      setEvents((earlier) => [...earlier, JSON.parse(data)]);
      setProgress("");
    });
    stream.addEventListener("progress", ({ data }) => setProgress(filled(text.runPage.indexing, JSON.parse(data))));
    stream.addEventListener("draft", ({ data }) => {
      const draft = JSON.parse(data);
      setDrafts((earlier) => ({ ...earlier, [draft.heading]: draft.text }));
    });
    stream.addEventListener("end", onEnd);
    return () => stream.close();
  }, [run.run_id]);

  const isWriting = Object.keys(drafts).length > 0;
  const cancel = () => api(`/runs/${run.run_id}/cancel`, "POST");
  return html`
    <h1>${run.question}</h1>
    <div class="card">
      <div class="row">
        <${Badge} state=${events.length ? "running" : run.status} />
        <span class="soft grow">${progress || filled(text.runPage.meter, totals(events))}</span>
        ${!run.shared_by && html`<${Button} action=${cancel}>${text.runPage.cancel}<//>`}
      </div>
      ${run.has_no_worker && !events.length && html`<p class="card warn">${text.runPage.noWorker}</p>`}
      ${!isWriting && html`<${Timeline} events=${events} />`}
    </div>
    ${isWriting && html`<${Drafts} drafts=${drafts} />`}
    ${isWriting && html`<div class="card"><${Timeline} events=${events} /></div>`}
  `;
}

/**
 * What the model has written so far, as plain text: nothing in it has been checked.
 * @param {{drafts: Record<string, string>}} props
 */
function Drafts({ drafts }) {
  const sections = Object.entries(drafts).map(
    ([heading, words]) =>
      html`${heading && html`<h3>${heading}</h3>`}
        <p class="draft">${words}</p>`,
  );
  return html`<div class="card warn"><${Badge} state="draft" />${sections}</div>`;
}
