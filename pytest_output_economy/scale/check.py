"""Measure an output at several numbers of items, and hold it to levelling off."""

import inspect
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import msgspec

from ..declared.sources import CAP_KEYS, DEFINITION_KEYS, declared_caps, picked
from ..errors import CheckFailed, MeasureError, OutputEconomyError
from ..errors import __tracebackhide__ as __tracebackhide__
from ..metrics.columns import encode
from ..metrics.definition import Definition, check_name, define
from ..metrics.expectations import unmet_expectations
from ..metrics.measurement import Measurement
from ..metrics.sample import Sample
from ..recorder import Recorder
from ..wording import count, escape_controls, suggestion
from .cuts import HostCut, cuts_sentence, host_cuts
from .deadline import deadline
from .growth import SizePoint, bytes_per_item, is_bounded
from .notice import says_it_is_partial

DEFAULT_TIMEOUT = 30.0
_SIZES = (1, 10, 100, 1_000)
_LARGEST = 10_000
_RECORDER_KEYS = ("sample", "ordered")
OPTION_KEYS = (*DEFINITION_KEYS, *CAP_KEYS, *_RECORDER_KEYS)


def check_scale(
    recorder: Recorder,
    name: str,
    function: Callable[[int], object],
    *,
    sizes: Sequence[int] | None = None,
    unbounded: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    **options: Any,
) -> Measurement:
    """Call `function` with each of `sizes`, fail unless its output levels off, and record it as the surface `name`.

    `output_economy.scale` explains the options. `timeout` is None for a `function` that limits its own time.
    """
    check_name(name, "A surface's name")
    with recorder.refusing(name):
        _check_arguments(function, sizes, timeout, options)
        definition = define(**picked(options, *DEFINITION_KEYS))
        points = [_point(recorder, function, items, definition, timeout) for items in sizes or _SIZES]
        surface = points[-1]
        if sizes is None and points[-1].bytes > points[-2].bytes:
            points.append(_point(recorder, function, _LARGEST, definition, timeout))
        cuts = host_cuts(recorder, name, points)

    recorder.attach("scale", _attachment(name, points, cuts))
    problem = _problem(points, cuts, definition, unbounded)
    if problem:
        recorder.refuse(name)
        raise CheckFailed(escape_controls(f"{name} {problem}"))
    scope: dict[str, Any] = {"sizes": list(sizes or (*_SIZES, _LARGEST))}
    if unbounded:
        scope["unbounded"] = True
    caps = declared_caps(options)
    return recorder.check(name, surface.sample, definition, caps, scope, **picked(options, *_RECORDER_KEYS))


def _check_arguments(function: object, sizes: object, timeout: float | None, options: dict[str, Any]) -> None:
    for key in options:
        if key not in OPTION_KEYS:
            raise MeasureError(f"scale has no option {key!r}. {suggestion(key, [*OPTION_KEYS, 'sizes', 'unbounded'])}")
    if not callable(function):
        raise MeasureError("scale takes a function of the number of items, as in lambda n: search(store_with(n)).")
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout <= 86_400):
        raise MeasureError(f"timeout is a number of seconds, above 0 and at most 86400, not {timeout!r:.80}.")
    if sizes is None:
        return
    if not isinstance(sizes, Sequence) or len(sizes) < 2 or not all(type(size) is int for size in sizes):
        raise MeasureError(f"sizes is two or more whole numbers, as in [1, 50, 500], not {sizes!r:.80}.")
    is_rising = all(0 <= smaller < larger for smaller, larger in pairwise(sizes))
    if not is_rising or not 0 < 10 * sizes[-2] <= sizes[-1]:
        raise MeasureError(f"sizes must rise, and the last two must differ tenfold, unlike {sizes!r:.80}.")


def _point(
    recorder: Recorder, function: Callable[[int], object], items: int, definition: Definition, timeout: float | None
) -> SizePoint:
    at_size = f"at {count(items, 'item')}"
    try:
        with deadline(timeout):
            value = function(items)
            if inspect.iscoroutine(value):
                import asyncio

                value = asyncio.run(value)
        sample = recorder.sample(value)
        # A keep may be for what only a large output says. But a crash at any size must not pass for levelling off.
        measurement = recorder.measure(sample, definition)
        if measurement.failed is not None and measurement.failed != definition.error:
            raise CheckFailed("\n".join(unmet_expectations(measurement)))
    except OutputEconomyError as error:
        raise type(error)(f"{at_size}, {error}") from None
    except Exception as error:
        error.add_note(f"output_economy.scale: this happened {at_size}.")
        raise
    return SizePoint(items, _detached(sample), measurement)


def _detached(sample: Sample) -> Sample:
    """Return a copy that stays as it is if the next call adds to the same list."""
    parts = []
    for part in sample.parts:
        if part.is_json:
            part = msgspec.structs.replace(part, content=msgspec.json.decode(encode(part.content)))
        parts.append(part)
    return msgspec.structs.replace(sample, parts=tuple(parts))


def _problem(points: list[SizePoint], cuts: list[HostCut], definition: Definition, unbounded: bool) -> str:
    """Return what is wrong, as the rest of a sentence that starts with the surface's name, or an empty string."""
    smallest = points[0]
    before, largest = points[-2:]
    figures = f"{before.bytes:,} bytes at {count(before.items, 'item')}, {largest.bytes:,} at {largest.items:,}"
    if all(point.measurement.text == smallest.measurement.text and point.bytes == smallest.bytes for point in points):
        return (
            f"is the same at every size from {smallest.items:,} to {largest.items:,}, so the test guards nothing. "
            "Make the data depend on n."
        )
    if unbounded:
        return ""
    if not is_bounded(points):
        return (
            f"grows without bound: {bytes_per_item(points)} an item. {cuts_sentence(cuts)}"
            f"Page it, or cap it and say so.\n  {figures}. To accept the growth, set unbounded."
        )
    if not says_it_is_partial(points, definition):
        return (
            f"levels off, but does not say that it leaves items out, so an agent takes it for all {largest.items:,}. "
            f"Give the total, a cursor, a flag or a hint.\n  {figures}. If it does say so, pin that with a keep."
        )
    return ""


def _attachment(name: str, points: list[SizePoint], cuts: list[HostCut]) -> dict[str, Any]:
    return {
        "name": name,
        "points": [[point.items, point.bytes] for point in points],
        "growth": "levels off" if is_bounded(points) else f"{bytes_per_item(points)} an item",
        "cuts": [cut._asdict() for cut in cuts],
    }
