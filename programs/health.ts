import { ERRORS, type HealthCheck, RecallError } from "../plugins/sdk/index.js";
import { ADVISORY, type Given, isPatched } from "./sandbox/consent.js";
import type { Sandbox } from "./sandbox/sandbox.js";

export async function checkSandbox(sandbox: Sandbox, consent?: Given): Promise<HealthCheck> {
  const name = "sandbox";

  try {
    const engine = await sandbox.engine();
    const answer = await sandbox.run({ code: { source: "(n) => n * 2" }, input: "[21]", now: 0 });

    if (!("json" in answer) || answer.json !== "42") {
      return { name, status: "fail", detail: `A test program gave ${JSON.stringify(answer)}.` };
    }

    if (isPatched(engine)) return { name, status: "ok", detail: `isolated-vm ${engine}` };

    const flaw = `isolated-vm ${engine} lacks the fix for ${ADVISORY}`;

    return consent
      ? {
          name,
          status: "warn",
          detail: `${flaw}. ${consent.by} allowed plugins and custom programs on it at ${consent.at}.`,
          remedy: "Use Node 22 or later, or withdraw that with `recall sandbox deny`.",
        }
      : {
          name,
          status: "warn",
          detail: `${flaw}, so only built-in programs run.`,
          remedy: ERRORS.consent_needed.remedy,
        };
  } catch (error) {
    const { message, remedy } = RecallError.from(error);

    return { name, status: "fail", detail: message, remedy };
  }
}
