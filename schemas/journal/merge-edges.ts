// Of two versions of a hyperedge the later wins. That would drop what one store added to a bundle
// while another edited it too, so an import joins such edits, from the last version that both had.

import { isDeepStrictEqual } from "node:util";
import { edgeInputSchema } from "../edge.js";
import { isObject, type Json } from "../parse.js";
import type { Draft, EntryOf, Link } from "./entry.js";

type Version = EntryOf<"record">;

function keyOf({ target, role }: Link): string {
  return `${target} ${role}`;
}

function fieldsOf(version: Version): Record<string, Json | undefined> {
  const value = version.content?.value;

  return isObject(value) ? value : {};
}

/** The version that joins both sides' edits, unless the one in force already does. */
export function mergedEdge(
  standing: Version[],
  sides: { isOurs(entry: Version): boolean; isTheirs(entry: Version): boolean },
): Draft | undefined {
  const { isOurs, isTheirs } = sides;
  const arrival = ({ at, data }: Version): number => at + (data.skew ?? 0);
  const versions = standing.toSorted((a, b) => arrival(a) - arrival(b));

  const winner = versions.at(-1);
  const base = versions.findLast((entry) => isOurs(entry) && isTheirs(entry));
  const loser = versions.findLast(winner && isOurs(winner) ? isTheirs : isOurs);
  if (!winner || !base || !loser || winner.data.verdict || winner.data.testimony) return undefined;

  const keysOf = ({ data }: Version): Set<string> => new Set(data.links.map(keyOf));
  const [had, won, lost] = [keysOf(base), keysOf(winner), keysOf(loser)];
  const links = [
    ...winner.data.links.filter((link) => lost.has(keyOf(link)) || !had.has(keyOf(link))),
    ...loser.data.links.filter((link) => !won.has(keyOf(link)) && !had.has(keyOf(link))),
  ];
  if (links.length === 0 || isDeepStrictEqual(links, winner.data.links)) return undefined;

  // A member's weight is only in the text, which a purge may have taken.
  const stated = new Map(
    [loser, winner]
      .flatMap((version) =>
        version.content?.value ? edgeInputSchema().parse(fieldsOf(version)).members : [],
      )
      .map((member) => [`${member.nodeId} ${member.role}`, member]),
  );
  const members = links.map(
    (link) => stated.get(keyOf(link)) ?? { nodeId: link.target, role: link.role },
  );
  const value = winner.content?.value ? { ...fieldsOf(winner), members } : null;

  return {
    action: "record",
    targetId: winner.targetId,
    data: { ...winner.data, links, skew: undefined },
    content: { name: winner.content?.name, value },
  };
}
