"""What a quiz and a probe found, as the results file holds it."""

from math import sqrt
from typing import Any

import msgspec

from ..errors import InputError

_Z = 1.959964  # For a 95% interval.


class Score(msgspec.Struct, frozen=True):
    """One model's replies to one quiz. A call that was `unavailable` counts in no score; `why` has its cause."""

    model: str
    passed: int = 0
    observed: int = 0
    wrong: int = 0
    unavailable: int = 0
    why: str = ""
    #: The start of the first reply that did not pass.
    miss: str = ""

    @property
    def answered(self) -> int:
        return self.passed + self.observed + self.wrong

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval for the pass rate, where there is more than one reply."""
        if self.answered < 2:
            return None
        centre = self.passed + _Z**2 / 2
        spread = _Z * sqrt(self.passed * (self.answered - self.passed) / self.answered + _Z**2 / 4)
        scale = self.answered + _Z**2
        return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)


class QuizResult(msgspec.Struct, frozen=True, tag_field="kind", tag="quiz"):
    """`bytes` is the size of what was shown. `why` says why no model was asked. Only a dry run has the `prompt`."""

    name: str
    bytes: int | None = None
    scores: tuple[Score, ...] = ()
    why: str = ""
    prompt: str = ""


class ProbeResult(msgspec.Struct, frozen=True, tag_field="kind", tag="probe"):
    """Times are in seconds. They and the median `bytes` cover the runs that succeeded. `why` says why none was made."""

    name: str
    runs: int = 0
    bytes: int | None = None
    p50: float | None = None
    p95: float | None = None
    target_p95: float | None = None
    #: The number of failed runs, by identity.
    failures: dict[str, int] = {}
    why: str = ""


Signal = QuizResult | ProbeResult


def read_signals(items: list[Any], source: object = "the results") -> list[Signal]:
    """Return the signals in a run's attachments."""
    try:
        return msgspec.convert(items, list[Signal])
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: a signal is malformed: {error}. Write the results file again.") from None
