// Where alerts link to.
import * as z from "zod";
import {
  type Alert,
  alertRoute,
  closedObject,
  defineOperation,
  type ReadSql,
} from "../sdk/index.js";

function serverAddress(sql: ReadSql): string | undefined {
  return sql.get<{ url: string }>("SELECT url FROM alert_dashboard")?.url;
}

/** Failing the server's own word, it goes by what a channel for commit statuses was told. */
export function linkFor(sql: ReadSql, alert: Alert): string | undefined {
  const address =
    serverAddress(sql) ??
    sql.get<{ url: string }>("SELECT dashboard AS url FROM alert_channels WHERE dashboard NOT NULL")
      ?.url;

  return address && `${address}/${alertRoute(alert)}`;
}

export const dashboard = defineOperation({
  name: "alert.dashboard",
  summary: "Say where the dashboard is, as a server does when it starts",
  access: "write",
  permission: "admin",
  internal: true,
  input: () => closedObject({ url: z.url({ protocol: /^https?$/ }).optional() }),
  output: () => z.object({}),
  async run({ url }, context) {
    if (context.read(({ sql }) => serverAddress(sql)) === url) return {};

    await context.transaction(({ sql }) => {
      sql.run("DELETE FROM alert_dashboard");
      if (url) sql.run("INSERT INTO alert_dashboard VALUES (?)", url);
    });

    return {};
  },
});
