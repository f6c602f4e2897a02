import { api } from "/shared/api.js";
import { Button } from "/shared/controls.js";
import { Drawer, Snapshot } from "/shared/drawer.js";
import { filled, sharedText } from "/shared/language.js";
import { html, useState } from "/shared/vendor/preact.js";
import { fileName, placeOf, text } from "../text.js";

/** @param {{turn: Turn}} props */
export function TurnCard({ turn }) {
  return html`<div class="card">
    <h3>${turn.question}</h3>
    <${Outcome} turn=${turn} />
  </div>`;
}

/** @param {{turn: Turn}} props */
function Outcome({ turn }) {
  if (turn.answer) return html`<${CitedAnswer} answer=${turn.answer} />`;
  if (turn.error) return html`<p class="bad">${turn.error}</p>`;
  return html`<div class="report">${turn.sentences.map((sentence) => html`<p>${sentence.text}</p>`)}</div>
    <p class="soft">${turn.stage === "answer" ? text.writing : text.searching}</p>`;
}

/** @param {{answer: Answer}} props */
function CitedAnswer({ answer }) {
  const [opened, setOpened] = useState(0);
  const cited = answer.evidence.find((item) => item.id === opened);

  /** @param {number} number */
  const marker = (number) => html`<button class="cite" onClick=${() => setOpened(number)}>${number}</button>`;

  /** @param {Sentence} claim */
  const sentence = (claim) =>
    html`<p>
      ${claim.term && html`<strong>${`${claim.term}: `}</strong>`}${claim.text}${claim.evidence.map(marker)}
      ${claim.mark && html`<span class="badge warn">${claim.mark}</span>`}
    </p>`;

  const shown = answer.claims.filter((claim) => claim.supported || claim.mark);
  return html`
    <div class="report">${shown.map(sentence)}</div>
    <${Refusal} answer=${answer} />
    ${answer.calculations.map((calculation) => html`<${Working} calculation=${calculation} />`)}
    ${answer.evidence.map((item) => html`<div class="soft">${`[${item.id}] ${placeOf(item)}`}</div>`)}
    <${NearMisses} passages=${answer.nearest} />
    ${answer.warnings.map((warning) => html`<p class="warn">${warning}</p>`)}
    <${Rating} answer=${answer} />
    ${cited && html`<${Citation} key=${opened} answerId=${answer.id} item=${cited} onClose=${() => setOpened(0)} />`}
  `;
}

/** @param {{answer: Answer}} props */
function Refusal({ answer }) {
  if (answer.asks) return html`<p class="report">${answer.asks}</p>`;
  if (answer.status === "answered") return null;
  return html`<p>${answer.is_withdrawn ? answer.answer : `${answer.answer} ${text.noAnswerHint}`}</p>`;
}

/** @param {{calculation: Calculation}} props */
function Working({ calculation }) {
  return html`<div class="working soft">
    ${calculation.working}
    <pre>${calculation.query}</pre>
  </div>`;
}

/** @param {{passages: CitedSource[]}} props */
function NearMisses({ passages }) {
  if (!passages.length) return null;
  const quotes = passages.map(
    (item) => html`<blockquote>${item.reading || item.quote}<br />${placeOf(item)}</blockquote>`,
  );
  return html`<details>
    <summary>${text.nearest}</summary>
    ${quotes}
  </details>`;
}

/** @param {{answer: Answer}} props */
function Rating({ answer }) {
  const [rated, setRated] = useState(false);

  /** @param {boolean} helpful */
  async function rate(helpful) {
    await api(`/answers/${answer.id}/feedback`, "POST", { helpful });
    setRated(true);
  }

  if (answer.shared_by) return html`<p class="soft">${filled(sharedText.sharing.by, { from: answer.shared_by })}</p>`;
  return html`<div class="row">
    <span class="soft grow">${rated ? text.thanks : answer.engine}</span>
    <${Button} action=${() => rate(true)}>${text.helpful}<//>
    <${Button} action=${() => rate(false)}>${text.notHelpful}<//>
  </div>`;
}

/** @param {{answerId: string, item: CitedSource, onClose: () => void}} props */
function Citation({ answerId, item, onClose }) {
  const path = `/answers/${answerId}/sources/${item.id}`;
  return html`<${Drawer} title=${placeOf(item)} onClose=${onClose}>
    ${item.page && html`<img src="/api${path}/page" alt=${text.picture} />`}
    <p class="soft" title=${item.source}>${fileName(item.source)}</p>
    <${Snapshot} path=${path} />
  <//>`;
}
