import * as z from "zod";
import {
  CHANNEL_KINDS,
  type ChannelKind,
  type Context,
  channelNameSchema,
  closedObject,
  defineOperation,
  didYouMean,
  fail,
  isObject,
  projectSchema,
  type ReadSql,
  toIso,
  toned,
  type WritePath,
} from "../sdk/index.js";
import { allChannels, channelNames, scrub } from "./outbox.js";
import { followAnew, followChange } from "./statuses/follow.js";
import { type ChannelRow, COMMIT_STATUS, OPEN } from "./tables.js";

const endpoints = () => import("./endpoints.js");

export const channelName = () => channelNameSchema.describe("The channel's name");

const channelSchema = () =>
  z.object({
    name: z.string(),
    kind: z.string(),
    enabled: z.boolean(),
    project: z.string().optional(),
    disabledBy: z.string().optional(),
    createdAt: z.string(),
  });

function toChannel(row: ChannelRow): z.infer<ReturnType<typeof channelSchema>> {
  const { name, kind, disabled, created_at } = row;

  return {
    name,
    kind,
    enabled: disabled === null,
    project: row.project ?? undefined,
    disabledBy: disabled ?? undefined,
    createdAt: toIso(created_at),
  };
}

export function findChannel(sql: ReadSql, name: string): ChannelRow {
  const channels = new Map(allChannels(sql).map((channel) => [channel.name, channel]));

  return (
    channels.get(name) ??
    fail("not_found", `There is no such channel.${didYouMean(name, channels.keys())}`, {
      field: "name",
      remedy: "See `recall alert list`.",
    })
  );
}

const addInput = () =>
  closedObject({
    name: channelName(),
    slack: z.string().optional().describe("A Slack incoming webhook URL"),
    webhook: z.string().optional().describe("A URL for signed Standard Webhooks"),
    github: z.string().optional().describe("OWNER/NAME or a repository's URL, for commit statuses"),
    githubToken: z.string().optional().describe("A token that may write them"),
    dashboard: z.string().optional().describe("The server's URL, which they link to"),
    project: projectSchema.optional().describe("Whose gates they show (default: the repository's)"),
    kind: z.string().optional().describe("A kind of channel that a plugin adds"),
    url: z.string().optional().describe("Its address"),
    secret: z
      .string()
      .regex(
        /^(?:whsec_)?[A-Za-z0-9+/]{22,}={0,2}$/,
        "expected whsec_ and 16 or more bytes in base64",
      )
      .optional()
      .describe("The signing key (default: a new one)"),
    replace: z.boolean().default(false).describe("Replace the channel of that name, and enable it"),
  });

type AddRequest = z.output<ReturnType<typeof addInput>>;

interface Destination {
  kind: ChannelKind;
  url: string;
  secret?: string;
  project?: string;
  dashboard?: string;
}

/** No message here quotes the URL: it is as good as a password. */
async function destinationOf(request: AddRequest, context: Context): Promise<Destination> {
  const { slack, webhook, github, kind, url } = request;
  const given = [
    ["slack", slack],
    ["webhook", webhook],
    [COMMIT_STATUS, github],
    [kind, url],
  ].filter(([, address]) => address !== undefined);
  const [name, address] = given[0] ?? [];

  if (given.length !== 1 || name === undefined || address === undefined) {
    fail(
      "usage",
      "Give one of --slack URL, --webhook URL, --github REPOSITORY, or --kind with --url.",
    );
  }

  const kinds = await context.extensions(CHANNEL_KINDS);
  const found =
    kinds.find((candidate) => candidate.kind === name) ??
    fail(
      "invalid_input",
      `The kinds of channel are: ${kinds.map((each) => each.kind).join(", ")}.`,
      { field: "kind" },
    );

  if (name === COMMIT_STATUS) {
    const { githubChannel } = await import("./statuses/channel.js");

    return { kind: found, ...githubChannel({ ...request, github: address }, context) };
  }

  if (request.githubToken ?? request.dashboard) {
    fail("usage", "--github-token and --dashboard go only with --github.");
  }

  const isHttp = /^https?:$/.test(URL.parse(address.trim())?.protocol ?? "");
  if (!isHttp && ["slack", "webhook"].includes(name)) {
    fail("invalid_input", "The URL must start with https:// or http://.", { field: name });
  }

  return { kind: found, url: address.trim(), secret: request.secret };
}

export const add = defineOperation({
  name: "alert.add",
  summary: "Add a channel that alerts go to",
  description:
    "The URL and the signing key go into a private file beside the store. A new key is shown once.",
  access: "write",
  permission: "admin",
  input: addInput,
  output: () => channelSchema().extend({ secret: z.string().optional() }),
  async run(input, context) {
    const { name, replace } = input;
    const destination = await destinationOf(input, context);
    const { kind, url, secret, project = null, dashboard = null } = destination;
    const made =
      kind.signed && !secret ? (await import("./webhook.js")).newSigningKey() : undefined;
    const { saveEndpoint } = await endpoints();

    return context.transaction(({ sql, notePolicy }) => {
      if (!replace && channelNames(sql).includes(name)) {
        fail("name_taken", `The channel \`${name}\` exists.`, {
          field: "name",
          remedy: "Add --replace to change it.",
        });
      }

      followAnew(sql, name, project, context.now());
      sql.run(
        "REPLACE INTO alert_channels (name, kind, created_at, project, dashboard) VALUES (?, ?, ?, ?, ?)",
        ...[name, kind.kind, context.now(), project, dashboard],
      );
      sql.run(
        "UPDATE alert_deliveries SET next_at = ? WHERE channel = ? AND next_at IS NOT NULL",
        context.now(),
        name,
      );
      notePolicy("alert.add", { channel: name, kind: kind.kind, project: destination.project });
      saveEndpoint(context.store.path, name, { url, secret: secret ?? made });

      return { ...toChannel(findChannel(sql, name)), secret: made };
    });
  },
  cli: {
    arguments: ["name"],
    ownFlags: ["project"],
    examples: [
      'alert add team --slack "$SLACK_URL"',
      "alert add pager --webhook https://example.com/hook",
      'alert add statuses --github acme/api --github-token "$TOKEN" --dashboard https://recall.example.com',
    ],
  },
  view: ({ name, kind, secret }) => [
    {
      line: [
        toned("good", "Added"),
        `the ${kind} channel ${name}. Try it with \`recall alert test ${name}\`.`,
      ],
    },
    ...(secret ? [{ line: ["Its signing key, shown only now:", secret] }] : []),
  ],
});

export const list = defineOperation({
  name: "alert.list",
  summary: "List the channels",
  access: "read",
  permission: "read",
  remote: "store",
  input: () => closedObject({}),
  output: () => z.object({ channels: z.array(channelSchema()) }),
  run: (_, context) => ({ channels: context.read(({ sql }) => allChannels(sql).map(toChannel)) }),
  cli: { examples: ["alert list"] },
  view: ({ channels }) => [
    {
      columns: ["channel", "kind", "state"],
      rows: channels.map(({ name, kind, disabledBy }) => [
        name,
        kind,
        disabledBy ? toned("bad", `disabled by ${disabledBy}`) : "enabled",
      ]),
      empty: "No channels. Add one with `recall alert add`.",
    },
  ],
});

export const enable = defineOperation({
  name: "alert.enable",
  summary: "Turn a disabled channel on again, with the same URL and key",
  description: "What has waited for it is then sent. For another URL, use `alert add --replace`.",
  access: "write",
  permission: "admin",
  input: () => closedObject({ name: channelName() }),
  output: channelSchema,
  run: ({ name }, context) =>
    context.transaction(({ sql, notePolicy }) => {
      if (findChannel(sql, name).disabled !== null) {
        sql.run("UPDATE alert_channels SET disabled = NULL WHERE name = ?", name);
        notePolicy("alert.enable", { channel: name });
      }

      return toChannel(findChannel(sql, name));
    }),
  cli: { arguments: ["name"], examples: ["alert enable pager"] },
  view: ({ name }) => [{ line: [`The channel ${name} is`, toned("good", "on.")] }],
});

export const remove = defineOperation({
  name: "alert.remove",
  summary: "Remove a channel, and drop what was waiting for it",
  access: "write",
  permission: "admin",
  input: () => closedObject({ name: channelName() }),
  output: () => z.object({ name: z.string(), dropped: z.int() }),
  async run({ name }, context) {
    const dropped = await context.transaction(({ sql, notePolicy }) => {
      const waiting = sql.run(
        `UPDATE alert_deliveries SET state = 'dropped', next_at = NULL WHERE channel = ? AND state IN ${OPEN}`,
        name,
      );

      // Alerts can be waiting for a channel that was never added.
      if (waiting === 0) findChannel(sql, name);
      followAnew(sql, name, null, context.now());
      sql.run("DELETE FROM alert_channels WHERE name = ?", name);
      notePolicy("alert.remove", { channel: name });

      return waiting;
    });

    (await endpoints()).removeEndpoint(context.store.path, name);

    return { name, dropped };
  },
  cli: { arguments: ["name"], examples: ["alert remove pager"] },
  view: ({ name, dropped }) => [
    { line: [toned("good", "Removed"), `${name}; ${dropped} dropped.`] },
  ],
});

export const writePath: WritePath = {
  hooks: [
    {
      name: "known-channels",
      phase: "validate",
      types: ["record"],
      imports: false,
      run(write, context) {
        const spec =
          write.type === "record" &&
          write.family === "program" &&
          isObject(write.value) &&
          write.value.spec;
        const named = isObject(spec) && Array.isArray(spec.alerts) ? spec.alerts : [];
        const known = context.read(({ sql }) => channelNames(sql));

        return named
          .filter((name) => !known.includes(String(name)))
          .map((name) => ({
            decision: "warn",
            code: "channel_missing",
            message: `There is no channel \`${name}\` yet. Its alerts will wait until it is added.`,
            field: "alerts",
          }));
      },
    },
  ],

  applied(change, sql) {
    if (change.entry.action === "purge") scrub(sql, change.entry.targetId);
    followChange(change, sql);
  },
};
