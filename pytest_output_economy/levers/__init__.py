"""Ways to cut what an agent reads. None needs pytest.

A lever that is off, or that fails inside, returns its input unchanged.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .agents import audit_agents, render_contract
    from .compaction import compact
    from .contract import Contract, contract_for
    from .delegation import advise_delegation
    from .delta import boot_delta
    from .fail_open import apply
    from .findings import fingerprint, merge_findings, read_findings
    from .loops import find_loops, signature
    from .patches import wasteful_rewrite
    from .profiles import trim_context
    from .replies import fit_reply, reply_breaches
    from .resume import resume_pack
    from .savings import read_savings
    from .shrinking import shrink
    from .switches import LEVERS, is_on

__all__ = [
    "LEVERS",
    "Contract",
    "advise_delegation",
    "apply",
    "audit_agents",
    "boot_delta",
    "compact",
    "contract_for",
    "find_loops",
    "fingerprint",
    "fit_reply",
    "is_on",
    "merge_findings",
    "read_findings",
    "read_savings",
    "render_contract",
    "reply_breaches",
    "resume_pack",
    "shrink",
    "signature",
    "trim_context",
    "wasteful_rewrite",
]

# The hook imports this package before every tool call, so each name loads on first use.
_HOMES = {
    "Contract": ".contract",
    "LEVERS": ".switches",
    "advise_delegation": ".delegation",
    "apply": ".fail_open",
    "audit_agents": ".agents",
    "boot_delta": ".delta",
    "compact": ".compaction",
    "contract_for": ".contract",
    "find_loops": ".loops",
    "fingerprint": ".findings",
    "fit_reply": ".replies",
    "is_on": ".switches",
    "merge_findings": ".findings",
    "read_findings": ".findings",
    "read_savings": ".savings",
    "render_contract": ".agents",
    "reply_breaches": ".replies",
    "resume_pack": ".resume",
    "shrink": ".shrinking",
    "signature": ".loops",
    "trim_context": ".profiles",
    "wasteful_rewrite": ".patches",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
