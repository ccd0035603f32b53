// Remembers what outlives a module, and puts it back: globals, the built-in classes and modules,
// and the process with its environment and listeners.
"use strict";
const Module = /** @type {any} */ (require("module"));
const events = require("events");
const { BuiltinModule } = require("./host_internals.cjs");
const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { getPrototypeOf, isExtensible, setPrototypeOf } = Reflect;
const { is } = Object;

/** Marks that a library has been loaded once. They cannot be removed. */
const LASTING = /^Symbol\((undici|graceful-fs)\./;

/** @typedef {{object: object, parent: object | null, wasExtensible: boolean, keys: PropertyKey[],
 *             descriptors: any[], keysOf: (object: object) => PropertyKey[]}} Picture */

/** @type {Picture[]} */
const pictures = [];
const watched = new WeakSet();
/** @type {(() => void)[]} */
const resets = [];

/** @param {any} object @param {Picture["keysOf"]} [keysOf] */
function watch(object, keysOf = ownKeys) {
  if (Object(object) !== object || watched.has(object)) return;
  watched.add(object);
  const keys = keysOf(object);
  const descriptors = keys.map((key) => getOwnPropertyDescriptor(object, key));
  const parent = getPrototypeOf(object);
  pictures.push({ object, parent, wasExtensible: isExtensible(object), keys, descriptors, keysOf });
}

/** For an object at work, whose private fields must be left alone. @param {object} object */
const publicKeys = (object) =>
  ownKeys(object).filter((key) => typeof key === "string" && key[0] !== "_");

/** A class, or a namespace with its classes. @param {any} value */
function watchWithClasses(value) {
  if (Object(value) !== value || watched.has(value)) return;
  const isInstance = typeof value === "object" && value instanceof events;
  watch(value, isInstance ? publicKeys : ownKeys);
  for (const key of ownKeys(value)) {
    const member = getOwnPropertyDescriptor(value, key)?.value;
    if (key === "prototype") watch(member);
    else if (typeof member === "function" && /^[A-Z]/.test(String(key))) watchWithClasses(member);
  }
}

/** Node loads many globals when they are first read. @param {PropertyKey} key */
function watchGlobal(key) {
  const { get, value, ...rest } = /** @type {any} */ (getOwnPropertyDescriptor(globalThis, key));
  if (get === undefined) return value === globalThis || watchWithClasses(value);
  defineProperty(globalThis, key, {
    ...rest,
    get() {
      const loaded = get.call(globalThis);
      if (loaded !== globalThis) watchWithClasses(loaded);
      return loaded;
    },
  });
}

function watchBuiltins() {
  const { compileForPublicLoader } = BuiltinModule.prototype;
  const watchOne = (/** @type {any} */ builtin) =>
    // node:test is made anew for each file.
    builtin.id === "test" || watchWithClasses(builtin.exports);
  for (const id of Module.builtinModules) {
    const builtin = BuiltinModule.map.get(id);
    if (builtin?.loaded) watchOne(builtin);
  }
  BuiltinModule.prototype.compileForPublicLoader = function () {
    const exported = compileForPublicLoader.call(this);
    watchOne(this);
    return exported;
  };
}

/** @param {any} emitter */
function watchListeners(emitter) {
  const most = emitter.getMaxListeners();
  /** @type {Map<unknown, unknown[]>} */
  const before = new Map(
    emitter.eventNames().map((/** @type {any} */ name) => [name, emitter.rawListeners(name)]),
  );
  resets.push(() => {
    emitter.setMaxListeners(most);
    for (const name of new Set([...before.keys(), ...emitter.eventNames()])) {
      const [wanted, present] = [before.get(name) ?? [], emitter.rawListeners(name)];
      for (const listener of present) if (!wanted.includes(listener)) emitter.off(name, listener);
      for (const listener of wanted) if (!present.includes(listener)) emitter.on(name, listener);
    }
  });
}

/** For what is kept behind a getter. @template T @param {() => T} get @param {(value: T) => void} set */
function watchValue(get, set) {
  const before = get();
  resets.push(() => get() === before || set(before));
}

function remember() {
  const { stdout, stderr } = process;
  for (const object of [process, stdout, stderr, console]) watch(object, publicKeys);
  for (const emitter of [process, stdout, stderr]) watchListeners(emitter);
  const { defaultOptions } = require("util").inspect;
  const { env, argv, execArgv, versions } = process;
  for (const object of [env, argv, execArgv, versions, defaultOptions, Module._extensions])
    watch(object);
  watch(Module.wrapper);
  watch(getPrototypeOf(Uint8Array.prototype));
  watch(require("fs").promises);
  watchValue(process.cwd, process.chdir);
  watchValue(process.umask, process.umask);
  /** @type {[any, string][]} */
  const settings = [
    [process, "exitCode"],
    [events, "defaultMaxListeners"],
    [events, "captureRejections"],
  ];
  for (const [object, key] of settings) {
    watchValue(
      () => object[key],
      (value) => (object[key] = value),
    );
  }
  watchBuiltins();
  ownKeys(globalThis).forEach(watchGlobal);
  watch(globalThis);
}

/** @param {any} a @param {any} b */
const isSame = (a, b) =>
  a !== undefined &&
  is(a.value, b.value) &&
  a.get === b.get &&
  a.set === b.set &&
  a.writable === b.writable &&
  a.enumerable === b.enumerable &&
  a.configurable === b.configurable;

/** With plain loops, as the methods of arrays may be among what has changed. @param {Picture} picture */
function isIntact({ object, parent, wasExtensible, keys, descriptors, keysOf }) {
  for (let i = 0; i < keys.length; i++)
    if (!isSame(getOwnPropertyDescriptor(object, keys[i]), descriptors[i])) return false;
  return (
    keysOf(object).length === keys.length &&
    getPrototypeOf(object) === parent &&
    isExtensible(object) === wasExtensible
  );
}

/** @param {Picture} picture */
function repair(picture) {
  const { object, keys, descriptors } = picture;
  setPrototypeOf(object, picture.parent);
  for (let i = 0; i < keys.length; i++) {
    if (!isSame(getOwnPropertyDescriptor(object, keys[i]), descriptors[i]))
      defineProperty(object, keys[i], { __proto__: null, ...descriptors[i] });
  }
  for (const key of picture.keysOf(object)) {
    if (keys.includes(key) || deleteProperty(object, key) || !LASTING.test(String(key))) continue;
    keys.push(key);
    descriptors.push(getOwnPropertyDescriptor(object, key));
  }
  return isIntact(picture);
}

/** @param {Picture} picture */
function describe({ object, keys, keysOf }) {
  const added = keysOf(object).filter((key) => !keys.includes(key));
  return `a lasting change to a built-in object (${added.map(String).join(", ") || "frozen"})`;
}

/** Undefined, or words for what cannot be undone, such as a frozen prototype. */
function restore() {
  let lasting;
  let hasChanged = false;
  for (let i = 0; i < pictures.length; i++) {
    if (isIntact(pictures[i])) continue;
    hasChanged = true;
    if (!repair(pictures[i])) lasting = describe(pictures[i]);
  }
  for (const reset of resets) reset();
  if (hasChanged) Module.syncBuiltinESMExports();
  return lasting;
}

module.exports = { remember, restore, watch, watchWithClasses };
