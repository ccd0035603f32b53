// Each woven file holds this as a string. It may run in a sandbox, as Jest's, where modules and
// `process` are copies or mocks, so it asks a function from outside for the real ones.
/* exported findSwitches */

/** @param {string} path */
function findSwitches(path) {
  const outside = /** @type {any} */ (globalThis.process)?.dlopen ?? globalThis.constructor;
  const real = outside.constructor("return this")();
  const loaded = real[Symbol.for("proctor.switches")];
  if (loaded) return loaded;
  const modules =
    real.process.getBuiltinModule?.("module") ?? real.process.mainModule.require("module");
  return modules.createRequire(path)(path);
}
