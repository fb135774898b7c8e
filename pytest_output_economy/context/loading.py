"""Work out what one host loads from the repository."""

import posixpath
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from .. import markdown
from ..errors import InputError
from ..hosts.table import Catalogue, Host, Rules
from . import triggers
from .globs import matcher
from .tree import Tree, down_to, is_within

OUTSIDE = "outside the repository"
IGNORED = "git ignores it"
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|mp[34]|mov|woff2?|ttf|sqlite|db)$", re.IGNORECASE)
# A mention such as @alice, @types/node or @pytest.fixture is no dead import.
_MEANT_AS_PATH = re.compile(r"^\.\.?/|\.(?:mdc?|mdx|txt|rst|json|ya?ml|toml)$|/[^/@]*\.[a-z]{1,4}$", re.IGNORECASE)
_PUNCTUATION = ".,;:!?)"


@dataclass(frozen=True)
class Loaded:
    """Text that the agent gets. `chain` runs from the file that the host reads by name to this one, as labels."""

    chain: tuple[str, ...]
    #: The file that holds the text, past any symlinks. A command's output has none.
    real: str
    text: str
    why: str
    #: The folder whose sessions get it.
    folder: str
    #: A `file` is whole and may import others. The `body` of a skill imports nothing, and its `summary` is what the
    #: agent is shown first. A `piece` is a section, or a file that the host cuts short.
    extent: Literal["file", "body", "summary", "piece"] = "file"

    @property
    def path(self) -> str:
        return self.chain[-1]

    @property
    def bytes(self) -> int:
        return len(self.text.encode())


@dataclass(frozen=True)
class SkippedPath:
    """A path that was not read, with the chain that leads to it."""

    chain: tuple[str, ...]
    why: str

    @property
    def path(self) -> str:
        return self.chain[-1]


@dataclass
class Context:
    """What one host loads. `problems` are sentences, and each fails the test."""

    host: str
    eager: list[Loaded] = field(default_factory=list)
    lazy: list[Loaded] = field(default_factory=list)
    unmeasured: list[SkippedPath] = field(default_factory=list)
    dead: list[SkippedPath] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    #: The chain of every eager import, whether or not this clone has its file.
    asked: list[tuple[str, ...]] = field(default_factory=list)

    def require_checkout(self, tree: Tree, real: str | None) -> None:
        """Add a problem if the eager path `real` is in a submodule that this clone lacks: it could hide any growth."""
        submodule = tree.submodule_of(real or "")
        if submodule in tree.absent_submodules:
            problem = (
                f"the submodule {tree.label(submodule)} holds eager context, and is not checked out. "
                "Run: git submodule update --init --recursive"
            )
            if problem not in self.problems:
                self.problems.append(problem)


def load(tree: Tree, host: Host, start: str, *, with_lazy: bool) -> Context:
    """Return what `host` loads from the repository `tree`, in a session that starts in the folder `start`.

    `with_lazy` adds the files that it loads only on demand, which the gate does not need.
    """
    loader = _Loader(tree, host, start)
    loader.load_eager()
    if with_lazy:
        loader.load_lazy()
    return loader.context


class _Loader:
    def __init__(self, tree: Tree, host: Host, start: str) -> None:
        self.context = Context(host.name)
        self._tree = tree
        self._host = host
        self._start = start
        self._is_excluded = matcher(host.excludes)
        self._seen: set[str] = set()
        self._listed: set[str] = set()
        self._later: list[Loaded] = []
        self._eager = True
        self._names = host.files
        if not self._has_own_files():
            self._names += host.fallback

    def load_eager(self) -> None:
        folders = down_to(self._start)
        files: list[Loaded] = []
        for folder in folders:
            files += self._named_files(folder)
        files = self._within_cap(files)
        for folder in folders:
            for loaded, trigger in self._triggered(folder):
                if trigger.eager:
                    files.append(loaded)
                else:
                    self._later.append(loaded)
                if trigger.rejection:
                    self.context.problems.append(trigger.rejection)
                if trigger.summary:
                    files.append(replace(loaded, text=trigger.summary, why=trigger.summary_why, extent="summary"))
        self.context.eager = self._with_imports(files)
        if self._host.has_start_hook:
            self._skip(self._host.settings_files[:1], "the output of its SessionStart hook")

    def load_lazy(self) -> None:
        self._eager = False
        files = self._later
        for folder in self._nested_folders():
            why = f"for work in {self._tree.label(folder)}/"
            files += [replace(loaded, why=why) for loaded in self._named_files(folder)]
            files += [replace(loaded, why=why) for loaded, _ in self._triggered(folder)]
        self.context.lazy = self._with_imports(files)

    def _has_own_files(self) -> bool:
        """Whether a file of the host's own name exists, or links out of the repository. If not, it falls back."""
        for folder in down_to(self._start):
            for name in self._host.files:
                real = self._tree.resolve(name, folder)
                if real is None or self._tree.is_file(real):
                    return True
        return False

    def _nested_folders(self) -> list[str]:
        """Return the folders below the start that have context of their own. Those in submodules are left out."""
        places = [*self._names, *(source.folder for source in self._sources())]
        holders: set[str] = set()
        for place in places:
            holders |= self._tree.folders_holding(place.partition("/")[0])
        nested = []
        for folder in sorted(holders - {self._start}):
            if is_within(folder, self._start) and not self._tree.submodule_of(folder):
                nested.append(folder)
        return nested

    def _sources(self) -> tuple[Rules | Catalogue, ...]:
        return (*self._host.rules, *self._host.catalogues)

    def _named_files(self, folder: str) -> Iterator[Loaded]:
        for name in self._names:
            why = "read at launch"
            if name in self._host.fallback:
                why = f"no {self._host.files[0]}, so read in its place"
            loaded = self._open(posixpath.join(folder, name), folder, why)
            if loaded and loaded.text.strip():
                yield loaded
                if self._host.first_only:
                    return

    def _triggered(self, folder: str) -> Iterator[tuple[Loaded, triggers.Trigger]]:
        for source in self._sources():
            for path in self._paths_in(posixpath.join(folder, source.folder), source.suffix):
                loaded = self._open(path, folder, "")
                if loaded is None or loaded.real in self._listed:
                    continue
                self._listed.add(loaded.real)
                front = markdown.front_matter(loaded.text)
                if isinstance(source, Rules):
                    trigger = triggers.of_rule(source, front)
                else:
                    trigger = triggers.of_entry(source, front, self._host, loaded.path)
                    loaded = replace(loaded, extent="body")
                yield replace(loaded, text=front.body, why=trigger.why), trigger

    def _paths_in(self, folder: str, suffix: str) -> Iterator[str]:
        tree = self._tree
        if tree.resolve(folder) is None:
            self._skip((tree.label(folder),), OUTSIDE)
        self._require_checkout(tree.resolve(folder))
        for path in tree.walk(folder):
            self._require_checkout(tree.resolve(path))
            if path.endswith(suffix):
                yield path
            elif tree.resolve(path) is None:
                self._skip((tree.label(path),), OUTSIDE)
        if self._eager:
            for path in tree.ignored_in(folder):
                if not path.endswith(".DS_Store") and path not in tree.absent_submodules:
                    self._skip((tree.label(path),), IGNORED)

    def _open(self, path: str, folder: str, why: str, importers: tuple[str, ...] = ()) -> Loaded | None:
        """Read a file, or note why it is there and cannot be measured."""
        tree = self._tree
        real = tree.resolve(path)
        self._require_checkout(real)
        if real is not None and not tree.is_file(real):
            if self._eager and not tree.is_folder(real) and tree.is_on_disk(real):
                self._skip((*importers, tree.label(path)), IGNORED)
            return None
        chain = (*importers, tree.label(path))
        if real is None or _MEDIA.search(real):
            self._skip(chain, OUTSIDE if real is None else "not text")
            return None
        if self._is_excluded(path):
            return None
        try:
            return Loaded(chain, real, tree.text(real), why, folder)
        except InputError as error:
            if self._eager:
                raise
            self._skip(chain, str(error).removeprefix(f"{tree.label(real)}: "))
            return None

    def _with_imports(self, files: list[Loaded]) -> list[Loaded]:
        """Go breadth first, so that each file is reached by its shortest chain, and only once."""
        found = []
        queue = deque(files)
        while queue:
            loaded = queue.popleft()
            if loaded.extent == "summary":
                found.append(loaded)
            elif loaded.real not in self._seen:
                self._seen.add(loaded.real)
                if self._host.strips_comments:
                    loaded = replace(loaded, text=markdown.without_comments(loaded.text))
                found.append(loaded)
                if self._host.import_hops and loaded.extent == "file":
                    for target in markdown.imports(loaded.text):
                        imported = self._import(loaded, target)
                        if imported:
                            queue.append(imported)
        return found

    def _import(self, importer: Loaded, target: str) -> Loaded | None:
        tree = self._tree
        home = posixpath.dirname(importer.real)
        real = tree.resolve(target, home)
        if real is None:
            self._skip((*importer.chain, target), OUTSIDE)
            return None
        if len(importer.chain) > self._host.import_hops:
            if tree.is_file(real) and real not in self._seen:
                self._note_dead(importer, target, f"past the limit of {self._host.import_hops} hops")
            return None
        path = posixpath.normpath(posixpath.join(home, target))
        if tree.resolve(path) != real:
            path = real
        if self._eager:
            self.context.asked.append((*importer.chain, tree.label(path)))
        if tree.is_on_disk(real) or tree.submodule_of(real) in tree.absent_submodules:
            return self._open(path, importer.folder, f"imported by {importer.path}", importer.chain)
        bare = target.rstrip(_PUNCTUATION)
        if bare != target and tree.is_file(tree.resolve(bare, home) or ""):
            self._note_dead(importer, target, f"the host reads {target[len(bare) :]!r} as part of the path")
        elif _MEANT_AS_PATH.search(bare):
            self._note_dead(importer, target, "no such file")
        return None

    def _within_cap(self, files: list[Loaded]) -> list[Loaded]:
        """Return the files. Those that pass the host's cap on bytes are marked as cut short, and are a problem."""
        cap = self._host.max_bytes
        total = 0
        for index, loaded in enumerate(files):
            total += loaded.bytes
            if cap is not None and total > cap:
                self.context.problems.append(
                    f"{sum(each.bytes for each in files):,} bytes of instructions is over {self._host.name}'s own cap "
                    f"of {cap:,}, so it cuts {loaded.path} short. No waiver lifts a cap."
                )
                return files[:index] + [replace(each, extent="piece") for each in files[index:]]
        return files

    def _require_checkout(self, real: str | None) -> None:
        if self._eager:
            self.context.require_checkout(self._tree, real)

    def _skip(self, chain: tuple[str, ...], why: str) -> None:
        self.context.unmeasured.append(SkippedPath(chain, why))

    def _note_dead(self, importer: Loaded, target: str, why: str) -> None:
        self.context.dead.append(SkippedPath((*importer.chain, target), why))
