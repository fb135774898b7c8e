"""One table of the outputs that were scaled, and a plot of each for the HTML report."""

from math import ceil, floor, log10
from typing import Any

from ..report.tables import Chart, Table

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 470, 24, 244
_LABEL_HEIGHT = 15


def tables(items: list[dict[str, Any]]) -> list[Table]:
    """Return the table of the scaled outputs in the JSON `items` that a run recorded."""
    by_name = {scaled["name"]: scaled for scaled in items}
    rows = []
    charts = []
    for name, scaled in sorted(by_name.items()):
        rows.append((name, *scaled["points"][-1], scaled["growth"]))
        charts.append(Chart("scale/plot.html", _plot(scaled)))
    return [Table("scale", ("surface", "items", "bytes", "growth"), tuple(rows), charts=tuple(charts))]


class _Axis:
    """A logarithmic axis of whole powers of ten, which holds `values` between the coordinates `start` and `end`."""

    def __init__(self, values: list[int], start: int, end: int) -> None:
        self._lowest = floor(log10(max(min(values), 1)))
        self._highest = max(ceil(log10(max(*values, 1))), self._lowest + 1)
        self._start = start
        self._end = end

    def at(self, value: int) -> float:
        share = (log10(max(value, 1)) - self._lowest) / (self._highest - self._lowest)
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, int]]:
        return [(self.at(10**power), 10**power) for power in range(self._lowest, self._highest + 1)]


def _plot(scaled: dict[str, Any]) -> dict[str, Any]:
    points = scaled["points"]
    cuts = scaled["cuts"]
    across = _Axis([items for items, _ in points], _LEFT, _RIGHT)
    up = _Axis([size for _, size in points] + [cut["bytes"] for cut in cuts], _BOTTOM, _TOP)
    dots = []
    for items, size in points:
        dots.append({"items": items, "bytes": size, "x": across.at(items), "y": up.at(size)})
    limits = []
    label_y = 0.0
    for cut in sorted(cuts, key=lambda cut: -cut["bytes"]):
        # The hosts' limits lie close together, so each label goes below the last.
        label_y = max(up.at(cut["bytes"]), label_y + _LABEL_HEIGHT)
        limits.append({**cut, "y": up.at(cut["bytes"]), "label_y": label_y})
    return {
        "name": scaled["name"],
        "growth": scaled["growth"],
        "box": {"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM},
        "x_ticks": across.ticks(),
        "y_ticks": up.ticks(),
        "points": dots,
        "limits": limits,
    }
