import { parseDocument } from "yaml";
import { isObject, normalized } from "../../sdk/index.js";
import { splitFrontMatter, withoutBom } from "../text-file.js";

const INDEX = "MEMORY.md";
const INDEX_ENTRY = /^\s*(?:(?:[-*+]|\d+\.)\s*)?\[[^\]]*\]\((?:\.\/)?([^)]+)\)/;
const HEADING = /^#{1,6}[ \t]+(.*)/;

export interface Note {
  title: string;
  summary?: string;
  body: string;
  /** user, feedback, project or reference, where the file says. */
  type?: string;
}

function fieldsOf(yaml: string): Record<string, unknown> | undefined {
  // A model writes these by hand, and often leaves a colon or a # unquoted in a plain value.
  const quoted = yaml.replace(
    /^((?:name|description):[ \t]+)([^\s"'|>].*)$(?!\n[ \t]+\S)/gm,
    (_, key, value) => key + JSON.stringify(value),
  );
  const document = parseDocument(quoted, { schema: "failsafe", uniqueKeys: false });
  const fields: unknown = document.errors.length === 0 ? (document.toJS() ?? {}) : undefined;

  return isObject(fields) ? fields : undefined;
}

function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

/** The index without its pointers to the files beside it, which are imported themselves. */
function withoutEntries(index: string, siblings: ReadonlySet<string>): string {
  return index
    .split("\n")
    .filter((line) => !siblings.has(INDEX_ENTRY.exec(line)?.[1] ?? ""))
    .join("\n");
}

/** What one memory file says, or undefined if it says nothing of its own. */
export function parseNote(
  name: string,
  source: string,
  siblings: ReadonlySet<string>,
): Note | undefined {
  const text = normalized(withoutBom(source).replace(/\r\n?/g, "\n")).trim();
  const [yaml, after] = splitFrontMatter(text);

  // Front matter that cannot be read stays in the body, so that nothing is lost.
  const fields = yaml === undefined ? undefined : fieldsOf(yaml);
  const rest = fields ? after : text;
  const body = (name === INDEX ? withoutEntries(rest, siblings) : rest)
    .replace(/(?<![ \t])[ \t]+$/gm, "")
    .trim();

  const summary = textOf(fields?.description);
  const lines = body.split("\n");
  const isBare =
    name === INDEX ? lines.every((line) => line === "" || HEADING.test(line)) : body === "";
  if (isBare && summary === undefined) return undefined;

  const metadata = isObject(fields?.metadata) ? fields.metadata : {};
  const fileTitle = name.replace(/\.md$/i, "").replace(/[-_]+/g, " ");

  return {
    title: textOf(fields?.name) ?? textOf(HEADING.exec(body)?.[1]) ?? fileTitle,
    summary,
    body,
    type: textOf(fields?.type ?? metadata.type)?.toLowerCase(),
  };
}
