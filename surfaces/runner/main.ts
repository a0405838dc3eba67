// The one-file client: the CLI's own commands, for a machine that has Node and no store.
import "../cli/no-jit.js";
import { checkerPlugin } from "../../checker/index.js";
import { operationsOf } from "../../kernel/index.js";
import { firewallPlugin } from "../../plugins/firewall/index.js";
import { releasesPlugin } from "../../plugins/releases/index.js";
import { programsPlugin } from "../../programs/index.js";
import { fail } from "../../schemas/index.js";
import { CommandTree, type Edition } from "../cli/command-tree.js";
import { runAsProcess, runLine } from "../cli/run.js";
import { openOnServer } from "../library/handle.js";
import { locateServer } from "../library/location.js";

const COMMANDS = [
  "checker.ingest",
  "checker.report",
  "checker.measure",
  "checker.compare",
  "checker.reuse",
  "gate",
];

const plugins = [programsPlugin(), firewallPlugin, checkerPlugin, releasesPlugin];
const operations = operationsOf(plugins).filter(({ name, cli }) =>
  COMMANDS.includes(cli?.extends ?? name),
);

const edition: Edition = {
  description: "Recall's client for CI: it posts verdicts to a server, and asks its gates.",
  localCommands: [],
  open(options) {
    const url =
      locateServer(options) ??
      fail("usage", "This client holds no store, and needs a server.", {
        remedy: "Set RECALL_URL or pass --server, and leave --db out.",
      });

    return openOnServer(url, plugins, options);
  },
};

runAsProcess((argv) => runLine(new CommandTree(edition, operations, argv), operations, argv));
