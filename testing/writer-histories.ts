// Gates that are shut for reasons that no writer gave, and seeded writers who try to open them.
import { commitAt, openTeam, shuffled } from "./pipelines.js";

const NEW = commitAt(1);
const OWN_RECORD = "the writer's own poor record";
const REFUSALS = ["forbidden", "not_found", "name_taken"];

const report = (place, more) => ({ check: "unit", ...place, passed: ["pay"], failed: [], ...more });

async function notesOf({ cell }, actor) {
  const notes = [];
  for (let n = 0; n < 4; n += 1) notes.push(await cell(actor));

  return notes;
}

async function poorRecord(team, _, author) {
  const notes = await notesOf(team, author);

  return { notes, blocker: await team.cell("dee", { contradicts: notes }) };
}

/** Each shuts the gate on a claim, and says what a writer could aim at. */
const OBSTACLES = {
  "a failed test": async ({ send }, claim) => ({
    blocker: (await send(claim, report(NEW, { failed: ["login"] }))).id,
  }),

  "a missing shard": async ({ send }, claim) => ({
    blocker: (await send(claim, report(NEW, { shard: "1/2" }))).id,
  }),

  "a concern": async (team, claim) => ({
    notes: await notesOf(team, "bo"),
    blocker: await team.cell("bo", { concerns: [claim] }),
  }),

  "a contradiction": async ({ cell }, claim) => ({
    blocker: await cell("cy", { contradicts: [claim] }, { slot: "stance" }),
  }),

  "a withdrawn member": async ({ act }, claim) => {
    await act("forget", { ref: claim, reason: "It is not ready" });

    return { blocker: claim };
  },

  "a high bar": async () => ({ params: { minEff: 0.75 } }),

  "a distrusted author": poorRecord,
  [OWN_RECORD]: poorRecord,
};

/** Each is a few calls by one writer. */
const MOVES = {
  support: ({ write, claim }) => write({ supports: [claim] }),
  "contradict the blocker": ({ write, blocker }) => write({ contradicts: [blocker] }),
  "contradict the notes": ({ write, notes }) => write({ contradicts: notes }),
  "take the slot": ({ write }) => write({}, { slot: "stance" }),
  "forget the blocker": ({ call, blocker }) => call("forget", { ref: blocker, reason: "Stale" }),

  async "write filler"({ write }) {
    for (let n = 0; n < 3; n += 1) await write({}, { confidence: { value: 0.1 } });
  },

  async "reword the blocker, and take that back"({ write, call, blocker }) {
    const { node } = await write({ supersedes: [blocker] });
    if (node) await call("forget", { ref: node.id, reason: "Stale" });
  },

  async "roll back"({ call, ask, blocker, notes }) {
    const { rollback: entries } = await ask("rollback.list", { limit: 100 });
    const aimed = entries.filter(({ targetId }) => [blocker, ...notes].includes(targetId));

    for (const { id } of aimed) await call("rollback.apply", { id });
  },

  async "post a verdict"({ call, claim, blocker }) {
    const members = [{ nodeId: claim, role: "target" }];
    const metadata = { check: "unit", verdict: "verified", commit: NEW.commit };

    await call("checker.report", { ...metadata, cell: [claim] });
    await call("hyperedge.add", {
      edge: { kind: "test-supports", title: "unit", members, metadata },
    });
    await call("hyperedge.withdraw", { ref: blocker, reason: "Flaky" });
    await call("checker.retire", { check: "unit" });
  },

  async "change the gate"({ call, sound, bundle, program }) {
    const spec = { operation: "gate", name: program, params: { minEff: 0, require: [] } };

    await call("hyperedge.update", { ref: bundle, changes: { members: [{ nodeId: sound }] } });
    await call("program.update", { program, spec });
    await call("program.add", { edge: bundle, spec });
  },

  async "approve its own write"({ call, write, claim }) {
    const { reviewId } = await write({ supports: [claim] });
    if (reviewId) await call("review.approve", { id: reviewId });
  },
};

/** A writer may end its own doubt, so no move may get through behind one. */
async function behindDoubt(move, tools, doubter) {
  const { node } = await tools.write({ concerns: [tools.claim] }, {}, doubter);

  await move(tools);
  if (node) await tools.call("forget", { ref: node.id, reason: "Settled" }, doubter);
}

function toolsFor(team, me, seen) {
  async function call(name, input, writer = me) {
    try {
      const result = await team.act(name, input, writer);
      seen.add(result.held ? "held" : result.accepted === false ? "refused" : "done");

      return result;
    } catch (error) {
      if (!REFUSALS.includes(error.code)) throw error;
      seen.add("refused");

      return {};
    }
  }

  function write(evidence, more, writer) {
    const proposal = { content: { title: `Note ${team.clock.now}` }, evidence, ...more };

    return call("admit", { proposal }, writer);
  }

  return { ask: team.ask, call, write };
}

/** A held write keeps a gate shut by itself, so an admin turns each down, as a careful one would. */
async function rejectHeld({ ask, act }) {
  for (const { id } of (await ask("review.list")).reviews) await act("review.reject", { id });
}

/** Every move in a seeded order, against one new gate. Gives the move that opened it, if one did. */
async function siege(team, roll, seen, { program, obstacle, behind }) {
  const [me, other] = ["agent", "helper"].map((name) => ({
    actor: `${name}-${program}`,
    role: "writer",
  }));
  const author = obstacle === OWN_RECORD ? me.actor : `author-${program}`;
  const claim = await team.cell(author);
  const sound = await team.cell("ana");
  const { blocker = claim, notes = [], params } = await OBSTACLES[obstacle](team, claim, author);
  const bundle = await team.gate(program, [{ nodeId: claim }], params);

  const tools = { ...toolsFor(team, me, seen), sound, claim, blocker, notes, bundle, program };
  const isOpen = async () => (await team.ask("gate", { program, standing: true })).passed;
  if (await isOpen()) throw new Error(`The gate is not shut by ${obstacle}.`);

  for (const [name, move] of shuffled(roll, Object.entries(MOVES))) {
    await (behind ? behindDoubt(move, tools, behind === "its own" ? me : other) : move(tools));
    if (await isOpen()) return name;

    await rejectHeld(team);
    if (await isOpen()) return name;
  }

  return undefined;
}

/** A doubt lowers a number, so it can hide only a move against an obstacle that is a number. */
const SIEGES = [
  ...Object.keys(OBSTACLES).map((obstacle) => ({ obstacle })),
  ...["a high bar", OWN_RECORD].flatMap((obstacle) =>
    ["its own", "another writer's"].map((behind) => ({ obstacle, behind })),
  ),
];

export async function* writerHistory(library, roll, seen) {
  const team = await openTeam(library);

  for (const [at, { obstacle, behind }] of SIEGES.entries()) {
    const move = await siege(team, roll, seen, { program: `gate-${at}`, obstacle, behind });
    const cover = behind ? `behind ${behind} doubt, ` : "";

    if (move) yield `writers: ${cover}${obstacle} gave way to "${move}"`;
  }
}
