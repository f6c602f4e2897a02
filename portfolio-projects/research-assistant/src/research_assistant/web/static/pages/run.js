import { api } from "/shared/api.js";
import { Button, Form, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { filled, sharedText, when } from "/shared/language.js";
import { canWork } from "/shared/me.js";
import { ShareButton } from "/shared/team/sharing.js";
import { html } from "/shared/vendor/preact.js";
import { Badge } from "../components/badge.js";
import { Tick } from "../components/inputs.js";
import { KeepReport } from "../components/keep-report.js";
import { LiveRun } from "../components/live-run.js";
import { Report } from "../components/report.js";
import { Costs } from "../components/timeline.js";
import { startRun } from "../navigation.js";
import { text } from "../text.js";

const UNDER_WAY = ["queued", "running"];
const FORMATS = ["md", "html", "docx", "pdf", "bib", "zip"];
const words = text.runPage;

/** @param {{name: string}} props */
export function RunPage({ name }) {
  const loading = useLoaded(() => api(`/runs/${encodeURIComponent(name)}`));
  return whenLoaded(loading, (/** @type {Run} */ run) => {
    if (UNDER_WAY.includes(run.status)) return html`<${LiveRun} run=${run} onEnd=${loading.reload} />`;
    if (run.result) return html`<${FinishedRun} run=${run} />`;
    return html`<${StoppedRun} run=${run} onResumed=${loading.reload} />`;
  });
}

/** @param {Run} run */
const isMine = (run) => canWork && !run.shared_by;

/** @param {{run: Run, onResumed: () => void}} props */
function StoppedRun({ run, onResumed }) {
  const resume = () => api(`/runs/${run.run_id}/resume`, "POST").then(onResumed);
  return html`
    <h1>${run.question}</h1>
    <div class="card">
      <div class="row">
        <${Badge} state=${run.status} />
        <span class="grow">${words.kept}</span>
        ${isMine(run) && html`<${Button} primary action=${resume}>${text.resume}<//>`}
      </div>
      ${run.cause && html`<p><code>${run.cause}</code></p>`}
    </div>
    <${Costs} run=${run} />
  `;
}

/** @param {{run: Run}} props */
function FinishedRun({ run }) {
  const offered = FORMATS.filter((kind) => kind !== "zip" || !run.shared_by);
  const sharer = run.shared_by && filled(sharedText.sharing.by, { from: run.shared_by });
  const downloads = offered.map(
    (kind) => html`<a class="button" href="/api/runs/${run.run_id}/export?format=${kind}">${kind.toUpperCase()}</a>`,
  );

  return html`
    <div class="row">
      <${Badge} state=${run.status} />
      <span class="soft grow">${[when(run.created_at), sharer].filter(Boolean).join(" · ")}</span>
      ${downloads} ${isMine(run) && html`<${ShareButton} kind="run" name=${run.run_id} canLink />`}
    </div>
    ${run.can_be_kept && isMine(run) && html`<${KeepReport} runId=${run.run_id} />`}
    <${Report} run=${run} result=${run.result} />
    ${isMine(run) && html`<${FollowUp} run=${run} />`}
    <${Costs} run=${run} />
  `;
}

/** @param {{run: Run}} props */
function FollowUp({ run }) {
  /** @param {FormData} data */
  function followUp(data) {
    return startRun({ question: data.get("question"), follow_up: run.run_id, revise: data.has("revise") });
  }

  return html`<${Form} class="row" action=${followUp}>
    <input class="grow" name="question" required aria-label=${words.followUp} placeholder=${words.followUpHint} />
    <${Tick} name="revise" label=${words.revise} />
    <button class="primary">${text.ask}</button>
  <//>`;
}
