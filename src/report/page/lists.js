// The suites view, and the filters that lists share.
import { choices, choose } from "./choices.js";
import { columns, seriesOfPoints } from "./charts.js";
import {
  badge,
  button,
  command,
  counted,
  duration,
  el,
  empty,
  figure,
  fold,
  having,
  paged,
  quantity,
  size,
} from "./dom.js";
import { matchingSuites } from "./run.js";
import { statusCounts } from "./verdict.js";

/** @typedef {import("./run.js").Suite} Suite */

/**
 * Buttons of which one is pressed.
 * @param {string} choice
 * @param {[string, string, number?][]} options The value, its words, and how many it leaves.
 */
export function chips(choice, options) {
  const chosen = choices().get(choice) ?? "";
  const buttons = options.map(([value, words, count]) => {
    if (count === 0 && value && value !== chosen) return undefined;
    const tally = count !== undefined && el("span.count", figure(count));
    const chip = button(".chip", () => choose({ [choice]: value }), words, tally);
    return having(chip, { id: `${choice}-${value}`, "aria-pressed": `${value === chosen}` });
  });
  return having(el("div.chips", ...buttons), { role: "group", "aria-label": choice });
}

/** @param {import("./dom.js").Child[]} groups */
export function filters(...groups) {
  const suite = choices().get("suite");
  const lift = suite && button(".chip.lift", () => choose({ suite: "" }), `in ${suite} ✕`);
  return el("div.filters", lift, ...groups);
}

/** @param {import("./run.js").Metric} metric */
function metricRow({ name, value, unit, status, baseline }) {
  const before = baseline !== undefined && el("span.faint", `baseline ${quantity(baseline, unit)}`);
  return el(
    "div.row",
    el("span.name", name),
    before,
    el("b", quantity(value, unit)),
    badge(status),
  );
}

/** @param {Suite} suite */
function suiteBody(suite) {
  const facts = [
    suite.lane && `lane ${suite.lane}`,
    suite.runner && `runner ${suite.runner}`,
    suite.attempts > 1 && counted(suite.attempts, "attempt"),
    suite.cpu_us && `${duration(suite.cpu_us)} of CPU`,
  ];
  const showTests = () => choose({ view: "tests", suite: suite.id, status: "", q: "" });
  return [
    el("p.faint", facts.filter(Boolean).join("  ·  ")),
    ...(suite.notes ?? []).map((note) => el("p", note)),
    suite.metrics && paged(suite.metrics, 20, metricRow),
    suite.command && el("pre.text", suite.command),
    suite.rerun && command(suite.rerun),
    suite.cases.length && button(".chip", showTests, `Show ${counted(suite.cases.length, "test")}`),
  ];
}

/** @param {Suite} suite */
function suiteRow(suite) {
  const counts = statusCounts(suite.cases.map(([, , status = "passed"]) => ({ status })));
  const tally = Object.entries(counts).flatMap(([status, n]) =>
    n ? `${figure(n)} ${status}` : [],
  );
  const heading = [
    badge(suite.verdict),
    el("span.name", suite.id),
    el("span.faint", tally.join(", ")),
    el("span.spark", suite.trend && columns(seriesOfPoints(suite.trend)[0])),
    el("span.figure", suite.peak_bytes && size(suite.peak_bytes)),
    el("span.figure", duration(suite.duration_us)),
  ];
  return fold(".line", heading, () => suiteBody(suite));
}

export function suitesView() {
  const rank = (/** @type {Suite} */ suite) => ["failed", "untrusted"].includes(suite.verdict);
  const suites = matchingSuites().sort((a, b) => Number(rank(b)) - Number(rank(a)));
  return [
    suites.length ? el("div.card", paged(suites, 100, suiteRow)) : empty("No suite matches."),
  ];
}
