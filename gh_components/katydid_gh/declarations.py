"""What a component takes and gives. Native components, Hops endpoints and the manual all derive from this."""

from typing import Literal, NamedTuple

#: Raised when a placed component and the server could no longer understand each other.
PROTOCOL = 1

Kind = Literal[
    "number",
    "boolean",
    "text",
    "value",  # a number or text, as it comes
    "path",  # of a file; a relative one starts at the definition's folder
    "geometry",  # closed Breps, extrusions, SubDs, meshes and blocks
    "surfaces",  # the same, open or closed
    "study",  # these four are tokens: text that the server made, and that only it reads
    "massing",
    "context",
    "question",
    "point",
    "polyline",
    "mesh",
]


class Port(NamedTuple):
    """`access` is how the server matches data. On the canvas every input is a tree, so a solution is one request."""

    name: str
    kind: Kind
    help: str  # the tooltip: meaning, unit, range and default
    access: Literal["item", "list"] = "item"


class Declaration(NamedTuple):
    name: str  # in routes and file names
    title: str
    panel: str  # of the Katydid tab
    summary: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    remembers: bool = False  # keeps a text in the definition, from one solution and one opening to the next
