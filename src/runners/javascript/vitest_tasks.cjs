// Vitest's tree of tasks, as its reporter and its runner both see it.
"use strict";
const link = require("./link.cjs");

/** @param {any} task @returns {string[]} */
function titles(task) {
  return !task || "filepath" in task ? [] : [...titles(task.suite), task.name];
}

/** @param {any} task */
const identify = (task) => link.identify(task.file.filepath, titles(task), task.tags);

module.exports = { titles, identify };
