"""The budget that a history calls for, and what it says of the budget in force."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median

from .compacting import CheapestCompaction
from .findings import BudgetFinding, InForce, cheaper_ceiling, sizing_findings
from .history import Coverage, History
from .outcomes import SessionOutcome, outcome_of
from .overheads import Overheads
from .prescription import (
    FEWEST_CLOSERS,
    Cost,
    Replay,
    assumed_finishing_cost,
    finishing_cost,
    prescribe,
    simulate,
    start_up_cost,
)


@dataclass(frozen=True)
class Simulation:
    start_up: Cost
    replays: list[Replay]


@dataclass(frozen=True)
class Budget:
    """Sizes are in tokens of every kind, cached ones included.

    A closer is a session that finished some work. With too few closers, nothing is prescribed or simulated.
    """

    scope: Coverage
    ceiling: int | None
    wrap_up: int | None
    reserve: int | None
    finishing: Cost | None
    sessions: int
    closers: int
    typical_closer: int | None
    largest_closer: int | None
    endings: dict[str, int]
    #: The nudged sessions whose ending is known.
    nudged: int
    #: The share of those that ended cleanly.
    conversion: float | None
    in_force: InForce
    findings: list[BudgetFinding]
    simulation: Simulation | None
    #: The first prompt of the median session.
    prefix_tokens: int | None
    #: None where no prompt has a list price.
    compaction: CheapestCompaction | None


def size_budget(
    history: History, overheads: Overheads, ceiling: int | None = None, wrap_up: int | None = None
) -> Budget:
    """Prescribe a budget from `history` and the `overheads` that were measured on it.

    `ceiling` and `wrap_up` are the budget in force. Without either, it is the one that history records.
    """
    outcomes = [outcome for outcome in map(outcome_of, history) if outcome.tokens or outcome.closed]
    closers = [each.tokens for each in outcomes if each.closed]
    in_force = InForce(ceiling, wrap_up)
    if ceiling is None and wrap_up is None:
        in_force = _recorded(outcomes)
    finishing = finishing_cost(outcomes)
    typical = None
    if closers:
        typical = ceil(median(closers))
        finishing = finishing or assumed_finishing_cost(typical)

    findings = sizing_findings(outcomes, in_force, typical, finishing)
    prescription = simulation = None
    if finishing and len(closers) >= FEWEST_CLOSERS:
        prescription = prescribe(max(closers), finishing)
        start_up = start_up_cost(outcomes)
        simulation = Simulation(start_up, simulate(outcomes, start_up.tokens, prescription.ceiling, in_force.ceiling))
        findings += cheaper_ceiling(simulation.replays, prescription.ceiling)

    nudged = [each.ended for each in outcomes if each.nudged_at is not None and each.ended]
    return Budget(
        scope=history.scope,
        ceiling=prescription.ceiling if prescription else None,
        wrap_up=prescription.wrap_up if prescription else None,
        reserve=prescription.reserve if prescription else None,
        finishing=finishing,
        sessions=len(outcomes),
        closers=len(closers),
        typical_closer=typical,
        largest_closer=max(closers, default=None),
        endings=dict(Counter(map(_ending, outcomes)).most_common()),
        nudged=len(nudged),
        conversion=nudged.count("clean") / len(nudged) if nudged else None,
        in_force=in_force,
        findings=findings,
        simulation=simulation,
        prefix_tokens=overheads.prefix_tokens,
        compaction=overheads.compaction.cheapest(),
    )


def _ending(outcome: SessionOutcome) -> str:
    if outcome.running:
        return "running"
    return outcome.ended or "unknown"


def _recorded(outcomes: Sequence[SessionOutcome]) -> InForce:
    """Return the latest ceiling, and where the notice typically came under it."""
    ceiling = None
    for each in outcomes:
        if each.ceiling:
            ceiling = each.ceiling
    notices = [each.nudged_at for each in outcomes if each.nudged_at is not None and each.ceiling == ceiling]
    if not notices:
        return InForce(ceiling, None)
    return InForce(ceiling, ceil(median(notices)))
