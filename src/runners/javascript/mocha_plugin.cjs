// Loaded with --require, in Mocha's main process and in each parallel worker. Mocha takes only one
// reporter, which stays the user's, so this listens to the runner itself.
"use strict";
const link = require("./link.cjs");

/** The copy that is running, whichever the project's folders would give. */
function findMocha() {
  const main = require("fs").realpathSync(process.argv[1]);
  const home = /^.*[/\\]mocha(?=[/\\](bin|lib)[/\\])/.exec(main)?.[0];
  const entry = home ?? require.resolve("mocha", { paths: [main, process.cwd()] });
  const exported = require(entry);
  return { Mocha: exported.default ?? exported, home: home ?? require("path").dirname(entry) };
}

/** @param {any} test */
function identify(test) {
  const titles = [];
  let file;
  for (let each = test; each && !each.root; each = each.parent) {
    titles.unshift(String(each.title));
    file ??= each.file;
  }
  return link.identify(file ?? process.cwd(), titles);
}

/** @param {any} suite @returns {any[]} */
const testsOf = (suite) => [...suite.tests, ...suite.suites.flatMap(testsOf)];

/** @param {any[]} items Tests or suites. */
function shuffled(items) {
  const { createHash } = require("crypto");
  const keyed = items.map((item) => ({
    item,
    key: createHash("sha256").update(`${link.shuffleSeed} ${item.fullTitle()}`).digest(),
  }));
  return keyed.sort((a, b) => a.key.compare(b.key)).map(({ item }) => item);
}

/** Mocha runs no hook of a suite that is left empty.
 * @param {any} suite @param {(test: any) => boolean} isKept */
function arrange(suite, isKept) {
  suite.tests = suite.tests.filter(isKept);
  if (link.shuffleSeed > 0) {
    suite.tests = shuffled(suite.tests);
    suite.suites = shuffled(suite.suites);
  }
  for (const child of suite.suites) arrange(child, isKept);
}

/** @param {any} error */
function describeFailure(error) {
  const { message, detail } = link.describe(error);
  if (!error?.showDiff || error.expected === undefined) return { message, detail };
  const { stringify } = Mocha.utils;
  const values = `expected: ${stringify(error.expected)}\nactual: ${stringify(error.actual)}`;
  return { message, detail: `${detail}\n${values}` };
}

/** @param {any} runner @param {any} options */
function listen(runner, options) {
  const root = runner.suite;
  const isWanted = (/** @type {any} */ test) =>
    (!options.grep || runner._grep.test(test.fullTitle()) !== Boolean(runner._invert)) &&
    (!link.isNarrowed || link.selects(identify(test)));
  const answered = new Set();
  /** @type {any[] | undefined} */
  let declared;
  let planned = 0;

  /** @param {any} test @param {import("./link.cjs").Outcome} outcome */
  function answer(test, outcome) {
    answered.add(test);
    link.sendCase(identify(test), { seconds: (test.duration ?? 0) / 1000, ...outcome });
  }

  const { filterOnly } = root;
  root.filterOnly = function () {
    declared = testsOf(root);
    return filterOnly.call(this);
  };
  runner.prependListener("start", () => {
    arrange(root, (test) => !link.listing && isWanted(test));
    const kept = new Set(testsOf(root));
    planned = kept.size;
    for (const test of declared ?? []) {
      if (!kept.has(test) && isWanted(test))
        link.sendCase(identify(test), { status: "skipped", message: "another test has .only" });
    }
  });
  if (link.listing) runner.prependListener("start", () => (declared ??= testsOf(root)));

  const isOutermost = (/** @type {any} */ suite) => suite.parent?.root && suite.file;
  runner.on(
    "suite",
    (/** @type {any} */ suite) => isOutermost(suite) && link.startFile(suite.file),
  );
  runner.on(
    "suite end",
    (/** @type {any} */ suite) => isOutermost(suite) && link.finishFile(suite.file),
  );
  runner.on("test", (/** @type {any} */ test) => link.startTest(identify(test)));
  runner.on("pending", (/** @type {any} */ test) => answer(test, { status: "skipped" }));
  runner.on("pass", (/** @type {any} */ test) =>
    answer(test, { status: options.dryRun ? "skipped" : "passed", flaky: test.currentRetry() > 0 }),
  );
  runner.on("fail", (/** @type {any} */ failed, /** @type {unknown} */ error) => {
    const failure = describeFailure(error);
    if (failed.type === "test" && !answered.has(failed))
      return answer(failed, { status: "failed", ...failure });
    if (failed.type === "hook" && runner.test) link.finishTest(identify(runner.test));
    const what = failed.type === "test" ? "failed after it had ended" : "failed";
    link.sendError(
      `${failed.type ? identify(failed).name : "code outside any test"} ${what}`,
      failure.detail,
    );
  });
  // Many projects end with process.exit() in a closing hook, which loses no test.
  function endInHook() {
    const hook = runner.currentRunnable;
    const isClosing = hook?.type === "hook" && hook.parent?._afterAll?.includes(hook);
    if (!isClosing || answered.size < planned) return;
    for (const suite of root.suites.filter(isOutermost)) link.finishFile(suite.file);
    link.send("end");
  }
  if (!options.isWorker) process.once("exit", endInHook);
  runner.on("end", () => answered.size < planned && link.sendStopped("Mocha"));
}

const { Mocha, home } = findMocha();
const { loadFilesAsync, run } = Mocha.prototype;
// Tests may make a Mocha of their own, which is none of proctor's business.
let isRunning = false;

Mocha.prototype.loadFilesAsync = async function (/** @type {unknown[]} */ ...words) {
  if (isRunning) return loadFilesAsync.apply(this, words);
  let loading = "";
  this.suite.on("pre-require", (/** @type {unknown} */ _, /** @type {string} */ file) =>
    link.startFile((loading = file)),
  );
  this.suite.on("post-require", () => link.finishFile(loading));
  try {
    return await loadFilesAsync.apply(this, words);
  } catch (error) {
    link.finishFile(loading);
    link.sendError(`${link.fileName(loading)} failed to load`, link.describe(error).detail);
    throw error;
  }
};

Mocha.prototype.run = function (/** @type {(result: unknown) => void} */ done) {
  if (isRunning) return run.call(this, done);
  isRunning = true;
  const { options } = this;
  if (!options.isWorker) link.send("begin");
  const runner = run.call(this, (/** @type {unknown} */ result) => {
    isRunning = !options.isWorker;
    if (isParallel && options.bail && runner.failures > 0) link.sendStopped("Mocha");
    if (!options.isWorker) link.send("end");
    done(result);
  });
  const isParallel = runner.isParallelMode?.();
  if (!isParallel) listen(runner, options);
  return runner;
};

module.exports = { Mocha, home };
