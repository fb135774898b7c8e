"""Run a command or a server twice, and draft the entry that gates it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..capture.command import run
from ..capture.process import CaptureFailed, tail
from ..capture.volatile import Difference, find_differences, literal
from ..errors import InputError
from ..gate.entry import entry_of
from ..metrics.definition import define
from ..metrics.measurement import Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.values import to_sample
from ..wording import whole_words
from . import toml_file

_FLAGS = r"--[a-z][a-z0-9-]+"


@dataclass(frozen=True)
class TwoRuns:
    """Two runs of one surface. It is `steady` if the gate would take them for the same, once scrubbed."""

    differences: list[Difference]
    steady: bool
    first: Measurement

    @property
    def options(self) -> dict[str, list[str]]:
        scrubs = [each.scrub for each in self.differences if each.scrub]
        return {"scrub": scrubs} if scrubs else {}


@dataclass(frozen=True)
class EntryDraft:
    kind: str
    name: str
    #: The entry's keys, other than its name and what it runs.
    options: dict[str, Any]
    ideas: str
    #: By what follows the entry's name in the surface's.
    comparisons: dict[str, TwoRuns]


def draft_command(
    argv: Sequence[str], name: str, placeholders: PathPlaceholders, *, error: bool, timeout: float
) -> EntryDraft:
    runs = []
    for which in ("", " the second time"):
        done = run(argv, timeout=timeout)
        if bool(done.returncode) != error:
            advice = "Leave out --error." if error else "If that is the output to gate, add --error."
            said = tail("output", (done.stdout + done.stderr).encode())
            raise CaptureFailed(f"{argv[0]} exited with code {done.returncode}{which}. {advice}{said}")
        if not (done.stdout or done.stderr):
            advice = "If it is an MCP server, add --mcp."
            raise InputError(f"{argv[0]} printed nothing{which}, so there is nothing to gate. {advice}")
        runs.append(done)
    comparison = _compare(runs, placeholders)
    options: dict[str, Any] = {}
    if {"--help", "-h", "help"} & set(argv) and re.search(_FLAGS, comparison.first.text):
        options["refs"] = _FLAGS
    if error:
        options |= {"error": True, "keep": {"cause": _opening(comparison.first.text)}}
    ideas = toml_file.CAP_IDEA if error else toml_file.KEEP_IDEA + toml_file.CAP_IDEA
    return EntryDraft("surface", name, options | comparison.options, ideas, {"": comparison})


def draft_server(
    target: Sequence[str] | str, name: str | None, placeholders: PathPlaceholders, *, timeout: float
) -> EntryDraft:
    from ..capture.mcp import connect

    tools, instructions = [], []
    for _ in range(2):
        with connect(target, timeout=timeout) as server:
            tools.append(server.tools())
            instructions.append(server.instructions)
            name = name or toml_file.slug(server.name) or "server"
    comparisons = {"tools": _compare(tools, placeholders), "instructions": _compare(instructions, placeholders)}
    options = {key: each.options for key, each in comparisons.items() if each.options}
    return EntryDraft("mcp", str(name), options, toml_file.call_idea(tools[0]), comparisons)


def _compare(values: Sequence[object], placeholders: PathPlaceholders) -> TwoRuns:
    samples = [to_sample(value) for value in values]

    def measured(scrubs: Sequence[str]) -> list[Measurement]:
        return [measure_sample(sample, define(scrub=scrubs), placeholders) for sample in samples]

    differences = find_differences(lambda scrubs: [each.text for each in measured(scrubs)])
    first, second = measured([each.scrub for each in differences if each.scrub])
    return TwoRuns(differences, entry_of(first) == entry_of(second), first)


def _opening(text: str) -> str:
    """Return a selector for the first words of an error, up to any part that was replaced."""
    pieces = re.split(r"\n|<(?:[0-9a-f]{6}|root|home|tmp)>", text)
    words = next((piece.strip() for piece in pieces if re.search(r"[^\W\d]{2}", piece)), "")
    return literal(whole_words(words, 60)) or r"\S"
