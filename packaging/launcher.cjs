#!/usr/bin/env node
// Starts the program from the package that npm chose for this system.
const { spawn } = require("node:child_process");
const { name } = require("./package.json");

const holder = `${name}-${process.platform}-${process.arch}`;
let program;
try {
  program = require.resolve(`${holder}/adapters${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  console.error(`adapters: the package ${holder} is missing. Install ${name} again, with its optional dependencies.`);
  process.exit(1);
}

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
// A host stops a shim by a signal, which must reach the program and the server behind it.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => {
  console.error(`adapters: ${program} could not be started: ${error.message}`);
  process.exit(1);
});
child.on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal]));
