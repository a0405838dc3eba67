import { expect, test } from "vitest";
import { eventually, startReceiver } from "../../testing/receiver.js";
import { declared } from "../../testing/releases.js";
import { startServer } from "../../testing/server.js";
import { evidentAddress } from "./address.js";

test.each([
  ["http://127.0.0.1:7411", [], "http://127.0.0.1:7411"],
  ["http://127.0.0.1:7411", ["recall.example.com"], "https://recall.example.com"],
  ["https://0.0.0.0:8443", ["recall.example.com"], "https://recall.example.com:8443"],
  ["https://0.0.0.0:443", ["recall.example.com"], "https://recall.example.com"],
  ["http://0.0.0.0:7411", [], undefined],
  ["http://0.0.0.0:7411", ["recall.example.com"], undefined],
  ["http://127.0.0.1:7411", ["server", "recall.example.com"], undefined],
])("listening on %s as %j, the dashboard is at %s", (listening, names, address) => {
  expect(evidentAddress(listening, names)).toBe(address);
});

test("alerts link to the failed commit at --dashboard, which `recall ui` leaves alone", async () => {
  const d = await declared(
    { checks: { unit: {} }, gates: { production: {} } },
    { clock: Date.now },
  );
  const [slack, hook] = [await startReceiver(), await startReceiver()];
  await d.call("alert.add", { name: "team", slack: slack.url });
  await d.call("alert.add", { name: "pager", webhook: hook.url });

  const dashboard = "https://ci.example.com/recall/#token=rcl_secret";
  await startServer({ db: d.db, background: "all", dashboard });
  await startServer({ db: d.db, guest: true });
  await d.ingest("unit", ["!a"]);

  const url = `https://ci.example.com/recall/#/commit/${d.head}?gate=${(await d.gate()).programId}`;
  await eventually(() => {
    expect(hook.alerts()).toMatchObject([{ url, commit: d.head }]);
    expect(slack.requests[0].json.blocks.at(-1).text.text).toBe(`<${url}|Open in Recall>`);
  });

  await expect(startServer({ dashboard: "javascript:alert(1)" })).rejects.toMatchObject({
    field: "dashboard",
  });
});
