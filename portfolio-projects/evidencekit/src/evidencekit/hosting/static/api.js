import { sharedText } from "./language.js";
import { me } from "./me.js";

export const KEY_NEEDED = "key-needed"; // an event on the window, which the frame answers

export class ServerError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if there was no answer at all
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Fetch from the API, and throw the server's own words if it refuses.
 * @param {string} path
 * @param {RequestInit} options
 */
export async function request(path, options) {
  const headers = { ...options.headers, "X-CSRF-Token": me.csrf };
  const response = await fetch(`/api${path}`, { ...options, headers }).catch(() => {
    throw new ServerError(sharedText.unreachable, 0);
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(KEY_NEEDED));
  const problem = await response.json().catch(() => ({}));
  throw new ServerError(problem.detail ?? `HTTP ${response.status}`, response.status);
}

/**
 * @param {string} method
 * @param {unknown} body
 */
export function asJson(method, body) {
  return { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
}

/**
 * Send JSON, and return the JSON that comes back.
 * @param {string} path
 * @param {unknown} [body]
 */
export async function api(path, method = "GET", body) {
  const response = await request(path, asJson(method, body));
  return response.json();
}
