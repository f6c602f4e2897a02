import { OutsideLink } from "/shared/controls.js";
import { filled } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { text } from "../text.js";
import { Badge } from "./badge.js";

const GROUPS = ["contradicted", "unsupported", "uncited", "unchecked", "supported"];
const words = text.auditPage;

/** @param {AuditedClaim} claim */
function groupOf(claim) {
  return claim.reason.startsWith("uncited") ? "uncited" : claim.verdict;
}

/**
 * The totals, which also filter, and then each claim in the report's order.
 * @param {{audit: Audit}} props
 */
export function AuditResult({ audit }) {
  const [chosen, setChosen] = useState("");
  const shown = audit.claims.filter((claim) => !chosen || groupOf(claim) === chosen);

  /** @param {string} group */
  function filter(group) {
    const count = audit.claims.filter((claim) => groupOf(claim) === group).length;
    if (!count) return null;
    const toggle = () => setChosen(chosen === group ? "" : group);
    return html`<button aria-pressed=${chosen === group} onClick=${toggle}>
      ${`${text.states[group]} ${count}`}
    </button>`;
  }

  return html`
    <h2>${filled(words.total, audit.totals)}</h2>
    <div class="row">${GROUPS.map(filter)}</div>
    ${audit.warnings.map((warning) => html`<p class="card warn">${warning}</p>`)}
    <${DeadLinks} audit=${audit} />
    ${shown.map((claim) => html`<${ClaimCard} claim=${claim} />`)}
  `;
}

/** @param {{audit: Audit}} props */
function DeadLinks({ audit }) {
  if (!audit.unread.length) return null;
  return html`<div class="card warn">
    <h3>${words.unread}</h3>
    ${audit.unread.map((item) => html`<div>${`${item.url} — ${item.detail || item.reason}`}</div>`)}
  </div>`;
}

/** @param {{claim: AuditedClaim}} props */
function ClaimCard({ claim }) {
  const group = groupOf(claim);
  return html`<div class="card audited">
    <div>
      <${Badge} state=${group} />
      <p>${claim.text}</p>
    </div>
    <div>
      <span class="soft">${claim.reason.startsWith("unread") ? words.notRead : words.beside[group]}</span>
      ${claim.quote && html`<blockquote>${claim.quote}</blockquote>`}
      <div class="soft"><${OutsideLink} url=${claim.url} /></div>
    </div>
  </div>`;
}
