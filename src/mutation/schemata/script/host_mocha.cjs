// The warm host for Mocha, loaded with --require. When Mocha is about to load its files, it makes
// a new Mocha with the same options for each order.
"use strict";
const { Mocha, home } = require("./mocha_plugin.cjs");
const host = require("./host.cjs");
const { watchWithClasses } = require("./host_state.cjs");

const { loadOptions } = require(`${home}/lib/cli/options.js`);
const { handleRequires } = require(`${home}/lib/cli/run-helpers.js`);

const TRANSPILER = /^(ts-node|tsx|esbuild-register|sucrase|@(babel|swc|swc-node)\/register)(\/|$)/;

const settings = loadOptions(process.argv.slice(2));
if (settings.parallel) host.decline("Mocha runs in parallel");
// These take long to load, and hold nothing of the project's.
for (const name of settings.require ?? []) {
  if (TRANSPILER.test(name)) require("module").createRequire(`${home}/lib/`)(name);
}

/** @param {any} root */
const countHooks = (root) =>
  [root._beforeAll, root._beforeEach, root._afterEach, root._afterAll].flat().length;

/** @param {any} first The Mocha that the command made. @returns {import("./host.cjs").Framework} */
function frameworkOf({ options, files }) {
  /** Files that others may need: they have hooks for all tests, or no tests. */
  const helpers = new Set();

  /** @param {any} root */
  function findHelpers(root) {
    const count = () => ({
      hooks: countHooks(root),
      tests: root.tests.length + root.suites.length,
    });
    let before = count();
    root.on("post-require", (/** @type {unknown} */ _, /** @type {string} */ file) => {
      const after = count();
      if (after.hooks > before.hooks || after.tests === before.tests) helpers.add(file);
      before = after;
    });
  }

  /** @param {string[]} chosen @param {Promise<void>} stop */
  async function run(chosen, stop) {
    const mocha = new Mocha({
      ...options,
      ...{ rootHooks: undefined, globalSetup: undefined, globalTeardown: undefined },
      ...(await handleRequires(options.require)),
      reporter: class {},
      bail: false,
      isWorker: true, // For proctor's plugin: there will be more runs.
    });
    if (chosen === files) findHelpers(mocha.suite);
    const wanted = new Set(chosen);
    mocha.files = files.filter(
      (/** @type {string} */ each) => wanted.has(each) || helpers.has(each),
    );
    await loadFilesAsync.call(mocha);
    await new Promise((resolve) => {
      const runner = mocha.run(resolve);
      stop.then(() => runner.abort());
    });
  }
  return { files, run, sharesProcess: true };
}

const { loadFilesAsync } = Mocha.prototype;
watchWithClasses(Mocha);
host.prepare();
Mocha.prototype.loadFilesAsync = function () {
  return host.serve(frameworkOf(this));
};
