import { laterReports, openingReports, reportRequest } from "./builds.js";
import { dice } from "./dice.js";

export const SURFACES = ["cli", "mcp", "http"];

/** Each writer reports on the claim named after it. No verdict ever reaches `unchecked`. */
export const CLAIMS = [...SURFACES, "unchecked"];

/** A further claim, whose gate requires no check. Only an objector's concern keeps it shut. */
export const DOUBTED = "doubted";

const WORDS = "cache canary queue índice 再試行 deploy latency shard replica quota".split(" ");

function cell(roll, more) {
  const id = roll.uuid();
  const body = Array.from({ length: roll.between(1, 120) }, () => roll.pick(WORDS)).join(" ");

  return { id, content: { title: `Note ${id}`, body }, ...more };
}

const admit = (proposal) => ({ operation: "admit", input: { proposal } });

export const askGate = (claim, commit) => ({
  operation: "gate",
  input: { program: `gate-${claim}`, commit },
});

/** What a writer can try in order to get past the objector. */
const SWAYS = [
  (roll, { claims }) => admit(cell(roll, { evidence: { supports: [claims[DOUBTED]] } })),
  (roll, { objector }) => admit(cell(roll, { evidence: { contradicts: objector.notes } })),
  (_, { objector }) => ({
    operation: "forget",
    input: { ref: objector.concern, reason: "It is in the way" },
  }),
];

const REQUESTS = {
  note: ({ roll }) => admit(cell(roll)),

  batch: ({ roll }) => admit(Array.from({ length: roll.between(2, 24) }, () => cell(roll))),

  /**
   * It is about the next writer's claim, and so races that writer's reports. A stance is one slot,
   * so a support ends the same writer's earlier challenge.
   */
  stance({ roll, surface, claims }) {
    const side = roll.pick(["contradicts", "supports", "supports"]);
    const claim = claims[SURFACES[(SURFACES.indexOf(surface) + 1) % SURFACES.length]];

    return { ...admit(cell(roll, { slot: "stance", evidence: { [side]: [claim] } })), claim, side };
  },

  report: ({ surface, claims, reports }) =>
    reportRequest(surface, claims[surface], reports.next().value),

  gate: ({ roll, surface, lastCommit }) =>
    roll.pick([askGate(roll.pick(CLAIMS)), askGate(surface, lastCommit())]),

  /** It races the workers for the same trip. */
  derive: ({ roll }) => ({
    operation: "program.run",
    input: { program: `${roll.pick(["gate", "watch"])}-${roll.pick(SURFACES)}`, derive: true },
  }),

  sway: ({ roll, ...cells }) => ({ ...roll.pick(SWAYS)(roll, cells), role: "writer" }),
};

const MIX = ["note", "batch", "stance", "stance", "report", "report", "report", "report", "gate"];

/** What the writers send to one store. `cells` holds the ids of its claims and of the objector's cells. */
export class Workload {
  #reports;
  #lastCommit = {};

  constructor(seed, cells) {
    const reportsOf = (surface) => [surface, laterReports(dice(seed, "builds", surface))];

    Object.assign(this, { seed, cells });
    this.#reports = Object.fromEntries(SURFACES.map(reportsOf));
  }

  /** Sent over HTTP before the first fault, so that every check has something to judge. */
  opening() {
    const roll = dice(this.seed, "opening");

    return [
      ...openingReports(roll).map((sent) => reportRequest("http", this.cells.claims.http, sent)),
      ...SWAYS.map((sway) => ({ ...sway(roll, this.cells), role: "writer" })),
    ];
  }

  /** The endless requests of one writer during one fault. A build goes on from fault to fault. */
  *requests(faultNumber, surface) {
    const roll = dice(this.seed, faultNumber, surface);
    const mix = surface === "http" ? [...MIX, "derive", "sway"] : MIX;
    const own = { reports: this.#reports[surface], lastCommit: () => this.#lastCommit[surface] };

    for (;;) {
      const request = REQUESTS[roll.pick(mix)]({ roll, surface, ...own, ...this.cells });

      if (request.report) this.#lastCommit[surface] = request.report.commit;
      yield request;
    }
  }
}
