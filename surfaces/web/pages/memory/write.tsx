import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { printable } from "../../../../schemas/text.js";
import type { InputOf } from "../../../library/recall.js";
import { outcomeOf, problemOf } from "../../action.js";
import { useDraft } from "../../draft.js";
import { Banner, CellLink, Heading } from "../../parts.js";
import { Loaded, useQuery } from "../../query.js";
import { cellRoute, linkTo, type Route } from "../../route.js";
import { useSession } from "../../session.js";
import type { Note } from "./note-buttons.js";
import { EVERY_PROJECT, ProjectField } from "./project-field.js";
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
  const own = { text: text.trim(), kind, project: project.trim(), tag, pin };
  if (!old) return own;

  return {
    ...own,
    [wasWrong ? "contradicts" : "supersedes"]: [old.id],
    type: kind === old.kind ? old.tags.type?.[0] : undefined,
    anchors: old.tags.branch && { branch: old.tags.branch },
    importance: old.importance,
    expires: old.policy.expires_at,
    withheld: old.policy.allow_background_use === false,
  };
}

/** The same words again would only shed what stands against them. */
function demandChange(typed: Fields, blank: Fields, old: Note | undefined): void {
  const isRefiled = (["kind", "project", "topics"] as const).some(
    (name) => typed[name] !== blank[name],
  );
  const mayKeepText = isRefiled && !typed.wasWrong && old?.challengedBy.length === 0;

  if (typed.text.trim() === "") throw new Error("Write the note first.");
  if (typed.text.trim() === blank.text.trim() && !mayKeepText)
    throw new Error("The text is as it was. Change it to say what is true now.");
}

function NoteForm({ old }: { old?: Note }): VNode {
  const { client, identity, pulse, announce } = useSession();
  const blank = fieldsOf(old, identity.project ?? identity.projects?.[0] ?? EVERY_PROJECT);
  const { typed, change, discard } = useDraft(`note ${old?.id ?? ""}`, blank);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);

  useLayoutEffect(() => field.current?.focus(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;

    setBusy(true);

    try {
      demandChange(typed, blank, old);

      const result = await client.call("remember", requestOf(typed, old));
      const { node, related, duplicateOf } = result;

      const outcome = outcomeOf(result, duplicateOf ? "That was written already." : "Saved.");

      // A note that is contradicted stays active, and with its pin every agent would be shown it.
      if (node && old?.pinned && typed.wasWrong)
        await client.call("memory.pin", { id: old.id, off: true });

      announce(outcome);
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
        <ProjectField value={typed.project} onChange={(project) => change({ project })} />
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
            {old && old.evidence.contradicts.length > 0 && (
              <Banner tone="info">
                This note contradicts another, or stops a gate, and no correction ends that. If it
                should not, <a href={cellRoute(old.id)}>withdraw the note</a> instead.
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
