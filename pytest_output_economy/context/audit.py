"""The audit: each host's context with its cost, the passages that it pays for twice, and its dead imports."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .. import markdown
from ..declared.reading import SUFFIX, parse_declarations
from ..declared.sources import picked
from ..hosts.table import HOSTS
from ..metrics.tokens import Tokenizer
from ..settings import FILES, find_root
from .loading import Context, Loaded, SkippedPath
from .scope import SCOPE_KEYS, Scope, context_of, scope_of, start_of
from .servers import unmeasured_servers
from .tree import Tree, is_within

#: A shorter passage, such as "For example", is repeated because it belongs in both places.
MIN_PASSAGE_BYTES = 32


@dataclass(frozen=True)
class FileCost:
    """`session_bytes` and `session_tokens` count it once for each turn. Tokens are None with no tokenizer."""

    path: str
    bytes: int
    tokens: int | None
    session_bytes: int
    session_tokens: int | None
    why: str
    chain: tuple[str, ...]


@dataclass(frozen=True)
class LazyFile:
    path: str
    bytes: int
    why: str


@dataclass(frozen=True)
class Unmeasured:
    path: str
    why: str


@dataclass(frozen=True)
class HostAudit:
    bytes: int
    tokens: int | None
    session_bytes: int
    session_tokens: int | None
    lazy_bytes: int
    eager: list[FileCost]
    lazy: list[LazyFile]
    not_measured: list[Unmeasured]
    problems: list[str]


@dataclass(frozen=True)
class Repeat:
    """A paragraph or list item that these hosts load from each of `paths`. `bytes` is what the copies cost."""

    text: str
    bytes: int
    paths: tuple[str, ...]
    hosts: list[str]


@dataclass(frozen=True)
class DeadImport:
    path: str
    target: str
    why: str


@dataclass(frozen=True)
class ContextAudit:
    hosts: dict[str, HostAudit]
    repeats: list[Repeat]
    dead_imports: list[DeadImport]
    turns: int
    tokenizer: str | None


def audit(tree: Tree, scopes: Sequence[Scope], turns: int, tokenizer: Tokenizer | None) -> ContextAudit:
    """Audit the repository `tree` for one host in each of `scopes`, over a session of `turns`.

    Without a `tokenizer`, only bytes are counted.
    """
    contexts = []
    hosts = {}
    dead_imports = []
    for scope in scopes:
        context = context_of(tree, scope, with_lazy=True)
        context.unmeasured += unmeasured_servers(tree, HOSTS[scope.host], start_of(tree, scope.cwd))
        if scope.command:
            context.unmeasured.append(SkippedPath((" ".join(scope.command),), "a command, which only the test runs"))
        contexts.append(context)
        hosts[context.host] = _host_audit(context, turns, tokenizer)
        for dead in context.dead:
            dead_imports.append(DeadImport(dead.chain[-2], dead.path, dead.why))
    return ContextAudit(
        hosts=hosts,
        repeats=_repeats(contexts),
        dead_imports=list(dict.fromkeys(dead_imports)),
        turns=turns,
        tokenizer=tokenizer.name if tokenizer else None,
    )


def scopes_for(tree: Tree, hosts: Sequence[str], cwd: str) -> list[Scope]:
    """Return a scope for each of `hosts`: its first `[[context]]` entry for the folder `cwd`, or else the default."""
    declared: dict[str, Scope] = {}
    for scope in _declared(tree):
        if scope.cwd == cwd:
            declared.setdefault(scope.host, scope)
    return [declared.get(host, Scope(host, cwd)) for host in hosts]


def _declared(tree: Tree) -> Iterator[Scope]:
    for path in tree.ending_in(SUFFIX):
        if not is_within(path, tree.root) or tree.resolve(path) != path or not tree.is_file(path):
            continue
        if "context" in tree.text(path) and _is_in_project(tree, posixpath.dirname(path)):
            for entry in parse_declarations(tree.text(path), tree.label(path), only="context")["context"]:
                yield scope_of(entry["host"], **picked(entry, *SCOPE_KEYS))


def _is_in_project(tree: Tree, folder: str) -> bool:
    """An example or a package with settings of its own is another project."""
    root = find_root(tree.top / folder)
    return root == tree.top / tree.root or not any((root / name).is_file() for name in FILES)


def _host_audit(context: Context, turns: int, tokenizer: Tokenizer | None) -> HostAudit:
    eager = sorted((_cost(loaded, turns, tokenizer) for loaded in context.eager), key=lambda cost: -cost.bytes)
    lazy = [LazyFile(loaded.path, loaded.bytes, loaded.why) for loaded in context.lazy]
    size = sum(cost.bytes for cost in eager)
    tokens = session_tokens = None
    if tokenizer:
        tokens = sum(cost.tokens or 0 for cost in eager)
        session_tokens = tokens * turns
    return HostAudit(
        bytes=size,
        tokens=tokens,
        session_bytes=size * turns,
        session_tokens=session_tokens,
        lazy_bytes=sum(each.bytes for each in lazy),
        eager=eager,
        lazy=sorted(lazy, key=lambda each: -each.bytes),
        not_measured=list(dict.fromkeys(Unmeasured(each.path, each.why) for each in context.unmeasured)),
        problems=context.problems,
    )


def _cost(loaded: Loaded, turns: int, tokenizer: Tokenizer | None) -> FileCost:
    tokens = session_tokens = None
    if tokenizer:
        tokens = tokenizer.count(loaded.text)
        session_tokens = tokens * turns
    return FileCost(loaded.path, loaded.bytes, tokens, loaded.bytes * turns, session_tokens, loaded.why, loaded.chain)


def _repeats(contexts: Sequence[Context]) -> list[Repeat]:
    hosts: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for context in contexts:
        paths_by_passage: dict[str, list[str]] = defaultdict(list)
        for loaded in context.eager:
            for passage in _passages(loaded):
                paths_by_passage[passage].append(loaded.path)
        for passage, paths in paths_by_passage.items():
            if len(paths) > 1:
                hosts[passage, tuple(sorted(paths))].append(context.host)
    found = []
    for (passage, files), names in hosts.items():
        copies = len(files) - 1
        found.append(Repeat(passage, len(passage.encode()) * copies, files, names))
    return sorted(found, key=lambda repeat: -repeat.bytes)


def _passages(loaded: Loaded) -> Iterator[str]:
    if loaded.extent == "summary" or not markdown.is_markdown(loaded.real):
        return
    for block in markdown.blocks(loaded.text):
        if block.kind == "paragraph":
            text = markdown.unwrapped(block.text)
            if len(text.encode()) >= MIN_PASSAGE_BYTES:
                yield text
