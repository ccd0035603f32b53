// The timeline, memory and trend views.
import { choose } from "./choices.js";
import {
  badge,
  counted,
  duration,
  el,
  empty,
  figure,
  having,
  largest,
  moment,
  paged,
  percent,
  quantity,
  size,
  stop,
} from "./dom.js";
import { matchingSuites, run } from "./run.js";

/**
 * @typedef {import("./run.js").Suite} Suite
 * @typedef {import("./run.js").Point} Point
 */

// Passed suites narrower than this part of the timeline share a bar with their neighbours.
const NARROWEST = 1 / 300;

/** @param {Suite} suite */
const endOf = (suite) => suite.started_us + suite.duration_us;

/**
 * @param {Suite[]} suites Of one slot, in order.
 * @param {number} span
 */
function bunches(suites, span) {
  /** @type {Suite[][]} */
  const all = [];
  const isMinor = (/** @type {Suite} */ s) =>
    s.verdict === "passed" && s.duration_us < span * NARROWEST;
  for (const suite of suites) {
    const bunch = all.at(-1);
    const last = bunch?.at(-1);
    const follows = last && isMinor(last) && suite.started_us - endOf(last) < span * NARROWEST;
    if (bunch && follows && isMinor(suite)) bunch.push(suite);
    else all.push([suite]);
  }
  return all;
}

/**
 * @param {Suite[]} bunch
 * @param {number} span
 */
function timelineBar(bunch, span) {
  const [first] = bunch;
  const length = endOf(bunch[bunch.length - 1]) - first.started_us;
  const name = bunch.length > 1 ? counted(bunch.length, "short suite") : first.id;
  const title = `${name}: ${first.verdict}, ${duration(length)} from ${duration(first.started_us)}`;
  const bar = having(el(`button.bar.stop.${first.verdict}`, el("span", name)), {
    title,
    "aria-label": title,
    style: `left: ${percent(first.started_us / span)}; width: ${percent(length / span)}`,
  });
  bar.addEventListener("click", () =>
    choose(bunch.length > 1 ? { view: "suites" } : { view: "tests", suite: first.id, status: "" }),
  );
  return bar;
}

/** @param {number} span */
function axis(span) {
  const power = 10 ** Math.floor(Math.log10(span / 8));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= span / 8) ?? 10);
  const ticks = Array.from({ length: Math.ceil((span * 0.95) / step) }, (_, i) =>
    having(el("span", i ? duration(i * step) : "0"), {
      style: `left: ${percent((i * step) / span)}`,
    }),
  );
  return el("div.track", el("span"), el("div.axis", ...ticks));
}

export function timelineView() {
  const suites = matchingSuites().filter((suite) => suite.slot > 0);
  if (!suites.length) return [empty("No suite to show took a job slot.")];
  suites.sort((a, b) => a.started_us - b.started_us);
  const span = Math.max(run.duration_us, largest(suites.map(endOf)), 1);
  const slots = [...new Set(suites.map((suite) => suite.slot))].sort((a, b) => a - b);
  const busy = suites.reduce((sum, suite) => sum + suite.duration_us, 0);
  const tracks = slots.map((slot) => {
    const own = suites.filter((suite) => suite.slot === slot);
    const bars = bunches(own, span).map((bunch) => timelineBar(bunch, span));
    return el("div.track", el("span.faint", `slot ${slot}`), el("div.lane", ...bars));
  });
  const use = Math.round((100 * busy) / (span * slots.length));
  const longest = [...suites].sort((a, b) => b.duration_us - a.duration_us);
  return [
    el("h2", `${counted(slots.length, "job slot")}, ${use}% busy over ${duration(span)}`),
    el("div.card.timeline", axis(span), ...tracks),
    el("h2", "Longest suites"),
    el(
      "div.card",
      paged(longest, 10, (suite) =>
        gauge(suite, suite.verdict, suite.duration_us / (longest[0].duration_us || 1), [
          el("b", duration(suite.duration_us)),
          el("span.faint", ` ${duration(suite.cpu_us)} of CPU`),
        ]),
      ),
    ),
  ];
}

/**
 * @param {Suite} suite
 * @param {string} colour
 * @param {number} fraction
 * @param {import("./dom.js").Child[]} words
 * @param {import("./dom.js").Child[]} marks
 */
function gauge(suite, colour, fraction, words, marks = []) {
  const fill = having(el(`i.${colour}`), { style: `width: ${percent(fraction)}` });
  return stop(
    el(
      "div.row.gauge",
      el("span.name", suite.id),
      el("div.meter", fill, ...marks),
      el("span", ...words),
    ),
  );
}

const FIGURES = ["largest process", "private memory", "all processes"];

/** @param {Suite} s */
const peakOf = (s) => [s.peak_bytes, s.private_bytes, s.tree_bytes][s.budget_figure ?? 0];

/** @param {Suite} suite */
const budgetOf = (suite) => suite.fail_bytes || suite.warn_bytes || 0;

/** @param {Suite} suite */
function budgetRow(suite) {
  const { warn_bytes: warn, fail_bytes: fail } = suite;
  const peak = peakOf(suite);
  const scale = 1.08 * Math.max(peak, budgetOf(suite));
  const state = fail && peak > fail ? "failed" : warn && peak > warn ? "warning" : "passed";
  /**
   * @param {string} colour
   * @param {string} word
   * @param {number} [bytes]
   */
  const mark = (colour, word, bytes) =>
    bytes &&
    having(el(`u.${colour}`), {
      style: `left: ${percent(bytes / scale)}`,
      title: `${word} ${size(bytes)}`,
    });
  const limits = [warn && `warns at ${size(warn)}`, fail && `fails at ${size(fail)}`];
  const words = [
    el("b", peak ? size(peak) : "not measured"),
    ` ${FIGURES[suite.budget_figure ?? 0]} `,
    state !== "passed" && el(`span.badge.${state}`, "over"),
    el("p.faint", limits.filter(Boolean).join(", ")),
  ];
  const marks = [mark("warning", "warns at", warn), mark("failed", "fails at", fail)];
  return gauge(suite, state, peak / scale, words, marks);
}

export function memoryView() {
  const suites = matchingSuites().filter((suite) => suite.slot > 0);
  const bound = suites.filter(budgetOf);
  bound.sort((a, b) => peakOf(b) / budgetOf(b) - peakOf(a) / budgetOf(a));
  const free = suites.filter((suite) => !budgetOf(suite) && suite.peak_bytes);
  free.sort((a, b) => b.peak_bytes - a.peak_bytes);
  if (!bound.length && !free.length) return [empty("No suite to show had its memory measured.")];
  const freeRow = (/** @type {Suite} */ suite) =>
    gauge(suite, "neutral", suite.peak_bytes / free[0].peak_bytes, [
      el("b", size(suite.peak_bytes)),
      el("span.faint", ` ${suite.largest_process ?? ""}`),
    ]);
  return [
    bound.length && el("h2", "Peak against budget"),
    bound.length && el("div.card", paged(bound, 50, budgetRow)),
    free.length && el("h2", "Largest process of the suites with no budget"),
    free.length && el("div.card", paged(free, 50, freeRow)),
  ];
}

/**
 * @typedef {{ name: string, say: (value: number) => string,
 *   readings: import("./run.js").Reading[] }} Series Its readings end with that of this run.
 */

/**
 * The time comes first.
 * @param {Point[]} points
 * @returns {Series[]}
 */
export function seriesOfPoints(points) {
  const read = (/** @type {(point: Point) => number} */ of) =>
    points.map((point) => ({ at_us: point.at_us, value: of(point), outcome: point.verdict }));
  return [
    { name: "Time", say: duration, readings: read((point) => point.us) },
    { name: "Tests executed", say: figure, readings: read((p) => p.passed + p.failed) },
    { name: "Failed tests", say: figure, readings: read((point) => point.failed) },
    { name: "Peak memory", say: size, readings: read((point) => point.bytes) },
  ];
}

/**
 * @param {Suite} suite
 * @returns {Series[]}
 */
function seriesOfSuite({ trend, metrics = [], metric_trends: earlier = [] }) {
  const measured = metrics.map(({ name, unit, value, status }, i) => ({
    name,
    say: (/** @type {number} */ number) => quantity(number, unit),
    readings: [...(earlier[i] ?? []), { at_us: run.started_at_us, value, outcome: status }],
  }));
  return [...seriesOfPoints(trend ?? []), ...measured].filter((one) => one.readings.length > 1);
}

/**
 * One column for each run, coloured by its outcome.
 * @param {Series} series
 */
export function columns({ name, say, readings }) {
  const top = largest(readings.map(({ value }) => Math.abs(value))) || 1;
  const bars = readings.map(({ at_us, value, outcome }) => {
    const bar = having(el(`i.${outcome}`), { style: `height: ${percent(Math.abs(value) / top)}` });
    return having(el("span", bar), { title: `${moment(at_us)}: ${say(value)}, ${outcome}` });
  });
  const label = `${name}, oldest first: ${readings.map(({ value }) => say(value)).join(", ")}`;
  return having(el("div.columns", ...bars), { role: "img", "aria-label": label });
}

/** @param {Series} series */
function plot(series) {
  const values = series.readings.map(({ value }) => value);
  const now = values.pop() ?? 0;
  const median = values.sort((a, b) => a - b)[values.length >> 1];
  return el(
    "div.plot",
    el("h4", series.name),
    el("p", el("b", series.say(now)), el("span.faint", ` median before: ${series.say(median)}`)),
    columns(series),
  );
}

/** @param {Series[]} all */
const plots = (all) => stop(el("div.card.plots", ...all.map(plot)));

export function trendsView() {
  const suites = matchingSuites().filter((suite) => seriesOfSuite(suite).length);
  if (!run.trend && !suites.length)
    return [empty("Trends appear once the history of this project has an earlier run like this.")];
  suites.sort((a, b) => b.duration_us - a.duration_us);
  return [
    run.trend &&
      el("h2", `The last ${run.trend.length} runs like this, since ${moment(run.trend[0].at_us)}`),
    run.trend && plots(seriesOfPoints(run.trend)),
    paged(suites, 10, (suite) =>
      el("section", el("h2", `${suite.id} `, badge(suite.verdict)), plots(seriesOfSuite(suite))),
    ),
  ];
}
