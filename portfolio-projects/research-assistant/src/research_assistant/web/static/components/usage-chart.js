import { html } from "/shared/vendor/preact.js";
import { text } from "../text.js";

/** @param {{days: DayOfUsage[], measure: "tokens" | "interruptions"}} props */
export function UsageChart({ days, measure }) {
  const values = days.map((day) => day[measure]);
  const labels = days.map((day) => `${day.day}: ${day[measure]}`);
  const total = values.reduce((sum, value) => sum + value, 0);
  const tallest = Math.max(1, ...values);
  const bars = values.map(
    (value, index) => html`<span title=${labels[index]} style=${{ height: `${(100 * value) / tallest}%` }} />`,
  );
  const firstDay = days[0].day.slice("YYYY-".length);
  return html`<figure class="grow">
    <figcaption class="soft">${`${text.inboxPage[measure]}: ${total.toLocaleString()}`}</figcaption>
    <div class="bars" role="img" aria-label=${labels.join(", ")}>${bars}</div>
    <div class="axis soft"><span>${firstDay}</span><span>${text.inboxPage.today}</span></div>
  </figure>`;
}
