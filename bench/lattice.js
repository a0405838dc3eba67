// Lattice on the TypeScript sources of rxjs: its import cycles against madge's, a re-ingest against
// the first ingest, and `impact` in a running server. Run `npm ci --prefix bench/peers` first.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, posix } from "node:path";
import { createInterface } from "node:readline";
import { openRecall } from "recall-graph";
import { CLI, inScratchFolder, measuredCli, percentile, range, report, timed } from "./timing.js";

const FIRST_INGESTS = 3;
const EDITED_FILES = 11;
const IMPACT_TARGETS = 100;

const peers = createRequire(new URL("peers/", import.meta.url));
const median = (values) => percentile(values, 0.5);

function evenly(items, count) {
  return Array.from({ length: count }, (_, n) => items[Math.floor((n * items.length) / count)]);
}

async function modulesIn(db) {
  const recall = await openRecall({ db, project: "rxjs" });
  const { modules } = await recall.dispatch("lattice.snapshot", { name: "rxjs" });
  const { cycles } = await recall.call("lattice.diagnose", {});
  await recall.close();

  return { modules: modules.toSorted((a, b) => a.file.localeCompare(b.file)), cycles };
}

/** madge lists cycles, not tangles, and not every cycle. So its own graph says what is tangled. */
function tanglesIn(graph) {
  const reached = (file) => {
    const found = new Set(graph[file]);
    for (const next of found) for (const other of graph[next] ?? []) found.add(other);

    return found;
  };
  const reach = new Map(Object.keys(graph).map((file) => [file, reached(file)]));
  const tangles = [...reach].map(([file, others]) =>
    [...others].filter((other) => reach.get(other)?.has(file)).sort(),
  );

  return [...new Set(tangles.map((files) => files.join(" ")))].filter(Boolean).sort();
}

async function compareWithMadge(root, db) {
  const { modules, cycles } = await modulesIn(db);
  const detectiveOptions = { ts: { skipTypeImports: true } };
  const madge = await peers("madge")(root, { fileExtensions: ["ts", "js"], detectiveOptions });

  const theirs = Object.entries(madge.obj()).flatMap(([file, all]) =>
    all.map((to) => `${file} ${to}`),
  );
  const ours = modules.flatMap(({ file, imports }) =>
    imports.filter(({ timing }) => timing !== "type").map(({ to }) => `${file} ${to}`),
  );
  const cut = cycles.flatMap((cycle) => cycle.cut.imports.map(({ from, to }) => `${from} ${to}`));
  const isCut = (cycle) =>
    cycle.some((file, at) => cut.includes(`${file} ${cycle[(at + 1) % cycle.length]}`));

  assert.deepEqual(ours.sort(), theirs.sort());
  assert.deepEqual(cycles.map(({ files }) => files.join(" ")).sort(), tanglesIn(madge.obj()));
  assert.ok(madge.circular().every(isCut));

  console.log(
    `The same ${ours.length} imports and ${cycles.length} tangles as madge. ` +
      `Cutting ${cut.length} imports ends all ${madge.circular().length} cycles that it lists.`,
  );

  return modules;
}

async function timeImpact(db, targets, first) {
  const admin = await openRecall({ db });
  const { token } = await admin.call("token.create", { actor: "bench", role: "reader" });
  await admin.close();

  const child = spawn(process.execPath, [CLI, "serve", "--db", db, "--port", "0"]);

  try {
    const [line] = await once(createInterface(child.stderr), "line");
    const client = await openRecall({ server: JSON.parse(line).url, token, project: "rxjs" });
    const ask = (target) => client.call("lattice.impact", { target });
    const cold = await timed(() => ask(targets[0]));
    const [times, widest] = [[], []];

    for (const target of targets) times.push(await timed(() => ask(target)));
    for (let n = 0; n < 11; n += 1) widest.push(await timed(() => ask("internal/types.ts")));

    const { total } = await ask("internal/types.ts");
    await client.close();

    report("impact over HTTP, median / first ingest", { a: median(times), b: first }, 0.01);
    report("  95th percentile", { a: percentile(times, 0.95), b: first }, 0.01);
    report(`  types.ts, which affects ${total}`, { a: median(widest), b: first }, 0.01);
    report("  the first call, which loads the graph", { a: cold, b: first });
  } finally {
    child.kill();
    await once(child, "close");
  }
}

await inScratchFolder(async (folder) => {
  const [rxjs, root] = [dirname(peers.resolve("rxjs/package.json")), join(folder, "src")];
  for (const name of ["src", "tsconfig.json"])
    cpSync(join(rxjs, name), join(folder, name), { recursive: true });

  function ingest(db) {
    const args = ["lattice", "ingest", root, "--codebase", "rxjs", "--project", "rxjs", "--db", db];
    const { json, seconds } = measuredCli(args, { env: { HOME: folder, USERPROFILE: folder } });

    return { ...json, ms: seconds * 1000 };
  }

  const stores = Array.from({ length: FIRST_INGESTS + 1 }, (_, n) => join(folder, `${n}.sqlite3`));
  const [db, fresh] = [stores[0], stores.pop()];
  const firsts = stores.map(ingest);
  const first = median(firsts.map(({ ms }) => ms));
  const { modules: files, symbols, links } = firsts[0];
  console.log(
    `rxjs: ${files} modules, ${symbols} symbols, ${links} links. An ingest is a whole process.`,
  );

  const modules = await compareWithMadge(root, db);
  const sources = modules.map(({ file }) => file).filter((file) => file.startsWith("internal/"));

  const edits = evenly(sources, EDITED_FILES).map((file, n) => {
    const noop = posix.relative(posix.dirname(file), "internal/util/noop");
    const added = `export function added${n}() {\n  return idle${n}();\n}\n`;
    appendFileSync(join(root, file), `import { noop as idle${n} } from './${noop}';\n${added}`);

    return ingest(db);
  });
  assert.ok(edits.every(({ changed }) => changed === 1));

  const times = edits.map(({ ms }) => ms);
  report(
    "re-ingest, a function added to one file, median / first",
    { a: median(times), b: first },
    0.2,
  );
  report("  the slowest", { a: Math.max(...times), b: first }, 0.2);

  const core = join(root, "internal", "Subscriber.ts");
  writeFileSync(
    core,
    readFileSync(core, "utf8").replace(/\bcomplete\(\): void/g, "finish(): void"),
  );

  // Each re-ingest takes turns with a first ingest of the same files.
  const pairs = range(0, FIRST_INGESTS).map((n) => {
    const copy = join(folder, `copy-${n}.sqlite3`);
    cpSync(db, copy);

    return [ingest(copy), ingest(n === 0 ? fresh : join(folder, `fresh-${n}.sqlite3`))];
  });
  const [a, b] = [0, 1].map((side) => median(pairs.map((pair) => pair[side].ms)));
  report(`  a core method renamed, ${ingest(db).read} files read`, { a, b }, 0.25);

  assert.deepEqual((await modulesIn(db)).modules, (await modulesIn(fresh)).modules);
  console.log("After these edits, the graph equals that of a first ingest.");

  const keys = modules.flatMap(({ file, symbols: all }) =>
    all.map(({ name }) => `${file}#${name}`),
  );
  const kept = keys.filter((key) => !/^internal\/Subscriber\.ts#.*\.complete$/.test(key));
  await timeImpact(db, evenly(kept, IMPACT_TARGETS), first);
});
