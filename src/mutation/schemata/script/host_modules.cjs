// Forgets the modules that tests have loaded, packages included, so that the next order evaluates
// them again. What compiling them cost is kept.
"use strict";
const { readFileSync } = require("fs");
const Module = /** @type {any} */ (require("module"));
const { dirname } = require("path");
const { compileFunction } = require("vm");
const { internal } = require("./host_internals.cjs");

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
// Not in a comment, where it names a type.
const DYNAMIC_IMPORT = /^(?![ \t]*\/?\*).*\bimport\s*\(/m;
const mapMethods = Map.prototype;

/** @type {Map<string, unknown>} */
const esModules = internal("internal/modules/esm/loader").getOrInitializeCascadedLoader().loadCache;

/** @type {Map<string, {source: string, text: string, format: unknown, run?: Function | null}>} */
const compiled = new Map();

/** Null where only Node's own loader will do. @param {string} text @param {string} filename */
function tryToCompile(text, filename) {
  try {
    return DYNAMIC_IMPORT.test(text) ? null : compileFunction(text, PARAMETERS, { filename });
  } catch {
    return null;
  }
}

/** @param {any} module @param {string} filename */
function requireFor(module, filename) {
  const { resolve, main, extensions, cache } = Module.createRequire(filename);
  const require = (/** @type {string} */ id) => module.require(id);
  return Object.assign(require, { resolve, main, extensions, cache });
}

/** Skips a transpiler, and V8's compiler, for a file that is as it was. Tools such as rewire and
 * proxyquire change the loader as they go, and then it is left to them. */
function keepCompiledCode() {
  const { _compile } = Module.prototype;
  const wrapper = Module.wrapper.join();
  const { wrap } = Module;
  const isUsual = (/** @type {any} */ module) =>
    module._compile === Module.prototype._compile &&
    Module.prototype._compile === noteText &&
    Module.wrap === wrap &&
    Module.wrapper.join() === wrapper;
  /** @type {WeakMap<object, string>} */
  const sources = new WeakMap();

  /** @this {any} @param {string} text @param {string} filename @param {unknown} format */
  function noteText(text, filename, format) {
    const source = sources.get(this);
    if (source !== undefined) compiled.set(filename, { source, text, format });
    return _compile.call(this, text, filename, format);
  }
  Module.prototype._compile = noteText;

  for (const extension of Object.keys(Module._extensions)) {
    if (extension === ".json" || extension === ".node") continue;
    const load = Module._extensions[extension];
    Module._extensions[extension] = function (
      /** @type {any} */ module,
      /** @type {string} */ file,
    ) {
      if (!isUsual(module)) return load.call(this, module, file);
      const source = readFileSync(file, "utf8");
      const known = compiled.get(file);
      if (known?.source === source && known.format !== "module") {
        if (known.run === undefined) known.run = tryToCompile(known.text, file);
        if (known.run === null) return _compile.call(module, known.text, file, known.format);
        const { exports } = module;
        const require = requireFor(module, file);
        return known.run.call(exports, exports, require, module, file, dirname(file));
      }
      sources.set(module, source);
      return load.call(this, module, file);
    };
  }
}

/** What is loaded by now stays. Returns the function that forgets the rest.
 * @param {boolean} hasSandbox Tests have modules of their own, so packages here are the tool's. */
function remember(hasSandbox) {
  if (!hasSandbox) keepCompiledCode();
  // An addon cannot be loaded twice.
  const stays = hasSandbox ? /[/\\]node_modules[/\\]|\.node$/ : /\.node$/;
  const kept = new Map(Object.entries(Module._cache));
  const children = [...kept.values()].map((module) => ({ module, count: module.children.length }));
  const keptUrls = new Set(mapMethods.keys.call(esModules));
  return () => {
    for (const file in Module._cache)
      if (!kept.has(file) && !stays.test(file)) delete Module._cache[file];
    for (const [file, module] of kept) Module._cache[file] = module;
    for (const { module, count } of children) module.children.length = count;
    for (const url of mapMethods.keys.call(esModules))
      if (!keptUrls.has(url) && !stays.test(url)) forgetUrl(url);
  };
}

/** @param {string} url */
const forgetUrl = (url) => mapMethods.delete.call(esModules, url);

module.exports = { remember, forgetUrl };
