import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  CHECKS,
  type CheckResult,
  type Context,
  demand,
  fail,
  plural,
  provider,
  RecallError,
  shortId,
  type WorkingTree,
} from "../sdk/index.js";
import { analyse } from "./analysis/analysis.js";
import { withCuts } from "./analysis/cuts.js";
import { type Renames, regressionsOf, withBreakages } from "./analysis/regressions.js";
import { type DiagramFormat, draw, drawingOf } from "./diagram.js";
import { brokenImporters } from "./importers.js";
import { realFolder, slashed } from "./read/files.js";
import { loadLanguages } from "./read/languages.js";
import { readModules } from "./read/read-modules.js";
import { readSettings, readTree } from "./read/tree.js";
import type { Verification } from "./results.js";
import { inWorktree } from "./worktree.js";

export interface VerifyRequest {
  ref: string;
  dir: string;
  check: string;
  cell: string[];
  post: boolean;
  languages?: string;
  diagram?: DiagramFormat;
}

type Comparison = Pick<Verification, "regressions" | "gaps"> & { files: string[] };

function renamesSince(repository: WorkingTree, base: string, path: string): Renames {
  const options = [
    "--find-renames",
    "--diff-filter=R",
    "--name-status",
    `--relative=${path}`,
    "-z",
  ];
  const words = repository.list("diff", ...options, base, "--");
  const renames = new Map<string, string>();

  for (let at = 0; at < words.length; at += 3)
    renames.set(words[at + 2] ?? "", words[at + 1] ?? "");

  return renames;
}

/** It never reads the stored graph, which any writer could have filled with anything. */
async function compare(
  context: Context,
  request: VerifyRequest,
  repository: WorkingTree,
  base: string,
): Promise<Comparison> {
  const root = realFolder(request.dir);
  const path = slashed(realFolder(repository.root), root);
  const prefix = path && `${path}/`;
  const [settings, languages] = [readSettings(root), loadLanguages(request.languages)];
  const tree = readTree(root, languages, settings);
  const now = await readModules(tree, [], context);
  const renames = renamesSince(repository, base, prefix);

  context.notice(`Comparing with ${shortId(base)}.`);

  const then = await inWorktree(repository, base, async (copy) => {
    if (!existsSync(join(copy, path))) return undefined;

    // An import may lead to a file that is no source, so a broken one is always looked up again.
    const known = now.modules.map((each) =>
      each.brokenImports[0] ? { ...each, digest: "" } : each,
    );
    const old = readTree(join(copy, path), languages, settings);
    const { modules } = await readModules(old, known, context);
    const versions = [
      { tree: old, modules },
      { tree, modules: now.modules },
    ] as const;

    return { modules, ...(await brokenImporters(...versions, renames, context)) };
  });

  const [before, after] = [analyse(then?.modules ?? [], settings), analyse(now.modules, settings)];
  const found = withBreakages(regressionsOf(before, after, renames), then?.findings ?? []);
  const regressions = (await withCuts(context, after.counted(), found)).map((each) => ({
    ...each,
    blocking: settings.failOn.some((kind) => kind === each.kind),
  }));

  const gaps = [...now.gaps, ...(then?.gaps ?? [])];

  return { regressions, gaps, files: now.modules.map(({ file }) => prefix + file) };
}

function judge({ regressions, gaps, files }: Comparison, base: string) {
  const blocking = regressions.filter((each) => each.blocking);
  const since = `since ${shortId(base)}`;
  const answer = (verdict: Verification["verdict"], reason: string) => ({ verdict, reason });

  if (blocking[0]) {
    return answer(
      "refuted",
      `${plural(blocking.length, "regression")} ${since}: ${blocking[0].title}`,
    );
  }
  if (gaps[0]) return answer("partial", `${gaps[0].file} was not read: ${gaps[0].reason}`);
  if (files.length === 0) return answer("unverifiable", "there is no source file");

  return answer("verified", `no blocking regression in ${plural(files.length, "file")} ${since}`);
}

export async function verify(context: Context, request: VerifyRequest): Promise<Verification> {
  const { check, ref } = request;
  if (request.post) demand(context.caller, "verdict", "Posting a verdict");

  const running = (await provider(context, CHECKS))(check, request.dir);
  const repository = running.tree;

  // What the other branch has gained or mended since the two parted is no part of this change.
  const base =
    repository.ask("merge-base", repository.demandCommit(ref, "ref"), "HEAD") ??
    fail("not_found", `\`${ref}\` and HEAD have no commit in common.`, {
      field: "ref",
      remedy: "In a shallow clone, fetch more history.",
    });

  const post = async (result: Omit<CheckResult, "cells">) =>
    request.post ? running.post({ ...result, cells: request.cell }) : undefined;

  const comparison = await compare(context, request, repository, base).catch(async (error) => {
    // An earlier pass must not go on standing for code that could not be read.
    await post({ verdict: "error", reason: RecallError.from(error).message });
    throw error;
  });

  const { regressions, gaps, files } = comparison;
  const untracked = new Set(repository.list("ls-files", "--others", "--exclude-standard", "-z"));
  const commit = files.some((file) => untracked.has(file)) ? undefined : running.commit();

  const result = { ...judge(comparison, base), commit };
  const excerpt = regressions.map(({ title }) => title).join("\n");
  const journalId = await post({ ...result, excerpt });
  const diagram = request.diagram && draw(request.diagram, drawingOf(regressions));

  return { ...result, base, regressions, gaps, journalId, diagram };
}
