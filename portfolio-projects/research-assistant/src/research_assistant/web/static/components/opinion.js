import { Button } from "/shared/controls.js";
import { html } from "/shared/vendor/preact.js";
import { text } from "../text.js";

const words = text.opinions;

/**
 * Lets the user say that a grade was wrong, shows what they said, and lets them take it back.
 * `send` is given the end of a query, which is empty to undo.
 * @param {{given?: string, offered: string[], send: (query: string) => unknown}} props
 */
export function Opinion({ given, offered, send }) {
  if (given) {
    return html`<span class="soft">${words.given[given]}</span> <${Button} action=${() => send("")}>${words.undo}<//>`;
  }
  return offered.map((name) => html`<${Button} action=${() => send(`&opinion=${name}`)}>${words.give[name]}<//>`);
}
