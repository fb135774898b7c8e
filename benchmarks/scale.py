"""What `scale` costs, against a `check` of each of the same outputs. Each figure is a whole pytest run."""

from collections.abc import Iterator

from timing import print_table
from workflows import compare

ROWS = """
def rows(n):
    return [{"id": number, "title": f"Issue {number} is open", "labels": ["bug", "ui"]} for number in range(n)]


def page(n):
    return {"items": rows(n)[:10], "total": n}
"""
SCALE = "def test_it(output_economy): output_economy.scale('a', {function}, sizes={sizes}, unbounded={unbounded})"
CHECKS = "def test_it(output_economy): [output_economy.check(str(n), {function}(n)) for n in {sizes}]"


def rows() -> Iterator[tuple[str, ...]]:
    for function in ("page", "rows"):
        for largest in (100, 10_000, 100_000):
            sizes = [10**power for power in range(6) if 10**power <= largest]
            values = {"function": function, "sizes": sizes, "unbounded": function == "rows"}
            ours, theirs = ROWS + SCALE.format(**values), ROWS + CHECKS.format(**values)
            case = f"{'every row' if function == 'rows' else 'a page'}, up to {largest:,} items"
            yield compare(case, "`check` for each size", {"test_it.py": ours}, {"test_it.py": theirs})


if __name__ == "__main__":
    print_table(("Case", "CPU s", "Peer", "Peer's CPU s", "Ratio"), rows())
