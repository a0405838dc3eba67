import { type Context, didYouMean, fail } from "../plugins/sdk/index.js";
import { recorded } from "./ledger.js";
import { record } from "./post.js";
import type { Posted } from "./verdict.js";
import { writesOf } from "./writes.js";

/** Ends all that a check has said in one project, by an entry that can be rolled back. */
export async function retire(context: Context, check: string): Promise<Posted> {
  const byProject = new Map<string, Set<string>>();

  context.read((graph) => {
    for (const { entry, project } of recorded(graph, { check, live: true })) {
      const cells = byProject.get(project) ?? new Set();

      for (const { id } of entry.cells) cells.add(id);
      byProject.set(project, cells);
    }

    if (byProject.size > 0) return;

    const known = new Set(Array.from(recorded(graph, { live: true }), ({ entry }) => entry.check));
    fail("not_found", `The check \`${check}\` has no verdict to end.${didYouMean(check, known)}`, {
      field: "check",
      remedy: "See `recall checker ledger`.",
    });
  });

  // Two repositories may each have a check of this name.
  const projects = [...byProject.keys()];
  const project =
    projects.find((name) => projects.length === 1 || name === context.caller.project) ??
    fail("usage", `\`${check}\` has verdicts in ${projects.join(" and ")}.`, {
      remedy: "Name one of them with --project.",
    });

  const id = context.newId();
  const stored = { check, verdict: "unverifiable", reason: "it was retired", project } as const;
  const share = { failed: [], failures: [], lacks: [] };
  const ruling = { verdict: stored.verdict, share, cells: [...(byProject.get(project) ?? [])] };
  const writes = writesOf({ id, stored, detail: { retires: true } }, [ruling], context.newId);
  const posted = await record(context, { id, check, writes });

  for (const other of projects.filter((name) => name !== project)) {
    context.notice(`\`${check}\` still has verdicts in ${other}.`);
  }

  return posted;
}
