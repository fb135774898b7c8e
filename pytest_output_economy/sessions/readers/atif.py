"""The Agent Trajectory Interchange Format: one JSON document, which may embed those of its subagents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Raw, Struct

from ...files import printable
from ..model import Call, Count, Dollars, Ending, Session, seconds
from ..tools import Options, ToolLog, text_of
from .rows import SkippedRows


class _Extra(Struct):
    cache_creation_input_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    reasoning_tokens: Count | None = None


class _Metrics(Struct):
    prompt_tokens: Count | None = None
    cached_tokens: Count | None = None
    completion_tokens: Count | None = None
    cost_usd: Dollars | None = None
    extra: _Extra | None = None


class _ToolCall(Struct):
    tool_call_id: str = ""
    function_name: str = ""
    arguments: Raw = Raw()


class _Result(Struct):
    source_call_id: str | None = None
    content: Raw = Raw()
    extra: dict[str, Any] | None = None


class _Observation(Struct):
    results: list[_Result] = []


class _Step(Struct):
    source: str
    step_id: int | str = 0
    timestamp: str | None = None
    model_name: str | None = None
    message: Raw = Raw()
    tool_calls: list[_ToolCall] | None = None
    observation: _Observation | None = None
    metrics: _Metrics | None = None
    is_copied_context: bool | None = None
    llm_call_count: Count | None = None
    extra: dict[str, Any] | None = None


class _Agent(Struct):
    model_name: str | None = None


class _Totals(Struct):
    total_prompt_tokens: Count | None = None
    total_cached_tokens: Count | None = None
    total_completion_tokens: Count | None = None
    total_cost_usd: Dollars | None = None


class _Trajectory(Struct):
    schema_version: str
    steps: list[Raw]
    agent: _Agent | None = None
    session_id: str | None = None
    trajectory_id: str | None = None
    final_metrics: _Totals | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: "list[_Trajectory] | None" = None


_DOCUMENT = msgspec.json.Decoder(_Trajectory, strict=False)
_STEP = msgspec.json.Decoder(_Step, strict=False)


def read_document(document: bytes, path: Path, options: Options, skipped: SkippedRows) -> list[Session]:
    """Return the session in the JSON `document` from `path`, and those of its subagents."""
    trajectory = _DOCUMENT.decode(document)
    session_id = trajectory.session_id or trajectory.trajectory_id or printable(path)
    return list(_sessions(trajectory, session_id, options, skipped, subagent=False))


def _sessions(
    trajectory: _Trajectory, session_id: str, options: Options, skipped: SkippedRows, subagent: bool
) -> Iterator[Session]:
    # Documents may share a session's id and each number its steps from 1, so the first step helps to name one.
    document = f"{session_id}/{trajectory.trajectory_id or crc32(b''.join(trajectory.steps[:2]))}"
    model = (trajectory.agent and trajectory.agent.model_name) or ""
    thread = document if subagent else ""
    tools = ToolLog(options)
    calls: list[Call] = []
    nudged = compacted = False
    prompted = 0
    ended: Ending | None = None
    for step in _steps(trajectory, skipped):
        if step.is_copied_context:
            continue
        if step.source != "agent":
            nudged |= bool(calls) and options.is_notice(text_of(step.message))
            prompted += len(step.message)
            compacted |= "context_management" in (step.extra or ())
            continue
        call = _call(step.metrics or _Metrics(), 1 if step.llm_call_count is None else step.llm_call_count)
        call.key = f"{document}/{step.step_id}/{step.timestamp or len(calls)}/{call.tokens}"
        call.time = seconds(step.timestamp)
        call.model = step.model_name or model
        call.thread = thread
        call.nudged = nudged
        call.compacted = compacted
        call.said = len(step.message)
        call.prompted = prompted
        calls.append(call)
        nudged = _follow_tools(step, call, tools)
        compacted = False
        prompted = 0
        # Some agents finish by calling a tool, so a last step with one says nothing of the ending.
        ended = "clean" if call.closed or not step.tool_calls else None

    totals = trajectory.final_metrics
    if totals and not any(call.tokens for call in calls):
        call = _call(_Metrics(*msgspec.structs.astuple(totals)), requests=0)
        call.key = document
        call.model = model
        call.time = calls[-1].time if calls else None
        call.context //= max(len(calls), 1)
        calls.append(call)
    continues = subagent or trajectory.continued_trajectory_ref
    yield Session(session_id, calls, None if continues else ended, shows_notices=bool(options.notice))
    for embedded in trajectory.subagent_trajectories or ():
        yield from _sessions(embedded, session_id, options, skipped, subagent=True)


def _steps(trajectory: _Trajectory, skipped: SkippedRows) -> Iterator[_Step]:
    for raw in trajectory.steps:
        try:
            yield _STEP.decode(raw)
        except (ValueError, RecursionError) as error:
            skipped.tear(f"a step does not fit the format: {error}")


def _call(metrics: _Metrics, requests: int) -> Call:
    extra = metrics.extra or _Extra()
    prompt = metrics.prompt_tokens or 0
    call = Call(
        output=metrics.completion_tokens or 0,
        reasoning=extra.reasoning_tokens or 0,
        context=prompt // max(requests, 1),
        requests=requests,
        cost_usd=metrics.cost_usd,
    )
    written = extra.cache_creation_input_tokens or extra.cache_write_tokens or 0
    call.split_prompt(prompt, metrics.cached_tokens or 0, written)
    return call


def _follow_tools(step: _Step, call: Call, tools: ToolLog) -> bool:
    """Return whether a result holds the wrap-up notice."""
    asked = step.tool_calls or []
    for tool in asked:
        tools.start(call, tool.tool_call_id, tool.function_name, tool.arguments)
    noticed = False
    last_id = asked[-1].tool_call_id if asked else ""
    observation = step.observation or _Observation()
    for result in observation.results:
        tool_id = result.source_call_id or last_id
        # The format has no field for a failure, so a result is a success unless its `extra` says otherwise.
        extra = result.extra or {}
        failed = extra.get("is_error") or extra.get("tool_result_is_error") or extra.get("exit_code")
        noticed |= tools.finish(tool_id, text_of(result.content), not failed)
    return noticed
