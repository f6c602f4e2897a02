export default {
  locale: "en-GB",
  otherLanguage: "中文",
  theme: "Light or dark",
  close: "Close",
  tryAgain: "Try again",
  unreachable: "The server cannot be reached. Is it still running?",
  needsKey: "This server needs a key",
  key: "Key",
  continue: "Continue",
};
