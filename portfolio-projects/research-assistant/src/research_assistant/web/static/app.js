// The routes. An address is #/SECTION, #/SECTION/NAME or #/watches//TAG.
import { Frame, start } from "/shared/frame.js";
import { useWindowEvent } from "/shared/hooks.js";
import { html, useState } from "/shared/vendor/preact.js";
import { AskPage } from "./pages/ask.js";
import { AuditPage } from "./pages/audit.js";
import { HistoryPage } from "./pages/history.js";
import { InboxPage } from "./pages/inbox.js";
import { RunPage } from "./pages/run.js";
import { WatchPage } from "./pages/watch.js";
import { WatchesPage } from "./pages/watches.js";
import { text } from "./text.js";

const SECTIONS = { "": text.ask, check: text.audit, runs: text.history, watches: text.watches, inbox: text.inbox };

/** @param {{section: string, name: string, tag: string}} props */
function Page({ section, name, tag }) {
  switch (section) {
    case "check":
      return html`<${AuditPage} />`;
    case "runs":
      return name ? html`<${RunPage} name=${name} />` : html`<${HistoryPage} />`;
    case "watches":
      return name ? html`<${WatchPage} name=${name} />` : html`<${WatchesPage} tag=${tag} />`;
    case "inbox":
      return html`<${InboxPage} channel=${name} />`;
    default:
      return html`<${AskPage} />`;
  }
}

function App() {
  const [address, setAddress] = useState(location.hash);
  useWindowEvent("hashchange", () => {
    scrollTo(0, 0);
    document.querySelector("main")?.focus({ preventScroll: true });
    setAddress(location.hash);
  });

  const [, section = "", name = "", tag = ""] = address.split("/");
  const links = Object.entries(SECTIONS).map(
    ([key, label]) => html`<a href="#/${key}" aria-current=${key === section ? "page" : null}>${label}</a>`,
  );
  return html`<${Frame} name="research-assistant" links=${links}>
    <${Page} key=${address} section=${section} name=${decodeURIComponent(name)} tag=${decodeURIComponent(tag)} />
  <//>`;
}

start(App);
