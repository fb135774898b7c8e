"""The question that each step asks of a model: given the outputs so far, what is the next command?"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ..metrics.refs import canonical_ref
from .oracle import HIDDEN, Step

_ELEMENT = re.compile(r"e\d+")
_WORD = re.compile(r"\w+")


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
    scrubbed: bool = False


def questions(steps: Iterable[Step], wordings: Mapping[str, Wording], help: str) -> Iterator[Question]:
    """Yield a question for each step that uses a ref, retries, or has its own `expect`.

    `wordings` has each step's own quiz, by its name. `help` is text that the model is shown before the first output.
    """
    transcript = [help.rstrip()] if help else []
    seen: dict[str, None] = {}
    for step in steps:
        wording = wordings[step.name]
        if step.uses or step.retry_of or wording.expect:
            yield _question(step, wording, "\n\n".join(transcript), seen)
        transcript.append(f"[{step.name}]\n{step.measurement.shown_text.rstrip()}")
        refs = step.measurement.handles
        if step.measurement.definition.scrub:
            # Refs are found before scrubs apply, and a question must not give a scrubbed one away.
            words = set(_WORD.findall(step.measurement.text))
            refs = tuple(ref for ref in refs if words.issuperset(_WORD.findall(ref)))
        seen |= dict.fromkeys(map(canonical_ref, refs))


def _question(step: Step, wording: Wording, shown: str, seen: Iterable[str]) -> Question:
    if step.retry_of and not wording.expect:
        situation = wording.task or f"The step {step.retry_of!r} failed."
        task = (
            f"{situation} Reply RETRY if the call can be repeated now, "
            "OBSERVE if you must look again first, or STOP if it cannot succeed."
        )
        return Question(step.name, shown, task, (r"(?i)\bretry\b",), (r"(?i)\bstop\b", *wording.forbid))
    used = {canonical_ref(use.shown): use for use in step.uses}
    forbid = wording.forbid
    others = [ref for ref in seen if ref not in used]
    if used and others:
        # Without this, a reply that lists every ref would pass.
        forbid = (_any_of(others), *forbid)
    task = wording.task or f"Do the next step, {step.name!r}, with the refs it needs. If none fits, reply OBSERVE."
    expect = []
    scrubbed = HIDDEN in used
    for ref, use in used.items():
        expect.append(_any_of([ref]))
        if use.source and ref not in shown:
            scrubbed = True
    return Question(step.name, shown, task, (*expect, *wording.expect), forbid, scrubbed)


def _any_of(refs: list[str]) -> str:
    """The regex for these canonical refs, each whole and in any of its forms."""
    forms = []
    for ref in refs:
        if _ELEMENT.fullmatch(ref):
            forms.append(rf"{ref}(?:~s\d+)?")
        else:
            forms.append(re.escape(ref))
    return rf"(?<![\w-])(?:{'|'.join(forms)})(?![\w-])"
