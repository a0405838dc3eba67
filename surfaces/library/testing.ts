// The test kit for plugin authors.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openRecall, type Recall, type RecallOptions } from "./recall.js";

export interface PluginTest {
  /** A real store in a temporary folder, with the plugin added as an operator would add it. */
  recall: Recall;
  /** Closes the store and removes the folder. */
  close(): Promise<void>;
}

export async function testPlugin(
  folder: string | URL,
  { config, ...options }: { config?: unknown } & Omit<RecallOptions, "db" | "plugins"> = {},
): Promise<PluginTest> {
  const scratch = mkdtempSync(join(tmpdir(), "recall-plugin-test-"));
  const remove = (): void => rmSync(scratch, { recursive: true, force: true });
  const db = join(scratch, "store.sqlite3");
  const source = folder instanceof URL ? fileURLToPath(folder) : folder;

  try {
    const operator = await openRecall({ db });

    // The code under test is its author's own, and the consent ends with the store.
    await operator
      .call("sandbox.allow", {})
      .then(() => operator.call("plugin.add", { source, config, trusted: true }))
      .finally(() => operator.close());

    // A trusted plugin is loaded when a store is opened.
    const recall = await openRecall({ actor: "tester", ...options, db });

    return { recall, close: () => recall.close().finally(remove) };
  } catch (error) {
    remove();
    throw error;
  }
}
