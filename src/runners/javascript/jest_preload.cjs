// Loaded through NODE_OPTIONS. Jest's flags for reporters and test runners replace the user's own,
// so this adds proctor's to the settings after Jest has resolved them.
"use strict";
const Module = /** @type {any} */ (require("module"));

/** A warm host has the last word. */
const hooks = { settings: (/** @type {any} */ resolved) => resolved };
module.exports = hooks;

/** Tests and their children must see the NODE_OPTIONS that the user set. */
function leaveNodeOptions() {
  const rest = process.env.NODE_OPTIONS?.replace(/ ?--require "[^"]*proctor\/\w+\.cjs"/, "");
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

/** Under --coverage. What the project itself collects, reports and demands stays as it is.
 * @param {any} users */
function coverageSettings(users) {
  const { lcovFolder, lcovReporter } = require("./link.cjs");
  if (!lcovFolder) return {};
  if (users.collectCoverage)
    return {
      coverageReporters: [...users.coverageReporters, lcovReporter(users.coverageDirectory)],
    };
  return {
    collectCoverage: true,
    coverageDirectory: lcovFolder,
    coverageReporters: [lcovReporter(lcovFolder)],
    coverageThreshold: undefined,
  };
}

/** @param {any} users */
function globalSettings(users) {
  const link = require("./link.cjs");
  const reporters = link.listing ? [] : (users.reporters ?? [["default", {}]]);
  return Object.freeze({
    ...users,
    ...coverageSettings(users),
    reporters: [...reporters, [require.resolve("./jest_reporter.cjs"), {}]],
    onlyFailures: false,
    passWithNoTests: true, // Otherwise Jest leaves before any reporter hears of it.
    ...(link.waivesCoverage && { coverageThreshold: undefined }),
    ...(link.listing && { collectCoverage: false, json: false, testResultsProcessor: undefined }),
    ...(link.caseTimeoutMs > 0 && { testTimeout: link.caseTimeoutMs }),
    ...(link.shuffleSeed > 0 && { randomize: true, seed: link.shuffleSeed | 0 }),
  });
}

/** These are part of the key of Jest's transform cache, so nothing in them may vary between runs.
 * @param {any} users */
function projectSettings(users) {
  const testRunner = require.resolve("./jest_runner.cjs");
  return Object.freeze({ ...users, testRunner, usersTestRunner: users.testRunner });
}

/** @param {any} jestConfig */
function withOurSettings(jestConfig) {
  /** @param {any} argv @param {unknown[]} rest */
  async function readConfigs(argv, ...rest) {
    Module._load = load;
    leaveNodeOptions();
    const read = await jestConfig.readConfigs({ ...argv, watch: false, watchAll: false }, ...rest);
    const configs = read.configs.map(projectSettings);
    return hooks.settings({ ...read, configs, globalConfig: globalSettings(read.globalConfig) });
  }
  return Object.create(jestConfig, { readConfigs: { value: readConfigs } });
}

/** @param {any} search */
function narrowFiles(search) {
  const { getTestPaths } = search;
  search.getTestPaths = async function (/** @type {unknown[]} */ ...words) {
    const { maySelectIn } = require("./link.cjs");
    const found = await getTestPaths.apply(this, words);
    return { ...found, tests: found.tests.filter((/** @type {any} */ t) => maySelectIn(t.path)) };
  };
}

const load = Module._load;
let isNarrowing = false;
Module._load = function (/** @type {string} */ name, /** @type {any} */ parent) {
  const exported = load.apply(this, arguments);
  if (name === "@jest/core" && !isNarrowing) {
    isNarrowing = true;
    narrowFiles(exported.SearchSource.prototype);
  }
  const isForCore = name === "jest-config" && /@jest[/\\]core[/\\]/.test(parent?.filename);
  return isForCore ? withOurSettings(exported) : exported;
};
