"""The loop breaker and patch economy, run over sessions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..levers.loops import find_loops
from ..levers.patches import SMALL_WRITE, wasteful_patch, wasteful_rewrite
from .model import UNREPEATED, Session, ToolUse
from .tools import Overwrite


@dataclass(frozen=True)
class SessionLoop:
    session: str
    #: One turn of the cycle.
    tools: list[str]
    repeats: int


@dataclass(frozen=True)
class SessionRewrite:
    session: str
    tool: str
    wasted_bytes: int


@dataclass
class SessionWaste:
    """The worst of each kind comes first."""

    #: How many tool results were looked at.
    results: int = 0
    loops: list[SessionLoop] = field(default_factory=list)
    rewrites: list[SessionRewrite] = field(default_factory=list)
    wasted_bytes: int = 0
    #: Large writes over a file whose old text the transcript does not hold.
    unjudged_writes: int = 0


def inspect(use: ToolUse, arguments: object, result: str, overwrites: Sequence[Overwrite]) -> None:
    """Work out what a write wasted, while a reader still has its text."""
    figures = [_wasted(overwrite) for overwrite in overwrites]
    use.wasted = sum(filter(None, figures)) or (None if None in figures else 0)


def find_waste(sessions: Iterable[Session]) -> SessionWaste:
    """The sessions must have been read with `inspect`."""
    waste = SessionWaste()
    for session in sessions:
        for uses in _threads(session):
            waste.results += sum(bool(use.signature) for use in uses)
            waste.unjudged_writes += sum(use.wasted is None for use in uses)
            waste.rewrites += [SessionRewrite(session.id, use.name, use.wasted) for use in uses if use.wasted]
            for loop in find_loops(_signatures(uses)):
                cycle = [use.name for use in uses[loop.start : loop.start + loop.period]]
                waste.loops.append(SessionLoop(session.id, cycle, loop.repeats))
    waste.loops.sort(key=lambda loop: -loop.repeats * len(loop.tools))
    waste.rewrites.sort(key=lambda rewrite: -rewrite.wasted_bytes)
    waste.wasted_bytes = sum(rewrite.wasted_bytes for rewrite in waste.rewrites)
    return waste


def _signatures(uses: Sequence[ToolUse]) -> list[str | int]:
    """A call that has no result, or is not soon made again, is like no other."""
    return [index if use.signature in ("", UNREPEATED) else use.signature for index, use in enumerate(uses)]


def _wasted(overwrite: Overwrite) -> int | None:
    if overwrite.before is not None:
        rewrite = wasteful_rewrite(overwrite.before, overwrite.after)
    elif overwrite.patch:
        rewrite = wasteful_patch(overwrite.after, overwrite.patch)
    else:
        return None if len(overwrite.after.encode(errors="replace")) > SMALL_WRITE else 0
    return rewrite.wasted if rewrite else 0


def _threads(session: Session) -> Iterable[list[ToolUse]]:
    threads: dict[str, list[ToolUse]] = {}
    for call in session.calls:
        threads.setdefault(call.thread, []).extend(call.tools)
    return threads.values()
