"""Agent sessions: read their transcripts, account for their cost, and size their budget.

The names here are what a reader of another format needs; `hooks` says how to add one.
"""

from .model import Call, Session, ToolUse
from .tools import Options, Overwrite, ToolLog

__all__ = ["Call", "Options", "Overwrite", "Session", "ToolLog", "ToolUse"]
