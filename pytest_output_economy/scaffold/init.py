"""What `init` does: try a command or a server, write the file that gates it, and record the first baseline."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..capture.process import DEFAULT_TIMEOUT
from ..declared.reading import SUFFIX
from ..errors import CheckFailed, InputError
from ..files import write_atomically
from ..gate.baseline import Entries, read_baseline
from ..git import Repository
from ..metrics.path_placeholders import PathPlaceholders
from ..settings import Settings, load
from . import toml_file
from .ci_step import github_steps, pytest_command, requirement
from .drafting import TwoRuns, draft_command, draft_server
from .init_report import Adoption, difference_lines


def initialise(argv: Sequence[str], *, name: str | None, mcp: bool, error: bool, timeout: float | None) -> Adoption:
    """Gate the command `argv`, in the project that holds the working directory. The rest are the options of `init`."""
    is_url = len(argv) == 1 and argv[0].startswith(("http://", "https://"))
    _check_arguments(argv, name, mcp=mcp or is_url, error=error)
    here = Path.cwd().resolve()
    settings = load(here)
    folder = toml_file.folder_for(settings.root, here)
    placeholders, seconds = PathPlaceholders(settings.root, home=Path.home()), timeout or DEFAULT_TIMEOUT
    words = [toml_file.portable(word, settings.root, folder) for word in argv]
    if is_url and re.match(r"\w+://[^/:@]*:(?!\{env:)[^/]*@", words[0]):
        raise InputError("The URL's password would be committed. Export it as MCP_PASSWORD, and run init again.")
    if mcp or is_url:
        draft = draft_server(argv[0] if is_url else argv, name, placeholders, timeout=seconds)
    else:
        name = name or toml_file.name_for(argv, settings.root.name)
        _new_file(settings, folder, name, [name])  # Before the command runs, since it may have effects.
        draft = draft_command(argv, name, placeholders, error=error, timeout=seconds)
    comparisons = {f"{draft.name}.{key}" if key else draft.name: each for key, each in draft.comparisons.items()}
    file = _new_file(settings, folder, draft.name, list(comparisons))

    entry: dict[str, Any] = {"name": draft.name}
    entry |= {"url": words[0]} if is_url else {"command" if mcp else "run": words}
    if folder != here and not is_url:
        entry["cwd"] = _relative(here, folder)
    if timeout:
        entry["timeout"] = timeout
    write_atomically(file, toml_file.document(draft.kind, entry | draft.options, draft.ideas).encode())

    recorded = _record(settings, file, comparisons)
    baseline = settings.root / settings.baseline
    repository = Repository.holding(settings.root)
    install = requirement("[mcp]" if draft.kind == "mcp" else "")
    steps = github_steps(install, repository.prefix if repository else "")
    notes = _notes(words, install, repository, [file, baseline])
    return Adoption(_relative(file), _relative(baseline), recorded, comparisons, install, steps, notes)


def _check_arguments(argv: Sequence[str], name: str | None, *, mcp: bool, error: bool) -> None:
    if name is not None and not (name and name.isprintable()):
        raise InputError("--name takes a non-empty printable name.")
    if mcp and error:
        raise InputError("--error applies to a command, not to an MCP server.")
    if any("\ud800" <= character <= "\udfff" for word in argv for character in word):
        raise InputError("The command is not UTF-8, so a TOML file cannot hold it.")


def _new_file(settings: Settings, folder: Path, name: str, surfaces: Sequence[str]) -> Path:
    file = folder / f"{toml_file.slug(name) or 'surface'}{SUFFIX}"
    if os.path.lexists(file):
        raise InputError(f"{_relative(file)} exists, and init overwrites nothing. Edit it, or choose another --name.")
    committed = read_baseline(settings.root, settings.baseline) or {}
    if taken := [surface for surface in surfaces if surface in committed]:
        raise InputError(f"{settings.baseline} already has the surface {taken[0]}. Choose another --name.")
    return file


def _record(settings: Settings, file: Path, comparisons: dict[str, TwoRuns]) -> Entries:
    """Write the baseline with pytest itself, which proves that the file works where CI will run it."""
    unfinished = f"Wrote {_relative(file)}, but no baseline"
    retry = f"then run: {pytest_command()} --output-economy-update"
    if not all(each.steady for each in comparisons.values()):
        fix = "Make the output steady, or add scrub = ['REGEX'] for that part to the file;"
        raise CheckFailed("\n".join([f"{unfinished}.", *difference_lines(comparisons), f"{fix} {retry}"]))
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


def _notes(words: Sequence[str], install: str, repository: Repository | None, written: Sequence[Path]) -> list[str]:
    """Return what would stop the gate from working in CI as it does here."""
    notes = []
    for word in words:
        if Path(word).is_absolute() and Path(word).exists():
            notes.append(f"{word} is outside the project. CI needs it there too, or change the path in the file.")
    if "file://" in install:
        notes.append("The install step names a path on this machine. For CI, use a git URL or a copy in the project.")
    if repository is None:
        notes.append("This is not a git repository. The gate needs one to hold a change to its merge-base.")
    elif ignored := repository.lines("check-ignore", "--", *map(str, written)):
        notes.append(f"git ignores {_relative(Path(ignored[0]))}, so CI would not see it. Correct .gitignore.")
    return notes


def _relative(path: Path, start: Path | None = None) -> str:
    return Path(os.path.relpath(path, start or Path.cwd().resolve())).as_posix()
