"""Front matter as people write it, which is often not valid YAML: each key is read on its own."""

import re
from dataclasses import dataclass
from functools import lru_cache

_OPENING = re.compile(r"(?P<blank>(?:[ \t]*\r?\n)*+)---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_KEY = re.compile(r"""^["']?(\w[\w-]*)["']?[ \t]*:""", re.MULTILINE)
_PLAIN = re.compile(r"\w[^\n#]*")
_COMMENT = re.compile(r"(?<!\S)#.*")
# A comma within braces belongs to its glob.
_GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")


@dataclass(frozen=True)
class FrontMatter:
    """`values` are as written. `late` says that blank lines come first, where a host may not look."""

    values: dict[str, str]
    body: str
    late: bool = False

    def text(self, key: str) -> str:
        written = self.values.get(key, "")
        value = _parse(written)
        return (written if value is None else value).strip()

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "on")

    def globs(self, key: str) -> list[str]:
        """Read a YAML list, a flow list or a comma-separated line, quoted or not."""
        written = _COMMENT.sub("", self.values.get(key, "")).strip()
        if written.startswith("[") and written.endswith("]"):
            written = written[1:-1]
        globs = (item.strip().removeprefix("-").strip(" \t\"'") for item in _GLOB.findall(written))
        return [glob for glob in globs if glob not in ("", "null", "~", "|", ">", "|-", ">-")]


def split(text: str) -> tuple[str, str]:
    """Return the front matter with its fences, empty if there is none, and the rest."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return (text[: closing.end()], text[closing.end() :]) if closing else ("", text)


def parse(text: str) -> FrontMatter:
    head, body = split(text)
    _, *pieces = _KEY.split(head.rstrip().removesuffix("---"))
    values = dict(zip(pieces[::2], pieces[1::2], strict=True))
    # With no key in it, it is prose between two rules.
    return FrontMatter(values, body, late=not head.startswith("---")) if values else FrontMatter({}, text)


@lru_cache(maxsize=4096)
def _parse(written: str) -> str | None:
    """Return the string that YAML reads, or None where the value stands as it is written."""
    if written.lstrip()[:1] in ("", "[", "{") or _PLAIN.fullmatch(written.strip()):
        return None
    import yaml

    try:
        value = yaml.load(f"key: {written}", yaml.BaseLoader)["key"]
        # An escape can spell half of a surrogate pair, which has no size in UTF-8.
        return value.encode().decode() if isinstance(value, str) else None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
