// Runs on the reader's machine. A question may come from a server, and a tie from any writer.
import { type Finding, lazy, type Repository } from "../../sdk/index.js";
import { Checkout } from "./checkout.js";
import { findLines, findSymbol, fingerprintOf, sizeIn } from "./passages.js";
import {
  type BranchTie,
  type CodeTie,
  isInnerPath,
  type Place,
  parseTie,
  placeText,
} from "./tie.js";

/** Less code than this may stand in another file by chance. */
const MIN_MOVED_SIZE = 30;

/** Followed by a path, it asks which files that one's code may have come from. */
export const SOURCES_OF = "sources ";

function placeIn(path: string, read: () => string[], tie: CodeTie): Place | undefined {
  const { lines: span, symbol, fingerprint, copy: [index, count] = [0, 1] } = tie;
  if (!symbol && !(span && fingerprint)) return { path, lines: span };

  const lines = read();
  const isSame = (at: [number, number]) => !fingerprint || fingerprintOf(lines, at) === fingerprint;

  if (symbol) return findSymbol(lines, symbol).some(isSame) ? { path, symbol } : undefined;
  if (span && isSame(span)) return { path, lines: span };

  // With a copy fewer, it may be this one that has changed.
  const copies = findLines(lines, fingerprint ?? "");
  const found = copies.length >= count ? copies[index] : undefined;

  return found && { path, lines: found };
}

/** A backup, or a file that held the same code all along, is not where it went. */
function placeElsewhere(checkout: Checkout, path: string, tie: CodeTie): Place | undefined {
  if (!tie.fingerprint || sizeIn(tie.fingerprint) < MIN_MOVED_SIZE) return undefined;

  const heldAt = (revision: string, file: string): boolean =>
    placeIn(file, () => checkout.linesAt(revision, file), tie) !== undefined;
  const beforeItLeft = lazy(() => checkout.versions(path).find((each) => heldAt(each, path)));

  for (const other of checkout.neighbours(path)) {
    const place = !other.startsWith(path) && placeIn(other, () => checkout.lines(other), tie);
    if (!place) continue;

    const before = beforeItLeft();
    if (before === undefined || !heldAt(before, other)) return place;
  }

  return undefined;
}

function checkCode(checkout: Checkout, tie: CodeTie): Finding {
  const path = checkout.follow(tie.path);
  const place =
    (path && placeIn(path, () => checkout.lines(path), tie)) ||
    placeElsewhere(checkout, path ?? tie.path, tie);

  if (place) return placeText(place) === placeText(tie) ? {} : { now: placeText(place) };
  if (!path) return { stale: `${tie.path} is gone` };

  const now = placeText({ ...tie, path });
  const isGone = tie.symbol && findSymbol(checkout.lines(path), tie.symbol).length === 0;

  return { stale: `${now} ${isGone ? "is gone" : "changed"}`, now };
}

function checkBranch(repository: Repository, { branch, base, tip }: BranchTie): Finding {
  if (repository.lineOfWork() === branch) return {};
  if (!base || !tip) return { hidden: true };

  const refs = repository.refsOf(branch);
  const ends = (refs.length > 0 ? refs : [tip]).flatMap((ref) => repository.commit(ref) ?? []);

  // A branch with no commit of its own is part of every history, and has still not been merged.
  const isMerged = (end: string) => !end.startsWith(base) && repository.contains("HEAD", end);
  if (ends.some(isMerged)) return { merged: true };

  // Git cannot tell a branch that was squashed and deleted from one that was given up.
  return refs.length === 0 && ends.length > 0
    ? { stale: `the branch ${branch} is gone` }
    : { hidden: true };
}

/** Answers questions about the checkout around a folder, which it opens at the first. */
export function answererIn(folder: string): (question: string) => Finding {
  let checkout: Checkout | undefined;

  return (question) => {
    checkout ??= new Checkout(folder);

    if (question.startsWith(SOURCES_OF)) {
      const path = question.slice(SOURCES_OF.length);
      if (!isInnerPath(path)) return {};

      return { paths: [...checkout.formerNames(path), ...checkout.neighbours(path)] };
    }

    const tie = parseTie(question);
    if (tie && "path" in tie) return checkCode(checkout, tie);

    const repository = checkout.repository();

    return tie && repository ? checkBranch(repository, tie) : {};
  };
}
