import { api } from "/shared/api.js";
import { Form, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { when } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { Badge } from "../components/badge.js";
import { runAddress } from "../navigation.js";
import { text } from "../text.js";

const words = text.historyPage;

export function HistoryPage() {
  const [query, setQuery] = useState("");
  const found = useLoaded(() => api(`/runs?q=${encodeURIComponent(query)}`), query);

  /** @param {FormData} data */
  function search(data) {
    setQuery(String(data.get("query")));
    found.reload();
  }

  return html`
    <h1>${text.history}</h1>
    <${Form} class="row" action=${search}>
      <input class="grow" name="query" type="search" aria-label=${words.search} placeholder=${words.hint} />
      <button>${words.search}</button>
    <//>
    ${whenLoaded(found, (runs) => html`<${RunList} runs=${runs} searched=${Boolean(query)} />`)}
  `;
}

/** @param {{runs: ListedRun[], searched: boolean}} props */
function RunList({ runs, searched }) {
  if (runs.length) return runs.map((run) => html`<${RunCard} key=${run.run_id} run=${run} />`);
  return html`<div class="empty">${searched ? words.noMatch : html`<a href="#/">${words.empty}</a>`}</div>`;
}

/** @param {{run: ListedRun}} props */
function RunCard({ run }) {
  return html`<a class="card" href=${runAddress(run.run_id)}>
    <div class="row">
      <span class="grow">${run.question}</span>
      <${Badge} state=${run.status} />
      <span class="soft">${when(run.created_at)}</span>
    </div>
  </a>`;
}
