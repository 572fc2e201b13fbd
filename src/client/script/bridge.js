// rulebind's bridge: it hands events to the `rulebind` on PATH, and does as that answers.
// It holds no rule of its own. If rulebind fails or hangs, the work goes on and you are told.
import { spawnSync } from "node:child_process";

const TIME_LIMIT_MS = 20_000;
const MISSING = "{missing}";
const told = new Set();

// It waits, so that events reach rulebind in their order.
function ask(payload) {
  // The address tells this script from a copy of it in the user's own settings.
  const run = spawnSync("rulebind", ["hook", "--host", "{host}", import.meta.url], {
    input: JSON.stringify(payload),
    encoding: "utf8",
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  try {
    if (run.error || run.status !== 0) throw run.error ?? new Error(`it ended with ${run.signal ?? run.status}`);
    const { reason, systemMessage, hookSpecificOutput: specific } = JSON.parse(run.stdout || "{}");
    const refusal = reason ?? specific?.permissionDecisionReason;
    return { refusal, context: specific?.additionalContext, notice: systemMessage };
  } catch (error) {
    return failure(error);
  }
}

function failure(error) {
  const notice = error?.code === "ENOENT" ? MISSING : `rulebind let an event pass unchecked: ${error?.message}`;
  if (told.has(notice)) return {};
  told.add(notice);
  return { notice, context: notice };
}

// The client would take an error of ours for a denial, or end the run.
const harmless =
  (handler, tell) =>
  async (...given) => {
    try {
      return await handler(...given);
    } catch (error) {
      tell(failure(error), ...given);
    }
  };
