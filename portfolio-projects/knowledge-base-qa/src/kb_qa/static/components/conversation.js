import { api, asJson, request } from "/shared/api.js";
import { Button, Form, useFocus } from "/shared/controls.js";
import { useAction, useWindowEvent } from "/shared/hooks.js";
import { sharedText } from "/shared/language.js";
import { ShareButton } from "/shared/team/sharing.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "/shared/vendor/preact.js";
import { eventsOf } from "../events.js";
import { text } from "../text.js";
import { History } from "./history.js";
import { ScopePicker } from "./scope.js";
import { TurnCard } from "./turn.js";

/** The address names the conversation, so that reloading, Back and a bookmark all lead to it. */
const inAddress = () => (location.hash.startsWith("#/") ? "" : location.hash.slice(1));

/** @param {{scope: Scope, onScope: (scope: Scope) => void, collections: string[], generation: string}} props */
export function Conversation({ scope, onScope, collections, generation }) {
  const [turns, setTurns] = useState(/** @type {Turn[]} */ ([]));
  const [showsHistory, setShowsHistory] = useState(false);
  const asking = useRef(new AbortController());
  const box = useFocus();
  const [isShared, setShared] = useState(false); // someone else's, which can be read and not continued
  const isAnswering = turns.some(isUnderWay);

  /** @param {boolean} isOpening */
  async function load(isOpening) {
    const id = inAddress();
    const answers = /** @type {Answer[]} */ (id ? await api(`/conversations/${encodeURIComponent(id)}`) : []);
    if (id !== inAddress()) return;
    setShared(answers.some((answer) => answer.shared_by));
    const kept = answers.map((answer) => ({ question: answer.question, sentences: [], answer }));
    const renewed = (/** @type {Turn} */ turn) => kept.find(({ answer }) => answer.id === turn.answer?.id) ?? turn;
    setTurns((shown) => (isOpening ? kept : shown.map(renewed)));
    if (isOpening && answers.length && !answers[0].shared_by) onScope(answers[answers.length - 1].scope);
  }

  const opening = useAction(async () => {
    asking.current.abort();
    setTurns([]);
    await load(true);
  });
  useEffect(() => void (inAddress() && opening.run()), []);
  useWindowEvent("hashchange", () => opening.run());

  // A deleted document takes its quotes with it.
  const refreshing = useAction(() => load(false));
  useEffect(() => void (inAddress() && turns.length && !isAnswering && refreshing.run()), [generation]);

  useLayoutEffect(() => {
    box.current?.scrollIntoView({ block: "nearest" });
  }, [turns]);

  /** @param {(turn: Turn) => Partial<Turn>} news */
  function updateOpenTurn(news) {
    setTurns((all) => all.map((turn) => (isUnderWay(turn) ? { ...turn, ...news(turn) } : turn)));
  }

  /** @param {{kind: string, data: any}} event */
  function hear({ kind, data }) {
    if (kind === "stage") updateOpenTurn(() => ({ stage: data.stage }));
    if (kind === "sentence") updateOpenTurn((turn) => ({ sentences: [...turn.sentences, data] }));
    if (kind === "restart") updateOpenTurn(() => ({ sentences: [] }));
    if (kind === "error") updateOpenTurn(() => ({ error: data.detail }));
    if (kind === "answer") updateOpenTurn(() => ({ answer: data }));
    if (kind === "answer" && inAddress() !== data.conversation) history.pushState(null, "", `#${data.conversation}`);
  }

  /**
   * @param {FormData} fields
   * @param {HTMLFormElement} form
   */
  async function ask(fields, form) {
    const question = String(fields.get("question"));
    const followed = isShared ? undefined : turns.findLast((turn) => turn.answer)?.answer;
    if (isShared) startAfresh();
    const { signal } = (asking.current = new AbortController());
    const body = asJson("POST", { question, follow_up: followed?.id, scope });
    const response = await request("/ask/stream", { ...body, signal });
    form.reset();
    setTurns((all) => [...all, { question, sentences: [] }]);
    try {
      for await (const event of eventsOf(response)) hear(event);
    } catch {
      // The turn is left open, and is closed below with the reason.
    }
    updateOpenTurn(() => ({ error: signal.aborted ? text.stopped : sharedText.unreachable }));
  }

  function startAfresh() {
    asking.current.abort();
    setTurns([]);
    setShared(false);
    if (inAddress()) history.pushState(null, "", location.pathname);
    box.current?.focus();
  }

  return html`
    <div aria-live="polite">${turns.map((turn) => html`<${TurnCard} key=${turn.answer?.id} turn=${turn} />`)}</div>
    <${Form} class="row" action=${ask}>
      <input
        ref=${box}
        class="grow"
        name="question"
        required
        maxlength="4000"
        aria-label=${text.question}
        placeholder=${text.questionHint}
      />
      <button class="primary">${text.ask}</button>
      ${isAnswering && html`<${Button} action=${() => asking.current.abort()}>${text.stop}<//>`}
    <//>
    <div class="row">
      <${ScopePicker} scope=${scope} onScope=${onScope} collections=${collections} />
      <span class="grow" />
      ${inAddress() && !isShared && html`<${ShareButton} kind="conversation" name=${inAddress()} />`}
      <${Button} action=${startAfresh}>${text.newTopic}<//>
      <${Button} action=${() => setShowsHistory(true)}>${text.conversations}<//>
    </div>
    ${showsHistory && html`<${History} current=${inAddress()} onClose=${() => setShowsHistory(false)} />`}
  `;
}

/** @param {Turn} turn */
function isUnderWay(turn) {
  return !turn.answer && !turn.error;
}
