import { filled } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { text } from "../text.js";

/** @param {TraceEvent} event */
export function tokensOf(event) {
  return event.kind === "model" ? event.prompt_tokens + event.completion_tokens : 0;
}

/**
 * Put an event into words; "" for a kind that is not shown.
 * @param {TraceEvent} event
 */
function describe(event) {
  const template = text.events[event.outcome === "read" ? "read" : event.kind] ?? "";
  return filled(template, {
    ...event,
    ...event.notice,
    list: (event.questions ?? event.headings)?.join(" · "),
    found: event.failure ?? event.results ?? event.result,
    tick: event.answered ? "✓" : "✗",
    tokens: event.tokens ?? tokensOf(event),
  });
}

/** @param {{events: TraceEvent[]}} props */
export function Timeline({ events }) {
  const moments = events.filter(describe).map((event) => {
    const time = new Date(event.at).toLocaleTimeString("en-GB");
    return html`<li key=${event.id}><time>${time}</time>${describe(event)}</li>`;
  });
  return html`<ol class="timeline" aria-live="polite">
    ${moments}
  </ol>`;
}

/**
 * A run's trace, and what each step cost.
 * @param {{run: Run}} props
 */
export function Costs({ run }) {
  const title = [filled(text.runPage.timeline, run.summary), run.usage?.cost?.toFixed(4)];
  const rows = Object.entries(run.summary.nodes).map(([name, node]) => {
    const cells = [name, node.seconds, node.model_calls, node.tokens];
    return html`<tr>
      ${cells.map((cell) => html`<td>${cell}</td>`)}
    </tr>`;
  });
  return html`<details class="card">
    <summary>${title.filter(Boolean).join(" · ")}</summary>
    <${Timeline} events=${run.trace} />
    <table>
      <tr>
        ${text.runPage.columns.map((name) => html`<th>${name}</th>`)}
      </tr>
      ${rows}
    </table>
  </details>`;
}
