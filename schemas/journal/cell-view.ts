import { type Assessment, type Cell, proposalBlocks, type RelationKind, toIso } from "../index.js";
import type { CellContent, CellData, EntryOf } from "./entry.js";

const SLUG_LENGTH = 48;

function slug(text: string | undefined): string | undefined {
  if (!text) return undefined;

  const start = text.slice(0, 4 * SLUG_LENGTH).toLowerCase();
  // The Unicode pattern takes a millisecond to compile, which most commands can do without.
  const short = /^[ -~]*$/.test(start)
    ? start
        .match(/[a-z\d]+/g)
        ?.join("-")
        .slice(0, SLUG_LENGTH)
    : [...(start.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "")].slice(0, SLUG_LENGTH).join("");

  return short?.replace(/-$/, "") || undefined;
}

/** Only the id resolves an address. The other segments are for people to read. */
function addressOf(id: string, data: CellData, content: CellContent, createdAt: string): string {
  const tag = (family: string): string | undefined => slug(content.tags[family]?.[0]);

  const segments = [
    slug(data.project.split(/[\\/]/).at(-1)) ?? "project",
    tag("category") ?? "memory",
    tag("type") ?? data.kind,
    tag("subject") ?? tag("entities") ?? tag("topics") ?? "general",
    tag("idea") ?? slug(content.title) ?? "untitled",
    createdAt.slice(0, 10),
    id,
  ];

  return `recall://cell/${segments.join("/")}`;
}

function blankContent(data: CellData, title: string): CellContent {
  const { confidence, provenance, policy } = proposalBlocks();

  return {
    title,
    body: "",
    actor: {},
    scope: {},
    tags: {},
    sourceRefs: [],
    confidence: confidence.parse({ value: data.stated, concern: data.concern }),
    provenance: provenance.parse({}),
    policy: policy.parse({ pinned: data.pinned }),
  };
}

/** What is left of a cell in a project that the reader cannot see: its id, actor and numbers. */
export function veiled(entry: EntryOf<"cell">): EntryOf<"cell"> {
  const data = { ...entry.data, project: "(hidden)" };

  return { ...entry, data, content: blankContent(data, "(in another project)") };
}

/** Assembles the cell that reads return. */
export function cellView(
  entry: EntryOf<"cell">,
  assessment: Assessment,
  links: { handle: string; relations: CellData["relations"]; supersededBy: string | undefined },
): Cell {
  const { handle, relations, supersededBy } = links;
  const { targetId: id, data } = entry;
  const content = entry.content ?? blankContent(data, "(purged)");
  const createdAt = toIso(data.createdAt ?? entry.at);

  const targets = (kind: RelationKind): string[] => [
    ...new Set(relations.filter((edge) => edge.kind === kind).map((edge) => edge.target)),
  ];

  return {
    id,
    handle,
    cellAddress: addressOf(id, data, content, createdAt),
    kind: data.kind,
    title: content.title,
    body: content.body,
    summary: content.summary,
    status: assessment.status,
    supersededBy,
    effectiveConfidence: assessment.effective,
    actor: entry.actor,
    actorKind: content.actor.kind,
    actorDisplay: content.actor.display,
    importance: data.importance,
    slot: content.slot,
    scope: { ...content.scope, project: data.project },
    tags: content.tags,
    evidence: {
      source_refs: content.sourceRefs,
      depends_on: targets("depends_on"),
      supports: targets("supports"),
      contradicts: targets("contradicts"),
      concerns: targets("concerns"),
      supersedes: targets("supersedes"),
    },
    confidence: content.confidence,
    provenance: content.provenance,
    // The instant that was stored, since a time written without an offset was the writer's local one.
    policy:
      data.expiresAt === undefined
        ? content.policy
        : { ...content.policy, expires_at: toIso(data.expiresAt) },
    createdAt,
    admittedAt: toIso(entry.at),
    journalId: entry.id,
  };
}
