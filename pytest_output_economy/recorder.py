"""What `check` does, without pytest: measure an output, hold it to its limits, and record it for the gate.

Every feature records its surfaces through a `Recorder`.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from .errors import CheckFailed, InputError, OutputEconomyError, Rewording
from .errors import __tracebackhide__ as __tracebackhide__
from .extras import report_extras
from .gate.baseline import Entries, read_baseline
from .gate.checksums import recall, with_checksum
from .gate.entry import Entry, entry_of, is_optional, with_optional
from .gate.masking import masked_entry
from .gate.run import TestRecords
from .gate.staleness import is_same_output, settled
from .metrics.caps import Caps, exceeded_caps
from .metrics.definition import Definition, check_name
from .metrics.expectations import unmet_expectations
from .metrics.measurement import Measurement
from .metrics.measuring import measure_sample
from .metrics.path_placeholders import PathPlaceholders
from .metrics.sample import Sample
from .metrics.values import to_sample
from .secrets import mask_name
from .settings import Settings, matches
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
    #: The surfaces whose committed entries differ from the base's, or None if that is not known.
    changed_since_base: Container[str] | None = None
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
        *,
        sample: bool | None = None,
        ordered: bool = True,
    ) -> Measurement:
        """Measure `value`, record it as the surface `name`, and return the measurement.

        Raise CheckFailed if it does not meet its `definition`, or is over one of the `caps` or a host's limit.
        `scope` holds whatever else decides how a feature measures. Changing it takes a waiver.
        `sample` and `ordered` are as in `output_economy.check`.
        """
        check_name(name, "A surface's name")
        with self.refusing(name):
            output = self.sample(value)
            recalled = self._recall(name, output, definition, scope)
            measurement = self._saved_and_counted(name, recalled or self._measure_surface(name, output, definition))
            if not recalled and (problems := unmet_expectations(measurement)):
                raise CheckFailed("\n".join(problems))
            unchecked = self._enforce_limits(name, output, measurement, caps or {})
        entry = self._committed[name] if recalled else entry_of(measurement, scope, ordered=ordered)
        if self.options.reporting:
            if sample is None:
                sample = output.is_public or matches(name, self.settings.samples)
            self._record_for_report(name, entry, measurement, scope, unchecked, keeps_sample=sample)
        else:
            self.record(name, entry)
        return measurement

    def _record_for_report(
        self,
        name: str,
        entry: Entry,
        measurement: Measurement,
        scope: dict[str, Any] | None,
        unchecked: list[str],
        keeps_sample: bool,
    ) -> None:
        stored = self._committed.get(name)
        is_unchanged = stored is not None and _stands(stored, entry)
        if stored is None or not is_unchanged or "version" not in stored:
            entry = with_checksum(entry, measurement, scope)
        elif "checksum" in stored:
            entry["checksum"] = stored["checksum"]
        notice = None
        if "hosts" not in self.settings.table and (not is_unchanged or name in (self.options.changed_since_base or ())):
            from .hosts.limits import host_notice

            notice = host_notice(name, measurement)
        extras = report_extras(measurement, stored, is_unchanged, notice)
        if unchecked:
            extras["unchecked"] = unchecked
        if keeps_sample:
            from .gate.sample_store import keep_run_sample

            if kept := keep_run_sample(self.settings, mask_name(name), measurement, stored if is_unchanged else None):
                extras["sample"] = kept
        self.record(name, entry, extras)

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
        # What is committed already can tell nobody anything new, which spares most entries the search for secrets.
        if self.options.reporting and entry != self._committed.get(name):
            name, entry = mask_name(name), masked_entry(entry)
        earlier, _ = self.pending.records.setdefault(name, (entry, dict(extras or ())))
        if earlier is not entry and settled(earlier, entry) != earlier:
            raise CheckFailed(
                f"{name} was recorded twice by this test, with different measurements "
                f"({earlier['bytes']:,} and {entry['bytes']:,} bytes). Give each its own name."
            )

    def refuse(self, *names: str) -> None:
        """Note that surfaces failed their own check, so that the report does not take them for deleted ones."""
        self.pending.refused += names

    def refusing(self, label: str, *names: str) -> Rewording:
        """If the block raises one of our errors, start its message with `label`, and refuse the surfaces `names`.

        With no `names`, the label is the name of the surface.
        """

        def refused(error: Exception) -> Exception:
            self.refuse(*names or [label])
            return type(error)(escape_controls(f"{label}: {error}"))

        return Rewording(OutputEconomyError, refused)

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
        measurement = measure_sample(sample, definition, self.placeholders)
        for reading in self.placeholders.other_readings(measurement.text):
            committed = self._committed.get(name)
            if committed is None or committed["bytes"] == measurement.bytes:
                break
            other = measure_sample(sample, definition, reading)
            if other.bytes == committed["bytes"]:
                measurement = other
        return measurement

    def _saved_and_counted(self, name: str, measurement: Measurement) -> Measurement:
        """Add the tokens, and save the text before anything judges it: a failure is when someone wants to look."""
        if self.options.samples_folder:
            from .gate.sample_files import save_sample

            save_sample(self.options.samples_folder, name, measurement)
        if self.settings.tokenizer:
            from .metrics.tokens import tokenizer_for, with_tokens

            measurement = with_tokens(measurement, tokenizer_for(self.settings))
        return measurement

    def _recall(
        self, name: str, sample: Sample, definition: Definition, scope: dict[str, Any] | None
    ) -> Measurement | None:
        """Only an entry that the base has too is believed, since a branch can edit its own."""
        changed = self.options.changed_since_base
        if changed is None or name in changed or name not in self._committed:
            return None
        return recall(self._committed[name], sample, definition, scope, self.placeholders)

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
            from .advice.waste import top_hint

            if wants_hint and (hint := top_hint(measurement)):
                problems.append(f"hint: {hint}")
            raise CheckFailed("\n".join(problems))
        if not self.options.reporting:
            for phrase in unchecked:
                self.options.warn(f"not checked: {phrase}")
        return unchecked

    @cached_property
    def _hosts(self) -> "list[HostLimits]":
        if not self.settings.table.keys() & {"hosts", "host-limits"}:
            return []
        from .hosts.limits import hosts_for

        return hosts_for(self.settings)

    @cached_property
    def _committed(self) -> Entries:
        try:
            return read_baseline(self.settings.root, self.settings.baseline) or {}
        except InputError:
            return {}  # The verdict reports a broken baseline.


def _stands(stored: Entry, measured: Entry) -> bool:
    """Whether the committed entry still stands for what was measured."""
    if stored == measured:
        return True
    measured = with_optional(measured, is_optional(stored))
    return settled(stored, measured) == stored or ("version" not in stored and is_same_output(stored, measured))
