import { api, complain, drawer, field, fill, frame, h, json, request, snapshot, t } from "/shared/kit.js";

const main = frame("kb-qa");
const thread = h("div", { "aria-live": "polite" }), library = h("details.card");
const box = h("input.grow", { required: true, maxlength: 4000, "aria-label": t("Question", "问题"), placeholder: t("Ask, or follow up", "提问或追问") });
const fileName = (path) => path.split(/[/\\]/).at(-1);
const place = (item) => [fileName(item.source), item.page && t(`page ${item.page}`, `第 ${item.page} 页`), item.location || item.section.at(-1)].filter(Boolean).join(" · ");
let last = null;

async function show(answer, item) {
  const path = `/answers/${answer.id}/sources/${item.id}`;
  drawer(place(item), item.page && h("img", { src: `/api${path}/page`, alt: t("The page, with the region highlighted", "原页，引用区域已高亮") }), h("p.soft", { title: item.source }, fileName(item.source)), snapshot(await api(path)));
}

function answered(answer) {
  const cite = (number) => h("button.cite", { onclick: () => show(answer, answer.evidence[number - 1]) }, String(number));
  const thanks = h("span.soft.grow", answer.engine);
  const rate = (helpful) => () => api(`/answers/${answer.id}/feedback`, "POST", { helpful }).then(() => fill(thanks, t("Thank you.", "谢谢反馈。")));
  return [
    h(".report", answer.claims.filter((claim) => claim.supported).map((claim) => h("p", claim.text, claim.evidence.map(cite)))),
    answer.status === "no_evidence" && h("p", answer.answer, " ", t("Try other words, or add the document below.", "可以换个说法，或在下面添加文档。")),
    answer.evidence.map((item) => h(".soft", `[${item.id}] ${place(item)}`)),
    answer.warnings.map((warning) => h("p.warn", warning)),
    h(".row", thanks, h("button", { onclick: rate(true) }, t("Helpful", "有用")), h("button", { onclick: rate(false) }, t("Not helpful", "没用"))),
  ];
}

async function ask() {
  const question = box.value, body = h("div");
  const response = await request("/api/ask/stream", json("POST", { question, follow_up: last }));
  thread.append(h(".card", h("h3", question), body));
  box.value = "";
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = "", chunk; !(chunk = await reader.read()).done; ) {
    const events = (text + chunk.value).split("\n\n");
    text = events.pop();
    for (const [, kind, raw] of events.map((event) => event.match(/event: (\w+)\ndata: (.*)/))) {
      const data = JSON.parse(raw);
      if (kind === "stage") fill(body, h("p.soft", data.stage === "answer" ? t("Writing and checking…", "正在撰写并核对…") : t("Searching…", "正在查找…")));
      if (kind === "error") fill(body, h("p.bad", data.detail));
      if (kind === "answer") (last = data.id), fill(body, answered(data));
    }
  }
  box.scrollIntoView({ block: "nearest" });
}

async function upload({ target }) {
  const known = target.files.length;
  fill(library.firstChild, t(`Reading ${known} files…`, `正在读取 ${known} 个文件…`));
  try {
    for (const file of target.files) {
      const send = (replace) => request(`/api/documents?name=${encodeURIComponent(file.name)}&replace=${replace}`, { method: "POST", body: file });
      await send(false).catch((error) => (/replace=true/.test(error.message) ? confirm(t(`Replace ${file.name}?`, `替换 ${file.name}？`)) && send(true) : Promise.reject(error)));
    }
  } finally {
    await list();
  }
}

async function list() {
  const files = await api("/documents");
  library.open ||= !files.length;
  fill(library, h("summary", t(`${files.length} document${files.length === 1 ? "" : "s"}`, `${files.length} 个文档`)),
    field(files.length ? t("Add files", "添加文件") : t("Add files here, or run kb-qa ingest FOLDER", "在这里添加文件，或运行 kb-qa ingest 目录"), h("input", { type: "file", multiple: true, onchange: upload })),
    files.slice(0, 200).map((file) => h(file.problem ? ".warn" : ".soft", fileName(file.source), file.problem && ` — ${file.problem}`)));
}

const restart = () => { last = null; fill(thread); box.focus(); };
fill(main, h("h1", t("Ask your documents", "向你的文档提问")), h("p.soft", t("Each answer shows the page that it came from.", "每个回答都标明出自哪一页。")), thread,
  h("form.row", { onsubmit: ask }, box, h("button.primary", t("Ask", "提问")), h("button", { type: "button", onclick: restart }, t("New topic", "新话题"))), library);
box.focus();
list().catch(complain);
