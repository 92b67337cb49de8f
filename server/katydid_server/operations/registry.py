"""Declaring an operation. Routes, guards and the OpenAPI document derive from the declarations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_type_hints


@dataclass(frozen=True)
class Operation:
    """`run` takes the library, the route's parts, and by name the parsed `request` or raw `body` if it wants them."""

    method: str
    route: str
    run: Callable[..., Any]
    types: dict[str, Any]
    public: bool  # answers without the token


OPERATIONS: dict[str, Operation] = {}


def operation[F: Callable[..., Any]](method: str, route: str, *, public: bool = False) -> Callable[[F], F]:
    def declare(run: F) -> F:
        OPERATIONS[run.__name__] = Operation(method, route, run, get_type_hints(run), public)
        return run

    return declare
