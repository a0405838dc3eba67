// Runs the benchmarks one after another, on stores that are built once.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Argument, program } from "commander";
import { chart } from "./chart.js";
import { inScratchFolder } from "./timing.js";

const HEADLINE = ["mcp", "batch", "scale", "hub", "queue"];
const OTHERS = [
  ...["core", "piles", "hooks", "client", "plugin-hook", "alerts", "reports", "server"],
  ...[
    "archive",
    "gated-import",
    "history",
    "year",
    "upkeep",
    "chats",
    "lattice",
    "meaning",
    "limits",
    "solvers",
    "canary",
    "annealer",
    "replica",
    "dashboard",
  ],
];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

program
  .name("npm run bench --")
  .addArgument(
    new Argument("[benchmarks...]", "Which to run")
      .choices([...HEADLINE, ...OTHERS])
      .default(HEADLINE, HEADLINE.join(" ")),
  )
  .option("--all", "Run every benchmark")
  .option("--million", "Add a store of a million cells to `scale` and `meaning`")
  .option("--chart <file>", "Draw the headline ratios as an SVG")
  .parse();

const options = program.opts();
const chosen = options.all ? [...HEADLINE, ...OTHERS] : program.processedArgs[0];

function run(command, args, more) {
  const { status } = spawnSync(command, args, { stdio: "inherit", ...more });
  if (status !== 0) throw new Error(`${args.join(" ")} failed.`);
}

if (!existsSync(here("peers/node_modules/.package-lock.json")))
  run("npm ci", [], { cwd: here("peers"), shell: true });

await inScratchFolder((folder) => {
  const results = join(folder, "results.jsonl");
  const env = { BENCH_STORES: join(folder, "stores"), ...process.env, BENCH_RESULTS: results };
  writeFileSync(results, "");

  for (const name of chosen) {
    const args = ["scale", "meaning"].includes(name) && options.million ? ["--million"] : [];

    console.log(`\n# ${name}`);
    run(process.execPath, [here(`${name}.js`), ...args], { env });
  }

  const lines = readFileSync(results, "utf8").match(/.+/g) ?? [];
  if (options.chart) writeFileSync(options.chart, chart(lines.map((line) => JSON.parse(line))));
});
