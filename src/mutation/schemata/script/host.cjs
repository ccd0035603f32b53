// A warm host: takes the orders of docs/schemata.md, and runs each from a fresh state. The runner's
// own module goes on choosing and reporting tests; this stands in for its link with proctor.
"use strict";
const { openSync, readSync, writeSync } = require("fs");
const { Answers, Hits, Roll } = require("./host_answers.cjs");
const handles = require("./host_handles.cjs");
const modules = require("./host_modules.cjs");
const state = require("./host_state.cjs");
const link = require("./link.cjs");
/** @type {typeof import("./switches.cjs")} Woven code may have loaded it already. */
const switches =
  Reflect.get(globalThis, Symbol.for("proctor.switches")) ?? require("./switches.cjs");

/**
 * @typedef {object} Framework
 * @property {string[]} files
 * @property {(files: string[], stop: Promise<void>) => Promise<void>} run Loads them, and runs the
 *   tests that the link selects. After `stop` it need run no more.
 * @property {boolean} [sharesProcess] Its files run together, and not each on its own.
 */
/** @typedef {{files: string[], names?: Set<string>}} Pass What runs from one fresh state. */
/** @typedef {Pick<Answers, "start" | "finish" | "error" | "isSettled" | "settled">} Listener */

// Each group loads its files anew: the likeliest killer, the next few, and then the rest.
const GROUP_STARTS = [0, 1, 9];
const MOST_GROWTH = 512 << 20;
// How many more hits an endless loop gets to let an exception through.
const MOST_THROWS = 1000;

const { env, memoryUsage } = process;
const exit = /** @type {any} */ (process).reallyExit.bind(process);
const fifos = { orders: env.PROCTOR_ORDERS ?? "", answers: env.PROCTOR_ANSWERS ?? "" };
// No order runs again what ran before the host took over. A global set-up that hashed a password
// without the mutant would fail a test that checks it with the mutant.
const early = new Hits(env.PROCTOR_HITS);
/** @type {Record<string, number>} */
let earlyCounts = {};
const usual = { isNarrowed: link.isNarrowed, selects: link.selects, leads: link.leadsToSelected };
const ignore = () => {};

let forgetModules = ignore;
/** @type {string | undefined} What would reach a later order. */
let leftover;
/** @type {Function[]} The listeners for "exit" that are not the tests'. */
let lasting = [];

/** What is loaded and set by now is where every order starts. */
function prepare({ hasSandbox = false } = {}) {
  delete env.PROCTOR_ORDERS;
  delete env.PROCTOR_ANSWERS;
  delete env.PROCTOR_HITS;
  switches.set({ on: switches.parse(""), limit: Infinity, over: ignore });
  forgetModules = modules.remember(hasSandbox);
  state.remember();
  handles.track();
  lasting = process.listeners("exit");
}

/** @param {string} why @returns {never} */
function decline(why) {
  writeSync(2, `proctor has no warm host here: ${why}\n`);
  return /** @type {never} */ (exit(1));
}

/** @param {Listener} listener @param {Set<string>} [names] Undefined for all. */
function connect(listener, names) {
  /** @param {typeof usual.selects} otherwise @returns {typeof usual.selects} */
  const choose = (otherwise) => (test) =>
    !listener.isSettled && (names ? names.has(test.name) : otherwise(test));
  Object.assign(link, {
    isNarrowed: true,
    selects: choose(usual.isNarrowed ? usual.selects : () => true),
    leadsToSelected: choose(usual.leads),
    startTest: listener.start.bind(listener),
    sendCase: listener.finish.bind(listener),
    sendError: (/** @type {string} */ what, /** @type {string} */ detail) =>
      listener.error(`${what}: ${detail}`),
    send: ignore,
    sendStopped: ignore,
    startFile: ignore,
    finishFile: ignore,
    finishTest: ignore,
  });
}

/** Leaves nothing of a pass. Its tests have been judged, so what they throw now does not count. */
async function cleanUp() {
  for (const event of ["uncaughtException", "unhandledRejection"])
    process.removeAllListeners(event).on(event, ignore);
  for (const listener of process.listeners("exit")) {
    try {
      if (!lasting.includes(listener)) listener(0);
    } catch {
      // As above.
    }
  }
  const busy = await handles.settle();
  const changed = state.restore();
  leftover ??= busy ?? changed;
  forgetModules();
}

/** @param {Framework} framework @param {Pass[]} passes @param {Listener} listener
 * @param {Record<string, string>} variables For the processes that tests start. */
async function runPasses(framework, passes, listener, variables) {
  for (const { files, names } of passes) {
    if (listener.isSettled || leftover) break;
    connect(listener, names);
    Object.assign(env, variables);
    try {
      await framework.run(files, listener.settled);
    } catch (error) {
      listener.error(link.describe(error).message);
    }
    await cleanUp();
  }
}

/** @param {Framework} framework @returns {Pass[]} */
const allPasses = ({ files, sharesProcess }) =>
  sharesProcess ? [{ files }] : files.map((file) => ({ files: [file] }));

/** Numbers the tests without running them, in the same way in every host. @param {Framework} framework */
async function callRoll(framework) {
  const roll = new Roll();
  /** @type {Listener} */
  const listener = {
    start: ignore,
    finish: (test) => void roll.add(test),
    error: decline,
    isSettled: false,
    settled: new Promise(ignore),
  };
  link.listing = true;
  await runPasses(framework, allPasses(framework), listener, {});
  link.listing = false;
  if (leftover) decline(`loading the tests leaves ${leftover}`);
  return roll;
}

/** @param {Framework} framework @param {Answers} answers @param {Hits} hits */
async function record(framework, answers, hits) {
  switches.set({ on: switches.parse(""), limit: Infinity, over: ignore, count: hits.count });
  await runPasses(framework, allPasses(framework), answers, { PROCTOR_HITS: hits.folder });
  if (Object.keys(early.collect()).length > 0)
    answers.error("the tests use a process that started before them");
}

/** An exception usually ends the loop, and that saves the host. @param {Answers} answers */
function unwinder(answers) {
  let throws = 0;
  const error = new Error("proctor: past the limit of hits");
  return () => {
    answers.over();
    if (++throws < MOST_THROWS) throw error;
    answers.done(true);
    switches.die();
  };
}

/** Tests may depend on their own order, so the order asked for only puts them in groups.
 * @param {Framework} framework @param {Roll} roll @param {string} list @returns {Pass[]} */
function passesFor(framework, roll, list) {
  if (list === "*") return allPasses(framework);
  // A subtest may be unknown here, and runs with its parent. Twins run together.
  const asked = list.split(",").flatMap((number) => roll.tests[Number(number)] ?? []);
  const tests = [...new Map(asked.map((test) => [test.name, test])).values()];
  return GROUP_STARTS.flatMap((start, index) => {
    const group = tests.slice(start, GROUP_STARTS[index + 1]);
    const files = [...new Set(group.map(({ file }) => file))];
    const names = new Set(group.map(({ name }) => name));
    if (group.length === 0) return [];
    return allPasses({ ...framework, files }).map((pass) => ({ ...pass, names }));
  });
}

/** @param {Framework} framework @param {Answers} answers @param {string[]} words */
async function run(framework, answers, [limit, mutants, list]) {
  const on = switches.parse(mutants);
  if (Object.keys(on).some((number) => number in earlyCounts)) return;
  switches.set({ on, limit: Number(limit) || Infinity, over: unwinder(answers) });
  const variables = { PROCTOR_MUTANTS: Object.keys(on).join(), PROCTOR_HIT_LIMIT: limit };
  await runPasses(framework, passesFor(framework, answers.roll, list), answers, variables);
}

/** @param {number} file */
function* linesOf(file) {
  const buffer = Buffer.alloc(1 << 16);
  let rest = "";
  for (let size; (size = readSync(file, buffer)) > 0;) {
    const lines = (rest + buffer.toString("latin1", 0, size)).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}

/** After prepare(). It ends the process. @param {Framework} framework @returns {Promise<never>} */
async function serve(framework) {
  const orders = openSync(fifos.orders, "r");
  const file = openSync(fifos.answers, "w");
  await cleanUp(); // After the project's set-up files, where the tool has loaded them.
  const roll = await callRoll(framework);
  earlyCounts = early.collect();
  const mostMemory = memoryUsage.rss() + MOST_GROWTH;
  writeSync(file, "ready\n");
  for (const line of linesOf(orders)) {
    const [order, ...words] = line.split(" ");
    const hits = order === "record" ? new Hits() : undefined;
    const answers = new Answers(file, roll, hits);
    await (hits ? record(framework, answers, hits) : run(framework, answers, words));
    answers.done(leftover !== undefined || memoryUsage.rss() > mostMemory);
  }
  return /** @type {never} */ (exit(0));
}

module.exports = {
  prepare,
  serve,
  decline,
  spend: (/** @type {string} */ why) => (leftover = why),
};
