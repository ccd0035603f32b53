// Ends the timers, servers and sockets that tests leave, and sees that nothing of theirs can run
// during a later order.
"use strict";
const { createHook } = require("async_hooks");
const { clearImmediate, clearTimeout, setImmediate, setInterval } = require("timers");
const { internal } = require("./host_internals.cjs");

const { owner_symbol: OWNER } = internal("internal/async_hooks").symbols;
// The wait is in turns of the event loop, of which a busy machine takes none away.
const TURN_MS = 5;
const MOST_TURNS = 50;
const MOST_ROUNDS = 5;

/** @type {{type: string, resource: any}[]} */
let started = [];
/** @type {NodeJS.Timeout} */
let keepAlive;

/** @param {number} _id @param {string} type @param {number} _trigger @param {any} resource */
function init(_id, type, _trigger, resource) {
  if (type === "PROMISE" || typeof resource.hasRef !== "function") return;
  // esbuild starts its service for the first file that it compiles, and keeps it.
  const isTimer = type === "Timeout" || type === "Immediate";
  if (isTimer || !/node_modules.esbuild\b/.test(String(new Error().stack)))
    started.push({ type, resource });
}

/** From now on, the event loop is idle when the tests have nothing left to do. */
function track() {
  for (const handle of /** @type {any} */ (process)._getActiveHandles()) handle.unref?.();
  process.channel?.unref();
  keepAlive = setInterval(() => {}, 1 << 30);
  createHook({ init }).enable();
}

/** False if it cannot be closed. @param {(typeof started)[0]} what */
function close({ type, resource }) {
  if (type === "Immediate") clearImmediate(resource);
  // Node's HTTP server would send one date for ever.
  else if (type === "Timeout") resource._onTimeout?.name === "resetCache" || clearTimeout(resource);
  else if (type === "SIGNALWRAP") return true;
  else {
    resource.ref();
    if (!resource.hasRef()) return true;
    // A pool must hear that its socket is gone.
    if (type === "TCPWRAP" && resource[OWNER]?.destroy) resource[OWNER].destroy();
    else if (/^(TCP|UDP|PIPESERVER|FSEVENT|STATWATCHER)/.test(type)) resource.close();
    else return false;
  }
  return true;
}

/** What it cannot close, such as a process or a thread, it keeps, and the loop then waits for. */
function closeAll() {
  const closing = started;
  started = [];
  started.push(...closing.filter((each) => !close(each)));
}

/** Starts a timer that is not the tests'. @template T @param {() => T} start */
function untracked(start) {
  const { length } = started;
  const timer = start();
  started.length = length;
  return timer;
}

/** Waits for the moment at which Node would exit. False if `giveUp` comes first.
 * @param {Promise<unknown>} giveUp @returns {Promise<boolean>} */
function idle(giveUp) {
  return new Promise((resolve) => {
    let isOver = false;
    /** @param {boolean} isIdle */
    function finish(isIdle) {
      if (isOver) return;
      isOver = true;
      process.off("beforeExit", onIdle);
      keepAlive.ref();
      untracked(() => setImmediate(resolve, isIdle));
    }
    const onIdle = () => finish(true);
    process.on("beforeExit", onIdle);
    keepAlive.unref();
    giveUp.then(() => finish(false));
  });
}

/** Undefined, or words for what is still at work. */
async function settle() {
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  const late = new Promise((resolve) => {
    let turns = 0;
    const turn = () => ++turns === MOST_TURNS && resolve(undefined);
    timer = untracked(() => setInterval(turn, TURN_MS).unref());
  });
  try {
    // Closing one thing may start another.
    for (let round = 0; round < MOST_ROUNDS; round++) {
      closeAll();
      if (!(await idle(late))) break;
      if (started.length === 0) return undefined;
    }
    return `${process.getActiveResourcesInfo().join(", ")} at work`;
  } finally {
    clearTimeout(timer);
  }
}

module.exports = { track, idle, settle };
