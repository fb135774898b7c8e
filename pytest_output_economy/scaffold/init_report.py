"""What `init` prints."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..declared.writing import toml
from ..gate.baseline import Entries
from ..gate.entry import Entry
from ..wording import clip, count
from .ci_step import pytest_command, shell_words
from .coverage import ToolCoverage
from .trial import Trial


@dataclass(frozen=True)
class Adoption:
    """What `init` did. Paths start at the working directory, and `trials` is by surface."""

    file: str
    baseline: str
    #: Those two, and the folder of samples if there are any.
    commit: list[str]
    surfaces: Entries
    trials: dict[str, Trial]
    #: What --call-read-only did not gate, and why.
    left_out: list[str]
    coverage: list[ToolCoverage]
    warnings: list[str]
    fix: str | None
    #: The requirement that installs this copy of the package, and the steps that run the gate in GitHub Actions.
    install: str
    ci: list[str]
    notes: list[str]


def init_text(adoption: Adoption) -> str:
    """Say what was recorded, and what to do next."""
    lines = [f"Wrote {adoption.file}, and recorded in {adoption.baseline}:"]
    width = max(map(len, adoption.surfaces))
    for name, entry in adoption.surfaces.items():
        lines.append(f"  {name:{width}}  {_figures(entry)}")
    lines += list(difference_lines(adoption.trials)) or ["Each run gave the same output."]
    lines += adoption.left_out
    for coverage in adoption.coverage:
        lines.append(coverage.sentence())
        if coverage.ungated:
            lines.append(f"  To gate one, add a call to {adoption.file}.")
    lines += [f"Warning: {warning}" for warning in adoption.warnings]
    if adoption.fix:
        lines.append(f"Top fix for {adoption.fix}")
    pytest = pytest_command()
    lines += [
        "",
        f"Commit:  git add {shell_words(*adoption.commit)}",
        f"Check:   {pytest} --output-economy",
        f"Update:  {pytest} --output-economy-update",
        "",
        "In CI, after the steps that install or build your tool (GitHub Actions):",
    ]
    lines += [f"  {line}" for line in adoption.ci]
    lines += [f"Note: {note}" for note in adoption.notes]
    return "\n".join(lines)


def init_data(adoption: Adoption) -> dict[str, Any]:
    """Return the same for `--json`."""
    data = dict(vars(adoption))
    data["differences"] = []
    for name, trial in data.pop("trials").items():
        data["differences"] += [{"surface": name, **asdict(each)} for each in trial.differences]
    return data


def difference_lines(trials: Mapping[str, Trial]) -> Iterator[str]:
    """Say what varies in each surface, and what the file does about it."""
    for name, trial in trials.items():
        scrubbed = [each for each in trial.differences if each.scrub]
        if len(trial.scrubs) > len(scrubbed):
            yield f"{name} has a version number. The file scrubs it, so that a release needs no waiver."
        if scrubbed:
            yield f"These parts of {name} vary between runs, so the file scrubs them:"
        for each in scrubbed:
            yield f"  {toml(each.scrub)}  for {clip(each.first, 40)}, then {clip(each.second, 40)}"
        unscrubbed = [each for each in trial.differences if not each.scrub]
        if unscrubbed or not trial.is_steady:
            yield f"{name} varies between runs{_how_it_varies(trial)}"
        for each in unscrubbed:
            yield f"  - {each.first}"
            yield f"  + {each.second}"


def _how_it_varies(trial: Trial) -> str:
    if trial.only_order_varies:
        return " in its order."
    if not trial.is_steady:
        return ", and no scrub was found."
    if trial.seed_matters:
        return " with Python's hash seed, which the gate fixes and your users do not. Sort the set that it prints."
    return ", though its size does not."


def _figures(entry: Entry) -> str:
    flags = [name for name in entry.get("help", ()) if name.startswith("-")]
    numbers = {
        "tool": len(entry.get("parts", ())),
        "line": 0 if "parts" in entry else entry.get("lines", 0),
        "flag": len(flags),
        "subcommand": len(entry.get("help", ())) - len(flags),
        "ref": entry.get("refs", 0),
        "keep": len(entry.get("keeps", ())),
    }
    figures = [count(number, noun) for noun, number in numbers.items() if number]
    return ", ".join([count(entry["bytes"], "byte"), *figures])
