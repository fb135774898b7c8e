"""A budget as text: the command's report, the agent's paragraph, and a check's failure or skip."""

from collections.abc import Iterator

from ...report.tables import Table, table_lines
from ...wording import count, escape_controls
from ..budget import Budget, Simulation
from ..compacting import CheapestCompaction
from ..findings import BudgetFinding
from ..limits import Ruling
from ..prescription import FEWEST_CLOSERS, Cost
from .figures import dollars
from .scope import scope_lines


def budget_text(budget: Budget, ruling: Ruling) -> str:
    """Return the command's report. `ruling` is how the `budget` fared against the project's limits."""
    lines = [*prescription_lines(budget), *history_lines(budget)]
    findings = findings_of(budget, ruling)
    if findings:
        lines += ["", *map(_finding_line, findings)]
    if budget.simulation:
        lines += ["", *table_lines(simulation_table(budget, budget.simulation))]
    return "\n".join([*lines, "", *scope_lines(budget.scope)])


def findings_of(budget: Budget, ruling: Ruling) -> list[BudgetFinding]:
    """Return the failures, and then whatever else was found."""
    return list(dict.fromkeys([*ruling.failures, *budget.findings]))


def prescription_lines(budget: Budget) -> Iterator[str]:
    """Yield the prescribed wrap-up point and ceiling, or why there are none."""
    if budget.ceiling is None or budget.finishing is None:
        yield f"No ceiling is prescribed: that takes {FEWEST_CLOSERS} sessions that closed work, not {budget.closers}."
        return
    yield f"wrap_up: {budget.wrap_up:,} tokens, which clears the largest closer ({budget.largest_closer:,})"
    yield f"ceiling: {budget.ceiling:,} tokens, with a reserve of {budget.reserve:,}: twice the cost of finishing"
    yield f"finishing: {_cost(budget.finishing)}"


def history_lines(budget: Budget) -> Iterator[str]:
    """Yield what the sessions showed: how many closed work, how they ended, and their overheads."""
    typical = "" if budget.typical_closer is None else f", typically in {budget.typical_closer:,} tokens"
    yield f"closers: {budget.closers:,} of {count(budget.sessions, 'session')} closed work{typical}"
    if budget.endings:
        yield "endings: " + ", ".join(f"{number:,} {ending}" for ending, number in budget.endings.items())
    if budget.conversion is None:
        yield "conversion: unavailable, as no session shows a notice (nudged_at, or the setting sessions.notice)"
    else:
        yield f"conversion: {budget.conversion:.0%} of {count(budget.nudged, 'nudged session')} ended cleanly"
    if budget.prefix_tokens is not None:
        yield f"prefix: {budget.prefix_tokens:,} tokens in the median session"
    yield f"compaction: {_compaction(budget.compaction)}"
    in_force = []
    for name, figure in vars(budget.in_force).items():
        if figure is not None:
            in_force.append(f"{name} {figure:,}")
    if in_force:
        yield f"in force: {', '.join(in_force)}"


def simulation_table(budget: Budget, simulation: Simulation) -> Table:
    """Return a row for each ceiling of the `simulation`, and mark the two that belong to the `budget`."""
    labels = {budget.in_force.ceiling: "in force", budget.ceiling: "prescribed"}
    rows = []
    for replay in simulation.replays:
        label = labels.get(replay.ceiling, "")
        restarts = "-" if replay.restarts is None else replay.restarts
        tokens = "never closes" if replay.tokens_per_unit is None else replay.tokens_per_unit
        rows.append((replay.ceiling, restarts, tokens, label))
    columns = ("ceiling", "restarts", "tokens per unit", "")
    note = f"Each restart pays a start-up of {_cost(simulation.start_up)}."
    return Table("Simulation: this history under other ceilings", columns, tuple(rows), note)


def prompt_text(budget: Budget) -> str | None:
    """Return the paragraph that tells an agent its budget, or None where there is none."""
    if budget.ceiling is None or budget.finishing is None:
        return None
    finishing = "has cost about" if budget.finishing.sessions else "is assumed to cost"
    return (
        f"This session has a budget of {budget.ceiling:,} tokens, and is stopped there. Every turn re-sends the whole "
        "conversation, and all of that counts, so each turn costs more than the last. "
        f"Sessions that finished their work typically spent {budget.typical_closer:,}, and at most "
        f"{budget.largest_closer:,}, so there is no need to hurry. At {budget.wrap_up:,} you will get a notice. "
        f"That leaves {budget.ceiling:,} - {budget.wrap_up:,} = {budget.reserve:,} tokens, and finishing {finishing} "
        f"{budget.finishing.tokens:,}. After the notice, start nothing new: finish the change in hand, commit it, "
        "write down what remains, and stop. Work that is not committed at the ceiling is lost."
    )


def failure_text(budget: Budget, ruling: Ruling) -> str:
    """Return why a budget check failed: the failures of the `ruling`, then what else the `budget` shows."""
    lines = [f"{finding.code}: {finding.message}" for finding in ruling.failures]
    for finding in budget.findings:
        if finding not in ruling.failures:
            lines.append(f"also {finding.code}: {finding.message}")
    lines += [f"not judged: {reason}" for reason in ruling.unjudged]
    if budget.ceiling is not None:
        lines.append(f"History prescribes wrap_up={budget.wrap_up:_}, ceiling={budget.ceiling:_}.")
    return escape_controls("\n".join([*lines, *scope_lines(budget.scope)]))


def skip_text(budget: Budget, ruling: Ruling) -> str:
    """Return why a budget check could judge nothing."""
    return escape_controls(f"Too little history: {'; '.join(ruling.unjudged)}. {'; '.join(scope_lines(budget.scope))}")


def _compaction(cheapest: CheapestCompaction | None) -> str:
    if cheapest is None:
        return "unavailable, as no session records prompts that have a list price"
    if cheapest.context_tokens is None:
        return "compacting sooner would not have been cheaper (an estimate)"
    saving = dollars(cheapest.saving_usd)
    return f"cheapest at {cheapest.context_tokens:,} tokens of context, which would have saved an estimated {saving}"


def _finding_line(finding: BudgetFinding) -> str:
    return f"{finding.severity} {finding.code}: {finding.message}"


def _cost(cost: Cost) -> str:
    source = "assumed, as history does not show it"
    if cost.sessions:
        source = f"the median of {count(cost.sessions, 'session')}"
    return f"{cost.tokens:,} tokens, {cost.basis} ({source})"
