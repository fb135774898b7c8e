"""Join what each file holds of a session, so that every call counts once.

A resumed session, a subagent and a fork each repeat calls that another file has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from math import inf
from operator import attrgetter

import msgspec

from .model import Call, Session

_CALLS = msgspec.msgpack.Decoder(list[Call])


@dataclass(slots=True, eq=False)
class Part:
    """As much of a session as one file holds. Its calls stay packed, to save memory, until they are needed."""

    session: Session
    _calls: bytes | list[Call] = b""
    size: int = 0
    first: float | None = None
    last: float | None = None

    @classmethod
    def of(cls, session: Session) -> "Part":
        part = cls(msgspec.structs.replace(session, calls=[]))
        part.hold(session.calls)
        part._calls = msgspec.msgpack.encode(session.calls)
        return part

    def hold(self, calls: list[Call]) -> None:
        times = [call.time for call in calls if call.time is not None]
        self._calls, self.size = calls, len(calls)
        self.first, self.last = min(times, default=None), max(times, default=None)

    @property
    def is_as_read(self) -> bool:
        """Whether it has not been reconciled with another file's calls."""
        return isinstance(self._calls, bytes)

    def unpack(self) -> list[Call]:
        return _CALLS.decode(self._calls) if isinstance(self._calls, bytes) else self._calls


class Joiner:
    """Takes the parts as they are read, and then groups them by session."""

    def __init__(self) -> None:
        self._parts: list[Part] = []
        # Hashes take half the memory of keys, and a collision costs only a needless look at the keys themselves.
        self._hashes: list[Sequence[int]] = []
        self._seen: set[int] = set()
        self._shared: set[int] = set()
        #: How many calls were copies of others.
        self.repeats = 0
        #: How many forks lack a parent to tell their replayed calls by.
        self.orphans = 0

    def add(self, part: Part, keys: Iterable[str]) -> None:
        hashes = tuple(map(hash, keys))
        self._shared |= self._seen.intersection(hashes) if len(set(hashes)) == len(hashes) else set(hashes)
        self._seen.update(hashes)
        self._parts.append(part)
        self._hashes.append(hashes)

    def groups(self) -> list[list[Part]]:
        """Return the parts of each session, oldest first."""
        overlapping = [
            part for part, hashes in zip(self._parts, self._hashes, strict=True) if not self._shared.isdisjoint(hashes)
        ]
        self._seen, self._hashes = set(), []
        parts = sorted(self._parts, key=_age)
        self._drop_replays(parts)
        self._drop_copies(sorted(overlapping, key=_age))
        employers = {part.session.id: part.session.parent for part in parts if part.session.subagent}
        groups: dict[str, list[Part]] = {}
        for part in parts:
            groups.setdefault(_top(part.session.id, employers), []).append(part)
        return [group for group in groups.values() if any(part.size for part in group)]

    def _drop_replays(self, parts: Sequence[Part]) -> None:
        forks: dict[str, list[Part]] = {}
        for part in parts:
            if part.session.parent and part.session.parent != part.session.id:
                forks.setdefault(part.session.parent, []).append(part)
        # A fork may be a parent too, so every parent's keys are taken before any calls are dropped.
        inherited: dict[str, set[str]] = {}
        for part in parts:
            if part.session.id in forks:
                inherited.setdefault(part.session.id, set()).update(_own_keys(part, part.unpack()))
        for parent, children in forks.items():
            replayed = inherited.get(parent, set())
            for child in children:
                calls = child.unpack()
                self._drop_replay(child, calls, replayed)
                if parent not in inherited:
                    # The eldest fork stands in for a parent that was not read.
                    self.orphans += not replayed and not child.session.subagent
                    replayed.update(_own_keys(child, calls))

    def _drop_replay(self, child: Part, calls: list[Call], replayed: set[str]) -> None:
        own = list(dropwhile(lambda call: call.key.removeprefix(child.session.id) in replayed, calls))
        self.repeats += len(calls) - len(own)
        child.hold(own)

    def _drop_copies(self, parts: Sequence[Part]) -> None:
        """Leave each call with the oldest part that has it, completed from its copies."""
        originals: dict[str, Call] = {}
        for part in parts:
            own = []
            for call in part.unpack():
                original = originals.setdefault(call.key, call)
                if original is call:
                    own.append(call)
                else:
                    _complete(original, call)
            self.repeats += part.size - len(own)
            part.hold(own)


def leader(parts: Sequence[Part]) -> Part:
    """Return the part that speaks for a session: the latest that is not a subagent's and says how it ended."""
    return max(reversed(parts), key=lambda part: (not part.session.subagent, part.session.ended is not None))


def joined(parts: Sequence[Part]) -> Session:
    """Return the whole session."""
    session = leader(parts).session
    calls = []
    for part in parts:
        own = part.unpack()
        for call in own if part.session.subagent and part.session.id != session.id else ():
            call.thread, call.nudged = call.thread or part.session.id, False
        calls += own
    if len(parts) > 1 and all(call.time is not None for call in calls):
        calls.sort(key=attrgetter("time"))
    return msgspec.structs.replace(session, calls=calls)


def _age(part: Part) -> tuple[float, float]:
    """A resumed session starts with its original's times, and ends later."""
    return part.first or inf, part.last or inf


def _own_keys(part: Part, calls: Iterable[Call]) -> list[str]:
    return [call.key.removeprefix(part.session.id) for call in calls]


def _top(session_id: str, employers: dict[str, str]) -> str:
    visited = set()
    while session_id in employers and session_id not in visited:
        visited.add(session_id)
        session_id = employers[session_id]
    return session_id


def _complete(call: Call, copy: Call) -> None:
    """A copy may have been written later, with the final count of output or with more of the tools."""
    if (copy.output, copy.tokens) > (call.output, call.tokens):
        for figure in ("input", "cache_write", "cache_read", "output", "cache_write_1h", "reasoning", "unsplit"):
            setattr(call, figure, getattr(copy, figure))
        call.context, call.cost_usd = copy.context, copy.cost_usd
    call.closed = max(call.closed, copy.closed)
    call.edited |= copy.edited
    call.compacted |= copy.compacted
    call.thread = copy.thread and call.thread
    if copy.tools:
        tools = {use.id: use for use in call.tools}
        tools.update({use.id: use for use in copy.tools if use.id not in tools or not tools[use.id].signature})
        call.tools = tuple(tools.values())
