import {
  type AdmitResult,
  type Context,
  digestOf,
  fileWitness,
  type Graph,
  type Witness,
} from "../../sdk/index.js";
import type { Findings, Subject } from "./findings.js";
import { headline, reportOf } from "./report.js";
import { loadSurvey, type Survey } from "./survey.js";
import { cellsWithLead, filedSeq, markFiled, PLUGIN } from "./tables.js";

function within(findings: Findings, project: string): Findings {
  const own = (finding: Subject): boolean => finding.project === project;

  return {
    stale: findings.stale.filter(own),
    contradictions: findings.contradictions.filter(own),
    fallenPremises: findings.fallenPremises.filter(own),
    duplicates: findings.duplicates.filter(own),
    lowTrustActors: findings.lowTrustActors.filter(({ projects }) => projects.includes(project)),
  };
}

/** A report for each project that has findings, and a withdrawal for each that has none left. */
function witnessesOf(graph: Graph, survey: Survey): Witness[] {
  const findings = survey(graph);
  const { lowTrustActors, ...aboutCells } = findings;

  const projects = new Set([
    ...Object.values(aboutCells).flatMap((list: Subject[]) => list.map(({ project }) => project)),
    ...lowTrustActors.flatMap((finding) => finding.projects),
    ...cellsWithLead(graph, "report").map(({ id }) => graph.cell(id).scope.project),
  ]);

  return Array.from(projects, (project) => {
    const { counts, nextActions } = reportOf(within(findings, project), 0);
    const title = `Maintenance: ${headline(counts)}`;
    const body = nextActions.map(({ action }) => `- ${action}`).join("\n");

    return {
      plugin: PLUGIN,
      slot: `report/${digestOf(project)}`,
      project,
      content: nextActions.length > 0 ? { title, body } : undefined,
    };
  });
}

/** Brings every project's report up to date, unless nothing has been written since it last did. */
export async function fileReports(context: Context): Promise<AdmitResult[]> {
  const survey = await loadSurvey(context);
  const due = context.read(
    (graph) => {
      const { seq } = graph.journal.head();

      return seq > filedSeq(graph.sql) ? { seq, witnesses: witnessesOf(graph, survey) } : undefined;
    },
    { projects: undefined },
  );
  if (!due) return [];

  const derived: AdmitResult[] = [];
  for (const witness of due.witnesses) derived.push(...(await fileWitness(context, witness)));

  // A refused report is tried again by the next pass.
  if (derived.some(({ issues }) => issues.length > 0)) return derived;

  await context.transaction(({ sql, graph }) => {
    let { seq } = due;

    // The pass's own entries are no change to the graph. Anybody else's, and all after it, are.
    for (const entry of graph().journal.after(seq)) {
      if (entry.actor !== `plugin:${PLUGIN}`) break;
      seq = entry.seq;
    }

    markFiled(sql, seq);
  });

  return derived;
}
