"""A budget as one HTML page, with a plot of the simulation."""

from dataclasses import dataclass
from math import floor, log, log10

from ...report.pages import render_page
from ..budget import Budget, Simulation
from ..limits import Ruling
from .budget import findings_of, history_lines, prescription_lines, prompt_text, simulation_table
from .scope import scope_lines

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 690, 44, 270
_LABEL_WIDTH = 44


@dataclass(frozen=True)
class _Point:
    x: float
    y: float
    ceiling: int
    tokens_per_unit: int
    #: Empty where it would overlap the one before.
    label: str


@dataclass(frozen=True)
class _Plot:
    points: list[_Point]
    #: The height and the label of each line of the grid.
    grid: list[tuple[float, str]]
    left: int = _LEFT
    right: int = _RIGHT
    top: int = _TOP
    bottom: int = _BOTTOM


def budget_page(budget: Budget, ruling: Ruling) -> str:
    """Return the HTML page. `ruling` is how the `budget` fared against the project's limits."""
    simulation = budget.simulation
    return render_page(
        "sessions/reports/budget.html",
        budget=budget,
        lines=[*prescription_lines(budget), *history_lines(budget)],
        findings=findings_of(budget, ruling),
        table=simulation and simulation_table(budget, simulation),
        plot=simulation and _plot(simulation),
        prompt=prompt_text(budget),
        scope=scope_lines(budget.scope),
    )


def _plot(simulation: Simulation) -> _Plot:
    """Ceilings are on a logarithmic axis, and tokens on one that starts at zero."""
    figures = {each.ceiling: each.tokens_per_unit for each in simulation.replays if each.tokens_per_unit is not None}
    lowest = min(figures)
    highest = max(figures)
    step = _round_step(max(figures.values()) / 4)
    ticks = range(0, max(figures.values()) + step + 1, step)

    def height(tokens: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * tokens / ticks[-1], 1)

    points: list[_Point] = []
    last_label_x = 0.0
    for ceiling, tokens in figures.items():
        share = log(ceiling / lowest) / log(highest / lowest) if highest > lowest else 0.5
        x = round(_LEFT + 30 + (_RIGHT - _LEFT - 60) * share, 1)
        if x - last_label_x >= _LABEL_WIDTH:
            last_label_x = x
        label = _short(ceiling) if last_label_x == x else ""
        points.append(_Point(x, height(tokens), ceiling, tokens, label))
    return _Plot(points, [(height(tick), _short(tick)) for tick in ticks])


def _round_step(rough: float) -> int:
    unit: int = 10 ** floor(log10(max(rough, 1)))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)


def _short(tokens: int) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if tokens >= size * 0.9995:
            return f"{tokens / size:.3g}{suffix}"
    return str(tokens)
