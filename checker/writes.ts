// A verdict as writes: one edge for each set of cells of which it says the same.
import {
  digestOf,
  type Graph,
  LIMITS,
  type ReportDetail,
  VERDICT,
  type Verdict,
  type WriteInput,
  worst,
} from "../plugins/sdk/index.js";
import type { StoredVerdict } from "./stored.js";
import { NAMED_FAILURES } from "./tally.js";
import type { Reading, Result, Share } from "./verdict.js";

/** What a verdict says of some cells. */
export interface Ruling {
  verdict: Verdict;
  share: Share;
  cells: string[];
}

const NOTHING: Share = { failed: [], failures: [], lacks: [] };

/** A cell that several tests bear on gets the worst of their verdicts, and all of their failures. */
function joined(parts: { verdict: Verdict; share: Share }[]): Omit<Ruling, "cells"> {
  const shares = parts.map(({ share }) => share);
  const doubts = parts.filter(({ verdict }) => verdict !== "verified");
  const onlyLacks = doubts.every(({ share }) => share.lacks.length > 0);

  // Names go with digests by position, so the named ones come first.
  const named = shares.flatMap(({ failed, failures }) => failed.slice(0, failures.length));
  const rest = new Set(shares.flatMap(({ failed }) => failed));
  for (const digest of named) rest.delete(digest);

  return {
    verdict: worst(parts.map(({ verdict }) => verdict)),
    share: {
      failed: [...named, ...rest],
      failures: shares.flatMap(({ failures }) => failures).slice(0, NAMED_FAILURES),
      lacks: onlyLacks ? [...new Set(shares.flatMap(({ lacks }) => lacks))] : [],
    },
  };
}

/** The ruling on the whole check first, with the cells that share it, and then the others. */
export function rulingsOf(
  graph: Graph,
  { verdict, cells, reading }: Pick<Result, "verdict" | "cells" | "reading">,
): Ruling[] {
  const byCell = new Map<string, Map<string, { verdict: Verdict; share: Share }>>();
  const shareAt = (at = 0): Share => reading?.shares[at] ?? NOTHING;

  for (const cell of cells) {
    const id = graph.resolve(cell.ref, "cell");
    const part = { verdict: cell.verdict, share: shareAt(cell.share) };

    byCell.set(id, (byCell.get(id) ?? new Map()).set(`${cell.verdict} ${cell.share ?? 0}`, part));
  }

  const whole = joined([{ verdict, share: shareAt() }]);
  const rulings = new Map<string, Ruling>([[digestOf(whole), { ...whole, cells: [] }]]);
  const byParts = new Map<string, Ruling>();

  for (const [id, parts] of byCell) {
    const key = [...parts.keys()].join();

    if (!byParts.has(key)) {
      const said = joined([...parts.values()]);
      const ruling = rulings.get(digestOf(said)) ?? { ...said, cells: [] };

      rulings.set(digestOf(said), ruling);
      byParts.set(key, ruling);
    }

    byParts.get(key)?.cells.push(id);
  }

  return [...rulings.values()];
}

function testsOf({ ran, passed, covers, brokeOff }: Reading, { failed, lacks }: Share) {
  const list = (digests: string[]): string | undefined => digests.join(" ") || undefined;
  const lists = { failed: list(failed), passed: list(passed), covers: list(covers) };

  return { ran, ...lists, lacks: list(lacks), brokeOff: brokeOff || undefined };
}

function writeOf(id: string, stored: StoredVerdict, detail: ReportDetail, cells: string[]) {
  const { check, verdict, project } = stored;
  const hasDetail = Object.values(detail).some((value) => value !== undefined);

  // JSON has no undefined.
  const value = JSON.parse(
    JSON.stringify({ ...stored, checkerReport: hasDetail ? detail : undefined }),
  );
  if (cells.length === 0) return { type: "record", family: VERDICT, id, project, value } as const;

  const side =
    verdict === "verified" ? "supports" : verdict === "refuted" ? "contradicts" : "inconclusive";
  const members = cells.map((nodeId) => ({ nodeId, role: "target" }));
  const title = `${check}: ${detail.retires ? "retired" : verdict}`;

  return {
    type: "edge",
    edge: { id, kind: `checker-${side}`, title, members, metadata: value },
  } as const;
}

function inEdges({ cells, ...said }: Ruling): Ruling[] {
  const size = LIMITS.edgeMembers;

  return Array.from({ length: Math.max(1, Math.ceil(cells.length / size)) }, (_, at) => ({
    ...said,
    cells: cells.slice(at * size, (at + 1) * size),
  }));
}

/** The ledger's entry is an edge itself wherever it can be, so that one rollback undoes both. */
export function writesOf(
  posting: { id: string; stored: StoredVerdict; detail: ReportDetail; reading?: Reading },
  rulings: Ruling[],
  newId: () => string,
): WriteInput[] {
  const { id, stored, detail, reading } = posting;
  const { check, commit, committedAt, branch, trackedBranch, runUrl } = stored;
  const shared = { check, commit, committedAt, branch, trackedBranch, runUrl, partOf: id };

  const edges = rulings.flatMap(inEdges);
  const ids = edges.map((_, at) => (at === 0 ? id : newId()));
  const parts = ids.length > 1 ? ids.slice(1) : undefined;

  return edges
    .map(({ verdict, share, cells }, at) => {
      const failures = share.failures.length > 0 ? share.failures : undefined;
      const said = { ...(at === 0 ? { ...stored, parts } : shared), verdict, failures };
      const tests = reading && testsOf(reading, share);

      return writeOf(ids[at] ?? id, said, { ...detail, tests, subset: at > 0 || undefined }, cells);
    })
    .reverse();
}
