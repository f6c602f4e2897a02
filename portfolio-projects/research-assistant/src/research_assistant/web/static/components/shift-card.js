import { when } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { runAddress } from "../navigation.js";
import { text } from "../text.js";
import { Badge } from "./badge.js";
import { Drawn } from "./drawn.js";

const LISTED_CHANGES = 30;
const WORD_OR_CHARACTER = /[\w$.,:/-]+|[^]/g;

/** @param {{shift: Shift}} props */
export function ShiftCard({ shift }) {
  const researched = shift.outcome === "researched";
  return html`<div class="card">
    <div class="row">
      <${Badge} state=${researched ? shift.level : shift.outcome} />
      <span class="grow">${shift.reason}</span>
      <span class="soft">${when(shift.at)}</span>
    </div>
    ${shift.changes.slice(0, LISTED_CHANGES).map((change) => html`<${Difference} ...${change} />`)}
    ${researched && html`<${Brief} shift=${shift} />`}
  </div>`;
}

/** @param {{shift: Shift}} props */
function Brief({ shift }) {
  return html`<details class="brief">
    <summary>${text.watchPage.brief}</summary>
    <${Drawn} markup=${shift.html} />
    <a href=${runAddress(shift.run_id)}>${text.openReport}</a>
  </details>`;
}

/**
 * Split two texts into the start and the end that they share, and what each has in between.
 * @param {string} was
 * @param {string} now
 */
function compare(was, now) {
  const removed = [...(was.match(WORD_OR_CHARACTER) ?? [])];
  const added = [...(now.match(WORD_OR_CHARACTER) ?? [])];
  let start = "";
  let end = "";
  while (removed.length && removed[0] === added[0]) {
    start += removed.shift();
    added.shift();
  }
  while (removed.length && removed.at(-1) === added.at(-1)) {
    end = removed.pop() + end;
    added.pop();
  }
  return { start, removed: removed.join(""), added: added.join(""), end };
}

/** @param {Change} props */
function Difference({ was, now, context }) {
  const { start, removed, added, end } = compare(was, now);
  const parts = [
    context && html`<span class="soft">${`${context}: `}</span>`,
    start,
    removed && html`<del>${removed}</del>`,
    removed && added && " ",
    added && html`<ins>${added}</ins>`,
    end,
  ];
  return html`<p>${parts}</p>`;
}
