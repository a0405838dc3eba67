import { demand, may } from "../../schemas/caller.js";
import {
  type EdgeProposal,
  fail,
  VERDICTS,
  verdictsOfKind,
  type Write,
} from "../../schemas/index.js";
import { digestOf } from "../../schemas/journal/digest.js";
import { EDGE, type RecordContent, type RecordData, VERDICT } from "../../schemas/journal/entry.js";
import { demandUnusedId, type Plan, type Planning, slotKey } from "./plan.js";
import { verdictOf } from "./plan-verdict.js";

const NOT_JUDGED = ["source", "test-result"];
const TESTIMONY_KINDS = ["supports", "contradicts", "concerns", "depends_on"] as const;

function idsOf(members: EdgeProposal["members"]): string[] {
  return [...new Set(members.map((member) => member.nodeId))];
}

function edgeVerdict(edge: EdgeProposal, planning: Planning): RecordData["verdict"] {
  const possible = verdictsOfKind(edge.kind);
  if (possible.length === 0) return undefined;

  const targets = idsOf(edge.members.filter((member) => !NOT_JUDGED.includes(member.role)));

  return verdictOf(edge.metadata, { check: edge.title, possible, targets }, planning);
}

/** A hyperedge of a pairwise kind lets an existing cell speak about the other members. */
function testimonyOf(edge: EdgeProposal, planning: Planning): RecordData["testimony"] {
  if (edge.kind === "supersedes") {
    fail("invalid_input", "Only a new cell can supersede another.", {
      field: "kind",
      remedy: "Admit the new cell with evidence.supersedes.",
    });
  }

  const kind = TESTIMONY_KINDS.find((candidate) => candidate === edge.kind);
  if (!kind) return undefined;

  const [source, another] = idsOf(edge.members.filter((member) => member.role === "source"));
  const targets = idsOf(edge.members).filter((id) => id !== source);

  if (source === undefined || another !== undefined || targets.length === 0) {
    fail(
      "invalid_input",
      `A \`${kind}\` edge needs one member with the role source, and a target.`,
      {
        field: "members",
      },
    );
  }

  if (planning.rules.row(source)?.actor !== planning.actor) {
    fail("forbidden", "Testimony comes only from the writer's own cell.", {
      field: "members",
      remedy: `Admit a cell of your own with evidence.${kind}.`,
    });
  }

  return { kind, source, targets };
}

/** Whoever edits or ends an edge needs the standing that its evidence calls for. */
export function demandRightToChange(id: string, { rules, graph, caller, actor }: Planning): void {
  const version = rules.version(id);
  if (!version) return;

  const entry = graph.journal.at(version.seq, "record");
  const { family, testimony } = entry.data;
  const verdict = entry.data.verdict ?? family === VERDICT;

  if (verdict) demand(caller, "verdict", "Changing a verdict");
  if ((verdict || testimony) && entry.actor !== actor && !may(caller, "admin")) {
    fail("forbidden", `This evidence is ${entry.actor}'s. Only they or an admin may change it.`);
  }
}

function planVersion(
  request: { id?: string; basedOn?: string; data: RecordData; content: RecordContent },
  planning: Planning,
): Plan {
  const { graph, rules } = planning;
  const { id, basedOn, data, content } = request;

  const holder = id ?? (data.slot && rules.slotHolder("records", data.slot));
  const current = holder ? graph.records.get(data.family, holder) : undefined;

  if (current && !planning.seen.sees(current.id)) {
    fail("forbidden", "That id or slot is in use in another project.");
  }

  if (basedOn !== undefined) {
    if (!current || current.journalId !== basedOn) {
      fail("conflict", `It was changed meanwhile${current ? ` by ${current.actor}` : ""}.`);
    }

    demandRightToChange(current.id, planning);
    data.slot = rules.version(current.id)?.slot ?? undefined;
  }

  const unchanged =
    current &&
    digestOf([current.name, current.links, current.value]) ===
      digestOf([content.name, data.links, content.value]);
  if (unchanged) return { repeats: current.id, journalId: current.journalId };

  if (id !== undefined && basedOn === undefined) demandUnusedId(planning, id);

  const displaced = data.slot && rules.slotHolder("records", data.slot);
  if (displaced) demandRightToChange(displaced, planning);

  return { draft: { action: "record", targetId: id ?? planning.newId(), data, content } };
}

export function planEdge({ edge: sent, basedOn }: Write<"edge">, planning: Planning): Plan {
  if (verdictsOfKind(sent.kind).length > 0) demand(planning.caller, "verdict", "Posting a verdict");

  // A member named twice in one role would count twice in a mean.
  const members = new Map(
    sent.members.map((member, at) => {
      const nodeId = planning.resolve(member.nodeId, `members.${at}.nodeId`);

      return [`${nodeId} ${member.role}`, { ...member, nodeId }];
    }),
  );
  const { id, ...edge } = { ...sent, members: [...members.values()] };

  const data: RecordData = {
    family: EDGE,
    slot: slotKey(planning, edge.slot),
    links: edge.members.map((member) => ({ target: member.nodeId, role: member.role })),
    verdict: edgeVerdict(edge, planning),
    testimony: testimonyOf(edge, planning),
  };

  return planVersion({ id, basedOn, data, content: { name: edge.name, value: edge } }, planning);
}

export function planRecord(write: Write<"record">, planning: Planning): Plan {
  const { id, basedOn, family, project, links, name, value } = write;

  const data: RecordData = { family, project, links };

  if (family === VERDICT) {
    demand(planning.caller, "verdict", "Posting a verdict");
    data.verdict = verdictOf(value, { check: family, possible: VERDICTS, targets: [] }, planning);
  }

  return planVersion({ id, basedOn, data, content: { name, value } }, planning);
}
