"""The lines that say what a report on sessions rests on."""

from collections import Counter

from ...wording import clip, count, listing
from ..history import Coverage


def scope_lines(scope: Coverage) -> list[str]:
    """Return what was read, its dates, and what had to be left out."""
    files = count(sum(scope.files.values()), "file")
    formats = ", ".join(f"{number:,} {name}" for name, number in Counter(scope.files).most_common())
    if formats:
        files += f" ({formats})"
    lines = [
        f"scope: {count(scope.sessions, 'session')} in {files}, from {listing(scope.paths, 3)}",
        f"dates: {_dates(scope)}",
        f"coverage: {_left_out(scope)}",
    ]
    for path in scope.ignored_paths:
        lines.append(f"  unknown format: {clip(path, 300)}")
    if scope.first_torn:
        lines.append(f"  first torn: {clip(scope.first_torn, 300)}")
    return lines


def rest_note(total: int, shown: int, noun: str) -> str:
    """Return the note under a table that has only `shown` of `total` rows, each of which is a `noun`."""
    if total <= shown:
        return ""
    return f"and {count(total - shown, f'more {noun}')} (--top, --json)"


def _dates(scope: Coverage) -> str:
    if not scope.first or not scope.last or scope.age_days is None:
        return "not recorded, so freshness is unknown"
    if scope.age_days < 0:
        age = "in the future, so freshness is unknown"
    elif scope.age_days < 1:
        age = "under a day old"
    else:
        age = f"{count(int(scope.age_days), 'day')} old"
    return f"{scope.first:%Y-%m-%d} to {scope.last:%Y-%m-%d} UTC; the latest is {age}"


def _left_out(scope: Coverage) -> str:
    gaps = [
        (scope.torn_rows, "torn row", "skipped"),
        (scope.unknown_rows, "unknown row", "skipped"),
        (scope.ignored_files, "file", "of no known format skipped"),
        (scope.forks_without_parent, "fork", "read without the parent, whose replayed calls are included"),
    ]
    notes = []
    for number, noun, fate in gaps:
        if number:
            notes.append(f"{count(number, noun)} {fate}")
    if not notes:
        notes.append("nothing skipped")
    if scope.outside_period:
        notes.append(f"{count(scope.outside_period, 'record')} undated or outside the period")
    if scope.repeated_calls:
        notes.append(f"{count(scope.repeated_calls, 'repeated call')} dropped")
    return "; ".join(notes)
