"""As much of a session as one file holds. Calls stay packed until they are needed, to save memory."""

from collections.abc import Sequence
from operator import attrgetter

import msgspec

from .model import Call, Session


class _Keyed(msgspec.Struct, array_like=True, gc=False):
    """The start of a packed call, which is twice as quick to unpack as the whole."""

    key: str = ""


_CALLS = msgspec.msgpack.Decoder(list[Call])
_KEYS = msgspec.msgpack.Decoder(list[_Keyed])


class SessionPart(msgspec.Struct, eq=False):
    #: The session without its calls, which are in `packed`.
    session: Session
    #: Whether its keys name its session, so that no other session can repeat them.
    keys_are_local: bool
    size: int = 0
    first: float | None = None
    last: float | None = None
    #: Whether it looks like a copy or a fork of another, and so will lose calls when all are joined.
    is_copy: bool = False
    #: The calls. It stays the same object until they change.
    packed: bytes = b""

    @classmethod
    def of(cls, session: Session, keys_are_local: bool) -> "SessionPart":
        part = cls(msgspec.structs.replace(session, calls=[]), keys_are_local)
        part.hold(session.calls)
        return part

    def hold(self, calls: list[Call]) -> None:
        """Make these the part's calls."""
        packed = msgspec.msgpack.encode(calls)
        if packed != self.packed:
            times = sorted([call.time for call in calls if call.time is not None])
            self.first = self.last = None
            if times:
                self.first = times[0]
                self.last = times[-1]
            self.packed = packed
            self.size = len(calls)

    def unpack(self) -> list[Call]:
        return _CALLS.decode(self.packed)

    def unpack_keys(self) -> list[str]:
        return [call.key for call in _KEYS.decode(self.packed)]


def leader(parts: Sequence[SessionPart]) -> SessionPart:
    """Return the part that speaks for a session: the latest that is not a subagent's and says how it ended."""
    return max(reversed(parts), key=lambda part: (not part.session.subagent, part.session.ended is not None))


def joined(parts: Sequence[SessionPart]) -> Session:
    """Return the whole session."""
    session = leader(parts).session
    calls = []
    for part in parts:
        own = part.unpack()
        if part.session.subagent and part.session.id != session.id:
            for call in own:
                call.thread = call.thread or part.session.id
                call.nudged = False
        calls += own
    if len(parts) > 1 and all(call.time is not None for call in calls):
        calls.sort(key=attrgetter("time"))
    return msgspec.structs.replace(session, calls=calls)
