// The private files beside the store travel inside it, encrypted, so that a restore gives both as
// they were at one moment.
import { statSync } from "node:fs";
import { join } from "node:path";
import { type Context, digestOf, fail, privateNames, STORE_FOLDERS } from "../../sdk/index.js";
import { type Folders, foldersBeside, foldersSchema } from "../backup/backup.js";
import { keep } from "./tables.js";

const VARIABLE = "RECALL_REPLICA_KEY";
const LEAST_LENGTH = 16;
const HEADER = { alg: "PBES2-HS512+A256KW", enc: "A256GCM" };
/** As OWASP recommends for PBKDF2 with SHA-512. */
const ROUNDS = 220_000;
const MAKE_ONE = `Set ${VARIABLE}, as from \`openssl rand -base64 32\`, and keep it apart from the bucket.`;

export function replicaKey(): Uint8Array | undefined {
  // A secret that was read from a file often ends with a line break.
  const key = process.env[VARIABLE]?.trim();

  if (key && key.length < LEAST_LENGTH)
    fail("usage", `${VARIABLE} is shorter than ${LEAST_LENGTH} characters.`, { remedy: MAKE_ONE });

  return key ? Buffer.from(key) : undefined;
}

/** It changes whenever a file does, and reads none. */
export async function stampOf(context: Context): Promise<string> {
  const paths = (await context.extensions(STORE_FOLDERS)).flatMap(({ name }) => {
    const folder = `${context.store.path}-${name}`;

    return privateNames(folder).map((file) => join(folder, `${file}.json`));
  });

  return digestOf(
    paths.map((path) => {
      const { ino, size, ctimeMs } = statSync(path, { throwIfNoEntry: false }) ?? {};

      return [path, ino, size, ctimeMs];
    }),
  );
}

export async function sealFolders(context: Context): Promise<void> {
  const folders = await foldersBeside(context);
  const used = folders.filter(({ files }) => Object.keys(files).length > 0).map(({ name }) => name);
  if (used.length === 0) return keep(context, "folders", undefined);

  const key =
    replicaKey() ??
    fail(
      "usage",
      `The store's ${used.join(" and ")} may reach a replica only encrypted, and there is no key.`,
      {
        remedy: MAKE_ONE,
      },
    );
  const { CompactEncrypt } = await import("jose");
  const sealed = await new CompactEncrypt(Buffer.from(JSON.stringify(folders)))
    .setProtectedHeader(HEADER)
    .setKeyManagementParameters({ p2c: ROUNDS })
    .encrypt(key);

  await keep(context, "folders", sealed);
}

export async function unsealFolders(sealed: string): Promise<Folders> {
  const refuse = (problem: string): never =>
    fail(
      "usage",
      `The replica's channels, plugins and secrets are encrypted, and ${VARIABLE} ${problem}.`,
      {
        remedy: "Set it to the key that the server had.",
      },
    );

  const { compactDecrypt } = await import("jose");
  const { plaintext } = await compactDecrypt(sealed, replicaKey() ?? refuse("is not set"), {
    keyManagementAlgorithms: [HEADER.alg],
    maxPBES2Count: ROUNDS,
  }).catch(() => refuse("does not open them"));

  return foldersSchema.parse(JSON.parse(Buffer.from(plaintext).toString()));
}
