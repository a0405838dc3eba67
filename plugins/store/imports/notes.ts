import { type Cell, digestOf } from "../../sdk/index.js";
import { idFor, isoOf } from "./fields.js";
import type { Loader } from "./loader.js";
import { PLUGIN } from "./report.js";

/** One statement of another product's, on its way to being a cell. */
export interface Note {
  row: string;
  /** Its id there. A later version with the same one supersedes it. Default: its text. */
  key?: string;
  text: string;
  tags: Record<string, string[] | undefined>;
  createdAt?: number;
  /** When this version of it was written. */
  changedAt?: number;
  endsAt?: number;
}

function changedAt({ tags, provenance }: Cell): number {
  return Date.parse(tags.timestamp?.[0] ?? provenance.created_at ?? "");
}

/** Of two versions with one date and text, the one that had ended by then came second. */
function isLater(cell: Cell, note: Note): boolean {
  const [stored, read] = [changedAt(cell), note.changedAt ?? note.createdAt];
  if (read !== undefined && stored !== read) return stored > read;

  const hadEnded = Date.parse(cell.policy.expires_at ?? "") <= (read ?? 0);

  return hadEnded && cell.body === note.text;
}

function proposalOf(note: Note, { report, project }: Loader) {
  const { key, text, createdAt, changedAt: changed = createdAt, endsAt } = note;
  const { source } = report;
  const timestamp = changed === createdAt ? [] : [isoOf(changed)];
  const tags = Object.entries({ ...note.tags, source: [source], timestamp });

  return {
    id: idFor(source, project, key, text, changed, endsAt),
    slot: `${source}/${digestOf([project, key ?? text])}`,
    actor: { kind: "connector" },
    content: { body: text },
    scope: { project },
    tags: Object.fromEntries(tags.filter(([, values]) => values?.length)),
    evidence: { source_refs: key === undefined ? [] : [`${source}:${key}`] },
    provenance: { origin: source, created_at: isoOf(createdAt) },
    policy: { expires_at: isoOf(endsAt) },
  };
}

/** Returns the id of the cell that stands for the note, unless it turns out to be refused. */
export async function loadNote(
  loader: Loader,
  note: Note,
  replaces: string[] = [],
): Promise<string> {
  const { row, text } = note;
  const proposal = proposalOf(note, loader);
  const { id, slot, evidence, policy } = proposal;

  const found = loader.context.read((graph) => {
    if (loader.settled(row, id, graph)) return undefined;

    const holder = graph.slotHolder(PLUGIN, slot);
    const ids = holder === undefined ? replaces : [holder, ...replaces];

    return {
      earlier: holder === undefined ? undefined : graph.cell(holder),
      open: ids.filter((older) => !graph.successor(older)),
    };
  });
  if (!found) return id;

  const { earlier, open } = found;

  if (earlier?.status === "purged") {
    loader.skip(row, "It was imported before, and has been purged.");
  } else if (earlier?.body === text && earlier.policy.expires_at === policy.expires_at) {
    loader.count("unchanged");
  } else if (earlier && isLater(earlier, note)) {
    loader.skip(row, "The store has a later version of it.");
  } else {
    await loader.add({
      row,
      id,
      action: earlier ? "updated" : "added",
      refs: open,
      write: (supersedes) => ({
        type: "cell",
        proposal: { ...proposal, evidence: { ...evidence, supersedes } },
      }),
    });

    return id;
  }

  return earlier.id;
}
