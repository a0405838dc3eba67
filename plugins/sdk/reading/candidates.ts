import type { Graph } from "../../../kernel/index.js";
import { type Assessment, type Cell, lazy } from "../../../schemas/index.js";
import { bearingOf } from "../points/ties.js";
import type { Change } from "./changes.js";
import { Corrections, type NewerOf } from "./corrections.js";
import { changeNote, newerNote } from "./lines.js";
import { SECTIONS, type Section } from "./packet.js";
import { isPinned } from "./pins.js";
import { fallenPremises } from "./premises.js";
import { staleness } from "./staleness.js";

const LOW_CONFIDENCE = 0.4;

const SECTION_OF_KIND = new Map<string, Section>([
  ["belief_update", "active_beliefs"],
  ["hypothesis", "active_beliefs"],
  ["risk", "risks"],
  ["task", "tasks"],
  ["objective", "tasks"],
]);

interface Description {
  cell: Cell;
  assessment: Assessment;
  section: Section;
  notes: string[];
}

/** A cell that the packet would like to show. Use it within the read that made it. */
export interface Candidate extends Description {
  /** The cells that it must not be shown without. */
  needs: string[];
}

function sectionOf(
  cell: Cell,
  assessment: Assessment,
  facts: { pinned: boolean; corrects: boolean; doubtful: boolean },
): Section {
  if (cell.status !== "active") return "stale_or_low_trust";

  const contested = assessment.challengers.some((voice) => voice.kind !== "concerns");
  if (contested) return "conflicts";

  // The first section, so that a correction is read before what it corrects whatever its kind.
  if (facts.pinned || facts.corrects) return "relevant_memory";
  if (assessment.challengers.length > 0) return "conflicts";
  if (facts.doubtful) return "stale_or_low_trust";

  return SECTION_OF_KIND.get(cell.kind) ?? "relevant_memory";
}

function describe(graph: Graph, id: string, corrects: boolean, change?: Change): Description {
  const cell = graph.cell(id);
  const assessment = graph.assess(id);
  const active = cell.status === "active";
  const pinned = active && isPinned(graph, cell);

  const doubts = [
    ...(active && staleness(cell, Date.parse(cell.createdAt)).from <= graph.now ? ["stale"] : []),
    ...(active ? fallenPremises(graph, id) : [])
      .slice(0, 1)
      .map((premise) => `fallen premise:${graph.handle(premise.id)}`),
  ];
  const bearing = bearingOf(graph, id);
  const doubtful =
    doubts.length > 0 || bearing.stale !== undefined || assessment.effective < LOW_CONFIDENCE;

  const changedBy = change?.changedBy === cell.actor ? undefined : change?.changedBy;
  const notes = [
    ...(pinned ? ["pinned"] : []),
    ...(change ? [changeNote(change.change, change.changedAt, changedBy)] : []),
    ...doubts,
    ...bearing.notes,
  ];

  return {
    cell,
    assessment,
    section: sectionOf(cell, assessment, { pinned, corrects, doubtful }),
    notes,
  };
}

/** Most candidates find no room, so a cell is read only once something of it is asked for. */
class LazyCandidate implements Candidate {
  readonly needs: string[] = [];
  readonly #described: () => Description;

  constructor(read: () => Description) {
    this.#described = lazy(read);
  }

  get cell(): Cell {
    return this.#described().cell;
  }

  get assessment(): Assessment {
    return this.#described().assessment;
  }

  get notes(): string[] {
    return this.#described().notes;
  }

  get section(): Section {
    return this.#described().section;
  }

  set section(section: Section) {
    this.#described().section = section;
  }
}

/** The challenger that an active cell is shown with. */
function challengerOf(graph: Graph, id: string): string[] {
  const { status, challengers } = graph.assess(id);
  const challenger = challengers.find((voice) => voice.kind !== "verdict" && graph.sees(voice.id));

  return status === "active" && challenger ? [challenger.id] : [];
}

/** Sections are read in order, so a newer note joins the older one's if its own comes later. */
function placeAbove(newer: Candidate, older: Candidate): void {
  older.needs.push(newer.cell.id);

  const comesLater = SECTIONS.indexOf(newer.section) > SECTIONS.indexOf(older.section);
  if (comesLater && newer.assessment.challengers.length === 0) newer.section = older.section;
}

/** These cells in their order, with the corrections, challengers and newer notes that must go with them. */
export function candidatesFor(
  graph: Graph,
  ids: readonly string[],
  changed: ReadonlyMap<string, Change> = new Map(),
  newerOf?: NewerOf,
): Map<string, Candidate> {
  const corrections = new Corrections(graph, ids);
  const ranked = corrections.order(
    ids.map((id) => ({ id, score: 0 })),
    newerOf,
  );

  const candidateOf = (id: string, corrects: boolean, change?: Change): Candidate => {
    const candidate = new LazyCandidate(() => describe(graph, id, corrects, change));
    if (!corrections.isAlone(id)) candidate.needs.push(...challengerOf(graph, id));

    return candidate;
  };

  const candidates = new Map(
    ranked.map(({ id, corrects }) => [id, candidateOf(id, corrects.length > 0, changed.get(id))]),
  );

  for (const { id, corrects } of ranked) {
    for (const corrected of corrects) {
      const candidate = candidates.get(corrected);
      if (candidate?.needs.length === 0) candidate.needs.push(id);
    }
  }

  // From the last, so that a move to an earlier section is passed along a series.
  const later = new Set<string>();

  for (const { id, newer } of ranked.toReversed()) {
    const older = candidates.get(id);
    later.add(id);
    if (newer.length > 0) older?.notes.unshift(...newerNote(newer));

    for (const above of newer.flatMap((each) =>
      later.has(each) ? [] : (candidates.get(each) ?? []),
    )) {
      if (older) placeAbove(above, older);
    }
  }

  // A cell that only raises a concern is no correction, so nothing has brought it in yet.
  for (const { needs } of candidates.values()) {
    for (const id of needs) {
      if (!candidates.has(id)) candidates.set(id, candidateOf(id, true));
    }
  }

  return candidates;
}
