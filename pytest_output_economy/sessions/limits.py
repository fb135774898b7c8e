"""Hold a history to limits. A limit that there is too little history to judge is neither met nor broken."""

from dataclasses import dataclass, field, fields
from math import isfinite

from ..errors import InputError
from . import prices
from .billing import Spend
from .budget import Budget
from .findings import FEWEST_NUDGED, BudgetFinding
from .money import Account
from .overheads import Overheads
from .prescription import FEWEST_CLOSERS

_FEW_TORN_ROWS = 3


@dataclass(frozen=True)
class Limits:
    ceiling: int | None = None
    wrap_up: int | None = None
    min_conversion: float | None = None
    max_cost_per_unit: float | None = None
    runway: float | None = None
    max_loops: int | None = None
    max_wasted_bytes: int | None = None
    max_prefix_tokens: int | None = None
    max_rebuild_share: float | None = None

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if value is not None and (type(value) not in (int, float) or not isfinite(value) or value < 0):
                raise InputError(f"{each.name} is a number, 0 or more, not {value!r:.80}.")
        for name in ("min_conversion", "max_rebuild_share"):
            share = getattr(self, name)
            if share is not None and share > 1:
                raise InputError(f"{name} is a share from 0 to 1, not {share}. For 80%, give 0.8.")

    @property
    def on_sizing(self) -> bool:
        """Whether the findings about the budget's size are to be enforced, as they are where no limit is given."""
        return self.ceiling is not None or self.wrap_up is not None or self == Limits()

    @property
    def on_money(self) -> bool:
        return self.max_cost_per_unit is not None or self.runway is not None

    @property
    def on_waste(self) -> bool:
        return self.max_loops is not None or self.max_wasted_bytes is not None


@dataclass
class Ruling:
    """It passes only if both lists are empty."""

    failures: list[BudgetFinding] = field(default_factory=list)
    #: For each limit that could not be judged, why not.
    unjudged: list[str] = field(default_factory=list)

    def fail(self, code: str, message: str) -> None:
        self.failures.append(BudgetFinding(code, message))


def rule_on_budget(ruling: Ruling, budget: Budget, limits: Limits) -> None:
    """Add to `ruling` how the `budget` fares against the `limits` on its size and on conversion."""
    scope = budget.scope
    # A few torn rows are what killed sessions leave. Many may be the very rows that would break a limit.
    if scope.torn_rows > max(_FEW_TORN_ROWS, scope.records / 10):
        ruling.unjudged.append(f"{scope.torn_rows:,} rows cannot be read, against {scope.records:,} that can")
    if limits.on_sizing:
        # With a handful of sessions, any finding may be chance.
        if budget.sessions >= FEWEST_CLOSERS:
            ruling.failures += [finding for finding in budget.findings if finding.severity == "error"]
        if budget.closers < FEWEST_CLOSERS:
            ruling.unjudged.append(_too_few_closers("a budget", budget))
    if limits.min_conversion is None:
        return
    if budget.conversion is None or budget.nudged < FEWEST_NUDGED:
        ruling.unjudged.append(
            f"min_conversion needs {FEWEST_NUDGED} nudged sessions, and history has {budget.nudged} "
            "(transcripts show a notice only where sessions.notice is set)"
        )
    elif budget.conversion < limits.min_conversion:
        ruling.fail(
            "conversion-too-low",
            f"{budget.conversion:.1%} of {budget.nudged:,} nudged sessions ended cleanly, "
            f"under min_conversion of {limits.min_conversion:.1%}.",
        )


def rule_on_money(ruling: Ruling, account: Account, budget: Budget, limits: Limits) -> None:
    """Add to `ruling` how the `account` fares against the `limits` on cost. `budget` has the count of closers."""
    if limits.max_cost_per_unit is not None:
        _rule_on_cost(ruling, account, budget, limits.max_cost_per_unit)
    if limits.runway is None:
        return
    credits = account.credits
    if credits.used is not None and credits.used > limits.runway:
        ruling.fail("runway-exceeded", f"{credits.used:,.1f} credits are used, over the runway of {limits.runway:,}.")
    elif credits.used is None or credits.unmetered_sessions:
        metered = account.scope.sessions - credits.unmetered_sessions
        ruling.unjudged.append(
            f"runway needs times and kinds of tokens, which {metered:,} of {account.scope.sessions:,} sessions record"
        )


def _rule_on_cost(ruling: Ruling, account: Account, budget: Budget, limit: float) -> None:
    unit = account.per_unit
    if not budget.closers and budget.sessions >= FEWEST_CLOSERS:
        for finding in budget.findings:
            if finding.code == "no-closers" and finding not in ruling.failures:
                ruling.failures.append(finding)
    elif budget.closers < FEWEST_CLOSERS:
        ruling.unjudged.append(_too_few_closers("max_cost_per_unit", budget))
    elif unit.cost_usd is not None and unit.cost_usd > limit:
        ruling.fail(
            "cost-per-unit-exceeded",
            f"each of {unit.closed:,} units of work cost ${unit.cost_usd:,.4f}, over max_cost_per_unit of ${limit:,}. "
            "See where it went: output-economy money",
        )
    elif not unit.closed:
        ruling.unjudged.append("max_cost_per_unit needs the tokens of a session that closed work, and none has them")
    elif not unit.complete:
        ruling.unjudged.append(_needs_prices("max_cost_per_unit", account.totals))


def rule_on_prefix(ruling: Ruling, prefix: int | None, limit: int) -> None:
    """Hold the median session's `prefix` to `limit`."""
    if prefix is None:
        ruling.unjudged.append("max_prefix_tokens needs the first prompt of a session, and history has none")
    elif prefix > limit:
        ruling.fail(
            "prefix-too-large",
            f"the median session starts with {prefix:,} tokens, over max_prefix_tokens of {limit:,}. "
            "See what loads: output-economy context",
        )


def rule_on_rebuilds(ruling: Ruling, overheads: Overheads, totals: Spend, limit: float) -> None:
    """Hold the share of `totals` that went on rebuilding the cache to `limit`."""
    if not overheads.cached_calls:
        ruling.unjudged.append("max_rebuild_share needs calls that use the prompt cache, and history has none")
        return
    if totals.unsplit:
        ruling.unjudged.append(f"max_rebuild_share needs the kinds of {totals.unsplit:,} more tokens")
        return
    # An unknown cost could move the share either way.
    if not totals.cost_usd or not totals.is_complete:
        ruling.unjudged.append(_needs_prices("max_rebuild_share", totals))
        return
    rebuilds = overheads.rebuilds
    share = round((rebuilds.cost_usd or 0) / totals.cost_usd, 6)
    if share > limit:
        ruling.fail(
            "rebuild-share-exceeded",
            f"rebuilding the cache took {share:.1%} of the cost, over max_rebuild_share of {limit:.1%}. "
            f"{rebuilds.after_idle:,} of {rebuilds.count:,} followed an idle gap. See: output-economy usage",
        )


def _needs_prices(limit: str, totals: Spend) -> str:
    remedy = "" if prices.library() else " (pip install 'pytest-output-economy[prices]')"
    return f"{limit} needs a price for {totals.unpriced + totals.underpriced:,} more tokens{remedy}"


def _too_few_closers(what: str, budget: Budget) -> str:
    return f"{what} needs {FEWEST_CLOSERS} sessions that closed work, and history has {budget.closers}"
