// Generates reference.md, and fails if the page is stale.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CASES } from "../bench/limits/cases.js";
import { OPTIONAL } from "../plugins/admin/installer/built-in.js";
import { ERRORS, formatBytes, LIMITS } from "../schemas/index.js";
import { solvers } from "../solver-bridge/built-in/index.js";
import { contractInWords } from "../solver-bridge/shapes.js";
import { routeOf } from "../surfaces/http/protocol.js";
import { defaultPlugins } from "../surfaces/library/default-plugins.js";
import { ROOT } from "../testing/cli.js";
import { offered } from "../testing/offered.js";

const code = (text) => `\`${text}\``;
const listOf = (names) => names.map(code).join(", ");

/** Aligned as the formatter would leave it. */
function tableOf(head, rows) {
  const widths = head.map((_, at) => Math.max(...[head, ...rows].map((row) => row[at].length)));
  const line = (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`;

  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

function rowOf({ name, command }, { tools, routes }) {
  const operation = name.replaceAll(" ", ".");
  const tool = tools.find((each) => each.operation.name === operation);
  const route = routeOf(operation);
  const operands = command.registeredArguments.map((argument) => {
    const word = argument.name().toUpperCase() + (argument.variadic ? "…" : "");

    return argument.required ? word : `[${word}]`;
  });

  return [
    code([name, ...operands].join(" ")),
    command.summary(),
    tool ? `${code(tool.name)} (${tool.set})` : "",
    routes.all.includes(`POST ${route}`) ? code(route) : "",
  ];
}

function commandsSection(surfaces) {
  const { commands, operations, routes } = surfaces;
  const rows = commands
    .filter(({ command }) => command.summary())
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((command) => rowOf(command, surfaces));
  const steps = operations
    .filter(({ internal }) => internal)
    .map(({ name }) => routeOf(name))
    .filter((route) => routes.all.includes(`POST ${route}`));

  return `## Commands

Each with the [MCP tool](agent-memory.md#mcp), its set in brackets, and the [route](team.md#http) that do the same.
\`recall help COMMAND\` has the flags and examples.

${tableOf(["Command", "Does", "Tool", "Route"], rows)}

The server's other routes: ${listOf(routes.fixed)}.

Recall's own clients and workers also use ${listOf(steps.sort())}.`;
}

function pluginsSection() {
  const rows = defaultPlugins().map(({ name, parts = [] }) => [
    code(name),
    listOf(parts.map((part) => part.name)),
    OPTIONAL.includes(name) ? "Yes" : "",
  ]);

  return `## Built-in plugins

A part goes on and off with its plugin, and MCP tool sets keep the parts' names. Some plugins can be
[turned off](gate-a-release.md#a-store-for-ci-alone).

${tableOf(["Plugin", "Parts", "Can be off"], rows)}`;
}

function contractOf(solver) {
  const contract = solver.contract(solver.input().parse(solver.example));
  const others = solver.contracts.filter((kind) => kind !== contract.kind);

  return [contractInWords(contract), ...others].join("; or ");
}

function solversSection() {
  const families = [...new Set(solvers.map(({ family }) => family))].map((family) => {
    const rows = solvers
      .filter((solver) => solver.family === family)
      .map((solver) => [
        code(solver.name),
        solver.summary,
        contractOf(solver),
        solver.verifiedBy,
        solver.limit,
        solver.plot ? "Yes" : "",
      ]);
    const head = ["Solver", "Does", "Contract", "Verified by", "At most", "Plot"];

    return `### ${family[0].toUpperCase()}${family.slice(1)}\n\n${tableOf(head, rows)}`;
  });

  return `## Solvers

A [contract](solvers.md#claims) may depend on the problem: each bound here is that of the solver's example.

${families.join("\n\n")}`;
}

/** From the cases that try each limit, which are named as "A cell, bytes". */
function limitsSection() {
  const limits = new Map();

  for (const { name, key, figure } of CASES) {
    const [subject, unit = "levels"] = name.split(", ");
    const size = LIMITS[key] ?? figure;
    const amount = unit === "bytes" ? formatBytes(size) : `${size.toLocaleString("en")} ${unit}`;

    limits.set(subject, [...(limits.get(subject) ?? []), amount]);
  }

  const rows = Array.from(limits, ([subject, amounts]) => [
    /^[a-z]/.test(subject) ? `The solver ${code(subject)}` : subject,
    amounts.join("; "),
  ]);

  return `## Limits

Each is [tried at its figure and just above](reliability.md#limits). Any other input file may be ${formatBytes(LIMITS.inputFileBytes)},
but an archive or another product's export may be any size.

${tableOf(["What", "At most"], rows)}`;
}

function errorsSection() {
  const rows = Object.entries(ERRORS).map(([name, { exit, remedy }]) => [
    code(name),
    String(exit),
    remedy,
  ]);

  return `## Errors

An error goes to stderr as \`{"error": {code, message, field?, remedy, retryable}}\`. A refused cell is a result instead,
with the same fields in \`issues\`. Codes are stable.

${tableOf(["Code", "Exit", "Remedy"], rows)}`;
}

function schemasSection() {
  const files = readdirSync(join(ROOT, "dist", "schemas")).sort();

  return `## Schemas

A server's \`/openapi.json\` has every operation's. The input formats' JSON Schemas are in the package, under
\`recall-graph/schemas/\`: ${listOf(files)}.`;
}

test("the reference is what the code offers", async () => {
  const sections = [
    "# Reference",
    "<!-- Generated by `npm test -- pinned reference -u`. -->",
    commandsSection(await offered()),
    pluginsSection(),
    solversSection(),
    limitsSection(),
    errorsSection(),
    schemasSection(),
  ];

  await expect(
    `${sections.join("\n\n")}\n`,
    "The page is stale: run this test with -u",
  ).toMatchFileSnapshot("reference.md");
});
