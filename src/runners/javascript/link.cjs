// The test process's end of its link with proctor: reads the request, and writes events.
// Both are files in one folder; runners/link_events.h lists the events. This runs among the user's
// tests, so it keeps its own references to what they may replace.
"use strict";
const { existsSync, openSync, readFileSync, realpathSync, writeSync } = require("fs");
const { join, relative, sep } = require("path");
const { inspect } = require("util");
const { stringify } = JSON;

/**
 * @typedef {"name" | "short_name" | "fixture" | "categories" | "none"} Property
 * @typedef {{all?: Filter[], any?: Filter[], property: Property, contains: boolean,
 *            negated: boolean, value: string}} Filter
 * @typedef {{name: string, short_name: string, fixture: string, file: string,
 *            categories?: string[]}} Identity
 * @typedef {{status: "passed" | "failed" | "skipped", seconds?: number, line?: number,
 *            message?: string, detail?: string, flaky?: boolean, expected?: boolean}} Outcome
 */

const TOOL_FRAME =
  /\n\s+at .*(\bnode:|\(<anonymous>\)|node_modules[/\\](proctor|jest-\w+|@vitest|mocha)[/\\]).*/g;
const TEXT_LIMIT = 1 << 17;
// How long a test that ignores its timeout, as a busy loop does, keeps the process alive.
const GRACE_S = 2;

const folder = process.env.PROCTOR_LINK ?? "";
/**
 * @type {{list: boolean, case_timeout: number, shuffle_seed: number, cwd: string, within?: string,
 *         names: string[], paths: string[], filter?: Filter}}
 */
const request = JSON.parse(readFileSync(join(folder, "request.json"), "utf8"));
const events = openSync(join(folder, "events.jsonl"), "a");
const cwd = realpathSync(request.cwd);

/** Unbuffered, so that what came before a crash is on disk.
 * @param {string} event @param {object} [fields] */
function send(event, fields) {
  writeSync(events, stringify({ event, ...fields }) + "\n");
}

const lcovFolder = process.env.PROCTOR_LINK_LCOV;

/** An Istanbul reporter for proctor's report, which takes only a path from the tool's own folder.
 * @param {string} from */
function lcovReporter(from) {
  return [
    "lcovonly",
    { file: relative(from, join(lcovFolder ?? "", "lcov.info")), projectRoot: cwd },
  ];
}

/** @param {string} text */
function clean(text) {
  // eslint-disable-next-line no-control-regex
  const plain = text.replace(/\x1b\[[\d;]*m/g, "").replace(/\0/g, "\\x00");
  if (plain.length <= TEXT_LIMIT) return plain;
  return `${plain.slice(0, TEXT_LIMIT / 2)}\n[...]\n${plain.slice(-TEXT_LIMIT / 2)}`;
}

/** The message and the stack of anything that can be thrown. @param {any} error */
function describe(error) {
  if (typeof error?.message !== "string") return { message: inspect(error), detail: "" };
  const stack = String(error.stack ?? "");
  const whole = stack.includes(error.message) ? stack : `${error.message}\n${stack}`;
  const parts = [whole.replace(TOOL_FRAME, "")];
  if (typeof error.diff === "string") parts.push(error.diff);
  if (error.cause) parts.push(`caused by: ${error.cause.stack ?? inspect(error.cause)}`);
  return { message: error.message, detail: parts.join("\n") };
}

/** @type {Map<string, string>} */
const fileNames = new Map();

/** How names begin for tests in this file. @param {string} file */
function fileName(file) {
  let name = fileNames.get(file);
  if (name === undefined) {
    name = relative(cwd, existsSync(file) ? realpathSync(file) : file).replaceAll(sep, "/");
    fileNames.set(file, name);
  }
  return name;
}

/** @param {string} file @param {string[]} titles Of its groups, and then its own.
 * @param {string[]} [categories] @returns {Identity} */
function identify(file, titles, categories) {
  // A filter can hold no line end, and drops the spaces around a value.
  // eslint-disable-next-line no-control-regex
  const parts = titles.map((title) => title.replace(/[\0-\x1f\ud800-\udfff]/gu, " ").trim());
  const all = [fileName(file), ...parts];
  const fixture = all.slice(0, -1).join("::") || all[0];
  return { name: all.join("::"), short_name: all[all.length - 1], fixture, file, categories };
}

/** Whether `name` is `scope`, or something in it. @param {string} name @param {string} scope */
const isIn = (name, scope) => name === scope || name.startsWith(`${scope}::`);

/** @param {string} file A name from fileName(). @param {string} place Likewise. */
function isUnder(file, place) {
  return /^(\.\.(\/|$))*$/.test(place) || `${file}/`.startsWith(`${place}/`);
}

/** Every file, group and test that holds `name`. @param {string} name */
function scopesOf(name) {
  return name.split("::").map((_, index, parts) => parts.slice(0, index + 1).join("::"));
}

const names = new Set(request.names);
const namedScopes = new Set(request.names.flatMap(scopesOf));
const within = request.within === undefined ? "" : fileName(request.within);
const paths = request.paths.map((path) => {
  const [place, ...inner] = path.split("::");
  return { place: fileName(place), inner: inner.join("::") };
});

/** @param {Filter} filter @param {(condition: Filter) => boolean} holds @returns {boolean} */
function evaluate(filter, holds) {
  if (filter.all) return filter.all.every((part) => evaluate(part, holds));
  if (filter.any) return filter.any.some((part) => evaluate(part, holds));
  return holds(filter);
}

/** @param {Filter} condition @param {Identity} test */
function meets({ property, contains, negated, value }, test) {
  const wanted = value.toLowerCase();
  const values = property === "none" ? [] : [test[property] ?? []].flat();
  // A file that hung or crashed is reported under its own name, which must rerun it.
  if (property === "name" && !contains) values.push(fileName(test.file));
  const lower = values.map((text) => text.toLowerCase());
  return negated !== lower.some((text) => (contains ? text.includes(wanted) : text === wanted));
}

/** Whether the condition spells out the name of something in `scope`.
 * @param {Filter} condition @param {string} scope */
function pointsInto(condition, scope) {
  return isSpeltOut(condition) && isIn(condition.value.toLowerCase(), scope.toLowerCase());
}

/** @param {Filter} condition */
function isSpeltOut({ property, contains, negated }) {
  return (property === "name" || property === "fixture") && !contains && !negated;
}

/** @param {Identity} test @param {(condition: Filter) => boolean} holds
 * @param {(named: string) => boolean} fits */
function isAskedFor(test, holds, fits) {
  const file = fileName(test.file);
  const picks = (/** @type {typeof paths[0]} */ { place, inner }) =>
    isUnder(file, place) && (!inner || inner === test.short_name || fits(`${file}::${inner}`));
  return (
    isUnder(file, within) &&
    (paths.length === 0 || paths.some(picks)) &&
    (!request.filter || evaluate(request.filter, holds))
  );
}

/** @param {Identity} test */
function selects(test) {
  if (names.size > 0) return names.has(test.name) || names.has(fileName(test.file));
  return isAskedFor(
    test,
    (condition) => meets(condition, test),
    (named) => isIn(test.name, named),
  );
}

/** Whether a test must run because one that it creates is asked for. @param {Identity} test */
function leadsToSelected(test) {
  if (names.size > 0) return namedScopes.has(test.name);
  return isAskedFor(
    test,
    (condition) => meets(condition, test) || pointsInto(condition, test.name),
    (named) => isIn(test.name, named) || isIn(named, test.name),
  );
}

/** False only if the file need not even be loaded. @param {string} file */
function maySelectIn(file) {
  const whole = identify(file, []);
  if (names.size > 0) return namedScopes.has(whole.name);
  return isAskedFor(
    whole,
    (condition) => !isSpeltOut(condition) || pointsInto(condition, whole.name),
    () => true,
  );
}

/** @type {import("worker_threads").Worker | undefined} */
let watchdog;

/** @param {Identity} test */
function startTest(test) {
  send("start", { name: test.name });
  if (request.case_timeout === 0) return;
  if (watchdog === undefined) {
    const { Worker } = require("worker_threads");
    const workerData = { folder, limit: request.case_timeout, grace: GRACE_S };
    watchdog = new Worker(join(__dirname, "watchdog.cjs"), { workerData, execArgv: [], env: {} });
    watchdog.unref();
  }
  watchdog.postMessage({ test, running: true });
}

/** For a test whose result another process sends. @param {Identity} test */
function finishTest(test) {
  watchdog?.postMessage({ test, running: false });
  send("finish", { name: test.name });
}

/** @param {Identity} test @param {Outcome} outcome */
function sendCase(test, outcome) {
  watchdog?.postMessage({ test, running: false });
  const message = outcome.message && clean(outcome.message);
  const detail = outcome.detail && clean(outcome.detail);
  send("case", { ...test, ...outcome, message, detail });
}

// proctor asks before it ends a hung suite. An idle process has no stack, but it waits for something.
process.on("SIGUSR2", () => {
  const kinds = new Set(process.getActiveResourcesInfo?.().filter((kind) => kind !== "PipeWrap"));
  const waits = [...kinds].join(", ") || "its pipes";
  send("remark", { text: `Node process ${process.pid} is idle, and waits for: ${waits}` });
});

const isNarrowed = request.list || names.size > 0 || paths.length > 0 || Boolean(request.filter);

module.exports = {
  listing: request.list,
  lcovFolder,
  lcovReporter,
  isNarrowed,
  waivesCoverage: isNarrowed || "PROCTOR_ONLY_TESTS" in process.env,
  caseTimeoutMs: Math.ceil(request.case_timeout * 1000),
  shuffleSeed: request.shuffle_seed,
  describe,
  fileName,
  identify,
  selects,
  leadsToSelected,
  maySelectIn,
  send,
  startTest,
  finishTest,
  sendCase,
  /** @param {string} file */
  startFile: (file) => send("start", { name: fileName(file) }),
  /** @param {string} file */
  finishFile: (file) => send("finish", { name: fileName(file) }),
  /** @param {string} what @param {string} detail */
  sendError: (what, detail) => send("error", { text: clean(`${what}\n${detail}`) }),
  /** @param {string} tool */
  sendStopped: (tool) => send("stopped", { text: `${tool} stopped before it had run every test` }),
};
