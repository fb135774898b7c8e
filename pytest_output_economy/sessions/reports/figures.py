"""Dollars and shares, as the reports on sessions write them."""

from ...report.tables import Table


def dollars(cost: float | None, complete: bool = True, unknown: str = "unavailable") -> str:
    """Return a cost. One that is not `complete` is a lower bound, and one that is None reads as `unknown`."""
    if cost is None:
        return unknown
    figure = f"${cost:,.4f}" if 0 < cost < 0.01 else f"${cost:,.2f}"
    return figure if complete else f"at least {figure}"


def aligned_right(table: Table, *columns: str) -> Table:
    """Return the table with the named columns of text aligned as numbers are."""
    grid: list[list[str | int]] = [list(table.columns), *map(list, table.rows)]
    for column in columns:
        index = table.columns.index(column)
        width = max(len(str(row[index])) for row in grid)
        for row in grid:
            row[index] = str(row[index]).rjust(width)
    return Table(table.title, tuple(map(str, grid[0])), tuple(map(tuple, grid[1:])), table.note)
