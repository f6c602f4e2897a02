import { api, request } from "/shared/api.js";
import { Field, Form, useFocus } from "/shared/controls.js";
import { html, useState } from "/shared/vendor/preact.js";
import { AuditResult } from "../components/audit-result.js";
import { linesOf } from "../components/inputs.js";
import { text } from "../text.js";

const words = text.auditPage;

export function AuditPage() {
  const [audit, setAudit] = useState(/** @type {Audit | undefined} */ (undefined));
  const report = useFocus();

  /** @param {FormData} data */
  async function submit(data) {
    setAudit(undefined);
    setAudit(await audited(data));
  }

  return html`
    <h1>${words.title}</h1>
    <p class="soft">${words.promise}</p>
    <${Form} class="card" action=${submit}>
      <${Field} label=${words.report}><textarea ref=${report} name="report" rows="5" /><//>
      <${Field} label=${words.file}><input type="file" name="file" accept=".md,.txt,.docx,.pdf,.html,.htm" /><//>
      <${Field} label=${words.sources}><textarea name="sources" rows="2" placeholder="https://…" /><//>
      <div class="row">
        <span class="soft grow"><span class="while-busy" role="status">${words.checking}</span></span>
        <button class="primary">${words.start}</button>
      </div>
    <//>
    ${audit && html`<${AuditResult} audit=${audit} />`}
  `;
}

/**
 * Send the chosen file, or else what was typed: an address, or the report itself.
 * @param {FormData} data
 * @returns {Promise<Audit>}
 */
async function audited(data) {
  const typed = String(data.get("report")).trim();
  const file = /** @type {File} */ (data.get("file"));
  const sources = linesOf(data.get("sources"));
  if (Boolean(typed) === Boolean(file.name)) throw new Error(words.oneReport);
  if (file.name) {
    const query = new URLSearchParams([["name", file.name], ...sources.map((source) => ["source", source])]);
    const response = await request(`/check/file?${query}`, { method: "POST", body: file });
    return response.json();
  }
  const isAddress = /^https?:\/\/\S+$/.test(typed);
  return api("/check", "POST", isAddress ? { report: typed, sources } : { markdown: typed, sources });
}
