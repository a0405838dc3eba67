import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import {
  type Context,
  compactStore,
  type HealthCheck,
  plural,
  type ReadSql,
  type Transaction,
  verifyChain,
} from "../../sdk/index.js";

const RESTORE = "Restore the store from a backup.";
const APPLY = "Run `recall repair --apply`.";

function sqliteProblem(sql: ReadSql): string | undefined {
  const found = sql.get<{ integrity_check: string }>("PRAGMA integrity_check(1)")?.integrity_check;

  return found === "ok" ? undefined : found;
}

/** A digest of each table's rows, in whatever order they are stored. */
function tableDigests(sql: ReadSql): Map<string, bigint> {
  const tables = sql.all<{ name: string }>(
    `SELECT name FROM pragma_table_list
     WHERE schema = 'main' AND type IN ('table', 'virtual')
       AND name NOT IN ('journal', 'plugins') AND name NOT GLOB 'sqlite_*'
     ORDER BY name`,
  );

  return new Map(
    tables.map(({ name }) => {
      let sum = 0n;

      for (const row of sql.iterate(`SELECT * FROM "${name.replaceAll('"', '""')}"`)) {
        sum += createHash("sha256").update(JSON.stringify(row)).digest().readBigUInt64BE();
      }

      return [name, sum];
    }),
  );
}

/** The tables that differ from what the journal gives. The rebuild is kept only with `apply`. */
function drifted({ sql, rebuild }: Transaction, apply: boolean): string[] {
  const before = tableDigests(sql);

  sql.run("SAVEPOINT repair");
  rebuild();
  const after = tableDigests(sql);
  if (!apply) sql.run("ROLLBACK TO repair");
  sql.run("RELEASE repair");

  return [...after.keys()].filter((name) => before.get(name) !== after.get(name));
}

/** `apply` has mended the problem, if there was one. */
function checkOf(
  name: string,
  problem: string | undefined,
  sound: string,
  apply: boolean,
): HealthCheck {
  if (!problem) return { name, status: "ok", detail: sound };

  return apply
    ? { name, status: "warn", detail: `Mended: ${problem}` }
    : { name, status: "fail", detail: problem, remedy: APPLY };
}

function beyondRepair(name: string, detail: string): HealthCheck {
  return { name, status: "fail", detail, remedy: RESTORE };
}

export async function compact(context: Context) {
  const { store } = context;
  const size = (): number =>
    [store.path, `${store.path}-wal`].reduce(
      (sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0),
      0,
    );

  const bytesBefore = size();
  const trimmed = await compactStore(context);

  return { bytesBefore, bytesAfter: size(), trimmed };
}

export async function repair(apply: boolean, context: Context) {
  const { problem, entries } = context.read((graph) => verifyChain(graph.journal.links()));

  // Indexes that were rebuilt from an altered journal would make the alteration believed.
  if (problem) {
    return { ok: false, applied: false, checks: [beyondRepair("journal", problem)], drifted: [] };
  }

  const damage = context.read(({ sql }) => sqliteProblem(sql));
  if (damage && apply) await context.transaction(({ sql }) => sql.exec("REINDEX"));

  const tables = await context.transaction((transaction) => drifted(transaction, apply));
  const drift = tables[0] && `${tables.join(", ")} differed from the journal.`;

  // A damaged full-text index is mended by the rebuild, so the file is judged only now.
  const left = damage && apply && context.read(({ sql }) => sqliteProblem(sql));

  const checks: HealthCheck[] = [
    { name: "journal", status: "ok", detail: `${plural(entries, "entry", "entries")} verified.` },
    left ? beyondRepair("sqlite", left) : checkOf("sqlite", damage, "The file is intact.", apply),
    checkOf("indexes", drift, "They match the journal.", apply),
  ];
  const ok = checks.every(({ status }) => status !== "fail");
  const compacted = apply && ok ? await compact(context) : undefined;

  return { ok, applied: apply, checks, drifted: tables, compacted };
}
