"""`output-economy init`."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ..capture.process import DEFAULT_TIMEOUT
from ..errors import CheckFailed, InputError
from ..files import write_atomically
from ..gate.baseline import Entries, read_baseline
from ..gate.entry import Entry
from ..gate.git import Repository
from ..metrics.places import Places
from ..settings import Settings, load
from ..wording import clip, count
from . import scaffold
from .ci_step import github_steps, pytest_command, requirement, shell_words
from .draft import Comparison, Draft, draft_command, draft_server
from .options import emit, json_option


@click.command(context_settings={"allow_interspersed_args": False}, options_metavar="[OPTIONS] --")
@click.argument("argv", nargs=-1, required=True, metavar="COMMAND...")
@click.option("--mcp", is_flag=True, help="COMMAND starts an MCP server, or is the URL of one.")
@click.option("--name", help="The name of the entry and its file. Default: the tool's own.")
@click.option("--error", is_flag=True, help="COMMAND is meant to exit non-zero.")
@click.option("--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS", help="Default: 60.")
@json_option
def command(
    argv: Sequence[str], mcp: bool, name: str | None, error: bool, timeout: float | None, as_json: bool
) -> None:
    """Gate a command's output, or an MCP server's tool list and instructions.

    Runs COMMAND twice to find what varies, writes NAME.economy.toml, and runs that to record the first baseline.
    It overwrites nothing, and calls none of a server's tools.

    \b
      output-economy init -- mytool --help
      output-economy init --mcp -- node dist/index.js
    """
    is_url = len(argv) == 1 and argv[0].startswith(("http://", "https://"))
    _check_arguments(argv, name, mcp=mcp or is_url, error=error)
    here = Path.cwd().resolve()
    settings = load(here)
    folder = scaffold.folder_for(settings.root, here)
    places, seconds = Places(settings.root, home=Path.home()), timeout or DEFAULT_TIMEOUT
    words = [scaffold.portable(word, settings.root, folder) for word in argv]
    if is_url and re.match(r"\w+://[^/:@]*:(?!\{env:)[^/]*@", words[0]):
        raise InputError("The URL's password would be committed. Export it as MCP_PASSWORD, and run init again.")
    if mcp or is_url:
        draft = draft_server(argv[0] if is_url else argv, name, places, timeout=seconds)
    else:
        name = name or scaffold.name_for(argv, settings.root.name)
        _new_file(settings, folder, name, [name])  # Before the command runs, since it may have effects.
        draft = draft_command(argv, name, places, error=error, timeout=seconds)
    comparisons = {f"{draft.name}.{key}" if key else draft.name: each for key, each in draft.comparisons.items()}
    file = _new_file(settings, folder, draft.name, list(comparisons))

    entry: dict[str, Any] = {"name": draft.name}
    entry |= {"url": words[0]} if is_url else {"command" if mcp else "run": words}
    if folder != here and not is_url:
        entry["cwd"] = _relative(here, folder)
    if timeout:
        entry["timeout"] = timeout
    write_atomically(file, scaffold.document(draft.kind, entry | draft.options, draft.ideas).encode())

    recorded = _record(settings, file, comparisons)
    _announce(settings, file, draft, comparisons, recorded, _notes(words), as_json)


def _check_arguments(argv: Sequence[str], name: str | None, *, mcp: bool, error: bool) -> None:
    if name is not None and not (name and name.isprintable()):
        raise InputError("--name takes a non-empty printable name.")
    if mcp and error:
        raise InputError("--error applies to a command, not to an MCP server.")
    if any("\ud800" <= character <= "\udfff" for word in argv for character in word):
        raise InputError("The command is not UTF-8, so a TOML file cannot hold it.")


def _new_file(settings: Settings, folder: Path, name: str, surfaces: Sequence[str]) -> Path:
    file = folder / f"{scaffold.slug(name) or 'surface'}.economy.toml"
    if os.path.lexists(file):
        raise InputError(f"{_relative(file)} exists, and init overwrites nothing. Edit it, or choose another --name.")
    committed = read_baseline(settings.root, settings.baseline) or {}
    if taken := [surface for surface in surfaces if surface in committed]:
        raise InputError(f"{settings.baseline} already has the surface {taken[0]}. Choose another --name.")
    return file


def _record(settings: Settings, file: Path, comparisons: dict[str, Comparison]) -> Entries:
    """Write the baseline with pytest itself, which proves that the file works where CI will run it."""
    unfinished = f"Wrote {_relative(file)}, but no baseline"
    retry = f"then run: {pytest_command()} --output-economy-update"
    if not all(each.steady for each in comparisons.values()):
        fix = "Make the output steady, or add scrub = ['REGEX'] for that part to the file;"
        raise CheckFailed("\n".join([f"{unfinished}.", *_difference_lines(comparisons), f"{fix} {retry}"]))
    # The project's own options, such as a coverage threshold, are meant for whole runs.
    arguments = ["-q", "--color=no", "-rN", "--override-ini=addopts=", "--output-economy-update", str(file)]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *arguments],
        cwd=settings.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    entries = read_baseline(settings.root, settings.baseline) or {}
    if done.returncode or not entries.keys() >= comparisons.keys():
        raise CheckFailed(f"{unfinished}. pytest says:\n{(done.stdout + done.stderr).strip()}\nFix that, {retry}")
    return {name: entries[name] for name in comparisons}


def _notes(words: Sequence[str]) -> list[str]:
    local = [word for word in words if Path(word).is_absolute() and Path(word).exists()]
    return [f"{word} is outside the project. CI needs it there too, or change the path in the file." for word in local]


def _announce(
    settings: Settings,
    file: Path,
    draft: Draft,
    comparisons: dict[str, Comparison],
    recorded: Entries,
    notes: list[str],
    as_json: bool,
) -> None:
    repository = Repository.holding(settings.root)
    install = requirement("[mcp]" if draft.kind == "mcp" else "")
    steps = github_steps(install, repository.prefix if repository else "")
    files = [_relative(file), _relative(settings.root / settings.baseline)]
    if "file://" in install:
        notes.append("The install step names a path on this machine. For CI, use a git URL or a copy in the project.")
    if repository is None:
        notes.append("This is not a git repository. The gate needs one to hold a change to its merge-base.")
    elif ignored := repository.lines("check-ignore", "--", str(file), str(settings.root / settings.baseline)):
        notes.append(f"git ignores {_relative(Path(ignored[0]))}, so CI would not see it. Correct .gitignore.")
    width, pytest = max(map(len, recorded)), pytest_command()
    lines = [
        f"Wrote {files[0]}, and recorded in {files[1]}:",
        *(f"  {name:{width}}  {_figures(entry)}" for name, entry in recorded.items()),
        *(list(_difference_lines(comparisons)) or ["Two runs gave the same output."]),
        "",
        f"Commit:  git add {shell_words(*files)}",
        f"Check:   {pytest} --output-economy",
        f"Update:  {pytest} --output-economy-update",
        "",
        "In CI, after the steps that install or build your tool (GitHub Actions):",
        *(f"  {line}" for line in steps),
        *(f"Note: {note}" for note in notes),
    ]
    differences = [{"surface": name, **asdict(it)} for name, each in comparisons.items() for it in each.differences]
    data = {"file": files[0], "baseline": files[1], "surfaces": recorded, "differences": differences}
    emit(as_json, data | {"install": install, "ci": steps, "notes": notes}, "\n".join(lines))


def _figures(entry: Entry) -> str:
    keeps = entry.get("keeps", [])
    tools = sum(keep.endswith("()") for keep in keeps)
    size = {"tool": tools} if tools else {"line": entry.get("lines", 0)}
    others = size | {"ref": entry.get("refs", 0), "keep": len(keeps)}
    return ", ".join(
        [count(entry["bytes"], "byte"), *(count(number, noun) for noun, number in others.items() if number)]
    )


def _difference_lines(comparisons: dict[str, Comparison]) -> Iterator[str]:
    for name, comparison in comparisons.items():
        if comparison.options:
            yield f"These parts of {name} vary between runs, so the file now scrubs them:"
        for each in comparison.differences:
            if each.scrub:
                yield f"  {scaffold.toml(each.scrub)}  for {clip(each.first, 40)}, then {clip(each.second, 40)}"
            else:
                outcome = ", though its size does not" if comparison.steady else ", and no scrub was found"
                yield from (f"{name} varies between runs{outcome}:", f"  - {each.first}", f"  + {each.second}")


def _relative(path: Path, start: Path | None = None) -> str:
    return Path(os.path.relpath(path, start or Path.cwd().resolve())).as_posix()
