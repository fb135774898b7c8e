"""Write once what many URLs or paths start with: `{"prefixes": {"$a": "https://host/repo"}, "url": "$a/issues"}`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, product
from string import ascii_lowercase
from typing import Any

from .pieces import Cost

# A URL, a path or a URN. A prefix is the whole of one, or ends before one of its separators.
_ADDRESS = re.compile(r"(?=[^/]*/|[a-z]+:\S+:)\S{12,400}")
_SEPARATOR = re.compile(r"(?<![/:])(?:[/?#]|:(?!/))|$")
_MARKED = re.compile(r"\$[a-z]+(?:[/:?#]|$)")


def with_prefixes(value: Any, cost: Cost) -> Any:
    """Return a JSON value with its shared prefixes in a legend. Anything but an object goes under the key `value`.

    `cost` gives the size of a text, and so decides which prefixes are worth a name.
    """
    strings: list[str] = []
    _map_strings(value, strings.append)
    uses = Counter(strings)
    if any(map(_MARKED.match, uses)):
        return value  # Its own text would be mistaken for a short name.
    address_uses = {text: uses[text] for text in filter(_ADDRESS.fullmatch, uses)}
    chosen = _choose(address_uses, cost)
    if not chosen:
        return value
    names = dict(zip(chosen, _short_names(), strict=False))
    shortened = {}
    for prefix, addresses in chosen.items():
        for address in addresses:
            shortened[address] = names[prefix] + address[len(prefix) :]
    value = _map_strings(value, lambda text: shortened.get(text, text))
    if not isinstance(value, dict) or "prefixes" in value or value.keys() == {"value"}:
        value = {"value": value}
    return {"prefixes": {name: prefix for prefix, name in names.items()}} | value


def _choose(uses: dict[str, int], cost: Cost) -> dict[str, list[str]]:
    """Return the prefixes that pay for their place in the legend, each with the addresses that it shortens.

    Longer prefixes are tried first. One that does not pay leaves its addresses to the next shorter one.
    """
    totals: Counter[str] = Counter()
    parents = {}
    for address, times in uses.items():
        parent = ""
        for separator in _SEPARATOR.finditer(address, 1):
            prefix = address[: separator.start()]
            totals[prefix] += times
            parents[prefix] = parent
            parent = prefix
    name_cost = cost("$a")
    entry_cost = cost('"$a":"",')
    waiting = {address: [address] for address in uses}
    chosen = {}
    for prefix in sorted(totals, key=len, reverse=True):
        addresses = waiting.pop(prefix, [])
        times = sum(uses[address] for address in addresses)
        if times > 1:
            # It has to beat the nearest prefix that more addresses share, which is likely to be chosen anyway.
            rival = parents[prefix]
            while totals[rival] == totals[prefix]:
                rival = parents[rival]
            size = cost(prefix)
            if times * (size - max(cost(rival), name_cost)) > size + entry_cost:
                chosen[prefix] = addresses
                continue
        waiting.setdefault(parents[prefix], []).extend(addresses)
    return dict(sorted(chosen.items()))


def _short_names() -> Iterator[str]:
    for length in count(1):
        for letters in product(ascii_lowercase, repeat=length):
            yield "$" + "".join(letters)


def _map_strings(value: Any, change: Callable[[str], Any]) -> Any:
    """Return a copy of a value with each string changed. Keys stay."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_map_strings(item, change) for item in value]
    if isinstance(value, dict):
        return {key: _map_strings(item, change) for key, item in value.items()}
    return value
