"""Give each use of a tool the signature by which loops are found.

Signing every result takes longer than all the rest of reading. Only a call that is made again can be part of a loop,
so its result waits unsigned until then.
"""

from collections.abc import Hashable

from ..levers.loops import signature
from .model import UNREPEATED, ToolUse

_MOST_WAITING_BYTES = 2**20


class Signer:
    """The signatures of one transcript."""

    def __init__(self, is_whole: bool) -> None:
        """Unless the transcript `is_whole`, another file may repeat any of its calls, so no result waits."""
        self._room = _MOST_WAITING_BYTES if is_whole else -1
        self._seen: set[Hashable] = set()
        #: The calls that have been made once, oldest first.
        self._waiting: dict[Hashable, tuple[ToolUse, object, str]] = {}

    def add(self, use: ToolUse, arguments: object, result: str) -> None:
        """Sign `use` now if its call was made before. Otherwise it is `UNREPEATED` for the time being."""
        key = _outline(use, arguments)
        if key in self._seen:
            self._release(key)
            _sign(use, arguments, result)
            return
        self._seen.add(key)
        use.signature = UNREPEATED
        self._waiting[key] = use, arguments, result
        self._room -= use.sent + use.bytes
        while self._waiting and self._room < 0:
            self._release(next(iter(self._waiting)))

    def _release(self, key: Hashable) -> None:
        if key in self._waiting:
            use, arguments, result = self._waiting.pop(key)
            self._room += use.sent + use.bytes
            _sign(use, arguments, result)


def _sign(use: ToolUse, arguments: object, result: str) -> None:
    use.signature = "".join(signature(use.name, arguments, result))


def _outline(use: ToolUse, arguments: object) -> Hashable:
    """Return something quick to make that is equal for the same call, and seldom for another."""
    if not isinstance(arguments, dict):
        return hash((use.name, str(arguments)))
    plain = [value for name, value in arguments.items() if type(value) in (str, int) and name != "description"]
    return hash((use.name, frozenset(plain)))
