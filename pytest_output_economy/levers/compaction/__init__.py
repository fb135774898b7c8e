"""Compaction: a command's output as a bounded summary of its failures, with secrets masked."""

import io
import os
from pathlib import Path

from ...settings import Settings
from ..fail_open import apply, in_force
from .masking import mask_stream
from .summary import summarise

__all__ = ["compact"]


def compact(output: str, log: str, folder: Path | None = None, *, settings: Settings | None = None) -> str:
    """Return what `output-economy run` prints for this output.

    `log` tells the reader where to find the whole. Paths under `folder` are shown relative to it.
    With no exit code to go by, the output is treated as that of a command that failed.
    """

    def summarised(text: str) -> str:
        return summarise(io.BytesIO(text.encode()), log, folder).text or text

    # Two steps, so that a summary which fails still leaves the secrets masked.
    settings = in_force(settings)
    return apply(settings, "compaction", summarised, apply(settings, "compaction", _masked, output))


def _masked(text: str) -> str:
    return b"".join(mask_stream([text.encode(errors="replace")], os.environ)).decode(errors="replace")
