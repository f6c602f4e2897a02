import { api } from "/shared/api.js";
import { Field, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { filled, when } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { named } from "../navigation.js";
import { text } from "../text.js";
import { Context, compare } from "./difference.js";

const words = text.watchPage;

/**
 * Any two versions side by side; at first, the last two.
 * @param {{name: string, owner: string, versions: Version[]}} props
 */
export function Versions({ name, owner, versions }) {
  const [older, setOlder] = useState(versions[versions.length - 2].version);
  const [newer, setNewer] = useState(versions[versions.length - 1].version);
  const [whole, setWhole] = useState(false);
  const path = `/watches/diff?${named(name, owner)}&old=${older}&new=${newer}&whole=${whole}`;
  const loading = useLoaded(() => api(path), path);
  return html`
    <div class="row">
      <${Choice} label=${words.older} versions=${versions} chosen=${older} onChosen=${setOlder} />
      <${Choice} label=${words.newer} versions=${versions} chosen=${newer} onChosen=${setNewer} />
    </div>
    ${whenLoaded(
      loading,
      (/** @type {{rows: ComparedRow[]}} */ { rows }) =>
        html`<table class="sides">
          ${rows.map((row) => html`<${Row} row=${row} onUnfold=${() => setWhole(true)} />`)}
        </table>`,
    )}
  `;
}

/** @param {{label: string, versions: Version[], chosen: number, onChosen: (version: number) => void}} props */
function Choice({ label, versions, chosen, onChosen }) {
  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  const choose = (event) => onChosen(Number(event.currentTarget.value));
  const options = versions.map(
    (each) => html`<option value=${each.version}>${`${filled(words.version, each)} · ${when(each.at)}`}</option>`,
  );
  return html`<${Field} label=${label}
    ><select value=${chosen} onChange=${choose}>
      ${options}
    </select><//
  >`;
}

/** @param {{row: ComparedRow, onUnfold: () => void}} props */
function Row({ row, onUnfold }) {
  if (row.state === "folded") {
    return html`<tr class="folded">
      <td colspan="2"><button onClick=${onUnfold}>${filled(words.unchanged, row)}</button></td>
    </tr>`;
  }
  const { start, removed, added, end } = compare(row.was, row.now);
  const context = row.state === "changed" && html`<${Context} context=${row.context} />`;
  const moved = row.state === "moved" && html`<small class="soft">${` ${words.moved}`}</small>`;
  return html`<tr class=${row.state}>
    <td>${row.was && [context, start, removed && html`<del>${removed}</del>`, end]}</td>
    <td>${row.now && [context, start, added && html`<ins>${added}</ins>`, end, moved]}</td>
  </tr>`;
}
