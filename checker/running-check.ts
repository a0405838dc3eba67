import type { Context, RunningCheck } from "../plugins/sdk/index.js";
import { checkOf, readDeclaration } from "./declaration.js";
import { Repository } from "./git.js";
import { originOf } from "./origin.js";
import { writeStepSummary } from "./step-summary.js";
import { postedSchema } from "./verdict.js";

export function beginCheck(check: string, dir: string, context: Context): RunningCheck {
  const tree = Repository.open(dir);
  const declared = checkOf(readDeclaration(tree.root), check);
  const originNow = () => originOf({ trackedBranch: declared.trackedBranch }, tree);
  const [origin, start] = [originNow(), performance.now()];

  return {
    tree,
    commit: () => (originNow().commit === origin.commit ? origin.commit : undefined),
    async post({ cells, ...result }) {
      const answer = await context.call("checker.post", {
        ...origin,
        ...result,
        check,
        cells: [...declared.cells, ...cells].map((ref) => ({ ref, verdict: result.verdict })),
        durationMs: Math.round(performance.now() - start),
      });
      const posted = postedSchema().parse(answer);
      writeStepSummary(posted, context);

      return posted.journalId;
    },
  };
}
