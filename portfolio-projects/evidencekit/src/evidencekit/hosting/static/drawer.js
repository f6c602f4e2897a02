import { api } from "./api.js";
import { whenLoaded } from "./controls.js";
import { useLoaded } from "./hooks.js";
import { sharedText } from "./language.js";
import { html, useLayoutEffect, useRef } from "./vendor/preact.js";

const ABOVE_THE_QUOTE = 120; // pixels of its context that are left in view

/**
 * A panel at the side. Escape, its button or a click beside it closes it.
 * @param {{title: string, onClose: () => void, children: import("preact").ComponentChildren}} props
 */
export function Drawer({ title, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const close = () => dialog.current?.close();

  useLayoutEffect(() => {
    dialog.current?.addEventListener("close", onClose);
    dialog.current?.showModal();
  }, []);

  /** @param {MouseEvent} event */
  function closeIfBeside(event) {
    if (event.target === dialog.current && event.offsetX < 0) close();
  }

  return html`<dialog ref=${dialog} aria-label=${title} onClick=${closeIfBeside}>
    <div class="row">
      <h2 class="grow">${title}</h2>
      <button onClick=${close}>${sharedText.close}</button>
    </div>
    ${children}
  </dialog>`;
}

/**
 * A quote, marked inside the text around it.
 * @param {{path: string}} props
 */
export function Snapshot({ path }) {
  const excerpt = useLoaded(() => api(path), path);
  return whenLoaded(excerpt, (parts) => html`<${Excerpt} ...${parts} />`);
}

/** @param {{before: string, quote: string, after: string}} props */
function Excerpt({ before, quote, after }) {
  const mark = useRef(/** @type {HTMLElement | null} */ (null));

  useLayoutEffect(() => {
    mark.current?.parentElement?.scrollTo({ top: mark.current.offsetTop - ABOVE_THE_QUOTE });
  }, [quote]);

  return html`<div class="snapshot" tabindex="0">${before}<mark ref=${mark}>${quote}</mark>${after}</div>`;
}
