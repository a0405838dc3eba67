import {
  type Context,
  EDGE,
  type Graph,
  isObject,
  type Program,
  type ProgramsService,
  type StandingProgram,
} from "../plugins/sdk/index.js";
import { BUILT_IN } from "./built-in/index.js";
import { challengedBy, findProgram, listPrograms, programsOn } from "./program.js";
import { inputFor } from "./runs/evaluate.js";
import { findRun } from "./runs/history.js";
import { currentOf, gateStatusOf, standpointOf } from "./runs/state.js";

/**
 * A packet must not show yesterday's `pass`, and a read starts no sandbox. So this calls our own
 * pure function in the process. Anything that decides or records goes through the sandbox, and a
 * custom program is listed without a status.
 */
function preview(graph: Graph, program: Program): StandingProgram & { projects: string[] } {
  const { input } = inputFor(graph, program, standpointOf(graph.sql, program));
  const { operation } = program.spec;
  const result = BUILT_IN.get(operation)?.(input).output;
  const output = isObject(result) ? result : {};

  return {
    id: program.id,
    label: program.name ?? input.bundle.title,
    operation,
    status: gateStatusOf(output),
    current: currentOf(output),
    reasons: Array.isArray(output.reasons) ? output.reasons : [],
    projects: input.bundle.members.map((member) => member.project),
  };
}

function standingOn(graph: Graph, cellIds: string[], limit: number): StandingProgram[] {
  const found = new Map<string, Program>();
  const speakers = graph.sql.all<{ id: string }>(
    `SELECT value AS id FROM json_each(?) AS asked
     WHERE EXISTS (SELECT 1 FROM relations_v1 WHERE source = asked.value)`,
    JSON.stringify(cellIds),
  );

  // A declared gate's own cell is never shown, so a risk against it is the only way to it.
  const challenged = speakers
    .filter(({ id }) => graph.has(id) && graph.status(id) === "active")
    .flatMap(({ id }) => challengedBy(graph, id));

  for (const id of graph.records.everLinked(EDGE, new Set([...cellIds, ...challenged]))) {
    for (const program of programsOn(graph, id)) {
      if (program.enabled && found.size < limit) found.set(program.id, program);
    }
  }

  return Array.from(found.values(), (program) => preview(graph, program));
}

function closedGates(graph: Graph, limit: number): StandingProgram[] {
  // One that passed at its last run, and has seen no change since, still passes.
  const suspects = graph.sql.all<{ id: string }>(
    `SELECT DISTINCT program_id AS id FROM program_agenda LEFT JOIN program_state USING (program_id)
     WHERE revision IS NULL OR status <> 'pass'
        OR (status = 'pass' AND (changed_at IS NOT NULL OR expires_at <= ?))`,
    graph.now,
  );
  const scope = graph.view.projects;
  const closed: StandingProgram[] = [];

  for (const { id } of suspects) {
    if (!graph.sees(id)) continue;

    const { projects, ...program } = preview(graph, findProgram(graph, id));
    const inScope = !scope || projects.some((project) => scope.includes(project));

    if (program.status && program.status !== "pass" && inScope && closed.push(program) >= limit)
      break;
  }

  return closed;
}

export function programsService(context: Context): ProgramsService {
  return {
    find: (ref) => context.read((graph) => findProgram(graph, ref, context.caller.project)),
    list: () => context.read((graph) => listPrograms(graph)),
    judge: async (question, moment) =>
      (await import("./ask-gate.js")).askGate(context, question, moment),
    prepare: async (gates) => (await import("./install.js")).prepareGates(context, gates),
    standingOn: (cellIds, { asOf, limit }) =>
      context.read((graph) => standingOn(graph, cellIds, limit), { asOf }),
    closedGates: ({ limit }) => context.read((graph) => closedGates(graph, limit)),
    findRun: (ref) => context.read((graph) => findRun(graph, ref)),
  };
}
