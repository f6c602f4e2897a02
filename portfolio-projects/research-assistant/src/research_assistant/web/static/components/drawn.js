import { html } from "/shared/vendor/preact.js";

/**
 * The one place where markup is set. The server draws it from a report's data, and escapes all of its text.
 * @param {{markup: string}} props
 */
export function Drawn({ markup }) {
  return html`<div class="drawn" dangerouslySetInnerHTML=${{ __html: markup }} />`;
}
