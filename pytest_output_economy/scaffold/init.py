"""What `init` does: try a command or a server, write the file that gates it, and record the first baseline."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..advice.waste import top_hint
from ..declared.reading import SUFFIX
from ..declared.scratch import prepare
from ..declared.writing import portable
from ..errors import CheckFailed, InputError
from ..files import write_atomically
from ..gate.baseline import Entries, read_baseline
from ..gate.run import read_last_run
from ..gate.sample_store import sample_path, samples_folder
from ..git import Repository
from ..recorder import Recorder
from ..secrets import find_secrets, has_secret, mask
from ..secrets.looks import looks_generated
from ..settings import Settings, load
from ..settings.editor_schemas import schema_line
from . import toml_file
from .ci_step import github_steps, pytest_command, requirement
from .coverage import find_coverage
from .drafting import EntryDraft, draft_command, draft_server
from .init_report import Adoption, difference_lines


def initialise(
    argv: Sequence[str], *, name: str | None, mcp: bool, call_read_only: bool, error: bool, timeout: float | None
) -> Adoption:
    """Gate the command `argv`, in the project that holds the working directory. The rest are the options of `init`."""
    is_url = len(argv) == 1 and argv[0].startswith(("http://", "https://"))
    is_server = mcp or is_url
    _check_arguments(argv, name, is_server=is_server, call_read_only=call_read_only, error=error)
    here = Path.cwd().resolve()
    settings = load(here)
    folder = toml_file.folder_for(settings.root, here)
    words = [portable(word, settings.root, folder) for word in argv]
    _refuse_secrets(words, is_url=is_url)

    source: dict[str, Any] = {"url": words[0]} if is_url else {"command" if mcp else "run": words}
    if folder != here and not is_url:
        source["cwd"] = _relative(here, folder)
    if timeout:
        source["timeout"] = timeout
    recorder = Recorder(settings)
    prepared = prepare(recorder, source, folder)
    if is_server:
        draft = draft_server(prepared, name, folder, recorder.placeholders, call_read_only=call_read_only)
        tables = toml_file.server_tables({"name": draft.name, **source, **draft.options}, draft.calls, draft.tools)
    else:
        name = name or toml_file.name_for(words, settings.root.name)
        _new_file(settings, folder, name, [name])  # Before the command runs, since it may have effects.
        draft = draft_command(prepared, name, folder, recorder.placeholders, error=error)
        tables = toml_file.command_tables({"name": draft.name, **source, **draft.options})

    file = _new_file(settings, folder, draft.name, list(draft.trials))
    write_atomically(file, (schema_line(settings.root, folder) + tables).encode())
    return _adoption(settings, file, draft, words, _record(settings, file, draft))


def _check_arguments(
    argv: Sequence[str], name: str | None, *, is_server: bool, call_read_only: bool, error: bool
) -> None:
    if name is not None and (not name or not name.isprintable() or has_secret(name)):
        raise InputError("--name takes a non-empty printable name, with no secret in it.")
    if is_server and error:
        raise InputError("--error applies to a command, not to an MCP server.")
    if call_read_only and not is_server:
        raise InputError("--call-read-only applies to an MCP server. Add --mcp.")
    if any("\ud800" <= character <= "\udfff" for word in argv for character in word):
        raise InputError("The command is not UTF-8, so a TOML file cannot hold it.")


def _refuse_secrets(words: Sequence[str], *, is_url: bool) -> None:
    advice = "Export the secret as a variable, and write '{env:NAME}' in its place."
    line = " ".join(words)  # A flag marks the next word as a secret.
    if find_secrets(line, ()):
        raise InputError(f"This holds a secret, which would be committed: {mask(line)}\n{advice}")
    # A hosted server takes its key anywhere in the path or the query, under any name.
    if is_url and looks_generated(re.sub(r"^\w+://[^/?]*|\{env:\w+\}", "", line)):
        raise InputError(f"Part of the URL looks like a secret, which would be committed.\n{advice}")


def _new_file(settings: Settings, folder: Path, name: str, surfaces: Sequence[str]) -> Path:
    file = folder / f"{toml_file.slug(name) or 'surface'}{SUFFIX}"
    if os.path.lexists(file):
        raise InputError(f"{_relative(file)} exists, and init overwrites nothing. Edit it, or choose another --name.")
    committed = read_baseline(settings.root, settings.baseline) or {}
    for surface in surfaces:
        if surface in committed:
            raise InputError(f"{settings.baseline} already has the surface {surface}. Choose another --name.")
    return file


def _record(settings: Settings, file: Path, draft: EntryDraft) -> Entries:
    """Write the baseline with pytest itself, which proves that the file works where CI will run it, and return it."""
    unfinished = f"Wrote {_relative(file)}, but no baseline"
    retry = f"then run: {pytest_command()} --output-economy-update"
    unsteady = [trial for trial in draft.trials.values() if not trial.is_steady]
    if unsteady:
        fix = "Make the output steady, or add scrub = ['REGEX'] for that part to the file;"
        if all(trial.only_order_varies for trial in unsteady):
            fix = "Sort the tools, which keeps the prompt cache warm, or add tools = { ordered = false } to the file;"
        raise CheckFailed("\n".join([f"{unfinished}.", *difference_lines(draft.trials), f"{fix} {retry}"]))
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
    baseline = read_baseline(settings.root, settings.baseline) or {}
    if done.returncode or not baseline.keys() >= draft.trials.keys():
        raise CheckFailed(f"{unfinished}. pytest says:\n{(done.stdout + done.stderr).strip()}\nFix that, {retry}")
    return baseline


def _adoption(settings: Settings, file: Path, draft: EntryDraft, words: Sequence[str], baseline: Entries) -> Adoption:
    written = [file, settings.root / settings.baseline]
    if any((settings.root / sample_path(settings, name)).exists() for name in draft.trials):
        written.append(settings.root / samples_folder(settings))
    repository = Repository.holding(settings.root)
    install = requirement()
    return Adoption(
        file=_relative(file),
        baseline=_relative(written[1]),
        commit=[_relative(path) for path in written],
        surfaces={name: baseline[name] for name in draft.trials},
        trials=draft.trials,
        left_out=draft.left_out,
        coverage=[each for each in find_coverage(settings.root, baseline) if each.surface in draft.trials],
        warnings=_warnings(settings.root),
        fix=_top_fix(draft),
        install=install,
        ci=github_steps(install, repository.prefix if repository else ""),
        notes=_notes(words, install, repository, written),
    )


def _warnings(root: Path) -> list[str]:
    """Return what the run that wrote the baseline warned of. Later runs do not repeat it."""
    warnings = []
    with suppress(InputError):
        for record in read_last_run(root).records:
            warnings += [f"{record.name}: {warning}" for warning in record.extras.get("warnings", ())]
    return warnings


def _top_fix(draft: EntryDraft) -> str | None:
    """Return the best fix for the largest surface that has one."""
    for name, trial in sorted(draft.trials.items(), key=lambda item: -item[1].measurement.bytes):
        if hint := top_hint(trial.measurement):
            return f"{name}: {hint}"
    return None


def _notes(words: Sequence[str], install: str, repository: Repository | None, written: Sequence[Path]) -> list[str]:
    """Return what would stop the gate from working in CI as it does here."""
    notes = []
    for word in words:
        if Path(word).is_absolute() and os.path.lexists(word):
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
