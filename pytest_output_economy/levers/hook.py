"""The start of `output-economy hook`, which runs before and after every tool call of an agent.

Most events need no answer, and are settled here without the settings, which take longer to load than all the rest.
It always exits 0, since another code can block the call.
"""

import gc
import json
import os
import sys
from contextlib import suppress

from .calls import AFTER_A_CALL, CallLog, call_record, rewrite_in, start_folder
from .loops import current_loop

_LARGEST_ROUTINE_EVENT = 1 << 20


def serve() -> None:
    """Answer the event on standard input. With nothing to say, print nothing."""
    gc.disable()  # Looking for garbage, during imports and at exit, takes longer than most answers.
    with suppress(Exception):
        start = sys.stdin.buffer.read(_LARGEST_ROUTINE_EVENT)
        if not _settle_quietly(start):
            from .hook_answers import answer

            reply = answer(start, sys.stdin.buffer, os.environ)
            if reply:
                print(json.dumps(reply), flush=True)
    gc.enable()
    gc.freeze()


def _settle_quietly(data: bytes) -> bool:
    """Deal with an event that draws no answer under any settings, and return whether this was one."""
    try:
        event = json.loads(data)
        calls = CallLog.find(start_folder(event, os.environ), event)
        if event["hook_event_name"] == "UserPromptSubmit":
            if calls:  # The user may have mended things by hand, so a new prompt ends any loop.
                calls.clear()
            return True
        if event["hook_event_name"] == "PreToolUse":
            if event["tool_name"] == "Write" and rewrite_in(event):
                return False
            return not (calls and current_loop(calls.read()))
        if event["hook_event_name"] in AFTER_A_CALL and calls:
            record = call_record(event)
            if not current_loop([*calls.read(), record]):
                calls.add(record)
                return True
    except Exception:
        return False  # The full answer meets the same fault, and records it.
    return False
