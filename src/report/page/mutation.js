// The page of a mutation run. mutation_files.c writes its data.
import { choices, choose, searcher } from "./choices.js";
import { badge, button, byId, counted, el, empty, figure } from "./dom.js";
import { fold, having, paged, stop } from "./dom.js";
import { startPage } from "./shell.js";

/**
 * @typedef {{ id: string, file: string, line: number, column: number, end_line: number,
 *   end_column: number, operator: string, original: string, replacement: string, status: string,
 *   killed_by: string[], function?: string, test?: string, branch?: string, excuse?: string,
 *   reason?: string, engine?: string, why_naive?: string }} Mutant
 * @typedef {{ code: string, severity: string, file?: string, line?: number, message: string,
 *   hint: string | null }} MutationFinding
 * @type {{ verdict: string, exit_code: number, tally: string, advice: string, scope?: string,
 *   engines_said?: string, findings: MutationFinding[], notes: string[], mutants: Mutant[],
 *   tests: { suite: string, name: string, kills: number }[],
 *   files: { path: string, text: string }[] }}
 */
const result = JSON.parse(byId("data").textContent ?? "");

const ORDER = [
  ...["survived", "unreached", "unmeasured", "pending", "killed", "hung"],
  ...["suppressed", "uncompilable", "inactive"],
];
const CONTEXT_LINES = 2;
const MOST_CHANGED_LINES = 30;

const escaped = (/** @type {Mutant} */ { status }) => ORDER.indexOf(status) < 2;
const escapes = result.mutants.filter(escaped);
const linesOf = new Map(result.files.map(({ path, text }) => [path, text.split(/\r?\n/)]));

/**
 * @template K
 * @param {Mutant[]} mutants
 * @param {(mutant: Mutant) => K} keyOf
 */
function grouped(mutants, keyOf) {
  /** @type {Map<K, Mutant[]>} */
  const groups = new Map();
  for (const mutant of mutants)
    if (!groups.get(keyOf(mutant))?.push(mutant)) groups.set(keyOf(mutant), [mutant]);
  return groups;
}

/** @param {Mutant[]} mutants */
function byStatus(mutants) {
  const groups = grouped(mutants, (mutant) => mutant.status);
  return [...groups].sort(([a], [b]) => ORDER.indexOf(a) - ORDER.indexOf(b));
}

/** @param {Mutant[]} mutants */
function statusBar(mutants) {
  const parts = byStatus(mutants).map(([status, { length }]) =>
    having(el(`i.${status}`), { style: `flex-grow: ${length}`, title: `${length} ${status}` }),
  );
  return el("div.proportions", ...parts);
}

/**
 * @param {string} classes
 * @param {number} number
 * @param {import("./dom.js").Child[]} parts
 */
const sourceLine = (classes, number, ...parts) =>
  having(el(`span${classes}`, ...parts), { "data-line": number });

/** @param {Mutant} mutant */
function diffOf(mutant) {
  const lines = linesOf.get(mutant.file) ?? [];
  const before = [...lines[mutant.line - 1]].slice(0, mutant.column - 1).join("");
  const after = [...lines[mutant.end_line - 1]].slice(mutant.end_column - 1).join("");
  const side = (/** @type {string} */ classes, /** @type {string} */ code) => {
    const pieces = code.split(/\r?\n/);
    const rows = pieces.map((piece, i) =>
      sourceLine(
        classes,
        mutant.line + i,
        i === 0 && before,
        el("mark", piece),
        i === pieces.length - 1 && after,
      ),
    );
    const filled = rows.filter((row) => row.textContent?.trim());
    const hidden = filled.splice(MOST_CHANGED_LINES).length;
    return [...filled, hidden && el("span.faint", `… ${counted(hidden, "more line")}`)];
  };
  const context = (/** @type {number} */ from, /** @type {number} */ to) =>
    lines.slice(from, to).map((text, i) => sourceLine(".faint", from + i + 1, text));
  return el(
    "pre.source",
    ...context(Math.max(mutant.line - 1 - CONTEXT_LINES, 0), mutant.line - 1),
    ...side(".removed", mutant.original),
    ...side(".added", mutant.replacement),
    ...context(mutant.end_line, mutant.end_line + CONTEXT_LINES),
  );
}

/**
 * @param {Mutant} mutant
 * @param {string} classes
 */
function mutantFold(mutant, classes, open = false) {
  const owner = mutant.test ?? mutant.function;
  const heading = [
    badge(mutant.status),
    el("span.name", `${mutant.file}:${mutant.line}:${mutant.column}`),
    el("span.why.faint", mutant.operator, owner && ` in ${owner}`),
  ];
  const body = () => [
    diffOf(mutant),
    mutant.killed_by.length && el("p", `Killed by ${mutant.killed_by.join(", ")}`),
    mutant.reason && el("p", mutant.reason),
    mutant.excuse && el("p", `Excused as ${mutant.excuse}`),
    mutant.branch && el("p.faint", "Under ", el("code", mutant.branch)),
    mutant.engine &&
      el("p.faint", `By the ${mutant.engine} engine`, mutant.why_naive && `: ${mutant.why_naive}`),
  ];
  return fold(classes, heading, body, open);
}

/** @param {Mutant[]} mutants */
function found(mutants) {
  if (!choices().get("q")) return mutants;
  const matches = searcher();
  return mutants.filter((m) => {
    const words = [`${m.file}:${m.line}`, m.id, m.operator, m.status, m.function, m.test];
    return matches([...words, m.original, ...m.killed_by].join(" ").toLowerCase());
  });
}

function survivorsView() {
  const shown = found(escapes);
  if (!shown.length) return [empty(escapes.length ? "No survivor matches." : "No survivors.")];
  return [paged(shown, 50, (mutant) => mutantFold(mutant, ".card.cause", true))];
}

function mutantsView() {
  const [matching, chosen] = [found(result.mutants), choices().get("status")];
  const chips = byStatus(matching).map(([status, { length }]) => {
    const toggle = () => choose({ status: status === chosen ? "" : status });
    return having(button(".chip", toggle, status, el("span.count", figure(length))), {
      id: `chip-${status}`,
      "aria-pressed": `${status === chosen}`,
    });
  });
  const shown = matching.filter(({ status }) => !chosen || status === chosen);
  const rows = paged(shown, 200, (mutant) => mutantFold(mutant, ".line"));
  return [
    el("div.filters", el("div.chips", ...chips)),
    shown.length ? el("div.card", rows) : empty("No mutant matches."),
  ];
}

/**
 * The whole file, with a marker on each line that has mutants.
 * @param {string} path
 * @param {Mutant[]} mutants
 */
function annotatedSource(path, mutants) {
  const byLine = grouped(mutants, (mutant) => mutant.line);
  const source = el("pre.source");
  linesOf.get(path)?.forEach((text, i) => {
    const row = source.appendChild(sourceLine("", i + 1, text));
    for (const [status, alike] of byStatus(byLine.get(i + 1) ?? [])) {
      /** @type {HTMLElement[]} */
      let cards = [];
      const toggle = () => {
        cards.forEach((card) => card.remove());
        cards = cards.length ? [] : alike.map((mutant) => mutantFold(mutant, ".card.cause", true));
        row.after(...cards);
      };
      row.append(button(`.marker.badge.${status}`, toggle, `${alike.length} ${status}`));
    }
  });
  return source;
}

function filesView() {
  const files = [...grouped(found(result.mutants), (mutant) => mutant.file)]
    .map(([path, mutants]) => ({ path, mutants, open: mutants.filter(escaped).length }))
    .sort((a, b) => b.open - a.open);
  const rows = paged(files, 200, ({ path, mutants, open }) => {
    const heading = [
      el("span.name", path),
      open && el("span.badge.survived", counted(open, "survivor")),
      statusBar(mutants),
      el("span.figure", figure(mutants.length)),
    ];
    return fold(".line", heading, () => [annotatedSource(path, mutants)], files.length === 1);
  });
  return [files.length ? el("div.card", rows) : empty("No file matches.")];
}

function killersView() {
  const matches = searcher();
  const tests = result.tests
    .filter(({ suite, name }) => matches(`${suite} ${name}`.toLowerCase()))
    .sort((a, b) => a.kills - b.kills);
  const rows = paged(tests, 200, ({ suite, name, kills }) => {
    const score = el(`span.badge.${kills ? "killed" : "warning"}`, counted(kills, "kill"));
    return stop(el("div.row", score, el("span.name", name), el("span.why.faint", suite)));
  });
  return [tests.length ? el("div.card", rows) : empty("No test matches.")];
}

/** @param {MutationFinding} finding */
function findingRow({ severity, file, line, message, hint, code }) {
  const place = file && el("b", `${[file, line].filter(Boolean).join(":")}: `);
  const words = el("div", place, message, hint && el("p.faint", `Next: ${hint}`));
  return stop(el("div.reason", badge(severity), words, el("code.faint", code)));
}

const banner = el(
  `div.banner.${result.verdict}`,
  el("h1", el("strong", result.verdict), " ", result.tally),
  el(
    "p.faint",
    ["proctor mutate", result.scope, `exit ${result.exit_code}`].filter(Boolean).join("  ·  "),
  ),
  statusBar(result.mutants),
  escapes.length && el("p.faint", `Next: ${result.advice}`),
  result.engines_said && el("p.faint", `Engines: ${result.engines_said}`),
  paged(result.findings, 6, findingRow),
  ...result.notes.map((note) => el("p.meaning", `Note: ${note}`)),
);

const views = [
  { id: "survivors", name: "Survivors", show: survivorsView, count: escapes.length },
  { id: "files", name: "Files", show: filesView, count: result.files.length },
  { id: "mutants", name: "Mutants", show: mutantsView, count: result.mutants.length },
];
if (result.tests.length)
  views.push({ id: "tests", name: "Tests", show: killersView, count: result.tests.length });
startPage(banner, views, escapes.length ? "survivors" : "files");
