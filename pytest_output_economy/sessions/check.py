"""The budget check, which holds a history of sessions to limits, and the kind `[[budget]]` that asks for it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import CannotJudge, CheckFailed, InputError
from ..errors import __tracebackhide__ as __tracebackhide__
from ..files import StrPath
from ..settings import Settings, strings
from ..wording import escape_controls
from .billing import Pricer
from .budget import Budget, size_budget
from .history import Watcher, read_history
from .limits import Limits, Ruling, rule_on_budget, rule_on_money, rule_on_prefix, rule_on_rebuilds
from .money import account
from .overheads import find_overheads
from .period import ALL_TIME, Period
from .reports.budget import failure_text, skip_text
from .rules import options_of, rates_of
from .waste import SessionWaste, find_waste, inspect

if TYPE_CHECKING:
    from ..declared.sources import Declaration
    from ..recorder import Recorder


def check_sessions(recorder: "Recorder", paths: StrPath | Iterable[StrPath], limits: Mapping[str, Any]) -> Budget:
    """Hold the transcripts at `paths` to `limits`, which are the fields of `Limits`, and return their budget.

    Raise CheckFailed if a limit is broken, and CannotJudge if there is too little history for one.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if "" in given:
        raise InputError("A path of the budget is empty. Name transcripts, or a folder of them.")
    located = [recorder.settings.root / Path(path).expanduser() for path in given]
    readers = [plugin for plugin in recorder.options.plugins() if hasattr(plugin, "output_economy_read_sessions")]
    try:
        budget, ruling = check_budget(located, Limits(**limits), recorder.settings, readers)
    except InputError as error:
        raise InputError(escape_controls(str(error))) from None
    if ruling.failures:
        raise CheckFailed(failure_text(budget, ruling))
    if ruling.unjudged:
        raise CannotJudge(skip_text(budget, ruling))
    return budget


def run_budget(recorder: "Recorder", entry: "Declaration", folder: Path) -> None:
    """Run a `[[budget]]` entry, whose paths start from `folder`."""
    paths = [folder / Path(path).expanduser() for path in strings(entry["paths"])]
    limits = {key: value for key, value in entry.items() if key not in ("name", "paths")}
    check_sessions(recorder, paths, limits)


def check_budget(
    paths: Sequence[Path],
    limits: Limits,
    settings: Settings,
    plugins: Sequence[object] = (),
    watch: Watcher | None = None,
    period: Period = ALL_TIME,
) -> tuple[Budget, Ruling]:
    """Size a budget from the sessions at `paths` that started in `period`, and hold them to the `limits`.

    `plugins` may add readers of transcripts, and `watch` shows progress.
    """
    options = options_of(settings, budget=True, inspect=inspect if limits.on_waste else None)
    history = read_history(paths, options, plugins, watch).sessions_in(period)
    pricer = Pricer()
    overheads = find_overheads(history, pricer)
    budget = size_budget(history, overheads, limits.ceiling, limits.wrap_up)
    ruling = Ruling()
    rule_on_budget(ruling, budget, limits)
    if limits.on_money:
        rule_on_money(ruling, account(history, rates_of(settings), pricer), budget, limits)
    if limits.max_prefix_tokens is not None:
        rule_on_prefix(ruling, budget.prefix_tokens, limits.max_prefix_tokens)
    if limits.max_rebuild_share is not None:
        rule_on_rebuilds(ruling, overheads, pricer.total(history.groups), limits.max_rebuild_share)
    if limits.on_waste:
        _rule_on_waste(ruling, find_waste(history), limits)
    return budget, ruling


def _rule_on_waste(ruling: Ruling, waste: SessionWaste, limits: Limits) -> None:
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
