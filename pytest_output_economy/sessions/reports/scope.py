"""The lines that say what a report on sessions rests on."""

from collections import Counter

from ...wording import clip, count, listing
from ..history import Coverage


def scope_lines(scope: Coverage) -> list[str]:
    """Return the scope, the date range, the freshness and the coverage."""
    formats = ", ".join(f"{number:,} {name}" for name, number in Counter(scope.files).most_common())
    files = count(sum(scope.files.values()), "file") + (f" ({formats})" if formats else "")
    lines = [f"scope: {count(scope.sessions, 'session')} in {files}, from {listing(scope.paths, 3)}"]
    if scope.first and scope.last and scope.age_days is not None:
        age = "under a day old" if scope.age_days < 1 else f"{count(int(scope.age_days), 'day')} old"
        age = "in the future, so freshness is unknown" if scope.age_days < 0 else age
        lines.append(f"dates: {scope.first:%Y-%m-%d} to {scope.last:%Y-%m-%d} UTC; the latest is {age}")
    else:
        lines.append("dates: not recorded, so freshness is unknown")
    gaps = [
        (scope.torn_rows, "torn row", "skipped"),
        (scope.unknown_rows, "unknown row", "skipped"),
        (scope.ignored_files, "file", "of no known format skipped"),
        (scope.forks_without_parent, "fork", "read without the parent, whose replayed calls are included"),
    ]
    coverage = [f"{count(number, noun)} {fate}" for number, noun, fate in gaps if number] or ["nothing skipped"]
    if scope.outside_period:
        coverage.append(f"{count(scope.outside_period, 'record')} undated or outside the period")
    if scope.repeated_calls:
        coverage.append(f"{count(scope.repeated_calls, 'repeated call')} dropped")
    lines.append(f"coverage: {'; '.join(coverage)}")
    for path in scope.ignored_paths:
        lines.append(f"  unknown format: {clip(path, 300)}")
    if scope.first_torn:
        lines.append(f"  first torn: {clip(scope.first_torn, 300)}")
    return lines


def rest_note(total: int, shown: int, noun: str) -> str:
    return f"and {count(total - shown, f'more {noun}')} (--top, --json)" if total > shown else ""
