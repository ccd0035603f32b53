// The coverage page. report/coverage/html.c writes its data.
import { choices, choose, searcher } from "./choices.js";
import { annotatedSource } from "./coverage_source.js";
import { badge, button, byId, counted, el, empty, figure, having, paged, stop } from "./dom.js";
import { startPage } from "./shell.js";

/**
 * @typedef {import("./coverage_source.js").Detail} Detail
 * @typedef {number[]} Totals Covered lines, lines, covered branches, branches.
 * @typedef {{ view?: string, folder?: string, file?: string }} Place
 * @typedef {{ name: string, totals: Totals, to: Place }} Entry
 * @type {{ reports: number, left_out: number, notes: string[], base?: string,
 *   unmeasured?: string[], files: [string, ...number[]][], details?: Detail[],
 *   parts_folder: string, part_starts: number[] }}
 * A file is its path, its totals, and those of its changed lines if it has any.
 */
const data = JSON.parse(byId("data").textContent ?? "");

const files = data.files.map(([path, ...numbers], index) => ({
  path,
  index,
  totals: numbers.slice(0, 4),
  changed: numbers.slice(4),
}));
const changedFiles = files.filter((file) => file.changed.length);
/** @type {Detail[][]} The scripts in the parts' folder fill it. */
const parts = [];
Object.assign(globalThis, { coverageParts: parts });

/** @param {Totals[]} all */
const sum = (all) => [0, 1, 2, 3].map((i) => all.reduce((total, one) => total + one[i], 0));

/** Rounded down, so that only all is 100%. @type {(covered: number, total: number) => string} */
const share = (covered, total) =>
  total ? `${(Math.floor((1000 * covered) / total) / 10).toFixed(1)}%` : "–";
/** @type {(covered: number, total: number) => string} */
const part = (covered, total) => (total ? `${figure(covered)} of ${figure(total)}` : "");

/** @param {Totals} totals */
function inWords([covered, lines, taken, branches]) {
  if (!lines) return "no lines to cover";
  const more = branches ? `, ${share(taken, branches)} of branches (${part(taken, branches)})` : "";
  return `${share(covered, lines)} of lines (${part(covered, lines)})${more}`;
}

/** @param {Totals} totals */
function coverageBar([covered, lines]) {
  const piece = (/** @type {string} */ state, /** @type {number} */ count) =>
    count && having(el(`i.${state}`), { style: `flex-grow: ${count}` });
  return el("div.proportions", piece("covered", covered), piece("missed", lines - covered));
}

/** @param {Place} to */
function addressOf(to) {
  const address = choices();
  for (const name of ["folder", "file", "line", "q"]) address.delete(name);
  for (const [name, value] of Object.entries(to)) if (value) address.set(name, value);
  return `#${address}`;
}

/** @type {[string, string, (entry: Entry) => number][]} */
const COLUMNS = [
  ["name", "Name", () => 0],
  ["missed", "Most not covered", ({ totals }) => totals[0] - totals[1]],
  ["lines", "Lines", ({ totals }) => (totals[1] ? totals[0] / totals[1] : 2)],
  ["size", "Covered", ({ totals }) => -totals[1]],
  ["branches", "Branches", ({ totals }) => (totals[3] ? totals[2] / totals[3] : 2)],
  ["ways", "Taken", ({ totals }) => -totals[3]],
];

/** @param {Entry} entry */
function entryRow({ name, totals, to }) {
  const [covered, lines, taken, branches] = totals;
  const row = el(
    "a.entry.stop",
    el(to.folder ? "span.name.folder" : "span.name", name),
    coverageBar(totals),
    el("span", share(covered, lines)),
    el("span.faint", part(covered, lines)),
    el("span", share(taken, branches)),
    el("span.faint", part(taken, branches)),
  );
  return having(row, { href: addressOf(to) });
}

/** @type {(entries: Entry[], usualOrder: string) => HTMLElement} */
function table(entries, usualOrder) {
  if (!entries.length) return empty("No file matches.");
  const chosen = choices().get("sort") ?? usualOrder;
  const [, , rank] = COLUMNS.find(([id]) => id === chosen) ?? COLUMNS[0];
  const heads = COLUMNS.map(([id, title]) =>
    having(
      button("", () => choose({ sort: id }), title),
      { id: `sort-${id}`, "aria-pressed": `${id === chosen}` },
    ),
  );
  entries.sort((a, b) => rank(a) - rank(b));
  return el("div.card", el("div.entry", ...heads), paged(entries, 200, entryRow));
}

/** @param {string} path A file, or a folder with its slash. */
function trail(path) {
  const names = path.match(/\/*[^/]+\/?/g) ?? [];
  const link = (/** @type {string} */ name, /** @type {number} */ count) =>
    having(el("a", name), {
      href: addressOf({ view: "folders", folder: names.slice(0, count).join("") }),
    });
  const steps = names.slice(0, -1).map((name, i) => link(name, i + 1));
  return el("p.trail", link("All files", 0), "  ›  ", ...steps, el("b", names.at(-1)));
}

/** @type {(a: string, b: string) => string} */
function sharedFolder(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, a.slice(0, length).lastIndexOf("/") + 1);
}

function foldersView() {
  if (choices().get("q")) return filesView();
  const folder = choices().get("folder") ?? "";
  const inside = files.filter(({ path }) => path.startsWith(folder));
  /** @type {Map<string, typeof files>} */
  const children = new Map();
  for (const file of inside) {
    const name = file.path.slice(folder.length).replace(/(.\/).*/s, "$1");
    if (!children.get(name)?.push(file)) children.set(name, [file]);
  }
  /** @type {Entry[]} */
  const entries = [...children].map(([name, group]) => {
    const totals = sum(group.map((file) => file.totals));
    if (!name.endsWith("/")) return { name, totals, to: { file: group[0].path } };
    // Folders that hold only one another are one row.
    const deepest = sharedFolder(group[0].path, group[group.length - 1].path);
    return { name: deepest.slice(folder.length), totals, to: { folder: deepest } };
  });
  entries.sort((a, b) => Number(!a.to.folder) - Number(!b.to.folder));
  const words = inWords(sum(inside.map((file) => file.totals)));
  return [folder && el("div.heading", trail(folder), el("span", words)), table(entries, "name")];
}

/** @type {(some: typeof files, key: "totals" | "changed") => HTMLElement} */
function fileTable(some, key) {
  const matches = searcher();
  const entries = some
    .filter(({ path }) => matches(path.toLowerCase()))
    .map((file) => ({ name: file.path, totals: file[key], to: { file: file.path } }));
  return table(entries, "missed");
}

const filesView = () => [fileTable(files, "totals")];

function changedView() {
  const unmeasured = paged(data.unmeasured ?? [], 50, (path) => stop(el("div.row", path)));
  return [
    changedFiles.length ? fileTable(changedFiles, "changed") : empty("No changed line can be run."),
    data.unmeasured?.length && el("h2", "Changed, but in no coverage report"),
    data.unmeasured?.length && el("div.card", unmeasured),
  ];
}

/** @type {(index: number, show: (detail?: Detail) => void) => void} */
function withDetail(index, show) {
  if (data.details) return show(data.details[index]);
  const number = data.part_starts.filter((start) => start <= index).length - 1;
  const finish = () => show(parts[number]?.[index - data.part_starts[number]]);
  if (parts[number]) return finish();
  const src = `${encodeURIComponent(data.parts_folder)}/${number}.js`;
  const script = document.head.appendChild(having(el("script"), { src }));
  script.onload = script.onerror = finish;
}

function goToLine() {
  const row = document.getElementById(`line-${choices().get("line")}`);
  if (row) stop(row).focus();
  else scrollTo(0, 0);
}

/** @param {(typeof files)[number]} file */
function sourceView(file) {
  const states = ["covered", "partial", "missed", ...(file.changed.length ? ["changed"] : [])];
  const legend = el("span.legend", ...states.map(badge));
  const body = el("div");
  withDetail(file.index, (detail) => {
    const lost = empty(`The folder ${data.parts_folder} must be beside this page.`);
    body.append(el("div", ...(detail ? annotatedSource(detail) : [lost])));
    queueMicrotask(goToLine);
  });
  return [el("div.heading", trail(file.path), el("span", inWords(file.totals)), legend), body];
}

/** A file that the address names is shown in place of a view's list, until one searches. */
const orSource = (/** @type {() => import("./dom.js").Child[]} */ list) => () => {
  const [wanted, query] = [choices().get("file"), choices().get("q")];
  const file = files.find(({ path }) => path === wanted);
  return file && !query ? sourceView(file) : list();
};

const totals = sum(files.map((file) => file.totals));
const facts = [
  counted(files.length, "file"),
  `from ${counted(data.reports, "report")}`,
  data.left_out && `${figure(data.left_out)} left out`,
];
const [headline, ...rest] = inWords(totals).split(" ");
const banner = el(
  "div.banner.coverage",
  el("h1", el("strong", headline), " ", rest.join(" ")),
  el("p.faint", facts.filter(Boolean).join("  ·  ")),
  coverageBar(totals),
  data.base &&
    el(
      "p.meaning",
      `Changed since ${data.base}: ${inWords(sum(changedFiles.map((file) => file.changed)))}`,
    ),
  ...data.notes.map((note) => el("p.meaning", `Note: ${note}`)),
);

/** @type {import("./shell.js").View[]} */
const views = [
  { id: "folders", name: "Folders", show: orSource(foldersView) },
  { id: "files", name: "Files", show: orSource(filesView), count: files.length },
];
if (data.base) {
  const count = changedFiles.length;
  views.unshift({ id: "changed", name: "Changed", show: orSource(changedView), count });
}
const usual = data.base ? "changed" : files.length > 30 ? "folders" : "files";
startPage(banner, views, usual, ["folder", "file", "line"]);
