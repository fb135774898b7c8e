"""Rows of transcripts, as each host writes them."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

SONNET = "claude-sonnet-4-5-20250929"
_ids = count()


def at(second):
    return f"{datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(seconds=second):%Y-%m-%dT%H:%M:%S}.000Z"


def jsonl(*rows):
    """Rows, or lists of them, as a file's bytes."""
    flat = [each for row in rows for each in (row if isinstance(row, list) else [row])]
    return b"".join(json.dumps(row, separators=(",", ":")).encode() + b"\n" for row in flat)


def summaries(*tokens, closed=1, ended="clean", **fields):
    return [{"id": f"s{next(_ids)}", "tokens": each, "closed": closed, "ended": ended, **fields} for each in tokens]


# Claude Code


def usage(input=10, output=5, read=0, write=0, **fields):
    cache = {"cache_creation_input_tokens": write, "cache_read_input_tokens": read}
    return {"input_tokens": input, **cache, "output_tokens": output, **fields}


def claude_row(type, second=0, session="s", **fields):
    return {"sessionId": session, "type": type, **fields, "timestamp": at(second)}


def reply(id=None, figures=None, *, blocks=None, model=SONNET, **fields):
    content = blocks or [{"type": "text", "text": "Done."}]
    message = {"id": id or f"msg_{next(_ids)}", "model": model, "content": content, "usage": figures or usage()}
    return claude_row("assistant", message=message, **fields)


def said(text, **fields):
    return claude_row("user", message={"role": "user", "content": text}, **fields)


def tool(name, arguments, result="", *, failed=False, record=None, figures=None, id=None, **fields):
    """A response that uses one tool, and the row with its result."""
    use_id = f"toolu_{id or next(_ids)}"
    use = {"type": "tool_use", "id": use_id, "name": name, "input": arguments}
    block = {"type": "tool_result", "tool_use_id": use_id, "content": result, "is_error": failed}
    return [reply(id, figures, blocks=[use], **fields), said([block], toolUseResult=record or result, **fields)]


def bash(command, result="", **fields):
    return tool("Bash", {"command": command}, result, **fields)


def commit(**fields):
    return bash("git commit -m 'Fix it'", "[main 1a2b3c4] Fix it", **fields)


def edit(new="b", **fields):
    return tool("Edit", {"file_path": "a.py", "old_string": "a", "new_string": new}, "Updated.", **fields)


def cached_conversation(*prompts, gap=1, **fields):
    """A response for each size of prompt, `gap` seconds apart. Each finds the prompt before it in the cache."""
    rows, cached = [], 0
    for number, prompt in enumerate(prompts):
        rows.append(reply(figures=usage(0, 0, cached, prompt - cached), second=number * gap, **fields))
        cached = prompt
    return rows


def nested(row, agent="a1"):
    return claude_row("progress", data={"message": row, "type": "agent_progress", "agentId": agent})


# Codex


def codex_row(kind, second=0, **payload):
    return {"timestamp": at(second), "type": kind, "payload": payload}


def opening(id="t", second=0, model="gpt-5.1-codex-max", **meta):
    return [codex_row("session_meta", second, id=id, **meta), codex_row("turn_context", second, model=model)]


def codex_usage(prompt, output, cached=0, reasoning=0):
    figures = {"input_tokens": prompt, "cached_input_tokens": cached, "output_tokens": output}
    return figures | {"reasoning_output_tokens": reasoning, "total_tokens": prompt + output}


def token_counts(*requests, second=0):
    """An event for each request, given as the arguments of `codex_usage`, with the running total."""
    events, total = [], {}
    for request in requests:
        last = codex_usage(*request)
        total = {key: total.get(key, 0) + figure for key, figure in last.items()}
        info = {"total_token_usage": total, "last_token_usage": last}
        events.append(codex_row("event_msg", second, type="token_count", info=info))
    return events


def function(name, arguments, output):
    call_id = f"call_{next(_ids)}"
    return [
        codex_row("response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=call_id),
        codex_row("response_item", type="function_call_output", call_id=call_id, output=output),
    ]
