// What woven code asks: counts each mutant that is reached, and says whether it is on. There
// is one for each thread. It runs among the user's tests, so it uses nothing that they may replace.
"use strict";
const { existsSync, openSync, writeSync } = require("fs");
const { env, kill, pid } = process;

/** @typedef {{on: Record<number, boolean>, limit: number, over: () => void,
 *             count?: (counter: number) => void}} Setting */

/** @type {Setting["on"]} */
let on;
/** @type {Setting["count"]} */
let count;
/** @type {Setting["over"]} */
let over;
let left = 0;

/** @param {number} number */
function isOn(number) {
  if (count !== undefined) count(number);
  if (--left < 0) over();
  return on[number] === true;
}

/** @param {Setting} setting */
function set(setting) {
  ({ on, count, over, limit: left } = setting);
}

/** @param {string} list Such as "3,17". @returns {Setting["on"]} */
function parse(list) {
  const numbers = Object.create(null);
  for (const number of list.match(/\d+/g) ?? []) numbers[number] = true;
  return numbers;
}

/** No `catch` stops this, nor any handler. */
function die() {
  for (;;) kill(pid, "SIGKILL");
}

/** @param {string} folder @returns {(line: string) => void} */
function appenderTo(folder) {
  /** @type {number | undefined} */
  let file;
  return (line) => writeSync((file ??= openSync(`${folder}/${pid}`, "a")), `${line}\n`);
}

/** Tools kill their workers, so a count is written each time that it has doubled.
 * @param {(line: string) => void} append @returns {Setting["count"]} */
function counterFor(append) {
  const counts = Object.create(null);
  return (counter) => {
    const now = (counts[counter] ?? 0) + 1;
    if ((now & (now - 1)) === 0) append(`${counter} ${now === 1 ? 1 : now / 2}`);
    counts[counter] = now;
  };
}

/** @returns {Setting} */
function settingOfEnvironment() {
  const strays = `${__dirname}/strays`;
  const folder = env.PROCTOR_HITS || (existsSync(strays) ? strays : undefined);
  const append = folder === undefined ? undefined : appenderTo(folder);
  const isTrap = env.PROCTOR_MUTANTS === "trap";
  return {
    on: parse(env.PROCTOR_MUTANTS ?? ""),
    count: append && counterFor(append),
    limit: isTrap ? 0 : Number(env.PROCTOR_HIT_LIMIT) || Infinity,
    over() {
      try {
        if (!isTrap) append?.("over");
      } finally {
        die();
      }
    },
  };
}

set(settingOfEnvironment());
module.exports = { isOn, set, parse, die };
Object.defineProperty(globalThis, Symbol.for("proctor.switches"), {
  value: module.exports,
  configurable: true,
});
