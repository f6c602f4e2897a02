import { asJson, request } from "/shared/api.js";
import { Button, Form, useFocus } from "/shared/controls.js";
import { Frame, start } from "/shared/frame.js";
import { html, useLayoutEffect, useState } from "/shared/vendor/preact.js";
import { Library } from "./components/library.js";
import { TurnCard } from "./components/turn.js";
import { eventsOf } from "./events.js";
import { text } from "./text.js";

function Conversation() {
  const [turns, setTurns] = useState(/** @type {Turn[]} */ ([]));
  const box = useFocus();

  useLayoutEffect(() => {
    box.current?.scrollIntoView({ block: "nearest" });
  }, [turns]);

  /** @param {Partial<Turn>} news */
  function updateLastTurn(news) {
    setTurns((all) => all.map((turn) => (turn === all.at(-1) ? { ...turn, ...news } : turn)));
  }

  /**
   * @param {FormData} fields
   * @param {HTMLFormElement} form
   */
  async function ask(fields, form) {
    const question = String(fields.get("question"));
    const followed = turns.findLast((turn) => turn.answer)?.answer;
    const response = await request("/ask/stream", asJson("POST", { question, follow_up: followed?.id }));
    form.reset();
    setTurns((all) => [...all, { question }]);
    for await (const { kind, data } of eventsOf(response)) {
      if (kind === "stage") updateLastTurn({ stage: data.stage });
      if (kind === "error") updateLastTurn({ error: data.detail });
      if (kind === "answer") updateLastTurn({ answer: data });
    }
  }

  function startAfresh() {
    setTurns([]);
    box.current?.focus();
  }

  return html`
    <div aria-live="polite">${turns.map((turn) => html`<${TurnCard} turn=${turn} />`)}</div>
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
      <${Button} action=${startAfresh}>${text.newTopic}<//>
    <//>
  `;
}

function App() {
  return html`<${Frame} name="kb-qa">
    <h1>${text.title}</h1>
    <p class="soft">${text.promise}</p>
    <${Conversation} />
    <${Library} />
  <//>`;
}

start(App);
