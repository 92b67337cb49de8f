from itertools import pairwise

import numpy as np

from causal_engine.arrays import Floats
from causal_engine.discovery.notes import EdgeNote
from causal_engine.graph import picture, svg
from causal_engine.graph.picture import Link, Node
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..design import STUDY
from ..drawing import PICTURE, PLACE, Drawing, sheet
from ..icons import GREEN, INK, LEAF, dot, line
from ..studies import Chosen, chosen
from .graph import eased
from .identify import DIRECT

_BAR, _ROW, _LINE = 0.66, 0.2, 0.008  # in columns
_KEY_COLUMNS = 3
_DASHES = 16  # across a column


@component(
    "Causal Graph",
    "4 Learn",
    [
        STUDY,
        Port("cause", "text", "A variable whose effect to light up, as Identify finds it. Unwired: the plain graph."),
        Port("outcome", "text", "With a cause: what it acts on. Unwired: the study's first outcome."),
        DIRECT,
        *PLACE,
    ],
    [
        *PICTURE,
        Port("edges", "text", "Each edge, with its origin and how often resampled runs found it again.", "list"),
        Port("undirected", "text", "The edges that still need a direction. Give them one with Edit Graph.", "list"),
        Port("atomic", "text", "The edges that are the only route from their cause to their effect.", "list"),
        Port("dagitty", "text", "The graph as lines of DAGitty text. Empty under Hops, which alters quotes.", "list"),
        Port("svg", "text", "The picture as lines of SVG. Stream a Panel without paths or indices to a file.", "list"),
    ],
    [
        line(INK, 4, 4, 12, 8, 20, 12, 4, 20, 12, 8),
        line(INK, 4, 12, 12, 8),
        *(dot(LEAF, 4, y, 2.8) for y in (4, 12, 20)),
        dot(GREEN, 12, 8, 2.8),
        dot(INK, 20, 12, 3.2),
    ],
    slow=True,
)
def solve(
    canvas: Canvas,
    study: Chosen | None,
    cause: str | None,
    outcome: str | None,
    direct: bool | None,
    at: Floats | None,
    size: float | None,
) -> Outputs:
    """Draw a study's whole graph, and list its edges with the evidence for each."""
    shown = (study or chosen(canvas)).study
    graph, notes = shown.named_graph, shown.edge_notes
    nodes, links = picture.pictured(
        graph,
        {name: variable.label for name, variable in shown.model.variables.items()},
        None if cause is None else shown.identify(cause, outcome, bool(direct)),
        shown.outcomes,
        {(note.cause, note.effect): note.stability for note in notes},
    )
    drawing = sheet(canvas, None, at, size, side=1)
    _draw(drawing, nodes, links)
    arrows, waiting = set(graph.edges), len(graph.undirected)
    canvas.captions.append(f"{len(graph.edges)} edges" + f"\n{waiting} undirected" * bool(waiting))
    return drawing.outputs() | {
        "edges": [_told(note, (note.cause, note.effect) in arrows) for note in notes],
        "undirected": [f"{first} -- {second}" for first, second in graph.undirected],
        "atomic": [f"{first} -> {second}" for first, second in graph.atomic_edges],
        "dagitty": graph.to_dagitty().splitlines() if canvas.native else [],
        "svg": svg.write(nodes, links).splitlines(),
    }


def _told(note: EdgeNote, directed: bool) -> str:
    stability = "" if note.stability is None else f", {note.stability:.0%} stable"
    return f"{note.cause} {'->' if directed else '--'} {note.effect}: {note.origin}{stability}"


def _draw(drawing: Drawing, nodes: list[Node], links: list[Link]) -> None:
    """A node is a bar with its label above, since the viewport's text keeps its size and colour."""
    columns = max(_KEY_COLUMNS, 1 + int(max(node.place[0] for node in nodes)))
    unit = 1 / (columns - 1 + _BAR)

    def placed(x: float, y: float) -> Floats:
        return unit * np.array([x, -_ROW * (y + 1)])

    def bar(text: str, x: float, y: float, colour: picture.Colour, width: float, broken: bool) -> None:
        _stroke(drawing, np.array([placed(x, y), placed(x + _BAR, y)]), width * unit, colour, 0.003, broken * unit)
        drawing.label(text, *placed(x, y - 0.15))

    for k, link in enumerate(links):
        stops = np.array([placed(x + along, y) for x, y in link.route for along in (0, _BAR)][1:-1])
        width, lift = unit * _LINE * (2 if link.lit or not link.directed else 1), 0.002 * k / len(links)
        _stroke(drawing, eased(stops), width, link.colour, lift, unit * (link.hidden or not link.directed))
        if link.directed:
            head = stops[-1] + 3 * unit * _LINE * np.array([[0, 0], [-2, 1], [-2, -1]])
            drawing.triangles(np.column_stack([head, np.full(3, lift)]), link.colour)
    for node in nodes:
        bar(node.label, *node.place, picture.NODE_COLOURS[node.role], 4 * _LINE, node.hidden)
    below = 2 + max(y for _, y in [*(node.place for node in nodes), *(stop for link in links for stop in link.route)])
    for k, entry in enumerate(picture.key(nodes, links)):
        width = _LINE * (4 if entry.box else 2)
        bar(entry.meaning, k % columns, below + k // columns, entry.colour, width, entry.line != "solid")


def _stroke(drawing: Drawing, points: Floats, width: float, colour: picture.Colour, lift: float, unit: float) -> None:
    """A line, which is dashed unless `unit`, the length that the dashes are scaled to, is 0."""
    if not unit:
        drawing.band(points, width, colour, lift)
        return
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    marks = np.linspace(0, along[-1], 2 + 2 * round(_DASHES * along[-1] / unit))
    ends = np.column_stack([np.interp(marks, along, axis) for axis in points.T])
    for dash in list(pairwise(ends))[::2]:
        drawing.band(dash, width, colour, lift)
