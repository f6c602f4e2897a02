import { ServerError, api, request } from "/shared/api.js";
import { Field, whenLoaded } from "/shared/controls.js";
import { useAction, useLoaded } from "/shared/hooks.js";
import { filled } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { fileName, text } from "../text.js";

const LISTED_FILES = 200;
const NAME_TAKEN = 409;

/** @param {File} file */
async function upload(file) {
  const path = `/documents?name=${encodeURIComponent(file.name)}`;
  const options = { method: "POST", body: file };
  try {
    await request(path, options);
  } catch (error) {
    const nameIsTaken = error instanceof ServerError && error.status === NAME_TAKEN;
    if (!nameIsTaken) throw error;
    if (confirm(filled(text.confirmReplace, { name: file.name }))) await request(`${path}&replace=true`, options);
  }
}

export function Library() {
  const loading = useLoaded(() => api("/documents"));
  return whenLoaded(loading, (files) => html`<${Files} files=${files} onChanged=${loading.reload} />`);
}

/** @param {{files: ListedFile[], onChanged: () => void}} props */
function Files({ files, onChanged }) {
  const [wasEmpty] = useState(files.length === 0);
  const adding = useAction(async (/** @type {{target: HTMLInputElement}} */ { target: picker }) => {
    try {
      for (const file of picker.files ?? []) await upload(file);
    } finally {
      picker.value = ""; // or choosing the same file again would be no change
      onChanged();
    }
  });

  const count = files.length === 1 ? text.oneDocument : filled(text.documents, { count: files.length });
  return html`<details class="card" open=${wasEmpty}>
    <summary>${adding.busy ? text.reading : count}</summary>
    <${Field} label=${files.length ? text.addFiles : text.addFirstFiles}>
      <input type="file" multiple onChange=${adding.run} />
    <//>
    ${files.slice(0, LISTED_FILES).map((file) => html`<${FileLine} file=${file} />`)}
  </details>`;
}

/** @param {{file: ListedFile}} props */
function FileLine({ file }) {
  if (file.problem) return html`<div class="warn">${`${fileName(file.source)} — ${file.problem}`}</div>`;
  return html`<div class="soft">${fileName(file.source)}</div>`;
}
