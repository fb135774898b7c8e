"""Recognise a value by its form, importing none of the libraries that make such values."""

from dataclasses import is_dataclass
from typing import Any

from ..errors import MeasureError
from .mcp import mcp_sample
from .sample import Part, Sample
from .server_values import ServerInstructions


def to_sample(value: Any) -> Sample:
    """Return what an agent reads of a value. Raise MeasureError for a type that is not known."""
    if isinstance(value, ServerInstructions):
        return Sample((Part(_text(str(value))),), is_public=not value.private)
    if isinstance(value, str | bytes | bytearray):
        return Sample.of_text(_text(value))
    if isinstance(value, Sample):
        return value
    sample = mcp_sample(value) or _command_sample(value)
    if sample:
        return sample
    is_model = not isinstance(value, type) and (is_dataclass(value) or hasattr(value, "model_dump"))
    if isinstance(value, dict | list) or is_model:
        return Sample.of_json(value)
    raise MeasureError(
        f"cannot measure a value of type {type(value).__qualname__}. Pass the text or JSON that the agent reads, "
        "or teach the type with the pytest_output_economy_sample hook."
    )


def _command_sample(value: Any) -> Sample | None:
    if hasattr(value, "returncode") and hasattr(value, "check_returncode"):
        if value.stdout is None and value.stderr is None:
            raise MeasureError("the command's output was not captured. Run it with capture_output=True.")
        return _streams(value.stdout, value.stderr, failed=value.returncode != 0)
    if hasattr(value, "exit_code") and hasattr(value, "stdout_bytes"):
        return _streams(value.stdout_bytes, value.stderr_bytes, failed=value.exit_code != 0)
    if type(value).__name__ == "CaptureResult":
        return _streams(value.out, value.err, failed=None)
    return None


def _streams(stdout: str | bytes | None, stderr: str | bytes | None, failed: bool | None) -> Sample:
    streams = {"stdout": stdout, "stderr": stderr}
    return Sample(tuple(Part(_text(data), label=name) for name, data in streams.items() if data), "command", failed)


def _text(data: str | bytes | bytearray) -> str:
    if isinstance(data, str):
        return data.removeprefix("\ufeff")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise MeasureError(f"the output is not UTF-8 at byte {error.start}. Decode it first.") from None
