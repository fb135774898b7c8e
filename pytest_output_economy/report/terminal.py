"""The failures of a review, for pytest's terminal and for JUnit XML."""

from collections.abc import Iterator

from ..gate.verdict import Finding
from ..wording import count, listing, movement
from .formats.text import indented, join_blocks
from .review import Group, Review, unmeasured_causes

_MOST_CHANGES = 4


def failure_text(review: Review) -> str:
    """Explain a failed verdict, losses first."""
    groups = {group.key: group for group in review.groups}
    # Each of these surfaces gets a block to itself. Those of the other groups are only listed.
    serious = []
    for key in ("losses", "growth", "clashes"):
        if key in groups:
            serious += [(groups[key], finding) for finding in groups[key].findings]

    blocks = [[problem] for problem in review.verdict.problems]
    blocks += _serious_blocks(review, serious)
    if "unmeasured" in groups:
        blocks += _unmeasured_blocks(review, groups["unmeasured"])
    room = max(review.most_surfaces - len(serious), 0)
    for key in ("downgraded", "unsteady", "stale"):
        if key in groups:
            blocks.append(list(_listed_lines(review, groups[key], room)))
    return join_blocks(blocks)


def change_lines(review: Review, finding: Finding) -> list[str]:
    """Explain one surface of the `review` that has a change with no waiver."""
    row = review.change_row(finding)
    base, head = finding.base, finding.head
    opening, *others = row.phrases[: min(len(finding.violations), _MOST_CHANGES)]
    if not head:
        opening = "was removed"
    lines = [f"{row.name} {opening} against {review.verdict.base.title}"]
    for phrase in others:
        lines.append(f"  and {phrase}")
    is_size_said = any(change.metric == "bytes" for change in finding.violations)
    if base and head and head["bytes"] != base["bytes"] and not is_size_said:
        lines.append(f"  size: {movement('bytes', base['bytes'], head['bytes'])}")
    return [*lines, *indented(row.details), str(row.advice)]


def _serious_blocks(review: Review, serious: list[tuple[Group, Finding]]) -> Iterator[list[str]]:
    for group, finding in serious[: review.most_surfaces]:
        if group.key == "clashes":
            yield _clash_lines(review, group, finding)
        else:
            yield change_lines(review, finding)
    rest = [finding.name for _, finding in serious[review.most_surfaces :]]
    if rest:
        yield [f"{count(len(rest), 'more surface')} failed (-v shows all): {listing(rest)}"]


def _clash_lines(review: Review, group: Group, finding: Finding) -> list[str]:
    row = review.row(group, finding)
    heading = f"{row.name} was recorded twice, with different measurements, {row.phrases[0]}"
    return [heading, *indented(row.details), group.advice]


def _unmeasured_blocks(review: Review, group: Group) -> Iterator[list[str]]:
    run = review.verdict.run
    refused = set(run.refused)
    failed = []
    missing = []
    for finding in group.findings:
        if finding.name in refused:
            failed.append(finding.name)
        else:
            missing.append(finding.name)
    if failed:
        yield [f"Not measured, since their tests failed: {listing(failed, review.most_surfaces)}"]
    if not missing:
        return
    names = listing(missing, review.most_surfaces)
    lines = [f"{count(len(missing), 'surface')} in the baseline went unmeasured: {names}"]
    causes = unmeasured_causes(run)
    if causes:
        lines.append(f"  this run: {'; '.join(causes)}")
    if run.narrowed:
        lines.append("In CI, a run of some tests needs --output-economy-partial.")
    else:
        lines.append(f"Restore the test, or if the surface is gone: {run.update_command}")
    yield lines


def _listed_lines(review: Review, group: Group, most: int) -> Iterator[str]:
    surfaces = count(len(group.findings), "surface")
    if group.key == "stale":
        yield f"{review.verdict.baseline} is out of date for {surfaces}:"
    else:
        yield f"{group.title} ({surfaces}):"
    said: set[str] = set()
    for finding in group.findings[:most]:
        row = review.row(group, finding)
        yield f"  {row.name}: {row.phrases[0]}"
        for line in row.details:
            if line not in said:
                yield f"    {line}"
        if group.key == "stale":
            said.update(row.details)  # Many stale surfaces may have the same note about their platform.
    if len(group.findings) > most:
        rest = [finding.name for finding in group.findings[most:]]
        yield f"  and {len(rest):,} more" if most else f"  {listing(rest)}"
    yield group.advice
