"""The question that each step asks of a model: given the outputs so far, what is the next command?"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.refs import canonical_ref
from .oracle import Step

_ELEMENT = re.compile(r"e\d+")


@dataclass(frozen=True)
class Wording:
    """What a step says of its own quiz."""

    task: str | None = None
    expect: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question:
    """`scrubbed` says that a scrub hides a ref that the agent did see, so that the question would be unfair."""

    step: str
    shown: str
    task: str
    expect: tuple[str, ...]
    forbid: tuple[str, ...]
    scrubbed: bool


def questions(
    steps: Iterable[Step], wordings: Mapping[str, Wording], help: str, placeholders: PathPlaceholders
) -> Iterator[Question]:
    """Yield a question for each step that uses a ref, retries, or has its own `expect`."""
    transcript = [help.rstrip()] if help else []
    seen: dict[str, None] = {}
    for step in steps:
        wording = wordings[step.name]
        if step.uses or step.retry_of or wording.expect:
            yield _question(step, wording, "\n\n".join(transcript), seen, placeholders)
        transcript.append(f"[{step.name}]\n{step.measurement.shown_text.rstrip()}")
        seen |= dict.fromkeys(map(canonical_ref, step.measurement.handles))


def _question(
    step: Step, wording: Wording, shown: str, seen: Iterable[str], placeholders: PathPlaceholders
) -> Question:
    if step.retry_of and not wording.expect:
        task = (
            f"{wording.task or f'The step {step.retry_of!r} failed.'} Reply RETRY if the call can be repeated now, "
            "OBSERVE if you must look again first, or STOP if it cannot succeed."
        )
        forbid = (r"(?i)\bstop\b", *wording.forbid)
        return Question(step.name, shown, task, (r"(?i)\bretry\b",), forbid, scrubbed=False)
    used = {canonical_ref(placeholders.hide(use.ref)): use for use in step.uses}
    # Or a reply that lists every ref would pass.
    others = [ref for ref in seen if ref not in used] if used else []
    task = wording.task or f"Do the next step, {step.name!r}, with the refs it needs. If none fits, reply OBSERVE."
    return Question(
        step.name,
        shown,
        task,
        expect=(*(_any_of([ref]) for ref in used), *wording.expect),
        forbid=(*([_any_of(others)] if others else []), *wording.forbid),
        scrubbed=any(use.source and ref not in shown for ref, use in used.items()),
    )


def _any_of(refs: list[str]) -> str:
    """The regex for these canonical refs, each whole and in any of its forms."""
    forms = (rf"{ref}(?:~s\d+)?" if _ELEMENT.fullmatch(ref) else re.escape(ref) for ref in refs)
    return rf"(?<![\w-])(?:{'|'.join(forms)})(?![\w-])"
