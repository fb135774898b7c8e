"""Waivers, in words."""

from collections.abc import Iterator

from ..gate.base import Base
from ..gate.waiver_files import Waiver
from ..gate.waiver_plan import Plan
from ..metrics.table import METRICS
from ..wording import clip, count, first, listing, movement
from .explain import describe

_MOST = 10


def waiver_line(waiver: Waiver) -> str:
    phrases = [movement(METRICS[metric].unit, start, end) for metric, (start, end) in waiver.spans.items()]
    phrases += [f"drops {listing(waiver.drops)}"] * bool(waiver.drops)
    phrases += ["redefined"] * waiver.redefined + ["removed"] * waiver.removed
    phrases += [f"renamed to {waiver.renamed_to}"] * bool(waiver.renamed_to)
    return f"{clip(waiver.surface)}: {'; '.join(phrases)}"


def plan_lines(plan: Plan, path: str | None, base: Base, update_command: str) -> Iterator[str]:
    if path:
        yield f"Wrote {path}, against {base.title}:"
        yield from (f"  {line}" for line in first(list(map(waiver_line, plan.waivers)), _MOST))
    elif not plan.left:
        yield f"Nothing needs a new waiver against {base.title}."
    if plan.replaced:
        yield f"Took out {count(len(plan.replaced), 'earlier waiver')} of this branch."
    for finding in plan.left[:_MOST]:
        losses = "; ".join(describe(change) for change in finding.violations if change.is_loss)
        yield f"Not waived: {clip(finding.name)} {losses}"
    if plan.left:
        yield f"{count(len(plan.left), 'surface')} lost something. Restore it, or if that is meant, add --losses."
    elif path:
        yield f"Next: {update_command}"
