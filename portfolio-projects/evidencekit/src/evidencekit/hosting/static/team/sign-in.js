import { asJson } from "../api.js";
import { Field, Form, whenLoaded } from "../controls.js";
import { useLoaded } from "../hooks.js";
import { sharedText } from "../language.js";
import { html, useState } from "../vendor/preact.js";

const words = sharedText.signIn;

/** Every way in that this server has. */
export function SignIn() {
  const methods = useLoaded(async () => (await fetch("/auth/methods")).json());
  const outcome = new URLSearchParams(location.search).get("sign-in");
  return whenLoaded(
    methods,
    (/** @type {{password: boolean, provider: boolean}} */ { password, provider }) => html`
      ${outcome && html`<p class="card bad" role="alert">${outcome === "unknown" ? words.unknown : words.failed}</p>`}
      ${provider && html`<p><a class="button" href="/auth/provider">${words.provider}</a></p>`}
      ${password && html`<${WithPassword} />`}
      <details class="row" open=${!password && !provider}>
        <summary>${words.withKey}</summary>
        <${Form} action=${saveKey}>
          <${Field} label=${sharedText.key}>
            <input name="key" type="password" required autocomplete="off" />
          <//>
          <button>${sharedText.continue}</button>
        <//>
      </details>
    `,
  );
}

function WithPassword() {
  const [problem, setProblem] = useState("");

  /** @param {FormData} data */
  async function signIn(data) {
    const response = await fetch("/auth/sign-in", asJson("POST", Object.fromEntries(data)));
    if (response.ok) enter();
    else if (response.status === 401) setProblem(words.wrong);
    else setProblem(response.status === 429 ? words.tooMany : (await response.json()).detail);
  }

  return html`<${Form} action=${signIn}>
    <${Field} label=${words.name}><input name="name" required autocomplete="username" autocapitalize="off" /><//>
    <${Field} label=${words.password}>
      <input name="password" type="password" required autocomplete="current-password" />
    <//>
    ${problem && html`<p class="card bad" role="alert">${problem}</p>`}
    <button class="primary">${words.title}</button>
  <//>`;
}

/**
 * A cookie, because pictures, downloads and event streams cannot send a header.
 * @param {FormData} data
 */
function saveKey(data) {
  const key = encodeURIComponent(String(data.get("key")).trim());
  document.cookie = `${document.body.dataset.cookie}=${key}; SameSite=Strict; Path=/`;
  enter();
}

function enter() {
  history.replaceState(null, "", location.pathname + location.hash);
  location.reload();
}
