import { Field } from "/shared/controls.js";
import { filled } from "/shared/language.js";
import { html, useRef, useState } from "/shared/vendor/preact.js";
import { send } from "../sending.js";
import { text } from "../text.js";

/** @param {{label: string, collection: string, onChanged: () => void}} props */
export function Uploads({ label, collection, onChanged }) {
  const [uploads, setUploads] = useState(/** @type {Upload[]} */ ([]));
  const queue = useRef(Promise.resolve());

  /**
   * @param {File} file
   * @param {Partial<Upload>} news
   */
  function update(file, news) {
    setUploads((all) => all.map((upload) => (upload.file === file ? { ...upload, ...news } : upload)));
  }

  /** @param {File} file */
  function remove(file) {
    setUploads((all) => all.filter((upload) => upload.file !== file));
  }

  /** @param {Upload} upload */
  async function take({ file, stop }) {
    /** @param {Record<string, string>} options */
    const attempt = (options) => send(file, { collection, ...options }, stop.signal, (step) => update(file, { step }));
    if (stop.signal.aborted) return;
    let outcome = await attempt({});
    if (outcome.data.name_is_taken) {
      if (confirm(filled(text.confirmReplace, { name: file.name }))) outcome = await attempt({ replace: "true" });
      else outcome = { kind: "cancelled", data: {} };
    }
    if (outcome.kind === "error") update(file, { error: outcome.data.detail });
    else remove(file);
    onChanged();
  }

  /** @param {{target: HTMLInputElement}} event */
  function choose({ target: picker }) {
    const chosen = [...(picker.files ?? [])].map((file) => ({ file, stop: new AbortController() }));
    picker.value = ""; // or choosing the same file again would be no change
    setUploads((all) => [...all, ...chosen]);
    for (const upload of chosen) queue.current = queue.current.then(() => take(upload));
  }

  /** @param {Upload} upload */
  function dismiss(upload) {
    upload.stop.abort();
    remove(upload.file);
  }

  return html`
    <${Field} label=${label}><input type="file" multiple onChange=${choose} /><//>
    ${uploads.map((upload) => html`<${UploadLine} upload=${upload} onDismiss=${() => dismiss(upload)} />`)}
  `;
}

/** @param {{upload: Upload, onDismiss: () => void}} props */
function UploadLine({ upload: { file, step, error }, onDismiss }) {
  if (error) {
    return html`<div class="line bad" role="alert">
      <span class="grow">${error.includes(file.name) ? error : `${file.name}: ${error}`}</span>
      <button onClick=${onDismiss}>${text.dismiss}</button>
    </div>`;
  }
  const isMeasured = step && step.stage !== "reading";
  return html`<div class="line">
    <span class="grow">${file.name}</span>
    <span class="soft">${text.stages[step?.stage ?? "waiting"]}</span>
    ${
      isMeasured
        ? html`<progress aria-label=${file.name} value=${step.done} max=${step.total} />`
        : html`<progress aria-label=${file.name} />`
    }
    <button onClick=${onDismiss}>${text.cancel}</button>
  </div>`;
}
