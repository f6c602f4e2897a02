import { api } from "/shared/api.js";
import { Field, Form, useFocus, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { html, useState } from "/shared/vendor/preact.js";
import { Select, Tick, linesOf } from "../components/inputs.js";
import { PlanEditor } from "../components/plan-editor.js";
import { startRun } from "../navigation.js";
import { text } from "../text.js";

const words = text.askPage;

export function AskPage() {
  const allowed = useLoaded(() => api("/folders"));
  return html`
    <h1>${words.title}</h1>
    <p class="soft">${words.promise}</p>
    ${whenLoaded(allowed, (folders) => html`<${Asking} folders=${folders} />`)}
  `;
}

/**
 * @param {FormData} data
 * @returns {Record<string, unknown>}
 */
function requestOf(data) {
  return {
    question: data.get("question"),
    sources: [...data.getAll("folder"), ...linesOf(data.get("sources"))],
    depth: data.get("depth"),
    web: data.has("web"),
    browser: data.has("browser"),
    audience: data.get("audience"),
    words: Number(data.get("words")) || null,
  };
}

/**
 * The question, and for a deep run or on request its outline, before anything more is spent.
 * @param {{folders: string[]}} props
 */
function Asking({ folders }) {
  const [planned, setPlanned] = useState(/** @type {{request: Record<string, unknown>, plan: Plan} | null} */ (null));

  /** @param {Record<string, unknown>} request */
  async function makePlan(request) {
    setPlanned({ request, plan: await api("/plans", "POST", request) });
  }

  /** @param {FormData} data */
  function submit(data) {
    const request = requestOf(data);
    return data.has("steer") || request.depth === "deep" ? makePlan(request) : startRun(request);
  }

  const editor =
    planned &&
    html`<h2>${planned.request.question}</h2>
      <${PlanEditor}
        plan=${planned.plan}
        onClarify=${(/** @type {string} */ clarification) => makePlan({ ...planned.request, clarification })}
        onStart=${(/** @type {string} */ outline) => startRun({ ...planned.request, outline })}
        onBack=${() => setPlanned(null)}
      />`;
  // The form is only hidden, so that going back finds it as it was left.
  return html`<div hidden=${Boolean(planned)}><${QuestionForm} folders=${folders} submit=${submit} /></div>
    ${editor}`;
}

/**
 * Enter sends, except with Shift or while an input method is choosing a word.
 * @param {KeyboardEvent & {currentTarget: HTMLTextAreaElement}} event
 */
function sendOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

/** @param {{folders: string[], submit: (data: FormData) => unknown}} props */
function QuestionForm({ folders, submit }) {
  const question = useFocus();
  const folderTicks = folders.map(
    (folder) => html`<${Tick} name="folder" value=${folder} label=${folder} ticked=${folders.length === 1} />`,
  );
  return html`<${Form} class="card" action=${submit}>
    <${Field} label=${words.question}>
      <textarea ref=${question} name="question" rows="3" required maxlength="4000" onKeyDown=${sendOnEnter} />
    <//>
    ${folderTicks}
    <${Field} label=${words.sources}><textarea name="sources" rows="2" placeholder="https://…" /><//>
    ${!folders.length && html`<p class="soft">${words.noFolders}</p>`}
    <div class="row">
      <${Tick} name="web" label=${words.web} />
      <${Tick} name="browser" label=${words.browser} />
      <${Tick} name="steer" label=${words.steer} />
    </div>
    <div class="row">
      <${Field} label=${words.audience}><input name="audience" maxlength="1000" /><//>
      <${Field} label=${words.length}><input name="words" type="number" min="50" max="20000" /><//>
    </div>
    <div class="row">
      <span class="grow"
        ><${Select} name="depth" label=${words.depth} options=${words.depths} chosen="standard"
      /></span>
      <span class="soft while-busy">${words.planning}</span>
      <button class="primary">${words.start}</button>
    </div>
  <//>`;
}
