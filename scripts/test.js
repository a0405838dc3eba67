// Runs the suites, after finding or fetching the outside programs that some of them need.
import { spawnSync } from "node:child_process";
import { obtain, voicePython } from "./outside-programs.js";

const SLOW_PROGRAMS = [
  { name: "ctest", apt: "cmake", conda: false, variable: "TEST_CTEST", suites: "ctest report" },
  { name: "go", apt: "golang-go", probe: "version", variable: "TEST_GO", suites: "Go report" },
  { name: "mvn", apt: "maven", conda: false, variable: "TEST_MVN", suites: "Maven report" },
  { name: "docker-compose", variable: "TEST_COMPOSE", suites: "deployment" },
  { name: "etcd", variable: "TEST_ETCD", suites: "deployment" },
  {
    name: "kube-apiserver",
    conda: "kubernetes-server",
    variable: "TEST_KUBE_APISERVER",
    suites: "deployment",
  },
  {
    name: "kubectl",
    conda: "kubernetes-client",
    probe: ["version", "--client"],
    variable: "TEST_KUBECTL",
    suites: "deployment",
  },
];

/** Each program, by its conda-forge name, with the variable that tells the suites where it is. */
const PROGRAMS = [
  { name: "redis-server", apt: "redis-server", variable: "TEST_REDIS_SERVER", suites: "BullMQ" },
  { name: "pytest", apt: "python3-pytest", variable: "TEST_PYTEST", suites: "pytest report" },
  { name: "prove", apt: "perl", conda: false, variable: "TEST_PROVE", suites: "prove report" },
  { name: "actionlint", variable: "TEST_ACTIONLINT", suites: "GitHub workflow" },
  {
    name: "chromium",
    apt: "chromium",
    conda: false,
    variable: "TEST_CHROMIUM",
    suites: "dashboard",
  },
  { name: "litestream", probe: "version", variable: "TEST_LITESTREAM", suites: "replica" },
  {
    name: "weed",
    conda: "seaweedfs",
    probe: "version",
    variable: "TEST_WEED",
    suites: "S3 replica",
  },
  { name: "gcc", apt: "gcc", variable: "TEST_CC", suites: "C solver" },
  { name: "openssl", apt: "openssl", probe: "version", variable: "TEST_OPENSSL", suites: "TLS" },
  { name: "nginx", apt: "nginx-light", probe: "-v", variable: "TEST_NGINX", suites: "proxy" },
  { name: "caddy", apt: "caddy", probe: "version", variable: "TEST_CADDY", suites: "proxy" },
  { name: "zsh", apt: "zsh", variable: "TEST_ZSH", suites: "zsh completion" },
  { name: "fish", apt: "fish", variable: "TEST_FISH", suites: "fish completion" },
  ...(process.env.TEST_SLOW ? SLOW_PROGRAMS : []),
];

const paths = Object.fromEntries(
  obtain(PROGRAMS).map((path, at) => [PROGRAMS[at].variable, path ?? ""]),
);
const oracles = spawnSync(process.execPath, ["scripts/oracles.js"], {
  stdio: ["ignore", "pipe", "inherit"],
  encoding: "utf8",
}).stdout;
const voice = voicePython();
paths.TEST_VOICE_PYTHON = voice;

const vitest = ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)];
const env = { ...process.env, ...paths, TEST_ORACLES: oracles };
const { status } = spawnSync(process.execPath, vitest, { stdio: "inherit", env });

const missing = PROGRAMS.filter(({ variable }) => paths[variable] === "");
if (!oracles) missing.push({ name: "Python 3.11 or later, with venv", suites: "solver oracle" });
if (!voice) missing.push({ name: "Python 3.11 to 3.14, with venv", suites: "LiveKit" });

for (const { name, suites } of missing) {
  console.error(
    `The ${suites} suites need ${name}, and did not run. ` +
      "Install it with your package manager or from conda-forge.",
  );
}

process.exitCode = missing.length > 0 && process.env.CI ? 1 : (status ?? 1);
