exports.refund = function (order, ledger) {
  ledger.push(order);
};
