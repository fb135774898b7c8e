"""`workflow`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .checking import __tracebackhide__  # noqa: F401
from .signals import SignalMethods

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ...metrics.definition import Selectors
    from ..workflow import Workflow


class WorkflowMethods(SignalMethods):
    def workflow(
        self,
        name: str,
        *,
        refs: Selectors | None = None,
        recovery: str | Iterable[str] | None = None,
        max_fallbacks: int = 0,
        help: object = "",
    ) -> Workflow:
        """Measure the calls of one task together: `with output_economy.workflow("checkout") as flow:`.

        When the block ends, the test fails if more than `max_fallbacks` steps used a ref that the agent had not seen,
        or if an error that was retried lacks a `recovery` field. `refs` is the default for every step.
        `help` is what a model reads first in the quizzes that the steps yield.
        """
        from ..workflow import Workflow

        return Workflow(self, name, refs, recovery, max_fallbacks, help)
