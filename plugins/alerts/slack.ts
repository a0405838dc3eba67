import {
  type Alert,
  type ChannelKind,
  type ChannelRequest,
  type ChannelResult,
  type CheckState,
  clip,
  oneLine,
} from "../sdk/index.js";
import { post } from "./post.js";

const HEADER_LENGTH = 150;
const SECTION_LENGTH = 3000;
const FINAL_STATUSES = { 400: "failed", 403: "failed", 404: "failed", 410: "failed" } as const;
const MARKS = { firing: "🔴", resolved: "🟢", notice: "🔵" };

/** Escaped as Slack asks, and only then cut, never through an entity. */
function slackText(text: string, length: number): string {
  const escaped = oneLine(text)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");

  return clip(escaped, length).replace(/&[a-z]*…$/, "…");
}

/** Plain text, so that nothing in a title becomes a link, a mention or formatting. */
function block(type: "header" | "section", text: string, length: number): object {
  return { type, text: { type: "plain_text", text: slackText(text, length), emoji: false } };
}

/** The only markup in a message. Its address holds nothing that a writer chose but a commit's id. */
function linkBlock(url: string): object {
  const text = `<${slackText(url, SECTION_LENGTH / 2)}|Open in Recall>`;

  return { type: "section", text: { type: "mrkdwn", text, verbatim: true } };
}

function checkLine({ check, verdict, commit, failures, runUrl }: CheckState): string {
  const tests = failures && `(${failures.join(", ")})`;

  return [check, verdict, commit && `on ${commit}`, tests, runUrl].filter(Boolean).join(" ");
}

function linesOf(alert: Alert): string[] {
  const { program, before, after, member, evidence, reasons, checks = [] } = alert;
  const told = checks.filter(
    ({ verdict }) => alert.status === "resolved" || verdict !== "verified",
  );
  const value =
    after === undefined ? "" : `: value ${before === undefined ? "" : `${before} → `}${after}`;

  return [
    `${program.operation} ${program.name}${value}`,
    ...told.map(checkLine),
    ...(member
      ? [`${member.handle} "${member.title}" moved ${member.before} → ${member.after}`]
      : []),
    ...evidence.map(({ actor, action, title }) => `${actor} ${action}: ${title}`),
    ...reasons,
  ].filter((line) => oneLine(line) !== "");
}

async function send(request: ChannelRequest): Promise<ChannelResult> {
  const { alert } = request;
  const lines = linesOf(alert);

  const message = {
    text: slackText([alert.summary, ...lines.slice(1, 4)].join(". "), SECTION_LENGTH),
    mrkdwn: false,
    blocks: [
      block("header", `${MARKS[alert.status]} ${alert.summary}`, HEADER_LENGTH),
      ...lines.map((line) => block("section", line, SECTION_LENGTH)),
      ...(alert.url ? [linkBlock(alert.url)] : []),
    ],
  };

  return post(request, JSON.stringify(message), FINAL_STATUSES);
}

/** Slack allows about one message a second on a webhook. */
export const slack: ChannelKind = { kind: "slack", minIntervalMs: 1000, send };
