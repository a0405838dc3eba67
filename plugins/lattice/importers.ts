import { clip, oneLine } from "../sdk/index.js";
import { breakageFinding } from "./analysis/findings.js";
import type { Renames } from "./analysis/regressions.js";
import type { Gap, Module } from "./model.js";
import { type CodeError, type Probe, probeFiles, type Reliance } from "./read/probe.js";
import type { Surroundings } from "./read/read-modules.js";
import { alteredNames } from "./read/stale.js";
import type { Tree } from "./read/tree.js";
import type { Finding } from "./results.js";

const MESSAGE_LENGTH = 200;
const NOTHING: Probe = { reliances: [], errors: [] };

/** One side of a change. */
export interface Version {
  tree: Tree;
  modules: Module[];
}

/** A path may hold a `#`, and so may the name of a private member. */
function fileOf(key: string, files: ReadonlyMap<string, unknown>): string {
  const end = key.lastIndexOf("#");

  return files.has(key) || end < 0 ? key : fileOf(key.slice(0, end), files);
}

/** The files that use a changed one, in either version and by way of any others. */
function dependentsOf(changed: string[], versions: Version[]): Set<string> {
  const users = new Map<string, Set<string>>();

  for (const { tree, modules } of versions) {
    for (const { file, imports, links } of modules) {
      for (const used of [...imports, ...links].map(({ to }) => fileOf(to, tree.files))) {
        if (used !== file) users.set(used, (users.get(used) ?? new Set<string>()).add(file));
      }
    }
  }

  const reached = new Set(changed.flatMap((file) => [...(users.get(file) ?? [])]));
  for (const file of reached) for (const user of users.get(file) ?? []) reached.add(user);

  return reached;
}

/** What led somewhere before and now does not, or is a new import of a name that just went. */
function lostReliances(before: Probe, after: Probe): Reliance[] {
  const resolved = new Map<string, boolean>();
  for (const { key, resolves } of before.reliances)
    resolved.set(key, resolves && (resolved.get(key) ?? true));

  return after.reliances.filter(
    ({ key, resolves, importsAltered }) => !resolves && (resolved.get(key) ?? importsAltered),
  );
}

/** The errors that are left when each earlier one has excused one like it. */
function beyond(errors: CodeError[], earlier: CodeError[], likeness: (error: CodeError) => string) {
  const excuses = new Map<string, number>();
  for (const key of earlier.map(likeness)) excuses.set(key, (excuses.get(key) ?? 0) + 1);

  return errors.filter((error) => {
    const left = excuses.get(likeness(error)) ?? 0;
    excuses.set(likeness(error), left - 1);

    return left <= 0;
  });
}

/**
 * A new error on a line that was there before. On a line that the change wrote, only one about a
 * file of the codebase counts, since a package that is not installed makes errors there too.
 */
function newErrors(before: Probe, after: Probe, oldText: string, fromChanged: Set<string>) {
  const oldLines = new Set(oldText.split("\n").map((line) => line.trim()));
  const exactly = ({ code, text }: CodeError): string => `${code} ${text}`;

  const known = new Set(before.errors.map(exactly));
  const fresh = after.errors.filter((error) => !known.has(exactly(error)));
  const gone = beyond(before.errors, after.errors, exactly);

  const written = fresh.filter(
    ({ text, leading, inOwnImport }) =>
      !oldLines.has(text) && (inOwnImport || leading.some((word) => fromChanged.has(word))),
  );

  // An old error stays old when its line is reworded.
  return [
    ...fresh.filter(({ text }) => oldLines.has(text)),
    ...beyond(written, gone, ({ code }) => code),
  ];
}

/** Where the change breaks a file that relies on another. Both trees must be on the disk. */
export async function brokenImporters(
  base: Version,
  head: Version,
  renames: Renames,
  context: Surroundings,
): Promise<{ findings: Finding[]; gaps: Gap[] }> {
  const oldPath = (file: string): string => renames.get(file) ?? file;
  const byFile = ({ modules }: Version) => new Map(modules.map((each) => [each.file, each]));
  const [then, now] = [byFile(base), byFile(head)];

  const changed = new Set(
    [...then.keys(), ...now.keys()].filter(
      (file) => base.tree.files.get(file)?.digest !== head.tree.files.get(file)?.digest,
    ),
  );
  const dependents = dependentsOf([...changed], [base, head]);
  for (const [file, old] of renames) if (dependents.has(old)) dependents.add(file);

  const altered = new Set(
    [...changed].flatMap((file) => alteredNames({ before: then.get(file), after: now.get(file) })),
  );

  const after = await probeFiles(
    head.tree,
    [...head.tree.files.values()],
    { altered, checks: (file) => dependents.has(file) },
    context,
  );

  const suspects = [...after.probes].filter(
    ([, { reliances, errors }]) => errors.length > 0 || reliances.some(({ resolves }) => !resolves),
  );
  const erring = new Set(
    suspects.flatMap(([file, { errors }]) => (errors[0] ? oldPath(file) : [])),
  );

  const before = await probeFiles(
    base.tree,
    suspects.flatMap(([file]) => base.tree.files.get(oldPath(file)) ?? []),
    { altered, checks: (file) => erring.has(file) },
    context,
  );

  const findings = suspects.flatMap(([file, probe]) => {
    if (before.gaps.some((gap) => gap.file === oldPath(file))) return [];

    const earlier = before.probes.get(oldPath(file)) ?? NOTHING;
    const oldText = base.tree.files.get(oldPath(file))?.text ?? "";
    const fromChanged = (now.get(file)?.bindings ?? [])
      .filter(({ to }) => changed.has(fileOf(to, now)))
      .map(({ name }) => name);

    const lost = lostReliances(earlier, probe).map(({ what, line }) =>
      breakageFinding("broken-import", file, line, `${file} ${what}, which is no longer there`),
    );
    const errors = newErrors(earlier, probe, oldText, new Set(fromChanged)).map(
      ({ message, line }) => {
        const said = clip(oneLine(message), MESSAGE_LENGTH);

        return breakageFinding("broken-use", file, line, `${file} has a new error: ${said}`);
      },
    );

    return [...lost, ...errors];
  });

  return { findings, gaps: [...after.gaps, ...before.gaps] };
}
