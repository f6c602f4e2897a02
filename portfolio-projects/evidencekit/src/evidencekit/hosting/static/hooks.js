import { useEffect, useLayoutEffect, useState } from "./vendor/preact.js";

export const PROBLEM = "problem"; // an event on the window, which the frame shows; an empty one clears it

/** @param {string} message */
function announce(message) {
  dispatchEvent(new CustomEvent(PROBLEM, { detail: message }));
}

/**
 * Wrap something that the user sets off, so that it can be shown as busy and its failure is never silent.
 * @template {unknown[]} Arguments
 * @param {(...given: Arguments) => unknown} action
 */
export function useAction(action) {
  const [busy, setBusy] = useState(false);

  /** @param {Arguments} given */
  async function run(...given) {
    announce("");
    setBusy(true);
    try {
      await action(...given);
    } catch (error) {
      announce(error instanceof Error ? error.message : String(error));
    }
    setBusy(false);
  }

  return { busy, run };
}

/**
 * @template Data
 * @typedef {{data?: Data, error?: Error, reload: () => void}} Loading
 */

/**
 * Load data at first, on `reload`, and whenever `key` changes. An answer that has been overtaken is dropped.
 * @template Data
 * @param {() => Promise<Data>} load
 * @returns {Loading<Data>}
 */
export function useLoaded(load, key = "") {
  const [outcome, setOutcome] = useState(/** @type {{data?: Data, error?: Error}} */ ({}));
  const [round, setRound] = useState(0);

  useEffect(() => {
    let wanted = true;
    load().then(
      (data) => wanted && setOutcome({ data }),
      (error) => wanted && setOutcome({ error }),
    );
    return () => {
      wanted = false;
    };
  }, [key, round]);

  return { ...outcome, reload: () => setRound((count) => count + 1) };
}

/**
 * @param {string} name
 * @param {(event: any) => void} listener
 */
export function useWindowEvent(name, listener) {
  useLayoutEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  }, [name]);
}
