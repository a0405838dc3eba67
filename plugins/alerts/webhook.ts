import { createHmac, randomBytes } from "node:crypto";
import type { ChannelRequest, ChannelResult } from "../sdk/index.js";
import { post } from "./post.js";

const PREFIX = "whsec_";

export function newSigningKey(): string {
  return PREFIX + randomBytes(32).toString("base64");
}

/** Standard Webhooks, version 1 signatures. */
export async function sendWebhook(request: ChannelRequest): Promise<ChannelResult> {
  const { alert, deliveryId, secret = "" } = request;
  const body = JSON.stringify({ type: `alert.${alert.status}`, timestamp: alert.at, data: alert });

  // The time of this attempt: receivers refuse an old one as a replay.
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", Buffer.from(secret.replace(PREFIX, ""), "base64"))
    .update(`${deliveryId}.${timestamp}.${body}`)
    .digest("base64");

  const { status, result } = await post(request, body, {
    "webhook-id": deliveryId,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  });

  return status === 410 ? { outcome: "gone", detail: result.detail } : result;
}
