"""`quiz` and `probe`."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from .checking import CheckMethods, __tracebackhide__  # noqa: F401

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ...capture.process import StrPath
    from ...signals.quiz import Patterns, Quiz
    from ..signalling import Signals
    from .capturing import CaptureMethods


class SignalMethods(CheckMethods):
    def quiz(
        self,
        name: str,
        *,
        shown: object,
        task: str,
        expect: Patterns,
        forbid: Patterns = (),
        observe: Patterns | None = None,
    ) -> None:
        """With `--output-economy-signals`, show each model an output and a task, and score the commands that it gives.

        `shown` is a measurement, a step, or a value that `check` takes. A reply passes if it matches every `expect`
        and no `forbid`, and has no other command that matches `observe`. No score fails a test.
        """
        self._signals.quiz([self._quiz(name, self._shown(shown), task, expect, forbid, observe)])

    def probe(
        self,
        name: str,
        action: Callable[[], object] | Sequence[StrPath],
        *,
        runs: int = 20,
        target_p95: float | None = None,
        warmup: int = 0,
    ) -> None:
        """With `--output-economy-signals`, call a function or run a command `runs` times, and report how it behaved.

        `target_p95` is in seconds. Neither a missed target nor a failed run fails a test.
        """
        from ...capture.process import words_of
        from ...signals.probe import Probe
        from ..signalling import sentence

        probe = Probe(sentence(name, "A probe's name"), runs, target_p95, warmup)
        if not callable(action):
            action = partial(cast("CaptureMethods", self).run, words_of(action))
        self._signals.probe(probe, action, self._sample)

    @cached_property
    def _signals(self) -> Signals:
        from ..signalling import Signals

        return Signals(self._config, self._settings, self._places, self._recorder)

    def _quiz(
        self, name: str, shown: str, task: str, expect: Patterns, forbid: Patterns = (), observe: Patterns | None = None
    ) -> Quiz:
        from ...errors import MeasureError
        from ...signals.quiz import Quiz, patterns
        from ..signalling import sentence

        if not expect:
            raise MeasureError("A quiz needs something to expect, or every reply would pass.")
        return Quiz(
            sentence(name, "A quiz's name"),
            shown,
            sentence(task, "task"),
            patterns(expect, "expect"),
            patterns(forbid, "forbid"),
            self._signals.observe(observe),
        )

    def _shown(self, value: object) -> str:
        """Return the measured text, in which this machine's folders are placeholders."""
        from ...metrics.definition import Definition
        from ...metrics.measurement import Measurement
        from ...metrics.measuring import measure_sample
        from ...workflow.oracle import Step
        from ...workflow.questions import shown_text

        if isinstance(value, Step):
            value = value.measurement
        if not isinstance(value, Measurement):
            value = measure_sample(self._sample(value), Definition(), self._places)
        return shown_text(value)
