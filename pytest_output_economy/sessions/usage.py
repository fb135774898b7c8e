"""Rank tools by what their results cost."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .model import Session


@dataclass
class ToolUsage:
    name: str
    uses: int = 0
    successes: int = 0
    sessions: int = 0
    bytes: int = 0
    #: Each result's size, times the later calls of its thread that carried it, up to a compaction.
    replayed_bytes: int = 0


def rank_tools(sessions: Iterable[Session], by: str = "replayed_bytes") -> list[ToolUsage]:
    """Return every tool, with the highest figure named `by` first."""
    tools: dict[str, ToolUsage] = {}
    for session in sessions:
        names = set()
        later: Counter[str] = Counter()
        for call in reversed(session.calls):
            for use in call.tools:
                tool = tools.setdefault(use.name, ToolUsage(use.name))
                tool.uses += 1
                tool.successes += bool(use.ok)
                tool.bytes += use.bytes
                tool.replayed_bytes += use.bytes * later[call.thread]
                names.add(use.name)
            later[call.thread] = 0 if call.compacted else later[call.thread] + call.requests
        for name in names:
            tools[name].sessions += 1
    return sorted(tools.values(), key=lambda tool: (-getattr(tool, by), -tool.bytes, tool.name))
