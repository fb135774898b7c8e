"""The review as one self-contained page, with charts."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest

from ...gate.baseline_history import BaselineHistory
from ...gate.entry import Entry, own_bytes
from ...wording import clip
from ..baseline_history import point_summary, reasons, timeline_notes
from ..details import whole_diff
from ..pages import render_page
from ..review import Review
from .treemap import treemap

_MOST_ROWS = 50
_MOST_LARGEST = 20
_MOST_WORKFLOWS = 10


@dataclass(frozen=True)
class Turn:
    """One step of a workflow, and the context once the agent has read it. `base` is that context at the base."""

    step: str
    bytes: int
    context: int
    base: int | None


def render(review: Review, timeline: BaselineHistory) -> str:
    """Return the review as a page. `timeline` has the recent commits that changed the baseline."""
    candidate = review.verdict.candidate
    base = review.verdict.base.entries

    def importance(name: str) -> tuple[bool, int]:
        has_changed = candidate[name] != base.get(name)
        return has_changed, candidate[name]["bytes"]

    workflows = [name for name, entry in candidate.items() if "steps" in entry]
    shown = nlargest(_MOST_WORKFLOWS, workflows, key=importance)
    return render_page(
        "report/formats/review.html",
        review=review,
        verdict=review.verdict,
        most_rows=_MOST_ROWS,
        tokens=_tokens(review),
        tiles=treemap(candidate),
        largest=nlargest(_MOST_LARGEST, candidate.items(), key=lambda item: own_bytes(item[1])),
        workflows={name: list(_turns(candidate[name], base.get(name))) for name in shown},
        more_workflows=len(workflows) - len(shown),
        timeline=timeline,
        timeline_notes=timeline_notes(timeline),
        point_summary=point_summary,
        reasons=reasons,
        clip=clip,
        whole_diff=whole_diff,
    )


def _tokens(review: Review) -> tuple[int, str] | None:
    """Return the tokens of all the surfaces and the tokenizer's name, unless some surface has no count."""
    counted = []
    for name, entry in review.verdict.candidate.items():
        if own_bytes(entry):
            counted.append(review.extras.get(name, {}))
    if not counted or not all("tokens" in extras for extras in counted):
        return None
    return sum(extras["tokens"] for extras in counted), counted[0].get("tokenizer", "")


def _turns(head: Entry, base: Entry | None) -> Iterator[Turn]:
    at_base = _contexts(base) if base else {}
    for step, context in _contexts(head).items():
        yield Turn(step, head.get("shape", {}).get(step, 0), context, at_base.get(step))


def _contexts(workflow: Entry) -> dict[str, int]:
    """Return, for each step, the bytes that the agent has read once that step is done."""
    contexts = {}
    total = 0
    for step in workflow.get("steps", []):
        total += workflow.get("shape", {}).get(step, 0)
        contexts[step] = total
    return contexts
