import { api } from "/shared/api.js";
import { Frame, start } from "/shared/frame.js";
import { useLoaded, useWindowEvent } from "/shared/hooks.js";
import { me } from "/shared/me.js";
import { html, useEffect, useState } from "/shared/vendor/preact.js";
import { Conversation } from "./components/conversation.js";
import { Library } from "./components/library.js";
import { EVERYTHING } from "./components/scope.js";
import { text } from "./text.js";

const STATUS_MILLISECONDS = 5000;

/** Follow the server's status, so that the list of documents keeps up with the folders. */
function useStatus() {
  const status = useLoaded(() => /** @type {Promise<Status>} */ (api("/status")));
  useEffect(() => {
    const timer = setInterval(() => document.hidden || status.reload(), STATUS_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  return status;
}

/** @param {import("/shared/team/sharing.js").Share} share */
function addressOf({ kind, name, from }) {
  return kind === "collection" ? `#/in/${encodeURIComponent(`${name} (${from})`)}` : `#${name}`;
}

/** An address such as #/in/NAME begins a conversation in that collection. */
function scopeInAddress() {
  const [, section, name] = location.hash.split("/");
  return section === "in" ? { collection: decodeURIComponent(name), documents: [] } : null;
}

function App() {
  const [scope, setScope] = useState(scopeInAddress() ?? EVERYTHING);
  useWindowEvent("hashchange", () => setScope((current) => scopeInAddress() ?? current));
  const status = useStatus();
  const files = useLoaded(() => /** @type {Promise<ListedFile[]>} */ (api("/documents")), status.data?.generation);
  const collections = [...new Set(files.data?.flatMap((file) => file.collections))].sort();
  const sources = files.data?.map((file) => file.source);
  const generation = `${status.data?.generation} ${sources}`;

  useEffect(() => {
    const isThere = (/** @type {string} */ chosen) => sources?.some((source) => source.startsWith(chosen)) ?? true;
    if (!scope.documents.every(isThere)) setScope({ ...scope, documents: scope.documents.filter(isThere) });
  }, [generation]);

  const links = me.is_team && html`<a href="#/">${text.ask}</a>`;
  return html`<${Frame} name="kb-qa" links=${links} addressOf=${addressOf}>
    <h1>${text.title}</h1>
    <p class="soft">${text.promise}</p>
    <${Conversation} scope=${scope} onScope=${setScope} collections=${collections} generation=${generation} />
    <${Library} files=${files} status=${status.data} scope=${scope} onScope=${setScope} collections=${collections} />
  <//>`;
}

start(App);
