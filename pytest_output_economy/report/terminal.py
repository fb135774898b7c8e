"""The failures of a review, for pytest's terminal and for JUnit XML."""

from collections.abc import Iterator

from ..gate.verdict import Finding
from ..wording import count, escape_controls, listing, movement
from .review import Group, Review, unmeasured_causes

_MOST_CHANGES = 4


def failure_text(review: Review) -> str:
    """Explain a failed verdict, losses first."""
    groups = {group.key: group for group in review.groups}
    serious = [
        (groups[key], each) for key in ("losses", "growth", "clashes") if key in groups for each in groups[key].findings
    ]
    blocks = [[problem] for problem in review.verdict.problems]
    for group, finding in serious[: review.most_surfaces]:
        blocks.append(_clash_lines(review, group, finding) if group.key == "clashes" else change_lines(review, finding))
    if rest := [finding.name for _, finding in serious[review.most_surfaces :]]:
        blocks.append([f"{count(len(rest), 'more surface')} failed (-v shows all): {listing(rest)}"])
    if "unmeasured" in groups:
        blocks += _unmeasured_blocks(review, [finding.name for finding in groups["unmeasured"].findings])
    room = max(review.most_surfaces - len(serious), 0)
    for key in ("downgraded", "unsteady", "stale"):
        if key in groups:
            blocks.append(list(_listed_lines(review, groups[key], room)))
    return escape_controls("\n\n".join("\n".join(block) for block in blocks))


def change_lines(review: Review, finding: Finding) -> list[str]:
    """Explain one surface that breaks a rule against the base."""
    row, base, head = review.change_row(finding), finding.base, finding.head
    opening, *others = row.phrases[: min(len(finding.violations), _MOST_CHANGES)]
    lines = [f"{row.name} {opening if head else 'was removed'} against {review.verdict.base.title}"]
    lines += [f"  and {phrase}" for phrase in others]
    is_size_said = any(change.metric == "bytes" for change in finding.violations)
    if base and head and head["bytes"] != base["bytes"] and not is_size_said:
        lines.append(f"  size: {movement('bytes', base['bytes'], head['bytes'])}")
    return [*lines, *(f"  {line}" for line in row.details), str(row.advice)]


def _clash_lines(review: Review, group: Group, finding: Finding) -> list[str]:
    row = review.row(group, finding)
    heading = f"{row.name} was recorded twice, with different measurements, {row.phrases[0]}"
    return [heading, *(f"  {line}" for line in row.details), group.advice]


def _unmeasured_blocks(review: Review, names: list[str]) -> Iterator[list[str]]:
    run, most = review.verdict.run, review.most_surfaces
    refused = set(run.refused)
    if failed := [name for name in names if name in refused]:
        yield [f"Not measured, since their tests failed: {listing(failed, most)}"]
    names = [name for name in names if name not in refused]
    if not names:
        return
    lines = [f"{count(len(names), 'surface')} in the baseline went unmeasured: {listing(names, most)}"]
    if causes := unmeasured_causes(run):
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
    notes: dict[str, None] = {}
    for finding in group.findings[:most]:
        row = review.row(group, finding)
        yield f"  {row.name}: {row.phrases[0]}"
        yield from (f"    {line}" for line in row.details if line not in notes or group.key != "stale")
        notes.update(dict.fromkeys(row.details))
    if len(group.findings) > most:
        yield f"  and {len(group.findings) - most:,} more"
    yield group.advice
