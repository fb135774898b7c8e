"""Follow what the agent has seen, step by step, and count the calls that an output would force."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, filterfalse
from typing import Any

from ..errors import CheckFailed, MeasureError
from ..metrics.measurement import Measurement
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.refs import canonical_ref
from ..metrics.selectors import check_selector
from ..secrets import has_secret
from ..wording import first
from .output import StepOutput
from .recovery import recovery_gaps

#: The key of a step's own output, among its projections.
MAIN = ""
#: What messages and reports show in place of a ref that is scrubbed or secret.
HIDDEN = "<hidden>"
# A shorter ref, such as 7, is no secret, and turns up in other text by chance.
_SHORTEST_PRIVATE = 8


@dataclass(frozen=True, slots=True)
class Use:
    """A ref that a step passed back. `source` is the last step that surfaced it; `gap` says why there is none."""

    ref: str = field(repr=False)
    #: The ref as a message or a report may show it.
    shown: str
    source: str = ""
    gap: str = ""


@dataclass(frozen=True)
class Step:
    """What `step` returns. It also has every attribute of its `measurement`, such as `bytes` and `text`."""

    name: str
    measurement: Measurement
    #: The refs that the output offers, exactly as the agent would pass them back.
    surfaced: tuple[str, ...] = field(repr=False)
    uses: tuple[Use, ...]
    retry_of: str | None
    _output: StepOutput = field(repr=False, compare=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(Measurement, name):
            raise AttributeError(f"a step has no attribute {name!r}")
        return getattr(self.measurement, name)

    @property
    def falls_back(self) -> bool:
        return any(use.gap for use in self.uses)

    def ref(self, selector: str) -> Any:
        """Return the first value that the selector finds in the real output, to pass to a later step."""
        check_selector(selector)
        value = self._output.first(selector)
        if value is None:
            raise CheckFailed(
                f"nothing in the output of the step {self.name!r} matches {selector}, so the agent has no such ref to "
                "pass on. Restore the ref, or correct the selector."
            )
        return value


class Oracle:
    """Follows the steps of one workflow. A retried error must carry the fields that `recovery` names."""

    def __init__(self, recovery: Sequence[str], placeholders: PathPlaceholders) -> None:
        self._placeholders = placeholders
        self.recovery = tuple(recovery)
        self.steps: dict[str, Step] = {}
        # An agent reads only one projection, so each has its own table, from a ref to the last step that surfaced it.
        self._reachable: dict[str, dict[str, str]] = {MAIN: {}}
        self._retired_by: dict[str, str] = {}
        self._recovery_gaps: dict[str, list[str]] = {}
        # By step, its output and those of its projections.
        self._outputs: dict[str, list[tuple[Measurement, StepOutput]]] = {}
        # For each ref, the first step that surfaced it.
        self._first_surfaced: dict[str, str] = {}
        self._scrubbed: set[str] = set()
        self._passed_privately: set[str] = set()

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

    def conceal(self, message: str, refs: Iterable[object]) -> str:
        """Return a message about a call that passed `refs`, without those of them that are scrubbed or secret."""
        for ref in map(str, refs):
            if ref and self._is_private(ref):
                message = re.sub(rf"(?<![^\W_]){re.escape(ref)}(?![^\W_])", HIDDEN, message)
        return message

    def _private_refs(self, output: StepOutput, uses: Iterable[str]) -> list[str]:
        """Return the scrubbed or secret refs that the next step, which has this `output` and `uses`, may repeat."""
        refs = {*uses, *self._passed_privately}
        if self._scrubbed:
            refs |= self._scrubbed.intersection(output.words()) & self._first_surfaced.keys()
        private = []
        for ref in refs:
            if len(ref) >= _SHORTEST_PRIVATE and output.has(ref) and self._is_private(ref):
                private.append(ref)
        return private

    def _is_private(self, ref: str) -> bool:
        if ref in self._scrubbed or has_secret(ref):
            return True
        first_step = self._first_surfaced.get(canonical_ref(ref))
        names = [first_step] if first_step else list(self._outputs)
        for name in names:
            for measurement, output in self._outputs[name]:
                if output.is_private(ref, measurement, self._placeholders):
                    return True
        return False

    def _check_next_step(self, name: str, retry_of: str | None) -> None:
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
        """Take the next step. `checked` has its outputs by projection; its own is under MAIN."""
        self._outputs[name] = list(checked.values())
        for measurement, output in checked.values():
            for pattern in measurement.definition.scrub:
                self._scrubbed.update(output.select(pattern))
        traced = tuple(map(self._trace, uses))
        self._passed_privately.update(use.ref for use in traced if use.shown == HIDDEN)
        surfaced = self._surface_refs(name, checked, uses)

        measurement, output = checked[MAIN]
        if measurement.definition.error:
            self._recovery_gaps[name] = []
            for projection, (_, error) in checked.items():
                for gap in recovery_gaps(error, self.recovery):
                    self._recovery_gaps[name].append(gap + _within(projection))
        self.steps[name] = Step(name, measurement, surfaced, traced, retry_of, output)
        return self.steps[name]

    def _surface_refs(
        self, name: str, checked: Mapping[str, tuple[Measurement, StepOutput]], uses: Sequence[str]
    ) -> tuple[str, ...]:
        """Note the refs that the step `name` offers and retires, and return those that its own output offers."""
        retired: set[str] = set()
        for _, output in checked.values():
            retired |= output.retired
        self._retired_by |= dict.fromkeys(retired, name)

        offered = {}
        for projection, (measurement, output) in checked.items():
            offered[projection] = output.refs(measurement)
            for ref in (*retired, *map(canonical_ref, uses)):
                offered[projection].pop(ref, None)
            new_refs = filterfalse(self._first_surfaced.__contains__, offered[projection])
            self._first_surfaced |= dict.fromkeys(new_refs, name)
            if projection not in self._reachable:
                self._reachable[projection] = self._reachable[MAIN].copy()

        for projection, reachable in self._reachable.items():
            for ref in retired:
                reachable.pop(ref, None)
            # Where the step lacks a projection, its own output stands for it.
            reachable |= dict.fromkeys(offered.get(projection, offered[MAIN]), name)
        return tuple(offered[MAIN].values())

    def _problems(self, max_fallbacks: int) -> list[str]:
        """Return the lines that explain why the workflow fails, or none."""
        problems = []
        if self.fallbacks > max_fallbacks:
            gaps = []
            for step in self.steps.values():
                for use in step.uses:
                    if use.gap:
                        gaps.append(f"  the step {step.name!r} uses {use.shown}: {use.gap}")
            heading = f"the agent must look again: fallbacks = {self.fallbacks}, over max_fallbacks = {max_fallbacks}"
            problems += [heading, *first(gaps, indent="  ")]
        lost = self._lost_sessions()
        if lost:
            problems += ["the session is not preserved:", *first(lost, indent="  ")]
        return problems

    def _trace(self, ref: str) -> Use:
        key = canonical_ref(ref)
        shown = HIDDEN if self._is_private(ref) else self._placeholders.hide(ref)
        lacking = []
        for projection, reachable in self._reachable.items():
            if key not in reachable:
                lacking.append(projection)
        if not lacking:
            return Use(ref, shown, source=self._reachable[MAIN][key])
        where = _within(lacking[0]) if len(lacking) < len(self._reachable) else ""
        if key in self._retired_by:
            return Use(ref, shown, gap=f"retired by {self._retired_by[key]!r}, and not surfaced since{where}")
        return Use(ref, shown, gap=f"no earlier step surfaced it{where}")

    def _lost_sessions(self) -> list[str]:
        retried = {step.retry_of for step in self.steps.values()}
        lost = []
        for name, gaps in self._recovery_gaps.items():
            if name in retried:
                lost += [f"  the error {name!r} is retried, but {gap}" for gap in gaps]
        return lost


def _within(projection: str) -> str:
    return "" if projection == MAIN else f" in the projection {projection!r}"
