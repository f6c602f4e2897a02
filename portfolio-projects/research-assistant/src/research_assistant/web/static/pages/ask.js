import { api } from "/shared/api.js";
import { Field, Form, useFocus, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { html } from "/shared/vendor/preact.js";
import { Select, Tick, linesOf } from "../components/inputs.js";
import { startRun } from "../navigation.js";
import { text } from "../text.js";

const words = text.askPage;

export function AskPage() {
  const allowed = useLoaded(() => api("/folders"));
  return html`
    <h1>${words.title}</h1>
    <p class="soft">${words.promise}</p>
    ${whenLoaded(allowed, (folders) => html`<${QuestionForm} folders=${folders} />`)}
  `;
}

/** @param {FormData} data */
function submit(data) {
  return startRun({
    question: data.get("question"),
    sources: [...data.getAll("folder"), ...linesOf(data.get("sources"))],
    depth: data.get("depth"),
    web: data.has("web"),
    browser: data.has("browser"),
  });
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

/** @param {{folders: string[]}} props */
function QuestionForm({ folders }) {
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
    </div>
    <div class="row">
      <span class="grow"
        ><${Select} name="depth" label=${words.depth} options=${words.depths} chosen="standard"
      /></span>
      <button class="primary">${words.start}</button>
    </div>
  <//>`;
}
