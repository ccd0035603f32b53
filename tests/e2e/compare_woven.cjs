// usage: node compare_woven.cjs ORIGINAL WOVEN MUTANTS.json
// Runs a file's `cases` with each mutant, once woven and once edited, and prints what it found.
"use strict";
const { readFileSync } = require("fs");
const { inspect } = require("util");
const { compileFunction } = require("vm");

const [path, wovenPath, listPath] = process.argv.slice(2);
const [original, woven, list] = [path, wovenPath, listPath].map((p) => readFileSync(p, "utf8"));
const ts = path.endsWith(".tsx") ? require("typescript") : undefined;
const compilerOptions = { target: "es2022", module: "commonjs", jsx: "react" };

let chosen;
globalThis[Symbol.for("proctor.switches")] = { isOn: (number) => number === chosen };

const compiled = (text) => (ts ? ts.transpileModule(text, { compilerOptions }).outputText : text);

async function behaviour(code) {
  const seen = [];
  const show = (...values) => {
    if (seen.push(inspect(values, { depth: 9 })) > 200) throw new RangeError("endless");
  };
  const exports = {};
  const fail = (error) => seen.push(error.name);
  try {
    compileFunction(code.replace(/^#!/, "//"), ["exports", "show"])(exports, show);
  } catch (error) {
    return fail(error) && seen.join();
  }
  for (const run of exports.cases) await (async () => show(await run()))().catch(fail);
  return seen.join();
}

function edited({ line, column, original: from, replacement }) {
  const start = original.split("\n", line - 1).join("\n").length + (line > 1) + column - 1;
  return original.slice(0, start) + replacement + original.slice(start + from.length);
}

/** What other files see of it. */
function declarations(text) {
  const options = { declaration: true, emitDeclarationOnly: true, strict: true, noLib: true };
  const host = ts.createCompilerHost(options);
  host.getSourceFile = (name) => ts.createSourceFile(name, text, ts.ScriptTarget.Latest);
  let written;
  ts.createProgram([path], options, host).emit(undefined, (_, content) => (written = content));
  return written;
}

async function main() {
  const wovenCode = compiled(woven);
  const usual = await behaviour(compiled(original));
  const found = { usual: [usual, await behaviour(wovenCode)], refused: [], wrong: [], noticed: 0 };
  if (ts) found.types = [original, woven].map(declarations);
  for (const [number, mutant] of JSON.parse(list).mutants.entries()) {
    if (!woven.includes(`__proctor(${number})`)) {
      found.refused.push(mutant.line);
      continue;
    }
    chosen = number;
    const [ours, theirs] = [await behaviour(wovenCode), await behaviour(compiled(edited(mutant)))];
    if (ours !== theirs) found.wrong.push({ ...mutant, ours, theirs });
    found.noticed += ours !== usual;
  }
  console.log(JSON.stringify(found));
}

main();
