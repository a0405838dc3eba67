import { type Context, GLOBAL_PROJECT, searchOutput } from "../../sdk/index.js";
import { activityInCells, findProject, projectsOf } from "./activity.js";
import { loadGrouping } from "./names.js";

/** A server has its own projects.yaml, or none, so it is asked under each name that cells have. */
async function namesToAsk(name: string | undefined, context: Context) {
  if (name === undefined || name === GLOBAL_PROJECT) return [name];

  const grouping = loadGrouping(context.locate);
  const projects = projectsOf(grouping, await activityInCells(context));
  const { id, activity } = findProject(projects, grouping, name);
  const names = new Set(activity.map(({ project }) => project));

  return context.server && names.size > 0 ? [...names] : [id];
}

/** Unlike a plain filter, it takes a short name, and refuses one that it does not know. */
export async function searchProject(
  { project, query, limit }: { query: string; project?: string; limit: number },
  context: Context,
) {
  const answers = [];

  for (const name of await namesToAsk(project, context)) {
    const answer = await context.call("search", { query, limit, project: name });
    answers.push(searchOutput().parse(answer).results);
  }

  // Each list keeps its order, in which a correction stands above what it corrects.
  const results = answers.sort((a, b) => (b[0]?.score ?? 0) - (a[0]?.score ?? 0)).flat();

  return {
    query,
    results: [...new Map(results.map((hit) => [hit.id, hit])).values()].slice(0, limit),
  };
}
