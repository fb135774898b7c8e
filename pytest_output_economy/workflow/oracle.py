"""Follow what the agent has seen, step by step, and count the calls that an output would force."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from ..errors import CheckFailed, MeasureError
from ..metrics.measurement import Measurement
from ..metrics.refs import canonical_ref
from ..metrics.selectors import check_selector
from ..wording import first
from .output import StepOutput
from .recovery import recovery_gaps

#: The key of a step's own output, among its projections.
MAIN = ""


@dataclass(frozen=True, slots=True)
class Use:
    """A ref that a step passed back. `source` is the last step that surfaced it; `gap` says why there is none."""

    ref: str
    source: str = ""
    gap: str = ""


@dataclass(frozen=True)
class Step:
    """What `step` returns. It also has every attribute of its `measurement`, such as `bytes` and `text`."""

    name: str
    measurement: Measurement
    #: The refs that the output offers, exactly as the agent would pass them back.
    surfaced: tuple[str, ...]
    uses: tuple[Use, ...]
    retry_of: str | None
    _output: StepOutput = field(repr=False, compare=False)

    def __getattr__(self, name: str) -> Any:
        if name not in Measurement.__struct_fields__:
            raise AttributeError(f"a step has no attribute {name!r}")
        return getattr(self.measurement, name)

    @property
    def falls_back(self) -> bool:
        return any(use.gap for use in self.uses)

    def ref(self, selector: str) -> Any:
        """Return the first value that the selector finds in the real output, to pass to a later step."""
        check_selector(selector)
        value = next(self._output.select(selector), None)
        if value is None:
            raise CheckFailed(f"nothing in the output of the step {self.name!r} matches {selector}")
        return value


class Oracle:
    def __init__(self, recovery: Sequence[str]) -> None:
        self.recovery = tuple(recovery)
        self.steps: dict[str, Step] = {}
        # By projection: the refs that an agent which reads only that one can reach, and the step that surfaced each.
        self._reachable: dict[str, dict[str, str]] = {MAIN: {}}
        self._retired_by: dict[str, str] = {}
        self._recovery_gaps: dict[str, list[str]] = {}

    @property
    def commands(self) -> int:
        return len(self.steps)

    @property
    def fallbacks(self) -> int:
        """The extra observations: one for each step that uses a ref which the agent could not know."""
        return sum(step.falls_back for step in self.steps.values())

    @property
    def retries(self) -> int:
        return sum(step.retry_of is not None for step in self.steps.values())

    @property
    def bytes(self) -> int:
        return sum(step.measurement.bytes for step in self.steps.values())

    @property
    def replayed_bytes(self) -> int:
        """Each step's bytes, times the turns that carry it, its own included."""
        return sum(accumulate(step.measurement.bytes for step in self.steps.values()))

    @property
    def session_preserved(self) -> bool:
        """Whether every error that was retried carries the recovery fields."""
        return not self._lost_sessions()

    def _admit(self, name: str, retry_of: str | None) -> None:
        """Raise MeasureError unless this can be the next step."""
        if name in self.steps:
            raise MeasureError(f"There is already a step {name!r}. Give each its own name.")
        if retry_of is not None and retry_of not in self.steps:
            raise MeasureError(f"The step {name!r} retries {retry_of!r}, which is not an earlier step.")
        if retry_of is not None and retry_of not in self._recovery_gaps:
            raise MeasureError(f"The step {name!r} retries {retry_of!r}, which is not an error. Give that error=True.")

    def _add(
        self,
        name: str,
        checked: Mapping[str, tuple[Measurement, StepOutput]],
        uses: Sequence[str],
        retry_of: str | None,
    ) -> Step:
        """Take the next step. `checked` is by projection, and the main one stands for any that the step lacks."""
        traced = tuple(map(self._trace, uses))
        retired = frozenset().union(*(output.retired for _, output in checked.values()))
        not_surfaced = retired.union(map(canonical_ref, uses))
        offered = {projection: output.refs(measurement) for projection, (measurement, output) in checked.items()}
        for projection, refs in offered.items():
            for ref in not_surfaced:
                refs.pop(ref, None)
            if projection not in self._reachable:
                self._reachable[projection] = self._reachable[MAIN].copy()
        for projection, reachable in self._reachable.items():
            for ref in retired:
                reachable.pop(ref, None)
            reachable |= dict.fromkeys(offered.get(projection, offered[MAIN]), name)
        self._retired_by |= dict.fromkeys(retired, name)

        measurement, output = checked[MAIN]
        if measurement.definition.error:
            self._recovery_gaps[name] = [
                gap + _within(projection)
                for projection, (_, error) in checked.items()
                for gap in recovery_gaps(error, self.recovery)
            ]
        step = self.steps[name] = Step(name, measurement, tuple(offered[MAIN].values()), traced, retry_of, output)
        return step

    def _problems(self, max_fallbacks: int) -> list[str]:
        """Return the lines that explain why the workflow fails, or none."""
        problems = []
        if self.fallbacks > max_fallbacks:
            gaps = [
                f"  the step {step.name!r} uses {use.ref}: {use.gap}"
                for step in self.steps.values()
                for use in step.uses
                if use.gap
            ]
            heading = f"the agent must look again: fallbacks = {self.fallbacks}, over max_fallbacks = {max_fallbacks}"
            problems += [heading, *first(gaps, indent="  ")]
        if lost := self._lost_sessions():
            problems += ["the session is not preserved:", *first(lost, indent="  ")]
        return problems

    def _trace(self, ref: str) -> Use:
        key = canonical_ref(ref)
        lacking = [projection for projection, reachable in self._reachable.items() if key not in reachable]
        if not lacking:
            return Use(ref, source=self._reachable[MAIN][key])
        where = _within(lacking[0]) if len(lacking) < len(self._reachable) else ""
        if key in self._retired_by:
            return Use(ref, gap=f"retired by {self._retired_by[key]!r}, and not surfaced since{where}")
        return Use(ref, gap=f"no earlier step surfaced it{where}")

    def _lost_sessions(self) -> list[str]:
        retried = dict.fromkeys(step.retry_of for step in self.steps.values() if step.retry_of is not None)
        return [f"  the error {name!r} is retried, but {gap}" for name in retried for gap in self._recovery_gaps[name]]


def _within(projection: str) -> str:
    return "" if projection == MAIN else f" in the projection {projection!r}"
