// The run as html.c wrote it.
import { choices, searcher } from "./choices.js";
import { byId } from "./dom.js";

/**
 * @typedef {{ at_us: number, us: number, bytes: number, passed: number, failed: number,
 *   verdict: string }} Point
 * @typedef {{ at_us: number, value: number, outcome: string }} Reading
 * @typedef {{ code: string, severity: string, suite: string | null, message: string,
 *   hint: string, detail?: string }} Finding
 * @typedef {{ name: string, value: number, unit?: string, status: string, baseline?: number }} Metric
 * @typedef {{ id: string, lane?: string, runner?: string, command?: string, rerun?: string,
 *   verdict: string, notes?: string[], started_us: number, duration_us: number, cpu_us: number,
 *   slot: number, attempts: number, peak_bytes: number, private_bytes: number, tree_bytes: number,
 *   warn_bytes?: number, fail_bytes?: number, budget_figure?: number, largest_process?: string,
 *   metrics?: Metric[], metric_trends?: Reading[][], trend?: Point[],
 *   cases: [string, number, string?, string?][] }} Suite
 * @typedef {{ first: number, line: number, text: string }} Source
 * @typedef {{ number: number, message?: string, detail?: string, lacks_detail?: boolean,
 *   place?: string, rerun?: string, source?: Source, age?: string, is_new?: boolean,
 *   outcomes?: string }} Failure Numbered from 1, in the order of the failed cases.
 * @typedef {{ verdict: string, exit_code: number, tally: string, label?: string, branch?: string,
 *   triage_note?: string, coverage?: string, started_at_us: number, duration_us: number, findings: Finding[],
 *   notes: string[], trend?: Point[], suites: Suite[], failures: Failure[],
 *   causes: number[][] }} Run
 * @typedef {{ suite: Suite, name: string, us: number, status: string, reason?: string,
 *   failure?: Failure, text?: string }} Test
 * @typedef {Test & { failure: Failure }} FailedTest
 */

/** @type {Run} */
export const run = JSON.parse(byId("data").textContent ?? "");

export const STATUSES = ["failed", "inconclusive", "quarantined", "flaky", "passed", "skipped"];

/** @type {Test[]} */
export const tests = run.suites.flatMap((suite) =>
  suite.cases.map(([name, us, status = "passed", reason]) => ({ suite, name, us, status, reason })),
);

export const failed = /** @type {FailedTest[]} */ (tests.filter((t) => t.status === "failed"));
for (const failure of run.failures) failed[failure.number - 1].failure = failure;

export const causes = run.causes.map((numbers) => numbers.map((number) => failed[number - 1]));

/**
 * @template {Test} T
 * @returns {(test: T) => boolean} Whether it is among those that the search and suite leave.
 */
export function testMatcher() {
  const [query, suite, matches] = [choices().get("q"), choices().get("suite"), searcher()];
  return (test) => {
    if (suite && test.suite.id !== suite) return false;
    if (!query) return true;
    const { message, place, detail } = test.failure ?? {};
    test.text ??= [test.suite.id, test.name, test.reason, message, place, detail]
      .join(" ")
      .toLowerCase();
    return matches(test.text);
  };
}

export function matchingSuites() {
  const matches = searcher();
  return run.suites.filter((s) => matches([s.id, s.lane, s.verdict].join(" ").toLowerCase()));
}
