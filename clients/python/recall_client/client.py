from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import quote, urlencode

from .errors import RecallError
from .results import Admission, Gate, History, Packet, Recalled
from .transport import post


class Recall:
    """A server, as one token's actor. It holds no connection, so threads may share it."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        project: str | None = None,
        timeout: float = 120,
    ) -> None:
        """`url` and `token` default to RECALL_URL and RECALL_TOKEN. `timeout` is in seconds."""
        self._url = (os.environ.get("RECALL_URL", "") if url is None else url).strip().rstrip("/")
        self._token = (os.environ.get("RECALL_TOKEN", "") if token is None else token).strip()
        self._query = "" if project is None else f"?{urlencode({'project': project})}"
        self._timeout = timeout

        if not self._url.lower().startswith(("http://", "https://")):
            raise ValueError("Pass the server's http(s) URL, or set RECALL_URL.")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise ValueError("Pass a token from `recall token create`, or set RECALL_TOKEN.")

    def call(self, operation: str, /, **inputs: object) -> Any:
        """Runs any operation, such as `cell.show`. An input that is None is left out."""
        route = quote(operation, safe="").replace(".", "/")
        body = {name: value for name, value in inputs.items() if value is not None}

        return post(f"{self._url}/v1/{route}{self._query}", self._token, body, self._timeout)

    def remember(
        self,
        text: str,
        *,
        kind: str | None = None,
        tags: list[str] | None = None,
        confidence: float | None = None,
        importance: float | None = None,
        supports: list[str] | None = None,
        contradicts: list[str] | None = None,
        supersedes: list[str] | None = None,
        expires: str | None = None,
    ) -> Admission:
        """Writes one claim. A credential in it is redacted."""
        return self._write(
            "remember",
            text=text,
            kind=kind,
            tag=tags,
            confidence=confidence,
            importance=importance,
            supports=supports,
            contradicts=contradicts,
            supersedes=supersedes,
            expires=expires,
        )

    def recall(
        self, query: str, *, limit: int | None = None, max_tokens: int | None = None
    ) -> Recalled:
        """The best memories for a query, with a correction above what it corrects."""
        found = self.call("memory.recall", query=query, limit=limit, maxTokens=max_tokens)

        return cast(Recalled, found)

    def history(self, ref: str) -> History:
        """A cell's earlier and later versions, oldest first."""
        return cast(History, self.call("history", ref=ref))

    def forget(self, ref: str, *, reason: str | None = None) -> Admission:
        """Withdraws a cell, and keeps its history."""
        return self._write("forget", ref=ref, reason=reason)

    def admit(self, proposal: Mapping[str, Any]) -> Admission:
        """Writes a `recall.write.v1` proposal. With an `id`, it is safe to send again."""
        return self._write("admit", proposal=dict(proposal))

    def compile(
        self,
        task: str,
        *,
        words: int | None = None,
        tokens: int | None = None,
        as_of: str | None = None,
    ) -> Packet:
        """The packet for a task, under a budget."""
        return cast(Packet, self.call("compile", task=task, words=words, tokens=tokens, asOf=as_of))

    def gate(self, program: str, *, commit: str | None = None) -> Gate:
        """Evaluates a gate now."""
        output = self.call("gate", program=program, commit=commit)

        return Gate(output["status"], output["reasons"], output)

    def _write(self, operation: str, **inputs: object) -> Admission:
        result = self.call(operation, **inputs)
        if result["issues"]:
            raise RecallError(result["issues"][0])

        return cast(Admission, result)
