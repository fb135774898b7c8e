"""Prove a lever safe: its result is no larger, loses no fact, and is the same twice."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..declared.sources import DEFINITION_KEYS, Declaration, picked, resolve, value_of
from ..errors import CheckFailed, MeasureError
from ..errors import __tracebackhide__ as __tracebackhide__
from ..gate.entry import entry_of
from ..gate.losses import losses_between
from ..metrics.definition import Definition, check_name, define
from ..metrics.document import RECOVERY_KEYS, read
from ..metrics.expectations import unmet_expectations
from ..metrics.loss import Loss
from ..metrics.measurement import Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.refs import canonical_ref
from ..metrics.sample import Sample
from ..metrics.selectors import is_present, select
from ..recorder import Recorder
from ..report.phrases import loss_phrases
from ..report.tables import Table
from ..wording import around, clip, first, first_difference, listing

_MOST_NAMED = 10


@dataclass(frozen=True)
class Proof:
    """What `output_economy.lever` returns: the measurements of the input and of the result."""

    before: Measurement
    after: Measurement
    #: The fields, flags and words that the lever drops, in words. With `lossless`, there are none.
    losses: tuple[str, ...] = ()

    @property
    def saving(self) -> float:
        """The share of the input's bytes that went."""
        return (self.before.bytes - self.after.bytes) / self.before.bytes if self.before.bytes else 0.0


@dataclass(frozen=True)
class _Trial:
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
    lossless: bool = False,
) -> Proof:
    """Do what `output_economy.lever` says. `options` has the arguments that it shares with `check`."""
    check_name(name, "A lever's name")
    before_name, after_name = f"lever.{name}.before", f"lever.{name}.after"
    with recorder.refusing(f"lever.{name}", before_name, after_name):
        definition = define(**options)
        _check_arguments(function, min_saving)
        before, after, again = _apply_twice(recorder, function, value, definition)
        faults, losses = _floor_problems(before.measurement, after.measurement, lossless)
        problems = [
            *_size_problems(Proof(before.measurement, after.measurement), min_saving),
            *faults,
            *_lost_values(before, after),
            *_differences(after.measurement, again.measurement),
        ]
        if problems:
            raise CheckFailed("\n".join(problems))
    if losses:
        recorder.attach("lever", {"name": name, "losses": losses})
    # No agent reads the input, so caps and hosts' limits hold only the result.
    recorder.record(before_name, entry_of(before.measurement))
    return Proof(before.measurement, recorder.check(after_name, after.sample, definition), tuple(losses))


def run_lever(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """`[[lever]]`."""
    function, value = resolve(entry["function"], folder), value_of(entry, folder)
    options = picked(entry, *DEFINITION_KEYS)
    check_lever(recorder, entry["name"], function, value, options, **picked(entry, "min_saving", "lossless"))


def _apply_twice(
    recorder: Recorder, function: Callable[[Any], object], value: object, definition: Definition
) -> tuple[_Trial, _Trial, _Trial]:
    """Return the input and the two results. Raise CheckFailed if the lever raises, or changes its input."""
    sample_of, placeholders = recorder.sample, recorder.placeholders

    def state() -> tuple[str, str]:
        return repr(value), measure_sample(sample_of(value), replace(definition, scrub=()), placeholders).text

    def apply() -> _Trial:
        try:
            result = function(value)
        except (Exception, SystemExit) as error:
            raise CheckFailed(f"the lever raised {clip(repr(error), 300)}, and a crash is never a saving.") from error
        if state() != untouched:
            raise CheckFailed("the lever changed its input. Return a new value, and leave the input as it is.")
        try:
            return _read(sample_of(result), definition, placeholders)
        except MeasureError as error:
            raise MeasureError(f"the lever's result: {error}") from None

    before = _read(sample_of(value), definition, placeholders)
    _check_input(before.measurement)
    untouched = state()
    return before, apply(), apply()


def _floor_problems(before: Measurement, after: Measurement, lossless: bool) -> tuple[list[str], list[str]]:
    """Return the losses that fail the lever, and then those that a filter causes on purpose, both in words."""
    keeps = []
    faults: list[Loss] = []
    on_purpose: list[Loss] = []
    for loss in losses_between(before, after):
        if loss.noun == "keep":
            keeps.append(loss.key)
        elif loss.key == "words" or loss.noun:
            on_purpose.append(loss)
        elif loss.key not in ("bytes", "refs", "hints"):  # Refs are held by name, and a lever may merge hints.
            faults.append(loss)
    if lossless:
        faults, on_purpose = faults + on_purpose, []
    problems = [f"it loses keeps: {listing(keeps, _MOST_NAMED)}"] if keeps else []
    return problems + first(loss_phrases(faults)), loss_phrases(on_purpose)


def tables(items: list[dict[str, Any]]) -> list[Table]:
    """Return the report's section on what the levers drop."""
    rows = tuple((item["name"], loss) for item in items for loss in item["losses"])
    return [Table("what levers drop (lossless=True fails on these)", ("lever", "loss"), rows)]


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


def _read(sample: Sample, definition: Definition, placeholders: PathPlaceholders) -> _Trial:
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
    return _Trial(sample, measurement, values)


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


def _lost_values(before: _Trial, after: _Trial) -> Iterator[str]:
    held = set(map(canonical_ref, after.measurement.handles))
    if lost := [ref for ref in before.measurement.handles if canonical_ref(ref) not in held]:
        yield f"it loses {len(lost):,} of {before.measurement.refs:,} refs: {listing(lost, _MOST_NAMED)}"

    for name, old in before.values.items():
        new = after.values.get(name)
        if old and new and old.isdisjoint(new):
            yield f"it changes the keep {name!r}: {clip(repr(min(old)))} became {clip(repr(min(new)))}."


def _differences(first: Measurement, second: Measurement) -> Iterator[str]:
    if first.text != second.text:
        index = first_difference(first.text, second.text)
        one, other = around(first.text, index, 20, 40), around(second.text, index, 20, 40)
        yield f"the result is not the same twice: {one!r}, then {other!r}."
    elif (first.media, first.failed) != (second.media, second.failed):
        yield "the result is not the same twice: its media or its outcome differs."
