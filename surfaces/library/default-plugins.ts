import { checkerPlugin } from "../../checker/index.js";
import { IN_MEMORY, Kernel, type Plugin, type PluginSettings } from "../../kernel/index.js";
import { acpPlugin } from "../../plugins/acp/index.js";
import { agentsPlugin } from "../../plugins/agents/index.js";
import { alertsPlugin } from "../../plugins/alerts/index.js";
import { archivePlugin } from "../../plugins/archive/index.js";
import { chatsPlugin } from "../../plugins/chats/index.js";
import { compilePlugin } from "../../plugins/compile/index.js";
import { corePlugin } from "../../plugins/core/index.js";
import { dagPlugin } from "../../plugins/dag/index.js";
import { evalsPlugin } from "../../plugins/evals/index.js";
import { factsPlugin } from "../../plugins/facts/index.js";
import { firewallPlugin } from "../../plugins/firewall/index.js";
import { importsPlugin } from "../../plugins/imports/index.js";
import { installerPlugin } from "../../plugins/installer/index.js";
import { latticePlugin } from "../../plugins/lattice/index.js";
import { linksPlugin } from "../../plugins/links/index.js";
import { maintenancePlugin } from "../../plugins/maintenance/index.js";
import { memoryPlugin } from "../../plugins/memory/index.js";
import { pagesPlugin } from "../../plugins/pages/index.js";
import { projectsPlugin } from "../../plugins/projects/index.js";
import { retrievalEvalPlugin } from "../../plugins/retrieval-eval/index.js";
import { searchPlugin } from "../../plugins/search/index.js";
import { secretsPlugin } from "../../plugins/secrets/index.js";
import { semanticPlugin } from "../../plugins/semantic/index.js";
import { tokensPlugin } from "../../plugins/tokens/index.js";
import { programsPlugin } from "../../programs/index.js";
import { solverPlugin } from "../../solver-bridge/index.js";
import { workersPlugin } from "../../workers/index.js";

/** Opens and closes a store in memory with these plugins too, which makes every check on them. */
async function tryOut(plugins: Plugin[], settings: Record<string, PluginSettings>): Promise<void> {
  const kernel = await Kernel.open({
    path: IN_MEMORY,
    plugins: [...defaultPlugins(), ...plugins],
    settings,
    locate: (folder) => ({ project: folder, db: IN_MEMORY }),
  });

  await kernel.close();
}

/** In the order that their commands are listed. */
export function defaultPlugins() {
  return [
    memoryPlugin,
    corePlugin,
    searchPlugin,
    semanticPlugin,
    compilePlugin,
    factsPlugin,
    programsPlugin(),
    workersPlugin,
    alertsPlugin,
    firewallPlugin,
    checkerPlugin,
    solverPlugin,
    latticePlugin,
    agentsPlugin,
    chatsPlugin,
    projectsPlugin,
    linksPlugin,
    retrievalEvalPlugin,
    importsPlugin,
    maintenancePlugin,
    acpPlugin,
    dagPlugin,
    evalsPlugin,
    pagesPlugin,
    secretsPlugin,
    tokensPlugin,
    archivePlugin,
    installerPlugin(tryOut),
  ] as const;
}
