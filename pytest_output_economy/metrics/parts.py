"""The parts of a surface that has them: the items of a server's list, or the files of a context.

Each part has its own figures in the baseline, so that changes to two of them merge.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from .columns import encode
from .document import Document
from .lists.facts import item_facts, item_name
from .mcp import LIST_MEMBERS
from .sample import Sample
from .server_values import ListKind
from .words import words_in

#: What the baseline holds of each part, by name, in the order of the output.
Parts = dict[str, dict[str, Any]]

#: The `type` of a part that is an item of each kind of list.
ITEM_TYPES: dict[ListKind, str] = {
    "tools": "tool",
    "prompts": "prompt",
    "resources": "resource",
    "resource_templates": "resource template",
}
EAGER_FILE = "eager file"
#: What follows the path in the name of a lazy file's part. A skill has both: its description is eager.
LAZY_SUFFIX = " (lazy)"


def parts_of(sample: Sample, documents: list[Document]) -> Parts:
    """Return the parts of a list or a context, whose sample was read into `documents`."""
    if sample.list_kind:
        return _list_parts(sample.list_kind, documents[0].tree)
    return _file_parts(documents, sample.file_facts)


def _list_parts(kind: ListKind, listing: Any) -> Parts:
    """Return the parts of a list, or of the response that holds it. Each item's bytes include the comma after it."""
    parts: Parts = {}
    for name, item in named_items(kind, listing):
        size = len(encode(item)) + 1
        if name in parts:
            parts[name]["bytes"] += size
            parts[name]["problems"] = sorted({*parts[name].get("problems", ()), "its name is listed twice"})
        else:
            parts[name] = {**item_facts(kind, item), "bytes": size, "type": ITEM_TYPES[kind]}
    return parts


def named_items(kind: ListKind, listing: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each item of a list, or of the response that holds it, after the name of its part."""
    if isinstance(listing, dict):
        listing = next((listing[key] for key in listing if LIST_MEMBERS.get(key) == kind), [])
    taken = set()
    for item in listing:
        name = item_name(kind, item)
        address = item.get("uri") or item.get("uriTemplate")
        if name in taken and address:  # Resources may share a name, since the address tells them apart.
            name = f"{name} ({address})"
        taken.add(name)
        yield name, item


def _file_parts(documents: list[Document], facts: Mapping[str, Mapping[str, Any]]) -> Parts:
    """Return the parts of a context: its eager files, measured here, with the other `facts` that are known."""
    parts: Parts = {}
    for document in documents:
        part = parts.setdefault(document.part.label, {"bytes": 0, "lines": 0, "text_words": 0, "type": EAGER_FILE})
        part["bytes"] += document.size
        part["lines"] += document.lines
        part["text_words"] += len(words_in(document.text))
    for name, known in facts.items():
        parts.setdefault(name, {}).update(known)
    return parts


def lazy_part(text: str) -> dict[str, Any]:
    """Return the part of a lazy file that holds `text`. It costs no bytes, and only shows where words have moved."""
    return {"text_words": len(words_in(text)), "type": "lazy file"}


def bytes_by_part(parts: Parts) -> dict[str, int]:
    """Return the bytes of each part that costs any. A lazy file costs none."""
    return {name: part["bytes"] for name, part in parts.items() if "bytes" in part}
