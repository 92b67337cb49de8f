"""Everything that the server does, each declared once: a request's shape, and a function."""

from . import asking, checking, learning, occupants, simulating
from .registry import OPERATIONS, Operation

__all__ = ["OPERATIONS", "Operation", "asking", "checking", "learning", "occupants", "simulating"]
