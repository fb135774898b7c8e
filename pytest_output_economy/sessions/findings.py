"""What history says is wrong with a budget. Each finding has a code that will not change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from .outcomes import SessionOutcome
from .prescription import FEWEST_CLOSERS, Cost, Replay, prescribe

FEWEST_NUDGED = 3
_MOST_KILLED = 0.2
_OUTLIER_RATIO = 2
_NOTABLE_SAVING = 0.05
# A harness checks between turns, so a session stops near its ceiling and seldom on it.
_AT_CEILING = 0.95

BudgetSeverity = Literal["error", "warning"]


@dataclass(frozen=True)
class BudgetFinding:
    """An error fails a budget check. A warning qualifies the prescription."""

    code: str
    message: str
    severity: BudgetSeverity = "error"


@dataclass(frozen=True)
class InForce:
    """The budget that history is held to. Either figure may be unknown."""

    ceiling: int | None
    wrap_up: int | None


def sizing_findings(
    outcomes: Sequence[SessionOutcome], in_force: InForce, typical_closer: int | None, finishing: Cost | None
) -> list[BudgetFinding]:
    """Return what the sessions' `outcomes` say against the budget `in_force`, errors first.

    `typical_closer` is the median tokens of the sessions that closed work, and `finishing` is what it costs to wrap
    up. Each is None where history does not show it.
    """
    closers = sorted(each.tokens for each in outcomes if each.closed)
    findings: list[BudgetFinding] = []
    if typical_closer is not None:
        findings += _fit(in_force, typical_closer, len(closers))
    if outcomes and not closers:
        message = (
            f"none of {len(outcomes):,} sessions closed work. If a commit is not how it closes, set sessions.closes."
        )
        findings.append(BudgetFinding("no-closers", message, _error_if(len(outcomes) >= FEWEST_CLOSERS)))
    findings += _delivery(outcomes, in_force)
    findings += _kills(outcomes)
    findings += _cut_short(outcomes)
    if finishing:
        findings += _reserve(in_force, finishing)
        findings += _outlier(closers, finishing)
    return sorted(findings, key=lambda finding: finding.severity)


def cheaper_ceiling(replays: Sequence[Replay], prescribed: int) -> Iterator[BudgetFinding]:
    """Warn where the simulation finds a ceiling of about half the `prescribed` one, or less, to be cheaper."""
    costs = {each.ceiling: each.tokens_per_unit for each in replays if each.tokens_per_unit}
    lower = [ceiling for ceiling in costs if 2 * ceiling <= prescribed + 1]
    if not lower or prescribed not in costs:
        return
    cheapest = min(lower, key=costs.__getitem__)
    saving = 1 - costs[cheapest] / costs[prescribed]
    if saving >= _NOTABLE_SAVING:
        message = (
            f"in the simulation, a ceiling of {cheapest:,} is {saving:.0%} cheaper per unit than the prescribed "
            f"{prescribed:,}, as it stops sessions that close nothing. Choose it if your work survives a restart."
        )
        yield BudgetFinding("lower-ceiling-cheaper", message, "warning")


def _error_if(is_certain: bool) -> BudgetSeverity:
    return "error" if is_certain else "warning"


def _fit(in_force: InForce, typical: int, closers: int) -> Iterator[BudgetFinding]:
    severity = _error_if(closers >= FEWEST_CLOSERS)
    need = f"the {typical:,} tokens that the typical closer spends"
    if in_force.ceiling is not None and in_force.ceiling < typical:
        message = f"the ceiling of {in_force.ceiling:,} is below {need}, so most work needs a restart. Raise it."
        yield BudgetFinding("ceiling-below-typical-closer", message, severity)
    if in_force.wrap_up is not None and in_force.wrap_up < typical:
        message = f"the notice at {in_force.wrap_up:,} comes before {need}, so it interrupts most work. Send it later."
        yield BudgetFinding("notice-too-early", message, severity)


def _reserve(in_force: InForce, finishing: Cost) -> Iterator[BudgetFinding]:
    if in_force.ceiling is None or in_force.wrap_up is None:
        return
    room = in_force.ceiling - in_force.wrap_up
    if room <= 0:
        message = f"the notice at {in_force.wrap_up:,} leaves nothing below the ceiling of {in_force.ceiling:,}."
        yield BudgetFinding("reserve-too-thin", message)
    elif finishing.sessions and room < 2 * finishing.tokens:
        message = (
            f"{room:,} tokens lie between the notice and the ceiling, and finishing costs {finishing.tokens:,}. "
            f"Leave {2 * finishing.tokens:,}."
        )
        # A prescribed reserve must not start to fail as soon as the median drifts.
        yield BudgetFinding("reserve-too-thin", message, _error_if(room < finishing.tokens))


def _delivery(outcomes: Sequence[SessionOutcome], in_force: InForce) -> Iterator[BudgetFinding]:
    due = [each for each in outcomes if each.shows_notices and _was_due_a_notice(each, in_force.wrap_up)]
    # The killed sessions are also judged alone, or those that did get a notice could hide them.
    due_and_killed = [each for each in due if each.ended == "killed"]
    for group, kind in ((due, "sessions"), (due_and_killed, "killed sessions")):
        missed = sum(each.nudged_at is None for each in group)
        if 2 * missed > len(group):
            message = f"{missed:,} of the {len(group):,} {kind} that were due a notice got none. Check what sends it."
            yield BudgetFinding("notice-never-delivered", message, _error_if(missed >= FEWEST_NUDGED))
            break
    nudged = [each for each in outcomes if each.nudged_at is not None and each.ended]
    killed = sum(each.ended == "killed" for each in nudged)
    if killed and 2 * killed >= len(nudged):
        message = (
            f"{killed:,} of {len(nudged):,} nudged sessions ran on until they were killed. "
            "Tell the agent what the notice means: output-economy budget --prompt"
        )
        yield BudgetFinding("notice-ignored", message, _error_if(len(nudged) >= FEWEST_NUDGED))


def _was_due_a_notice(outcome: SessionOutcome, wrap_up: int | None) -> bool:
    if _died_at_ceiling(outcome):
        return True
    if wrap_up is not None:
        return outcome.tokens > wrap_up
    return outcome.ended == "killed" and outcome.ceiling is None


def _kills(outcomes: Sequence[SessionOutcome]) -> Iterator[BudgetFinding]:
    ended = [each.ended for each in outcomes if each.ended]
    killed = ended.count("killed")
    if len(ended) >= FEWEST_CLOSERS and killed > _MOST_KILLED * len(ended):
        share = f"{killed / len(ended):.0%}, over {_MOST_KILLED:.0%}"
        yield BudgetFinding(
            "too-many-kills", f"{killed:,} of {len(ended):,} sessions were killed in mid-work ({share})."
        )


def _cut_short(outcomes: Sequence[SessionOutcome]) -> Iterator[BudgetFinding]:
    stopped = [each.ceiling or 0 for each in outcomes if _died_at_ceiling(each)]
    if not stopped:
        # Kills that bunch at the top of the range give away a ceiling that nobody recorded.
        top = max((each.tokens for each in outcomes), default=0)
        bunched = [top for each in outcomes if each.ended == "killed" and each.tokens >= _AT_CEILING * top]
        if len(bunched) >= FEWEST_NUDGED:
            stopped = bunched
    if stopped:
        message = (
            f"an earlier ceiling of about {max(stopped):,} stopped {len(stopped):,} of the sessions, so history cannot "
            "show work that needs more. Take the prescription as a lower bound."
        )
        yield BudgetFinding("history-cut-short", message, "warning")


def _died_at_ceiling(outcome: SessionOutcome) -> bool:
    if outcome.ended != "killed" or not outcome.ceiling:
        return False
    return outcome.tokens >= _AT_CEILING * outcome.ceiling


def _outlier(closers: Sequence[int], finishing: Cost) -> Iterator[BudgetFinding]:
    if len(closers) >= FEWEST_CLOSERS and closers[-1] > _OUTLIER_RATIO * closers[-2]:
        without = prescribe(closers[-2], finishing)
        message = (
            f"one closer of {closers[-1]:,} tokens sets the ceiling; the next spent {closers[-2]:,}. "
            f"Without it, wrap_up is {without.wrap_up:,} and ceiling is {without.ceiling:,}."
        )
        yield BudgetFinding("outlier-sets-ceiling", message, "warning")
