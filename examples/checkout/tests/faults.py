"""Ways to break the formatter. Each makes its output smaller, and the session dearer."""

from functools import partial

from uiformat import RECOVERY, Formatter


def without(key, mapping):
    return {name: value for name, value in mapping.items() if name != key}


class NoRefs(Formatter):
    def element(self, node):
        return without("ref", super().element(node))


class NoAddedRefs(Formatter):
    def added(self, nodes):
        return [without("ref", element) for element in super().added(nodes)]


class NoTail(Formatter):
    def tail(self):
        return []


class NoRecoveryField(Formatter):
    def __init__(self, field):
        super().__init__()
        self.field = field

    def error(self, response):
        return without(self.field, super().error(response))


FAULTS = {
    "no-refs": NoRefs,
    "no-added-refs": NoAddedRefs,
    "no-tail": NoTail,
    **{f"no-{field}": partial(NoRecoveryField, field) for field in RECOVERY},
}
