"""basic-memory through the tools of its MCP server, with its hybrid search."""

import asyncio
import os
from collections import defaultdict
from importlib.metadata import version
from typing import Any

from job import MODEL, Found, Job, finish, start

SETTINGS = {
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    # No file is edited behind its back, so it need not watch them.
    "BASIC_MEMORY_INDEX_CHANGES": "false",
    "BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED": "true",
    "BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL": MODEL,
    "LOGFIRE_IGNORE_NO_CONFIG": "1",
}

NAME = f"basic-memory {version('basic-memory')}"
# Its default floor of similarity was set for another model. The others did best on the tuning part.
ROWS: dict[str, dict[str, object]] = {
    NAME: {},
    "basic-memory, `vector`, no floor": {"search_type": "vector", "min_similarity": 0},
    "basic-memory, `vector`, floor 0.3": {"search_type": "vector", "min_similarity": 0.3},
}


async def run(job: Job) -> Found:
    os.environ.update(SETTINGS)
    from basic_memory.config import init_mcp_logging

    init_mcp_logging()

    # Importing the tools registers them.
    import basic_memory.mcp.tools  # noqa: F401
    from basic_memory.index.local_schedulers import drain_background_tasks
    from basic_memory.index.note_content_materialization import drain_pending_materializations
    from basic_memory.mcp.server import mcp
    from fastmcp import Client

    links: dict[str, str] = {}
    found: Found = defaultdict(list)

    async with Client(mcp) as client:

        async def call(tool: str, **arguments: object) -> dict[str, Any]:
            reply = await client.call_tool(tool, {**arguments, "output_format": "json"})
            # A write is indexed in the background, and the next search must find it.
            await drain_pending_materializations()
            await drain_background_tasks()

            result = (reply.structured_content or {}).get("result")
            if not isinstance(result, dict) or result.get("error"):
                raise RuntimeError(f"{tool} failed: {result}")

            return result

        async def search(query: str, **options: object) -> list[str]:
            reply = await call("search_notes", query=query, page_size=job["limit"], **options)
            texts = {link: text for text, link in links.items()}

            return [texts[result["permalink"]] for result in reply["results"]]

        for step in job["steps"]:
            if text := step.get("write"):
                observation = f"- [fact] {text}"
                note = await call("write_note", directory="notes", title=text, content=observation)
                links[text] = note["permalink"]
            elif text := step.get("remove"):
                await call("delete_note", identifier=links.pop(text))
            elif query := step.get("ask"):
                # A failure to embed is only logged, and the table would wrong it.
                latest = next(reversed(links))
                if latest not in await search(latest, search_type="vector"):
                    raise RuntimeError(f"basic-memory has no vector for: {latest}")

                for row, options in ROWS.items():
                    found[row].append(await search(query, **options))

    return found


if __name__ == "__main__":
    finish(asyncio.run(run(start())))
