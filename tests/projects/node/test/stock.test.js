const assert = require("node:assert");
const { describe, it } = require("node:test");

const check = process.env.SCENARIO === "skip" ? it.skip : it;

// The same names as in the other file.
describe("Cart", () => {
  check("adds", () => assert.strictEqual(2 + 2, 4));
});
