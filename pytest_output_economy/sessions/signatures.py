"""Give each use of a tool the signature by which loops are found.

Signing every result takes longer than all the rest of reading. Only a call that is soon made again can be part of a
loop, so its result waits unsigned until then.
"""

from collections import defaultdict

from ..levers.loops import LONGEST_CYCLE, signature
from .model import UNREPEATED, ToolUse

# More than one cycle, since the results of parallel calls may come in any order.
_MOST_RECENT = 4 * LONGEST_CYCLE


class Signer:
    """The signatures of one transcript."""

    def __init__(self, is_whole: bool) -> None:
        """Unless the transcript `is_whole`, another file may repeat any of its calls, so no result waits."""
        self._is_whole = is_whole
        #: For each thread, its latest calls by their outlines, oldest first.
        self._recent: dict[str, dict[int, tuple[ToolUse, object, str]]] = defaultdict(dict)

    def add(self, thread: str, use: ToolUse, arguments: object, result: str) -> None:
        """Sign `use` if its thread made the call lately. Otherwise it is `UNREPEATED` for the time being."""
        recent = self._recent[thread]
        outline = _outline(use, arguments)
        earlier = recent.pop(outline, None)
        use.signature = UNREPEATED
        if earlier or not self._is_whole:
            _sign(use, arguments, result)
        if earlier and earlier[0].signature == UNREPEATED:
            _sign(*earlier)
        recent[outline] = use, arguments, result
        if len(recent) > _MOST_RECENT:
            del recent[next(iter(recent))]


def _sign(use: ToolUse, arguments: object, result: str) -> None:
    use.signature = "".join(signature(use.name, arguments, result))


def _outline(use: ToolUse, arguments: object) -> int:
    """Return a number that is quick to make, equal for the same call, and seldom equal for another."""
    if not isinstance(arguments, dict):
        return hash((use.name, str(arguments)))
    plain = [value for name, value in arguments.items() if type(value) in (str, int) and name != "description"]
    return hash((use.name, frozenset(plain)))
