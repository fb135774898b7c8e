"""Join what each file holds of a session, so that every call counts once.

A resumed session, a subagent and a fork each repeat calls that another file has.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from math import inf

from .model import UNREPEATED, Call
from .parts import SessionPart


class Joiner:
    """Takes the parts as they are read, and then groups them by session."""

    def __init__(self) -> None:
        self._parts: list[SessionPart] = []
        # Hashes take half the memory of keys, and a collision costs only a needless look at the keys themselves.
        self._hashes: list[Sequence[int]] = []
        self._seen: set[int] = set()
        self._shared: set[int] = set()
        #: How many calls were copies of others.
        self.repeats = 0
        #: How many forks lack a parent to tell their replayed calls by.
        self.orphans = 0

    def add(self, part: SessionPart) -> None:
        """Take a `part`, and note which of its calls another part may also have."""
        keys = [part.session.id] if part.keys_are_local else part.unpack_keys()
        hashes = tuple(map(hash, keys))
        distinct = set(hashes)
        repeated = self._seen & distinct
        if len(distinct) < len(hashes):
            repeated = distinct  # The part repeats its own calls.
        part.is_copy = len(repeated) > len(hashes) / 2 or bool(part.session.parent)
        self._shared |= repeated
        self._seen |= distinct
        self._parts.append(part)
        self._hashes.append(hashes)

    def groups(self) -> list[list[SessionPart]]:
        """Return the parts of each session, oldest first."""
        overlapping = []
        for part, hashes in zip(self._parts, self._hashes, strict=True):
            if not self._shared.isdisjoint(hashes):
                overlapping.append(part)
        self._seen.clear()
        self._hashes.clear()
        parts = sorted(self._parts, key=_age)
        self._drop_replays(parts)
        self._drop_copies(sorted(overlapping, key=_age))
        parent_of_subagent = {part.session.id: part.session.parent for part in parts if part.session.subagent}
        groups: dict[str, list[SessionPart]] = {}
        for part in parts:
            groups.setdefault(_root_session(part.session.id, parent_of_subagent), []).append(part)
        return [group for group in groups.values() if any(part.size for part in group)]

    def _drop_replays(self, parts: Sequence[SessionPart]) -> None:
        """Drop the calls at the start of each fork that replay those of its parent."""
        by_id: dict[str, list[SessionPart]] = defaultdict(list)
        forks: dict[str, list[SessionPart]] = defaultdict(list)
        for part in parts:
            by_id[part.session.id].append(part)
            if part.session.parent and part.session.parent != part.session.id:
                forks[part.session.parent].append(part)
        # A fork may be a parent too, so every replay is measured before any is dropped.
        lengths = {}
        for parent, children in forks.items():
            replayed: set[str] = set()
            for part in by_id[parent]:
                replayed.update(_own_keys(part))
            for child in children:
                keys = _own_keys(child)
                lengths[child] = len(list(takewhile(replayed.__contains__, keys)))
                if not by_id[parent]:
                    # The eldest fork stands in for a parent that was not read.
                    if not replayed and not child.session.subagent:
                        self.orphans += 1
                    replayed.update(keys)
        for child, length in lengths.items():
            calls = child.unpack()
            self._keep_only(child, calls, calls[length:])

    def _drop_copies(self, parts: Sequence[SessionPart]) -> None:
        """Leave each call with the oldest part that has it, completed from its copies."""
        originals: dict[str, Call] = {}
        own: dict[SessionPart, list[Call]] = {part: [] for part in parts}
        for part, calls in own.items():
            for call in part.unpack():
                original = originals.setdefault(call.key, call)
                if original is call:
                    calls.append(call)
                elif original != call:
                    _complete(original, call)
        for part, calls in own.items():
            self._keep_only(part, part.unpack(), calls)

    def _keep_only(self, part: SessionPart, calls: list[Call], kept: list[Call]) -> None:
        """Leave a part with only the `kept` ones of its `calls`."""
        self.repeats += len(calls) - len(kept)
        if kept and kept[0].key != calls[0].key and kept[0].thread == calls[0].thread:
            kept[0].inherited_prefix = calls[0].inherited_prefix or calls[0].prompt
        part.hold(kept)


def _age(part: SessionPart) -> tuple[float, float]:
    """A resumed session starts with its original's times, and ends later."""
    return part.first or inf, part.last or inf


def _own_keys(part: SessionPart) -> list[str]:
    return [key.removeprefix(part.session.id) for key in part.unpack_keys()]


def _root_session(session_id: str, parent_of_subagent: dict[str, str]) -> str:
    visited = set()
    while session_id in parent_of_subagent and session_id not in visited:
        visited.add(session_id)
        session_id = parent_of_subagent[session_id]
    return session_id


def _complete(call: Call, copy: Call) -> None:
    """A copy may have been written later, with the final count of output or with more of the tools."""
    if (copy.output, copy.tokens) > (call.output, call.tokens):
        for figure in ("input", "cache_write", "cache_read", "output", "cache_write_1h", "reasoning", "unsplit"):
            setattr(call, figure, getattr(copy, figure))
        call.context = copy.context
        call.cost_usd = copy.cost_usd
    call.closed = max(call.closed, copy.closed)
    call.said = max(call.said, copy.said)
    call.edited |= copy.edited
    call.compacted |= copy.compacted
    if not copy.thread:
        call.thread = ""  # A call that any file has in the main conversation belongs there.
    if copy.tools:
        tools = {use.id: use for use in call.tools}
        for use in copy.tools:
            known = tools.setdefault(use.id, use)
            if use.signature and known.signature in ("", UNREPEATED):
                tools[use.id] = use
        call.tools = tuple(tools.values())
