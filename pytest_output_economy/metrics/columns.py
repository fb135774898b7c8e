"""Walk JSON by column: all the values of one path are sized together, so the loops run in C."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from math import isfinite
from operator import itemgetter
from typing import Any

import msgspec

from ..errors import MeasureError

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 200
MAX_VALUES = 10_000_000
TOO_LARGE = f"the output is over the limit of {MAX_BYTES // 1024**2} MiB. Measure one page of it."
TOO_DEEP = f"the output is nested over the limit of {MAX_DEPTH} levels, or it contains itself."

# Paths can double at each level. Past this many characters of them, all that lies deeper shares one.
_MAX_PATH_CHARACTERS = 500_000
_DEEPER = "$..*"
# An object with more keys than this is a lookup table, whatever its keys look like.
MAX_FIELDS = 64
_ID_MARK = re.compile(r"[\d/@]")
_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}

# A path, its key, its values, and the bytes that surround each value.
_Column = tuple[str, str, list[Any], int]


def _to_builtin(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    for builtin in (str, int, float):
        if isinstance(value, builtin):
            return builtin(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise MeasureError(f"the output holds a value of type {type(value).__qualname__}, which is not JSON. Convert it.")


encode = msgspec.json.Encoder(enc_hook=_to_builtin).encode


class Columns:
    """What one walk of a JSON value found.

    `shape` gives each path its own bytes: key, value and the comma or bracket after it. They add up to the whole.
    `fields` holds the values of the `watched` keys at any depth. `plain` says that only JSON's own types were met.
    """

    __slots__ = ("_bytes", "_pending", "_values", "_watched", "fields", "plain", "shape", "strings")

    def __init__(self, value: object, watched: frozenset[str]) -> None:
        self.shape: dict[str, int] = {}
        self.strings: list[list[str]] = []
        self.fields: dict[str, list[Any]] = {}
        self.plain = True
        self._watched = watched
        self._values = self._bytes = 0
        self._pending: list[_Column] = [("$", "", [value], 0)]
        characters = 0
        for _ in range(MAX_DEPTH + 1):
            level, self._pending = self._pending, []
            characters += sum([len(column[0]) for column in level])
            if characters > _MAX_PATH_CHARACTERS:
                level = self._merged(level)
            while level:
                self._column(*level.pop())
            if not self._pending:
                return
        raise MeasureError(TOO_DEEP)

    def _merged(self, level: list[_Column]) -> list[_Column]:
        merged: dict[tuple[str, int], list[Any]] = defaultdict(list)
        for _, key, values, around in level:
            merged[key if key in self._watched else "", around] += values
        return [(_DEEPER, key, values, around) for (key, around), values in merged.items()]

    def _column(self, path: str, key: str, values: list[Any], around: int) -> None:
        types = set(map(type, values))
        if len(types) > 1:
            groups = defaultdict(list)
            for value in values:
                groups[type(value)].append(value)
            for group in groups.values():
                self._column(path, key, group, around)
            return
        kind = types.pop()
        if name := _TYPES.get(kind):
            size = self._scalars(path, kind, values)
        elif kind is dict and (size := self._objects(path, values)):
            name = "object"
        elif kind is list or kind is tuple:
            name, size = "array", self._arrays(path, values)
            self.plain &= kind is list
        else:
            self.plain = False
            self._column(path, key, msgspec.to_builtins(values, str_keys=True, enc_hook=_to_builtin), around)
            return
        if key in self._watched:
            self.fields.setdefault(key, []).extend(values)
        self._add(f"{path} ({name})", size + around * len(values))

    def _scalars(self, path: str, kind: type, values: list[Any]) -> int:
        if kind is str:
            # One long string that is referred to many times must be refused before it is encoded.
            if len(values) > 16 and sum(map(len, values)) > MAX_BYTES:
                raise MeasureError(TOO_LARGE)
            self.strings.append(values)
        elif kind is float and not all(map(isfinite, values)):
            raise MeasureError(f"the output has NaN or infinity at {path}, which JSON cannot hold. Use null or text.")
        return len(encode(values)) - len(values) - 1

    def _arrays(self, path: str, arrays: list[Any]) -> int:
        if self._count(arrays):
            items = arrays[0] if len(arrays) == 1 and type(arrays[0]) is list else list(chain.from_iterable(arrays))
            self._pending.append((f"{path}[*]", "", items, 1))
        return 2 * len(arrays) - sum(map(bool, arrays))

    def _objects(self, path: str, objects: list[dict[Any, Any]]) -> int:
        """Queue the members and return the bytes of the braces, or return 0 if a key is not a string."""
        members = self._count(objects)
        keys = dict.fromkeys(chain.from_iterable(objects))
        if not set(map(type, keys)) <= {str}:
            return 0
        columns: dict[str, list[Any]]
        if _are_ids(keys):
            columns = self._collapse(path, objects, keys)
        elif members == len(keys) * len(objects):
            columns = {key: list(map(itemgetter(key), objects)) for key in keys}
        else:
            columns = defaultdict(list)
            for each in objects:
                for key, value in each.items():
                    columns[key].append(value)
        for key, values in reversed(columns.items()):
            quoted = encode(key)
            step = f".{key}" if key.isidentifier() else f"[{quoted.decode()}]"
            self._pending.append((path + step, key, values, len(quoted) + 2))
        return 2 * len(objects) - sum(map(bool, objects))

    def _collapse(self, path: str, objects: list[dict[str, Any]], keys: Mapping[str, None]) -> dict[str, list[Any]]:
        """Queue the members of lookup tables under one path, and return the columns of the watched keys."""
        watched = [key for key in sorted(self._watched) if key in keys]
        columns = {key: [each[key] for each in objects if key in each] for key in watched}
        if watched:
            objects = [{key: value for key, value in each.items() if key not in columns} for each in objects]
        if names := list(chain.from_iterable(objects)):
            self._add(f"{path}.* (key)", len(encode(names)) - 1)
            self._pending.append((f"{path}.*", "", list(chain.from_iterable(map(dict.values, objects))), 1))
        return columns

    def _count(self, containers: list[Any]) -> int:
        count = sum(map(len, containers))
        self._values += count
        if self._values > MAX_VALUES:
            raise MeasureError(f"the output is over the limit of {MAX_VALUES:,} values, or it contains itself.")
        return count

    def _add(self, row: str, size: int) -> None:
        self.shape[row] = self.shape.get(row, 0) + size
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise MeasureError(TOO_LARGE)


def _are_ids(keys: Mapping[str, None]) -> bool:
    if len(keys) > MAX_FIELDS:
        return True
    # A lone key such as `sha256` is a field, where a lone `ISS-7` is an id.
    return all(map(_ID_MARK.search, keys)) and (len(keys) > 1 or not all(map(str.isidentifier, keys)))
