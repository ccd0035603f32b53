const assert = require("node:assert");

const scenario = process.env.SCENARIO;
const check = scenario === "skip" ? it.skip : it;

describe("Cart", () => {
  check("adds", () => assert.strictEqual(1 + 1, scenario === "fail" ? 3 : 2));
  check("adds twice", () => assert.strictEqual(1 + 1 + 1, 3));
  check("waits", async () => {
    if (scenario === "exit") process.exit(0);
    if (scenario === "hang") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  });
  check(`says "hi", it's (a|b) [0-9]+ \\d $x é`, () => assert.ok(scenario !== "other"));
  check("a.c", () => assert.match("a.c", /a/));
  check("abc", () => assert.match("abc", /a/));
});
