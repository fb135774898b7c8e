"""Find the fields of JSON: the names that hold a value, at any depth and in any container."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

from ..columns import MAX_FIELDS

#: A key, and values of one type that it holds. The key is "" where there is none, as at the top.
Column = tuple[str, list[Any]]


def scalar_columns(values: list[Any]) -> Iterator[Column]:
    """Yield the strings, numbers and booleans within some JSON values, by key. A list's items go by the list's key.

    All the values of one key are handled together, so that the loops run in C.
    """
    pending: list[Column] = [("", values)]
    while pending:
        key, values = pending.pop()
        kinds = set(map(type, values))
        for kind in kinds:
            alike = values if len(kinds) == 1 else [value for value in values if type(value) is kind]
            if kind is dict:
                pending += _members(alike)
            elif kind is list:
                pending.append((key, list(chain.from_iterable(alike))))
            elif alike[0] is not None:
                yield key, alike


def _members(objects: list[dict[str, Any]]) -> list[Column]:
    keys = dict.fromkeys(chain.from_iterable(objects))
    if "columns" in keys and "rows" in keys:
        objects = list(chain.from_iterable(map(_without_table, objects)))
        keys = dict.fromkeys(chain.from_iterable(objects))
    if len(keys) > MAX_FIELDS and _are_lookup_tables(objects, len(keys)):
        return [("", list(chain.from_iterable(map(dict.values, objects))))]
    if sum(map(len, objects)) == len(keys) * len(objects):
        return [(key, list(map(itemgetter(key), objects))) for key in keys]
    columns = defaultdict(list)
    for each in objects:
        for key, value in each.items():
            columns[key].append(value)
    return list(columns.items())


def _without_table(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a `{"columns": [...], "rows": [[...]]}` as one object with a list for each column, and its other keys."""
    names, rows = table.get("columns"), table.get("rows")
    if not (isinstance(names, list) and isinstance(rows, list) and set(map(type, names)) == {str}):
        return [table]
    if not set(map(type, rows)) <= {list} or not set(map(len, rows)) <= {len(names)}:
        return [table]
    cells = dict(zip(names, map(list, zip(*rows, strict=True)), strict=False))
    return [cells, {key: value for key, value in table.items() if key not in ("columns", "rows")}]


def _are_lookup_tables(objects: list[dict[str, Any]], keys: int) -> bool:
    """Many keys are data if their values are all of one kind, unless they come again in row after row."""
    if sum(map(len, objects)) >= 2 * keys:
        return False
    values = chain.from_iterable(map(dict.values, objects))
    kinds = set(map(type, values)) - {type(None)}
    return len(kinds) <= 1 and kinds != {list}
