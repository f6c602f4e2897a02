import { when } from "/shared/language.js";
import { html } from "/shared/vendor/preact.js";
import { text } from "../text.js";

const WIDTH = 320;
const HEIGHT = 90;
const MARGIN = 8;
const LAST_POINT = 0.85; // of the width: the line goes on from there, since the value still holds

/**
 * Return a function that places values between `from` and `to`.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function scale(values, from, to) {
  const lowest = Math.min(...values);
  const spread = Math.max(...values) - lowest;
  return (/** @type {number} */ value) => (spread ? from + ((to - from) * (value - lowest)) / spread : (from + to) / 2);
}

/**
 * A value holds until it changes, so the line is drawn in steps. Versions have no size, and rise a step each.
 * @param {{series: Series}} props
 */
export function ValueChart({ series }) {
  const { points } = series;
  const times = points.map((point, index) => Date.parse(point.at) + index); // two within a second keep their order
  const amounts = points.map((point, index) => point.amount ?? index);
  const x = scale(times, MARGIN, WIDTH * LAST_POINT);
  const y = scale(amounts, HEIGHT - MARGIN, MARGIN);
  const places = points.map((_, index) => ({ x: points.length > 1 ? x(times[index]) : MARGIN, y: y(amounts[index]) }));
  const steps = places.map((place, index) => (index ? `H${place.x}V${place.y}` : `M${place.x} ${place.y}`));
  const shown = points.map((point) => text.states[point.shown] ?? point.shown);
  const told = points.map((point, index) => `${when(point.at)}: ${shown[index]}`);
  const dots = places.map(
    (place, index) => html`<circle cx=${place.x} cy=${place.y} r="3.5"><title>${told[index]}</title></circle>`,
  );
  return html`<figure class="chart">
    <figcaption class="row">
      <span class="soft grow">${series.label || text.watchPage.measures[series.measure]}</span>
      <strong>${shown.at(-1)}</strong>
    </figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label=${told.join(", ")}>
      <path d=${`${steps.join("")}H${WIDTH}`} />
      ${dots}
    </svg>
    <div class="axis soft"><span>${told[0]}</span></div>
  </figure>`;
}
