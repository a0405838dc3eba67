import type { VNode } from "preact";
import type { OutputOf } from "../../../library/recall.js";
import { Actor } from "../../actor.js";
import { Badge, CellLink, CommitLink, Text, Time } from "../../parts.js";
import { Table } from "../../table.js";
import type { Why } from "./confidence.js";
import { NoteState } from "./note-state.js";
import { plainWord } from "./words.js";

type History = OutputOf<"history">;

const EVENTS_SHOWN = 100;

interface Moment {
  at: string;
  actor: string;
  event: string;
  title: string;
  /** Another cell than this one. */
  cellId?: string;
  commit?: string;
  reason?: string;
  isUndone?: boolean;
}

/** The entries about the cell and its versions, and the arrival of each edge, newest first. */
function momentsOf({ id, events, lineage }: History, why: Why): Moment[] {
  const titles = new Map(lineage.map((cell) => [cell.id, cell.title]));
  const voices = [...why.supporters, ...why.challengers, ...why.leftOut];
  const speakers = new Set(voices.map((voice) => voice.id));

  const entries = events
    .filter(({ action, cellId }) => action !== "admit" || !speakers.has(cellId))
    .map(({ at, actor, action, cellId, reason, rolledBackBy }) => ({
      at,
      actor,
      event: plainWord(action),
      isUndone: rolledBackBy !== undefined,
      reason,
      ...(cellId === id ? { title: "This note" } : { title: titles.get(cellId) ?? cellId, cellId }),
    }));

  const edges = voices.map(({ at, actor, kind, verdict, title, commit, id: source }) => ({
    at,
    actor,
    event: plainWord(verdict ?? kind),
    commit,
    ...(kind === "verdict" ? { title: `Check: ${title}` } : { title, cellId: source }),
  }));

  return [...entries, ...edges].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).reverse();
}

/** Newest first. */
export function Versions({ id: shown, current, lineage }: History): VNode {
  return (
    <Table
      rows={lineage.toReversed()}
      keyOf={({ id }) => id}
      columns={[
        {
          name: "State",
          draw: (note) => (
            <>
              {note.id === current && <Badge tone="good">current</Badge>} <NoteState {...note} />
            </>
          ),
        },
        {
          name: "Note",
          kind: "wide",
          draw: ({ id, title, status }) => {
            const text = <CellLink id={id === shown ? undefined : id}>{title}</CellLink>;

            return (
              <>
                {status === "rolled_back" ? <s>{text}</s> : text}
                {id === shown && <span class="quiet"> (this page)</span>}
              </>
            );
          },
        },
        { name: "By", draw: ({ actor }) => <Actor name={actor} /> },
        { name: "When", draw: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
    />
  );
}

export function CellHistory({ history, why }: { history: History; why: Why }): VNode {
  const moments = momentsOf(history, why);

  return (
    <>
      <Table
        rows={moments.slice(0, EVENTS_SHOWN)}
        keyOf={({ at, event, title }) => `${at} ${event} ${title}`}
        columns={[
          { name: "When", draw: ({ at }) => <Time at={at} /> },
          { name: "Actor", draw: ({ actor }) => <Actor name={actor} /> },
          { name: "Event", draw: ({ event }) => <Badge tone="muted">{event}</Badge> },
          {
            name: "Subject",
            kind: "wide",
            draw: ({ cellId, title, commit, reason, isUndone }) => (
              <>
                <CellLink id={cellId}>{title}</CellLink> {commit && <CommitLink commit={commit} />}
                {isUndone && <Badge tone="warn">since rolled back</Badge>}
                {reason && (
                  <small>
                    <Text>{reason}</Text>
                  </small>
                )}
              </>
            ),
          },
        ]}
      />
      {moments.length > EVENTS_SHOWN && (
        <small>
          The latest {EVENTS_SHOWN} of {moments.length}
        </small>
      )}
    </>
  );
}
