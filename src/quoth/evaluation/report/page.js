"use strict";
// The searchable list of errors. Users' text enters the page only as text nodes.

const PAGE = 25;
const AROUND = 400; // characters of a long context shown on each side of a marked span
const byId = (id) => document.getElementById(id);
const { names, contexts, rows } = JSON.parse(byId("data").textContent);
const lowerContexts = contexts.map((context) => context.toLowerCase());
let matching = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function markedContext(row, said) {
  // Offsets count code points, whereas JavaScript indexes strings by UTF-16 units.
  const characters = Array.from(contexts[row.context]);
  const spans = [...row.gold.map((gold) => ["gold", ...gold]), ...(said ? [["said", ...said]] : [])]
    .filter(([, text, start]) => text && start !== null)
    .map(([kind, text, start]) => ({ kind, start, end: start + Array.from(text).length }));
  const edges = [0, characters.length, ...spans.flatMap((span) => [span.start, span.end])];
  const cuts = [...new Set(edges)].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const kinds = new Set(spans.filter((s) => s.start <= start && end <= s.end).map((s) => s.kind));
    const text = (from, to) => characters.slice(from, to).join("");
    if (kinds.size) return element("mark", [...kinds].join(" "), text(start, end));
    if (end - start <= 3 * AROUND) return text(start, end);
    return `${text(start, start + AROUND)} […] ${text(end - AROUND, end)}`;
  });
  return element("p", "context", ...pieces);
}

function answerRow(className, name, said, absent) {
  const text = !said ? element("em", "", absent) : said[0] || element("em", "", "no answer");
  const confidence = said && said[2] !== null ? said[2].toFixed(3) : "";
  const cells = [element("th", "", name), element("td", "", text), element("td", "note", confidence)];
  return element("tr", className, ...cells);
}

function card(row, run) {
  const golds = [...new Set(row.gold.map(([text]) => text))].join(" | ");
  const answers = row.said.flatMap((own, index) =>
    own.map((said, place) =>
      place === 0
        ? answerRow("", names[index][0], said, "missing")
        : answerRow("member", names[index][place], said, "not asked"),
    ),
  );
  return element(
    "li",
    "",
    element("h3", "", row.question),
    element("div", "note", `${row.kinds[run]} · ${row.id}`),
    markedContext(row, row.said[run][0]),
    element("table", "", answerRow("", "Right answer", [golds, null, null]), ...answers),
  );
}

function showMore() {
  const shown = byId("list").children.length;
  const run = Number(byId("run").value);
  byId("list").append(...matching.slice(shown, shown + PAGE).map((row) => card(row, run)));
  byId("more").hidden = shown + PAGE >= matching.length;
}

function filter() {
  const run = Number(byId("run").value);
  const kind = byId("kind").value;
  const sought = byId("search").value.trim().toLowerCase();
  const mentions = (row) =>
    lowerContexts[row.context].includes(sought) ||
    [row.id, row.question, row.said[run][0]?.[0] ?? "", ...row.gold.map(([text]) => text)].some(
      (text) => text.toLowerCase().includes(sought),
    );
  matching = rows.filter((row) => row.kinds[run] && (!kind || row.kinds[run] === kind) && mentions(row));
  byId("count").textContent = `${matching.length} ${matching.length === 1 ? "error" : "errors"}.`;
  byId("list").replaceChildren();
  showMore();
}

for (const id of ["run", "kind", "search"]) byId(id).addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
filter();
