"""Absolute limits on a surface. No waiver lifts one."""

from collections.abc import Mapping

from ..errors import MeasureError
from ..settings import Settings, matches
from .measurement import Measurement
from .table import METRICS

#: The most that a test allows, by metric. None is no cap.
Caps = Mapping[str, int | None]


def caps_of(max_bytes: int | None = None, max_lines: int | None = None, max_tokens: int | None = None) -> Caps:
    """Return the caps that these arguments of `check` give."""
    return {"bytes": max_bytes, "lines": max_lines, "tokens": max_tokens}


def exceeded_caps(name: str, measurement: Measurement, own: Caps, settings: Settings) -> list[str]:
    """Return a sentence for each cap exceeded, of the test's `own` (by metric) and of the settings."""
    caps = [(metric, limit, f"max_{metric}") for metric, limit in own.items() if limit is not None]
    for glob, limits in settings.section("caps").items():
        if matches(name, (glob,)):
            caps += [(metric, limit, f"caps.{glob!r} in {settings.source}") for metric, limit in limits.items()]
    problems = []
    for metric, limit, source in caps:
        # Written so that NaN, which no figure is over, is refused too.
        if isinstance(limit, bool) or not isinstance(limit, int | float) or not limit >= 0:
            raise MeasureError(f"{source} is a number, 0 or more, not {limit!r:.80}.")
        figure = getattr(measurement, metric)
        if figure is None:
            raise MeasureError(
                f"{source} counts tokens, but no tokenizer is set, and tokens are never estimated. "
                'Add tokenizer = "o200k_base" to the settings, or cap bytes.'
            )
        if figure > limit:
            unit = f"{measurement.tokenizer} tokens" if metric == "tokens" else METRICS[metric].unit
            problems.append(f"{figure:,} {unit} is over the cap of {limit:,} ({source}). No waiver lifts a cap.")
    return problems
