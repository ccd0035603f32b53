// The warm host for node:test, loaded with --require. When `node --test` has found its files and
// starts a process for the first, that process becomes the host for all of them.
"use strict";
const { ChildProcess, spawnSync } = require("child_process");
const { basename, resolve } = require("path");

function replaceFirstChild() {
  /** @type {any} */
  let root;
  const hook = require("async_hooks").createHook({
    init(_id, type, _trigger, resource) {
      if (type === "Test") root ??= resource;
    },
  });
  hook.enable();

  /** @param {{args: string[], envPairs: string[]}} first */
  function startHost({ args, envPairs }) {
    const files = root.subtests.map((/** @type {any} */ test) => test.name);
    const flags = args.slice(1, -1).filter((arg) => !arg.endsWith(basename(__filename)));
    const { status } = spawnSync(process.execPath, [...flags, __filename, ...files], {
      env: Object.fromEntries(envPairs.map((pair) => pair.split(/=(.*)/s))),
      stdio: ["ignore", "ignore", "inherit"],
    });
    process.exit(status ?? 1);
  }
  /** @type {any} */ (ChildProcess.prototype).spawn = (/** @type {any} */ options) => {
    setImmediate(startHost, options); // By then each file has its test.
    throw new Error("proctor's host runs this file");
  };
}

function serve() {
  const Module = /** @type {any} */ (require("module"));
  const host = require("./host.cjs");
  const handles = require("./host_handles.cjs");
  const { BuiltinModule, internal } = require("./host_internals.cjs");
  const { forgetUrl } = require("./host_modules.cjs");
  const { watchWithClasses } = require("./host_state.cjs");
  const link = require("./link.cjs");
  const context = process.env.NODE_TEST_CONTEXT;
  delete process.env.NODE_TEST_CONTEXT; // Or the module would take this file for a test.
  const { attach } = require("./node_preload.cjs");
  process.env.NODE_TEST_CONTEXT = context;

  /** Its root test, and its mocks, are variables of these modules. */
  function forgetNodeTest() {
    for (const id of ["test", "internal/test_runner/harness"])
      BuiltinModule.map.set(id, new BuiltinModule(id));
    forgetUrl("node:test");
    const loaded = /** @type {any} */ (process).moduleLoadList;
    const at = loaded.indexOf("NativeModule test");
    if (at >= 0) loaded.splice(at, 1);
  }

  /** @param {unknown} error */
  function failAlone(error) {
    if (process.listenerCount("uncaughtException") === 1)
      link.sendError("failed outside its tests", link.describe(error).detail);
  }

  /** @param {string[]} files @param {Promise<void>} stop */
  async function run([file], stop) {
    forgetNodeTest();
    process.argv.splice(1, Infinity, file);
    process.on("uncaughtException", failAlone);
    const detach = attach(file);
    try {
      Module.runMain(file);
      // The first time, node:test ends what is pending.
      if (!(await handles.idle(stop)) || !(await handles.idle(stop))) return;
      process.emit("exit", Number(process.exitCode ?? 0));
      process.removeAllListeners("exit");
    } finally {
      detach();
    }
  }

  const files = process.argv.slice(2).map((file) => resolve(file));
  internal("internal/test_runner/utils").setupTestReporters = async (/** @type {any} */ stream) =>
    stream.resume();
  watchWithClasses(internal("internal/test_runner/test"));
  link.maySelectIn = () => true;
  host.prepare();
  host.serve({ files, run });
}

if (require.main === module) serve();
else replaceFirstChild();
