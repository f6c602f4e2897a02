// Small components that both apps use. Preact sets all that they are given as text, never as markup.
import { useAction } from "./hooks.js";
import { sharedText } from "./language.js";
import { html, useLayoutEffect, useRef } from "./vendor/preact.js";

/** @typedef {import("preact").ComponentChildren} Children */

/** @param {{label: string, children: Children}} props */
export function Field({ label, children }) {
  return html`<label class="grow">${label}${children}</label>`;
}

/** @param {{action: () => unknown, primary?: boolean, children: Children}} props */
export function Button({ action, primary, children }) {
  const { busy, run } = useAction(action);
  return html`<button type="button" class=${primary ? "primary" : ""} disabled=${busy} onClick=${() => run()}>
    ${children}
  </button>`;
}

/**
 * A form that is sent once at a time.
 * @param {{action: (data: FormData, form: HTMLFormElement) => unknown, class?: string, children: Children}} props
 */
export function Form({ action, class: look, children }) {
  const { busy, run } = useAction(action);

  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function submit(event) {
    event.preventDefault();
    if (!busy) run(new FormData(event.currentTarget), event.currentTarget);
  }

  return html`<form class=${look} aria-busy=${busy} onSubmit=${submit}>${children}</form>`;
}

/** Return a ref for the element that takes the focus as it appears. */
export function useFocus() {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => element.current?.focus({ preventScroll: true }), []);
  return element;
}

/**
 * Only a web address becomes a link.
 * @param {{url: string}} props
 */
export function OutsideLink({ url }) {
  if (!/^https?:/.test(url)) return url;
  return html`<a href=${url} target="_blank" rel="noreferrer">${url}</a>`;
}

/**
 * Show data once it has come, or why it did not.
 * @template Data
 * @param {import("./hooks.js").Loading<Data>} loading
 * @param {(data: Data) => Children} show
 */
export function whenLoaded({ data, error, reload }, show) {
  if (error) {
    return html`<div class="empty">
      ${error.message}
      <p><${Button} action=${reload}>${sharedText.tryAgain}<//></p>
    </div>`;
  }
  return data === undefined ? null : show(data);
}

/**
 * Something that is shown only once, ready to be copied.
 * @param {{label: string, value: string}} props
 */
export function Secret({ label, value }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const selectAll = ({ currentTarget }) => currentTarget.select();
  return html`<${Field} label=${label}><input readonly value=${value} onFocus=${selectAll} /><//>`;
}
