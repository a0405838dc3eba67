import * as z from "zod";
import { closedObject, defineOperation, fail, plural, toned } from "../../sdk/index.js";

const STORE_ALONE =
  "This backup is of the store's file alone. The folders beside the store were left as they are.";

const NOT_WHOLE =
  "It may lack the last writes. Gates stay inconclusive until their checks report again, or until `recall replica accept`.";

const entries = (count: number): string => plural(count, "entry", "entries");

const backup = defineOperation({
  name: "backup",
  summary: "Copy the store, with its channels, plugins and secrets, to a new file",
  description: "The store may be in use. `recall restore` puts a backup back.",
  access: "read",
  permission: "admin",
  local: true,
  input: () =>
    closedObject({
      file: z.string().min(1).optional().describe("Default: a dated file beside the store"),
    }),
  output: () => z.object({ path: z.string(), position: z.int() }),
  run: async ({ file }, context) => (await import("./backup.js")).makeBackup(context, file),
  cli: { arguments: ["file"], examples: ["backup", "backup /backups/recall-monday.sqlite3"] },
  view: ({ path, position }) => [
    { line: [toned("good", "Backed up"), `${entries(position)} to`, path] },
  ],
});

const restore = defineOperation({
  name: "restore",
  summary: "Make a store from a backup or a replica, with its channels, plugins and secrets",
  description: "It installs their plugins and solvers, so it is for your own backups and replicas.",
  access: "write",
  storeAccess: () => "none",
  permission: "admin",
  local: true,
  input: () =>
    closedObject({
      file: z.string().min(1).describe("The backup, or the replica's URL"),
      store: z
        .string()
        .min(1)
        .optional()
        .describe(
          "The store's file, which must not exist (default: where other commands look for it)",
        ),
      at: z.string().optional().describe("For a replica: as it was at this time"),
    }),
  output: () =>
    z.object({
      store: z.string(),
      position: z.int(),
      /** How many files each folder got. Missing if the backup is of the store's file alone. */
      files: z.record(z.string(), z.int()).optional(),
      /** For a replica: false if it may lack the last writes, which shuts gates for now. */
      isWhole: z.boolean().optional(),
      /** Where what a lost store had left at the path now is. */
      setAside: z.string().optional(),
    }),
  async run(
    { file, store = fail("usage", "Name the store's file.", { field: "store" }), at },
    context,
  ) {
    if (/^[a-z\d]{2,}:\/\//i.test(file.trim()))
      return (await import("../replica/restore.js")).restoreReplica({ file, store, at }, context);
    if (at !== undefined)
      fail("usage", "A backup is of one time. --at is for a replica.", { field: "at" });

    const restored = await (await import("./restore.js")).restoreBackup({ file, store });
    if (!restored.files) context.notice(STORE_ALONE);

    return restored;
  },
  cli: {
    arguments: ["file", "store"],
    complete: async (input, store) => ({ ...input, store: input.store ?? store() }),
    examples: [
      "restore /backups/recall-monday.sqlite3 .recall/recall.sqlite3",
      'restore s3://acme-recall/main --at "2 hours ago"',
    ],
  },
  view: ({ store, position, files = {}, setAside, isWhole }) => [
    { line: [toned("good", "Restored"), `${entries(position)} to`, store] },
    {
      fields: [
        ...Object.entries(files)
          .filter(([, count]) => count > 0)
          .map(([folder, count]): [string, string] => [folder, plural(count, "file")]),
        ["set aside", setAside],
      ],
    },
    ...(isWhole === false ? [{ line: [toned("warn", NOT_WHOLE)] }] : []),
  ],
});

export const backupOperations = [backup, restore] as const;
