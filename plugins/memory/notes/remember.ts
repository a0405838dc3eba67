import {
  type AdmitResult,
  admitResult,
  type Cell,
  type Context,
  fail,
  findCell,
  GLOBAL_PROJECT,
  type Graph,
  isPinned,
  LIMITS,
  type Outcome,
  parseIsoTime,
  RELATION_KINDS,
  type RelatedCell,
  type RelationKind,
  type WriteInput,
  withRelated,
} from "../../sdk/index.js";
import { addsTies, branchIn } from "../ties/tie.js";
import { type Note, projectOf, proposalOf, startRedaction } from "./note.js";
import { typeOf } from "./note-type.js";
import { activeTwins } from "./twins.js";

type Links = Partial<Record<RelationKind, string[]>>;

const DEFAULT_CONFIDENCE = 0.7;

/** The id behind a REF. A bad REF is left as it is, for the gate to refuse by its field. */
function idOf(graph: Graph, ref: string): string {
  return findCell(graph, ref) ?? ref;
}

/** What every project saw must be replaced for every project. */
function replacesGlobal(graph: Graph, { supersedes = [] }: Links): boolean {
  return supersedes
    .map((ref) => idOf(graph, ref))
    .some((id) => graph.has(id) && graph.cell(id).scope.project === GLOBAL_PROJECT);
}

function hasLinks(graph: Graph, cell: Cell, links: Links): boolean {
  return RELATION_KINDS.every((kind) =>
    (links[kind] ?? []).every((ref) => cell.evidence[kind].includes(idOf(graph, ref))),
  );
}

/** Whether withdrawing the cell would change nothing for anything else. */
function standsAlone(graph: Graph, { id, policy, slot, tags }: Cell, note: Note): boolean {
  return (
    !addsTies(tags, note.ties) &&
    !policy.pinned &&
    policy.allow_background_use !== false &&
    slot === undefined &&
    graph.outgoing(id).length === 0 &&
    RELATION_KINDS.every((kind) => graph.incoming(id, kind).length === 0) &&
    graph.edges({ linkedTo: id, limit: 1 }).length === 0
  );
}

function differs<Value>(sent: Value | undefined, stored: Value): boolean {
  return sent !== undefined && sent !== stored;
}

/** A pin or an importance that is left out is no opinion. An expiry that is left out is never. */
function changesPolicy({ importance, policy, tags }: Cell, note: Note): boolean {
  const time = (text?: string): number | undefined => (text ? parseIsoTime(text) : undefined);

  return (
    addsTies(note.ties, tags) ||
    differs(note.importance, importance) ||
    differs(note.pinned || undefined, policy.pinned) ||
    (note.allowBackgroundUse === false && policy.allow_background_use !== false) ||
    time(note.expiresAt) !== time(policy.expires_at)
  );
}

/** The note that takes its twin's place, with all that it does not say otherwise. */
function renewalOf(twin: Cell, note: Note): WriteInput {
  const { supports, contradicts, concerns, depends_on } = twin.evidence;
  const proposal = proposalOf({
    ...note,
    kind: twin.kind,
    project: twin.scope.project,
    importance: note.importance ?? twin.importance,
    confidence: note.confidence ?? twin.confidence.value,
    pinned: note.pinned || twin.policy.pinned,
    tags: [...(twin.tags.topics ?? []), ...(note.tags ?? [])],
  });
  const evidence = { supports, contradicts, concerns, depends_on, supersedes: [twin.id] };
  const tags = { ...twin.tags, ...proposal.tags };

  return { type: "cell", proposal: { ...proposal, tags, evidence } };
}

function repeatOf(twin: Cell, note: Note): AdmitResult {
  const saysMore =
    differs(note.type, typeOf(twin.kind, twin.tags)) ||
    differs(note.confidence, twin.confidence.value) ||
    note.tags?.some((tag) => !twin.tags.topics?.includes(tag));
  const message = `This repeats ${twin.handle}, which keeps its own confidence and tags.`;
  const remedy = `To change those, supersede ${twin.handle}.`;

  return {
    accepted: true,
    node: twin,
    duplicateOf: twin.id,
    journalId: twin.journalId,
    issues: [],
    warnings: saysMore ? [{ code: "details_ignored", message, remedy, cellId: twin.id }] : [],
    attenuations: [],
    mutations: [],
  };
}

/** The copies go only if the cell is accepted: not if it is refused, nor while it is held. */
async function admitInstead(
  cell: WriteInput,
  copies: string[],
  context: Context,
): Promise<Outcome[]> {
  const reason = "It was sent again with its links";
  const addition = await context.prepare([cell]);
  const removal = await context.prepare(copies.map((ref) => ({ type: "withdraw", ref, reason })));

  return context.transaction(({ commit }) => {
    const outcomes = commit(addition);
    if (outcomes[0]?.accepted) commit(removal);

    return outcomes;
  });
}

async function write(note: Note, links: Links, context: Context): Promise<AdmitResult> {
  const proposal = proposalOf(note);

  // The gate decides whether a challenge that is stated more firmly is a new cell.
  const isFirmer = ({ evidence, confidence }: Cell): boolean =>
    evidence.contradicts.length + evidence.concerns.length > 0 &&
    (note.confidence ?? DEFAULT_CONFIDENCE) > confidence.value;

  const { repeated, unlinked } = context.read((graph) => {
    const fits = note.content.length <= LIMITS.cellBytes;
    const own = (fits ? activeTwins(graph, proposal.content, note.project) : [])
      .filter(
        ({ actor, kind, tags }) =>
          actor === context.caller.actor &&
          kind === (note.kind ?? kind) &&
          branchIn(tags) === branchIn(note.ties),
      )
      .map((twin) => ({ ...twin, policy: { ...twin.policy, pinned: isPinned(graph, twin) } }));
    const named = RELATION_KINDS.flatMap((kind) => links[kind] ?? []).map((ref) =>
      idOf(graph, ref),
    );

    return {
      repeated: own.find((twin) => hasLinks(graph, twin, links) && !isFirmer(twin)),
      // A writer may send the note again with a link. One copy stays.
      unlinked: own
        .filter(
          (twin) =>
            twin.scope.project === note.project &&
            !named.includes(twin.id) &&
            standsAlone(graph, twin, note),
        )
        .map((twin) => twin.id),
    };
  });
  if (repeated && !changesPolicy(repeated, note)) return repeatOf(repeated, note);

  const cell: WriteInput = repeated
    ? renewalOf(repeated, note)
    : { type: "cell", proposal: { ...proposal, evidence: links } };
  const [outcome = fail("internal", "A write had no outcome.")] =
    unlinked.length > 0 && !repeated
      ? await admitInstead(cell, unlinked, context)
      : await context.admit([cell]);

  return context.read((graph) => admitResult(graph, outcome));
}

export async function writeNote(
  request: Omit<Note, "project"> & { project?: string },
  links: Links,
  context: Context,
): Promise<AdmitResult & { type: string; redacted: string[]; related: RelatedCell[] }> {
  const redaction = await startRedaction();
  const inherited = context.read((graph) => replacesGlobal(graph, links));
  const project = projectOf(context, request.project ?? (inherited ? GLOBAL_PROJECT : undefined));

  // One character past the limit is all that the gate needs to refuse a note.
  const content = request.content.slice(0, LIMITS.cellBytes + 1);
  const note = redaction.note({ ...request, content, project });
  const result = await withRelated(await write(note, links, context), context);
  const { intent, tags } = proposalOf(note);
  const type = result.node ? typeOf(result.node.kind, result.node.tags) : typeOf(intent.kind, tags);

  return redaction.addedTo({ ...result, type });
}
