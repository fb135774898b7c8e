"""What an agent reads from `ui`, a command that drives an app's screen.

A device answers each request with the whole accessibility tree. `Formatter.view` reduces that to what the agent needs
next, and `as_text` and `as_mcp` render a view for the command line and for an MCP host.
"""

from typing import Any

Node = dict[str, Any]
View = dict[str, Any]

HELP = """\
Usage:
  ui snapshot                       list the elements that you can act on
  ui press REF [--timeout SECONDS]  press an element, and show what changed
  ui read REF                       print an element's text
A REF is the handle at the start of an element's line.
"""
INTERACTIVE = frozenset({"button", "link", "switch", "textfield"})
RECOVERY = ("code", "session", "refsGeneration", "retriable", "hint")
DIGEST_ELEMENTS = 2


class Formatter:
    """One session. It remembers the last tree, so that it can say what changed."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}

    def view(self, response: dict[str, Any]) -> View:
        if "error" in response:
            return self.error(response)
        if "text" in response:
            return {"text": response["text"]}
        before, self._nodes = self._nodes, {node["ref"]: node for node in response["nodes"]}
        if response["request"]["command"] == "press":
            return self.diff(before)
        if before == self._nodes:
            return {"summary": "Unchanged. The refs still hold."}
        return {"summary": response["screen"], "elements": self.interactive()}

    def diff(self, before: dict[str, Node]) -> View:
        added = [node for ref, node in self._nodes.items() if ref not in before and not node.get("covered")]
        removed = [f"@{ref}" for ref, node in before.items() if ref not in self._nodes and not node.get("covered")]
        view = {"summary": "Settled.", "removed": removed, "added": self.added(added)}
        # A diff with nothing to press would send the agent back for a snapshot.
        if not any(node["role"] in INTERACTIVE for node in added):
            view["unchanged"] = self.tail()
        return {key: value for key, value in view.items() if value}

    def added(self, nodes: list[Node]) -> list[View]:
        return [self.element(node) for node in nodes]

    def tail(self) -> list[View]:
        return self.interactive()

    def interactive(self) -> list[View]:
        nodes = self._nodes.values()
        return [self.element(node) for node in nodes if node["role"] in INTERACTIVE and not node.get("covered")]

    def element(self, node: Node) -> View:
        return {"ref": f"@{node['ref']}", "role": node["role"], "label": node["label"]}

    def error(self, response: dict[str, Any]) -> View:
        error = response["error"]
        return {
            "error": error["message"],
            "code": error["code"],
            "session": response["session"],
            "refsGeneration": response["generation"],
            "retriable": not error["delivered"],
            "hint": "Take a snapshot." if error["delivered"] else "Nothing was pressed. Press again with --timeout 15.",
        }


def digest(view: View) -> View:
    """Return the view with only the first elements of each list, for an agent that is short of context."""
    lists = {key: view[key] for key in ("elements", "added", "unchanged") if key in view}
    more = sum(len(elements[DIGEST_ELEMENTS:]) for elements in lists.values())
    return (
        view | {key: elements[:DIGEST_ELEMENTS] for key, elements in lists.items()} | ({"more": more} if more else {})
    )


def as_text(view: View) -> str:
    lines = [view.get("summary") or view.get("text") or f"error: {view['error']}"]
    lines += [f"{field}: {_word(view[field])}" for field in RECOVERY if field in view]
    lines += [_line(element) for element in view.get("elements", ())]
    lines += [f"- {ref}" for ref in view.get("removed", ())]
    lines += [f"+ {_line(element)}" for element in view.get("added", ())]
    lines += [f"= {_line(element)}" for element in view.get("unchanged", ())]
    if "more" in view:
        lines.append(f"({view['more']} more)")
    return "\n".join(lines) + "\n"


def as_mcp(view: View) -> dict[str, Any]:
    return {"content": [], "structuredContent": view, "isError": "error" in view}


def _line(element: View) -> str:
    return f'{element.get("ref", "")} {element["role"]} "{element["label"]}"'.lstrip()


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
