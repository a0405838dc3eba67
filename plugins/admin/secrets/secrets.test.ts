import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLI, testCli } from "../../../testing/cli.js";
import { bytesOnDisk, openTestStore } from "../../../testing/store.js";

const password = "caf\u00e9 on the corner";

async function withSecret() {
  const s = await openTestStore();
  const value = randomUUID();
  const save = (input) =>
    s.call("secrets.save", { name: "db", confirmSecretSave: true, password, value, ...input });
  const saved = await save({ description: "Staging" });
  const get = (input) => s.call("secrets.get", { ref: "db", password, ...input });

  return { s, value, save, saved, get, path: (await s.call("secrets.status")).path };
}

test("a value comes back by the address that a cell cites, and is in no byte on disk", async () => {
  const { s, value, saved, get, path } = await withSecret();
  const cell = await s.cell({
    body: `Sign in with ${saved.ref}`,
    evidence: { source_refs: [saved.ref] },
  });

  expect(
    await get({ ref: cell.evidence.source_refs[0], password: password.normalize("NFD") }),
  ).toEqual({ ...saved, value });
  expect(await s.call("secrets.list")).toEqual({ secrets: [saved] });
  expect(await s.call("secrets.status")).toMatchObject({
    count: 1,
    cipher: "aes-256-gcm",
    kdf: { name: "scrypt", N: 2 ** 17, r: 8, p: 1 },
    exposed: false,
  });
  expect(statSync(path).mode & 0o777).toBe(0o600);

  for (const form of [value, Buffer.from(value).toString("base64"), "on the corner"]) {
    expect(bytesOnDisk(s.db)).not.toContain(form);
  }

  chmodSync(path, 0o644);
  expect(await s.call("secrets.status")).toMatchObject({ mode: "0644", exposed: true });
});

test("a refused save or read changes nothing, and a replaced secret keeps its id", async () => {
  const { s, value, save, saved, get, path } = await withSecret();
  const before = readFileSync(path, "utf8");

  for (const [attempt, code] of [
    [() => get({ password: "another password" }), "wrong_password"],
    [() => save({ name: "other", password: "another password" }), "wrong_password"],
    [() => save({ name: "other", confirmSecretSave: false }), "invalid_input"],
    [() => save({ name: "other", description: `It is ${value}` }), "secret_refused"],
    [() => save({ name: "other", value: "x".repeat(70_000) }), "limit_exceeded"],
    [() => save({ value: "changed" }), "name_taken"],
    [() => get({ ref: "missing" }), "not_found"],
  ]) {
    await expect(attempt()).rejects.toMatchObject({ code });
  }
  expect(readFileSync(path, "utf8")).toBe(before);

  await save({ value: "changed", replace: true });
  expect(await get()).toMatchObject({ id: saved.id, description: "Staging", value: "changed" });

  await s.call("secrets.delete", { ref: saved.id.slice(0, 8) });
  expect(existsSync(path)).toBe(false);
});

test("altered details do not open, and a damaged file never passes for an empty one", async () => {
  const { s, save, get, path } = await withSecret();
  const original = readFileSync(path, "utf8");

  writeFileSync(path, original.replace("Staging", "Production"));
  await expect(get()).rejects.toMatchObject({ code: "store_invalid" });

  for (const [text, code] of [
    [original.slice(0, -20), "store_invalid"],
    [original.replace("131072", String(2 ** 30)), "store_invalid"],
    [original.replace("secrets.v1", "secrets.v2"), "store_too_new"],
  ]) {
    writeFileSync(path, text);
    await expect(s.call("secrets.list")).rejects.toMatchObject({ code });
    await expect(save({ name: "other" })).rejects.toMatchObject({ code });
    expect(readFileSync(path, "utf8")).toBe(text);
  }
});

test("no agent, token or request in the mailbox reaches a secret", async () => {
  const s = await openTestStore();
  const remoteAdmin = s.recall.asCaller({ actor: "ana", role: "admin", remote: true });
  const names = s.recall.operations.filter((op) => op.plugin === "secrets").map((op) => op.name);
  const forbidden = { code: "forbidden" };

  expect(names).toHaveLength(5);

  for (const action of names) {
    await expect(remoteAdmin.dispatch(action)).rejects.toMatchObject(forbidden);
    await expect(s.call(action, {}, { role: "writer" })).rejects.toMatchObject(forbidden);
    await expect(s.call("acp.send", { request: { toAgent: "bo", action } })).rejects.toMatchObject(
      forbidden,
    );
  }
});

test("the CLI takes both from stdin and neither as a flag, and saves at once all land", async () => {
  const { recall } = testCli();
  const save = (name, input, ...flags) =>
    recall(["secrets", "save", name, "--confirm-secret-save", ...flags], { input });

  const saves = await Promise.all([
    save("one", `\ufeff${password}\r\n first \r\n`),
    save("two", `${password}\nline 1\nline 2\n`),
  ]);
  const get = async (name) => (await recall(["secrets", "get", name], { input: password })).stdout;

  expect(saves.map(({ code }) => code)).toEqual([0, 0]);
  expect([await get("one"), await get("two")]).toEqual([" first \n", "line 1\nline 2\n"]);
  expect((await save("three", "", "--password", password)).error.code).toBe("usage");
  expect((await save("three", password)).error.field).toBe("value");
});

// util-linux's `script` gives the command a terminal.
test.runIf(process.platform === "linux")("on a terminal it asks, and echoes nothing", async () => {
  const { recall, env } = testCli();
  const command = `"${process.execPath}" "${CLI}" secrets save db --confirm-secret-save`;
  const child = spawn("script", ["-qec", command, "/dev/null"], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => child.kill("SIGKILL"));

  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  const closed = once(child, "close");

  await vi.waitFor(() => expect(screen).toContain("Password: "), 60_000);
  child.stdin.write(`${password}\r${password}\runseen\r`);

  expect((await closed)[0]).toBe(0);
  expect(screen).not.toMatch(/corner|unseen/);
  expect((await recall(["secrets", "get", "db"], { input: password })).stdout).toBe("unseen\n");
});
