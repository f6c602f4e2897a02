import { api } from "/shared/api.js";
import { Field, Form } from "/shared/controls.js";
import { html } from "/shared/vendor/preact.js";
import { text } from "../text.js";
import { Select, Tick, linesOf } from "./inputs.js";

const USUAL_INTERVAL = "6h";
const words = text.watchForm;

/**
 * Edits `watch`, or without one adds a new watch.
 * @param {{watch?: Watch, onSaved: (saved: Watch) => void}} props
 */
export function WatchForm({ watch, onSaved }) {
  /** @param {FormData} data */
  async function save(data) {
    const spec = {
      ...Object.fromEntries(data),
      every: data.get("every") || USUAL_INTERVAL,
      ignore: linesOf(data.get("ignore")),
      browser: data.has("browser"),
    };
    onSaved(await api("/watches", watch ? "PUT" : "POST", spec));
  }

  return html`<${Form} action=${save}>
    <${Field} label=${words.target}><input name="target" defaultValue=${watch?.target} required /><//>
    <${Field} label=${words.topic}><input name="topic" defaultValue=${watch?.topic} required /><//>
    <div class="row">
      <${Field} label=${words.name}
        ><input name="name" defaultValue=${watch?.name} required readonly=${Boolean(watch)}
      /><//>
      <${Field} label=${words.every}
        ><input name="every" defaultValue=${watch?.every} placeholder=${USUAL_INTERVAL}
      /><//>
    </div>
    <${MoreOptions} watch=${watch} />
    <div class="row"><button class="primary">${watch ? words.save : words.add}</button></div>
  <//>`;
}

/** @param {{watch?: Watch}} props */
function MoreOptions({ watch }) {
  return html`<details>
    <summary>${words.more}</summary>
    <div class="row">
      <${Field} label=${words.kind}><${Select} name="kind" options=${words.kinds} chosen=${watch?.kind} /><//>
      <${Field} label=${words.selector}><input name="selector" defaultValue=${watch?.selector} /><//>
    </div>
    <${Field} label=${words.ignore}><textarea name="ignore" rows="2">${watch?.ignore.join("\n")}</textarea><//>
    <div class="row">
      <${Field} label=${words.agency}><${Select} name="agency" options=${words.agencies} chosen=${watch?.agency} /><//>
      <${Field} label=${words.action}><input name="action" defaultValue=${watch?.action} /><//>
    </div>
    <${Tick} name="browser" label=${words.browser} ticked=${watch?.browser} />
  </details>`;
}
