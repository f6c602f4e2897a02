import { inOurLanguage } from "/shared/language.js";
import en from "./messages/en.js";
import zh from "./messages/zh.js";

export const text = inOurLanguage({ en, zh });
