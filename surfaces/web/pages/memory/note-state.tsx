import type { VNode } from "preact";
import { Badge } from "../../parts.js";
import { plainWord } from "./words.js";

interface Note {
  status: string;
  challengedBy: string[];
  pinned?: true;
}

/** Nothing, for a note that simply stands. */
export function NoteState({ status, challengedBy, pinned }: Note): VNode {
  if (status !== "active") return <Badge tone="muted">{plainWord(status)}</Badge>;

  return (
    <>
      {challengedBy.length > 0 && <Badge tone="warn">challenged</Badge>}{" "}
      {pinned && <Badge tone="info">pinned</Badge>}
    </>
  );
}
