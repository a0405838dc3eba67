import {
  type AppliedChange,
  type Decision,
  EDGE,
  ERRORS,
  type Graph,
  type Program,
} from "../plugins/sdk/index.js";
import { FAMILY, labelOf, listPrograms, programsOn, toProgram } from "./program.js";
import { targetsOf } from "./spec.js";

/** The shortest run of other programs that leads from this one's targets back to its bundle. */
function loopThrough(graph: Graph, start: Program): Program[] | undefined {
  const paths = new Map([[start.id, [start]]]);

  for (const path of paths.values()) {
    const last = path.at(-1) ?? start;

    for (const next of targetsOf(last.spec).flatMap((target) => programsOn(graph, target))) {
      if (next.id === start.id && path.length > 1) return [...path, start];
      if (!paths.has(next.id)) paths.set(next.id, [...path, next]);
    }
  }

  return undefined;
}

/** Programs that fed one another could hold each other down, or trip each other for ever. */
export function refuseLoops({ effects, graph, caller }: AppliedChange): Decision | undefined {
  for (const [id, family] of effects.records) {
    const record = family === FAMILY ? graph.records.get(FAMILY, id) : undefined;
    const programs = record ? [toProgram(record)] : family === EDGE ? listPrograms(graph, id) : [];

    for (const program of programs) {
      const loop = loopThrough(graph, program);
      if (!loop) continue;

      // The others may belong to projects that the caller cannot see.
      const path = caller.projects ? "" : `: ${loop.map(labelOf).join(" > ")}`;

      return {
        decision: "deny",
        code: "program_loop",
        message: `The programs would form a loop${path}.`,
        remedy: ERRORS.program_loop.remedy,
      };
    }
  }

  return undefined;
}
