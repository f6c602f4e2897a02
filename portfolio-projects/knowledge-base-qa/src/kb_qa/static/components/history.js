import { api } from "/shared/api.js";
import { Button, whenLoaded } from "/shared/controls.js";
import { Drawer } from "/shared/drawer.js";
import { useLoaded } from "/shared/hooks.js";
import { filled, sharedText } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { text } from "../text.js";

const PAGE = 50;

/** @param {{current: string, onClose: () => void}} props */
export function History({ current, onClose }) {
  const [wanted, setWanted] = useState("");
  const [offset, setOffset] = useState(0);
  const query = String(new URLSearchParams({ q: wanted, limit: String(PAGE + 1), offset: String(offset) }));
  const loading = useLoaded(() => /** @type {Promise<Kept[]>} */ (api(`/conversations?${query}`)), query);

  /** @param {{target: HTMLInputElement}} event */
  function search({ target }) {
    setWanted(target.value);
    setOffset(0);
  }

  /** @param {Kept} kept */
  async function remove(kept) {
    if (!confirm(filled(text.confirmDeleteConversation, kept))) return;
    await api(`/conversations/${kept.id}`, "DELETE");
    if (kept.id === current) location.hash = "";
    loading.reload();
  }

  /** @param {Kept} kept */
  const line = (kept) =>
    html`<div class="line" key=${kept.id}>
      <a class="grow" href="#${kept.id}" onClick=${onClose}>${kept.title}</a>
      <span class="soft">${new Date(kept.at).toLocaleDateString(sharedText.locale)}</span>
      <${Button} action=${() => remove(kept)}>${text.delete}<//>
    </div>`;

  /** @param {Kept[]} found */
  const list = (found) => html`
    ${found.length ? found.slice(0, PAGE).map(line) : html`<div class="empty">${text.noConversations}</div>`}
    <div class="row">
      ${offset > 0 && html`<${Button} action=${() => setOffset(offset - PAGE)}>${text.newer}<//>`}
      ${found.length > PAGE && html`<${Button} action=${() => setOffset(offset + PAGE)}>${text.older}<//>`}
    </div>
  `;

  return html`<${Drawer} title=${text.conversations} onClose=${onClose}>
    <input class="wide" type="search" aria-label=${text.search} placeholder=${text.search} onInput=${search} />
    ${whenLoaded(loading, list)}
  <//>`;
}
