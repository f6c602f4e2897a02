import { api } from "/shared/api.js";

/** @param {string} runId */
export const runAddress = (runId) => `#/runs/${encodeURIComponent(runId)}`;

/** @param {string} name */
export const watchAddress = (name) => `#/watches/${encodeURIComponent(name)}`;

/**
 * Start a run, and go to its page.
 * @param {object} question
 */
export async function startRun(question) {
  const accepted = await api("/runs", "POST", question);
  location.hash = runAddress(accepted.run_id);
}

/** @param {string} tag */
export const taggedAddress = (tag) => `#/watches//${encodeURIComponent(tag)}`;

/**
 * Return the part of a query that names a watch.
 * @param {string} name
 */
export const named = (name) => `name=${encodeURIComponent(name)}`;
