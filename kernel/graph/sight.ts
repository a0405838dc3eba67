import type { Entry, ReadSql, RecordData } from "../../schemas/index.js";
import { JournalReader } from "../store/journal.js";
import { Rules } from "./rules.js";

/** Undefined for an id that names nothing yet, such as that of a held write. */
type Answer = boolean | undefined;

/** What a caller who is limited to some projects can see. Valid for one snapshot. */
export class Sight {
  readonly projects: readonly string[];
  readonly #sql: ReadSql;
  readonly #journal: JournalReader;
  readonly #known = new Map<string, Answer>();

  constructor(sql: ReadSql, projects: readonly string[]) {
    this.projects = projects;
    this.#sql = sql;
    this.#journal = new JournalReader(sql);
  }

  /** Whether a cell, a record as it now stands, or an entry is in sight. */
  id(id: string): boolean {
    return this.#lookUp(id) === true;
  }

  entry(entry: Entry): boolean {
    if (entry.action === "cell") return this.projects.includes(entry.data.project);

    if (entry.action === "record") return this.#record(entry.data);

    const undone = entry.action === "rollback" ? this.#journal.subjectOf(entry) : undefined;

    return this.id(undone?.id ?? entry.targetId);
  }

  /** A record must belong somewhere, by its project or its links, and to nothing out of sight. */
  #record({ project, links }: RecordData): boolean {
    const answers = links.map(({ target }) => this.#lookUp(target));
    if (project !== undefined) answers.push(this.projects.includes(project));

    return answers.includes(true) && !answers.includes(false);
  }

  #lookUp(id: string): Answer {
    if (this.#known.has(id)) return this.#known.get(id);

    // Records may link to each other in a ring.
    this.#known.set(id, undefined);

    const rules = new Rules(this.#sql);
    const cell = rules.row(id);
    const entry = cell ? undefined : this.#entryOf(id, rules);
    const answer = cell ? this.projects.includes(cell.project) : entry && this.entry(entry);
    this.#known.set(id, answer);

    return answer;
  }

  #entryOf(id: string, rules: Rules): Entry | undefined {
    const version =
      rules.version(id) ??
      this.#sql.get<{ seq: number }>(
        "SELECT seq FROM records WHERE id = ? ORDER BY at + skew DESC, seq DESC LIMIT 1",
        id,
      );

    return version ? this.#journal.at(version.seq, "record") : this.#journal.get(id);
  }
}
