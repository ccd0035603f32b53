// The warm host for Jest, loaded through NODE_OPTIONS. Jest gives each file new globals and modules
// by itself, so an order runs files as Jest does when it has no workers.
"use strict";
const hooks = require("./jest_preload.cjs");

/** Tells each result as soon as there is one, and not when its file is over. */
function hearResults() {
  const link = require("./link.cjs");
  const runFile = require("./jest_runner.cjs");
  const { hear, titles } = runFile;
  let announces = false;
  runFile.hear = (file, event, state, sandbox) => {
    // Before it had "test_started", Jest's first sign was a test's hook or its body.
    announces ||= event.name === "test_started";
    const isFirstSign =
      !announces &&
      (event.name === "test_fn_start" ||
        (event.name === "hook_start" && event.hook.type === "beforeEach"));
    const { name, test } = isFirstSign
      ? { name: "test_started", test: event.test ?? state.currentlyRunningTest }
      : event;
    if (name === "run_start") return hear(file, event, state, sandbox);
    if (name !== "test_start" && name !== "test_started" && name !== "test_done") return;
    const identity = link.identify(file, titles(test));
    if (name === "test_start") {
      // After a failure, none is selected.
      if (!link.selects(identity)) test.mode = "skip";
    } else if (name === "test_started") {
      link.startTest(identity);
    } else if (test.errors.length === 0) {
      link.sendCase(identity, { status: "passed" });
    } else if (test.invocations > Number(sandbox[Symbol.for("RETRY_TIMES")] ?? 0)) {
      link.sendCase(identity, { status: "failed", ...link.describe([test.errors[0]].flat()[0]) });
    }
  };
}

/** @param {any} runner Jest's own. @param {Function} runTests @param {any} globalConfig
 * @param {any[]} tests @param {unknown} watcher */
function serve(runner, runTests, globalConfig, tests, watcher) {
  const host = require("./host.cjs");
  const link = require("./link.cjs");
  const reporter = new (require("./jest_reporter.cjs"))(globalConfig);
  const wasSkipped = (/** @type {any} */ { status }) => status !== "passed" && status !== "failed";
  runner.on("test-file-success", (/** @type {any[]} */ [test, result]) =>
    reporter.onTestResult(test, { ...result, testResults: result.testResults.filter(wasSkipped) }),
  );
  runner.on("test-file-failure", (/** @type {any[]} */ [test, error]) =>
    link.sendError(`${link.fileName(test.path)} failed to run`, link.describe(error).detail),
  );
  hearResults();
  const byPath = new Map(tests.map((test) => [test.path, test]));
  // Jest 27 takes three callbacks before the options.
  const options = [...Array(Math.max(runTests.length - 3, 0)), { serial: true }];
  host.prepare({ hasSandbox: true });
  return host.serve({
    files: [...byPath.keys()].sort(),
    run: ([file]) => runTests.call(runner, [byPath.get(file)], watcher, ...options),
  });
}

// A project's settings stay as they are, since Jest's cache of compiled files goes by them.
hooks.settings = (resolved) => {
  const { configs } = resolved;
  if (configs.length > 1 || !/[/\\]jest-runner[/\\]/.test(configs[0].runner))
    require("./host.cjs").decline("Jest has several projects, or a `runner`");
  const globalConfig = { ...resolved.globalConfig, reporters: [], collectCoverage: false };
  const { prototype } = require(configs[0].runner).default;
  const { runTests } = prototype;
  prototype.runTests = function (/** @type {any[]} */ tests, /** @type {unknown} */ watcher) {
    prototype.runTests = runTests;
    const runner = new this.constructor(globalConfig, this._context);
    return serve(runner, runTests, globalConfig, tests, watcher);
  };
  return { ...resolved, globalConfig };
};
