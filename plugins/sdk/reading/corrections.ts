import type { Graph } from "../../../kernel/index.js";
import { isOffered } from "../points/ties.js";
import { aloneAmong } from "./alone.js";

/** How many challengers of one cell are pulled in without having matched the query. */
const MAX_CHALLENGERS = 3;
/** How many newer notes one match may lift above itself, so that a long series does not bury it. */
const MAX_LIFTED = 3;

/** The active cells that are newer than this one, seem to be on its subject, and are not linked to it. */
export type NewerOf = (graph: Graph, id: string) => string[];

export interface Scored {
  id: string;
  score: number;
}

export interface Ranked extends Scored {
  /** The cells in this list that it replaces or contradicts. */
  corrects: string[];
  /** The newer cells that are related to it and unsettled. */
  newer: string[];
}

/** Puts each cell's corrections above it, even those that share no word with the query. */
export class Corrections {
  readonly #graph: Graph;
  readonly #alone: Set<string>;
  readonly #latest = new Map<string, string>();
  /** For each cell, the matches that contradict it. */
  readonly #matchedChallengers = new Map<string, string[]>();

  constructor(graph: Graph, matched: readonly string[] = []) {
    this.#graph = graph;
    this.#alone = aloneAmong(graph, matched);

    for (const id of matched) {
      if (this.isAlone(id)) continue;

      const targets = graph.outgoing(id).filter(({ kind }) => kind === "contradicts");
      if (targets.length === 0 || !this.#isLive(id)) continue;

      for (const { target } of targets) {
        this.#matchedChallengers.set(target, [...(this.#matchedChallengers.get(target) ?? []), id]);
      }
    }
  }

  /** Whether it is one of the matches, and never had an edge or a verdict. */
  isAlone(id: string): boolean {
    return this.#alone.has(id);
  }

  /** The last link of the cell's chain. */
  latest(id: string): string {
    const walked = new Set([id]);
    let last = id;

    for (const link of walked) {
      last = link;

      const next = this.#latest.get(link) ?? this.#graph.successor(link);
      if (next) walked.add(next);
    }

    for (const link of walked) this.#latest.set(link, last);

    return last;
  }

  /** The active cells that directly correct this one. */
  of(id: string): string[] {
    if (this.isAlone(id)) return [];

    const latest = this.latest(id);
    const successor = latest !== id && this.#graph.status(latest) === "active" ? [latest] : [];
    const heaviest = this.#graph
      .contradictions(id)
      .filter((voice) => this.#graph.sees(voice.id))
      .slice(0, MAX_CHALLENGERS);
    const matched = this.#matchedChallengers.get(id) ?? [];

    return [...new Set([...successor, ...heaviest.map((voice) => voice.id), ...matched])];
  }

  /** A correction, or a newer note, takes the score of the cell that brought it in. */
  order(matches: readonly Scored[], newerOf?: NewerOf): Ranked[] {
    const ordered: Ranked[] = [];
    const seen = new Map<string, Ranked>();

    // Depth first, on a stack of our own: a run of corrections can be any length.
    const stack: { ranked: Ranked; pending: string[]; lifted: string[] }[] = [];
    let room = 0;

    const visit = (id: string, score: number): Ranked => {
      const known = seen.get(id);
      if (known) return known;

      const newer = newerOf?.(this.#graph, id).filter((each) => isOffered(this.#graph, each)) ?? [];
      const ranked: Ranked = { id, score, corrects: [], newer };
      const lifted = newer.filter((each) => !seen.has(each)).slice(0, room);
      room -= lifted.length;

      seen.set(id, ranked);
      stack.push({ ranked, pending: this.of(id), lifted });

      return ranked;
    };

    for (const { id, score } of matches) {
      room = MAX_LIFTED;
      visit(id, score);

      for (let top = stack.at(-1); top; top = stack.at(-1)) {
        const correction = top.pending.shift();
        const newer = correction ? undefined : top.lifted.shift();

        if (correction) visit(correction, score).corrects.push(top.ranked.id);
        else if (newer) visit(newer, score);
        else if (stack.pop()) ordered.push(top.ranked);
      }
    }

    return ordered;
  }

  #isLive(id: string): boolean {
    const { status, challengers } = this.#graph.assess(id);

    return status === "active" && !challengers.some((voice) => voice.kind === "verdict");
  }
}

/** The cells in their order, with every correction placed above what it corrects, and newer notes above older. */
export function withCorrections(
  graph: Graph,
  cells: readonly Scored[],
  newerOf?: NewerOf,
): Ranked[] {
  const ids = cells.map((cell) => cell.id);

  return new Corrections(graph, ids).order(cells, newerOf);
}
