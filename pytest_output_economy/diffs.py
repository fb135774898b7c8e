"""Find what differs between two lists of lines, or of words."""

from collections.abc import Iterator, Sequence


def changed_runs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Yield the indices of each run of `old` that went, with those of the run of `new` that took its place."""
    return _changed_within(old, new, range(len(old)), range(len(new)))


def _changed_within(
    old: Sequence[str], new: Sequence[str], old_run: range, new_run: range
) -> Iterator[tuple[range, range]]:
    from patiencediff import PatienceSequenceMatcher

    matcher = PatienceSequenceMatcher(None, old[old_run.start : old_run.stop], new[new_run.start : new_run.stop])
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if action == "equal":
            continue
        gone, come = old_run[old_start:old_end], new_run[new_start:new_end]
        if set(old[gone.start : gone.stop]).isdisjoint(new[come.start : come.stop]):
            yield gone, come
        else:
            # A patience diff matches only lines that are unique. In half of the run, more of them are.
            yield from _changed_within(old, new, gone[: len(gone) // 2], come[: len(come) // 2])
            yield from _changed_within(old, new, gone[len(gone) // 2 :], come[len(come) // 2 :])
