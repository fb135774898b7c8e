"""`check`, which every other capability records its surfaces through."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any
from warnings import WarningMessage

import pytest

from ...errors import CheckFailed, InputError, OutputEconomyError
from ...gate.baseline import read_baseline
from ...gate.entry import entry_of
from ...metrics.caps import exceeded_caps
from ...metrics.definition import Definition, Selectors, check_name, define
from ...metrics.demands import unmet_demands
from ...metrics.measurement import Measurement
from ...metrics.measuring import measure_sample
from ...metrics.places import Places
from ...metrics.sample import Sample
from ...metrics.tools import shown_bytes
from ...metrics.values import to_sample
from ...settings import Settings
from ...wording import inert
from ..recorder import Recorder
from ..startup import COLLECTING

if TYPE_CHECKING:
    from ...metrics.hosts import Host


def __tracebackhide__(failure: pytest.ExceptionInfo[BaseException]) -> bool:
    """Our own errors explain themselves, so a failure points at the test's line. A bug keeps its traceback."""
    return failure.errisinstance(OutputEconomyError)


class CheckMethods:
    def __init__(self, config: pytest.Config, settings: Settings, places: Places, recorder: Recorder) -> None:
        self._config = config
        self._closing = ExitStack()
        self._settings = settings
        self._places = places
        self._recorder = recorder
        self._collecting = COLLECTING in config.stash
        self._samples_folder: str | None = config.option.output_economy_samples
        self._warned: set[str] = set()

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

        A `keep` that does not match, an exceeded cap, a host's cut or an unexpected error fails the test at once.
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
        check_name(name, "A surface's name")
        try:
            sample = self._sample(value)
            measurement = self._measure_surface(name, sample, definition)
            if problems := unmet_demands(measurement):
                raise CheckFailed("\n".join(problems))
            unchecked = self._enforce_limits(name, sample, measurement, caps)
        except OutputEconomyError as cause:
            self._recorder.refuse(name)
            raise type(cause)(inert(f"{name}: {cause}")) from None
        extras = self._report_extras(name, measurement, unchecked) if self._collecting else None
        self._recorder.record(name, entry_of(measurement, scope), extras)
        return measurement

    def _sample(self, value: object) -> Sample:
        if type(value) not in (str, bytes, dict, list, Sample):
            taught = self._config.hook.pytest_output_economy_sample(value=value)
            value = value if taught is None else taught
        return to_sample(value)

    def _measure_surface(self, name: str, sample: Sample, definition: Definition) -> Measurement:
        """Measure, and save the sample before anything judges it: a failure is when someone wants to look."""
        measurement = measure_sample(sample, definition, self._places)
        if self._samples_folder:
            from ..samples import save_sample

            save_sample(self._config.invocation_params.dir / self._samples_folder, name, measurement)
        if self._settings.tokenizer:
            from ...metrics.tokens import tokenizer_for, with_tokens

            measurement = with_tokens(measurement, tokenizer_for(self._settings))
        return measurement

    def _enforce_limits(
        self, name: str, sample: Sample, measurement: Measurement, caps: Mapping[str, int | None]
    ) -> list[str]:
        """Raise CheckFailed past a cap or a host's limit, and return the limits that could not be checked."""
        problems = exceeded_caps(name, measurement, caps, self._settings)
        # A host cuts a tool list's descriptions one by one, and no fix to the whole list helps with that.
        wants_hint = bool(problems) or measurement.kind != "tools"
        unchecked = []
        if self._hosts:
            from ...metrics.hosts import fit, unscrubbed
            from ...metrics.tokens import tokenizer_for

            found = fit(self._hosts, name, unscrubbed(sample, measurement, self._places), tokenizer_for(self._settings))
            problems += found.cuts
            unchecked = found.unchecked
        if problems:
            hint = _top_hint(measurement) if wants_hint else None
            raise CheckFailed("\n".join([*problems, f"hint: {hint}"] if hint else problems))
        if unchecked and not self._collecting:
            self._warn_unchecked(unchecked)
        return unchecked

    def _report_extras(self, name: str, measurement: Measurement, unchecked: list[str]) -> dict[str, Any]:
        extras: dict[str, Any] = {"unchecked": unchecked} if unchecked else {}
        if measurement.tokenizer:
            extras |= {"tokens": measurement.tokens, "tokenizer": measurement.tokenizer}
        if measurement.kind == "tools":
            extras["shown_bytes"] = shown_bytes(measurement.text)
        # Finding waste costs more than measuring, so only a surface that has grown pays for it.
        if measurement.bytes > self._committed_bytes.get(name, measurement.bytes) and (hint := _top_hint(measurement)):
            extras["hint"] = hint
        return extras

    def _warn_unchecked(self, phrases: list[str]) -> None:
        """Say each once in pytest's warnings summary. `warnings.warn` would fail a test under `-W error`."""
        for phrase in sorted(set(phrases) - self._warned):
            self._warned.add(phrase)
            warning = pytest.PytestConfigWarning(inert(f"output-economy: not checked: {phrase}"))
            message = WarningMessage(warning, type(warning), str(self._settings.source), 0)
            self._config.hook.pytest_warning_recorded.call_historic(
                kwargs={"warning_message": message, "when": "runtest", "nodeid": "", "location": None}
            )

    @cached_property
    def _hosts(self) -> "list[Host]":
        if not self._settings.table.keys() & {"hosts", "host-limits"}:
            return []
        from ...metrics.hosts import hosts_for

        return hosts_for(self._settings)

    @cached_property
    def _committed_bytes(self) -> dict[str, int]:
        try:
            entries = read_baseline(self._settings.root, self._settings.baseline) or {}
        except InputError:
            return {}  # The verdict reports a broken baseline.
        return {name: entry["bytes"] for name, entry in entries.items()}


def _top_hint(measurement: Measurement) -> str | None:
    from ...metrics.waste import top_hint

    return top_hint(measurement)
