"""`budget`, which holds a history of agent sessions to limits."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from ...errors import CheckFailed, InputError, OutputEconomyError
from .checking import CheckMethods

if TYPE_CHECKING:
    from ...sessions.budget import Budget

StrPath = str | os.PathLike[str]


def __tracebackhide__(failure: pytest.ExceptionInfo[BaseException] | None) -> bool:
    """A skip, like a failure, is reported at the test's line."""
    return failure is not None and failure.errisinstance((OutputEconomyError, pytest.skip.Exception))


class BudgetMethods(CheckMethods):
    def budget(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        ceiling: int | None = None,
        wrap_up: int | None = None,
        min_conversion: float | None = None,
        max_cost_per_unit: float | None = None,
        runway: float | None = None,
        max_loops: int | None = None,
        max_wasted_bytes: int | None = None,
    ) -> "Budget":
        """Hold the sessions at `paths` (from the project's root) to the limits, and return the budget they call for.

        A broken limit fails the test. One that there is too little history to judge skips it.
        """
        from ...levers.transcripts import check_budget
        from ...report.budget import failure_text, skip_text
        from ...sessions.limits import Limits
        from ...wording import inert

        given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        if "" in given:
            raise InputError("A path of the budget is empty. Name transcripts, or a folder of them.")
        located = [self._settings.root / Path(path).expanduser() for path in given]
        plugins = self._config.pluginmanager.list_name_plugin()
        readers = [plugin for _, plugin in plugins if hasattr(plugin, "output_economy_read_sessions")]
        try:
            limits = Limits(ceiling, wrap_up, min_conversion, max_cost_per_unit, runway, max_loops, max_wasted_bytes)
            budget, ruling = check_budget(located, limits, self._settings, readers)
        except InputError as error:
            raise InputError(inert(str(error))) from None
        if ruling.failures:
            raise CheckFailed(failure_text(budget, ruling))
        if ruling.unjudged:
            pytest.skip(skip_text(budget, ruling))
        return budget
