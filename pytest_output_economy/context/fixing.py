"""`--fix`: take repeated paragraphs, table padding and spare blank lines out of the eager files."""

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
    """Rewrite the eager files of `hosts` in the repository `tree`.

    `scopes` has one for every host, since a paragraph is a mere copy only if it is one for each host that loads it.
    `brackets` also turns tables into `key=value` rows. With `dry_run`, nothing is written.
    """
    contexts = [context_of(tree, scope, with_lazy=True) for scope in scopes]
    targets = _targets(tree, [context for context in contexts if context.host in hosts], brackets)
    originals = _read_markdown(tree, contexts, targets)
    drafts = {real: FileDraft(text) for real, text in originals.items()}
    uncommitted = tree.uncommitted(targets)

    sometimes, always = _audiences(tree, contexts, start_of(tree, scopes[0].cwd))
    _remove_copies(drafts, targets, sometimes, always)
    edits = []
    refused = []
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
    """Return the paths of the files that may be rewritten."""
    targets = set()
    for context in contexts:
        for loaded in context.eager:
            if loaded.extent != "summary":
                targets.add(loaded.real)
    index = tree.resolve(_INDEX, tree.root)
    if brackets and index and tree.is_file(index) and tree.text(index):
        targets.add(index)
    # A submodule's files belong to another repository.
    return {real for real in targets if markdown.is_markdown(real) and not tree.submodule_of(real)}


def _read_markdown(tree: Tree, contexts: Sequence[Context], targets: set[str]) -> dict[str, str]:
    """Return the text of each Markdown file that is loaded whole or is a target, with its BOM and line ends."""
    paths = []
    for context in contexts:
        paths += [loaded.real for loaded in context.eager if loaded.extent == "file"]
    texts = {}
    for real in (*paths, *targets):
        if markdown.is_markdown(real):
            texts[real] = (tree.top / real).read_bytes().decode()
    return texts


def _audiences(
    tree: Tree, contexts: Sequence[Context], start: str
) -> tuple[dict[str, set[Audience]], dict[str, set[Audience]]]:
    """Return, for each file, who may load it at all, and who always loads it whole."""
    # Loading from the top as well finds the sessions that start in other folders.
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
    for occurrences in _repeated(drafts):
        # Later copies go first, and each needs an original that still stands, so the last one always stays.
        for number in reversed(range(len(occurrences))):
            real, copy = occurrences[number]
            if real not in targets or not copy.removable or posixpath.basename(real).upper().startswith(_FOR_PEOPLE):
                continue
            for other_file, original in occurrences[:number] + occurrences[number + 1 :]:
                # A heading that is left empty must have its text under the same heading elsewhere.
                keeps_its_heading = not copy.alone or copy.heading == original.heading
                if keeps_its_heading and _covers(always[other_file], sometimes[real]):
                    if drafts[real].remove(copy):
                        del occurrences[number]
                    break


def _repeated(drafts: dict[str, FileDraft]) -> Iterator[list[tuple[str, Paragraph]]]:
    """Yield, for each paragraph that occurs more than once, its occurrences with their files."""
    by_text = defaultdict(list)
    for real, draft in drafts.items():
        for paragraph in draft.paragraphs():
            if len(paragraph.text.encode()) >= MIN_PASSAGE_BYTES:
                by_text[paragraph.text].append((real, paragraph))
    for occurrences in by_text.values():
        if len(occurrences) > 1:
            yield occurrences


def _covers(holders: set[Audience], readers: set[Audience]) -> bool:
    """Whether each reader of a copy is sure to have the original too."""
    for host, folder in readers:
        if not any(host == holder and is_within(folder, home) for holder, home in holders):
            return False
    return bool(readers)


def _edit(label: str, before: str, after: str) -> Edit:
    before = markdown.with_lf(before.removeprefix("\ufeff"))
    after = markdown.with_lf(after.removeprefix("\ufeff"))
    old = before.removesuffix("\n").split("\n")
    new = after.removesuffix("\n").split("\n")
    diff = difflib.unified_diff(old, new, f"a/{label}", f"b/{label}", n=1, lineterm="")
    return Edit(label, len(before.encode()), len(after.encode()), "\n".join(diff))
