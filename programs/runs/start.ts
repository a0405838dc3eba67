import {
  DECLARATION,
  fail,
  type Graph,
  type Program,
  type ProgramInput,
  type Run,
  releaseOf,
} from "../../plugins/sdk/index.js";
import { findProgram, labelOf } from "../program.js";
import { type AgendaRow, agendaOf } from "../schedule/agenda.js";
import { judgesCommits } from "../spec.js";
import type { Reads } from "./bundle.js";
import { inputFor } from "./evaluate.js";
import { type Standpoint, standpointOf } from "./state.js";
import { covers } from "./veil.js";

/** The journal up to a position, at a time. */
export interface Moment {
  upTo: number;
  now: number;
}

export interface RunRequest {
  program: string;
  derive?: boolean;
  commit?: string;
}

/** All that a run starts from, read from one snapshot. */
export interface Start {
  program: Program;
  agenda: AgendaRow | undefined;
  previous: Standpoint;
  input: ProgramInput;
  reads: Reads;
  /** The last entry that it sees, and the journal's head, which is later for a missed turn. */
  headEntry: string;
  head: number;
  derive: boolean;
  commit?: string;
  trigger: Run["trigger"];
  /** The program's state may hold text that the caller cannot see. */
  veiled: boolean;
}

export function startOf(
  graph: Graph,
  request: RunRequest,
  trigger: Run["trigger"],
  moment?: Moment,
): Start {
  const { commit } = request;
  const program = findProgram(graph, request.program);
  if (!program.enabled) {
    const remedy =
      releaseOf(program.spec) &&
      `See that ${DECLARATION} has it, and run \`recall release apply\`.`;

    fail("program_disabled", `The program ${labelOf(program)} is disabled.`, { remedy });
  }

  if (commit !== undefined && !judgesCommits(program.spec)) {
    fail("usage", `${labelOf(program)} is a quorum, and its approvals are tied to no commit.`, {
      field: "commit",
      remedy: "Leave out --commit.",
    });
  }

  const previous = standpointOf(graph.sql, program);
  const agenda = agendaOf(graph.sql, program.id);

  // A look at another commit must not use up the alarm for the tracked one.
  const derive = request.derive === true && commit === undefined;
  const head = graph.journal.head();
  const [last] = moment ? graph.whole().journal.after(moment.upTo - 1) : [];

  return {
    program,
    agenda,
    previous,
    derive,
    commit,
    trigger,
    veiled: !covers(graph, previous.projects),
    headEntry: (last ?? head).id,
    head: head.seq,
    ...inputFor(graph.from({ commit, ...moment }), program, previous),
  };
}
