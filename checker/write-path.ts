import {
  type AppliedChange,
  commitKey,
  type Decision,
  digestOf,
  type Entry,
  ERRORS,
  GLOBAL_PROJECT,
  may,
  mayRepeat,
  type ReadSql,
  type Sql,
  VERDICT,
  type WritePath,
} from "../plugins/sdk/index.js";
import { ownerOf } from "./ledger.js";
import { storedVerdict } from "./stored.js";
import { RETIREMENT } from "./tables.js";
import { guardJobs } from "./vouched.js";

function forbid(message: string, remedy: string = ERRORS.forbidden.remedy): Decision {
  return { decision: "deny", code: "forbidden", message, remedy };
}

/** Otherwise the lint job's token could clear the unit tests. Whoever has the file is trusted. */
function guardChecks({ entry, effects, caller, graph }: AppliedChange): Decision | undefined {
  const { checks, remote, projects } = caller;
  if (!checks && (!remote || may(caller, "admin"))) return undefined;

  // A rollback or a withdrawal changes what a check says just as a new verdict does.
  const changed = [...effects.records.keys()]
    .flatMap((id) => graph.entriesAbout(id, { rollbacks: false }))
    .flatMap((version) => (version.action === "record" && version.data.verdict) || []);

  for (const { check, commit, detail, targets } of changed) {
    if (checks) {
      if (checks.includes(check)) continue;

      return forbid(`This token posts only ${checks.join(", ")}, and not \`${check}\`.`);
    }

    // A declared check's name is its project's own.
    const homes = detail?.policy && targets.flatMap((id) => projectOf(graph.sql, id) ?? []);
    const owner = ownerOf(graph, check, { projects: projects ?? (homes || undefined), commit });

    if (owner !== undefined && owner !== entry.actor) {
      return forbid(
        `The check \`${check}\` belongs to ${owner}, who first posted it.`,
        "Give the check another name, or use a token from `recall token create --check NAME`.",
      );
    }
  }

  return undefined;
}

function projectOf(sql: ReadSql, cellId: string | undefined): string | undefined {
  const query = "SELECT project FROM cells_v1 WHERE id = ?";

  return cellId && sql.get<{ project: string }>(query, cellId)?.project;
}

function index(entry: Entry & { action: "record" }, sql: Sql): void {
  const { family, verdict, project } = entry.data;
  if (!verdict && family !== VERDICT) return;

  const stored = storedVerdict({ family, verdict, value: entry.content?.value ?? null });
  if (!stored || stored.partOf || verdict?.detail?.subset) return;

  const retires = verdict?.detail?.retires;
  const home = retires ? stored.project : projectOf(sql, verdict?.targets[0]);

  const mayBeRepeat = verdict && !stored.parts?.length && mayRepeat(verdict.commit, verdict.detail);
  const said = [verdict, entry.actor, home ?? project, stored.project, stored.branch];

  sql.run(
    "INSERT INTO checker_ledger VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    ...[entry.seq, entry.id, entry.targetId, family, stored.check],
    retires ? RETIREMENT : commitKey(stored.commit ?? ""),
    home ?? project ?? GLOBAL_PROJECT,
    ...[stored.branch ?? null, stored.trackedBranch ?? null, Number(verdict !== undefined)],
    mayBeRepeat ? digestOf([said, Object.keys(stored.metrics ?? {})]) : "",
    Number([...(stored.failures ?? []), ...(stored.flaky ?? [])].length > 0),
  );
}

export const writePath: WritePath = {
  guard: (change) => guardJobs(change) ?? guardChecks(change),

  project(entry, sql) {
    if (entry.action === "record") index(entry, sql);
    if (entry.action !== "purge") return;

    const erased = "entry_id IN (SELECT value FROM json_each(?))";
    const ids = JSON.stringify(entry.data.erased);

    sql.run(`DELETE FROM checker_ledger WHERE NOT outlives_purge AND ${erased}`, ids);
    sql.run(
      `UPDATE checker_ledger SET branch = NULL, tracked_branch = NULL, shape = '', names_tests = 0
       WHERE ${erased}`,
      ids,
    );
  },

  reset: (sql) => sql.exec("DELETE FROM checker_ledger"),
};
