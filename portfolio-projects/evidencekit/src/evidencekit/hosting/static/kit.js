// Pages are built from nodes and text, never from strings of markup.
export function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  const first = rest[0];
  const props = first?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(props)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), guarded(value));
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...rest);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(9).filter(Boolean));
  return node;
}

export const chinese = (localStorage.language ?? navigator.language).startsWith("zh");
export const t = (english, zh) => (chinese ? zh : english);
export const when = (stamp) => (stamp ? new Date(stamp).toLocaleString(t("en-GB", "zh-CN"), { dateStyle: "medium", timeStyle: "short" }) : "—");
export const field = (label, control) => h("label.grow", label, control);
export const outside = (url) => (/^https?:/.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, url) : url);

export function complain(error) {
  const box = document.getElementById("problem");
  const text = error instanceof TypeError ? t("The server cannot be reached. Is it still running?", "连不上服务器，请确认它还在运行。") : error.message;
  fill(box, h(".row", h("span.grow", text), h("button", { onclick: () => (box.hidden = true) }, t("Close", "关闭"))));
  box.hidden = false;
}

function guarded(handler) {
  return async (event) => {
    if (event.type === "submit") event.preventDefault();
    const button = event.submitter ?? (event.currentTarget.localName === "button" ? event.currentTarget : null);
    document.getElementById("problem").hidden = true;
    try {
      const work = handler(event);
      if (button && work instanceof Promise) button.disabled = true;
      await work;
    } catch (error) {
      complain(error);
    }
    if (button) button.disabled = false;
  };
}

export async function request(path, options = {}) {
  const response = await fetch(path, options);
  if (response.status === 401) askForKey();
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? `HTTP ${response.status}`);
  return response;
}

export const json = (method, body) => ({ method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
export const api = async (path, method = "GET", body) => (await request(`/api${path}`, json(method, body))).json();

function askForKey() {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const save = () => {
    document.cookie = `${document.body.dataset.cookie}=${encodeURIComponent(input.value.trim())}; SameSite=Strict; Path=/`;
    location.reload();
  };
  drawer(t("This server needs a key", "访问此服务需要密钥"), h("form", { onsubmit: save }, field(t("Key", "密钥"), input), h("button.primary", t("Continue", "继续"))));
}

export function drawer(title, ...content) {
  document.querySelector("dialog")?.remove();
  const close = h("button", { onclick: () => dialog.close() }, t("Close", "关闭"));
  const dialog = h("dialog", { "aria-label": title, onclick: (event) => event.offsetX < 0 && dialog.close() }, h(".row", h("h2.grow", title), close), content);
  document.body.append(dialog);
  dialog.showModal();
  const mark = dialog.querySelector("mark");
  if (mark) mark.parentNode.scrollTop = mark.offsetTop - 120;
}

export const snapshot = ({ before, quote, after }) => h(".snapshot", { tabindex: 0 }, before, h("mark", quote), after);

export function frame(name, links = []) {
  const root = document.documentElement;
  root.lang = t("en", "zh-CN");
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  const theme = () => {
    const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "")) === "dark";
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  };
  const language = () => { localStorage.language = t("zh", "en"); location.reload(); };
  const main = h("main", { tabindex: -1 });
  document.body.append(
    h("header.top", h("strong", name), h("nav", links.map(([href, label]) => h("a", { href }, label))),
      h("span", h("button", { onclick: language }, t("中文", "English")), " ", h("button", { onclick: theme, "aria-label": t("Light or dark", "切换深浅色") }, "◐"))),
    main,
    h(".card.bad", { id: "problem", role: "alert", hidden: true }),
  );
  return main;
}
