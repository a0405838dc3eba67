// A seeded store: notes by 20 actors, one in ten with an edge, and a gate for each thousand.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { note, pick, seeded, TEXT_NAME } from "./text.js";

export const ACTORS = 20;
export const CELLS_PER_GATE = 1000;

const KINDS = ["observation", "observation", "decision", "risk", "task"];
const EDGES = ["supports", "supports", "contradicts", "concerns", "depends_on"];
const LINKED_SHARE = 0.1;
const MEMBERS_PER_GATE = 5;
const BATCH_ROWS = 10_000;

export function idOf(number) {
  return createHash("sha256")
    .update(`cell ${number}`)
    .digest("hex")
    .replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

/** Its edge, if it has one, leads to a note before `before`. */
export function proposalOf(number, before = number) {
  const random = seeded(`proposal ${number}`);
  const { title, body, topic } = note(number);
  const linked = before > 0 && random() < LINKED_SHARE;

  return {
    id: idOf(number),
    actor: { id: `actor-${Math.floor(random() * ACTORS)}` },
    intent: { kind: pick(random, KINDS) },
    content: { title, body },
    scope: { project: "global" },
    tags: { topics: [topic] },
    evidence: linked ? { [pick(random, EDGES)]: [idOf(Math.floor(random() * before))] } : {},
  };
}

export function proposals(from, count) {
  return Array.from({ length: count }, (_, at) => proposalOf(from + at));
}

export async function addGate(recall, name, ids) {
  const members = ids.map((nodeId) => ({ nodeId }));
  const edge = await recall.call("hyperedge.add", {
    edge: { kind: "bundle", title: name, members },
  });

  await recall.call("program.add", { edge: edge.id, spec: { operation: "gate", name } });
}

async function fill(db, cells) {
  // With no actor of its own, the store's owner may name one in each proposal.
  const recall = await openRecall({ db });

  for (let from = 0; from < cells; from += BATCH_ROWS) {
    const proposal = proposals(from, Math.min(BATCH_ROWS, cells - from));
    const { results } = await recall.call("admit", { proposal });

    if (!results.every((result) => result.accepted)) throw new Error("The corpus was refused.");
  }

  for (let gate = 0; gate < cells / CELLS_PER_GATE; gate += 1) {
    const first = gate * CELLS_PER_GATE;
    const ids = Array.from({ length: MEMBERS_PER_GATE }, (_, at) => idOf(first + at));

    await addGate(recall, `gate-${gate}`, ids);
  }

  await recall.close();
}

/**
 * Has `build` make a file or a folder at `path`. With BENCH_STORES naming a folder, it is built
 * there once for each name and text, and then copied.
 */
export async function buildOnce(name, path, build) {
  const shelf = process.env.BENCH_STORES;
  if (!shelf) return build(path);

  const kept = join(shelf, `${TEXT_NAME}-${name}`);

  if (!existsSync(kept)) {
    mkdirSync(shelf, { recursive: true });
    await build(`${kept}.${process.pid}`);
    renameSync(`${kept}.${process.pid}`, kept);
  }

  cpSync(kept, path, { recursive: true });
}

export const buildStore = (db, cells) =>
  buildOnce(`${cells}.sqlite3`, db, (path) => fill(path, cells));
