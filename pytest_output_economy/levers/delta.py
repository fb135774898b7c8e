"""Boot delta: do not send a conversation the sections that it already has."""

import json
from collections.abc import Mapping
from pathlib import Path

from ..files import state_folder, write_atomically
from ..markdown import with_lf
from ..settings import Settings
from .conversations import forget_old, memory_file
from .digests import digest
from .fail_open import attempt, in_force
from .ledgers import SHELL_LIMIT
from .sections import Section, kind_of, split_sections

VERSION = 1


def boot_delta(
    text: str,
    conversation: str,
    *,
    source: str = "the source",
    fresh: bool = False,
    host_limit: int = SHELL_LIMIT,
    settings: Settings | None = None,
) -> str:
    """Return `text` with a pointer in place of each section that `conversation` last got unchanged from `source`.

    The result counts as sent, unless it has more than `host_limit` characters, which the host would cut.
    `fresh` sends everything, as is needed after a compaction. `settings` defaults to the working directory's.
    """
    settings = in_force(settings)

    def send() -> str:
        snapshot = Path(memory_file(settings.root, conversation, f"sent {source}"))
        sections = split_sections(text)
        fingerprints = {section.start: _fingerprint(section) for section in sections}
        sent = set() if fresh else _read_snapshot(snapshot)
        result = _with_pointers(sections, fingerprints, sent, source)
        if not snapshot.exists():
            forget_old(settings.root)
        now_sent = []
        if len(result) <= host_limit:
            now_sent = sorted(fingerprints.values())
        state_folder(settings.root)
        write_atomically(snapshot, json.dumps({"version": VERSION, "sections": now_sent}).encode())
        return result

    if not conversation:
        return text
    return attempt(settings, "boot-delta", send, otherwise=text)


def _with_pointers(sections: list[Section], fingerprints: Mapping[int, str], sent: set[str], source: str) -> str:
    texts = []
    for section in sections:
        if fingerprints[section.start] in sent and kind_of(section) != "rules":
            texts.append(min(section.text, _pointer(section, source), key=len))
        else:
            texts.append(section.text)
    return "".join(texts)


def _pointer(section: Section, source: str) -> str:
    heading = f"{'#' * section.level} {section.title} " if section.level else ""
    return f"{heading}[unchanged, {len(section.lines):,} lines: {source}:{section.start + 1}]\n"


def _fingerprint(section: Section) -> str:
    """A section that moves under another heading has changed. One that gains a blank last line has not."""
    scope = "".join(digest(parent.title[:200]) for parent in section.parents)
    return digest(scope + with_lf(section.text).rstrip())


def _read_snapshot(path: Path) -> set[str]:
    try:
        snapshot = json.loads(path.read_bytes())
        if snapshot["version"] != VERSION:
            return set()
        return set(snapshot["sections"])
    except (OSError, ValueError, LookupError, TypeError):
        return set()
