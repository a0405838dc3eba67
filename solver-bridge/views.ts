import { type Block, clip, isObject, issueBlocks, shortId, toned } from "../plugins/sdk/index.js";
import { contractInWords, type Details, type Listing, type RunResult } from "./shapes.js";

const RESULT_LENGTH = 10_000;

export function listBlocks(solvers: Listing[]): Block[] {
  const families = new Set(solvers.map(({ family }) => family));

  const rows = [...families].flatMap((family) =>
    solvers
      .filter((solver) => solver.family === family)
      .map(({ name, contracts, summary }, index) => [
        index === 0 ? family : "",
        name,
        contracts.join(", "),
        summary,
      ]),
  );

  return [{ columns: ["family", "solver", "contract", "summary"], rows }];
}

/** An object's fields at a glance. The JSON form has the whole schema. */
function schemaBlock(title: string, schema: Details["input"]): Block {
  const { properties, required } = schema;
  if (!isObject(properties)) return { text: `${title}: ${JSON.stringify(schema)}` };

  const rows = Object.entries(properties).map(([name, property]) => {
    const {
      default: fallback,
      description = "",
      enum: choices,
    } = isObject(property) ? property : {};
    const needed = Array.isArray(required) && required.includes(name);
    const meaning = Array.isArray(choices) && !description ? choices.join(", ") : description;

    return [name, needed ? "required" : (JSON.stringify(fallback) ?? ""), String(meaning)];
  });

  return { columns: [title, "default", "meaning"], rows };
}

export function showBlocks(solver: Details): Block[] {
  const { name, version, summary, contracts, csv, limit, verifiedBy, example, input, output } =
    solver;

  return [
    { line: [toned("strong", name), version, summary] },
    {
      fields: [
        ["contract", contracts.join(", ")],
        ["verified by", verifiedBy],
        ["at most", limit],
        ["csv", csv && `${[csv.field, csv.last ?? []].flat().join(", then ")} (${csv.shape})`],
        ["plot", solver.plots ? "yes" : undefined],
        ["example", JSON.stringify(example)],
      ],
    },
    schemaBlock("input", input),
    schemaBlock("output", output),
  ];
}

function resultBlocks({ result }: RunResult): Block[] {
  if (result === null) return [];

  const json = JSON.stringify(result);
  const rest = json.length > RESULT_LENGTH ? "\n(Cut. The JSON form has the whole result.)" : "";

  return [{ text: clip(json, RESULT_LENGTH) + rest }];
}

export function runBlocks(run: RunResult): Block[] {
  const { status, solver, verified, verification, cost, cached, node, refutation, reviewId } = run;
  const solved = status === "solved";

  return [
    {
      line: [
        toned(solved && verified ? "good" : "bad", status.replace("_", " ")),
        toned("strong", solver.name),
        cached ? "(answered from the graph)" : undefined,
      ],
    },
    {
      fields: [
        ["contract", solved ? contractInWords(run.contract) : undefined],
        ["verified", verified ? verification.detail : undefined],
        ["cost", `${cost.solveMs} ms to solve, ${cost.verifyMs} ms to verify`],
        ["claim", node && `${node.handle} eff:${node.effectiveConfidence}`],
        ["plot", run.plot?.startsWith("<svg") ? undefined : run.plot],
        ["refutation", refutation?.handle],
        ["held for review", reviewId && shortId(reviewId)],
      ],
    },
    ...resultBlocks(run),
    ...issueBlocks("error", run.issues),
  ];
}
