// Users' text only ever enters the page as text nodes. The server cuts the text around each
// answer, so no offset is counted here, where an emoji would be two characters long.

const CANDIDATES = 4;
const SURROUNDING = 3000;
const MOST_LISTED = 200;
const KINDS = { md: "markdown", markdown: "markdown", htm: "html", html: "html", pdf: "pdf", docx: "word" };

const byId = (id) => document.getElementById(id);
const form = byId("form");
const files = new Set();
let latest = null;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== null));
  return element;
}

const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const quoted = (text) => make("bdi", {}, text);
const placeOf = ({ file, page, line }) => (file ? `${file}, ${page ? `page ${page}` : `line ${line}`}` : "");
const notRead = ({ file, page, reason }) => `${file}${page ? `, page ${page}` : ""} was not read: ${reason}.`;

async function call(path, options = {}) {
  const key = byId("key").value.trim();
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("the server did not respond");
  });
  if (response.status === 401) {
    byId("key-row").hidden = false;
    throw new Error("this server needs its API key");
  }
  const body = await response.json().catch(() => ({ error: `the server replied ${response.status}` }));
  if (!response.ok) throw new Error(body.error);
  return body;
}

// Where the text comes from

function choose(source) {
  form.elements.source.value = source;
  for (const panel of document.querySelectorAll("[data-source]")) {
    panel.hidden = panel.dataset.source !== source;
  }
}

async function describeServer() {
  const about = await call("v1/about");
  byId("model").textContent = `Model: ${about.model}`;
  byId("served-choice").hidden = !about.documents.length;
  const more = about.documents.length - MOST_LISTED;
  byId("served").replaceChildren(
    ...about.documents.slice(0, MOST_LISTED).map(({ name }) => make("li", {}, quoted(name))),
    ...(more > 0 ? [make("li", { className: "hint" }, `and ${more} more`)] : []),
    ...about.unread.slice(0, MOST_LISTED).map((own) => make("li", { className: "warn" }, notRead(own))),
  );
}

async function extract(file) {
  const kind = Object.entries(KINDS).find(([suffix]) => file.name.toLowerCase().endsWith(`.${suffix}`));
  try {
    const { text, page_starts, unread } = await call(`v1/extract${kind ? `?kind=${kind[1]}` : ""}`, {
      method: "POST",
      headers: { "Content-Type": "application/octet-stream" },
      body: file,
    });
    const named = unread.map((own) => ({ ...own, file: file.name }));
    return { document: { name: file.name, text, page_starts }, unread: named };
  } catch (error) {
    return { unread: [{ file: file.name, reason: error.message }] };
  }
}

function addFiles(added) {
  choose("files");
  let before = Promise.resolve(); // one at a time, so that a big drop does not fill the queue
  for (const file of added) {
    const state = make("div", { className: "hint" }, "Reading…");
    const remove = make("button", { type: "button", ariaLabel: `Remove ${file.name}` }, "Remove");
    const item = make("li", {}, make("div", {}, quoted(file.name), state), remove);
    const reading = (before = before.then(() => extract(file)));
    reading.then(({ document, unread }) => {
      state.textContent = unread.length ? unread.slice(0, 3).map(notRead).join(" ") : "Ready";
      state.classList.toggle("warn", !document || unread.length > 0);
    });
    remove.onclick = () => {
      files.delete(reading);
      item.remove();
      byId("picker").focus();
    };
    files.add(reading);
    byId("files").append(item);
  }
}

async function chosenTexts() {
  const source = form.elements.source.value;
  if (source === "served") return { unread: [] };
  if (source === "text") {
    const text = byId("text").value.toWellFormed();
    if (!text.trim()) throw new Error("there is no text to read; paste some");
    return { documents: [{ text }], unread: [] };
  }
  const read = await Promise.all(files);
  const documents = read.flatMap(({ document }) => document ?? []);
  if (!documents.length) throw new Error("there is no readable file; add one");
  return { documents, unread: read.flatMap(({ unread }) => unread) };
}

// The result

function showPlace(quotation) {
  const place = byId("place");
  const mark = make("mark", {}, quotation.text);
  const cut = (text) => ([...text].length === SURROUNDING ? "…" : "");
  place.hidden = false;
  place.replaceChildren(cut(quotation.before) + quotation.before, mark, quotation.after + cut(quotation.after));
  place.scrollTop = mark.offsetTop - place.clientHeight / 2;
}

function verdictOf(answer, unread) {
  const nothing = unread.length ? "The text that could be read does not answer that." : "This text does not answer that.";
  const facts = [placeOf(answer), answer.passages > 1 && `read ${answer.passages_read} of ${answer.passages} passages`];
  return [
    make("p", { className: answer.answered ? "answer" : "answer none" }, quoted(answer.text || nothing)),
    make(
      "p",
      { className: "sure" },
      make("progress", { value: answer.confidence, ariaHidden: "true" }),
      `Confidence ${percent(answer.confidence)}`,
      answer.needs_review ? make("strong", { className: "warn" }, "Needs review") : null,
    ),
    make("p", { className: "hint" }, facts.filter(Boolean).join(" · ")),
    ...unread.slice(0, 5).map((own) => make("p", { className: "hint warn" }, notRead(own))),
    ...(unread.length > 5 ? [make("p", { className: "hint warn" }, `And ${unread.length - 5} more.`)] : []),
  ];
}

function candidatesOf(answer) {
  const buttons = answer.candidates.map((candidate, index) => {
    const facts = [placeOf(candidate), percent(candidate.confidence)].filter(Boolean).join(" · ");
    const pressed = String(answer.answered && index === 0);
    const button = make("button", { ariaPressed: pressed }, quoted(candidate.text), make("span", { className: "hint" }, facts));
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      showPlace(candidate);
    };
    return button;
  });
  const list = make("ul", { className: "candidates" }, ...buttons.map((button) => make("li", {}, button)));
  return buttons.length ? [make("h2", {}, answer.answered ? "Candidates" : "Closest, but not good enough"), list] : [];
}

function membersOf({ members }) {
  const rows = members.map(({ name, asked, answers: [best] }) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, name),
      make("td", {}, asked && best.text ? quoted(best.text) : make("em", {}, asked ? "No answer" : "Not asked")),
      make("td", { className: "hint" }, asked ? percent(best.probability) : ""),
    ),
  );
  return rows.length ? [make("h2", {}, "Each member's answer and raw probability"), make("table", { id: "members" }, ...rows)] : [];
}

function show(verdict, details = []) {
  byId("verdict").replaceChildren(...verdict);
  byId("details").replaceChildren(...details);
  byId("place").hidden = true;
  byId("result").ariaBusy = "false";
  byId("verdict").scrollIntoView({ block: "nearest" });
}

async function ask(event) {
  event.preventDefault();
  latest?.abort(); // an older question's answer must not arrive after this one's
  const { signal } = (latest = new AbortController());
  byId("result").ariaBusy = "true";
  try {
    const { documents, unread } = await chosenTexts();
    const question = byId("question").value.toWellFormed();
    const answer = await call("v1/documents/ask", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ question, documents, top_k: CANDIDATES, surrounding: SURROUNDING }),
      signal,
    });
    show(verdictOf(answer, [...unread, ...answer.unread]), [...membersOf(answer), ...candidatesOf(answer)]);
    if (answer.answered) showPlace(answer);
    if (answer.answered) byId("place").scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (!signal.aborted) show([make("p", { className: "warn", role: "alert" }, `Could not ask: ${error.message}.`)]);
  }
}

form.onsubmit = ask;
byId("sources").onchange = ({ target }) => choose(target.value);
byId("key").onchange = () => describeServer().catch(() => {});
byId("text").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
};
byId("picker").onchange = ({ target }) => {
  addFiles([...target.files]);
  target.value = "";
};
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") addFiles([...event.dataTransfer.files]);
  });
}
choose(form.elements.source.value);
describeServer().catch(() => {}); // asking says what is wrong
