// One client for each surface. `send` gives `{result}`, `{error}`, or `{}` if no answer came.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { binary } from "./processes.js";
import { PATIENCE_MS } from "./waiting.js";

const REPORT_FILE = "junit.xml";

const flag = (name, value) => (value === undefined ? [] : [`--${name}`, `${value}`]);

const CLI_ARGUMENTS = {
  admit: () => ["admit", "--json", "-"],
  gate: ({ program, commit }) => ["gate", program, ...flag("commit", commit)],
  "checker.ingest": ({ check, cell, commit, committedAt, branch, shard, runUrl, exitCode }) => [
    ...["checker", "ingest", check, REPORT_FILE, "--cell", ...cell],
    ...["--commit", commit, "--committed-at", committedAt, "--branch", branch],
    ...["--run-url", runUrl, ...flag("exit-code", exitCode), ...flag("shard", shard)],
  ],
};

const TOOLS = {
  admit: "recall_write",
  gate: "recall_gate",
  "checker.report": "recall_checker_report",
};

const answerOf = (json) => (json.error ? { error: json.error } : { result: json });

function jsonIn(text) {
  try {
    return JSON.parse(text.slice(text.indexOf("{")));
  } catch {
    return undefined;
  }
}

/** Leaves a report where a CI job would, and gives that job's variables. */
function runTests(folder, { passed, failed, attempt }) {
  const cases = [
    ...passed.map((name) => `<testcase name="${name}"/>`),
    ...failed.map((name) => `<testcase name="${name}"><failure/></testcase>`),
  ];
  writeFileSync(join(folder, REPORT_FILE), `<testsuite>${cases.join("")}</testsuite>`);

  return { GITHUB_RUN_ID: attempt.run, GITHUB_RUN_ATTEMPT: `${attempt.number}` };
}

export function cliClient(processes, db) {
  return {
    async send({ operation, input }) {
      const args = [...CLI_ARGUMENTS[operation](input), "--db", db, "--actor", "cli"];
      const env = operation === "checker.ingest" ? runTests(processes.folder, input) : {};
      const { exit, stdout, stderr } = await processes.run(
        "cli",
        [process.execPath, binary("recall"), ...args],
        { env, input: JSON.stringify(input.proposal) },
      );

      // A result that was printed is an acknowledgement, even if the process was killed after it.
      const json = jsonIn(stdout) ?? jsonIn(stderr);
      if (json) return answerOf(json);

      return exit === "SIGKILL" ? {} : { error: { code: `exit ${exit}`, message: stderr } };
    },
  };
}

export function mcpClient(processes, db) {
  let client;

  return {
    async connect() {
      const flags = ["--db", db, "--actor", "mcp", "--tools", "checker", "--allow-verdicts"];
      const transport = new StdioClientTransport({
        command: process.execPath,
        args: [binary("recall-mcp"), ...flags],
        cwd: processes.folder,
        env: processes.env,
        stderr: "pipe",
      });
      transport.stderr.on("data", (text) => processes.log("mcp", text));

      const next = new Client({ name: "campaign", version: "1" });
      const closed = new Promise((resolve) => {
        next.onclose = () => resolve("its stdio closed");
      });

      await next.connect(transport);
      processes.track("mcp", transport.pid, closed);
      client = next;
    },

    async send({ operation, input }) {
      if (!client.transport) return { error: { code: "not_connected" } };

      try {
        const reply = await client.callTool(
          { name: TOOLS[operation], arguments: input },
          undefined,
          { timeout: PATIENCE_MS },
        );

        return answerOf(reply.structuredContent);
      } catch (error) {
        if (error.code === ErrorCode.ConnectionClosed || error.code === "EPIPE") return {};

        throw error;
      }
    },
  };
}

export function httpClient(url, tokens) {
  return {
    async send({ operation, input, role = "admin" }) {
      try {
        const response = await fetch(`${url}/v1/${operation.replaceAll(".", "/")}`, {
          method: "POST",
          // A kept connection can be closed just as it is reused, which would look like a kill.
          headers: { authorization: `Bearer ${tokens[role]}`, connection: "close" },
          body: JSON.stringify(input),
          signal: AbortSignal.timeout(PATIENCE_MS),
        });

        return answerOf(await response.json());
      } catch (error) {
        if (!(error instanceof TypeError)) throw error;

        return error.cause?.code === "ECONNREFUSED" ? { error: { code: "not_connected" } } : {};
      }
    },
  };
}
