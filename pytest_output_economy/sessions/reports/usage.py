"""The text of `output-economy usage`."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple

from ...report.tables import Table, table_lines
from ...wording import clip, count
from ..history import Coverage
from ..usage import ToolUsage
from ..waste import SessionWaste
from .scope import rest_note, scope_lines


def usage_text(scope: Coverage, tools: Sequence[ToolUsage], waste: SessionWaste, top: int) -> str:
    lines = [*_tool_lines(tools, top), "", *_waste_lines(waste, top)] if tools else ["No session records a tool."]
    return "\n".join([*lines, "", *scope_lines(scope)])


def _tool_lines(tools: Sequence[ToolUsage], top: int) -> Iterator[str]:
    dearest = max(tools, key=lambda tool: tool.replayed_bytes)
    if dearest.replayed_bytes:
        share = dearest.replayed_bytes / sum(tool.replayed_bytes for tool in tools)
        yield f"Gate {clip(dearest.name)} first: its results are {share:.0%} of the bytes that later turns carried."
        yield ""
    columns = ("tool", "uses", "successes", "sessions", "bytes", "replayed")
    yield from table_lines(
        Table("Tools", columns, tuple(map(astuple, tools[:top])), rest_note(len(tools), top, "tool"))
    )


def _waste_lines(waste: SessionWaste, top: int) -> Iterator[str]:
    loops = tuple((loop.session, ", ".join(loop.tools), loop.repeats) for loop in waste.loops[:top])
    title = f"Loops: {len(waste.loops):,}"
    note = rest_note(len(waste.loops), top, "loop")
    yield from table_lines(Table(title, ("session", "calls", "repeats"), loops, note)) if loops else [title]

    rewrites = tuple(map(astuple, waste.rewrites[:top]))
    title = f"Needless rewrites: {len(waste.rewrites):,}, wasting {count(waste.wasted_bytes, 'byte')}"
    note = rest_note(len(waste.rewrites), top, "rewrite")
    yield from table_lines(Table(title, ("session", "tool", "wasted"), rewrites, note)) if rewrites else [title]
    if waste.unjudged_writes:
        yield f"  {count(waste.unjudged_writes, 'large write')} not judged: the old file is not in the transcript"
