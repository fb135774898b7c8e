"""The checks on context files, and the kinds `[[context]]` and `[[handoff]]` that ask for them."""

import os
import posixpath
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..capture.command import run
from ..capture.excerpt import tail
from ..capture.process import DEFAULT_TIMEOUT, words_of
from ..declared.sources import Declaration, declared_caps, picked
from ..errors import CheckFailed
from ..errors import __tracebackhide__ as __tracebackhide__
from ..files import StrPath
from ..metrics.caps import Caps
from ..metrics.definition import Selectors, define
from ..metrics.measurement import Measurement
from ..metrics.parts import LAZY_SUFFIX, lazy_part
from ..metrics.sample import Part, Sample
from ..recorder import Recorder
from ..secrets import with_env_placeholders
from ..settings import strings
from ..wording import escape_controls, first
from .handoff import Handoff, inspect_handoff
from .scope import SCOPE_KEYS, Scope, Strings, context_of, scope_of
from .tree import Tree

_COMMAND_LABEL = "(session-start command)"


def check_context(
    recorder: Recorder,
    host: str,
    scope_options: Mapping[str, Any],
    *,
    name: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    keep: Mapping[str, str] | Strings | None = None,
    scrub: Selectors | None = None,
    caps: Caps | None = None,
) -> Measurement:
    """Do what `output_economy.context` says. `scope_options` has those of its arguments that are in `SCOPE_KEYS`."""
    usual_name = f"context.{host}"
    if name is None:
        name = usual_name
    with recorder.refusing(name):
        options = dict(scope_options)
        options["cwd"] = os.fspath(options.get("cwd", "."))
        options["command"] = words_of(options["command"]) if options.get("command") else ()
        scope = scope_of(host, **options)
        sample = _sample(recorder, scope, timeout)
    stored = scope.stored()
    if name != usual_name:
        stored["host"] = host
    if scope.command:
        stored["command"] = [_portable(recorder, word) for word in scope.command]
    return recorder.check(name, sample, define(keep=_selectors(keep), scrub=scrub), caps, stored)


def check_handoff(
    recorder: Recorder,
    path: StrPath,
    *,
    max_lines: int = 100,
    sections: Strings = ("done", "open", "worktrees", "blockers"),
    template: StrPath | None = None,
) -> Handoff:
    """Do what `output_economy.handoff` says."""
    root = recorder.settings.root
    handoff = inspect_handoff(root, root / path, strings(sections), max_lines, root / template if template else None)
    if handoff.problems:
        raise CheckFailed(escape_controls(f"{handoff.path}: " + "\n".join(first(handoff.problems))))
    return handoff


def run_context(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """`[[context]]`. A session starts at the project's root, and so do this entry's paths."""
    options = picked(entry, "name", "timeout", "keep", "scrub")
    check_context(recorder, entry["host"], picked(entry, *SCOPE_KEYS), caps=declared_caps(entry), **options)


def run_handoff(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """`[[handoff]]`."""
    template = folder / entry["template"] if "template" in entry else None
    check_handoff(recorder, folder / entry["path"], template=template, **picked(entry, "max_lines", "sections"))


def _sample(recorder: Recorder, scope: Scope, timeout: float) -> Sample:
    tree = Tree(recorder.settings.root)
    context = context_of(tree, scope, with_lazy=True)
    if context.problems:
        raise CheckFailed("\n".join(first(context.problems)))
    parts = [Part(loaded.text, label=loaded.path) for loaded in context.eager]
    if scope.command:
        parts.append(Part(_start_output(recorder, scope, timeout), label=_COMMAND_LABEL))
    facts = {loaded.path + LAZY_SUFFIX: lazy_part(tree.text(loaded.real)) for loaded in context.lazy}
    folders = {loaded.path: posixpath.dirname(loaded.real) for loaded in context.eager if loaded.extent == "file"}
    for dead in context.dead:
        importer = dead.chain[-2]
        if importer in folders:
            path = tree.label(posixpath.normpath(posixpath.join(folders[importer], dead.path.rstrip(".,;:!?)"))))
            facts.setdefault(importer, {"dead_imports": []})["dead_imports"].append(path)
    return Sample(tuple(parts), kind="files", file_facts=facts)


def _start_output(recorder: Recorder, scope: Scope, timeout: float) -> str:
    done = run(scope.command, cwd=recorder.settings.root / scope.cwd, timeout=timeout)
    if done.returncode:
        said = tail("output", (done.stdout + done.stderr).encode())
        raise CheckFailed(f"the command exited {done.returncode}, and a crash is never a saving.{said}")
    return recorder.placeholders.hide(done.stdout)


def _portable(recorder: Recorder, word: str) -> str:
    """Return a word of a command without this machine's paths, for the baseline."""
    if word == sys.executable:
        return "python"
    return recorder.placeholders.hide(with_env_placeholders(word)).replace("\\", "/")


def _selectors(keep: Mapping[str, str] | Strings | None) -> Mapping[str, str] | None:
    """Name each sentence by itself, and find it however it is wrapped."""
    if keep is None or isinstance(keep, Mapping):
        return keep
    selectors = {}
    for sentence in strings(keep):
        words = str(sentence).split()
        selectors[" ".join(words)] = r"\s+".join(map(re.escape, words))
    return selectors
