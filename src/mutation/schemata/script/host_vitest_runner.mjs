// The warm host in Vitest's worker. It runs files as Vitest does, but with no word to the main
// process, other than to ask once for each module.
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import host from "./host.cjs";
import state from "./host_state.cjs";
import link from "./link.cjs";
import Reporter from "./vitest_reporter.mjs";
import Runner from "./vitest_runner.mjs";

const index = `${process.env.PROCTOR_VITEST}/index.js`;
/** @param {string} name */
const importBeside = (name) => import(pathToFileURL(createRequire(index).resolve(name)).href);
const { chai, expect, vi } = await import(index);
const { startTests } = await importBeside("@vitest/runner");
const { getSerializers } = await importBeside("@vitest/snapshot");

const QUESTIONS = ["fetch", "resolve", "transform", "resolveSnapshotPath"];
const startedAt = Date.now();

/** @param {any} rpc */
function withoutMainProcess(rpc) {
  const known = new Map();
  /** @param {string} method @param {unknown[]} words */
  async function ask(method, words) {
    const key = JSON.stringify([method, ...words]);
    if (!known.has(key)) {
      const answer = await rpc[method](...words);
      // Vite would keep a module that one mutant's tests wrote.
      const written = answer?.file && statSync(answer.file, { throwIfNoEntry: false })?.mtimeMs;
      if (written > startedAt) host.spend("a module that they wrote");
      known.set(key, answer);
    }
    const answer = known.get(key);
    return typeof answer === "object" && answer !== null ? { ...answer } : answer;
  }
  /** @param {string} method @param {unknown[]} words */
  async function call(method, words) {
    if (QUESTIONS.includes(method)) return ask(method, words);
    if (method === "onUnhandledError")
      link.sendError("an error was thrown outside any test", link.describe(words[0]).detail);
  }
  return new Proxy(rpc, {
    get:
      (_, method) =>
      (/** @type {unknown[]} */ ...words) =>
        call(String(method), words),
  });
}

/** What `expect.extend` and its like add to. */
function watchMatchers() {
  const globals = /** @type {any} */ (globalThis);
  const { matchers, customEqualityTesters } = globals[Symbol.for("$$jest-matchers-object")];
  for (const object of [matchers, customEqualityTesters, expect, expect.not, vi, chai.config])
    state.watch(object);
  for (const object of [chai.Assertion, chai.assert]) state.watchWithClasses(object);
}

class Teller extends Reporter {
  told = new WeakSet();

  /** @param {any} task */
  sendTask(task) {
    if (!this.told.has(task)) super.sendTask(task);
    this.told.add(task);
  }
}

export default class extends Runner {
  /** @type {Teller | undefined} */
  teller;
  /** @type {any} */
  latest;

  /** @param {string[]} paths */
  onBeforeCollect(paths) {
    if (this.teller) return super.onBeforeCollect?.(paths);
    const { workerState, config } = this;
    this.teller = Object.assign(new Teller(), { vitest: { config } });
    workerState.rpc = withoutMainProcess(workerState.rpc);
    this.serializers = [...getSerializers()];
    watchMatchers();
    host.prepare();
    return host.serve({ files: workerState.providedContext.proctorFiles, run: this.runFile });
  }

  /** @param {string[]} files @param {Promise<void>} stop */
  runFile = async ([filepath], stop) => {
    const { workerState, config } = this;
    const { environment, ctx } = workerState;
    this.cancelRun = false;
    stop.then(() => (this.cancelRun = true));
    this.moduleRunner.mocker.reset();
    workerState.evaluatedModules.clear();
    workerState.filepath = filepath;
    const options = ctx.environment.options ?? config.environmentOptions ?? {};
    const scene = await environment.setup(globalThis, options);
    try {
      const [file] = await startTests([{ filepath }], this);
      this.teller?.sendTask(file);
    } finally {
      vi.useRealTimers().restoreAllMocks().unstubAllEnvs().unstubAllGlobals().resetConfig();
      getSerializers().splice(0, Infinity, ...(this.serializers ?? []));
      await scene.teardown(globalThis);
    }
  };

  /** Vitest calls no hook after a test that skips itself. @param {any} test */
  onBeforeRunTask(test) {
    if (this.latest?.result?.state === "skip") this.teller?.sendTask(this.latest);
    this.latest = test;
    return super.onBeforeRunTask(test);
  }

  /** @param {any} test */
  onAfterRunTask(test) {
    this.teller?.sendTask(test);
    return super.onAfterRunTask(test);
  }
}
