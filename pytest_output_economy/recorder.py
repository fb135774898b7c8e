"""What `check` does, without pytest: measure an output, hold it to its limits, and record it for the gate.

Every feature records its surfaces through a `Recorder`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from .errors import CheckFailed, InputError, OutputEconomyError
from .errors import __tracebackhide__ as __tracebackhide__
from .gate.baseline import read_baseline
from .gate.entry import Entry, entry_of
from .gate.run import TestRecords
from .metrics.caps import Caps, exceeded_caps
from .metrics.definition import Definition, check_name
from .metrics.expectations import unmet_expectations
from .metrics.measurement import Measurement
from .metrics.measuring import measure_sample
from .metrics.path_placeholders import PathPlaceholders
from .metrics.sample import Sample
from .metrics.tools import shown_bytes
from .metrics.values import to_sample
from .settings import Settings
from .wording import escape_controls

if TYPE_CHECKING:
    from .hosts.limits import HostLimits

Helper = TypeVar("Helper")


@dataclass(frozen=True)
class RunOptions:
    """What the test runner tells a recorder about the run. The defaults suit a recorder that has no runner."""

    #: The folder under which tests make theirs. Outputs get a placeholder for it.
    temporary_folder: Path | None = None
    #: Whether a report will be made, so that what only a report shows is worth working out.
    reporting: bool = False
    #: Where to save each measured text, if anywhere.
    samples_folder: Path | None = None
    signals: Literal["off", "dry-run", "on"] = "off"
    #: How many processes run tests.
    processes: int = 1
    #: The exceptions that fail a test, as opposed to skipping it or ending the run.
    failures: tuple[type[BaseException], ...] = (Exception,)
    #: Returns what an agent reads of a value whose type a plugin knows, or else None.
    adapt: Callable[[object], object] = lambda value: None
    #: Tells the user something that fails no test.
    warn: Callable[[str], None] = lambda message: None
    #: Returns the runner's plugins, some of which may read agent sessions.
    plugins: Callable[[], Sequence[object]] = tuple


class Recorder:
    """Measures the outputs of one project. `pending` holds what has been recorded since it was last taken."""

    def __init__(self, settings: Settings, options: RunOptions | None = None) -> None:
        self.settings = settings
        self.options = options or RunOptions()
        self.placeholders = PathPlaceholders(settings.root, self.options.temporary_folder, Path.home())
        self.pending = TestRecords()
        self._helpers: dict[object, Any] = {}

    def check(
        self,
        name: str,
        value: object,
        definition: Definition,
        caps: Caps | None = None,
        scope: dict[str, Any] | None = None,
    ) -> Measurement:
        """Measure `value`, record it as the surface `name`, and return the measurement.

        Raise CheckFailed if it does not meet its `definition`, or is over one of the `caps` or a host's limit.
        `scope` holds whatever else decides how a feature measures. Changing it takes a waiver.
        """
        check_name(name, "A surface's name")
        with self.refusing(name):
            sample = self.sample(value)
            measurement = self._measure_surface(name, sample, definition)
            if problems := unmet_expectations(measurement):
                raise CheckFailed("\n".join(problems))
            unchecked = self._enforce_limits(name, sample, measurement, caps or {})
        extras = self._report_extras(name, measurement, unchecked) if self.options.reporting else {}
        self.record(name, entry_of(measurement, scope), extras)
        return measurement

    def sample(self, value: object) -> Sample:
        """Return what an agent reads of a value. Raise MeasureError for a type that nobody knows."""
        if type(value) not in (str, bytes, dict, list, Sample):
            adapted = self.options.adapt(value)
            if adapted is not None:
                value = adapted
        return to_sample(value)

    def measure(self, value: object, definition: Definition | None = None) -> Measurement:
        """Measure a value as `check` does, but record and enforce nothing."""
        return measure_sample(self.sample(value), definition or Definition(), self.placeholders)

    def record(self, name: str, entry: Entry, extras: Mapping[str, Any] | None = None) -> None:
        """Record the `entry` of a surface. `extras` is JSON for the reports, and stays out of the baseline."""
        earlier, _ = self.pending.records.setdefault(name, (entry, dict(extras or ())))
        if earlier != entry:
            raise CheckFailed(
                f"{name} was recorded twice by this test, with different measurements "
                f"({earlier['bytes']:,} and {entry['bytes']:,} bytes). Give each its own name."
            )

    def refuse(self, *names: str) -> None:
        """Note that surfaces failed their own check, so that the report does not take them for deleted ones."""
        self.pending.refused += names

    @contextmanager
    def refusing(self, label: str, *names: str) -> Iterator[None]:
        """If the block raises one of our errors, start its message with `label`, and refuse the surfaces `names`.

        With no `names`, the label is the name of the surface.
        """
        try:
            yield
        except OutputEconomyError as error:
            self.refuse(*names or [label])
            raise type(error)(escape_controls(f"{label}: {error}")) from error.__cause__

    def attach(self, kind: str, data: Any) -> None:
        """Add JSON for a report section of its own (see `report.tables`). It never reaches the verdict."""
        self.pending.attachments.append((kind, data))

    def helper(self, make: Callable[["Recorder"], Helper]) -> Helper:
        """Return `make(self)`, which is made only once, for a feature that remembers things from test to test."""
        if make not in self._helpers:
            self._helpers[make] = make(self)
        helper: Helper = self._helpers[make]
        return helper

    def new_folder(self) -> Path:
        """Make an empty folder for which outputs get a placeholder, and return it."""
        assert self.options.temporary_folder, "this recorder was given no temporary folder"
        candidates = (self.options.temporary_folder / f"scratch{number}" for number in count())
        folder = next(each for each in candidates if not each.exists())
        folder.mkdir()
        return folder

    def _measure_surface(self, name: str, sample: Sample, definition: Definition) -> Measurement:
        """Measure, and save the sample before anything judges it: a failure is when someone wants to look."""
        measurement = measure_sample(sample, definition, self.placeholders)
        if self.options.samples_folder:
            from .gate.sample_files import save_sample

            save_sample(self.options.samples_folder, name, measurement)
        if self.settings.tokenizer:
            from .metrics.tokens import tokenizer_for, with_tokens

            measurement = with_tokens(measurement, tokenizer_for(self.settings))
        return measurement

    def _enforce_limits(self, name: str, sample: Sample, measurement: Measurement, caps: Caps) -> list[str]:
        """Raise CheckFailed past a cap or a host's limit, and return the limits that could not be checked."""
        problems = exceeded_caps(name, measurement, caps, self.settings)
        # A host cuts a tool list's descriptions one by one, and no fix to the whole list helps with that.
        wants_hint = bool(problems) or measurement.kind != "tools"
        unchecked = []
        if self._hosts:
            from .hosts.limits import fit, unscrubbed
            from .metrics.tokens import tokenizer_for

            as_sent = unscrubbed(sample, measurement, self.placeholders)
            found = fit(self._hosts, name, as_sent, tokenizer_for(self.settings))
            problems += found.cuts
            unchecked = found.unchecked
        if problems:
            if wants_hint and (hint := _top_hint(measurement)):
                problems.append(f"hint: {hint}")
            raise CheckFailed("\n".join(problems))
        if not self.options.reporting:
            for phrase in unchecked:
                self.options.warn(f"not checked: {phrase}")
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

    @cached_property
    def _hosts(self) -> "list[HostLimits]":
        if not self.settings.table.keys() & {"hosts", "host-limits"}:
            return []
        from .hosts.limits import hosts_for

        return hosts_for(self.settings)

    @cached_property
    def _committed_bytes(self) -> dict[str, int]:
        try:
            entries = read_baseline(self.settings.root, self.settings.baseline) or {}
        except InputError:
            return {}  # The verdict reports a broken baseline.
        return {name: entry["bytes"] for name, entry in entries.items()}


def _top_hint(measurement: Measurement) -> str | None:
    from .advice.waste import top_hint

    return top_hint(measurement)
