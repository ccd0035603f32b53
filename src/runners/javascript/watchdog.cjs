// A thread that enforces `case-timeout` where the tool's own timer cannot: on a busy loop, or on a
// test that gave itself a longer limit. It fails the test, with its stack, and ends the process.
"use strict";
const { appendFileSync } = require("fs");
const { join } = require("path");
const { parentPort, workerData } = require("worker_threads");

const MOST_FRAMES = 12;
const PAUSE_WAIT_MS = 1000;

/** @param {object} test @param {string} detail */
function end(test, detail) {
  const message = `still running after the case-timeout of ${workerData.limit}s, so Node was ended`;
  const events = [
    { event: "case", ...test, status: "failed", message, detail },
    { event: "overran" },
  ];
  const lines = events.map((event) => JSON.stringify(event) + "\n");
  appendFileSync(join(workerData.folder, "events.jsonl"), lines.join(""));
  process.kill(process.pid, "SIGKILL");
}

/** @param {object} test */
function overrun(test) {
  // An idle thread never pauses.
  setTimeout(end, PAUSE_WAIT_MS, test, "");
  const session = new (require("inspector").Session)();
  session.connectToMainThread();
  const scripts = new Map();
  session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params.url));
  session.on("Debugger.paused", ({ params }) => {
    const frames = params.callFrames.slice(0, MOST_FRAMES).map(({ functionName, location }) => {
      const place = `${scripts.get(location.scriptId)}:${location.lineNumber + 1}`;
      return `    at ${functionName || "<anonymous>"} (${place})`;
    });
    end(test, frames.join("\n"));
  });
  session.post("Debugger.enable");
  session.post("Debugger.pause");
}

const timers = new Map();
parentPort?.on("message", ({ test, running }) => {
  clearTimeout(timers.get(test.name));
  timers.delete(test.name);
  if (running)
    timers.set(test.name, setTimeout(overrun, (workerData.limit + workerData.grace) * 1000, test));
});
