import { api } from "../api.js";
import { Button, Field, Form, whenLoaded } from "../controls.js";
import { Drawer } from "../drawer.js";
import { useLoaded } from "../hooks.js";
import { filled, sharedText } from "../language.js";
import { html, useState } from "../vendor/preact.js";

/** @typedef {{name: string, role: string, daily_tokens: number | null, disabled: boolean, spent_today: number}} Person */

const words = sharedText.admin;

export function People() {
  const people = useLoaded(() => api("/admin/users"));
  const [edited, setEdited] = useState(/** @type {Person | null} */ (null));

  /**
   * @param {FormData} data
   * @param {HTMLFormElement} form
   */
  async function add(data, form) {
    await api("/admin/users", "POST", Object.fromEntries(data));
    form.reset();
    people.reload();
  }

  function close() {
    setEdited(null);
    people.reload();
  }

  /** @param {Person} person */
  const row = (person) =>
    html`<tr>
      <td>${person.name} ${person.disabled && html`<span class="badge bad">${words.disabled}</span>`}</td>
      <td>${sharedText.roles[person.role]}</td>
      <td>${person.spent_today.toLocaleString()}</td>
      <td>${person.daily_tokens?.toLocaleString() ?? words.noLimit}</td>
      <td><${Button} action=${() => setEdited(person)}>${words.edit}<//></td>
    </tr>`;

  const headings = [sharedText.signIn.name, words.role, words.spentToday, words.budget];
  return html`
    <table>
      <tr>
        ${headings.map((heading) => html`<th>${heading}</th>`)}
        <td />
      </tr>
      ${people.data?.map(row)}
    </table>
    ${whenLoaded(people, () => null)}
    <${Form} class="card row fields" action=${add}>
      <${Field} label=${words.newName}><input name="name" required autocomplete="off" /><//>
      <${RoleChoice} chosen="member" />
      <${Field} label=${words.firstPassword}
        ><input name="password" type="password" minlength="10" autocomplete="new-password"
      /><//>
      <button class="primary">${words.addUser}</button>
    <//>
    ${edited && html`<${Editor} person=${edited} onClose=${close} />`}
  `;
}

/** @param {{chosen: string}} props */
function RoleChoice({ chosen }) {
  const options = Object.entries(sharedText.roles).map(
    ([role, label]) => html`<option value=${role} defaultSelected=${role === chosen}>${label}</option>`,
  );
  return html`<${Field} label=${words.role}
    ><select name="role">
      ${options}
    </select><//
  >`;
}

/** @param {{person: Person, onClose: () => void}} props */
function Editor({ person, onClose }) {
  const path = `/admin/users/${encodeURIComponent(person.name)}`;

  /** @param {FormData} data */
  async function save(data) {
    const budget = data.get("daily_tokens");
    await api(path, "PATCH", {
      role: data.get("role"),
      daily_tokens: budget === "" ? null : Number(budget),
      disabled: data.has("disabled"),
      password: data.get("password"),
    });
    onClose();
  }

  async function revoke() {
    if (confirm(filled(words.confirmRevoke, person))) await api(`${path}/tokens`, "DELETE").then(onClose);
  }

  return html`<${Drawer} title=${person.name} onClose=${onClose}>
    <${Form} action=${save}>
      <${RoleChoice} chosen=${person.role} />
      <${Field} label=${words.budget}>
        <input
          name="daily_tokens"
          type="number"
          min="0"
          placeholder=${words.noLimit}
          defaultValue=${person.daily_tokens}
        />
      <//>
      <${Field} label=${words.resetPassword}
        ><input name="password" type="password" minlength="10" autocomplete="new-password"
      /><//>
      <label><input name="disabled" type="checkbox" defaultChecked=${person.disabled} /> ${words.disable}</label>
      <div class="row">
        <button class="primary">${words.save}</button>
        <${Button} action=${revoke}>${words.revokeAll}<//>
      </div>
    <//>
  <//>`;
}
