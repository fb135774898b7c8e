"""Find two kinds of waste in sessions: loops of tool calls, and whole files written where an edit would do."""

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
    """Set `use.wasted` from the files that it overwrote. This is a `tools.Inspector`."""
    figures = [_wasted(overwrite) for overwrite in overwrites]
    use.wasted = sum(filter(None, figures))
    if use.wasted == 0 and None in figures:
        use.wasted = None


def find_waste(sessions: Iterable[Session]) -> SessionWaste:
    """Return the loops and the wasteful writes of `sessions`, which must have been read with `inspect`."""
    waste = SessionWaste()
    for session in sessions:
        for uses in _threads(session):
            for use in uses:
                if use.signature:
                    waste.results += 1
                if use.wasted is None:
                    waste.unjudged_writes += 1
                elif use.wasted:
                    waste.rewrites.append(SessionRewrite(session.id, use.name, use.wasted))
            for loop in find_loops(_signatures(uses)):
                cycle = [use.name for use in uses[loop.start : loop.start + loop.period]]
                waste.loops.append(SessionLoop(session.id, cycle, loop.repeats))
    waste.loops.sort(key=lambda loop: -loop.repeats * len(loop.tools))
    waste.rewrites.sort(key=lambda rewrite: -rewrite.wasted_bytes)
    waste.wasted_bytes = sum(rewrite.wasted_bytes for rewrite in waste.rewrites)
    return waste


def _signatures(uses: Sequence[ToolUse]) -> list[str | int]:
    """Return what to compare the uses by. One that can be in no loop gets its index, which equals no other."""
    signatures: list[str | int] = []
    for index, use in enumerate(uses):
        if use.signature in ("", UNREPEATED):
            signatures.append(index)
        else:
            signatures.append(use.signature)
    return signatures


def _wasted(overwrite: Overwrite) -> int | None:
    """Return the bytes that an edit would have saved, or None for a large write whose old text is unknown."""
    if overwrite.before is not None:
        rewrite = wasteful_rewrite(overwrite.before, overwrite.after)
    elif overwrite.patch:
        rewrite = wasteful_patch(overwrite.after, overwrite.patch)
    elif len(overwrite.after.encode(errors="replace")) > SMALL_WRITE:
        return None
    else:
        return 0
    return rewrite.wasted if rewrite else 0


def _threads(session: Session) -> Iterable[list[ToolUse]]:
    threads: dict[str, list[ToolUse]] = {}
    for call in session.calls:
        threads.setdefault(call.thread, []).extend(call.tools)
    return threads.values()
