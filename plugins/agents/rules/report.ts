import { join } from "node:path";
import { formatBytes } from "../../sdk/index.js";
import { CODEX_BYTES, coverageOf, isOverridden, type Rule } from "./coverage.js";
import { OVERRIDE, readWorkspace, SHARED, slashed, type Workspace } from "./files.js";
import { privateFiles } from "./privacy.js";
import type { RulesReport } from "./shapes.js";
import { closeGaps } from "./write.js";

/** The gaps that `--write` cannot close. */
function notesOn(workspace: Workspace, rule: Rule, path: string, secret: boolean): string[] {
  if (rule.name === SHARED && !rule.readBy.includes("codex")) {
    return isOverridden(workspace, rule.folder)
      ? [`${OVERRIDE} hides ${path} from Codex.`]
      : [`Codex stops at ${formatBytes(CODEX_BYTES)}, before the end of ${path}.`];
  }

  return secret && rule.missedBy.length > 0 ? [`${path} is private, so it is not copied.`] : [];
}

export function reportRules({ dir, write }: { dir: string; write: boolean }): RulesReport {
  const found = readWorkspace(dir);
  const written = write ? closeGaps(found, privateFiles(found)) : [];

  const workspace = written.length > 0 ? readWorkspace(dir) : found;
  const { root } = workspace;
  const secret = privateFiles(workspace);
  const notes: string[] = [];

  const rules = coverageOf(workspace).map((rule) => {
    const { folder, name, real, applies, when, readBy, missedBy } = rule;
    const path = slashed(root, join(folder, name));
    notes.push(...notesOn(workspace, rule, path, secret.has(real)));

    return { path, applies, when, private: secret.has(real), readBy, missedBy };
  });

  return { root, rules, written: written.map((path) => slashed(root, path)), notes };
}
