// A journal entry as a listing shows it.
import * as z from "zod";
import {
  type Block,
  clip,
  EDGE,
  type Entry,
  type Graph,
  isObject,
  PIN,
  POLICY,
  RELEASE,
  RELEASE_POLICY,
  REVIEW,
  shortId,
  toIso,
  toned,
  VERDICT,
} from "../../sdk/index.js";

const SUMMARY_LENGTH = 120;
const SHORT_COMMIT = 10;

type RecordEntry = Entry & { action: "record" };
type Selection = { action?: Entry["action"]; families?: string[] };

/** The kinds of entry that a listing can be narrowed to. Other plugins' records are of none. */
export const KINDS = {
  note: { action: "cell" },
  withdrawal: { action: "withdraw" },
  pin: { families: [PIN] },
  link: { families: [EDGE] },
  verdict: { families: [VERDICT] },
  release: { families: [RELEASE] },
  program: { families: ["program"] },
  review: { families: [REVIEW] },
  setting: { families: [POLICY, RELEASE_POLICY] },
  rollback: { action: "rollback" },
  purge: { action: "purge" },
} satisfies Record<string, Selection>;

type Kind = keyof typeof KINDS;

export const kindSchema = () => z.enum(Object.keys(KINDS) as [Kind, ...Kind[]]);

const DEEDS: Record<string, string> = {
  approve: "approval",
  reject: "rejection",
  refusal: "refused release",
};

export const entryRowSchema = () =>
  z.object({
    id: z.string(),
    actor: z.string(),
    action: z.string(),
    kind: kindSchema().optional(),
    targetId: z.string(),
    createdAt: z.string(),
    summary: z.string(),
    /** The cell or the commit that it is about. */
    cellId: z.string().optional(),
    commit: z.string().optional(),
    /** For a withdrawal or a rollback. */
    reason: z.string().optional(),
    rolledBackBy: z.string().optional(),
  });

type EntryRow = z.infer<ReturnType<typeof entryRowSchema>>;

function kindOf(entry: Entry): Kind | undefined {
  const family = entry.action === "record" && (entry.data.verdict ? VERDICT : entry.data.family);
  const fits = ({ action, families }: Selection): boolean =>
    family ? (families?.includes(family) ?? false) : action === entry.action;

  return (Object.keys(KINDS) as Kind[]).find((kind) => fits(KINDS[kind]));
}

function programName(graph: Graph, id: string): string {
  const value = graph.records.get("program", id)?.value;
  const name = isObject(value) && isObject(value.spec) ? value.spec.name : undefined;

  return typeof name === "string" ? name : shortId(id);
}

function commitOf({ data }: RecordEntry): string | undefined {
  const commit = data.family === RELEASE ? data.facts?.commit : data.verdict?.commit;

  return typeof commit === "string" ? commit : undefined;
}

/** `first` made the record, and `version` is the entry that is being described. */
function describeRecord(graph: Graph, first: RecordEntry, version: RecordEntry): string {
  const { family, links, project, verdict } = first.data;
  const { facts } = version.data;
  const { name, value } = first.content ?? {};

  // A held write's own text stays out of listings until it is approved.
  if (family === REVIEW) {
    const review = version.content?.value;
    const status = isObject(review) && review.status !== "pending" ? review.status : "held";

    return `a write was ${status} (review ${shortId(first.targetId)})`;
  }

  if (family === POLICY && isObject(value)) {
    const { change, ...details } = value;
    const stated = Object.entries(details).filter(([, detail]) => detail !== null);

    return [change, ...stated.map(([key, detail]) => `${key}=${detail}`)].join(" ");
  }

  if (family === RELEASE) {
    const deed = DEEDS[String(facts?.act)] ?? facts?.act;
    const commit = commitOf(version)?.slice(0, SHORT_COMMIT);

    return `${deed}${commit ? ` of ${commit}` : ""} for ${programName(graph, String(facts?.program))}`;
  }

  if (family === PIN) {
    const { title } = graph.cell(links[0]?.target ?? "");

    return `${facts?.pinned ? "pinned" : "unpinned"}: ${title}`;
  }

  if (family === RELEASE_POLICY) return `the release policy of ${project}`;
  if (family === "program") return name ?? programName(graph, first.targetId);

  if (verdict) {
    const { part, shard, retires } = verdict.detail ?? {};
    const lane = [verdict.check, part, shard && `shard ${shard.index}/${shard.count}`];

    return `${lane.filter(Boolean).join(" ")}: ${retires ? "retired" : verdict.verdict}`;
  }

  const title = family === EDGE && isObject(value) ? value.title : undefined;

  return name ?? (typeof title === "string" ? title : first.targetId);
}

/** What a journal entry is about, in a few words. */
function subjectOf(graph: Graph, entry: Entry): Pick<EntryRow, "summary" | "cellId" | "commit"> {
  const subject = graph.journal.subjectOf(entry) ?? entry;
  const [first] = graph.entriesAbout(subject.targetId, { rollbacks: false });

  if (first?.action === "cell")
    return { summary: graph.cell(first.targetId).title, cellId: first.targetId };
  if (first?.action !== "record") return { summary: "" };

  const version = subject.action === "record" ? subject : first;

  return {
    summary: describeRecord(graph, first, version),
    cellId: first.data.family === PIN ? first.data.links[0]?.target : undefined,
    commit: commitOf(version),
  };
}

export function toEntryRow(graph: Graph, entry: Entry): EntryRow {
  const { summary, ...about } = subjectOf(graph, entry);
  const isUndoing = entry.action === "withdraw" || entry.action === "rollback";
  const reason = isUndoing ? entry.content?.reason : undefined;

  return {
    id: entry.id,
    actor: entry.actor,
    action: entry.action === "record" ? entry.data.family : entry.action,
    kind: kindOf(entry),
    targetId: entry.targetId,
    createdAt: toIso(entry.at),
    summary: clip(summary, SUMMARY_LENGTH),
    ...about,
    reason: reason && clip(reason, SUMMARY_LENGTH),
    rolledBackBy: graph.rolledBackBy(entry.id),
  };
}

export function entryTable(rows: EntryRow[], empty: string): Block {
  return {
    columns: ["entry", "when", "actor", "action", "subject"],
    rows: rows.map((row) => [
      shortId(row.id),
      row.createdAt,
      row.actor,
      row.rolledBackBy ? toned("muted", `${row.action} (rolled back)`) : row.action,
      row.summary,
    ]),
    empty,
  };
}
