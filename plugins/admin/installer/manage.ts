import { existsSync } from "node:fs";
import {
  type Context,
  didYouMean,
  fail,
  type HealthCheck,
  messageOf,
  PLUGIN_PERMISSIONS,
  type Plugin,
  type PluginSettings,
  RecallError,
  SANDBOX,
  schemaProblem,
} from "../../sdk/index.js";
import { OPTIONAL, switchBuiltIn, turnedOff } from "./built-in.js";
import { standingOf } from "./hosting.js";
import { readCode, readManifest, refusalIn, refuse } from "./inspect.js";
import {
  type Installation,
  type Listing,
  listings,
  readInstallation,
  removeFile,
  save,
} from "./registry.js";
import type { PluginReport } from "./report.js";
import { importPlugin, loadTrusted } from "./trusted.js";

export type TryOut = (plugins: Plugin[], settings: Record<string, PluginSettings>) => Promise<void>;

type Settings = Installation["settings"];

const EVERYTHING = { everything: "run in this process, and do all that you can" };

function reportOf({ manifest, entry, enabled, settings, code }: Installation): PluginReport {
  const { name, version, description, tier } = manifest;
  const asked = manifest.permissions.map((permission) => [
    permission,
    PLUGIN_PERMISSIONS[permission],
  ]);
  // A configuration may hold a token.
  const { config: _config, ...shown } = settings;

  return {
    ...{ name, version, description, tier, enabled, entry, settings: shown },
    permissions: tier === "trusted" ? EVERYTHING : Object.fromEntries(asked),
    sha256: code?.sha256,
    hooks: code && Object.keys(code.hooks),
    operations: code && Object.keys(code.operations).map((operation) => `${name}/${operation}`),
  };
}

function allListings(context: Context): Listing[] {
  return context.read(({ sql }) => listings(sql));
}

function findListing(context: Context, name: string): Listing {
  const all = allListings(context);
  const found = all.find((listing) => listing.name === name);
  if (found) return found;

  const builtIn = context.plugins.some((plugin) => plugin.name === name);
  const hint = builtIn
    ? ` That one is built in. Of those, ${OPTIONAL.join(", ")} can be disabled and enabled.`
    : didYouMean(
        name,
        all.map((listing) => listing.name),
      );

  return fail("not_found", `No plugin of that name was added.${hint}`, {
    field: "name",
    remedy: "See `recall plugin list`.",
  });
}

function findInstallation(context: Context, name: string): Installation {
  const installation = readInstallation(
    context.store.path,
    name,
    findListing(context, name).digest,
  );

  return "problem" in installation
    ? refuse(name, `is broken: ${installation.problem}`)
    : installation;
}

function demandRequirements(
  context: Context,
  { manifest: { name, requires = [] } }: Installation,
): void {
  const enabled = allListings(context).filter((listing) => listing.enabled);
  const missing = requires.find(
    (needed) => ![...context.plugins, ...enabled].some((other) => other.name === needed),
  );

  if (missing)
    refuse(
      name,
      `requires \`${missing}\`, which is not enabled`,
      `Add or enable ${missing} first.`,
    );
}

/** Everything that could stop a store from opening with the plugin is found out here. */
async function check(context: Context, installation: Installation, tryOut: TryOut): Promise<void> {
  const { manifest, settings } = installation;
  const { name, configSchema } = manifest;
  demandRequirements(context, installation);

  const problem =
    configSchema && (await schemaProblem(configSchema, settings.config ?? {}, "config"));
  if (problem)
    refuse(name, `is misconfigured: ${problem}`, "Pass its configuration with --json FILE.");
  if (installation.code) return;

  try {
    const others = loadTrusted(context.store.path, name);

    await tryOut([...others.plugins, importPlugin(installation)], {
      ...others.settings,
      [name]: settings,
    });
  } catch (error) {
    const cause = messageOf(error).split("\n")[0]?.replace(/\.$/, "");

    refuse(
      name,
      error instanceof RecallError ? `cannot be used. ${cause}` : `did not load: ${cause}`,
    );
  }
}

async function store(
  context: Context,
  change: string,
  installation: Installation,
): Promise<PluginReport> {
  const report = reportOf(installation);
  const { name: plugin, version, tier, sha256, settings } = report;

  await context.transaction(({ sql, notePolicy }) => {
    notePolicy(change, { plugin, version, tier, sha256, ...settings });
    save(context, sql, installation);
  });

  return report;
}

function isOptional(context: Context, name: string): boolean {
  return OPTIONAL.includes(name) && !allListings(context).some((listing) => listing.name === name);
}

function turn(context: Context, name: string, enabled: boolean, tryOut: TryOut) {
  const { plugins, settings } = loadTrusted(context.store.path);

  return switchBuiltIn(context, name, enabled, (off) =>
    tryOut(plugins, { ...settings, [name]: {}, ...off }),
  );
}

export async function addPlugin(
  context: Context,
  {
    source,
    trusted,
    dryRun,
    ...given
  }: { source: string; trusted: boolean; dryRun: boolean } & Settings,
  tryOut: TryOut,
): Promise<PluginReport> {
  const { manifest, entry } = readManifest(source);
  const { name, tier } = manifest;

  const listed = allListings(context).some((listing) => listing.name === name);
  if (
    !listed &&
    (OPTIONAL.includes(name) || context.plugins.some((plugin) => plugin.name === name))
  ) {
    fail("name_taken", `\`${name}\` is the name of a built-in plugin.`, {
      remedy: "Rename the plugin.",
    });
  }

  // A new version keeps the operator's settings.
  const earlier = readInstallation(context.store.path, name);
  const settings = { ...("problem" in earlier ? {} : earlier.settings), ...given };
  const code = tier === "sandboxed" ? await readCode(context, manifest, entry) : undefined;
  const installation = { manifest, entry, enabled: !dryRun, settings, code };

  if (tier === "trusted" && dryRun) return reportOf(installation);

  if (tier === "trusted" && !trusted) {
    fail("forbidden", `${name} is not sandboxed: it would ${EVERYTHING.everything}.`, {
      remedy: "If you trust its author and its code, add it with --trusted.",
    });
  }

  await check(context, installation, tryOut);

  return dryRun ? reportOf(installation) : store(context, "plugin.add", installation);
}

export async function changePlugin(
  context: Context,
  name: string,
  change: { enabled?: true; settings?: Settings },
  tryOut: TryOut,
): Promise<PluginReport> {
  if (change.enabled && isOptional(context, name)) return turn(context, name, true, tryOut);

  const before = findInstallation(context, name);
  const after = { ...before, ...change, settings: { ...before.settings, ...change.settings } };
  if (change.enabled || change.settings?.config !== undefined) await check(context, after, tryOut);

  return store(context, change.enabled ? "plugin.enable" : "plugin.configure", after);
}

/** It asks nothing of the plugin, nor of its file. */
export async function disablePlugin(
  context: Context,
  name: string,
  tryOut: TryOut,
): Promise<PluginReport> {
  if (isOptional(context, name)) return turn(context, name, false, tryOut);

  const installation = readInstallation(
    context.store.path,
    name,
    findListing(context, name).digest,
  );
  if (!("problem" in installation))
    return store(context, "plugin.disable", { ...installation, enabled: false });

  await context.transaction(({ sql, notePolicy }) => {
    sql.run("UPDATE installed_plugins SET enabled = 0 WHERE name = ?", name);
    notePolicy("plugin.disable", { plugin: name });
  });
  // A file that was changed could still name trusted code.
  removeFile(context, name);

  return { name, enabled: false, problem: installation.problem };
}

/** A trusted plugin's tables stay in the store, for if it is added again. */
export async function removePlugin(context: Context, name: string): Promise<{ name: string }> {
  findListing(context, name);
  await context.transaction(({ sql, notePolicy }) => {
    sql.run("DELETE FROM installed_plugins WHERE name = ?", name);
    notePolicy("plugin.remove", { plugin: name });
  });
  removeFile(context, name);

  return { name };
}

export function listPlugins(context: Context): PluginReport[] {
  const added = allListings(context).map(({ name, digest, enabled }): PluginReport => {
    const installation = readInstallation(context.store.path, name, digest);
    if ("problem" in installation)
      return { name, enabled: enabled === 1, problem: installation.problem };

    const gone = !installation.code && !existsSync(installation.entry);

    return {
      ...reportOf(installation),
      problem: gone ? `${installation.entry} is gone` : undefined,
    };
  });

  const builtIn = context.plugins
    .filter(({ name, partOf }) => !partOf && !added.some((report) => report.name === name))
    .map(
      ({ name, version, description }): PluginReport => ({
        name,
        version,
        description,
        tier: "built-in",
        enabled: true,
      }),
    );

  const off = turnedOff(context.store.path)
    .filter((name) => !builtIn.some((report) => report.name === name))
    .map((name): PluginReport => ({ name, tier: "built-in", enabled: false }));

  return [...added, ...builtIn, ...off];
}

async function sandboxRefusal(context: Context): Promise<RecallError | undefined> {
  const [sandbox] = await context.extensions(SANDBOX);
  const probe = { code: { source: "() => null" }, input: "[]", now: 0 };

  return sandbox?.run(probe).then(refusalIn, RecallError.from);
}

async function checkPlugin(context: Context, listing: Listing): Promise<HealthCheck> {
  const standing = standingOf(context, listing);
  const name = `plugin ${listing.name}`;

  if ("problem" in standing) {
    const remedy = `Add it again, or run \`recall plugin disable ${listing.name}\`.`;

    return { name, status: "fail", detail: standing.problem, remedy };
  }

  const refusal = standing.code && (await sandboxRefusal(context));

  return refusal
    ? { name, status: "fail", detail: refusal.message, remedy: refusal.remedy }
    : { name, status: "ok", detail: `${standing.manifest.version}, ${standing.manifest.tier}` };
}

export function checkPlugins(context: Context): Promise<HealthCheck[]> {
  const enabled = allListings(context).filter((listing) => listing.enabled);

  return Promise.all(enabled.map((listing) => checkPlugin(context, listing)));
}
