import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../../../testing/cli.js";
import { temporaryFolder } from "../../../testing/store.js";
import { writeAtomically } from "./atomic-write.js";
import { readPrivateFile, writePrivateFile } from "./private-file.js";

describe.skipIf(process.platform === "win32")("an atomic write", () => {
  test("keeps the mode, even of a read-only file", () => {
    const path = join(temporaryFolder(), "settings");
    writeFileSync(path, "old", { mode: 0o400 });
    writeAtomically(path, "new");

    expect([readFileSync(path, "utf8"), statSync(path).mode & 0o777]).toEqual(["new", 0o400]);
  });

  test("of a private file follows no link", () => {
    const [folder, elsewhere] = [temporaryFolder(), join(temporaryFolder(), "notes")];
    writeFileSync(elsewhere, "mine");
    for (const name of ["channel", ".gitignore"]) symlinkSync(elsewhere, join(folder, name));

    writePrivateFile(join(folder, "channel"), "url");

    expect(readFileSync(elsewhere, "utf8")).toBe("mine");
    expect(readPrivateFile(join(folder, "channel"))).toEqual({ value: "url" });
  });

  test("that finds room for only a part fails, and leaves the old file alone", () => {
    const cwd = temporaryFolder();
    writeFileSync(join(cwd, "settings"), "old");

    const source =
      "import(process.argv[1]).then((sdk) => sdk.writeAtomically('settings', 'x'.repeat(5000)))";
    const node = [process.execPath, "-e", source, join(ROOT, "dist", "plugin.js")];
    const { stderr } = spawnSync("sh", ["-c", 'ulimit -f 1; exec "$@"', "sh", ...node], { cwd });

    expect(String(stderr)).toContain("EFBIG");
    expect(readdirSync(cwd)).toEqual(["settings"]);
    expect(readFileSync(join(cwd, "settings"), "utf8")).toBe("old");
  });
});
