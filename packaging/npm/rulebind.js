#!/usr/bin/env node
// Starts the native binary, which is in the package for this platform.
// Hooks never come this way: `rulebind install` puts that binary where they find it.
const { spawnSync } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;
let binary;
try {
  binary = require.resolve(`rulebind-${platform}/rulebind${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  console.error(
    `rulebind: the package rulebind-${platform} is missing. Either npm was told to omit optional ` +
      "packages, or there is none for this platform and it has to be built from source.",
  );
  process.exit(2);
}

const run = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (run.error) console.error(`rulebind: cannot run ${binary}: ${run.error.message}`);
if (run.signal) process.kill(process.pid, run.signal);
process.exit(run.status ?? 2);
