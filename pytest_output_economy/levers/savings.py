"""Measurement: what the ledgers hold, and the quota snapshot beside it."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from ..errors import InputError
from ..files import STATE_FOLDER, parse_json, read_text
from ..settings import Settings
from .artifacts import shown
from .fail_open import in_force
from .ledgers import read_ledger


@dataclass
class Observed:
    """Bytes, counted only as far as the host would have shown them."""

    uses: int = 0
    before: int = 0
    after: int = 0
    saved: int = 0

    def add(self, before: int, after: int) -> None:
        self.uses += 1
        self.before += before
        self.after += after
        self.saved += before - after


@dataclass(frozen=True)
class Quota:
    """The share of each rate limit that was used when the snapshot was `taken`. It says nothing of a cause."""

    status: Literal["read", "skipped"]
    reason: str | None = None
    taken: str | None = None
    used_percentage: dict[str, float] = field(default_factory=dict)


@dataclass
class Savings:
    """`total` is None where nothing was observed. `failures` has the latest of each lever."""

    quota: Quota
    total: Observed | None = None
    levers: dict[str, Observed] = field(default_factory=dict)
    events: dict[str, Counter[str]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    unread_rows: int = 0


def read_savings(settings: Settings | None = None, quota: Path | None = None) -> Savings:
    """Add up the ledgers of a project: by default, the one that holds the working directory.

    `quota` is a snapshot of the rate limits, in place of `.output-economy/quota.json`.
    """
    settings = in_force(settings)
    savings = Savings(_read_quota(quota or settings.root / STATE_FOLDER / "quota.json"))
    for row in read_ledger(settings, "savings"):
        match row:
            case {"lever": str(lever), "before": int(before), "after": int(after)}:
                savings.total = savings.total or Observed()
                savings.total.add(before, after)
                savings.levers.setdefault(lever, Observed()).add(before, after)
            case _:
                savings.unread_rows += 1
    for row in read_ledger(settings, "events"):
        match row:
            case {"lever": str(lever), "event": str(event), **details}:
                savings.events.setdefault(lever, Counter())[event] += 1
                if event == "failed":
                    savings.failures[lever] = f"{details.get('time')} {details.get('error')}"
            case _:
                savings.unread_rows += 1
    return savings


def _read_quota(path: Path) -> Quota:
    if not path.exists():
        return Quota("skipped", f"no snapshot at {shown(path)}")
    try:
        used = _used(parse_json(read_text(path, shown(path)), shown(path)))
    except InputError as error:
        return Quota("skipped", str(error))
    if not used:
        return Quota("skipped", f"{shown(path)} has no rate_limits with a used_percentage")
    taken = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return Quota("read", taken=f"{taken:%Y-%m-%dT%H:%M:%SZ}", used_percentage=used)


def _used(snapshot: Any) -> dict[str, float]:
    """The form is that of the JSON which Claude Code gives a status line."""
    if not isinstance(snapshot, dict) or not isinstance(snapshot.get("rate_limits"), dict):
        return {}
    shares = {}
    for name, window in snapshot["rate_limits"].items():
        if isinstance(window, dict) and isinstance(window.get("used_percentage"), int | float):
            shares[name] = window["used_percentage"]
    return shares
