// Loaded with --require, in the process of each test file. A reporter hears of a test only after it
// and all before it have ended, and nothing from a process that leaves early; nor can a pattern
// select one test exactly. So this wraps the methods of node:test's own Test class.
"use strict";

/** Returns what stops the search for its tests. @param {string} file */
function attach(file) {
  const link = require("./link.cjs");
  if (!link.maySelectIn(file)) process.exit(0);
  link.startFile(file);

  /** @type {any} */
  let root;
  /** @type {unknown[]} */
  const uncaught = [];
  const reported = new WeakSet();
  let isOver = false;
  let isClosing = false;
  let hasFailed = false;

  /** @param {any} test @returns {string[]} */
  const titles = (test) => (test.parent ? [...titles(test.parent), test.name] : []);
  const identify = (/** @type {any} */ test) => link.identify(file, titles(test));
  const isSuite = (/** @type {any} */ test) => test.reportedType === "suite";
  const isCase = (/** @type {any} */ test) => Boolean(test.parent) && !isSuite(test);
  const causeOf = (/** @type {any} */ error) =>
    link.describe(error?.code === "ERR_TEST_FAILURE" && error.cause?.message ? error.cause : error);

  /** A subtest goes with its parent. @param {any} test @returns {boolean} */
  function isSelected(test) {
    if (!link.isNarrowed || link.selects(identify(test))) return true;
    return isCase(test.parent) && isSelected(test.parent);
  }

  /** @param {any} test @returns {boolean} */
  function mustRun(test) {
    if (isSuite(test)) return !test.buildPhaseFinished || test.subtests.some(mustRun);
    return !link.listing && (isSelected(test) || link.leadsToSelected(identify(test)));
  }

  /** @param {any} test */
  function report(test) {
    const failed = !test.passed && !test.skipped && !test.isTodo;
    const failedItself = failed && test.error?.failureType !== "subtestsFailed";
    hasFailed ||= failed;
    if (isSuite(test)) {
      if (failedItself)
        link.sendError(
          `${identify(test).name} failed outside its tests`,
          causeOf(test.error).detail,
        );
      return;
    }
    const isFilteredOut = test.filtered || test.message === "test name does not match pattern";
    if (isFilteredOut || !(failedItself || isSelected(test)))
      return link.finishTest(identify(test));
    link.sendCase(identify(test), {
      status: failed ? "failed" : test.skipped || test.isTodo ? "skipped" : "passed",
      seconds: Number(test.endTime - test.startTime) / 1e9,
      line: test.loc?.file === file ? test.loc.line : undefined,
      expected: test.isTodo,
      ...(failed ? causeOf(test.error) : { message: test.message ?? undefined }),
    });
  }

  /** @param {any} test @returns {boolean} */
  const isAllReported = (test) =>
    isCase(test) ? reported.has(test) : test.subtests.every(isAllReported);

  /** @param {any} methods */
  function wrap(methods) {
    const { run, runHook, postRun, addReadySubtest } = methods;
    methods.run = function (/** @type {unknown[]} */ ...words) {
      if (isCase(this) && !mustRun(this)) {
        this.skipped = true;
        this.fn = () => {};
        this.expectedAssertions = undefined;
      } else if (isCase(this)) {
        if (link.caseTimeoutMs > 0)
          this.timeout = Math.min(this.timeout ?? Infinity, link.caseTimeoutMs);
        link.startTest(identify(this));
      }
      return run.apply(this, words);
    };
    methods.runHook = function (/** @type {unknown[]} */ ...words) {
      isClosing = words[0] === "after" && !isCase(this);
      const isIdle = link.isNarrowed && isSuite(this) && !mustRun(this);
      return isIdle ? Promise.resolve() : runHook.apply(this, words);
    };
    methods.postRun = function (/** @type {unknown[]} */ ...words) {
      if (this === root) isOver = true;
      return postRun.apply(this, words);
    };
    // A result is settled when the parent is told, and the next test has not yet started.
    methods.addReadySubtest = function (/** @type {any} */ test) {
      if (!reported.has(test)) report(test);
      reported.add(test);
      return addReadySubtest.call(this, test);
    };
  }

  // The class is not exported, but each test is an async resource.
  const hook = require("async_hooks").createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test" || root) return;
      root = resource;
      wrap(Object.getPrototypeOf(resource));
      hook.disable();
    },
  });
  hook.enable();

  process.on("uncaughtExceptionMonitor", (error) => uncaught.push(error));
  process.on("beforeExit", () => (isOver ||= !root));
  process.on("exit", (status) => {
    const name = link.fileName(file);
    // Many projects end with process.exit() in a closing hook, which loses no test.
    isOver ||= isClosing && isAllReported(root);
    const usesNodeTest = /** @type {any} */ (process).moduleLoadList.includes("NativeModule test");
    const thrown = uncaught.length > 0 ? link.describe(uncaught[uncaught.length - 1]) : undefined;
    if (!usesNodeTest && status === 0) {
      // As for Node, a plain script is one test.
      const script = link.identify(file, []);
      if (link.selects(script))
        link.sendCase(script, { status: "passed", seconds: process.uptime() });
    } else if (!isOver && thrown && status !== 0) {
      link.sendError(`${name} failed outside its tests`, thrown.detail);
    } else if (!isOver) {
      return;
    } else if (status !== 0) {
      const errors =
        root?.diagnostics.filter((/** @type {string} */ text) => /^Error/.test(text)) ?? [];
      for (const { error } of [...(root?.hooks.before ?? []), ...(root?.hooks.after ?? [])])
        if (error) errors.push(causeOf(error).detail);
      if (errors.length > 0 || !hasFailed)
        link.sendError(
          `${name} failed outside its tests`,
          errors.join("\n") || `exit status ${status}`,
        );
    }
    link.finishFile(file);
  });
  return () => hook.disable();
}

module.exports = { attach };

const position = process.execArgv.findIndex((word) => word.endsWith("node_preload.cjs"));
if (process.env.NODE_TEST_CONTEXT && require("worker_threads").isMainThread) {
  // A process that a test forks is no test file.
  if (position >= 0) process.execArgv.splice(position, 1);
  attach(process.argv[1]);
} else if (!process.env.NODE_TEST_CONTEXT) {
  // The parent must outlive proctor's question to its children.
  process.on("SIGUSR2", () => {});
}
