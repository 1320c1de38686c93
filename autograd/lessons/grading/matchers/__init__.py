"""Matchers find the subexpressions of a step's formula at which a student can make a mistake.

A matcher takes a `StepContext` and yields a `Match` for each. The table in mistake_rules.py says
what the student writes there instead.
"""

from . import backward, forward, update
from .context import MAX_ALTERNATIVE_COUNT, Confusion, Match, StepContext

__all__ = [
    "MAX_ALTERNATIVE_COUNT",
    "Confusion",
    "Match",
    "StepContext",
    "backward",
    "forward",
    "update",
]
