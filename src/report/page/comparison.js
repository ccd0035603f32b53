// Finds the expected and the actual value in a failure's message, and sets them side by side.
import { el, legible } from "./dom.js";

// The first that matches wins. A wording that does not tell the two apart gives left and right.
const WORDINGS = [
  // GoogleTest
  /equality of these values:\n(?: {2}\S.*\n {4}Which is:)? +(?<left>.*)\n(?: {2}\S.*\n {4}Which is:)? +(?<right>.*)/,
  /^ *Actual: (?<actual>.*)\nExpected: (?<expected>.*)/m,
  // JUnit, MSTest; TestNG
  /expected: ?<(?<expected>.*?)>\.? (?:but was|actual): ?<(?<actual>.*)>/is,
  /expected \[(?<expected>.*?)\] but found \[(?<actual>.*)\]/s,
  // NUnit, xUnit, Jest, Dart, Hamcrest, AssertJ, RSpec, testify
  /^[ \t]*expected(?: \w+)? *: +(?<expected>.*(?:\n.*){0,40}?)\n[ \t]*(?:but was|but|actual|received|got)(?: \w+)? *: +(?<actual>.*)/im,
  // Rust
  /^ *left: (?<left>.*)\n *right: (?<right>.*)/m,
  // Node, Chai and Vitest
  /strictly equal:\s+(?<actual>.+) !== (?<expected>.+)/,
  /expected (?<actual>.+?) to (?:be|(?:deeply |strictly )?equal) (?<expected>.+?)(?: \/\/ .*)?$/m,
  // PHPUnit
  /asserting that (?<actual>.+) (?:matches expected|is identical to) (?<expected>.+)\.$/m,
  // pytest, unittest, Catch2
  /^(?:E +)?(?:AssertionError: )?assert (?<left>.+?) == (?<right>.+)/m,
  /^AssertionError: (?:\w+ differ: )?(?<left>.+?) != (?<right>.+)/m,
  /with expansion:\n +(?<left>.+?) == (?<right>.+)/,
  // Go, and plain words
  /(?:\bgot:?| =) (?<actual>.+?)[,;]? want(?:ed)?:? (?<expected>.+)/,
  /\b(?:expected|want(?:ed)?):? (?<expected>.+?)[,;]? (?:but )?(?:got|found|was):? (?<actual>.+)/i,
];
const MOST_SEARCHED = 4000;
const MOST_TOKEN_PAIRS = 1e6;

/**
 * Jest's and Node's form: a legend, then lines marked with - and +.
 * @param {string} text
 */
function fromDiff(text) {
  const legend = /^(?:- Expected.*\n\+ Received.*|\+ actual - expected.*)\n\n((?:[-+ ] .*\n?)+)/m;
  const lines = legend.exec(text)?.[1].trimEnd().split("\n");
  if (!lines) return undefined;
  /** @param {string} mark */
  const without = (mark) => lines.flatMap((l) => (l[0] === mark ? [] : l.slice(2))).join("\n");
  return { expected: without("+"), actual: without("-") };
}

/**
 * @param {string} text
 * @returns {Record<string, string> | undefined}
 */
function valuesIn(text) {
  const start = legible(text.slice(0, MOST_SEARCHED));
  return fromDiff(start) ?? WORDINGS.map((wording) => wording.exec(start)?.groups).find(Boolean);
}

/**
 * Each text, with the words marked that are not in their longest common subsequence.
 * @param {string[]} texts Two.
 */
function markDifferences(texts) {
  const [a, b] = texts.map((text) => text.match(/[\p{L}\p{N}]+|[^]/gu) ?? []);
  if (a.length * b.length > MOST_TOKEN_PAIRS) return texts.map((text) => el("pre", text));
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--)
    for (let k = b.length - 1; k >= 0; k--)
      common[i][k] =
        a[i] === b[k] ? common[i + 1][k + 1] + 1 : Math.max(common[i + 1][k], common[i][k + 1]);
  const sides = [el("pre"), el("pre")];
  /**
   * @param {HTMLElement} side
   * @param {string} token
   */
  const mark = (side, token) =>
    (side.lastChild instanceof HTMLElement ? side.lastChild : side.appendChild(el("mark"))).append(
      token,
    );
  for (let i = 0, k = 0; i < a.length || k < b.length;) {
    if (a[i] === b[k]) {
      sides[0].append(a[i++]);
      sides[1].append(b[k++]);
    } else if (k === b.length || (i < a.length && common[i + 1][k] >= common[i][k + 1]))
      mark(sides[0], a[i++]);
    else mark(sides[1], b[k++]);
  }
  return sides;
}

/** @param {import("./run.js").Failure} failure */
export function comparison({ message = "", detail = "" }) {
  const values = valuesIn(message) ?? valuesIn(detail);
  if (!values) return undefined;
  const names = "left" in values ? ["left", "right"] : ["expected", "actual"];
  const sides = markDifferences(names.map((name) => values[name]));
  return el(
    "div.comparison",
    ...names.map((name, i) => el(`div.${name}`, el("h4", name), sides[i])),
  );
}
