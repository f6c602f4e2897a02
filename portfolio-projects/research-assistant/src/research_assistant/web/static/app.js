// The routes. An address is #/SECTION, #/SECTION/NAME, #/watches//TAG or #/watches/NAME/OWNER.
import { Frame, start } from "/shared/frame.js";
import { useWindowEvent } from "/shared/hooks.js";
import { canWork } from "/shared/me.js";
import { SharedPage } from "/shared/team/sharing.js";
import { html, useState } from "/shared/vendor/preact.js";
import { sharedAddress } from "./navigation.js";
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
      return name ? html`<${WatchPage} name=${name} owner=${tag} />` : html`<${WatchesPage} tag=${tag} />`;
    case "inbox":
      return html`<${InboxPage} channel=${name} />`;
    default:
      return canWork ? html`<${AskPage} />` : html`<${SharedPage} addressOf=${sharedAddress} />`;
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
  const links = Object.entries(canWork ? SECTIONS : {}).map(
    ([key, label]) => html`<a href="#/${key}" aria-current=${key === section ? "page" : null}>${label}</a>`,
  );
  return html`<${Frame} name="research-assistant" links=${links} addressOf=${sharedAddress}>
    <${Page} key=${address} section=${section} name=${decodeURIComponent(name)} tag=${decodeURIComponent(tag)} />
  <//>`;
}

start(App);
