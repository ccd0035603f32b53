// Turns the files that NODE_V8_COVERAGE leaves into LCOV. Usage: v8_report.cjs FOLDER ROOT REPORT
// Each process is read by itself, and then lines are added up. Node's own report merges the ranges
// of processes first, and takes a block that two of them missed in different ways for covered.
"use strict";
const { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } = require("fs");
const { SourceMap } = require("module");
const { join, sep } = require("path");
const { fileURLToPath } = require("url");

/**
 * @typedef {{startOffset: number, endOffset: number, count: number}} Range
 * @typedef {{url: string, functions: {ranges: Range[]}[]}} Script
 * @typedef {{lineLengths: number[], data: any}} Mapping
 * @typedef {{text: string, starts: Map<number, number>, hits: Map<number, number>}} Source
 *   `starts` has the offset at which the code of each line begins.
 */

const [folder, root, report] = process.argv.slice(2);
const inside = realpathSync(root) + sep;
/** @type {Map<string, Source | undefined>} */
const sources = new Map();

/** Blank lines, comments and lines of brackets alone are no code. @param {string} text */
function codeStarts(text) {
  const texts = /\\.|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`/;
  const comments = /(\/\/.*|\/\*[^]*?\*\/|^#!.*)/;
  const code = text.replace(
    new RegExp(`${texts.source}|${comments.source}`, "g"),
    (all, comment) => (comment ? all.replace(/[^\n]/g, " ") : all),
  );
  const starts = new Map();
  let offset = 0;
  code.split("\n").forEach((line, index) => {
    const column = line.search(/[^\s{}()[\];,]/);
    if (column >= 0 && !/^[\s}]*(else|try|finally|do)[\s{]*$/.test(line))
      starts.set(index + 1, offset + column);
    offset += line.length + 1;
  });
  return starts;
}

/** The file of a URL, if it is the project's own. @param {string} url */
function pathOf(url) {
  const path = url.startsWith("file:") ? fileURLToPath(url) : url;
  const isOwn =
    path.startsWith(inside) && !/[/\\]node_modules[/\\]/.test(path.slice(inside.length - 1));
  return isOwn ? path : undefined;
}

/** @param {string} url */
function sourceOf(url) {
  const path = pathOf(url);
  if (path && !sources.has(path) && existsSync(path)) {
    const text = readFileSync(path, "utf8");
    sources.set(path, { text, starts: codeStarts(text), hits: new Map() });
  }
  return path ? sources.get(path) : undefined;
}

/** How often each character ran: the innermost range decides. @param {Script} script */
function countsOf(script) {
  const ranges = script.functions.flatMap((each) => each.ranges);
  ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  const counts = new Float64Array(ranges.reduce((end, each) => Math.max(end, each.endOffset), 0));
  for (const { count, startOffset, endOffset } of ranges)
    counts.fill(count, startOffset, endOffset);
  return counts;
}

/** @param {Source} source @param {number} line @param {number} count */
function add(source, line, count) {
  source.hits.set(line, (source.hits.get(line) ?? 0) + count);
}

/** A line counts as the first compiled code that comes from it.
 * @param {Float64Array} counts @param {Mapping} mapping */
function addMapped(counts, { lineLengths, data }) {
  const map = new SourceMap(data);
  const seen = new Set();
  let offset = 0;
  lineLengths.forEach((length, row) => {
    for (let column = 0; column < length; column++) {
      const entry = /** @type {import("module").SourceMapping} */ (map.findEntry(row, column));
      if (entry.generatedLine !== row || entry.generatedColumn !== column) continue;
      const source = entry.originalSource ? sourceOf(entry.originalSource) : undefined;
      const line = entry.originalLine + 1;
      const key = `${line} ${entry.originalSource}`;
      if (source?.starts.has(line) && !seen.has(key))
        add(source, line, counts[offset + column] ?? 0);
      seen.add(key);
    }
    offset += length + 1;
  });
}

/** @param {Script} script @param {Mapping | undefined} mapping */
function addScript(script, mapping) {
  if (!pathOf(script.url)) return;
  const counts = countsOf(script);
  if (mapping?.data) return addMapped(counts, mapping);
  const source = sourceOf(script.url);
  if (!source) return;
  const lacks = source.text.length - counts.length;
  if (lacks !== 0 && !(lacks === 1 && source.text.startsWith("\ufeff")))
    throw new Error(`${pathOf(script.url)} was compiled or changed, and has no source map`);
  for (const [line, start] of source.starts) add(source, line, counts[start - lacks]);
}

function main() {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (!/coverage-[\d-]+\.json$/.test(name)) continue;
    const data = JSON.parse(readFileSync(join(folder, name), "utf8"));
    for (const script of data.result) addScript(script, data["source-map-cache"]?.[script.url]);
  }
  const records = ["TN:\nend_of_record\n"];
  for (const [path, source] of sources) {
    const lines = [...(source?.hits ?? [])].map(([line, count]) => `DA:${line},${count}\n`);
    records.push(`SF:${path}\n${lines.join("")}end_of_record\n`);
  }
  writeFileSync(report, records.join(""));
}

try {
  main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
