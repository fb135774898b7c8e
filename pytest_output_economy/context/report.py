"""The audit of context files, and what `--fix` did."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..report.pages import render_page
from ..report.tables import Table, table_lines
from ..wording import clip, count, listing
from .audit import ContextAudit, FileCost, HostAudit

if TYPE_CHECKING:
    from .fixing import Fix

_MOST_FILES = 15
_MOST_FINDINGS = 5
_COLOURS = 7


def audit_text(audit: ContextAudit) -> str:
    used = _used(audit)
    sections = [list(_host_lines(name, host, audit)) for name, host in used.items()]
    if idle := [name for name in audit.hosts if name not in used]:
        sections.append([f"No context files for {listing(idle)}."])
    if audit.repeats:
        rows = [
            f"{each.bytes:,} bytes in {listing(each.paths, 3)} ({', '.join(each.hosts)}): {clip(each.text, 60)}"
            for each in audit.repeats
        ]
        sections.append(["Repeated passages (--fix removes the copies that it safely can):", *_capped(rows)])
    if audit.dead_imports:
        rows = [f"{each.path}: @{clip(each.target)} ({each.why})" for each in audit.dead_imports]
        sections.append(["Dead imports:", *_capped(rows, _MOST_FILES)])
    return "\n\n".join("\n".join(lines) for lines in sections)


def audit_page(audit: ContextAudit) -> str:
    """Each of the largest files keeps one colour across the hosts, and the rest share the last."""
    files = sorted((file for host in audit.hosts.values() for file in host.eager), key=lambda file: -file.bytes)
    largest = list(dict.fromkeys(file.path for file in files))[:_COLOURS]
    return render_page(
        "context/report.html",
        audit=audit,
        used=_used(audit),
        colours={path: number for number, path in enumerate(largest, start=1)},
        widest=max(1, *(host.bytes for host in audit.hosts.values())),
    )


def fix_text(fix: "Fix") -> str:
    lines = [edit.diff for edit in fix.files]
    lines += [f"{edit.path}: {edit.before:,} -> {edit.after:,} bytes" for edit in fix.files]
    if fix.files:
        if fix.saved_bytes >= 0:
            verb = "Would save" if fix.dry_run else "Saved"
        else:
            verb = "Would add" if fix.dry_run else "Added"
        lines.append(f"{verb} {count(abs(fix.saved_bytes), 'byte')} in {count(len(fix.files), 'file')}.")
    lines += [f"Refused {path}: it has uncommitted changes. Commit it, then run this again." for path in fix.refused]
    return "\n".join(lines) or "Nothing to fix."


def _used(audit: ContextAudit) -> dict[str, HostAudit]:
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
    if rest := host.eager[_MOST_FILES:]:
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
    rest = [f"and {len(rows) - most:,} more (--json lists all)"] if len(rows) > most else []
    return [f"  {row}" for row in (*rows[:most], *rest)]
