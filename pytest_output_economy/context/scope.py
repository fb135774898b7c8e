"""A team's own hydration scope: what its sessions read at the start, beyond what the host loads unasked."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .. import markdown
from ..errors import InputError
from ..wording import count, suggestion
from . import brackets
from .globs import matcher
from .host_settings import host_in
from .loading import OUTSIDE, Context, Loaded, SkippedPath, load
from .tree import Tree, down_to

_WHY = "named in eager"
_WILDCARD = re.compile(r"[*?\[]")

#: The keys of a `[[context]]`, besides its host, that decide which files load.
SCOPE_KEYS = ("cwd", "eager", "forbidden", "command", "max_rows")

Strings = str | Iterable[str]


@dataclass(frozen=True)
class Scope:
    """Paths and globs start at the project's root. `cwd` is where the session starts."""

    host: str
    cwd: str = "."
    eager: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    max_rows: int | Mapping[str, int] | None = None

    def stored(self) -> dict[str, Any]:
        """Return what decides what is measured, for the baseline's definition."""
        cwd = "" if self.cwd == "." else self.cwd
        parts = {"cwd": cwd, "eager": sorted(self.eager), "forbidden": [*self.forbidden], "command": [*self.command]}
        return {key: value for key, value in parts.items() if value}

    def row_cap(self, section: str) -> int | None:
        return self.max_rows.get(section) if isinstance(self.max_rows, Mapping) else self.max_rows


def scope_of(
    host: str,
    cwd: str = ".",
    eager: Strings = (),
    forbidden: Strings = (),
    command: Iterable[str] = (),
    max_rows: int | Mapping[str, int] | None = None,
) -> Scope:
    """Return the scope that these arguments give, or raise InputError."""
    cwd = posixpath.normpath(cwd.replace("\\", "/"))
    scope = Scope(host, cwd, _globs(eager, "eager"), _globs(forbidden, "forbidden"), tuple(command), max_rows)
    sections = [item for item in scope.eager if "#" in item]
    if max_rows is not None and not sections:
        raise InputError('max_rows caps a section, and eager names none. Add one, as in "INDEX.md#ACTIVE_WORK".')
    for section in max_rows if isinstance(max_rows, Mapping) else ():
        if section not in sections:
            raise InputError(f"max_rows names {section!r}, which is not in eager. {suggestion(section, sections)}")
    return scope


def context_of(tree: Tree, scope: Scope, *, with_lazy: bool = False) -> Context:
    """Return what the host loads together with what the scope adds, all but the command's output."""
    start = start_of(tree, scope.cwd)
    host = host_in(tree, scope.host, start)
    context = load(tree, host, start, with_lazy=with_lazy)
    whole = {loaded.real for loaded in context.eager if loaded.extent == "file"}
    added = list(_instructions(tree, host.instructions, start, context))
    # Whole files go first, so that a section of one is not counted again.
    for item in sorted(scope.eager, key=lambda item: ("#" in item, item)):
        if "#" in item:
            added.append(_section(tree, item, scope, context))
        else:
            added += _files(tree, item, context)
    for loaded in added:
        if loaded.real not in whole:
            context.eager.append(loaded)
        if loaded.extent == "file":
            whole.add(loaded.real)
    context.lazy = [loaded for loaded in context.lazy if loaded.real not in whole]
    context.problems += _trespasses(tree, scope, context)
    return context


def start_of(tree: Tree, cwd: str) -> str:
    start = tree.resolve(cwd, tree.root)
    if start is None or not (tree.top / start).is_dir():
        raise InputError(f"cwd {cwd!r} is not a folder of the repository. Give its path from the project's root.")
    return start


def _globs(globs: Strings, argument: str) -> tuple[str, ...]:
    items = list(globs) if isinstance(globs, Iterable) and not isinstance(globs, str) else [globs]
    for item in items:
        if not isinstance(item, str) or not item.strip():
            raise InputError(f"{argument} takes non-empty strings, not {item!r}.")
        if re.search(r"\{[^{},]*,", item):
            raise InputError(f"{argument} {item!r}: braces are not expanded. Write one glob for each choice.")
    return tuple(dict.fromkeys(item.replace("\\", "/") for item in items))


def _files(tree: Tree, glob: str, context: Context) -> Iterator[Loaded]:
    paths = _matches(tree, glob)
    if not paths:
        raise InputError(f"eager {glob!r} matches no file that git would commit. Paths start at the project's root.")
    return _read(tree, paths, _WHY, context)


def _instructions(tree: Tree, globs: Iterable[str], start: str, context: Context) -> Iterator[Loaded]:
    """Yield the files that the host's settings name. It tries each glob in every folder down to `start`."""
    for glob in globs:
        if "://" in glob or tree.resolve(glob, start) is None:
            context.unmeasured.append(SkippedPath((glob,), OUTSIDE))
        elif "{" in glob:
            context.unmeasured.append(SkippedPath((glob,), "braces are not expanded"))
        else:
            for folder in down_to(start):
                paths = _matches(tree, posixpath.join(tree.label(folder), glob))
                yield from _read(tree, paths, "named in the host's instructions", context)


def _read(tree: Tree, paths: Iterable[str], why: str, context: Context) -> Iterator[Loaded]:
    for path in paths:
        real = tree.resolve(path, tree.root)
        context.require_checkout(tree, real)
        if real is None:
            context.unmeasured.append(SkippedPath((path,), OUTSIDE))
        elif tree.is_file(real):
            yield Loaded((path,), real, tree.text(real), why, tree.root)


def _matches(tree: Tree, glob: str) -> list[str]:
    """Return the paths, from the project's root, that a file's name, a folder's name or a glob stands for."""
    glob = posixpath.normpath(glob)
    real = tree.resolve(glob, tree.root)
    if real is None or tree.is_file(real) or tree.submodule_of(real) in tree.absent_submodules:
        return [glob]
    wildcard = _WILDCARD.search(glob)
    folder = posixpath.dirname(glob[: wildcard.start()]) if wildcard else glob
    fits = matcher([f"/{glob.removeprefix(folder).lstrip('/') or '**'}"])
    base = tree.resolve(folder, tree.root) or ""
    below = (path[len(base) :].lstrip("/") for path in tree.walk(base))
    return [posixpath.normpath(posixpath.join(folder, path)) for path in below if fits(path)]


def _section(tree: Tree, item: str, scope: Scope, context: Context) -> Loaded:
    path, _, name = item.rpartition("#")
    real = tree.resolve(path, tree.root)
    if real is None or not tree.is_file(real):
        raise InputError(f"eager {item!r}: git would commit no file {path}. Paths start at the project's root.")
    text = brackets.section(tree.text(real), name)
    if text is None:
        known = [each for each, _ in brackets.spans(markdown.lines_of(tree.text(real)))]
        advice = suggestion(name, known) if known else "Put each tag on a line of its own."
        raise InputError(f"{path} has no block from [{name}] to [/{name}]. {advice}")
    cap, rows = scope.row_cap(item), brackets.count_rows(text)
    if cap is not None and rows > cap:
        context.problems.append(
            f"{item} has {count(rows, 'row')}, over the cap of {cap:,} (max_rows). Move finished rows out."
        )
    return Loaded((item,), real, text, _WHY, tree.root, extent="piece")


def _trespasses(tree: Tree, scope: Scope, context: Context) -> Iterator[str]:
    """An import counts even where this clone lacks its file, so that every clone gives one verdict."""
    chains = [*(loaded.chain for loaded in context.eager), *context.asked]
    for loaded in context.eager:
        if tree.label(loaded.real) != loaded.path.partition("#")[0]:
            chains.append((*loaded.chain, tree.label(loaded.real)))
    # A file that is eager whole brings its forbidden section with it.
    is_forbidden = matcher([each for glob in scope.forbidden for each in sorted({glob, glob.partition("#")[0]})])
    found: dict[str, tuple[str, ...]] = {}
    for chain in chains:
        if is_forbidden(chain[-1]):
            found.setdefault(chain[-1], chain)
    for path, chain in found.items():
        if len(chain) > 1:
            yield f"{path} is forbidden, but is eager: {' -> '.join(chain)}. Remove a link of that chain."
        else:
            why = next(loaded.why for loaded in context.eager if loaded.chain == chain)
            yield f"{path} is forbidden, but is eager ({why}). Move it, or make it lazy."
