// Turns what the runners' modules tell link.cjs into the answers of docs/schemata.md.
"use strict";
const { mkdtempSync, readFileSync, readdirSync, rmSync, writeSync } = require("fs");
const { tmpdir } = require("os");
const { bigint: now } = process.hrtime;

const MOST_TEXT = 500;

/** @typedef {import("./link.cjs").Identity} Identity */
/** @typedef {import("./link.cjs").Outcome} Outcome */

/** @param {string} text */
const escaped = (text) =>
  text
    .replaceAll("\\", "\\\\")
    .replaceAll("\n", "\\n")
    .replaceAll("\r", "\\r")
    .replaceAll("\0", " ");

/** Every test that the host knows, by its number. Twins have one each. */
class Roll {
  /** @type {Identity[]} */
  tests = [];
  /** @type {Map<string, number[]>} */
  numbers = new Map();

  /** @param {Identity} test */
  add(test) {
    const number = this.tests.push(test) - 1;
    this.numbers.set(test.name, [...(this.numbers.get(test.name) ?? []), number]);
    return number;
  }
}

/** The counters of this thread, and those that its children and workers leave in `folder`. */
class Hits {
  /** @type {Record<string, number>} */
  counts = Object.create(null);
  /** @type {Record<string, number>} */
  taken = Object.create(null);

  constructor(folder = mkdtempSync(`${tmpdir()}/proctor-hits-`)) {
    this.folder = folder;
  }

  /** @param {number | string} counter */
  count = (counter, times = 1) => {
    this.counts[counter] = (this.counts[counter] ?? 0) + times;
  };

  /** The counts since the last time. */
  collect() {
    for (const name of readdirSync(this.folder)) {
      const text = readFileSync(`${this.folder}/${name}`, "utf8");
      const whole = text.slice(this.taken[name] ?? 0, text.lastIndexOf("\n") + 1);
      this.taken[name] = (this.taken[name] ?? 0) + whole.length;
      for (const [, counter, times] of whole.matchAll(/(\d+) (\d+)/g)) this.count(counter, +times);
    }
    const { counts } = this;
    this.counts = Object.create(null);
    return counts;
  }

  /** The same, as an answer. */
  take() {
    const counts = Object.entries(this.collect());
    return ["hits", ...counts.map((pair) => pair.join(":"))].join(" ");
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** The answers to one order. They have one test at a time, so a test that starts inside or beside
 * another is told after that one. A subtest's hits are its parent's, and those of tests that run
 * side by side are nobody's. */
class Answers {
  unsent = "";
  /** @type {Map<string, number>} How many of each name have ended. */
  ended = new Map();
  /** @type {{name: string, number?: number, since: bigint, isShared: boolean} | undefined} */
  leader;
  /** @type {Set<string>} */
  others = new Set();
  /** @type {[Identity, Outcome][]} */
  waiting = [];
  /** Nothing that follows matters. */
  isSettled = false;
  onSettled = () => {};
  /** @type {Promise<void>} */
  settled = new Promise((resolve) => (this.onSettled = resolve));

  /** @param {number} file @param {Roll} roll @param {Hits} [hits] For a recording. */
  constructor(file, roll, hits) {
    this.file = file;
    this.roll = roll;
    this.hits = hits;
  }

  /** @param {string} line */
  say(line) {
    this.unsent += `${line}\n`;
  }

  flush() {
    const bytes = Buffer.from(this.unsent);
    this.unsent = "";
    for (let at = 0; at < bytes.length;) at += writeSync(this.file, bytes, at);
  }

  settle() {
    this.isSettled = true;
    this.onSettled();
  }

  /** Undefined for a test that only a mutant brings about. @param {Identity} test */
  begin(test) {
    let number = this.roll.numbers.get(test.name)?.[this.ended.get(test.name) ?? 0];
    if (this.hits) {
      number ??= this.roll.add(test);
      this.say(`test ${number} ${escaped(test.name)}`);
      this.say(this.hits.take());
    }
    if (number !== undefined) this.say(`begin ${number}`);
    return number;
  }

  /** @param {Identity} test @param {number | undefined} number @param {Outcome} outcome
   * @param {number} microseconds */
  end(test, number, { status, message }, microseconds) {
    this.ended.set(test.name, (this.ended.get(test.name) ?? 0) + 1);
    const why = status === "failed" && message ? ` ${escaped(message.slice(0, MOST_TEXT))}` : "";
    if (number !== undefined) this.say(`end ${number} ${status} ${microseconds}${why}`);
    else if (status === "failed") this.error(`${test.name} failed`);
    if (status === "failed" && !this.hits) this.settle();
  }

  /** @param {Identity} test */
  start(test) {
    const { leader } = this;
    if (this.isSettled || leader?.name === test.name) return;
    if (leader === undefined) {
      const isShared = this.others.size > 0;
      this.leader = { name: test.name, number: this.begin(test), since: now(), isShared };
      return this.flush();
    }
    this.others.add(test.name);
    leader.isShared ||= !test.name.startsWith(`${leader.name}::`);
  }

  /** @param {Identity} test @param {Outcome} outcome */
  finish(test, outcome) {
    const { leader } = this;
    if (this.isSettled) return;
    if (leader?.name === test.name) {
      if (this.hits) this.say(leader.isShared ? "hits" : this.hits.take());
      this.leader = undefined;
      const { message } = this.waiting.find(([, each]) => each.status === "failed")?.[1] ?? outcome;
      const microseconds = Number((now() - leader.since) / 1000n);
      this.end(test, leader.number, { ...outcome, message }, microseconds);
    } else {
      this.others.delete(test.name);
      this.waiting.push([test, outcome]);
    }
    if (this.leader === undefined) this.tellWaiting();
  }

  tellWaiting() {
    for (const [test, outcome] of this.waiting.splice(0)) {
      if (this.isSettled) return;
      const number = this.begin(test);
      if (this.hits) this.say("hits");
      this.end(test, number, outcome, 0);
    }
  }

  /** @param {string} text */
  error(text) {
    if (this.isSettled) return;
    this.say(`error ${escaped(text.slice(0, MOST_TEXT))}`);
    this.settle();
  }

  over() {
    if (this.isSettled) return;
    this.say("over");
    this.flush();
    this.settle();
  }

  /** @param {boolean} isSpent */
  done(isSpent) {
    if (this.hits) this.say(this.hits.take());
    this.hits?.remove();
    if (isSpent) this.say("spent");
    this.say("done");
    this.flush();
  }
}

module.exports = { Roll, Hits, Answers };
