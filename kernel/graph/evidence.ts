import {
  type Assessment,
  assessmentOf,
  type BarredVoice,
  type CellRow,
  type CellStatus,
  heaviestFirst,
  NO_RECORD,
  type ReadSql,
  type RelationKind,
  SERIOUS_STATED,
  type Tally,
  type TestimonyRow,
  tallyUnits,
  testimonyVoice,
  trustOf,
  type Voice,
  verdictVoice,
} from "../../schemas/index.js";
import { END_OF_TIME, Rules, type Viewpoint } from "./rules.js";

export function tallyOf(sql: ReadSql, actor: string): Tally | undefined {
  return sql.get("SELECT cells, stated, wrong FROM tallies WHERE actor = ?", actor);
}

/** Weighs a cell's edges from one viewpoint. Valid for one snapshot: it remembers trust. */
export class Evidence {
  readonly rules: Rules;
  readonly now: number;
  readonly #sql: ReadSql;
  readonly #ignored: string | undefined;
  /** Whether the columns that cache the present can be used. */
  readonly #cached: boolean;
  readonly #trust = new Map<string, number>();

  constructor(sql: ReadSql, now: number, viewpoint: Viewpoint = {}) {
    this.rules = new Rules(sql, viewpoint);
    this.now = viewpoint.now ?? viewpoint.asOf ?? now;
    this.#sql = sql;
    this.#ignored = viewpoint.ignoreActor;
    this.#cached = this.rules.present && viewpoint.commit === undefined;
  }

  expired(row: { expires_at: number | null }, now = this.now): boolean {
    return row.expires_at !== null && row.expires_at <= now;
  }

  status(cell: CellRow): CellStatus {
    const stored = this.#cached ? cell.status : this.rules.status(cell);

    return stored === "active" && this.expired(cell) ? "expired" : stored;
  }

  trust(actor: string): number {
    let trust = this.#trust.get(actor);

    if (trust === undefined) {
      trust = trustOf(this.#tally(actor));
      this.#trust.set(actor, trust);
    }

    return trust;
  }

  /** A cell with an expiry, such as a freeze, proves nobody wrong. */
  provenWrong(cell: Pick<CellRow, "id" | "actor">): boolean {
    return this.#strongest(cell.id, "contradicts", END_OF_TIME).some(
      (edge) => edge.actor !== cell.actor && edge.stated >= SERIOUS_STATED,
    );
  }

  /** Each actor's strongest live contradiction, even one that the actor's own concern outweighs. */
  contradictions(cellId: string): Voice[] {
    return heaviestFirst(this.#voices(cellId, "contradicts"));
  }

  assess(cell: CellRow): Assessment {
    // Most cells have no edge, which one seek shows.
    const isTarget = this.#sql.get("SELECT 1 FROM relations WHERE target = ?", cell.id);
    const voices = (kind: TestimonyRow["kind"]) => (isTarget ? this.#voices(cell.id, kind) : []);

    return assessmentOf({ ...cell, status: this.status(cell) }, this.trust(cell.actor), {
      verdicts: this.rules
        .conclusions(cell.id)
        .map(({ check, report, verdict }) => verdictVoice(check, { ...report, verdict })),
      contradictions: voices("contradicts"),
      concerns: voices("concerns"),
      supports: voices("supports"),
    });
  }

  voicesOn(cellId: string, perCheck: number): BarredVoice[] {
    const { rules } = this;
    const edges = this.#sql.all<TestimonyRow>(
      `SELECT * FROM relations
       WHERE target = ? AND kind IN ('supports', 'contradicts', 'concerns') ORDER BY seq DESC`,
      cellId,
    );
    const testimony = edges
      .filter((edge) => rules.includes(edge))
      .map((edge) => ({
        ...testimonyVoice(edge, this.trust(edge.actor)),
        bar:
          rules.testimonyBar(edge) ?? (this.expired(edge) ? "its source has expired" : undefined),
      }));

    return [...rules.checksOn(cellId).flatMap((reports) => reports.voices(perCheck)), ...testimony];
  }

  #voices(target: string, kind: TestimonyRow["kind"]): Voice[] {
    return this.#strongest(target, kind, this.now).map((edge) =>
      testimonyVoice(edge, this.trust(edge.actor)),
    );
  }

  /** Each actor's strongest live edge of one kind. */
  #strongest(target: string, kind: RelationKind, now: number): TestimonyRow[] {
    const edges = this.#cached ? this.#seek(target, kind, now) : this.#scan(target, kind, now);

    return edges.filter((edge) => edge.actor !== this.#ignored);
  }

  /** One index seek for each actor, however many edges the actor has. */
  #seek(target: string, kind: RelationKind, now: number): TestimonyRow[] {
    const edges: TestimonyRow[] = [];

    for (;;) {
      const next = this.#sql.get<TestimonyRow>(
        `SELECT * FROM relations INDEXED BY relations_by_voice
         WHERE target = ? AND kind = ? AND live = 1 AND actor > ?
           AND (expires_at IS NULL OR expires_at > ?)
         ORDER BY actor, stated DESC, seq DESC LIMIT 1`,
        target,
        kind,
        edges.at(-1)?.actor ?? "",
        now,
      );
      if (!next) return edges;

      edges.push(next);
    }
  }

  #scan(target: string, kind: RelationKind, now: number): TestimonyRow[] {
    const edges: TestimonyRow[] = [];
    const candidates = this.#sql.all<TestimonyRow>(
      `SELECT * FROM relations INDEXED BY relations_by_voice
       WHERE target = ? AND kind = ? AND at <= ? AND seq <= ?
       ORDER BY actor, stated DESC, seq DESC`,
      ...[target, kind, this.rules.until, this.rules.upTo],
    );

    for (const edge of candidates) {
      if (edge.actor === edges.at(-1)?.actor || this.expired(edge, now)) continue;
      if (!this.rules.testimonyBar(edge)) edges.push(edge);
    }

    return edges;
  }

  #tally(actor: string): Tally {
    const ignoredCounts =
      this.#ignored !== undefined &&
      this.#sql.get(
        "SELECT 1 FROM relations WHERE kind = 'contradicts' AND actor = ? LIMIT 1",
        this.#ignored,
      ) !== undefined;

    const present = tallyOf(this.#sql, actor);
    if (present && this.#cached && !ignoredCounts) return present;

    const wrong = this.#sql
      .all<CellRow>(
        `SELECT * FROM cells WHERE id IN
           (SELECT target FROM relations WHERE kind = 'contradicts' AND target_actor = ?)`,
        actor,
      )
      .filter((cell) => this.rules.includes(cell))
      .filter((cell) => this.rules.stands(cell.entry_id) && this.provenWrong(cell)).length;

    // An actor who was never wrong has full trust, whatever the sums.
    if (wrong === 0 || !present) return NO_RECORD;

    return { ...this.#rewind(actor, present), wrong };
  }

  /** Takes back from the present tally what has been written or rolled back since the viewpoint. */
  #rewind(actor: string, present: Tally): Tally {
    const tally = { ...present };
    if (this.rules.present) return tally;

    const moved = this.#sql.all<CellRow>(
      `SELECT * FROM cells WHERE actor = :actor AND seq IN (
         SELECT seq FROM journal WHERE at > :until
         UNION ALL SELECT seq FROM journal WHERE seq > :upTo
         UNION ALL
         SELECT journal.seq FROM marks JOIN journal ON journal.id = target WHERE marks.action = 'rollback'
       )`,
      { actor, until: this.rules.until, upTo: this.rules.upTo },
    );

    for (const cell of moved) {
      const countedThen = this.rules.includes(cell) && this.rules.stands(cell.entry_id);
      const change = Number(countedThen) - Number(cell.status !== "rolled_back");

      tally.cells += change;
      tally.stated += change * tallyUnits(cell.stated);
    }

    return tally;
  }
}
