"""`lever`, which proves that a way of shrinking an output is safe."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ...errors import CheckFailed, MeasureError
from ...gate.entry import entry_of
from ...metrics.definition import Selectors, check_name, define
from ...wording import inert
from .checking import CheckMethods, __tracebackhide__  # noqa: F401

if TYPE_CHECKING:
    from ...levers.check import Proof


class LeverMethods(CheckMethods):
    def lever(
        self,
        name: str,
        function: Callable[[Any], object],
        value: object,
        *,
        refs: Selectors | None = None,
        keep: Mapping[str, str] | None = None,
        min_saving: float = 0,
        error: bool | None = None,
        scrub: Selectors | None = None,
    ) -> "Proof":
        """Prove `function(value)` a safe reduction, and record `lever.NAME.before` and `lever.NAME.after`.

        The test fails unless the result is no larger, saves the share `min_saving` of the bytes, holds every ref and
        keep of the input, and is the same twice. A function that raises, or changes its input, fails it too.
        """
        from ...levers.check import Proof, prove

        check_name(name, "A lever's name")
        before_name, after_name = f"lever.{name}.before", f"lever.{name}.after"
        try:
            definition = define(refs, keep, scrub, error)
            before, result = prove(function, value, definition, min_saving, self._places, self._sample)
        except (CheckFailed, MeasureError) as problem:
            self._recorder.refuse(before_name)
            self._recorder.refuse(after_name)
            raise type(problem)(inert(f"lever.{name}: {problem}")) from problem.__cause__
        # No agent reads the input, so caps and hosts' limits hold only the result.
        self._recorder.record(before_name, entry_of(before))
        return Proof(before, self._check(after_name, result, definition, {}))
