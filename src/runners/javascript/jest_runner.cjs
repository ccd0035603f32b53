// Stands around Jest's own test runner, in the process that runs a file: skips the tests that are
// not selected, and says which one is running.
"use strict";
const link = require("./link.cjs");

/** @param {any} node A test or a describe block. @returns {string[]} */
const titles = (node) => (node.parent ? [...titles(node.parent), String(node.name)] : []);

/** Skipped and not removed, so that Jest keeps their snapshots.
 * @param {string} file @param {any} block */
function skipUnselected(file, block) {
  for (const child of block.children) {
    if (child.children) skipUnselected(file, child);
    else if (link.listing || !link.selects(link.identify(file, titles(child)))) child.mode = "skip";
  }
}

/** @param {string} file @param {any} event @param {any} state */
function hear(file, { name, test }, state) {
  if (name === "run_start" && link.isNarrowed) skipUnselected(file, state.rootDescribeBlock);
  else if (name === "test_start") link.startTest(link.identify(file, titles(test)));
  else if (name === "test_done" || name === "test_skip" || name === "test_todo")
    link.finishTest(link.identify(file, titles(test)));
}

/** @param {any} globalConfig @param {any} config @param {any} environment @param {any} runtime
 * @param {string} file @param {unknown[]} rest */
async function runFile(globalConfig, config, environment, runtime, file, ...rest) {
  const users = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    runFile.hear(file, event, state, environment.global);
    return users?.(event, state);
  };
  const runner = require(config.usersTestRunner);
  link.startFile(file);
  try {
    return await (runner.default ?? runner)(
      globalConfig,
      config,
      environment,
      runtime,
      file,
      ...rest,
    );
  } finally {
    link.finishFile(file);
  }
}

// For a warm host, which listens in its own way.
/** @type {(file: string, event: any, state: any, sandbox: any) => void} */
runFile.hear = hear;
runFile.titles = titles;
module.exports = runFile;
