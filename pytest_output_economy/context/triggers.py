"""When a rule or a skill loads, going by its front matter."""

import posixpath
from dataclasses import dataclass

from ..hosts.table import Catalogue, Host, Rules
from ..markdown import FrontMatter

_EVERY_FILE = {"*", "**", "**/*", "**/**"}


@dataclass(frozen=True)
class Trigger:
    """Whether the body is eager, and why. `summary` is what the agent is always shown of a lazy one."""

    eager: bool
    why: str
    summary: str = ""
    summary_why: str = ""
    #: A sentence, if the host would refuse the file.
    rejection: str = ""


def of_rule(rules: Rules, front: FrontMatter) -> Trigger:
    """Return the trigger of a rule that is one of `rules`."""
    globs = front.globs(rules.globs)
    if front.flag(rules.always):
        return Trigger(True, f"rule with {rules.always}")
    if _EVERY_FILE.intersection(globs):
        return Trigger(True, "rule for every file")
    if rules.eager_by_default and not globs:
        return Trigger(True, f"rule with no {rules.globs}")
    if rules.eager_by_default and front.late:
        return Trigger(True, "rule whose front matter is not on line 1")
    if globs:
        return Trigger(False, f"rule for {', '.join(globs)}")
    if rules.described and (description := front.text("description")):
        return Trigger(False, "rule that the agent chooses", description, "rule description")
    return Trigger(False, "rule attached by hand")


def of_entry(catalogue: Catalogue, front: FrontMatter, host: Host, label: str) -> Trigger:
    """Return the trigger of the skill, command or subagent whose path is `label`."""
    why = f"{catalogue.noun} body"
    name = front.text("name") or posixpath.basename(label.removesuffix(catalogue.suffix))
    description = " ".join(filter(None, map(front.text, host.description_keys)))
    rejection = ""
    if host.longest_description and len(description) > host.longest_description:
        rejection = (
            f"{host.name} would reject {label}: its description of {len(description):,} characters "
            f"is over the limit of {host.longest_description:,}. Shorten it."
        )
    description = description or front.body.lstrip().partition("\n")[0]
    override = None
    # A command is a kind of skill, and a subagent is not.
    if catalogue.noun != "subagent":
        description = description[: host.description_characters]
        override = host.skill_overrides.get(name)
    if front.flag(host.unlisted_key) or override in ("off", "user-invocable-only"):
        return Trigger(False, why)
    if override == "name-only":
        return Trigger(False, why, name, f"{catalogue.noun} name")
    summary = f"{name}: {description}"
    if host.lists_paths:
        summary += f" ({label})"
    return Trigger(False, why, summary, f"{catalogue.noun} description", rejection)
