"""The floors of a surface that has parts: a server's list, or a context."""

from collections.abc import Iterator

from ..metrics.lists.losses import item_losses
from ..metrics.loss import Loss
from ..metrics.parts import EAGER_FILE, ITEM_TYPES, Parts
from ..metrics.words import is_halved
from ..wording import count

_LIST_KINDS = {item_type: kind for kind, item_type in ITEM_TYPES.items()}


def part_losses(base: Parts, head: Parts) -> list[Loss]:
    """Return what the parts have lost, from those of the `base` entry to those of the `head`."""
    return [*_list_losses(base, head), *_dead_imports(base, head), *_file_losses(base, head)]


def _list_losses(base: Parts, head: Parts) -> Iterator[Loss]:
    for name, old in base.items():
        kind = _LIST_KINDS.get(old["type"])
        if kind is None:
            continue
        if name not in head or head[name]["type"] != old["type"]:
            yield Loss(f"{name}()", f"{name}: the {old['type']} is gone")
        elif head[name] != old:
            yield from item_losses(kind, name, old, head[name])
    # One bad tool can disable its whole server.
    for name, new in head.items():
        if name in base:
            continue
        for problem in new.get("problems", ()):
            yield Loss(f"{name}() invalid: {problem}", f"{name} is not valid: {problem}")


def _dead_imports(base: Parts, head: Parts) -> Iterator[Loss]:
    for name, part in head.items():
        for target in part.get("dead_imports", ()):
            if target in base and base[target]["type"] == EAGER_FILE and target not in head:
                yield Loss(f"import {target}", f"{name} imports {target}, which no longer loads")


def _file_losses(base: Parts, head: Parts) -> Iterator[Loss]:
    """What an eager file loses may have moved, so it is no loss if the other files gain half as much."""
    gained = 0
    dead_imports = set()
    for name, part in head.items():
        dead_imports.update(part.get("dead_imports", ()))
        gained += max(part.get("text_words", 0) - base.get(name, {}).get("text_words", 0), 0)
    for name, old in base.items():
        if old["type"] != EAGER_FILE:
            continue
        if name in dead_imports and name not in head:
            continue  # `_dead_imports` reports it.
        before = old["text_words"]
        after = head.get(name, {}).get("text_words", 0)
        if not is_halved(before, after):
            continue
        half_of_loss = (before - after + 1) // 2
        if gained >= half_of_loss:
            gained -= half_of_loss  # The same gain cannot excuse a second file.
        elif name in head:
            message = f"{name} fell from {count(before, 'word')} to {after:,}, and no other file gained them"
            yield Loss(f"{name} words: {after}", message, halved=True)
        else:
            message = f"{name} no longer loads, and no other file gained its {count(before, 'word')}"
            yield Loss(f"file {name}", message, halved=True)
