import { isIndexActor, type WritePath } from "../../sdk/index.js";
import { typeOf } from "./note-type.js";
import { textDigest } from "./twins.js";

export const writePath: WritePath = {
  project(entry, sql) {
    if (entry.action === "cell" && entry.content && !isIndexActor(entry.actor)) {
      const { seq, data, content } = entry;
      const row = [seq, typeOf(data.kind, content.tags), textDigest(content)];

      sql.run("INSERT INTO memory_notes VALUES (?, ?, ?)", ...row);
    }

    if (entry.action === "purge") {
      sql.run(
        "DELETE FROM memory_notes WHERE seq = (SELECT seq FROM cells_v1 WHERE id = ?)",
        entry.targetId,
      );
    }
  },

  reset(sql) {
    sql.exec("DELETE FROM memory_notes");
  },
};
