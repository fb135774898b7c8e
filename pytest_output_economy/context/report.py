"""The audit of context files, and what `--fix` did."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..report.pages import render_page
from ..report.tables import Table, table_lines
from ..wording import clip, count, listing
from .audit import ContextAudit, FileCost, HostAudit, Repeat

if TYPE_CHECKING:
    from .fixing import Fix

_MOST_FILES = 15
_MOST_FINDINGS = 5
_COLOURS = 7


def audit_text(audit: ContextAudit) -> str:
    """Return the audit for a terminal: a section for each host, then the repeats and the dead imports."""
    used = _hosts_with_context(audit)
    sections = []
    for name, host in used.items():
        sections.append("\n".join(_host_lines(name, host, audit)))
    unused = [name for name in audit.hosts if name not in used]
    if unused:
        sections.append(f"No context files for {listing(unused)}.")
    if audit.repeats:
        rows = _capped([_repeat_line(repeat) for repeat in audit.repeats])
        sections.append("\n".join(["Repeated passages (--fix removes the copies that it safely can):", *rows]))
    if audit.dead_imports:
        rows = [f"{each.path}: @{clip(each.target)} ({each.why})" for each in audit.dead_imports]
        sections.append("\n".join(["Dead imports:", *_capped(rows, _MOST_FILES)]))
    return "\n\n".join(sections)


def audit_page(audit: ContextAudit) -> str:
    """Return the audit as HTML. Each of the largest files has one colour under every host, and the rest share one."""
    files = []
    widest = 1
    for host in audit.hosts.values():
        files += host.eager
        widest = max(widest, host.bytes)
    colours: dict[str, int] = {}
    for file in sorted(files, key=lambda file: -file.bytes):
        if file.path not in colours and len(colours) < _COLOURS:
            colours[file.path] = len(colours) + 1
    used = _hosts_with_context(audit)
    return render_page("context/report.html", audit=audit, used=used, colours=colours, widest=widest)


def fix_text(fix: "Fix") -> str:
    """Return the diff of each file that `--fix` changed, the bytes saved, and the files that it refused."""
    lines = [edit.diff for edit in fix.files]
    for edit in fix.files:
        lines.append(f"{edit.path}: {edit.before:,} -> {edit.after:,} bytes")
    if fix.files:
        lines.append(f"{_verb(fix)} {count(abs(fix.saved_bytes), 'byte')} in {count(len(fix.files), 'file')}.")
    for path in fix.refused:
        lines.append(f"Refused {path}: it has uncommitted changes. Commit it, then run this again.")
    return "\n".join(lines) or "Nothing to fix."


def _verb(fix: "Fix") -> str:
    if fix.saved_bytes >= 0:
        return "Would save" if fix.dry_run else "Saved"
    return "Would add" if fix.dry_run else "Added"


def _repeat_line(repeat: Repeat) -> str:
    return f"{repeat.bytes:,} bytes in {listing(repeat.paths, 3)} ({', '.join(repeat.hosts)}): {clip(repeat.text, 60)}"


def _hosts_with_context(audit: ContextAudit) -> dict[str, HostAudit]:
    used = {}
    for name, host in audit.hosts.items():
        if host.eager or host.lazy or host.not_measured or host.problems:
            used[name] = host
    return used


def _host_lines(name: str, host: HostAudit, audit: ContextAudit) -> Iterator[str]:
    size = count(host.bytes, "byte")
    session = count(host.session_bytes, "byte")
    figures = ["bytes", "session bytes"]
    if host.session_tokens is not None:
        size += f" ({host.tokens:,} tokens, {audit.tokenizer})"
        session = count(host.session_tokens, "token")
        figures = ["bytes", "tokens", "session tokens"]
    title = f"{name}: {size} on every turn, {session} over {count(audit.turns, 'turn')}"
    rows = tuple(map(_row, host.eager[:_MOST_FILES]))
    if rows:
        yield from table_lines(Table(title, (*figures, "file", "why"), rows))
    else:
        yield title
    rest = host.eager[_MOST_FILES:]
    if rest:
        yield f"  and {sum(file.bytes for file in rest):,} bytes in {len(rest):,} more (--json lists all)"
    if host.lazy:
        yield f"  lazy: {count(host.lazy_bytes, 'byte')} in {count(len(host.lazy), 'file')}"
    yield from _capped([f"not measured: {clip(each.path)} ({each.why})" for each in host.not_measured])
    yield from _capped([f"FAILED: {problem}" for problem in host.problems])


def _row(file: FileCost) -> tuple[str | int, ...]:
    if file.tokens is None or file.session_tokens is None:
        return file.bytes, file.session_bytes, file.path, file.why
    return file.bytes, file.tokens, file.session_tokens, file.path, file.why


def _capped(rows: list[str], most: int = _MOST_FINDINGS) -> list[str]:
    """Return the first `most` rows, indented, and a count of the rest."""
    lines = [f"  {row}" for row in rows[:most]]
    if len(rows) > most:
        lines.append(f"  and {len(rows) - most:,} more (--json lists all)")
    return lines
