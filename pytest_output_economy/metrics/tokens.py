"""Exact token counts, from a named tokenizer. Nothing here estimates."""

import sys
from collections.abc import Callable, Sized
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from ..errors import InputError, MeasureError
from ..files import read_text
from ..settings import Settings
from ..wording import suggestion
from .measurement import Measurement

DEFAULT_ENCODING = "o200k_base"
# The encodings whose vocabulary comes inside toktok, and so needs no download.
_BUNDLED = (DEFAULT_ENCODING, "cl100k_base")

Encode = Callable[[str], Sized]


@dataclass(frozen=True, slots=True)
class Tokenizer:
    """`name` labels every count, since two tokenizers never agree."""

    name: str
    _encode: Encode

    def count(self, text: str) -> int:
        """Count `text` as ordinary text: no special token is added, and none is recognised in it."""
        try:
            return len(self._encode(text))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # The libraries are Rust, whose panics are no `Exception`.
            raise MeasureError(f"the tokenizer {self.name} cannot count this text: {error!s:.200}") from None


def tokenizer_for(settings: Settings) -> Tokenizer | None:
    """Return the settings' tokenizer, or None if they name none. Raise InputError if it cannot be loaded."""
    return load_tokenizer(settings.tokenizer, settings.root) if settings.tokenizer else None


def report_tokenizer(settings: Settings) -> Tokenizer | None:
    """Return the tokenizer for figures that are only shown: the settings', else o200k_base if the extra is installed.

    Nothing that passes or fails may use it, since installing a package must not change a verdict.
    """
    if settings.tokenizer:
        return tokenizer_for(settings)
    if find_spec("toktok") is None:
        return None
    return load_tokenizer(DEFAULT_ENCODING, settings.root)


def with_tokens(measurement: Measurement, tokenizer: Tokenizer | None) -> Measurement:
    """Return the measurement with its tokens counted, or as it is if there is no tokenizer."""
    if tokenizer is None:
        return measurement
    return replace(measurement, tokens=tokenizer.count(measurement.text), tokenizer=tokenizer.name)


def load_tokenizer(name: str, folder: Path) -> Tokenizer:
    """Load an OpenAI encoding, a Hugging Face `owner/model`, or a `.json` file whose path starts at `folder`."""
    outcome = _load_once(name, folder)
    if isinstance(outcome, str):
        raise InputError(f"tokenizer {name!r}: {outcome}")
    return outcome


@lru_cache(maxsize=8)
def _load_once(name: str, folder: Path) -> Tokenizer | str:
    """Return the tokenizer or why there is none, so that a failed download is not tried again by every test."""
    try:
        if name in _BUNDLED and find_spec("toktok"):
            return Tokenizer(name, _toktok(name))
        if "/" in name or name.endswith(".json"):
            return Tokenizer(name, _hugging_face(name, folder))
        return Tokenizer(name, _tiktoken(name))
    except ImportError as error:
        return f"{error.name} is not installed. Run: pip install 'pytest-output-economy[tokens]'"
    except InputError as error:
        return str(error)


def _toktok(name: str) -> Encode:
    import toktok  # type: ignore[import-untyped]

    def encode(text: str) -> Sized:
        # With no limit this only counts, and spares each call the threads that `batch_count` sets up.
        _, tokens = toktok.truncate(text, sys.maxsize, name)
        return range(tokens)

    return encode


def _tiktoken(name: str) -> Encode:
    import tiktoken

    known = tiktoken.list_encoding_names()
    if name not in known:
        raise InputError(f"not a tiktoken encoding, an owner/model or a .json file. {suggestion(name, known)}")
    try:
        return tiktoken.get_encoding(name).encode_ordinary
    except (OSError, ValueError) as error:
        raise InputError(
            f"its vocabulary could not be downloaded ({type(error).__name__}). "
            "Set TIKTOKEN_CACHE_DIR to a folder that holds it, or name a tokenizer.json."
        ) from None


def _hugging_face(name: str, folder: Path) -> Encode:
    import tokenizers

    text = read_text(folder / name if name.endswith(".json") else _download(name))
    try:
        compiled = tokenizers.Tokenizer.from_str(text).compile()
    except ValueError as error:
        raise InputError(f"not a tokenizer.json: {error!s:.200}") from None
    # Many files ask for truncation or padding to a model's window, which would be counted in place of the text.
    return partial(compiled.encode, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None)


def _download(model: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, "tokenizer.json"))
    except Exception as error:  # Its HTTP client's errors share no base class with its own.
        raise InputError(
            f"its tokenizer.json could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the name, or save the file and give its path."
        ) from None
