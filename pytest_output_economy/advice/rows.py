"""Write lists of objects as tables: `{"columns": [...], "rows": [[...]], "same": {...}}`.

`same` holds the columns that have one value. A nested object becomes columns such as `user.login`. A member that a
row lacks is null.
"""

from collections.abc import Iterable
from typing import Any

from ..metrics.columns import encode
from .pieces import Cost, Piece, as_json, decode_exactly, for_values

_Cells = dict[str, list[Any]]

# Rows that share few keys would make a table of nulls, whose size grows with the square of theirs.
_MOST_CELLS_PER_MEMBER = 4


def with_tables(pieces: list[Piece], cost: Cost) -> list[Piece]:
    """Write each list of objects as a table, wherever that costs less."""
    return for_values(_tabulate)(_gather_rows(pieces, cost), cost)


def _gather_rows(pieces: list[Piece], cost: Cost) -> list[Piece]:
    """Make one table of an output that has an object on each line, or in each text block."""
    filled = [piece for piece in pieces if piece.label in ("", "text", "stdout") and piece.text.strip()]
    if len(filled) < 2 or any(piece.form != "json" for piece in filled):
        return pieces
    table = _tabulate([decode_exactly(piece.text) for piece in filled], cost)
    if not _is_table(table):
        return pieces
    start = filled[0]
    emptied = {piece.part for piece in filled}
    others = [piece for piece in pieces if piece.part not in emptied]
    gathered = [start._replace(text=as_json(table))]
    if pieces[-1].text.endswith("\n") and pieces[-1].part == start.part:
        gathered.append(start._replace(text="\n", form="text"))
    return sorted(gathered + others, key=lambda piece: piece.part)


def _tabulate(value: Any, cost: Cost) -> Any:
    """Change `value` from its leaves up, so that a table can be a cell of another."""
    if isinstance(value, dict):
        children: Iterable[tuple[Any, Any]] = value.items()
    elif isinstance(value, list):
        children = enumerate(value)
    else:
        return value
    for key, child in children:
        if isinstance(child, dict | list):
            value[key] = _tabulate(child, cost)
    if isinstance(value, dict) or len(value) < 2:
        return value
    columns = _columns_of(value, "", cost)
    if columns is None:
        return value
    table = _table_of(columns, len(value))
    if cost(as_json(table)) < cost(as_json(value)):
        return table
    return value


def _columns_of(rows: list[Any], path: str, cost: Cost) -> _Cells | None:
    """Return the cells under each name, which starts with `path`, or None if these rows make no table."""
    names: dict[str, Any] = {}
    members = 0
    for row in rows:
        if not isinstance(row, dict) or _is_table(row):
            return None
        names.update(row)
        members += len(row)
    # A dot in a key would be read as nesting.
    if any("." in name for name in names) or len(names) * len(rows) > _MOST_CELLS_PER_MEMBER * members:
        return None
    columns: _Cells = {}
    for name in names:
        columns |= _flattened(path + name, [row.get(name) for row in rows], cost)
    return columns


def _flattened(name: str, cells: list[Any], cost: Cost) -> _Cells:
    """Return a column of objects as one column for each of their members, if that costs less."""
    whole = {name: cells}
    rows: list[dict[str, Any]] = []
    for cell in cells:
        if cell is None:
            rows.append({})
        elif isinstance(cell, dict) and any(member is not None for member in cell.values()):
            rows.append(cell)
        else:
            return whole  # An empty object would leave no trace in the columns.
    flat = _columns_of(rows, f"{name}.", cost)
    if flat and cost(as_json(_table_of(flat, len(cells)))) < cost(as_json(_table_of(whole, len(cells)))):
        return flat
    return whole


def _table_of(columns: _Cells, length: int) -> dict[str, Any]:
    varying = {}
    same = {}
    for name, cells in columns.items():
        # The second test tells true from 1, which Python takes for equal.
        if cells.count(cells[0]) == length and encode(cells) == encode([cells[0]] * length):
            same[name] = cells[0]
        else:
            varying[name] = cells
    rows = list(zip(*varying.values(), strict=True)) or [()] * length
    table: dict[str, Any] = {"columns": list(varying), "rows": rows}
    if same:
        table["same"] = same
    return table


def _is_table(value: Any) -> bool:
    return isinstance(value, dict) and "columns" in value and "rows" in value
