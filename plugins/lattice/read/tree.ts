import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { digestOf, fail, formatBytes, messageOf } from "../../sdk/index.js";
import type { Gap } from "../model.js";
import { SETTINGS_FILE, type Settings, settingsSchema } from "../settings.js";
import { readConfigFile } from "./config-file.js";
import { foldersDownTo, pathRules, slashed } from "./files.js";
import type { Language } from "./language.js";
import { languageOf } from "./languages.js";
import { installedPackages } from "./packages.js";

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_FILES = 20_000;
const MINIFIED_LINE_LENGTH = 2000;

/** Raise it when the same text would be read into another module, so that it is read again. */
const READER_VERSION = 2;

export interface SourceFile {
  file: string;
  language: Language;
  text: string;
  digest: string;
}

/** The source files of a folder at one moment. */
export interface Tree {
  root: string;
  files: Map<string, SourceFile>;
  gaps: Gap[];
}

/** `name` is what an error calls the file. */
export function readSettings(root: string, name?: string): Settings {
  const [path, schema] = [join(root, SETTINGS_FILE), settingsSchema()];

  return existsSync(path) ? readConfigFile(path, schema, name) : schema.parse({});
}

function readText(path: string): string | undefined {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) return undefined;

    return new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (error) {
    return fail("file_unreadable", `${path} cannot be read (${messageOf(error)}).`);
  }
}

function flawOf(text: string): string | undefined {
  if (text.includes("\0")) return "it is not UTF-8 text";

  return text.length / text.split("\n").length > MINIFIED_LINE_LENGTH
    ? "it looks minified"
    : undefined;
}

/** All that decides what a name resolves to, besides the source. */
function fingerprintOf(language: Language, root: string, files: string[]): string {
  const { command, packaged, remedy, timeoutMs, ...rules } = language;
  const isProjectFile = pathRules(language.projectFiles ?? []);

  const above = foldersDownTo(root)
    .slice(0, -1)
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => isProjectFile.ignores(name))
        .map((name) => slashed(root, join(folder, name))),
    );
  const projectFiles = [...above, ...files.filter((file) => isProjectFile.ignores(file))];

  return digestOf([
    READER_VERSION,
    JSON.stringify(rules, (_, value) => (value instanceof RegExp ? value.source : value)),
    projectFiles.map((file) => [file, readText(join(root, file))]),
    [...new Set(projectFiles.map((file) => dirname(join(root, file))))].map(installedPackages),
  ]);
}

export function readTree(root: string, languages: Language[], listed: string[]): Tree {
  const tree: Tree = { root, files: new Map(), gaps: [] };

  if (listed.filter((file) => languageOf(languages, file)).length > MAX_FILES) {
    fail("limit_exceeded", `A codebase is limited to ${MAX_FILES.toLocaleString("en")} files.`, {
      remedy: `Name a subfolder, or list what to leave out under \`exclude\` in ${SETTINGS_FILE}.`,
    });
  }

  for (const language of languages) {
    const own = listed.filter((file) => languageOf(languages, file) === language);
    const fingerprint = own.length > 0 && fingerprintOf(language, root, listed);

    for (const file of own) {
      const text = readText(join(root, file));
      const reason =
        text === undefined ? `it is over ${formatBytes(MAX_FILE_BYTES)}` : flawOf(text);

      if (reason) tree.gaps.push({ file, reason });
      else if (text !== undefined) {
        tree.files.set(file, { file, language, text, digest: digestOf([fingerprint, text]) });
      }
    }
  }

  return tree;
}
