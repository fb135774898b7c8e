"""What `doctor` finds: the settings in force, the base, the state of the waivers, and what is missing."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from ..gate.baseline import UPDATE_COMMAND
from ..gate.judge import GateInputs
from ..gate.project import decide, load_inputs
from ..gate.run import Run
from ..gate.sample_store import sample_path
from ..gate.verdict import Mode
from ..gate.waiver_files import Waiver
from ..git import Repository
from ..hosts.limits import hosts_for
from ..report.waivers import waiver_line
from ..settings import Settings, matches, strings
from ..wording import count, first, listing
from .coverage import ToolCoverage, find_coverage

#: The modules that each extra installs.
EXTRAS = {
    "tokens": ("toktok", "tiktoken", "tokenizers", "huggingface_hub"),
    "prices": ("genai_prices",),
    "signals": ("openai",),
    "zstd": ("zstandard",),
}
_MOST_WAIVERS = 20


@dataclass(frozen=True)
class Diagnosis:
    """All that `doctor` shows."""

    inputs: GateInputs
    settings: dict[str, Any]
    #: Each unspent waiver, with "in use" or "unused".
    unspent: list[tuple[Waiver, str]]
    extras: dict[str, bool]
    coverage: list[ToolCoverage]
    missing: list[str]


def diagnose(settings: Settings, environ: Mapping[str, str], base: str | None) -> Diagnosis:
    """Look a project over. `base` is the one named on the command line, if any."""
    hosts_for(settings)  # Raises for a misspelt host.
    inputs = load_inputs(settings, environ, Mode.DIFF, base)
    verdict = decide(inputs, Run(variant=settings.variant), Mode.DIFF)
    used: set[object] = set()
    for finding in verdict.findings:
        for change in finding.changes:
            used.update(waiver.identity for waiver in change.waivers)
    missing = list(_missing(inputs))
    if verdict.failures:
        names = listing([finding.name for finding in verdict.failures])
        missing.append(f"The baseline fails for {names}: output-economy diff")
    return Diagnosis(
        inputs,
        {**settings.table, "baseline": settings.baseline, "waivers": settings.waivers, "fetch": settings.fetch},
        [(waiver, "in use" if waiver.identity in used else "unused") for waiver in inputs.unspent],
        {extra: all(map(find_spec, modules)) for extra, modules in EXTRAS.items()},
        find_coverage(settings.root, inputs.committed or {}),
        missing,
    )


def diagnosis_data(diagnosis: Diagnosis) -> dict[str, Any]:
    """Return the diagnosis for `--json`."""
    inputs, base = diagnosis.inputs, diagnosis.inputs.base
    waivers = diagnosis.unspent + [(waiver, "spent") for waiver in inputs.spent]
    return {
        "root": str(inputs.settings.root),
        "source": inputs.settings.source,
        "settings": diagnosis.settings,
        "surfaces": None if inputs.committed is None else len(inputs.committed),
        "base": {"commit": base.commit, "label": base.label, "why": base.why, "notes": base.notes},
        "ci": inputs.in_ci,
        "waivers": [{"file": waiver.file, "state": state, **waiver.table()} for waiver, state in waivers],
        "extras": diagnosis.extras,
        "coverage": diagnosis.coverage,
        "missing": diagnosis.missing,
    }


def diagnosis_text(diagnosis: Diagnosis) -> str:
    """Return the diagnosis for a terminal."""
    inputs = diagnosis.inputs
    lines = [f"project: {inputs.settings.root}", f"settings: {inputs.settings.source or 'the defaults'}"]
    for key, value in diagnosis.settings.items():
        lines.append(f"  {key} = {json.dumps(value, ensure_ascii=False)}")
    lines.append(f"baseline: {'none' if inputs.committed is None else count(len(inputs.committed), 'surface')}")
    lines.append(f"base: {inputs.base.title}; {inputs.base.why}")
    lines += [f"  {note}" for note in inputs.base.notes]
    remedy = " (output-economy tidy)" if inputs.spent else ""
    lines.append(f"waivers: {len(diagnosis.unspent)} unspent, {len(inputs.spent)} spent{remedy}")
    waivers = [f"  {state}: {waiver.file}: {waiver_line(waiver)}" for waiver, state in diagnosis.unspent]
    lines += first(waivers, _MOST_WAIVERS, indent="  ")
    lines += [f"coverage: {each.sentence()}" for each in diagnosis.coverage]
    extras = [f"{extra} {'installed' if found else 'not installed'}" for extra, found in diagnosis.extras.items()]
    lines.append(f"extras: {', '.join(extras)}")
    lines += [f"missing: {each}" for each in diagnosis.missing or ["nothing"]]
    return "\n".join(lines)


def _missing(inputs: GateInputs) -> Iterator[str]:
    settings = inputs.settings
    if inputs.base.problem:
        yield inputs.base.problem
    if inputs.committed is None:
        yield f"There is no baseline. Record a surface, then run: {UPDATE_COMMAND}"
    elif old := [name for name, entry in inputs.committed.items() if "version" not in entry]:
        yield f"The newer floors are off, and coverage is unknown, for {listing(old)}. Run: {UPDATE_COMMAND}"
    if repository := Repository.holding(settings.root):
        for path in (settings.baseline, f"{settings.waivers}/any.toml", sample_path(settings, "any")):
            if repository.run("check-ignore", "--", repository.prefix + path):
                yield f"git ignores {path}, so CI would not see it. Correct .gitignore."
    if inputs.committed:
        yield from _idle_globs(settings, list(inputs.committed))


def _idle_globs(settings: Settings, surfaces: list[str]) -> Iterator[str]:
    for key in ("optional", "caps", "samples"):
        for glob in strings(settings.table.get(key, ())):
            if not any(matches(name, [glob]) for name in surfaces):
                yield f"{key} has {glob!r}, which matches no surface."
