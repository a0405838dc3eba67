import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { printable } from "../../../../schemas/text.js";
import type { InputOf } from "../../../library/recall.js";
import { outcomeOf, problemOf } from "../../action.js";
import { useDraft } from "../../draft.js";
import { Suggestions } from "../../filters.js";
import { Banner, CellLink, Heading } from "../../parts.js";
import { Loaded, useOnce, useQuery } from "../../query.js";
import { cellRoute, linkTo, type Route } from "../../route.js";
import { useSession } from "../../session.js";
import type { Note } from "./note-buttons.js";
import { KINDS, plainWord } from "./words.js";

interface Fields {
  text: string;
  kind: string;
  project: string;
  topics: string;
  pin: boolean;
  /** For a correction. */
  wasWrong: boolean;
}

function textOf({ title, body }: Note): string {
  if (body.trim() === "") return title;

  return body.trim().startsWith(title.replace(/…$/, "")) ? body : `${title}\n${body}`;
}

function fieldsOf(old: Note | undefined, project: string): Fields {
  return {
    text: old ? textOf(old) : "",
    kind: old?.kind ?? "observation",
    project: old?.scope.project ?? project,
    topics: old?.tags.topics?.join(", ") ?? "",
    pin: old?.pinned ?? false,
    wasWrong: false,
  };
}

/** A correction keeps what the form does not show: above all, that no model is to be given it. */
function requestOf(typed: Fields, old: Note | undefined): InputOf<"remember"> {
  const { text, kind, project, topics, pin, wasWrong } = typed;
  const tag = topics.split(",").flatMap((topic) => topic.trim() || []);
  const own = { text: text.trim(), kind, project: project.trim() || undefined, tag, pin };
  if (!old) return own;

  return {
    ...own,
    [wasWrong ? "contradicts" : "supersedes"]: [old.id],
    type: kind === old.kind ? old.tags.type?.[0] : undefined,
    importance: old.importance,
    expires: old.policy.expires_at,
    withheld: old.policy.allow_background_use === false,
  };
}

function NoteForm({ old }: { old?: Note }): VNode {
  const { client, identity, pulse, announce } = useSession();
  const blank = fieldsOf(old, identity.projects?.[0] ?? "");
  const { typed, change, discard } = useDraft(`note ${old?.id ?? ""}`, blank);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  const known = useOnce((reader) => reader.call("memory.stats", {}));

  useLayoutEffect(() => field.current?.focus(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;

    setBusy(true);

    try {
      if (typed.text.trim() === "") throw new Error("Write the note first.");
      if (old && typed.text.trim() === blank.text.trim())
        throw new Error("The text is as it was. Change it to say what is true now.");

      const result = await client.call("remember", requestOf(typed, old));
      const { node, related, duplicateOf } = result;

      announce(outcomeOf(result, duplicateOf ? "That was written already." : "Saved."));
      discard();
      pulse.beat();

      // The writer may have gone elsewhere meanwhile.
      if (!field.current) return;

      if (!node) location.replace(linkTo("reviews"));
      else
        location.replace(
          related.length > 0 ? linkTo("unsettled", { note: node.id }) : cellRoute(node.id),
        );
    } catch (error) {
      if (!field.current)
        announce(`Your note was not saved, and its draft is kept: ${problemOf(error)}`);
      setProblem(problemOf(error));
      setBusy(false);
    }
  }

  const choice = (wasWrong: boolean, label: string): VNode => (
    <label class="check">
      <input
        type="radio"
        name="how"
        checked={typed.wasWrong === wasWrong}
        onChange={() => change({ wasWrong })}
      />
      {label}
    </label>
  );

  return (
    <form class="card panel" onSubmit={submit}>
      <label class="field">
        {old ? "What is true now" : "Note"}
        <textarea
          ref={field}
          rows={5}
          required
          value={typed.text}
          onInput={(event) => change({ text: event.currentTarget.value })}
        />
        <small>One claim. Its first line is its title.</small>
      </label>
      {old && (
        <fieldset>
          <legend>The old note</legend>
          {choice(false, "Was right in its time: replace it")}
          {choice(true, "Was wrong: contradict it, which counts against its author")}
        </fieldset>
      )}
      <div class="row">
        <label class="field">
          Kind
          <select
            value={typed.kind}
            onChange={(event) => change({ kind: event.currentTarget.value })}
          >
            {[...new Set([...KINDS, blank.kind])].map((kind) => (
              <option key={kind} value={kind}>
                {plainWord(kind)}
              </option>
            ))}
          </select>
        </label>
        <label class="field">
          Project
          <input
            list="projects"
            placeholder="Every project"
            autocapitalize="none"
            value={typed.project}
            onInput={(event) => change({ project: event.currentTarget.value })}
          />
          <Suggestions
            id="projects"
            values={identity.projects ?? Object.keys(known?.byProject ?? {})}
          />
        </label>
        <label class="field">
          Topics
          <input
            placeholder="cache, checkout"
            value={typed.topics}
            onInput={(event) => change({ topics: event.currentTarget.value })}
          />
        </label>
      </div>
      <label class="check">
        <input type="checkbox" checked={typed.pin} onChange={() => change({ pin: !typed.pin })} />
        Pin it, so that agents are always told it first
      </label>
      {problem && <Banner tone="bad">{problem} What you typed is kept.</Banner>}
      <div class="buttons">
        <a class="button" href={old ? cellRoute(old.id) : linkTo("search")} onClick={discard}>
          Discard
        </a>
        <button type="submit" class="primary" aria-disabled={busy}>
          Save
        </button>
      </div>
    </form>
  );
}

function Correction({ id }: { id: string }): VNode {
  const query = useQuery((client) => client.call("history", { ref: id }));

  return (
    <Loaded query={query}>
      {({ id: own, current, lineage }) => {
        const [old, latest] = [own, current].map((wanted) =>
          lineage.find((each) => each.id === wanted),
        );

        return (
          <>
            {old && <blockquote class="prose">{printable(textOf(old))}</blockquote>}
            {latest && latest !== old && (
              <Banner tone="warn">
                It has been corrected since: <CellLink id={latest.id}>{latest.title}</CellLink>
              </Banner>
            )}
            {old && <NoteForm key="form" old={old} />}
          </>
        );
      }}
    </Loaded>
  );
}

export function WritePage({ subject }: Route): VNode {
  return (
    <>
      <Heading title={subject ? "Correct a note" : "Write a note"} />
      {subject ? <Correction id={subject} /> : <NoteForm />}
    </>
  );
}
