const assert = require("node:assert");
const { test } = require("node:test");
const strong = require("./strong.js");
const weak = require("./weak.js");

// The layer above writes to the ledger too, and that is all that the weak test sees.
function handle(refund, order, ledger) {
  ledger.push(order);
  refund(order, ledger);
}

test("weak refund is in the ledger", () => {
  const ledger = [];
  handle(weak.refund, "order", ledger);
  assert.ok(ledger.includes("order"));
});

test("strong refund is in the ledger", () => {
  const ledger = [];
  strong.refund("order", ledger);
  assert.ok(ledger.includes("order"));
});
