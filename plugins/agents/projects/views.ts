import { type Block, plural, toned } from "../../sdk/index.js";
import type { Details, Lane, Suggestion, Timeline } from "./shapes.js";

const BARS = "▁▂▃▄▅▆▇█";

/** Blank outside a project's life, and dotted where it was quiet. Each lane has its own scale. */
function drawn({ activity }: Lane): string {
  const most = Math.max(...activity);
  const [first, last] = [activity.findIndex(Boolean), activity.findLastIndex(Boolean)];

  const marks = activity.map((count, step) => {
    if (count > 0) return BARS[Math.ceil((count / most) * BARS.length) - 1];

    // A blank that a table does not fold away.
    return step > first && step < last ? "·" : "\u2800";
  });

  return `│${marks.join("")}│`;
}

export function timelineBlocks({ firstDay, lastDay, stepDays, projects }: Timeline): Block[] {
  const rows = projects.map((lane) => [
    `${lane.from && projects.some(({ id }) => id === lane.from) ? "↳ " : ""}${lane.id}`,
    lane.status ?? toned("muted", lane.listed ? "-" : "unlisted"),
    lane.chats,
    lane.cells,
    drawn(lane),
  ]);
  const lanes = `${firstDay} to ${lastDay}, by ${plural(stepDays, "day")}`;
  const unlisted = projects.some(({ listed, chats }) => !listed && chats > 0);

  return [
    { columns: ["project", "status", "chats", "cells", lanes], rows, empty: "No projects yet." },
    ...(unlisted ? [{ line: ["`recall projects suggest` lists and groups the rest."] }] : []),
  ];
}

export function detailsBlocks(project: Details): Block[] {
  const list = (items: string[]): string | undefined => items.join(", ") || undefined;
  const agents = Object.entries(project.chatsByAgent).map(([agent, count]) => `${agent} ${count}`);

  return [
    { line: [toned("strong", project.id), project.name] },
    {
      fields: [
        ["kind", project.kind],
        ["status", project.listed ? project.status : "unlisted"],
        ["from", project.from],
        ["led to", list(project.successors)],
        ["paths", list(project.paths)],
        ["words", list(project.words)],
        ["active", project.firstDay && `${project.firstDay} to ${project.lastDay}`],
        ["chats", list(agents)],
      ],
    },
    {
      columns: ["chats", "cells", "filed under", "folder"],
      rows: project.places.map((place) => [place.chats, place.cells, place.project, place.cwd]),
    },
  ];
}

export function suggestionBlocks({ file, written, added, hints }: Suggestion): Block[] {
  const count = `${plural(added.length, "project")} to`;

  return [
    {
      columns: ["project", "status", "paths"],
      rows: added.map(({ id, status, paths }) => [id, status, paths.join(", ")]),
      empty: "Nothing to add.",
    },
    ...hints.map(({ id, path }) => ({
      line: [
        toned("warn", "hint:"),
        `${path} seems to be part of ${id}. If so, add it to its paths.`,
      ],
    })),
    ...(added.length > 0 ? [{ line: [written ? "Added" : "Would add", count, file] }] : []),
  ];
}
