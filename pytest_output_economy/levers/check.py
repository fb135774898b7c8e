"""Prove a lever safe: its result is no larger, loses no fact, and is the same twice."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..declared.sources import DEFINITION_KEYS, Declaration, picked, resolve, value_of
from ..errors import CheckFailed, MeasureError
from ..errors import __tracebackhide__ as __tracebackhide__
from ..gate.entry import entry_of
from ..metrics.definition import Definition, check_name, define
from ..metrics.document import RECOVERY_KEYS, read
from ..metrics.expectations import unmet_expectations
from ..metrics.facts import canonical_ref
from ..metrics.measurement import Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.sample import Sample
from ..metrics.selectors import is_present, select
from ..recorder import Recorder
from ..wording import around, first_difference, listing

_MOST_NAMED = 10


@dataclass(frozen=True)
class Proof:
    """What `output_economy.lever` returns: the measurements of the input and of the result."""

    before: Measurement
    after: Measurement

    @property
    def saving(self) -> float:
        """The share of the input's bytes that went."""
        return (self.before.bytes - self.after.bytes) / self.before.bytes if self.before.bytes else 0.0


@dataclass(frozen=True)
class _Reading:
    sample: Sample
    measurement: Measurement
    #: The plain values that each keep stands for, so that a cursor cut short is not taken for a cursor.
    values: dict[str, set[str]]


def check_lever(
    recorder: Recorder,
    name: str,
    function: Callable[[Any], object],
    value: object,
    options: Mapping[str, Any],
    *,
    min_saving: float = 0,
) -> Proof:
    """Do what `output_economy.lever` says. `options` has the arguments that it shares with `check`."""
    check_name(name, "A lever's name")
    before_name, after_name = f"lever.{name}.before", f"lever.{name}.after"
    with recorder.refusing(f"lever.{name}", before_name, after_name):
        definition = define(**options)
        before, result = _prove(function, value, definition, min_saving, recorder.placeholders, recorder.sample)
    # No agent reads the input, so caps and hosts' limits hold only the result.
    recorder.record(before_name, entry_of(before))
    return Proof(before, recorder.check(after_name, result, definition))


def run_lever(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """`[[lever]]`."""
    function, value = resolve(entry["function"], folder), value_of(entry, folder)
    options = picked(entry, *DEFINITION_KEYS)
    check_lever(recorder, entry["name"], function, value, options, **picked(entry, "min_saving"))


def _prove(
    function: Callable[[Any], object],
    value: object,
    definition: Definition,
    min_saving: float,
    placeholders: PathPlaceholders,
    sample_of: Callable[[object], Sample],
) -> tuple[Measurement, Sample]:
    """Return the input's measurement and the result's sample, or raise CheckFailed with each fault of the lever."""
    _check_arguments(function, min_saving)

    def state() -> tuple[str, str]:
        return repr(value), measure_sample(sample_of(value), replace(definition, scrub=()), placeholders).text

    def apply() -> _Reading:
        try:
            result = function(value)
        except (Exception, SystemExit) as error:
            raise CheckFailed(f"the lever raised {error!r:.300}, and a crash is never a saving.") from error
        if state() != untouched:
            raise CheckFailed("the lever changed its input. Return a new value, and leave the input as it is.")
        try:
            return _read(sample_of(result), definition, placeholders)
        except MeasureError as error:
            raise MeasureError(f"the lever's result: {error}") from None

    before = _read(sample_of(value), definition, placeholders)
    _check_input(before.measurement)
    untouched = state()
    after, again = apply(), apply()
    problems = [
        *_size_problems(Proof(before.measurement, after.measurement), min_saving),
        *_losses(before, after),
        *_differences(after.measurement, again.measurement),
    ]
    if problems:
        raise CheckFailed("\n".join(problems))
    return before.measurement, after.sample


def _check_arguments(function: object, min_saving: object) -> None:
    if not callable(function):
        raise MeasureError(f"the lever must be a function of one argument, not {type(function).__qualname__}.")
    if not isinstance(min_saving, int | float) or not 0 <= min_saving < 1:
        raise MeasureError(f"min_saving is a share from 0 to under 1, as in 0.4 for 40%, not {min_saving!r:.40}.")


def _check_input(before: Measurement) -> None:
    """A selector that finds nothing in the input would let any result pass."""
    if before.missing:
        raise CheckFailed(
            f"the input itself lacks the keeps {listing(before.missing, _MOST_NAMED)}. Fix their selectors."
        )
    if before.definition.refs and not before.refs:
        raise CheckFailed("refs matches nothing in the input, so it guards nothing. Fix the selector.")
    if problems := unmet_expectations(before):
        raise CheckFailed("the input: " + "\n".join(problems))


def _read(sample: Sample, definition: Definition, placeholders: PathPlaceholders) -> _Reading:
    measurement = measure_sample(sample, definition, placeholders)
    values: dict[str, set[str]] = {}
    for document in (read(part, placeholders) for part in sample.parts):
        fields = document.columns.fields if document.columns else {}
        # Hints and warnings are prose, which a lever may reword.
        found = [(name, fields.get(key, ())) for key, name in RECOVERY_KEYS.items() if name not in ("hint", "warning")]
        found += [(name, list(select(selector, document))) for name, selector in definition.keep.items()]
        for name, matches in found:
            plain = (match for match in matches if is_present(match) and not isinstance(match, dict | list))
            values.setdefault(name, set()).update(map(str, plain))
    return _Reading(sample, measurement, values)


def _size_problems(proof: Proof, min_saving: float) -> Iterator[str]:
    before, after = proof.before, proof.after
    figures = f"{before.bytes:,} -> {after.bytes:,} bytes"
    if after.bytes > before.bytes:
        yield f"the result is larger: {figures}."
    elif proof.saving < min_saving:
        yield f"it saves {proof.saving:.1%} ({figures}), under min_saving of {min_saving:.1%}."
    if after.media > before.media:
        yield f"the result is larger: {before.media:,} -> {after.media:,} media bytes."
    if before.bytes and not after.text.strip():
        yield "the result is empty."


def _losses(before: _Reading, after: _Reading) -> Iterator[str]:
    held = set(map(canonical_ref, after.measurement.handles))
    if lost := [ref for ref in before.measurement.handles if canonical_ref(ref) not in held]:
        yield f"it loses {len(lost):,} of {before.measurement.refs:,} refs: {listing(lost, _MOST_NAMED)}"

    across_kinds = before.sample.kind != after.sample.kind
    if lost := sorted(_keeps(before, across_kinds) - _keeps(after, across_kinds)):
        yield f"it loses keeps: {listing(lost, _MOST_NAMED)}"

    for name, old in before.values.items():
        new = after.values.get(name)
        if old and new and old.isdisjoint(new):
            yield f"it changes the keep {name!r}: {min(old)!r:.120} became {min(new)!r:.120}."


def _keeps(reading: _Reading, without_channels: bool) -> set[str]:
    """Only an MCP result has channels, so they count only where the input and the result are both one."""
    keeps = reading.measurement.keeps
    if without_channels and reading.sample.kind == "result":
        return {keep.partition(":")[2] or keep for keep in keeps}
    return set(keeps)


def _differences(first: Measurement, second: Measurement) -> Iterator[str]:
    if first.text != second.text:
        index = first_difference(first.text, second.text)
        one, other = around(first.text, index, 20, 40), around(second.text, index, 20, 40)
        yield f"the result is not the same twice: {one!r}, then {other!r}."
    elif (first.media, first.failed) != (second.media, second.failed):
        yield "the result is not the same twice: its media or its outcome differs."
