import { readdirSync } from "node:fs";
import { join } from "node:path";
import { FAULTS } from "../campaign/faults/index.js";
import { ROOT } from "./cli.js";
import { SKIP_REDIS } from "./redis.js";

const MAIN = join(ROOT, "campaign", "main.js");
export const KINDS = Object.keys(FAULTS);
export const SHORT = [MAIN, "--faults", `${KINDS.length}`];
/** Longer than the campaign's own patience, so that a hang is reported with its cause. */
export const HANG_MS = 900_000;
export const cannotRun = process.platform !== "linux" || SKIP_REDIS;

/** The one folder that a campaign makes in its temporary folder. */
export const evidenceIn = (folder) => join(folder, readdirSync(folder)[0]);
