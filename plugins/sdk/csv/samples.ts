import { type Field, looksNumeric } from "./numbers.js";
import { refuse } from "./table.js";

/** The cells of two samples: two columns, of which one may end early, or values beside a group. */
export function samplesIn(grid: Field[][]): { samples: Field[][]; groups?: string[] } {
  const columns = [0, 1].map((index) => grid.flatMap((fields) => fields[index] ?? []));
  const labels = columns.find((fields) => fields.every(({ text }) => text && !looksNumeric(text)));
  const values = columns.find((fields) => fields !== labels);

  if (!labels || !values) {
    const filled = (fields: Field[]) =>
      fields.slice(0, fields.findLastIndex(({ text }) => text) + 1);

    return { samples: columns.map(filled) };
  }

  const groups = [...new Set(labels.map(({ text }) => text.normalize()))];
  if (groups.length !== 2) refuse(`The CSV needs 2 groups, and names ${groups.length}.`);

  const membersOf = (group: string) =>
    values.filter((_, row) => labels[row]?.text.normalize() === group);

  return { samples: groups.map(membersOf), groups };
}
