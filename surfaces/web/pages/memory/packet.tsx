import type { VNode } from "preact";
import { plural, printable } from "../../../../schemas/text.js";
import { Loaded, useQuery } from "../../query.js";
import { currentRoute, linkWith } from "../../route.js";

const BUDGETS = [100, 300, 900, 2000];

/** Word for word as an agent gets it. */
export function Packet({ task }: { task: string }): VNode {
  const words = Number(currentRoute().params.get("words")) || 900;
  const query = useQuery((client) => client.call("compile", { task, words }), [task, words]);

  return (
    <>
      <label class="check quiet">
        For this as its task, in at most
        <select
          value={words}
          onChange={(event) => location.replace(linkWith({ words: event.currentTarget.value }))}
        >
          {BUDGETS.map((budget) => (
            <option key={budget} value={budget}>
              {budget} words
            </option>
          ))}
        </select>
      </label>
      <Loaded query={query}>
        {(packet) => (
          <>
            <pre class="packet">
              {printable(packet.text)
                .split("\n")
                .map((line) =>
                  line.startsWith("-") ? <span>{line}</span> : <strong>{line}</strong>,
                )}
            </pre>
            <small>
              {plural(packet.words, "word")}, about {plural(packet.tokens, "token")}
            </small>
          </>
        )}
      </Loaded>
    </>
  );
}
