// The warm host for Vitest, as its reporter. It lets Vitest start one worker, and hands that all
// the files; host_vitest_runner.mjs takes over there.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import host from "./host.cjs";
import { attach } from "./vitest_reporter.mjs";

const { decline } = host;

/** @param {any} specification */
const needsOtherWorker = ({ pool, moduleId }) =>
  (pool !== "forks" && pool !== "threads") ||
  /@(vitest|jest)-environment/.test(readFileSync(moduleId, "utf8"));

export default class {
  /** @param {any} vitest */
  async onInit(vitest) {
    const [{ config }, ...others] = vitest.projects;
    if (others.length > 0 || config.runner) decline("Vitest has several projects, or a `runner`");
    config.runner = fileURLToPath(new URL("host_vitest_runner.mjs", import.meta.url));
    vitest.config.coverage.enabled = false;
    attach(vitest);
    const { specifications } = vitest;
    const find = specifications.getRelevantTestSpecifications.bind(specifications);
    specifications.getRelevantTestSpecifications = async (/** @type {unknown} */ filters) => {
      /** @type {any[]} */
      const all = await find(filters);
      if (all.some(needsOtherWorker)) decline("some files need a worker of another kind");
      vitest.provide("proctorFiles", all.map(({ moduleId }) => moduleId).sort());
      return [Object.assign(all[0], { pool: "forks" })];
    };
  }
}
