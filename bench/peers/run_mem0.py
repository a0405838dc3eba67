"""mem0 as a library, with its default store, its hybrid search and no language model."""

import os
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastembed import SparseTextEmbedding
from spacy.lang.en.stop_words import STOP_WORDS

from job import DIMENSIONS, MODEL, Found, Job, finish, preset, start

USER = "bench"

NAME = f"mem0 {version('mem0ai')}"
# Beside its defaults, the thresholds that did best on the tuning part.
ROWS: dict[str, dict[str, Any]] = {
    NAME: {},
    "mem0, floor 0.2": {"threshold": 0.2},
    "mem0, floor 0.25": {"threshold": 0.25},
}


def run(job: Job) -> Found:
    # mem0 reads this as it is imported.
    os.environ["MEM0_TELEMETRY"] = "False"
    from mem0 import Memory
    from mem0.utils.lemmatization import lemmatize_for_bm25

    # All that its BM25 encoder would download is a list of stop words. mem0 has by then taken
    # spaCy's out of the text, so the encoder is given the same.
    preset(SparseTextEmbedding, specific_model_path=job["model"], stopwords=STOP_WORDS)

    store = {"path": str(Path.home() / "qdrant"), "embedding_model_dims": DIMENSIONS}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": MODEL}},
            "vector_store": {"provider": "qdrant", "config": store},
            # It builds a client even though `infer=False` never calls one.
            "llm": {"provider": "openai", "config": {"api_key": "unused"}},
        }
    )
    scope = {"user_id": USER}
    ids: dict[str, str] = {}
    found: Found = defaultdict(list)

    for step in job["steps"]:
        if text := step.get("write"):
            ids[text] = memory.add(text, user_id=USER, infer=False)["results"][0]["id"]
        elif text := step.get("remove"):
            memory.delete(ids.pop(text))
        elif query := step.get("ask"):
            for row, options in ROWS.items():
                reply = memory.search(query, filters=scope, top_k=job["limit"], **options)
                found[row].append([result["memory"] for result in reply["results"]])

    # Without either of these it goes on by vectors alone, and the table would wrong it.
    keywords = lemmatize_for_bm25(next(iter(ids)))
    if keywords in ids or not memory.vector_store.keyword_search(keywords, filters=scope):
        raise RuntimeError("mem0 ran without its lemmas or its keyword search.")

    memory.vector_store.client.close()

    return found


if __name__ == "__main__":
    finish(run(start()))
