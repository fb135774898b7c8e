"""`--fix`: take redundant expression out of the eager files."""

import difflib
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .. import markdown
from ..files import write_atomically
from .audit import MIN_PASSAGE_BYTES
from .host_settings import host_in
from .loading import Context, load
from .rewrite import FileDraft, Paragraph
from .scope import Scope, context_of, start_of
from .tree import Tree, is_within

_INDEX = "INDEX.md"
# People read these without the rules file that imports them.
_FOR_PEOPLE = ("README", "CONTRIBUTING")

#: A host, and the folder whose sessions get a file.
Audience = tuple[str, str]


@dataclass(frozen=True)
class Edit:
    """`before` and `after` are the file's bytes, counted with LF line ends."""

    path: str
    before: int
    after: int
    diff: str


@dataclass(frozen=True)
class Fix:
    """`refused` are the files that would have changed, but that git could not bring back."""

    files: list[Edit]
    refused: list[str]
    saved_bytes: int
    dry_run: bool


def fix(tree: Tree, scopes: Sequence[Scope], hosts: Sequence[str], *, brackets: bool, dry_run: bool) -> Fix:
    """Rewrite the eager files of `hosts`. `scopes` has every host, since each has a say in what is a mere copy."""
    contexts = [context_of(tree, scope, with_lazy=True) for scope in scopes]
    eager = [loaded.real for context in contexts for loaded in context.eager if loaded.extent == "file"]
    targets = _targets(tree, [context for context in contexts if context.host in hosts], brackets)
    # The bytes as they are, so that a BOM and the line ends survive.
    originals = {
        real: (tree.top / real).read_bytes().decode() for real in (*eager, *targets) if markdown.is_markdown(real)
    }
    drafts = {real: FileDraft(text) for real, text in originals.items()}
    uncommitted = tree.uncommitted(targets)

    _remove_copies(drafts, targets, *_readers(tree, contexts, start_of(tree, scopes[0].cwd)))
    edits, refused = [], []
    for real in sorted(targets):
        draft = drafts[real]
        draft.unpad_tables()
        if brackets and (draft.has_sections or posixpath.basename(real).upper() == _INDEX.upper()):
            draft.bracket_tables()
        draft.squeeze_blank_lines()
        if draft.text == originals[real]:
            continue
        if real in uncommitted:
            refused.append(tree.label(real))
            continue
        edits.append(_edit(tree.label(real), originals[real], draft.text))
        if not dry_run:
            write_atomically(tree.top / real, draft.text.encode())
    return Fix(edits, refused, sum(edit.before - edit.after for edit in edits), dry_run)


def _targets(tree: Tree, contexts: Sequence[Context], brackets: bool) -> set[str]:
    eager = (loaded for context in contexts for loaded in context.eager)
    targets = {loaded.real for loaded in eager if loaded.extent != "summary"}
    index = tree.resolve(_INDEX, tree.root)
    if brackets and index and tree.is_file(index) and tree.text(index):
        targets.add(index)
    # A submodule's files belong to another repository.
    return {real for real in targets if markdown.is_markdown(real) and not tree.submodule_of(real)}


def _readers(
    tree: Tree, contexts: Sequence[Context], start: str
) -> tuple[dict[str, set[Audience]], dict[str, set[Audience]]]:
    """Return, for each file, who may load it at all, and who always loads it whole."""
    # From the top, the sessions that start in other folders are seen as well.
    elsewhere = []
    if start:
        elsewhere = [load(tree, host_in(tree, each.host, ""), "", with_lazy=True) for each in contexts]
    sometimes: dict[str, set[Audience]] = defaultdict(set)
    always: dict[str, set[Audience]] = defaultdict(set)
    for context in (*contexts, *elsewhere):
        for loaded in (*context.eager, *context.lazy):
            sometimes[loaded.real].add((context.host, loaded.folder))
        for loaded in context.eager:
            if loaded.extent == "file":
                always[loaded.real].add((context.host, loaded.folder))
    return sometimes, always


def _remove_copies(
    drafts: dict[str, FileDraft],
    targets: set[str],
    sometimes: dict[str, set[Audience]],
    always: dict[str, set[Audience]],
) -> None:
    for places in _repeated(drafts):
        remaining = dict(enumerate(places))
        # Later copies go first, and each needs an original that still stands, so the last one always stays.
        for number, (real, copy) in reversed(list(enumerate(places))):
            if real not in targets or not copy.removable or posixpath.basename(real).upper().startswith(_FOR_PEOPLE):
                continue
            is_redundant = any(
                _covers(always[home], sometimes[real]) and (not copy.alone or copy.heading == original.heading)
                for other, (home, original) in remaining.items()
                if other != number
            )
            if is_redundant and drafts[real].remove(copy):
                del remaining[number]


def _repeated(drafts: dict[str, FileDraft]) -> Iterator[list[tuple[str, Paragraph]]]:
    places = defaultdict(list)
    for real, draft in drafts.items():
        for paragraph in draft.paragraphs():
            if len(paragraph.text.encode()) >= MIN_PASSAGE_BYTES:
                places[paragraph.text].append((real, paragraph))
    return (each for each in places.values() if len(each) > 1)


def _covers(holders: set[Audience], readers: set[Audience]) -> bool:
    """Whether each reader of a copy is sure to have the original too."""
    return bool(readers) and all(
        any(host == holder and is_within(folder, home) for holder, home in holders) for host, folder in readers
    )


def _edit(label: str, before: str, after: str) -> Edit:
    before, after = (markdown.with_lf(text.removeprefix("\ufeff")) for text in (before, after))
    old, new = (text.removesuffix("\n").split("\n") for text in (before, after))
    diff = difflib.unified_diff(old, new, f"a/{label}", f"b/{label}", n=1, lineterm="")
    return Edit(label, len(before.encode()), len(after.encode()), "\n".join(diff))
