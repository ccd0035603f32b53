// Vitest's own test runner, in the process that runs a file: it also skips the tests that are not
// selected, and says which one is running.
import link from "./link.cjs";
import tasks from "./vitest_tasks.cjs";

const dist = process.env.PROCTOR_VITEST;
/** @type {any} */
const Base =
  (await import(`${dist}/index.js`)).TestRunner ??
  (await import(`${dist}/runners.js`)).VitestTestRunner;

/** Returns whether anything in the task is left. @param {any} task @returns {boolean} */
function keepSelected(task) {
  const isKept = task.tasks
    ? task.tasks.map(keepSelected).includes(true)
    : !link.listing && link.selects(tasks.identify(task));
  if (!isKept && task.result?.state !== "fail") {
    task.mode = "skip";
    task.result = { state: "skip" };
  }
  return isKept;
}

export default class extends Base {
  /** @param {string} file @param {string} source */
  importFile(file, source) {
    if (source === "collect") link.startFile(file);
    return super.importFile(file, source);
  }

  /** @param {any[]} files */
  onBeforeRunFiles(files) {
    if (link.isNarrowed) files.forEach(keepSelected);
    return super.onBeforeRunFiles?.(files);
  }

  /** @param {any[]} files */
  onAfterRunFiles(files) {
    for (const file of files) link.finishFile(file.filepath);
    return super.onAfterRunFiles?.(files);
  }

  /** @param {any} test @param {unknown} attempt */
  onBeforeTryTask(test, attempt) {
    link.startTest(tasks.identify(test));
    return super.onBeforeTryTask?.(test, attempt);
  }

  /** @param {any} test */
  onAfterRunTask(test) {
    link.finishTest(tasks.identify(test));
    return super.onAfterRunTask?.(test);
  }
}
