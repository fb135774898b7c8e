"""Run the signals if the options ask for them, and hand what they found to the report."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from ..errors import MeasureError
from ..errors import __tracebackhide__ as __tracebackhide__
from ..metrics.measurement import Measurement
from ..recorder import Recorder
from ..secrets import mask_json
from .probe import Probe, run_probe
from .quiz import DEFAULT_OBSERVE, Patterns, Quiz, patterns
from .results import Signal

if TYPE_CHECKING:
    from .panel import Panel


class Signals:
    """A mistake in a test's arguments fails it with or without the options. Nothing that a signal meets does."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.dry_run = recorder.options.signals == "dry-run"
        self.wanted = recorder.options.signals != "off"

    def observe(self, own: Patterns | None = None) -> tuple[str, ...]:
        """Return the patterns of the commands that look again: a quiz's `own`, or else those of the settings."""
        default = self._recorder.settings.section("signals").get("observe", DEFAULT_OBSERVE)
        return patterns(default if own is None else own, "observe")

    def shown(self, value: object) -> str:
        """Return what a model reads of a measurement, a workflow's step or a value, without this machine's folders."""
        measurement = getattr(value, "measurement", value)
        if not isinstance(measurement, Measurement):
            measurement = self._recorder.measure(value)
        return measurement.shown_text

    def quiz(
        self, name: str, shown: str, task: str, expect: Patterns, forbid: Patterns = (), observe: Patterns | None = None
    ) -> Quiz:
        """Return the quiz that these arguments of `output_economy.quiz` give, or raise MeasureError."""
        if not expect:
            raise MeasureError("A quiz needs something to expect, or every reply would pass.")
        return Quiz(
            sentence(name, "A quiz's name"),
            shown,
            sentence(task, "task"),
            patterns(expect, "expect"),
            patterns(forbid, "forbid"),
            self.observe(observe),
        )

    def ask(self, quizzes: Sequence[Quiz]) -> None:
        """Put the quizzes to the models, if signals are wanted."""
        if not self.wanted:
            return
        from .panel import rehearse

        results = map(rehearse, quizzes) if self.dry_run else self._panel.answer(quizzes)
        for result in results:
            self.report(result)

    def probe(self, probe: Probe, action: Callable[[], object]) -> None:
        """Time `action`, if signals are wanted."""
        if self.dry_run:
            self.report(probe.unavailable("a dry run"))
        elif self.wanted:
            self.report(run_probe(probe, action, self._recorder.sample, self._recorder.placeholders))

    def report(self, signal: Signal) -> None:
        """Add a result to the report."""
        # Results files get published, and a prompt or a failure may quote a secret.
        masked = mask_json(msgspec.json.encode(signal).decode())
        self._recorder.attach("signal", msgspec.json.decode(masked))

    @cached_property
    def _panel(self) -> "Panel":
        from .panel import Panel

        return Panel(self._recorder.settings, self._recorder.options.processes)


def sentence(text: object, argument: str) -> str:
    """Return `text` if it is a string that says something. `argument` names it in the error."""
    if not isinstance(text, str) or not text.strip():
        raise MeasureError(f"{argument} is a non-empty string, not {text!r:.80}.")
    return text
