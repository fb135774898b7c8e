"""The process that hears a session's traffic from the pass-through, and keeps the workflow's file up to date."""

import json
import os
import pickle
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from ...errors import OutputEconomyError
from ...metrics.values import to_sample
from ...wording import escape_controls
from .calls import RecordedCall, Recording
from .destination import Destination
from .file import WorkflowFile
from .passthrough import Chunk

_QUIET_SECONDS = 0.1


class Listener:
    """Pairs each request with its response. `recording` has the calls that have been answered."""

    def __init__(self) -> None:
        self.recording = Recording()
        #: Whether the recording has changed since this was last cleared.
        self.changed = False
        self._unfinished_lines = {True: bytearray(), False: bytearray()}
        self._in_flight: dict[object, tuple[int, dict[str, Any]]] = {}
        self._messages = 0

    def hear(self, chunk: Chunk) -> None:
        """Take the next bytes that either side sent."""
        pending = self._unfinished_lines[chunk.from_host]
        pending += chunk.data
        if b"\n" not in chunk.data:
            return
        *lines, self._unfinished_lines[chunk.from_host] = pending.split(b"\n")
        for line in lines:
            for message in _messages_in(line):
                self._messages += 1
                # The server sends requests too, and numbers them apart from the host's.
                if chunk.from_host and message.get("method") in ("tools/call", "tools/list"):
                    self._in_flight[message["id"]] = self._messages, message
                elif not chunk.from_host and "method" not in message and message["id"] in self._in_flight:
                    self._answer(*self._in_flight.pop(message["id"]), message)

    def _answer(self, started: int, request: dict[str, Any], response: dict[str, Any]) -> None:
        match request, response:
            case {"method": "tools/list"}, {"result": {"tools": list(tools)}}:
                for tool in tools:
                    if isinstance(tool, dict):
                        self.recording.tools[str(tool.get("name"))] = tool
            case _, {"result": {"resultType": "input_required"}}:
                return  # The host repeats the call, and then gets its result.
            case {"method": "tools/call", "params": {"name": str(tool)} as params}, _:
                envelope = {"jsonrpc": "2.0", "result": response.get("result"), "error": response.get("error")}
                try:
                    result = to_sample(envelope)
                    call = RecordedCall(tool, params.get("arguments") or {}, result, started, self._messages)
                    self.recording.calls.append(call)
                except OutputEconomyError:
                    self.recording.leave_out("a result that cannot be measured")
        self.changed = True


def _messages_in(line: bytearray) -> list[dict[str, Any]]:
    """Return the requests and responses of a line, which may be a batch, a notification, or no JSON at all."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return []
    batch = value if isinstance(value, list) else [value]
    return [each for each in batch if isinstance(each, dict) and isinstance(each.get("id"), str | int)]


def _receive(inbox: SimpleQueue[Any]) -> None:
    """Keep the pipe empty, so that little is lost if the pass-through is killed."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    inbox.put(None)


def _listen(inbox: SimpleQueue[Any]) -> str:
    destination: Destination = inbox.get()
    file = WorkflowFile(destination)
    listener = Listener()
    summary = file.write(listener.recording)
    quiet_seconds = _QUIET_SECONDS
    while True:
        try:
            chunk = inbox.get(timeout=quiet_seconds if listener.changed else None)
        except Empty:
            # Each write drafts the whole session again, so a long session is written less often.
            start = time.monotonic()
            summary = file.write(listener.recording)
            quiet_seconds = _QUIET_SECONDS + 10 * (time.monotonic() - start)
            listener.changed = False
            continue
        if chunk is None:
            return file.write(listener.recording) if listener.changed else summary
        listener.hear(chunk)


def main() -> None:
    inbox: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=(inbox,), daemon=True).start()
    try:
        message = _listen(inbox)
    except OutputEconomyError as error:
        message = f"no longer recording: {error}"
    with suppress(OSError):  # The host may have gone.
        print(escape_controls(f"output-economy record: {message}"), file=sys.stderr, flush=True)
    os._exit(0)  # An ordinary exit would wait for the lock on stdin, which `_receive` may hold.


if __name__ == "__main__":
    main()
