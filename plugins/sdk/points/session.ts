import { defineExtensionPoint } from "../../../schemas/extension.js";

export interface SessionMessage {
  role: string;
  content: string;
}

export interface ExtractedNote {
  content: string;
  type?: string;
  tags?: string[];
}

/** Finds what is worth keeping in a conversation. It is shown no credential. */
export type SessionExtractor = (
  messages: readonly SessionMessage[],
) => ExtractedNote[] | Promise<ExtractedNote[]>;

export const SESSION_EXTRACTORS = defineExtensionPoint<SessionExtractor>("session-extractors");
