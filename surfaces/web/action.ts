import { messageOf } from "../../schemas/errors.js";
import type { Client } from "./client.js";

/** A write that is confirmed first. */
export interface Action {
  verb: string;
  question: string;
  /** Two projects may have gates of one name. */
  project?: string;
  consequence: string;
  /** Default: optional. */
  reason?: "required" | "none";
  /** A span of time that may be typed. */
  span?: { label: string; hint: string };
  /** Resolves with what to tell the user, once the server has committed it. */
  run(client: Client, typed: { reason?: string; span?: string }): Promise<string>;
}

interface Admitted {
  held?: boolean;
  issues?: { code: string; message: string }[];
  warnings?: { message: string }[];
}

/** What to say of a write. A refusal is thrown, and one that is held is not called done. */
export function outcomeOf({ held, issues = [], warnings = [] }: Admitted, done: string): string {
  const messages = (all: { message: string }[]): string[] => all.map(({ message }) => message);

  if (issues.some(({ code }) => code === "already_superseded"))
    throw new Error("Somebody else has corrected that note meanwhile.");
  if (issues.length > 0) throw new Error(messages(issues).join(" "));

  return [held ? "It waits for an admin under Reviews." : done, ...messages(warnings)].join(" ");
}

/** Without the name that the operation has for the field at fault. */
export function problemOf(error: unknown): string {
  return messageOf(error).replace(/^[a-z][\w.]*: (.)/, (_, first) => first.toUpperCase());
}
