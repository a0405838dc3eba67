import { type Context, issue, RecallError, type SandboxService } from "../../plugins/sdk/index.js";
import { ADVISORY, type Consent, isPatched } from "./consent.js";
import type { Sandbox } from "./sandbox.js";

/**
 * The sandbox as plugins get it, and so the one way in for foreign code. A refusal is a result, as
 * a guest's fault is: a worker records it, alerts, and goes on to the built-in programs.
 */
export function guarded(sandbox: Sandbox, consent: Consent, context: Context): SandboxService {
  return {
    async run(job) {
      if ("builtIn" in job.code) return sandbox.run(job);

      const engine = await sandbox.engine();
      if (isPatched(engine) || consent.given(context)) return sandbox.run(job);

      const cause = `isolated-vm ${engine} lacks the fix for ${ADVISORY}, so this code was not run.`;
      const refusal = new RecallError(issue("consent_needed", cause));

      return { error: `${cause} ${refusal.remedy}`, refusal };
    },
  };
}
