import { expect, test } from "vitest";
import { testCodebase } from "../../../testing/codebase.js";
import { openTestStore } from "../../../testing/store.js";

test("an ingest reads the files again once an installed package has changed", async () => {
  const installed = (version, type) => ({
    "node_modules/@x/box/package.json": JSON.stringify({ name: "@x/box", version }),
    "node_modules/@x/box/index.d.ts": `export declare function box<T>(value: T): ${type};\n`,
  });
  const code = testCodebase({
    "package.json": "{}",
    "cart.ts": "export class Cart {\n  total() {}\n}\n",
    "use.ts":
      'import { box } from "@x/box";\nimport { Cart } from "./cart.js";\n' +
      "export function use(cart: Cart) {\n  box(cart).total();\n}\n",
    ...installed("1.0.0", "any"),
  });
  const s = await openTestStore();
  const ingest = () => s.call("lattice.ingest", { dir: code.dir });
  const { links } = await ingest();

  expect((await ingest()).read).toBe(0);

  code.write(installed("2.0.0", "T"));

  expect(await ingest()).toMatchObject({ read: 2, links: links + 1 });
});
