#!/usr/bin/env node
// Starts the program for this system, and ends as it does.
const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const BAD_INPUT = 2;
const isWindows = process.platform === "win32";
const system = `${process.platform}-${process.arch}`;
const program = join(__dirname, system, isWindows ? "proctor.exe" : "proctor");
const words = process.argv.slice(2);

/** @param {string} cause */
function refuse(cause) {
  console.error(`error: ${cause}\n next: build proctor from its source, as its README describes`);
  process.exit(BAD_INPUT);
}

if (!existsSync(program)) refuse(`this package has no program for ${system}`);

// Node 22.15 and later can step aside altogether.
if (!isWindows && "execve" in process && typeof process.execve === "function") {
  process.removeAllListeners("warning");
  process.execve(program, [program, ...words]);
}

// In a group of its own it would lose the terminal, so a typed signal reaches it twice.
const child = spawn(program, words, { stdio: "inherit" });
for (const name of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])) {
  // On Windows the console tells it, and kill() would give it no time to clean up.
  process.on(name, () => isWindows || child.kill(name));
}
child.on("error", (error) => refuse(`cannot start ${program}: ${error.message}`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
