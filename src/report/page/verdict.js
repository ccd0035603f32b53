// The top of the page: the verdict and its reasons.
import { badge, counted, el, figure, fold, having, moment, paged, stop } from "./dom.js";
import { causes, failed, run, STATUSES, tests } from "./run.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  untrusted: "Nothing failed, but the evidence for a pass is missing.",
  refused: "A precondition did not hold, so no test ran.",
  interrupted: "A signal ended the run before all of it was measured.",
};

/** @param {{ status: string }[]} some */
export function statusCounts(some) {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0]));
  for (const { status } of some) counts[status]++;
  return counts;
}

function proportions() {
  const parts = Object.entries(statusCounts(tests)).map(([status, count]) => {
    const title = `${figure(count)} ${status}`;
    return count && having(el(`i.${status}`), { style: `flex-grow: ${count}`, title });
  });
  return el("div.proportions", ...parts);
}

function failuresReason() {
  const fresh = failed.filter((test) => test.failure.is_new).length;
  const old = failed.filter((test) => test.failure.is_new === false).length;
  const ages = [fresh && `${figure(fresh)} new`, old && `${figure(old)} already failing`];
  const shared = causes.length < failed.length ? `, from ${counted(causes.length, "cause")}` : "";
  const text = `${counted(failed.length, "test")} failed${shared}`;
  return el(
    "div.reason",
    badge("failed"),
    el(
      "div",
      having(el("a", text), { href: "#view=failures" }),
      el("p.faint", ages.filter(Boolean).join(", ")),
    ),
    el("code.faint", "test-failed"),
  );
}

/** @param {import("./run.js").Finding[]} alike */
function findingReason(alike) {
  const { severity, suite, message, hint, detail, code } = alike[0];
  const others = alike.slice(1).map((finding) => finding.suite);
  const words = el(
    "div",
    suite && el("b", `${suite}: `),
    message,
    hint && el("p.faint", `Next: ${hint}`),
    others.length &&
      fold(".aside", [`The same in ${counted(others.length, "more suite")}`], () => [
        others.join(", "),
      ]),
    detail && fold(".aside", ["Evidence"], () => [el("pre.text", detail)]),
  );
  return stop(el("div.reason", badge(severity), words, el("code.faint", code)));
}

function alikeFindings() {
  /** @type {Map<string, import("./run.js").Finding[]>} */
  const groups = new Map();
  for (const finding of run.findings) {
    const key = JSON.stringify({ ...finding, suite: !finding.suite });
    if (!groups.get(key)?.push(finding)) groups.set(key, [finding]);
  }
  return [...groups.values()];
}

/** @param {string} figures */
function coverageLine(figures) {
  const link = having(el("a", "annotated source"), { href: "coverage/index.html" });
  return el("p.meaning", `Coverage: ${figures}. The bundle has the `, link, ".");
}

export function verdictParts() {
  const facts = [
    run.label,
    run.branch && `on ${run.branch}`,
    run.started_at_us && moment(run.started_at_us),
    `exit ${run.exit_code}`,
  ];
  return el(
    `div.banner.${run.verdict}`,
    el("h1", el("strong", run.verdict), " ", run.tally),
    el("p.faint", ["proctor", ...facts].filter(Boolean).join("  ·  ")),
    proportions(),
    run.coverage && coverageLine(run.coverage),
    MEANINGS[run.verdict] && el("p.meaning", MEANINGS[run.verdict]),
    run.verdict !== "passed" && run.triage_note && el("p.meaning", run.triage_note),
    failed.length && failuresReason(),
    paged(alikeFindings(), 6, findingReason),
    run.notes.length &&
      fold(".aside", [counted(run.notes.length, "note")], () => [
        paged(run.notes, 20, (note) => el("p", note)),
      ]),
  );
}
