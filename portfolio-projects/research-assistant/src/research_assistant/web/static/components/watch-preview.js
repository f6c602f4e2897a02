import { Button } from "/shared/controls.js";
import { filled } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { text } from "../text.js";
import { Context } from "./difference.js";

const words = text.watchForm;

/**
 * What a watch would compare and follow.
 * @param {{preview: Preview, onFeed: (url: string) => unknown}} props
 */
export function WatchPreview({ preview, onFeed }) {
  const values = preview.values.map((value) => {
    const shown = text.states[value.shown] ?? value.shown;
    return html`<li><${Context} context=${value.label} /><strong>${shown}</strong></li>`;
  });
  const feeds = preview.feeds.map(
    (feed) =>
      html`<div class="row">
        <span class="grow">${filled(words.hasFeed, { feed: feed.title || feed.url })}</span>
        <${Button} action=${() => onFeed(feed.url)}>${words.useFeed}<//>
      </div>`,
  );
  const items = preview.items.map(
    (item) =>
      html`<li class=${item.aside || item.role === "link" ? "soft" : ""}><${Context} ...${item} />${item.text}</li>`,
  );
  return html`<div class="preview" aria-live="polite">
    ${feeds}
    ${preview.understood && html`<p>${filled(words.willNotify, preview)} ${preview.met && words.metAlready}</p>`}
    ${
      values.length > 0 &&
      html`<h3>${words.followed}</h3>
        <ul>
          ${values}
        </ul>`
    }
    <h3>${filled(words.compared, preview)}</h3>
    <ul class="items" tabindex="0">
      ${items}
    </ul>
  </div>`;
}
