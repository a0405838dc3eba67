// The limits of the sandbox.
import { cellIds, KIB, MIB, sized, withJson } from "./inputs.js";

const spec = (source) => ({ name: "trial", operation: "custom", source });

async function addBundle(place) {
  const [nodeId] = await cellIds(place, 1);
  const edge = { kind: "bundle", name: "release", title: "Release", members: [{ nodeId }] };

  await place.call("sandbox.allow");
  await place.call("hyperedge.add", { edge });
}

/** A limit on a run of the program that `sourceOf` writes for a size. */
const running = (sourceOf) => ({
  async prepare(place, size) {
    await addBundle(place);
    await place.call("program.add", { edge: "release", spec: spec(sourceOf(size)) });
  },
  attempt: (place) => place.recall(["program", "run", "trial", "--derive"]),
});

/** A program's clock stands still, so it is given a count of steps that takes about that long. */
function busyFor(milliseconds) {
  const loop = "let x = 1; for (let i = 0; i < steps; i++) x = Math.sin(x + i); return x;";
  const [spin, sample] = [new Function("steps", loop), 5e6];
  const start = performance.now();
  spin(sample);
  const steps = Math.round((sample * milliseconds) / (performance.now() - start));

  return `export default () => ({ output: { x: ((steps) => { ${loop} })(${steps}) } });`;
}

export const PROGRAMS = [
  {
    name: "A program's source, bytes",
    key: "programSourceBytes",
    figure: 256 * KIB,
    says: /256 KiB/,
    cheap: true,
    prepare: addBundle,
    attempt: withJson("program add release", (size) =>
      spec(sized(size, (text) => `export default () => ({ output: {} }); // ${text}`)),
    ),
  },
  {
    name: "A run, milliseconds",
    key: "runTimeoutMs",
    figure: 1000,
    sizes: [600, 2000],
    says: /1 s|1,?000 ms/,
    ...running(busyFor),
  },
  {
    name: "A run, megabytes",
    key: "runMemoryMb",
    figure: 64,
    // An isolate notices at its next collection, so it can pass the limit by a little.
    sizes: [62, 80],
    says: /64 MB/,
    ...running(
      (size) => `export default () => {
        const held = Array.from({ length: ${size} }, () => new Array(2 ** 17).fill(0.5));
        return { output: { held: held.length } };
      };`,
    ),
  },
  {
    name: "A run's output, bytes",
    key: "runOutputBytes",
    figure: MIB,
    says: /1 MiB/,
    cheap: true,
    ...running((size) => {
      const length = size - JSON.stringify({ output: { text: "" } }).length;

      return `export default () => ({ output: { text: "a b ".repeat(${size}).slice(0, ${length}) } });`;
    }),
  },
  {
    name: "A sandboxed plugin, bytes",
    figure: 256 * KIB,
    says: /256 KiB/,
    cheap: true,
    prepare: (place) => place.call("sandbox.allow"),
    attempt(place, size) {
      const manifest = { name: "large", version: "1.0.0", apiVersion: 1, tier: "sandboxed" };
      const source = sized(
        size,
        (text) => `export default { hooks: { all: { phase: "validate", run() {} } } }; // ${text}`,
      );

      place.file("large/recall-plugin.json", {
        ...manifest,
        main: "index.js",
        permissions: ["validate"],
      });
      place.file("large/index.js", source);

      return place.recall(["plugin", "add", "./large"]);
    },
  },
];
