import { existsSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { leftAlone } from "../setup/format.js";
import { type Content, withParagraph } from "../setup/part.js";
import { isLink, readText, touching, writeText } from "../text-file.js";
import { blockIn, blockText, ownText } from "./block.js";
import { coverageOf, type Rule, sharedIn } from "./coverage.js";
import { CLAUDE, isInside, OVERRIDE, SHARED, type Workspace } from "./files.js";

interface Edit {
  path: string;
  content: Content;
}

function edit(root: string, path: string, change: (content: Content) => Content): Edit[] {
  const before = readText(path);
  const content = change(before);
  if (content === before) return [];

  if (isLink(path) && !(existsSync(path) && isInside(root, realpathSync.native(path)))) {
    leftAlone(path, "it is a link that leads to no file of the repository");
  }

  return [{ path, content: content ?? (isLink(path) ? "" : undefined) }];
}

function editsIn(workspace: Workspace, folder: string, rules: Rule[], secret: Set<string>): Edit[] {
  const { root } = workspace;
  const own = rules.filter((rule) => rule.folder === folder);
  const shared = sharedIn(workspace, folder);
  const block = blockIn(folder);

  const copied = own
    .filter(({ name, real }) => name !== OVERRIDE && real !== shared?.real && !secret.has(real))
    .filter((rule) => rule.applies !== "manual" && ownText(rule) !== "")
    .filter((rule, at, all) => all.findIndex(({ real }) => real === rule.real) === at);

  const needsImport =
    !own.some(({ name, readBy }) => name === SHARED && readBy.includes("claude")) &&
    (copied.some(({ readers }) => !readers.includes("claude")) ||
      (shared !== undefined && ownText(shared) !== ""));

  return [
    ...edit(root, join(folder, SHARED), (content) =>
      copied.length > 0 ? block.put(content ?? "", blockText(copied)) : block.remove(content),
    ),
    ...edit(root, join(folder, CLAUDE), (content) =>
      needsImport ? withParagraph(content ?? "", `@${SHARED}`) : content,
    ),
  ];
}

/** Returns the paths that it changed. It writes nothing until every edit is known to be sound. */
export function closeGaps(workspace: Workspace, secret: Set<string>): string[] {
  const rules = coverageOf(workspace);
  const edits = workspace.folders.flatMap((folder) => editsIn(workspace, folder, rules, secret));

  for (const { path, content } of edits) {
    if (content === undefined) touching(path, "written", () => rmSync(path));
    else writeText(path, content, { isPrivate: false });
  }

  return edits.map(({ path }) => path);
}
