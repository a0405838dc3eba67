// Runs before every test file, so that no test can reach a real store or an agent's real settings.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** These move an agent's settings out of the home. */
const AGENTS = /^(?:(?:CLAUDE|CODEX|COPILOT|CURSOR|DEVIN|FLATPAK|GEMINI|XDG)_|(?:LOCAL)?APPDATA$)/i;

const home = realpathSync.native(mkdtempSync(join(tmpdir(), "recall-home-")));

// What it takes to reach the model hub is set aside, for the one download that tests share.
process.env.TEST_HUB ??= JSON.stringify(
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(?:HF_|NODE_EXTRA_CA_CERTS$)/.test(name)),
  ),
);

for (const name of Object.keys(process.env)) {
  if (AGENTS.test(name) || /^(RECALL|GIT|GITHUB|ACTIONS|GITLAB|CI|HF|AWS|LITESTREAM)_/.test(name))
    delete process.env[name];
}

// No other test leaves loopback, and Node 20 takes longer to read these certificates than to start.
delete process.env.NODE_EXTRA_CA_CERTS;

// `recall install` would download a model.
Object.assign(process.env, { HOME: home, USERPROFILE: home, TZ: "UTC", HF_HUB_OFFLINE: "1" });

afterAll(() => rmSync(home, { recursive: true, force: true }));
