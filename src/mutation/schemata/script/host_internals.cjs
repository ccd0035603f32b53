// Node has no public way to forget an ES module, or to start node:test again. Its own `require`
// reaches both, and the inspector shows that among the variables of any built-in function.
"use strict";
const { Session } = require("inspector");

/** @returns {(id: string) => any} */
function findRequire() {
  const session = new Session();
  /** In the same thread, each answer comes at once.
   * @param {string} method @param {object} params @returns {any} */
  function ask(method, params) {
    let answer;
    session.post(method, params, (_error, result) => (answer = result));
    return answer;
  }
  const inside = (/** @type {any} */ { objectId }) => ask("Runtime.getProperties", { objectId });
  const named = (/** @type {any[]} */ list, /** @type {string} */ name) =>
    list.find((each) => each.name === name)?.value;

  /** @type {any} */
  const slot = { sample: require("module").createRequire };
  Object.assign(globalThis, { proctorSlot: slot });
  session.connect();
  try {
    const sample = ask("Runtime.evaluate", { expression: "proctorSlot.sample" }).result;
    const [scope] = inside(named(inside(sample).internalProperties, "[[Scopes]]")).result;
    ask("Runtime.callFunctionOn", {
      objectId: named(inside(scope.value).result, "require").objectId,
      functionDeclaration: "function () { proctorSlot.found = this; }",
    });
    return slot.found;
  } finally {
    session.disconnect();
    Reflect.deleteProperty(globalThis, "proctorSlot");
  }
}

const internal = findRequire();
module.exports = { internal, BuiltinModule: internal("internal/bootstrap/realm").BuiltinModule };
