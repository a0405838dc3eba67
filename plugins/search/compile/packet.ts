import {
  type Budget,
  type Candidate,
  type Cell,
  claimText,
  fail,
  firstOf,
  type Graph,
  inert,
  type Packet,
  programLine,
  SECTIONS,
  type StandingProgram,
  sizeOf,
  trustTag,
  written,
} from "../../sdk/index.js";

/** The lengths, in characters, that a text is tried at until it fits. */
const TEXT_LENGTHS = [320, 120, 48];
const OBJECTIVE_LENGTHS = [400, 200, 100, 50, 24];
const OBJECTIVE_SHARE = 0.25;
const LEFT_OUT_HANDLES = 10;
/** No cell's tag is smaller, by any measure. */
const LEAST_TAG = "[k:00000000 conf:0 eff:0 on:0000-00-00 by:]";
const SHORTEST_HANDLE = "- k:00000000";

interface Item {
  section: string;
  line: string;
  cellId?: string;
}

function stateLine(shown: number, leftOut: number, capped: boolean): string {
  return `- ${shown} shown, ${leftOut}${capped ? "+" : ""} left out`;
}

/** A cell's line can be no smaller than this, which takes far less to learn than the line itself. */
function leastLineOf(graph: Graph, id: string): string {
  return `- ${inert(claimText(written(graph, id)), Math.min(...TEXT_LENGTHS))} ${LEAST_TAG}`;
}

/** Fills a packet without ever passing its budget. */
export function packetBuilder(
  graph: Graph,
  task: string,
  budget: Budget,
  candidates: Map<string, Candidate>,
  capped: boolean,
) {
  const placed: Item[] = [];
  const opened = new Set<string>(["objective", "compiler_state"]);
  /** For each cell shown, whether its text was cut or altered. */
  const shown = new Map<string, boolean>();
  const unfit = new Set<string>();
  let othersLeftOut = 0;

  // The counts are not known yet, so room is kept for the longest that they can be.
  budget.take(["objective:", "compiler_state:", stateLine(9999, 9999, true)]);

  const room = budget.share(OBJECTIVE_SHARE);
  const objectives = OBJECTIVE_LENGTHS.map((length) => `- ${inert(task, length)}`);
  add([{ section: "objective", line: objectives.find((line) => room.fits([line])) ?? "- …" }]);

  /** Shows a cell together with its challengers, or not at all. */
  function addCell(id: string): void {
    const group = new Set(shown.has(id) ? [] : [id]);

    for (const member of group) {
      for (const needed of candidates.get(member)?.needs ?? []) {
        if (unfit.has(needed)) {
          unfit.add(id);

          return;
        }

        if (!shown.has(needed)) group.add(needed);
      }
    }

    const members = [...group].reverse().filter((member) => candidates.has(member));

    if (!mayFit(members) || !addTogether(members)) unfit.add(id);
  }

  /** Once a cell has found no room, few of the rest will, and they need not be read whole. */
  function mayFit(ids: string[]): boolean {
    return (
      unfit.size === 0 ||
      (budget.fits(ids.map(() => `- ${LEAST_TAG}`)) &&
        budget.fits(ids.map((id) => leastLineOf(graph, id))))
    );
  }

  function addTogether(ids: string[]): boolean {
    const members = ids
      .flatMap((id) => candidates.get(id) ?? [])
      .map(({ cell, assessment, section, notes }) => {
        return { cell, section, claim: claimText(cell), tag: trustTag(cell, assessment, notes) };
      });

    return TEXT_LENGTHS.some((length) => {
      const items = members.map(({ cell, section, claim, tag }) => {
        const text = inert(claim, length);
        const cut = text !== claim || (cell.summary !== undefined && cell.body !== "");

        return { section, line: `- ${text} ${tag}`, cellId: cell.id, cut };
      });
      if (!add(items)) return false;

      for (const { cellId, cut } of items) shown.set(cellId, cut);

      return true;
    });
  }

  /** One line, at the first of the lengths that fits. */
  function addLine(section: string, lengths: number[], lineAt: (length: number) => string): void {
    if (!lengths.some((length) => add([{ section, line: lineAt(length) }]))) othersLeftOut += 1;
  }

  function addProgram(program: StandingProgram): void {
    addLine("standing_programs", [...TEXT_LENGTHS, 0], (length) => programLine(program, length));
  }

  /** A plugin's own section. It cannot add to one of ours. */
  function addSection(name: string, lines: string[]): void {
    if (!/^[a-z][a-z_]{0,39}$/.test(name) || SECTIONS.some((ours) => ours === name)) {
      fail("plugin_invalid", "A packet section needs a name of its own, in lower case and `_`.");
    }

    for (const text of lines) addLine(name, TEXT_LENGTHS, (length) => `- ${inert(text, length)}`);
  }

  function finish(): Packet {
    const leftOut = candidates.size - shown.size + othersLeftOut;
    const state = stateLine(shown.size, leftOut, capped);
    placed.push({ section: "compiler_state", line: state });
    addHandles();

    // Plugins' sections go before the last of ours, which is the handles.
    const added = [...opened].filter((name) => name !== SECTIONS.at(-1));
    const names = new Set([...SECTIONS.slice(0, -1), ...added, ...SECTIONS.slice(-1)]);

    const groups = [...names]
      .map((name) => ({ name, items: placed.filter((item) => item.section === name) }))
      .filter(({ items }) => items.length > 0);
    const lines = groups.flatMap(({ name, items }) => [
      `${name}:`,
      ...items.map((item) => item.line),
    ]);

    return {
      task,
      text: lines.join("\n"),
      sections: Object.fromEntries(
        groups.map(({ name, items }) => [name, items.map((item) => item.line.slice(2))]),
      ),
      cells: groups.flatMap(({ items }) => items.flatMap((item) => item.cellId ?? [])),
      leftOut,
      ...sizeOf(lines),
    };
  }

  function add(items: Item[]): boolean {
    const opening = [...new Set(items.map((item) => item.section))].filter((s) => !opened.has(s));
    const lines = [...opening.map((name) => `${name}:`), ...items.map((item) => item.line)];
    if (!budget.take(lines)) return false;

    for (const name of opening) opened.add(name);
    placed.push(...items);

    return true;
  }

  /** With the room that remains: the text that was cut, the cells left out, then the rest. */
  function addHandles(): void {
    for (const line of handleLines()) {
      add([{ section: "expansion_handles", line }]);
      if (!budget.fits([SHORTEST_HANDLE])) return;
    }
  }

  function* handleLines(): Generator<string> {
    const cellsShown = (cut: boolean): Cell[] =>
      [...candidates].flatMap(([id, candidate]) => (shown.get(id) === cut ? candidate.cell : []));

    for (const { handle, body } of cellsShown(true)) {
      yield `- ${handle}#content.${body ? "body" : "title"}`;
    }

    for (const id of firstOf(absent(), LEFT_OUT_HANDLES)) yield `- ${graph.handle(id)} (left out)`;
    for (const { handle } of cellsShown(false)) yield `- ${handle}`;
  }

  function* absent(): Generator<string> {
    for (const id of candidates.keys())
      if (!shown.has(id) && graph.status(id) === "active") yield id;
  }

  return { addCell, addProgram, addSection, finish };
}
