"""What `init` prints."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ..gate.baseline import Entries
from ..gate.entry import Entry
from ..wording import clip, count
from . import toml_file
from .ci_step import pytest_command, shell_words
from .drafting import TwoRuns


@dataclass(frozen=True)
class Adoption:
    """What `init` did. Paths start at the working directory, and `comparisons` is by surface."""

    file: str
    baseline: str
    surfaces: Entries
    comparisons: dict[str, TwoRuns]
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
    lines += list(difference_lines(adoption.comparisons)) or ["Two runs gave the same output."]
    pytest = pytest_command()
    lines += [
        "",
        f"Commit:  git add {shell_words(adoption.file, adoption.baseline)}",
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
    for name, comparison in data.pop("comparisons").items():
        data["differences"] += [{"surface": name, **asdict(each)} for each in comparison.differences]
    return data


def _figures(entry: Entry) -> str:
    keeps = entry.get("keeps", [])
    tools = len(entry.get("parts", ()))
    size = {"tool": tools} if tools else {"line": entry.get("lines", 0)}
    others = size | {"ref": entry.get("refs", 0), "keep": len(keeps)}
    return ", ".join(
        [count(entry["bytes"], "byte"), *(count(number, noun) for noun, number in others.items() if number)]
    )


def difference_lines(comparisons: dict[str, TwoRuns]) -> Iterator[str]:
    for name, comparison in comparisons.items():
        if comparison.options:
            yield f"These parts of {name} vary between runs, so the file now scrubs them:"
        for each in comparison.differences:
            if each.scrub:
                yield f"  {toml_file.toml(each.scrub)}  for {clip(each.first, 40)}, then {clip(each.second, 40)}"
            else:
                outcome = ", though its size does not" if comparison.steady else ", and no scrub was found"
                yield from (f"{name} varies between runs{outcome}:", f"  - {each.first}", f"  + {each.second}")
