import { Button } from "/shared/controls.js";
import { filled } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { fileName, text } from "../text.js";

/** @type {Scope} */
export const EVERYTHING = { collection: "", documents: [] };

/**
 * Say which documents a question goes to, and let that be changed.
 * @param {{scope: Scope, onScope: (scope: Scope) => void, collections: string[]}} props
 */
export function ScopePicker({ scope, onScope, collections }) {
  if (scope.documents.length) {
    const names = scope.documents.map(fileName).join(", ");
    return html`<span class="soft">${filled(text.onlyIn, { names })}</span>
      <${Button} action=${() => onScope(EVERYTHING)}>${text.allDocuments}<//>`;
  }
  const names = [...new Set([...collections, scope.collection])].filter(Boolean);
  if (!names.length) return null;

  /** @param {{target: HTMLSelectElement}} event */
  const choose = ({ target }) => onScope({ collection: target.value, documents: [] });

  return html`<select aria-label=${text.lookIn} value=${scope.collection} onChange=${choose}>
    <option value="">${text.allDocuments}</option>
    ${names.map((name) => html`<option value=${name}>${name}</option>`)}
  </select>`;
}
