"""Compaction: a command's output as a bounded summary of its failures, with secrets masked."""

import io
from pathlib import Path

from .masking import mask_stream
from .summary import summarise

__all__ = ["compact"]


def compact(output: str, log: str, folder: Path | None = None) -> str:
    """Return what `output-economy run` prints for this output.

    `log` tells the reader where to find the whole. Paths under `folder` are shown relative to it.
    """
    masked = b"".join(mask_stream([output.encode(errors="replace")], {}))
    summary = summarise(io.BytesIO(masked), log, folder).text
    return masked.decode(errors="replace") if summary is None else summary
