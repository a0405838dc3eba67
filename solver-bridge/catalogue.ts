import * as z from "zod";
import {
  type Context,
  didYouMean,
  fail,
  messageOf,
  SOLVERS,
  type Solver,
} from "../plugins/sdk/index.js";
import { externalEntry } from "./external/entry.js";
import { readRegistration, registeredNames } from "./external/registry.js";
import type { Listing } from "./shapes.js";
import { directSteps, type Entry } from "./steps.js";
import { threadSteps } from "./threads.js";

function entryOf(solver: Solver): Entry {
  const { name, version, summary, family = "other", contracts, module } = solver;
  const { csv, limit, verifiedBy, example } = solver;

  return {
    listing: { name, version, summary, family, contracts: [...contracts], external: false },
    shapes: () => ({
      input: z.toJSONSchema(solver.input(), { io: "input", unrepresentable: "any" }),
      output: z.toJSONSchema(solver.output(), { unrepresentable: "any" }),
      csv,
      plots: solver.plot !== undefined,
      limit,
      verifiedBy,
      example,
    }),
    steps: (signal, _, watcher) =>
      module ? threadSteps(module, solver, signal, watcher) : directSteps(solver, signal, watcher),
  };
}

/** The built-in solvers, and those of other plugins. */
export async function contributed(context: Context): Promise<Entry[]> {
  return (await context.extensions(SOLVERS)).flat().map(entryOf);
}

/** An external solver is a command, and no remote caller may run one. */
function externalNames({ caller, store }: Context): string[] {
  return caller.remote ? [] : registeredNames(store.path);
}

function registered(context: Context, name: string, entries: Entry[]): Entry {
  return externalEntry(readRegistration(context.store.path, name), entries);
}

export async function listSolvers(context: Context): Promise<Listing[]> {
  const entries = await contributed(context);
  const listings = entries.map((entry) => entry.listing);

  for (const name of externalNames(context)) {
    try {
      listings.push(registered(context, name, entries).listing);
    } catch (error) {
      context.notice(`\`${name}\` is left out. ${messageOf(error)}`);
    }
  }

  return listings;
}

export async function findSolver(context: Context, name: string): Promise<Entry> {
  const entries = await contributed(context);
  const external = externalNames(context);
  const names = [...entries.map((entry) => entry.listing.name), ...external];

  // One would pass for the other, and be answered with its claims.
  if (names.indexOf(name) !== names.lastIndexOf(name)) {
    fail("name_taken", `Two solvers are called \`${name}\`.`, {
      remedy: "Remove one, or disable the plugin that adds it.",
    });
  }

  if (external.includes(name)) return registered(context, name, entries);

  return (
    entries.find((entry) => entry.listing.name === name) ??
    fail("not_found", `There is no such solver.${didYouMean(name, names)}`, {
      field: "name",
      remedy: `See \`recall solver list\`.${context.caller.remote ? " A server offers no external solver." : ""}`,
    })
  );
}
