import { parse, parseDocument, patch, stringify } from "@decimalturn/toml-patch";
import { isObject } from "../../sdk/index.js";
import { type Format, leftAlone, same, type Table } from "./format.js";
import { withParagraph } from "./part.js";

/** The server as tables of its own at the end, which is where Codex and people put one. */
function withServer(text: string, { env, ...launch }: Table): string {
  return withParagraph(
    text,
    `[mcp_servers.recall]\n${stringify(launch)}\n[mcp_servers.recall.env]\n${stringify(env)}`,
  );
}

/** The library would also take the comments after our last key, which belong to the next table. */
function withoutServer(text: string): string {
  const lines = text.split(/(?<=\n)/);

  for (const block of parseDocument(text).cst.toReversed()) {
    if (block.type !== "Table") continue;
    if (!same(block.key.item.value.slice(0, 2), ["mcp_servers", "recall"])) continue;

    const last = block.items.findLast((item) => item.type === "KeyValue") ?? block.key;
    const header = block.loc.start.line - 1;
    const first = lines[header - 1]?.trim() === "" ? header - 1 : header;

    lines.splice(first, last.loc.end.line - first);
  }

  return lines.join("");
}

function holds(text: string, wanted: Table): boolean {
  try {
    return same(parse(text), wanted);
  } catch {
    return false;
  }
}

export const toml: Format = {
  parse(text, path) {
    try {
      return parse(text);
    } catch (error) {
      // The parser's message quotes the line, which may hold a token.
      const place =
        isObject(error) && typeof error.line === "number" ? ` at line ${error.line}` : "";

      return leftAlone(path, `it is not valid TOML${place}`);
    }
  },

  patch(text, wanted) {
    const server = isObject(wanted.mcp_servers) && wanted.mcp_servers.recall;
    const plain = isObject(server) ? withServer(text, server) : withoutServer(text);

    // An entry that is there already, or is written inline, is for the library to edit.
    if (holds(plain, wanted)) return plain;

    return patch(isObject(server) ? text : plain, wanted);
  },
};
