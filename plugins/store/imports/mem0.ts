import * as z from "zod";
import { fail, parse } from "../../sdk/index.js";
import { deadlineIn, fieldsOf, textSchema, textsSchema, timeIn } from "./fields.js";
import { loadNote, type Note } from "./notes.js";
import type { Row } from "./rows.js";
import type { Source } from "./run.js";

const memorySchema = z.object({
  id: textSchema.optional(),
  memory: textSchema.optional(),
  content: textSchema.optional(),
  text: textSchema.optional(),
  categories: textsSchema.optional(),
  user_id: textSchema.optional(),
  agent_id: textSchema.optional(),
  replaced_by: textSchema.optional(),
});

interface Memory extends Note {
  /** The id of the memory that took its place. */
  replacedBy?: string;
}

async function memoryOf({ list, value }: Row, row: string): Promise<Memory> {
  if (list === "relations") fail("invalid_input", "mem0's graph relations are not imported.");

  const fields = fieldsOf(value);
  const { id, memory, content, text, categories, user_id, agent_id, replaced_by } = parse(
    memorySchema,
    fields,
  );
  const said =
    memory ?? content ?? text ?? fail("invalid_input", "It has no `memory`, `content` or `text`.");

  const createdAt = await timeIn(fields, "created_at");
  const changedAt = await timeIn(fields, "updated_at");
  const replacedBy = replaced_by === id ? undefined : replaced_by;

  return {
    row,
    key: id,
    text: said,
    tags: { topics: categories, identities: [user_id ?? [], agent_id ?? []].flat() },
    createdAt,
    changedAt,
    // Ended in its own right, it is not believed even if its successor is on another page.
    endsAt: replacedBy
      ? (changedAt ?? createdAt ?? 0)
      : await deadlineIn(fields, "expiration_date"),
    replacedBy,
  };
}

export const source: Source = async (read, shelf, loader) => {
  const current = shelf.list<Memory>();
  /** By the id of their successor. */
  const replaced = shelf.list<Memory>();
  const replacedIds = new Set<string | undefined>();
  const successors = new Set<string>();
  const done = new Set<string>();

  await read(/^(?:memories|results|data|relations)$/, async (row, label) => {
    const memory = await memoryOf(row, label);
    const { key, replacedBy, changedAt, createdAt } = memory;

    (replacedBy ? replaced : current).add(memory, { key: replacedBy, at: changedAt ?? createdAt });
    if (replacedBy) successors.add(replacedBy);
    if (replacedBy && key) replacedIds.add(key);
  });

  /** Writes a memory after all that led to it, since a cell names those that it supersedes. */
  async function loadLine(last: Memory): Promise<void> {
    const line = [last];
    const cellsBefore = new Map<string | undefined, string[]>();

    for (const { key } of line) {
      if (key === undefined || !successors.has(key) || done.has(key)) continue;

      done.add(key);
      for (const earlier of replaced.withKey(key)) if (earlier.row !== last.row) line.push(earlier);
    }

    for (const memory of line.reverse()) {
      const { key, replacedBy } = memory;
      const id = await loadNote(loader, memory, key === undefined ? [] : cellsBefore.get(key));
      const siblings = cellsBefore.get(replacedBy) ?? [];

      siblings.push(id);
      cellsBefore.set(replacedBy, siblings);
    }
  }

  for (const memory of current) {
    // The file also has it as it was once replaced.
    if (replacedIds.has(memory.key)) loader.count("unchanged");
    else await loadLine(memory);
  }

  // The ends of lines that lead out of the file, and then any that run in a circle.
  for (const inCircle of [false, true]) {
    for (const memory of replaced) {
      const { row, replacedBy = "" } = memory;
      if (done.has(replacedBy) || replacedIds.has(replacedBy) !== inCircle) continue;

      loader.warn(row, "What replaced it is not in this file, so it is marked as expired.");
      await loadLine(memory);
    }
  }
};
