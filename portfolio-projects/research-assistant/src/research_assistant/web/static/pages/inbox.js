import { api } from "/shared/api.js";
import { Button, whenLoaded } from "/shared/controls.js";
import { useLoaded } from "/shared/hooks.js";
import { when } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { Badge } from "../components/badge.js";
import { Drawn } from "../components/drawn.js";
import { Opinion } from "../components/opinion.js";
import { UsageChart } from "../components/usage-chart.js";
import { runAddress } from "../navigation.js";
import { text } from "../text.js";

const EVERY_CHANNEL = "";
const TABS = [EVERY_CHANNEL, "notify", "digest", "alert", "approval", "proposal"];
const words = text.inboxPage;

/**
 * @param {Message[]} messages
 * @param {string} channel
 */
function inChannel(messages, channel) {
  return messages.filter((message) => channel === EVERY_CHANNEL || message.channel === channel);
}

/** @param {{channel: string}} props */
export function InboxPage({ channel }) {
  const loading = useLoaded(() => Promise.all([api("/inbox"), api("/usage")]));
  const markAllRead = () => api("/inbox/read", "POST").then(loading.reload);
  return whenLoaded(loading, ([messages, days]) => {
    const newestFirst = inChannel(messages, channel).reverse();
    const cards = newestFirst.map(
      (message) => html`<${MessageCard} key=${message.id} message=${message} onDecided=${loading.reload} />`,
    );
    return html`
      <div class="row">
        <h1 class="grow">${text.inbox}</h1>
        <a class="button" href="/api/inbox.atom">Atom</a>
        <${Button} action=${markAllRead}>${words.markRead}<//>
      </div>
      <div class="card row">
        <${UsageChart} days=${days} measure="tokens" />
        <${UsageChart} days=${days} measure="interruptions" />
      </div>
      <div class="row">
        ${TABS.map((tab) => html`<${Tab} channel=${tab} chosen=${tab === channel} messages=${messages} />`)}
      </div>
      ${cards} ${!newestFirst.length && html`<div class="empty"><a href="#/watches">${words.empty}</a></div>`}
    `;
  });
}

/** @param {{channel: string, chosen: boolean, messages: Message[]}} props */
function Tab({ channel, chosen, messages }) {
  const name = text.states[channel] ?? words.all;
  const unread = inChannel(messages, channel).filter((message) => !message.read).length;
  const open = () => (location.hash = `#/inbox/${channel}`);
  return html`<button aria-pressed=${String(chosen)} onClick=${open}>${unread ? `${name} ${unread}` : name}</button>`;
}

/** @param {{message: Message, onDecided: () => void}} props */
function MessageCard({ message, onDecided }) {
  const offered = message.channel === "notify" ? ["not_important"] : ["should_have_told", "not_important"];

  /** @param {string} query */
  const send = (query) => api(`/inbox/feedback?id=${message.id}${query}`, "POST").then(onDecided);

  return html`<div class=${message.read ? "card" : "card unread"}>
    <div class="row">
      <${Badge} state=${message.channel} />
      <strong class="grow">${message.title}</strong>
      <span class="soft">${when(message.at)}</span>
    </div>
    <div class="brief"><${Drawn} markup=${message.html} /></div>
    <div class="row">
      <${Decision} message=${message} onDecided=${onDecided} />
      ${message.tells_of_a_change && html`<${Opinion} given=${message.opinion} offered=${offered} send=${send} />`}
      ${message.action && html`<span class="soft">${`→ ${message.action}`}</span>`}
      ${message.run_id && html`<a href=${runAddress(message.run_id)}>${text.openReport}</a>`}
    </div>
  </div>`;
}

/** @param {{message: Message, onDecided: () => void}} props */
function Decision({ message, onDecided }) {
  if (!message.state) return null;
  if (message.state !== "waiting") return html`<${Badge} state=${message.state} />`;

  /** @param {string} decision */
  const decide = (decision) => api(`/inbox/${message.id}/${decision}`, "POST").then(onDecided);

  return html`
    <${Button} primary action=${() => decide("approve")}>${words.approve}<//>
    <${Button} action=${() => decide("reject")}>${words.reject}<//>
  `;
}
