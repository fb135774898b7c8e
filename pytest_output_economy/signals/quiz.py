"""A question for a model, and how a reply to it is marked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..errors import MeasureError
from ..metrics.selectors import regex
from ..secrets import mask

Patterns = str | Sequence[str]
Mark = Literal["passed", "observed", "wrong"]

DEFAULT_OBSERVE = (r"(?i)\b(?:snapshot|screenshot|observe)\b", r"--help\b")
_PROMPT = """\
You operate a tool. This is what it has shown you:

<output>
{shown}
</output>

Task: {task}

Reply with only the next commands, one per line, and no explanation."""
_SEPARATOR = re.compile(r"\n|&&|;")


@dataclass(frozen=True)
class Quiz:
    """`observe` matches the commands that look again. `shown` is the text that the model gets."""

    name: str
    shown: str
    task: str
    expect: tuple[str, ...]
    forbid: tuple[str, ...] = ()
    observe: tuple[str, ...] = DEFAULT_OBSERVE

    @property
    def prompt(self) -> str:
        return mask(_PROMPT.format(shown=self.shown.rstrip("\n"), task=self.task))

    def mark(self, reply: str) -> Mark:
        """A forbidden command is wrong. Otherwise a look that was not expected is an extra observation."""
        answer = _answer(reply)
        looks = []
        for command in _SEPARATOR.split(answer):
            if _any_match(self.observe, command) and not _any_match(self.expect, command):
                looks.append(command)
        for forbidden in map(regex, self.forbid):
            # A quiz that forbids `snapshot` still counts one as an extra observation, and not as wrong.
            if forbidden.search(answer) and not any(map(forbidden.search, looks)):
                return "wrong"
        if looks:
            return "observed"
        return "passed" if all(regex(each).search(answer) for each in self.expect) else "wrong"


def patterns(given: Patterns, argument: str) -> tuple[str, ...]:
    """Return the regular expressions of one argument, or raise MeasureError."""
    items = tuple(given) if isinstance(given, list | tuple) else (given,)
    for item in items:
        if not isinstance(item, str) or not item:
            raise MeasureError(f"{argument} takes regular expressions, as non-empty strings, not {item!r:.80}.")
        regex(item)
    return tuple(map(str, items))


def _answer(reply: str) -> str:
    """Return the commands in a reply: what follows its reasoning, and only the code blocks if it has any."""
    reply = reply.replace("\r\n", "\n").rpartition("</think>")[2]
    blocks = reply.split("```")[1::2]
    return "\n".join(blocks).strip() or reply.strip()


def _any_match(patterns: Sequence[str], text: str) -> bool:
    return any(regex(pattern).search(text) for pattern in patterns)
