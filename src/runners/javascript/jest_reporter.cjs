// A Jest reporter that sends each file's results.
"use strict";
const link = require("./link.cjs");

/** @param {any} result @returns {import("./link.cjs").Outcome} */
function outcomeOf(result) {
  const common = { seconds: (result.duration ?? 0) / 1000, line: result.location?.line };
  if (result.status === "passed")
    return { ...common, status: "passed", flaky: result.invocations > 1 };
  if (result.status !== "failed") return { ...common, status: "skipped" };
  const stack = result.failureMessages.join("\n");
  const message = stack.split(/\n\s+at /)[0].replace(/^Error: /, "");
  return { ...common, status: "failed", ...link.describe({ message, stack }) };
}

module.exports = class {
  /** @param {any} globalConfig */
  constructor({ testNamePattern }) {
    this.pattern = new RegExp(testNamePattern ?? "", "i");
    this.filesDone = 0;
    link.send("begin");
  }

  /** @param {unknown} _test @param {any} file */
  onTestResult(_test, { testFilePath, testResults, testExecError, failureMessage }) {
    this.filesDone++;
    for (const result of testResults) {
      const titles = [...result.ancestorTitles, result.title].map(String);
      const test = link.identify(testFilePath, titles);
      const outcome = outcomeOf(result);
      const isFilteredOut = outcome.status === "skipped" && !this.pattern.test(titles.join(" "));
      if (outcome.status === "failed" || (link.selects(test) && !isFilteredOut))
        link.sendCase(test, outcome);
    }
    if (testExecError) {
      const detail = failureMessage || link.describe(testExecError).detail;
      link.sendError(`${link.fileName(testFilePath)} failed outside its tests`, detail);
    }
  }

  /** @param {unknown} _contexts @param {any} results */
  onRunComplete(_contexts, { numTotalTestSuites, runExecError }) {
    if (runExecError) link.sendError("Jest failed", link.describe(runExecError).detail);
    if (this.filesDone < numTotalTestSuites) link.sendStopped("Jest");
    link.send("end");
  }
};
