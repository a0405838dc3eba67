import * as z from "zod";
import { manifestSchema } from "../../schemas/manifest.js";
import { closedObject } from "../../schemas/parse.js";
import type { Bundle, ProgramResult } from "../../schemas/program.js";
import type { Proposal } from "../../schemas/proposal.js";
import type { WriteType } from "../../schemas/write.js";

/** What a sandboxed plugin can ask for, and what each lets it do. */
export const PLUGIN_PERMISSIONS = {
  validate: "warn of, hold or refuse writes, seeing their kind, project, author and numbers",
  "read-text": "see titles, bodies, tags, sources and metadata",
  "read-linked": "see the cells that a write refers to",
  mutate: "change a new cell's text, tags and importance",
  programs: "provide program operations, which see the bundles that they are set on",
} as const;

export type PluginPermission = keyof typeof PLUGIN_PERMISSIONS;

export const MANIFEST_FILE = "recall-plugin.json";

/** The file that tells an operator what a plugin is, before any of its code runs. */
export function pluginManifestSchema() {
  return closedObject({
    $schema: z.string().optional(),
    ...manifestSchema.shape,
    tier: z.enum(["sandboxed", "trusted"]).default("sandboxed"),
    /** The module whose default export is the plugin. */
    main: z.string().min(1),
    permissions: z
      .array(z.enum(["validate", "read-text", "read-linked", "mutate", "programs"]))
      .default([]),
  });
}

export type PluginManifest = z.output<ReturnType<typeof pluginManifestSchema>>;

export interface LinkedCell {
  id: string;
  /** The evidence list that names it, or its role in a hyperedge. */
  relation: string;
  kind: string;
  actor: string;
  status: string;
  effective: number;
  broken: boolean;
  verification: string;
  /** The checks that stand verified on it. */
  verifiedBy: string[];
  /** With `read-text`. */
  title?: string;
}

/** What a sandboxed hook is given. A field that it was not granted is missing. */
export interface SandboxedHookInput<Config = unknown> {
  type: WriteType;
  actor: string;
  role: string;
  config: Config;
  /** For a cell. */
  proposal?: Pick<Proposal, "intent" | "confidence" | "importance" | "policy"> &
    Partial<Pick<Proposal, "content" | "tags">> & {
      scope: Proposal["scope"];
      provenance: Proposal["provenance"];
      evidence: Partial<Proposal["evidence"]>;
    };
  /** For a hyperedge. */
  edge?: {
    kind: string;
    members: { nodeId: string; role: string }[];
    title?: string;
    metadata?: unknown;
  };
  /** With `read-linked`. */
  linked?: LinkedCell[];
}

export interface SandboxedDecision {
  decision: "allow" | "warn" | "hold" | "deny";
  message?: string;
  remedy?: string;
  field?: string;
}

export type CellPatch = Partial<Pick<Proposal, "content" | "tags" | "importance">>;

/** The default export of a sandboxed plugin. Its functions are synchronous, and have no I/O. */
export interface SandboxedPlugin<Config = unknown> {
  hooks?: Record<
    string,
    | {
        phase: "validate";
        types?: WriteType[];
        run(input: SandboxedHookInput<Config>): SandboxedDecision | undefined;
      }
    | { phase: "mutate"; run(input: SandboxedHookInput<Config>): CellPatch | undefined }
  >;
  /** A program names one as `plugin/operation`. */
  operations?: Record<
    string,
    {
      paramsSchema?: Record<string, unknown>;
      run(
        bundle: Bundle,
        params: Record<string, unknown>,
        state: unknown,
        now: number,
      ): ProgramResult<object>;
    }
  >;
}

/** Gives a sandboxed plugin its types. It is all that such a plugin can import when it runs. */
export function defineSandboxedPlugin<Config = unknown>(
  plugin: SandboxedPlugin<Config>,
): SandboxedPlugin<Config> {
  return plugin;
}
