"""Agent contract: the one `## Output Contract` block, and whether each agent's file holds it."""

import codecs
import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..errors import InputError
from ..files import read_text, write_atomically
from ..markdown import front_matter, lines_of, with_lf
from ..settings import Settings, matches, strings
from .artifacts import save_artifact, shown
from .contract import contract_for
from .fail_open import apply, in_force
from .inputs import line_end_of
from .sections import split_sections

DEFAULT_FOLDER = ".claude/agents"
_TITLE = "Output Contract"
_END = "<!-- end of the output contract -->"

Status = Literal["ok", "drifted", "missing", "skipped"]


@dataclass(frozen=True)
class AgentAudit:
    """One agent's file. It `passes` if it is ok, or was skipped on request: an unreadable one never does."""

    path: Path
    status: Status
    passes: bool
    note: str = ""


def render_contract(agent: str | None = None, *, settings: Settings | None = None) -> str:
    """Return the block that tells `agent` the limits of its reply."""
    settings = in_force(settings)
    contract = contract_for(agent, settings=settings)
    tokens = f" and {contract.tokens:,} tokens" if settings.tokenizer else ""
    return (
        f"## {_TITLE}\n\n"
        f"- Reply in at most {contract.lines:,} lines{tokens}, the outcome first.\n"
        "- One line for each finding: `- [severity] id path:line claim | evidence: ... | action: ...`\n"
        "- Report every critical and high finding, with evidence, even past these limits.\n"
        f"- Report at most {contract.medium:,} medium and {contract.low:,} low findings.\n"
        "- Write the rest to a file, and end with its path and how much it holds.\n\n"
        f"{_END}\n"
    )


def audit_agents(
    *paths: str | os.PathLike[str], skip: Iterable[str] = (), fix: bool = False, settings: Settings | None = None
) -> list[AgentAudit]:
    """Audit files, folders or globs, from the project's root. `skip` has globs of file names.

    With `fix`, first write the block into each file where it is drifted or missing.
    """
    settings = in_force(settings)
    skipped = ["README.md", *strings(skip)]
    files = []
    for path in paths or [DEFAULT_FOLDER]:
        files += _files(settings.root, os.fspath(path))
    audits = []
    for file in dict.fromkeys(files):
        if matches(file.name, skipped):
            audits.append(AgentAudit(file, "skipped", True, "not an agent"))
        else:
            audits.append(_audit(file, settings))
    if all(audit.status == "skipped" and audit.passes for audit in audits):
        raise InputError("Every file is skipped, so the audit guards nothing. Name an agent's file or folder.")
    if fix:
        return [_fixed(audit, settings) for audit in audits]
    return audits


def _files(root: Path, pattern: str) -> list[Path]:
    path = root / pattern
    if path.is_dir():
        files = list(_markdown_under(path))
    elif os.path.lexists(path):
        files = [path]
    else:
        found = glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True)  # noqa: PTH207 (may be absolute)
        files = [root / name for name in found if not (root / name).is_dir()]
    if not files:
        raise InputError(f"{shown(path)}: no agent files there. Name a file, a folder or a glob.")
    return sorted(files)


def _markdown_under(folder: Path) -> Iterable[Path]:
    """A folder that cannot be listed is yielded itself, so that it shows as unreadable."""
    errors: list[OSError] = []
    for parent, _, names in os.walk(folder, onerror=errors.append, followlinks=True):
        for name in names:
            if name.lower().endswith(".md"):
                yield Path(parent, name)
    for error in errors:
        yield Path(error.filename)


def _audit(path: Path, settings: Settings) -> AgentAudit:
    try:
        text = read_text(path, "unreadable")
    except InputError as error:
        return AgentAudit(path, "skipped", False, str(error))
    lines = lines_of(text)
    found = ["".join(lines[span.start : span.stop]).split() for span in _spans(text)]
    if not found:
        return AgentAudit(path, "missing", False)
    if len(found) > 1:
        return AgentAudit(path, "drifted", False, f"{len(found)} blocks")
    if found[0] != _block_for(path, text, settings).split():
        return AgentAudit(path, "drifted", False)
    return AgentAudit(path, "ok", True)


def _fixed(audit: AgentAudit, settings: Settings) -> AgentAudit:
    if audit.status in ("ok", "skipped"):
        return audit
    return apply(settings, "agent-contract", lambda audit: _fix(audit, settings), audit)


def _fix(audit: AgentAudit, settings: Settings) -> AgentAudit:
    text = read_text(audit.path)
    fixed = _with_block(text, _block_for(audit.path, text, settings))
    if len(_spans(fixed)) != 1:
        return replace(audit, note="not fixed: it ends inside a code fence. Close the fence.")
    note = "block added"
    if audit.status == "drifted":
        note = f"block replaced; the old file is {shown(save_artifact(settings, text, '.md'))}"
    mark = codecs.BOM_UTF8 if audit.path.read_bytes().startswith(codecs.BOM_UTF8) else b""
    write_atomically(audit.path, mark + fixed.encode())
    return replace(_audit(audit.path, settings), note=note)


def _with_block(text: str, block: str) -> str:
    newline = line_end_of(text)
    block = block.replace("\n", newline)
    if not text.strip():
        return block
    spans = _spans(text)
    if not spans:
        return text.rstrip("\r\n") + newline * 2 + block
    lines = lines_of(text)
    first, *others = spans
    for span in reversed(others):
        del lines[span.start : span.stop]
    lines[first.start : first.stop] = [block]
    return "".join(lines)


def _spans(text: str) -> list[range]:
    """Return the lines of each block: up to its end mark, or without one, to the end of its section."""
    spans = []
    for section in split_sections(text):
        if section.title.casefold() == _TITLE.casefold():
            spans.append(range(section.start, section.start + _block_length(section.lines)))
    return spans


def _block_length(lines: list[str]) -> int:
    length = 0
    for number, line in enumerate(lines, start=1):
        if line.strip() == _END:
            return number
        if line.strip():
            length = number
    return length


def _block_for(path: Path, text: str, settings: Settings) -> str:
    return render_contract(front_matter(with_lf(text)).text("name") or path.stem, settings=settings)
