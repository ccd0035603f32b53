// The failures by cause, and the list of all tests.
import { choices } from "./choices.js";
import { comparison } from "./comparison.js";
import {
  badge,
  command,
  counted,
  duration,
  el,
  empty,
  figure,
  fold,
  having,
  paged,
  stop,
} from "./dom.js";
import { chips, filters } from "./lists.js";
import { causes, failed, STATUSES, testMatcher, tests } from "./run.js";
import { statusCounts } from "./verdict.js";

/**
 * @typedef {import("./run.js").Test} Test
 * @typedef {import("./run.js").FailedTest} FailedTest
 * @typedef {import("./run.js").Failure} Failure
 */

const OPEN_AT_FIRST = 5;
const LONGEST_HEADING = 100; // A longer one may be cut off.

/** @param {Test} test */
function testName({ suite, name }) {
  const isOwnCase = suite.id === name || suite.id.startsWith(`${name}[`);
  if (isOwnCase) return el("span.name", suite.id);
  return el("span.name", el("span.faint", `${suite.id}: `), name.replaceAll("\n", "␊"));
}

/** @param {Test[]} some */
function ageBadges(some) {
  const fresh = some.filter((test) => test.failure?.is_new).length;
  const old = some.filter((test) => test.failure?.is_new === false).length;
  const share = (/** @type {number} */ count) => (count < some.length ? `${figure(count)} ` : "");
  return [
    fresh && el("span.badge.new", `${share(fresh)}new`),
    old && el("span.badge.old", `${share(old)}already failing`),
  ];
}

/** @param {import("./run.js").Source} source */
function sourceLines({ first, line, text }) {
  const lines = text.replace(/\n$/, "").split("\n");
  const rows = lines.map((code, i) =>
    having(el(first + i === line ? "mark" : "span", code), { "data-line": first + i }),
  );
  return el("pre.source", ...rows);
}

/** @param {Failure} failure */
function outcomeStrip({ outcomes = "", age }) {
  /** @type {Record<string, string>} */
  const statuses = { ".": "passed", F: "failed", "~": "flaky" };
  const past = [...`F${outcomes}`].reverse().map((mark) => statuses[mark]);
  const strip = having(el("span.strip", ...past.map((status) => el(`i.${status}`))), {
    role: "img",
    title: `Oldest first: ${past.join(", ")}`,
  });
  return age && el("span.faint", `${age} `, strip);
}

/**
 * @param {Failure} failure
 * @param {string} [heading] What stands above, and need not be said again.
 */
function failureBody(failure, heading) {
  const { message, detail, place, source, rerun } = failure;
  const isTelling = Boolean(source) && /\s/.test(message ?? "");
  return [
    (place || failure.age) && el("p.where", el("code", place), outcomeStrip(failure)),
    message && message !== heading && el("pre.message", message),
    comparison(failure),
    source && sourceLines(source),
    detail &&
      fold(".aside", ["Stack trace and output"], () => [el("pre.text", detail)], !isTelling),
    failure.lacks_detail && el("p.faint", "This page had no room for more: see junit.xml."),
    rerun && command(rerun),
  ];
}

/** @param {Test} test */
function testRow(test) {
  const { failure } = test;
  const heading = [
    badge(test.status),
    testName(test),
    test.reason && el("span.faint.why", test.reason),
    ...ageBadges([test]),
    el("span.figure", duration(test.us)),
  ];
  if (failure) return fold(".line", heading, () => failureBody(failure));
  return stop(el("div.row", ...heading));
}

/**
 * @param {FailedTest[]} cause
 * @param {number} index
 */
function causeCard(cause, index) {
  const [first] = cause;
  const gist = (first.failure.message ?? "").trim().split("\n", 1)[0];
  const isShared = cause.length > 1;
  const heading = isShared
    ? [el("span.badge.failed", counted(cause.length, "test")), el("span.name", gist)]
    : [testName(first), el("span.faint.why.gist", gist)];
  const body = () => [
    isShared && el("p", el("span.faint", "First in "), testName(first)),
    ...failureBody(first.failure, isShared && gist.length < LONGEST_HEADING ? gist : undefined),
    isShared &&
      fold(".aside.members", [`All ${figure(cause.length)} tests with this cause`], () => [
        paged(cause, 20, testRow),
      ]),
  ];
  return fold(".card.cause", [...heading, ...ageBadges(cause)], body, index < OPEN_AT_FIRST);
}

export function failuresView() {
  if (!failed.length) return [empty("No test failed.")];
  const age = choices().get("age");
  const found = failed.filter(testMatcher());
  const fresh = found.filter((test) => test.failure.is_new);
  const old = found.filter((test) => test.failure.is_new === false);
  const kept = new Set(age === "new" ? fresh : age === "old" ? old : found);
  const shown = causes.map((cause) => cause.filter((t) => kept.has(t))).filter((c) => c.length);
  // What this change broke comes first, and then what explains the most.
  const isNew = (/** @type {FailedTest[]} */ cause) => Number(cause.some((t) => t.failure.is_new));
  shown.sort((a, b) => isNew(b) - isNew(a) || b.length - a.length);
  return [
    filters(
      chips("age", [
        ["", "All", found.length],
        ["new", "New", fresh.length],
        ["old", "Already failing", old.length],
      ]),
    ),
    shown.length ? paged(shown, 50, causeCard) : empty("No failure matches."),
  ];
}

/** @type {Map<string, (a: Test, b: Test) => number>} */
const ORDERS = new Map([
  ["", (a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status)],
  ["time", (a, b) => b.us - a.us],
  ["name", (a, b) => Number(a.name > b.name) - Number(a.name < b.name)],
]);

export function testsView() {
  const status = choices().get("status");
  const found = tests.filter(testMatcher());
  const counts = statusCounts(found);
  const shown = found.filter((test) => !status || test.status === status);
  shown.sort(ORDERS.get(choices().get("order") ?? "") ?? ORDERS.get(""));
  /** @type {[string, string, number][]} */
  const options = STATUSES.map((s) => [s, s[0].toUpperCase() + s.slice(1), counts[s]]);
  return [
    filters(
      chips("status", [["", "All", found.length], ...options]),
      chips("order", [
        ["", "By outcome"],
        ["time", "Slowest"],
        ["name", "By name"],
      ]),
    ),
    shown.length ? el("div.card", paged(shown, 100, testRow)) : empty("No test matches."),
  ];
}
