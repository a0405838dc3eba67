import type { HttpBindings } from "@hono/node-server";
import { type Context as Exchange, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { Counter, Registry } from "prom-client";
import { loadUpload } from "../../checker/index.js";
import {
  type LogRecord,
  operationsOf,
  type Plugin,
  type RegisteredOperation,
} from "../../kernel/index.js";
import type { Replication } from "../../plugins/store/index.js";
import {
  barOf,
  type Caller,
  clip,
  didYouMean,
  fail,
  lazy,
  RecallError,
  VERSION,
  withParts,
} from "../../schemas/index.js";
import { defaultPlugins } from "../library/default-plugins.js";
import type { OutputOf, Recall } from "../library/recall.js";
import type { Answer } from "../mcp/backend.js";
import { clientAsset, dashboardAssets } from "./assets.js";
import { Backlog } from "./backlog.js";
import { parseBody, readBody } from "./body.js";
import type { Desk, Reply } from "./desk.js";
import type { Doorkeeper } from "./doorkeeper.js";
import { checkHost } from "./hosts.js";
import { openApi } from "./openapi.js";
import { HEADERS, REFUSED, routeOf, statusOf } from "./protocol.js";
import { reportIn, uploadOf } from "./report-upload.js";
import { ChangeStream } from "./stream.js";

/** Encoded, these stay within the 4 KB that proxies allow a response's headers. */
const MAX_NOTICE_BYTES = 3000;
const NOTICE_LENGTH = 300;

type Environment = { Bindings: HttpBindings };

export interface AppOptions {
  /** For tokens and the change stream. Every other operation goes to the desk. */
  recall: Recall;
  doorkeeper: Doorkeeper;
  hostNames: Set<string>;
  closing: AbortSignal;
  desk: Desk;
  replica?: Pick<Replication, "status">;
  /** Trades the one-time code of `recall ui` for a token. */
  redeem?(code: unknown): string | undefined;
  log(level: LogRecord["level"], event: string, fields: Record<string, unknown>): void;
}

function noticeHeader(notices: string[]): Record<string, string> {
  const kept = notices.slice(-10).map((notice) => clip(notice, NOTICE_LENGTH));
  const encoded = (): string => encodeURIComponent(JSON.stringify(kept));
  while (encoded().length > MAX_NOTICE_BYTES) kept.shift();

  return kept.length > 0 ? { [HEADERS.notices]: encoded() } : {};
}

function errorHeaders(error: RecallError): Record<string, string> {
  const wait = "waitSeconds" in error ? error.waitSeconds : error.retryable && 1;

  return {
    ...(wait ? { "retry-after": String(wait) } : {}),
    ...(error.code === "unauthorized" && { "www-authenticate": "Bearer" }),
  };
}

/** The routes. They hold no rule of their own: who may call what is the dispatcher's to say. */
export function createApp(options: AppOptions): Hono<Environment> {
  const { recall, doorkeeper, desk, log } = options;
  const { operations } = recall;
  const routes = new Map(operations.map((operation) => [routeOf(operation.name), operation]));
  const changes = new ChangeStream(recall, options.closing);
  const document = lazy(() => openApi(operations));
  const backlog = new Backlog();
  const app = new Hono<Environment>();

  const registry = new Registry();
  const responses = new Counter({
    name: "recall_http_responses_total",
    help: "Responses of this server, by status",
    labelNames: ["status"],
    registers: [registry],
  });

  const admit = ({ req, env }: Exchange<Environment>) =>
    doorkeeper.admit(req, env.incoming.socket.remoteAddress ?? "");

  /** Reads the request's body, which counts towards the backlog until `use` has ended. */
  const withBody = (
    { req, env }: Exchange<Environment>,
    use: (text: string) => Promise<Response>,
  ) =>
    backlog.holding(async (grownTo) => {
      const text = await readBody(env.incoming, grownTo);
      // A client decides when its body ends, and could hold it back until after a revocation.
      await doorkeeper.readmit(req);

      return use(text);
    });

  const ask = (name: string, json: string, caller: Caller, signal?: AbortSignal): Promise<Reply> =>
    backlog.queued(routes.get(routeOf(name))?.access ?? "write", () =>
      desk.answer({ name, json, caller }, signal),
    );

  async function call(name: string, input: unknown, caller: Caller): Promise<Answer> {
    const { json, notices } = await ask(name, JSON.stringify(input ?? {}), caller);

    return { result: JSON.parse(json), notices };
  }

  async function noSuchOperation(path: string, caller: Caller): Promise<never> {
    const builtIn = operationsOf(withParts<Plugin>(defaultPlugins()));
    const turnedOff = builtIn.find(({ name }) => routeOf(name) === path);

    // The dispatcher refuses it, and names the plugin to turn on.
    if (turnedOff) await call(turnedOff.name, {}, caller);

    return fail("not_found", `There is no such operation.${didYouMean(path, routes.keys())}`, {
      remedy: "See /openapi.json.",
    });
  }

  /** Asked before the body is read, so that a caller with no right to it costs nothing. */
  async function operationAt(path: string, caller: Caller): Promise<RegisteredOperation> {
    const operation = routes.get(path) ?? (await noSuchOperation(path, caller));
    const bar = barOf(operation, caller);

    return bar ? fail("forbidden", `\`${operation.name}\` ${bar}.`) : operation;
  }

  app.use(async (c, next) => {
    c.env.outgoing
      .setHeader("cache-control", "no-store")
      .setHeader("x-content-type-options", "nosniff")
      .setHeader(HEADERS.version, VERSION);
    c.env.outgoing.once("close", () => responses.inc({ status: c.env.outgoing.statusCode }));
    checkHost(c.req.header("host") ?? "", c.req.header("origin"), options.hostNames);

    await next();
  });

  app.post("/v1/checks/:check", async (c, next) => {
    // A plugin's own operation may be at such a path.
    if (routes.has(c.req.path)) return next();

    const caller = await admit(c);
    const post = await operationAt(routeOf("checker.post"), caller);
    const resultOf = async (name: string, input: unknown) =>
      (await call(name, input, caller)).result;

    const { judgeUpload } = await loadUpload();
    const found = await judgeUpload({ call: resultOf }, uploadOf(c.req), reportIn(c.env.incoming));
    await doorkeeper.readmit(c.req);

    const { result, notices } = await call(post.name, found, caller);

    return Response.json(result, { headers: noticeHeader(notices) });
  });

  app.post("/v1/*", async (c) => {
    const caller = await admit(c);
    const operation = await operationAt(c.req.path, caller);

    return withBody(c, async (text) => {
      const { json, refused, notices } = await ask(operation.name, text, caller, c.req.raw.signal);
      const headers = { "content-type": "application/json", ...noticeHeader(notices) };

      return new Response(json, { status: refused ? REFUSED : 200, headers });
    });
  });

  app.post("/mcp", async (c) => {
    const caller = await admit(c);
    const { answerMcp } = await import("./mcp.js");

    return withBody(c, (text) =>
      answerMcp({
        request: c.req.raw,
        body: parseBody(text),
        tools: c.req.query("tools")?.split(",").filter(Boolean) ?? [],
        caller,
        operations,
        call,
        warn: (message) => log("warn", "tool_left_out", { message }),
      }),
    );
  });

  app.get("/stream", async (c) => {
    const caller = await admit(c);
    const listener = recall.asCaller(caller);
    const after = await changes.startOf(
      listener,
      c.req.header("last-event-id") ?? c.req.query("after"),
    );
    const check = () => doorkeeper.readmit(c.req);

    c.header("x-accel-buffering", "no");

    return streamSSE(c, (stream) => changes.follow(stream, listener, after, check));
  });

  app.get("/session", async (c) => {
    const caller = await admit(c);
    const { actor, role, project, projects, checks } = caller;
    const allowed = operations.filter((each) => !barOf(each, caller)).map(({ name }) => name);

    return c.json({
      actor,
      role,
      project,
      projects,
      checks,
      version: VERSION,
      operations: allowed,
    });
  });

  app.post("/session", async (c) => {
    const token = options.redeem?.(c.req.query("code"));

    return c.json({ token: token ?? fail("unauthorized", "This link has been used already.") });
  });

  app.get("/metrics", async (c) => {
    const { text }: OutputOf<"metrics"> = JSON.parse(
      (await ask("metrics", "", await admit(c))).json,
    );

    return c.text(`${text}\n${await registry.metrics()}`, 200, {
      "content-type": registry.contentType,
    });
  });

  app.get("/healthz", async (c) => {
    try {
      await recall.call("changes", {});

      // A replica that lags is no reason to take the server away, and its cause needs a token.
      const { ok, lagSeconds } = options.replica?.status() ?? {};

      return c.json({ ok: true, replica: options.replica && { ok, lagSeconds } });
    } catch (error) {
      return c.json({ ok: false, code: RecallError.from(error).code }, 503);
    }
  });

  app.get("/openapi.json", (c) => c.json(document()));

  app.get("/recall.cjs", clientAsset());

  for (const [path, respond] of dashboardAssets()) app.get(path, respond);

  app.notFound((c) => {
    if (!routes.has(c.req.path) && !/^\/(?:mcp|v1\/checks\/[^/]+)$/.test(c.req.path)) {
      fail("not_found", "There is no such route.", { remedy: "See /openapi.json." });
    }

    const error = new RecallError({ code: "usage", message: "This route takes POST." });

    return c.json({ error }, 405, { allow: "POST" });
  });

  app.onError((thrown, { req }) => {
    const error = RecallError.from(thrown);
    const operation = routes.get(req.path)?.name;
    if (statusOf(error) >= 500)
      log("error", "request_failed", { operation, code: error.code, error: error.message });

    return Response.json({ error }, { status: statusOf(error), headers: errorHeaders(error) });
  });

  return app;
}
