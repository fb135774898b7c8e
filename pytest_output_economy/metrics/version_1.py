"""The refs, hints and keeps of an output as version 1 of the baseline counted them.

An entry of that version is held to its own way of counting, until an update replaces it.
"""

import re
from collections.abc import Sequence
from typing import Any

from .document import RECOVERY_KEYS, REF_KEYS, Document
from .facts import prose_of
from .refs import distinct_refs, element_refs, refs_as_text
from .selectors import is_present
from .views import PartReading

_ADVICE = re.compile(r"\n(?:([hH][iI][nN][tT])|[wW][aA][rR][nN][iI][nN][gG]):")


def version_1_floors(readings: Sequence[PartReading], has_own_refs: bool) -> dict[str, Any]:
    """Return those keys of a version 1 entry. `has_own_refs` says that selectors, and not the defaults, found refs."""
    refs: list[str] = []
    hints = 0
    by_default: set[str] = set()
    selected: set[str] = set()
    for reading in readings:
        document = reading.document
        prose = prose_of(document)
        refs += reading.refs if has_own_refs else element_refs(prose) + _key_refs(document)
        lines = _ADVICE.findall(prose)
        hints += len(lines) - lines.count("")
        names = {"hint" if line else "warning" for line in lines}
        for key, values in document.columns.fields.items() if document.columns else ():
            if key in RECOVERY_KEYS and any(map(is_present, values)):
                names.add(RECOVERY_KEYS[key])
                hints += sum(map(is_present, values)) if key == "hint" else 0
        by_default.update(map(document.keep_name, names))
        selected.update(map(document.keep_name, reading.selected))
    stand_ins = [keep for keep in selected - by_default if keep.rpartition(":")[2] in RECOVERY_KEYS]
    keeps = sorted(by_default | selected)
    return {"refs": len(distinct_refs(refs)), "hints": hints, "keeps": keeps, "stand_ins": sorted(stand_ins)}


def _key_refs(document: Document) -> list[str]:
    fields = document.columns.fields if document.columns else {}
    refs = []
    for key in REF_KEYS:
        values = fields.get(key, ())
        refs += refs_as_text([value for value in values if not isinstance(value, dict | list | tuple)])
    return refs
