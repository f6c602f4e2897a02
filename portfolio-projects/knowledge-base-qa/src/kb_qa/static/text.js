import { filled, inOurLanguage } from "/shared/language.js";
import en from "./messages/en.js";
import zh from "./messages/zh.js";

export const text = inOurLanguage({ en, zh });

/** @param {string} path */
export function fileName(path) {
  return path.split(/[/\\]/).at(-1);
}

/**
 * Say where a quote is.
 * @param {CitedSource} item
 */
export function placeOf(item) {
  const page = item.page && filled(text.page, item);
  const lines = item.lines && filled(text.lines, { range: [...new Set(item.lines)].join("–") });
  const parts = [fileName(item.source), page, item.location || item.section.at(-1), lines];
  return parts.filter(Boolean).join(" · ");
}
