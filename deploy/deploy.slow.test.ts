// Follows docs/deploy.md with no container engine. The real tools resolve the files, and what they
// would start runs as processes on loopback, from the image's entry point and as its user.
import { once } from "node:events";
import { chownSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ROOT, start, testCli } from "../testing/cli.js";
import { imageIn } from "../testing/image.js";
import { containerOf, SKIP_KUBERNETES, startApiServer } from "../testing/kubernetes.js";
import { freePort } from "../testing/redis.js";
import { temporaryFolder } from "../testing/store.js";

const { TEST_COMPOSE, TEST_IMAGE, TEST_REDIS_SERVER } = process.env;
const BUILD_MS = 30 * 60_000;
const IS_ROOT = process.getuid?.() === 0;
const DOCS = readFileSync(join(ROOT, "docs", "deploy.md"), "utf8").replace(/\\\n\s*/g, "");

const soon = (read) => expect.poll(read, { timeout: 60_000, interval: 200 });

/** The documented command that holds this text. */
const documented = (part) => DOCS.split("\n").find((line) => line.includes(part));

/** A shell in a copy of deploy/. It gives the output of a command that must succeed in silence. */
function shellWith(env) {
  const cwd = join(temporaryFolder(), "deploy");
  cpSync(join(ROOT, "deploy"), cwd, { recursive: true, filter: (path) => !path.endsWith(".env") });

  return async (line, more) => {
    const { code, stdout, stderr } = await start("sh", ["-c", line], {
      cwd,
      env: { ...env, ...more },
    }).done;
    if (code !== 0 || stderr) throw new Error(`${line}: ${stderr}`);

    return stdout;
  };
}

describe.skipIf(process.platform !== "linux")("from nothing to a running team", () => {
  let folder;
  let image;

  beforeAll(() => {
    folder = TEST_IMAGE ?? mkdtempSync(join(tmpdir(), "recall-image-"));
    image = imageIn(folder);
  }, BUILD_MS);

  afterAll(() => TEST_IMAGE || rmSync(folder, { recursive: true, force: true }));

  function emptyVolume(path) {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(path, { mode: 0o700 });
    if (IS_ROOT) chownSync(path, image.uid, image.gid);
  }

  /** The services' names and ports become loopback's. */
  async function network() {
    const [serverPort, redisPort] = [await freePort(), await freePort()];
    const bucket = join(folder, "bucket");
    const local = (text) =>
      text
        .replace(/(?:server|127\.0\.0\.1):7411/, `127.0.0.1:${serverPort}`)
        .replace("redis:6379", `127.0.0.1:${redisPort}`)
        .replace("0.0.0.0", "127.0.0.1")
        .replace(/^s3:.*/, `file://${bucket}`);

    emptyVolume(image.volume);
    emptyVolume(bucket);

    function exec([command, ...args], given = {}) {
      const variables = Object.entries({ ...image.env, ...given });
      const environment = variables.map(([name, value]) => `${name}=${local(value)}`);
      const running = start("env", ["-i", ...environment, command, ...args.map(local)], {
        cwd: image.cwd,
        ...(IS_ROOT && { uid: image.uid, gid: image.gid }),
      });

      // SIGKILL would end tini alone.
      const stop = () => {
        running.child.kill("SIGTERM");

        return running.done;
      };
      onTestFinished(stop);

      return { ...running, stop };
    }

    async function run({ args, env }, ...more) {
      const container = exec([...image.entrypoint, ...args, ...more], env);
      await soon(() => container.output.stderr).toContain('"event":"ready"');

      return container;
    }

    return {
      exec,
      run,
      url: local("http://server:7411"),
      serve: (container) => run(container, "--port", `${serverPort}`),

      async redis({ args: [, ...args], env }, probe) {
        const port = ["--bind", "127.0.0.1", "--port", `${redisPort}`];
        const [cli, ...words] = probe;
        const client = TEST_REDIS_SERVER.replace(/redis-server$/, cli);

        start(TEST_REDIS_SERVER, [...args, ...port], { cwd: temporaryFolder() });
        await soon(
          async () => (await start(client, ["-p", redisPort, ...words], { env }).done).code,
        ).toBe(0);
      },

      /** What the documented `exec` prints, through the rest of its pipe. */
      async token(server, line) {
        const command = /recall token create [^)]*/.exec(line)[0];
        const { stdout } = await exec(["sh", "-c", command], server.env).done;

        return /rcl_\w+/.exec(stdout)[0];
      },
    };
  }

  async function work(net, server, worker, running) {
    // A worker is given nowhere to write.
    const diskless = { ...worker, env: { ...worker.env, HOME: "/dev/null", TMPDIR: "/dev/null" } };
    const workers = await Promise.all([net.run(diskless), net.run(diskless)]);
    const RECALL_TOKEN = await net.token(server, documented("--role admin"));
    const cli = testCli({ env: { RECALL_DB: "", RECALL_URL: net.url, RECALL_TOKEN } });
    const recall = async (args, input) => {
      const { code, json, stderr } = await cli.recall(args, { input });
      expect(code, stderr).toBe(0);

      return json;
    };

    for (const { output } of workers) expect(output.stderr).toContain('"driver":"bullmq"');

    for (const host of [new URL(worker.env.RECALL_URL).host, "recall.example.com"]) {
      const [response] = await once(get(`${net.url}/healthz`, { headers: { host } }), "response");
      expect(response.resume().statusCode, host).toBe(200);
    }

    const { node } = await recall(["remember", "Safe to deploy"]);
    const bundle = { kind: "bundle", title: "Release", members: [{ nodeId: node.id }] };
    const edge = await recall(["hyperedge", "add", "--json", "-"], bundle);
    await recall(["program", "add", edge.id, "--json", "-"], { operation: "gate" });
    await recall(["remember", "It is not", "--contradicts", node.id]);
    await soon(async () => (await recall(["program", "runs"])).runs[0]?.actor).toBe("worker");

    const doctor = await net.exec(["recall", "doctor", "--format", "text"], server.env).done;
    expect([doctor.code, doctor.stdout]).toEqual([0, expect.stringContaining("ok sandbox")]);

    for (const each of [...workers, running]) expect((await each.stop()).code).toBe(0);

    emptyVolume(image.volume);
    await net.serve(server);
    expect((await recall(["cell", "show", node.id])).title).toBe("Safe to deploy");
  }

  test("the image's user is not root", () => expect(image.uid).toBeGreaterThan(0));

  test.skipIf(!TEST_COMPOSE && !process.env.CI)("with Compose", async () => {
    const sh = shellWith();
    const services = async () =>
      JSON.parse(await sh(`"${TEST_COMPOSE}" config --format json`)).services;
    const container = ({ command, environment }) => ({ args: command, env: environment });

    await expect(services()).rejects.toThrow("REDIS_PASSWORD");
    await sh(/^cat > server\.env[\s\S]*?^EOF$/m.exec(DOCS)[0]);
    await sh(documented("RECALL_HOST="));
    await sh(documented("REDIS_PASSWORD="));

    const { server, redis } = await services();
    const net = await network();
    const running = await net.serve(container(server));
    expect((await net.exec(server.healthcheck.test.slice(1)).done).code).toBe(0);
    await net.redis(container(redis), redis.healthcheck.test.slice(1));

    const TOKEN = await net.token(container(server), documented("compose exec -T"));
    await sh(documented("WORKER_TOKEN="), { TOKEN });

    const { worker } = await services();
    expect([worker.deploy.replicas, worker.environment.RECALL_REPLICA_KEY]).toEqual([2, undefined]);
    await work(net, container(server), container(worker), running);
  });

  test.skipIf(SKIP_KUBERNETES)("with Kubernetes", { timeout: 300_000 }, async () => {
    const sh = shellWith(await startApiServer());
    const kinds = "statefulsets,deployments,secrets,configmaps,ingresses";
    const objects = async () =>
      JSON.parse(await sh(`kubectl -n recall get ${kinds} -o json`)).items;

    // A pod that broke the namespace's security standard would draw a warning.
    await sh(/^cat > server\.env[\s\S]*?^EOF$/m.exec(DOCS)[0]);
    await sh(documented("kubectl apply -k"));
    await sh(documented("generic recall-server"));
    await sh(documented("generic recall-redis"));
    await sh(documented("kubectl -n recall scale"));
    await expect(sh("kubectl -n recall create deployment lax --image=x")).rejects.toThrow(
      "PodSecurity",
    );

    const stored = await objects();
    const [server, redis] = [containerOf(stored, "server"), containerOf(stored, "redis")];
    const net = await network();
    const running = await net.serve(server);
    await net.redis(redis, redis.readinessProbe.exec.command);

    expect(stored.find(({ kind }) => kind === "Ingress").spec.rules[0].host).toBe(server.env.HOST);

    for (const probe of [server.startupProbe, server.readinessProbe, server.livenessProbe]) {
      expect((await fetch(net.url + probe.httpGet.path)).status).toBe(200);
    }

    const TOKEN = await net.token(
      server,
      documented("exec server-0 -- recall token create worker"),
    );
    await sh(documented("generic recall-worker"), { TOKEN });
    await work(net, server, containerOf(await objects(), "worker"), running);
  });
});
