"""What bench/memories.js asks of a peer. The arguments are the job's file and the results' file."""

import json
import sys
from functools import partialmethod
from pathlib import Path
from typing import Any, TypedDict

from fastembed import TextEmbedding

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 384


class Step(TypedDict, total=False):
    write: str
    remove: str
    ask: str


class Job(TypedDict):
    model: str
    limit: int
    steps: list[Step]


type Found = dict[str, list[list[str]]]
"""For each row of the table, the texts that each `ask` found, best first."""


def preset(encoder: Any, **options: object) -> None:
    """Passes FastEmbed's own options to an encoder that a peer builds, and has no setting for."""
    encoder.__init__ = partialmethod(encoder.__init__, **options)


def start() -> Job:
    """Reads the job, and has FastEmbed load Recall's model files in place of its own download."""
    job: Job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    preset(TextEmbedding, specific_model_path=job["model"])

    return job


def finish(found: Found) -> None:
    Path(sys.argv[2]).write_text(json.dumps(found), encoding="utf-8")
