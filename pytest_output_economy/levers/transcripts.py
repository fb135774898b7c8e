"""The loop breaker and patch economy, run over sessions; and the budget check, which has both among its limits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..sessions import Overwrite, Session, ToolUse
from ..sessions.budget import Budget, size_budget
from ..sessions.history import Watcher, read_history
from ..sessions.limits import Limits, Ruling, rule_on_budget, rule_on_money
from ..sessions.money import account
from ..sessions.rules import options_of, rates_of
from ..settings import Settings
from .loops import find_loops, signature
from .patches import SMALL_WRITE, wasteful_patch, wasteful_rewrite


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
class Waste:
    """The worst of each kind comes first."""

    #: How many tool results were looked at.
    results: int = 0
    loops: list[SessionLoop] = field(default_factory=list)
    rewrites: list[SessionRewrite] = field(default_factory=list)
    wasted_bytes: int = 0
    #: Large writes over a file whose old text the transcript does not hold.
    unjudged_writes: int = 0


def inspect(use: ToolUse, arguments: object, result: str, overwrites: Sequence[Overwrite]) -> None:
    """Reduce a tool's text to what the detectors need, while a reader still has it."""
    use.signature = "".join(signature(use.name, arguments, result))
    figures = [_wasted(overwrite) for overwrite in overwrites]
    use.wasted = sum(filter(None, figures)) or (None if None in figures else 0)


def find_waste(sessions: Iterable[Session]) -> Waste:
    """The sessions must have been read with `inspect`."""
    waste = Waste()
    for session in sessions:
        for uses in _threads(session):
            waste.results += sum(bool(use.signature) for use in uses)
            waste.unjudged_writes += sum(use.wasted is None for use in uses)
            waste.rewrites += [SessionRewrite(session.id, use.name, use.wasted) for use in uses if use.wasted]
            # A call with no result is like no other.
            for loop in find_loops([use.signature or index for index, use in enumerate(uses)]):
                cycle = [use.name for use in uses[loop.start : loop.start + loop.period]]
                waste.loops.append(SessionLoop(session.id, cycle, loop.repeats))
    waste.loops.sort(key=lambda loop: -loop.repeats * len(loop.tools))
    waste.rewrites.sort(key=lambda rewrite: -rewrite.wasted_bytes)
    waste.wasted_bytes = sum(rewrite.wasted_bytes for rewrite in waste.rewrites)
    return waste


def check_budget(
    paths: Sequence[Path],
    limits: Limits,
    settings: Settings,
    plugins: Sequence[object] = (),
    watch: Watcher | None = None,
) -> tuple[Budget, Ruling]:
    """Size a budget from the sessions at `paths`, and hold them to the limits."""
    options = options_of(settings, budget=True, inspect=inspect if limits.on_waste else None)
    history = read_history(paths, options, plugins, watch)
    budget = size_budget(history, limits.ceiling, limits.wrap_up)
    ruling = Ruling()
    rule_on_budget(ruling, budget, limits)
    if limits.on_money:
        rule_on_money(ruling, account(history, rates_of(settings)), budget, limits)
    if limits.on_waste:
        _rule_on_waste(ruling, find_waste(history), limits)
    return budget, ruling


def _rule_on_waste(ruling: Ruling, waste: Waste, limits: Limits) -> None:
    if not waste.results:
        ruling.unjudged.append("max_loops and max_wasted_bytes need tool results, and history has none")
    if limits.max_wasted_bytes is not None and waste.unjudged_writes:
        ruling.unjudged.append(f"max_wasted_bytes needs the old file for {waste.unjudged_writes:,} more large writes")
    if limits.max_loops is not None and len(waste.loops) > limits.max_loops:
        worst = waste.loops[0]
        ruling.fail(
            "too-many-loops",
            f"loops number {len(waste.loops):,}, over max_loops of {limits.max_loops:,}. The longest ran "
            f"{', '.join(worst.tools)} {worst.repeats:,} times in {worst.session}. See all: output-economy usage",
        )
    if limits.max_wasted_bytes is not None and waste.wasted_bytes > limits.max_wasted_bytes:
        ruling.fail(
            "too-many-wasted-bytes",
            f"whole-file writes wasted {waste.wasted_bytes:,} bytes, over max_wasted_bytes of "
            f"{limits.max_wasted_bytes:,}. The worst is in {waste.rewrites[0].session}. See all: output-economy usage",
        )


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
