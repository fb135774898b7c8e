"""Get one reply from one model: a command, or an OpenAI-compatible endpoint."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..capture.command import run
from ..errors import OutputEconomyError
from ..secrets import MASK, mask

#: One table of the `models` setting.
Model = Mapping[str, Any]

REPEAT_VARIABLE = "OUTPUT_ECONOMY_REPEAT"
_OWN_HEADERS = ("accept", "content-type", "user-agent")


class Unavailable(OutputEconomyError):
    """A model could not answer."""


def ask(model: Model, prompt: str, repeat: int, timeout: float, root: Path) -> str:
    """Return the model's reply within `timeout` seconds, or raise Unavailable. Neither holds a key."""
    try:
        if "command" in model:
            reply = _ask_command(model, prompt, repeat, timeout, root)
        else:
            reply = _ask_endpoint(model, prompt, timeout)
    except OutputEconomyError as error:
        raise Unavailable(_without_keys(str(error), model)) from None
    if not reply.strip():
        raise Unavailable("its reply was empty")
    return _without_keys(reply, model)


def _ask_command(model: Model, prompt: str, repeat: int, timeout: float, root: Path) -> str:
    done = run(model["command"], cwd=root, env={REPEAT_VARIABLE: str(repeat)}, stdin=prompt, timeout=timeout)
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise Unavailable(f"exit code {done.returncode}" + (f": {last_line}" if last_line else ""))
    return done.stdout


def _ask_endpoint(model: Model, prompt: str, timeout: float) -> str:
    import asyncio

    key = os.environ.get(model["key_env"], "").strip() if "key_env" in model else "none"
    if not key:
        raise Unavailable("the variable that key_env names is not set")
    try:
        import openai
    except ImportError:
        raise Unavailable("an endpoint needs the extra [signals]: pip install openai") from None
    try:
        # The client's own timeout is for each read, so a reply that trickles would never end.
        return asyncio.run(asyncio.wait_for(_complete(model, prompt, key), timeout))
    except TimeoutError:
        raise Unavailable(f"no reply in {timeout:g} s") from None
    except openai.APIStatusError as error:
        # Providers quote a part of the key that they refuse.
        detail = "the key was refused" if error.status_code in (401, 403) else error.body
        raise Unavailable(f"HTTP {error.status_code}: {detail}") from None
    except openai.APIConnectionError:
        raise Unavailable("cannot connect to its url") from None
    except Exception as error:
        # The client takes any 200 for a completion, and fails in many ways on one that is not.
        raise Unavailable(f"no chat completion came back ({type(error).__name__})") from None


async def _complete(model: Model, prompt: str, key: str) -> str:
    import openai

    async with openai.AsyncOpenAI(base_url=model["url"], api_key=key, timeout=None) as client:
        # The client adds headers from OPENAI_* variables, which were not meant for this endpoint.
        headers: dict[str, Any] = {
            name: openai.Omit() for name in client.default_headers if name.lower() not in _OWN_HEADERS
        }
        completion = await client.chat.completions.create(
            model=model["model"],
            messages=[{"role": "user", "content": prompt}],
            extra_headers=headers | {"Authorization": f"Bearer {key}"},
            extra_body=model.get("options"),
        )
    return (completion.choices[0].message.content or "").encode(errors="replace").decode()


def _without_keys(text: str, model: Model) -> str:
    """Hide the model's key, however plain it is, and every other secret: a command may print its own."""
    key = os.environ.get(model.get("key_env", ""), "").strip()
    if key:
        text = text.replace(key, MASK)
    return mask(text)
