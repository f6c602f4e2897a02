// Who is looking. It is asked once, before anything is drawn.

/**
 * @typedef {object} Me
 * @property {string} name
 * @property {"viewer" | "member" | "admin"} role
 * @property {boolean} has_account
 * @property {boolean} is_team
 * @property {number | null} daily_tokens
 * @property {number} spent_today
 * @property {string} csrf
 */

const response = await fetch("/api/me").catch(() => null);

/** @type {Me} */
const ALONE = {
  name: "",
  role: "member",
  has_account: false,
  is_team: false,
  daily_tokens: null,
  spent_today: 0,
  csrf: "",
};

/** @type {Me} */
export const me = response?.ok ? await response.json() : ALONE;
export const mustSignIn = response?.status === 401;
export const canWork = me.role !== "viewer";
