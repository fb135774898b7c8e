"""`check`, which every other capability records its surfaces through."""

from collections.abc import Mapping
from typing import Any

import pytest

from ...errors import CheckFailed, MeasureError, OutputEconomyError
from ...gate.entry import entry_of
from ...metrics.caps import exceeded_caps
from ...metrics.definition import Definition, Selectors, define
from ...metrics.demands import unmet_demands
from ...metrics.measurement import Measurement
from ...metrics.measuring import measure_sample
from ...metrics.places import Places
from ...metrics.sample import Sample
from ...metrics.values import to_sample
from ...report.wording import inert
from ...settings import Settings
from ..recorder import Recorder


def __tracebackhide__(failure: pytest.ExceptionInfo[BaseException]) -> bool:
    """Our own errors explain themselves, so a failure points at the test's line. A bug keeps its traceback."""
    return failure.errisinstance(OutputEconomyError)


class CheckMethods:
    def __init__(self, request: pytest.FixtureRequest, settings: Settings, places: Places, recorder: Recorder) -> None:
        self._request = request
        self._settings = settings
        self._places = places
        self._recorder = recorder

    def check(
        self,
        name: str,
        value: object,
        *,
        refs: Selectors | None = None,
        keep: Mapping[str, str] | None = None,
        error: bool | None = None,
        scrub: Selectors | None = None,
        max_bytes: int | None = None,
        max_lines: int | None = None,
        max_tokens: int | None = None,
    ) -> Measurement:
        """Measure `value`, record it as the surface `name`, and return the measurement.

        A `keep` that does not match, an exceeded cap or an unexpected error fails the test at once.
        """
        caps = {"bytes": max_bytes, "lines": max_lines, "tokens": max_tokens}
        return self._check(name, value, define(refs, keep, scrub, error), caps)

    def _check(
        self,
        name: str,
        value: object,
        definition: Definition,
        caps: Mapping[str, int | None],
        scope: dict[str, Any] | None = None,
    ) -> Measurement:
        """`scope` joins the stored definition, for whatever else decides how a capability measures."""
        if not isinstance(name, str) or not name or not name.isprintable():
            raise MeasureError(f"A surface's name is a non-empty printable string, not {name!r:.80}.")
        try:
            measurement = measure_sample(self._sample(value), definition, self._places)
            problems = unmet_demands(measurement) or exceeded_caps(name, measurement, caps, self._settings)
        except MeasureError as cause:
            self._recorder.refuse(name)
            raise MeasureError(inert(f"{name}: {cause}")) from None
        if problems:
            self._recorder.refuse(name)
            raise CheckFailed(inert(f"{name}: " + "\n".join(problems)))
        self._recorder.record(name, entry_of(measurement, scope))
        return measurement

    def _sample(self, value: object) -> Sample:
        if type(value) not in (str, bytes, dict, list, Sample):
            taught = self._request.config.hook.pytest_output_economy_sample(value=value)
            value = value if taught is None else taught
        return to_sample(value)
