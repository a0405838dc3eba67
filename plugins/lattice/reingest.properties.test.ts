import fc from "fast-check";
import { expect, test } from "vitest";
import { testCodebase } from "../../testing/codebase.js";
import { forAll } from "../../testing/properties.js";
import { openTestStore } from "../../testing/store.js";

const classes = (run, more = "") => `
  export class A { ${run}(): B { return new B(); } size = 1; ${more} }
  export class B { run(): A { return new A(); } stop(): void {} size = 2; }
  export interface Options { size: number; ${run}?: () => void }
  export interface Handler { (a: A): void }
  export interface Other { (b: B): void }`;
const making = (
  lines,
) => `import { A, B, type Handler, type Options, type Other } from "./kinds.js";
  ${lines.join("\n")}`;
const MAKE = [
  "export const make = () => new A();",
  "export function typed(): A {\n  return new A();\n}",
  "export function each(visit: (a: A) => void, options?: Options): void {}",
  "export class Base extends A {}",
  "export declare const handler: Handler;",
  "export const box = { first: new A(), second: new B() };",
  "export default A;",
];
const makeWith = (at, line) => making(MAKE.with(at, line));

/** The versions of each file. The first stands at the start, and null is no file. */
const VERSIONS = {
  "kinds.ts": [
    classes("run"),
    classes("walk"),
    classes("run", "stop(): void {}"),
    classes("run", "constructor() {}"),
    classes("run").replace("run(): B", "run(): B[]"),
  ],
  "make.ts": [
    making(MAKE),
    makeWith(0, "export const make = () => new B();"),
    makeWith(0, "export const make = () => [new A()];"),
    makeWith(0, ""),
    makeWith(1, "export function typed(): A[] {\n  return [];\n}"),
    makeWith(2, "export function each(visit: (b: B) => void, options?: B): void {}"),
    makeWith(3, "export class Base extends B {}"),
    makeWith(4, "export declare const handler: Other;"),
    makeWith(5, "export const box = { first: new B(), second: new A() };"),
    makeWith(6, "export default B;"),
  ],
  "late.ts": [
    "export {};",
    'import { B } from "./kinds.js";\nexport const late = () => new B();',
    null,
  ],
  "plain.js": ["A", "B"].map(
    (type) => `/** @returns {import("./kinds.js").${type}} */\nexport const loose = () => null;`,
  ),
  "barrel.ts": [
    'export { make as build } from "./make.js";\nexport { late as tardy } from "./late.js";',
    'export { typed as build } from "./make.js";\nexport * from "./late.js";',
    'export * from "./make.js";',
  ],
};

const USERS = {
  "tsconfig.json": JSON.stringify({ compilerOptions: { module: "nodenext", allowJs: true } }),
  "typed.ts": 'import { loose } from "./plain.js";\nloose().run();',
  "held.ts": `
    import { build, tardy } from "./barrel.js";
    import { box, typed } from "./make.js";
    export const held = build();
    export const slow = tardy();
    export const { first } = box;
    export const next = typed().run();`,
  "far.ts": `
    import { first, held, next, slow } from "./held.js";
    export function far(): void {
      held.run().stop();
      slow.run().size;
      next["stop"]();
    }
    export function apart(): void {
      const { size } = first;
      first.run();
    }`,
  "apart.ts": 'import { first } from "./held.js";\nfirst.run();',
  "heir.ts": `
    import Default, { Base, each, handler } from "./make.js";
    export class Heir extends Base {
      go() { return this.run(); }
    }
    export function visit(size: number): void {
      each((item) => item.run(), { size, run() {} });
      handler(new Default());
    }`,
  "last.ts": `
    import * as all from "./barrel.js";
    import { Heir } from "./heir.js";
    new Heir().go().size;
    all.build().run();
    all.late().stop();`,
};

const edit = fc.oneof(
  ...Object.entries(VERSIONS).map(([file, texts]) => ({
    weight: texts.length,
    arbitrary: fc.constantFrom(...texts).map((text) => [file, text]),
  })),
);
const edits = fc.array(edit, { minLength: 1, maxLength: 2 }).map(Object.fromEntries);

test("after any edits, a re-ingest stores the graph that a first ingest would", () =>
  forAll(
    { steps: fc.noShrink(fc.array(edits, { minLength: 5, maxLength: 5 })) },
    async ({ steps }) => {
      const files = Object.fromEntries(Object.entries(VERSIONS).map(([f, [text]]) => [f, text]));
      const [s, code] = [await openTestStore(), testCodebase({ ...USERS, ...files })];

      async function ingested(codebase) {
        await s.call("lattice.ingest", { dir: code.dir, codebase });
        const { modules } = await s.call("lattice.snapshot", { name: codebase });

        return Object.fromEntries(modules.map((module) => [module.file, module]));
      }

      await ingested("kept");

      for (const [at, step] of steps.entries()) {
        code.write(Object.fromEntries(Object.entries(step).filter(([f, t]) => t !== files[f])));
        Object.assign(files, step);

        expect(await ingested("kept"), `step ${at}`).toEqual(await ingested(`fresh-${at}`));
      }
    },
    2,
  ));
