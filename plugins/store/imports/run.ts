import { type Context, isObject } from "../../sdk/index.js";
import { isUuid } from "./fields.js";
import { Loader } from "./loader.js";
import type { Report } from "./report.js";
import { type Row, readRows, TOP } from "./rows.js";
import { Shelf } from "./shelf.js";

export interface Importer {
  /** Checks one row and shelves it. What it throws is why the row is skipped. */
  read(row: Row, label: string): void | Promise<void>;
  /** Called once the whole file has been read. */
  write(): Promise<void>;
}

/** One outside format. */
export interface Source {
  /** Whether the array at this path holds rows. */
  holdsRows(list: string): boolean;
  start(shelf: Shelf, loader: Loader): Importer;
}

/** Only a UUID is quoted: any other text of a skipped row may be the credential that it holds. */
function labelOf({ list, value }: Row, position: number): string {
  const id = isObject(value) ? (value.id ?? value.uuid) : undefined;
  const name = /^[a-z_]{1,32}$/.exec(list.replace(/^.*\./, ""))?.[0] ?? "row";

  return `${name} ${position}${isUuid(id) ? ` (${id})` : ""}`;
}

export async function runImport(
  name: string,
  source: Source,
  { file, apply }: { file: string; apply: boolean },
  context: Context,
): Promise<Report> {
  const loader = new Loader(name, apply, context);
  const shelf = new Shelf();

  try {
    const importer = source.start(shelf, loader);
    const positions = new Map<string, number>();
    let rows = 0;

    for await (const row of readRows(file, source.holdsRows)) {
      const position = (positions.get(row.list) ?? 0) + 1;
      const label = labelOf(row, position);
      positions.set(row.list, position);

      if (!isWrapper(row, source)) await loader.attempt(label, () => importer.read(row, label));

      rows += 1;
      loader.progress(() => `Rows read: ${rows}`);
    }

    await importer.write();
    await loader.flush();

    return loader.report;
  } finally {
    shelf.close();
  }
}

/** The object that was around a list of rows. */
function isWrapper({ list, value }: Row, source: Source): boolean {
  const entries = list === TOP && isObject(value) ? Object.entries(value) : [];

  return entries.some(([key, child]) => Array.isArray(child) && source.holdsRows(key));
}
