import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { Counter, Gauge, Registry } from "prom-client";
import * as z from "zod";
import { type Context, fail, METRICS, messageOf } from "../plugins/sdk/index.js";

/** Every plugin's series, in Prometheus's text format. */
export async function metricsText(context: Context): Promise<string> {
  if (context.server)
    return z.object({ text: z.string() }).parse(await context.call("metrics")).text;

  const registry = new Registry();

  for (const { name, help, type, samples } of (await context.extensions(METRICS)).flat()) {
    const labelNames = [...new Set(samples.flatMap((sample) => Object.keys(sample.labels ?? {})))];
    const options = { name, help, labelNames, registers: [registry] };
    const metric = type === "counter" ? new Counter(options) : new Gauge(options);

    // Without labels, prom-client would report a 0 that nobody measured.
    if (samples.length === 0) metric.remove();
    for (const { labels = {}, value } of samples) metric.inc(labels, value);
  }

  return registry.metrics();
}

export async function serveMetrics(context: Context, host: string, port: number): Promise<Server> {
  const server = createServer(async (request, response) => {
    if (request.url?.split("?")[0] !== "/metrics") {
      response.writeHead(404).end();

      return;
    }

    try {
      const text = await metricsText(context);
      response.writeHead(200, { "content-type": Registry.PROMETHEUS_CONTENT_TYPE }).end(text);
    } catch (error) {
      context.log("error", "metrics_failed", { error: messageOf(error) });
      response.writeHead(500).end();
    }
  });

  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    fail("usage", `Metrics cannot be served there (${messageOf(error)}).`, {
      field: "metricsPort",
      remedy: "Choose another --metrics-port.",
    });
  }

  return server;
}
