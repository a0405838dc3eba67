"""Each caller's memory for LiveKit Agents, on a Recall server."""

from .identity import project_of
from .memory import CallerMemory

__all__ = ["CallerMemory", "project_of"]
