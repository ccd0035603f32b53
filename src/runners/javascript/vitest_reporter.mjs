// A Vitest reporter that sends each file's results, and puts vitest_runner.mjs in place.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import link from "./link.cjs";
import tasks from "./vitest_tasks.cjs";

// Other pools, such as a browser, have no files to write to.
const NODE_POOLS = ["forks", "threads", "vmForks", "vmThreads"];

/** `--reporter` has displaced those of the user's settings. @param {any} vitest @param {string} dist */
async function configuredReporters(vitest, dist) {
  const wanted = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
  if (wanted.length === 0) {
    wanted.push("default");
    if (process.env.GITHUB_ACTIONS === "true") wanted.push("github-actions");
  }
  const builtIn =
    (await import(`${dist}/node.js`)).ReportersMap ??
    (await import(`${dist}/reporters.js`)).ReportersMap;
  const load = (vitest.runner.import ?? vitest.runner.executeId).bind(vitest.runner);
  const create = async (/** @type {any} */ reporter) => {
    const [name, options = {}] = [reporter].flat();
    if (typeof name !== "string") return reporter;
    const module = name === "html" ? "@vitest/ui/reporter" : name;
    return new (builtIn[name] ?? (await load(module)).default)(options);
  };
  return Promise.all(wanted.map(create));
}

/** @param {any} specifications */
function narrowFiles(specifications) {
  const find = specifications?.getRelevantTestSpecifications?.bind(specifications);
  if (!find) return;
  specifications.getRelevantTestSpecifications = async (/** @type {unknown} */ filters) =>
    (await find(filters)).filter((/** @type {any} */ each) => link.maySelectIn(each.moduleId));
}

/** Applies the request. Returns the URL of Vitest's modules, which workers get too.
 * @param {any} vitest */
export function attach(vitest) {
  const dist = vitest.distPath ?? join(realpathSync(process.argv[1]), "../dist");
  for (const { config } of vitest.projects)
    if (link.caseTimeoutMs > 0) config.testTimeout = link.caseTimeoutMs;
  narrowFiles(vitest.specifications);
  return (process.env.PROCTOR_VITEST = pathToFileURL(dist).href);
}

/** Under --coverage. What the project's command collects, reports and demands stays as it is.
 * @param {any} options */
function reportCoverage(options) {
  if (process.env.PROCTOR_LINK_ONLY_LCOV) {
    options.reporter = [];
    delete options.thresholds;
  }
  options.reporter = [...options.reporter, link.lcovReporter(options.reportsDirectory)];
  options.reportOnFailure = true;
}

/** @param {any[]} errors */
function describeAll(errors) {
  const all = errors.map(link.describe);
  return { message: all[0]?.message, detail: all.map(({ detail }) => detail).join("\n") };
}

/** Undefined for a test that was never reached.
 * @param {any} test @returns {import("./link.cjs").Outcome | undefined} */
function outcomeOf({ mode, result, location, fails }) {
  const common = { seconds: (result?.duration ?? 0) / 1000, line: location?.line };
  if (result?.state === "fail")
    return { ...common, status: "failed", ...describeAll(result.errors ?? []) };
  if (result?.state === "pass")
    return { ...common, status: "passed", flaky: result.retryCount > 0 && !fails };
  if (link.listing || [mode, result?.state].some((each) => each === "skip" || each === "todo"))
    return { ...common, status: "skipped", message: result?.note };
  return undefined;
}

export default class {
  /** @type {any} */
  vitest;
  sent = new Set();
  filesPlanned = 0;
  failures = 0;
  isCutShort = false;
  isOver = false;

  /** @param {any} vitest */
  async onInit(vitest) {
    this.vitest = vitest;
    link.send("begin");
    const dist = attach(vitest);
    const runner = fileURLToPath(new URL("vitest_runner.mjs", import.meta.url));
    for (const { config } of vitest.projects) {
      if (NODE_POOLS.includes(config.pool) && !config.browser?.enabled) config.runner ??= runner;
    }
    if (link.waivesCoverage) delete vitest.coverageProvider?.options?.thresholds;
    if (link.lcovFolder && vitest.coverageProvider) reportCoverage(vitest.coverageProvider.options);
    if (vitest.reporters.length > 1 || link.listing) return;
    const users = await configuredReporters(vitest, dist);
    vitest.reporters.unshift(...users);
    await Promise.all(users.map((reporter) => reporter.onInit?.(vitest)));
  }

  /** @param {any} task */
  sendTask(task) {
    const test = tasks.identify(task);
    if (task.tasks) {
      if (task.result?.errors?.length > 0)
        link.sendError(
          `${test.name} failed outside its tests`,
          describeAll(task.result.errors).detail,
        );
      for (const child of task.tasks) this.sendTask(child);
      return;
    }
    const outcome = outcomeOf(task);
    if (outcome?.status === "failed") this.failures++;
    else if (!link.selects(test) || (outcome?.status !== "passed" && this.isFilteredOut(task)))
      return;
    if (outcome) link.sendCase(test, outcome);
    else this.isCutShort = true;
  }

  /** By the user's own -t. @param {any} test */
  isFilteredOut(test) {
    const pattern = this.vitest.config.testNamePattern;
    return pattern && [" ", " > "].every((gap) => !tasks.titles(test).join(gap).match(pattern));
  }

  /** @param {any} file */
  sendFile(file) {
    if (this.sent.has(file.id)) return;
    this.sent.add(file.id);
    file.file ??= file;
    this.sendTask(file);
  }

  /** @param {unknown[]} files */
  onTestRunStart(files) {
    this.filesPlanned = files.length;
  }

  /** @param {any} module */
  onTestModuleEnd(module) {
    this.sendFile(module.task);
  }

  onTestRunEnd() {
    if (this.isOver) return;
    this.isOver = true;
    const { state, config } = this.vitest;
    for (const file of state.getFiles()) this.sendFile(file);
    for (const error of state.getUnhandledErrors())
      link.sendError("an error was thrown outside any test", link.describe(error).detail);
    // Vitest marks the tests that `bail` drops as skipped.
    const hasBailed = config.bail > 0 && this.failures >= config.bail;
    if (hasBailed || this.isCutShort || this.sent.size < this.filesPlanned)
      link.sendStopped("Vitest");
    link.send(this.sent.size + this.filesPlanned === 0 ? "empty" : "end");
  }

  /** The name of the same before Vitest 3. */
  onFinished() {
    this.onTestRunEnd();
  }
}
