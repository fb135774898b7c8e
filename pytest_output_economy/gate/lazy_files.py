"""Count the words that a context's lazy files had at the base."""

from pathlib import Path

from ..git import Repository
from ..metrics.parts import LAZY_SUFFIX, lazy_part
from .entry import Entry


def recount_lazy_files(base: Entry, head: Entry, root: Path, commit: str) -> Entry:
    """Return the `base` entry, with the words of each of the `head`'s lazy files counted as they were in `commit`.

    Editing a lazy file asks for no update, so the stored counts may be old. `root` is the project's folder.
    """
    wanted = {}
    for name in head.get("parts", ()):
        path = name.removesuffix(LAZY_SUFFIX)
        is_lazy = path != name
        was_only_eager = path in base["parts"] and name not in base["parts"]
        if is_lazy and not was_only_eager:
            wanted[f"{commit}:./{path}"] = name
    entry = base.copy()
    entry["parts"] = dict(base["parts"])
    for key, blob in Repository(root).read(wanted).items():
        entry["parts"][wanted[key]] = lazy_part(blob.decode(errors="replace"))
    return entry
