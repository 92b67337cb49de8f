"""A graph as an SVG picture that needs no fonts, scripts or style sheets."""

import re
import textwrap
import unicodedata
from html import escape
from itertools import accumulate, pairwise
from operator import add

from .picture import INK, NODE_COLOURS, Colour, Link, Node, key

_FONT, _LINE, _LETTER = 12, 13, 6.9  # pixels; the last is a generous mean width
_WRAP, _ROW, _MARGIN, _PADDING, _HEAD = 24, 40, 20, 9, 7
_LEAST_GAP, _MOST_GAP, _GAP_PER_ROW = 68, 150, 26  # between layers: the steeper the edges, the wider
_WHITE, _QUIET = (255, 255, 255), (105, 110, 107)
_SOLID = ("asked", "outcome")  # boxes filled with their colour; others have a tint of it
_TINTS = {"": 0.07, "aside": 0.0}
_DASHED, _DOTTED = ' stroke-dasharray="5 3"', ' stroke-dasharray="1 4" stroke-linecap="round"'
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write(nodes: list[Node], links: list[Link]) -> str:
    columns = _Columns(nodes, links)
    bottom = _y(max([node.place[1] for node in nodes] + [y for link in links for _, y in link.route], default=0))
    legend, key_width = _legend(nodes, links, bottom + _ROW)
    width, height = round(max(columns.end, key_width) + _MARGIN), round(bottom + _ROW * (1.5 if legend else 0.9))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'role="img" font-family="Helvetica, Arial, sans-serif" font-size="{_FONT}">',
            "<title>Causal graph</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *(_link(link, columns) for link in links),
            *(_node(node, columns) for node in nodes),
            *legend,
            "</svg>\n",
        ]
    )


class _Columns:
    """A layer's boxes are all as wide as its longest label, and edges only bend in the gaps between layers."""

    def __init__(self, nodes: list[Node], links: list[Link]) -> None:
        self.lines = {node.name: _wrapped(node.label) for node in nodes}
        self._widths = [0.0] * (1 + int(max((node.place[0] for node in nodes), default=0)))
        for node in nodes:
            layer = int(node.place[0])
            self._widths[layer] = max(self._widths[layer], max(map(_width, self.lines[node.name])) + 2 * _PADDING)
        gaps = [float(_LEAST_GAP)] * len(self._widths)
        for (x, y), (_, next_y) in (step for link in links for step in pairwise(link.route)):
            gaps[int(x)] = min(max(gaps[int(x)], _GAP_PER_ROW * abs(next_y - y)), _MOST_GAP)
        self._lefts = list(accumulate(map(add, self._widths, gaps, strict=True), initial=float(_MARGIN)))
        self.end = self._lefts[-1] - gaps[-1]

    def x(self, layer: float, across: float = 0.5) -> float:
        return self._lefts[int(layer)] + across * self._widths[int(layer)]


def _link(link: Link, columns: _Columns) -> str:
    # An undirected edge meets its boxes off centre, clear of the arrowheads.
    route = [(layer, _y(y) + (0 if link.directed else 7)) for layer, y in link.route]
    end, level = columns.x(route[-1][0], 0), route[-1][1]
    path = f"M{columns.x(route[0][0], 1):.1f} {route[0][1]:.1f}"
    for (layer, y), (following, next_y) in pairwise(route):
        left, right = columns.x(layer, 1), columns.x(following, 0) - _HEAD
        middle = (left + right) / 2
        path += f"H{left:.1f}C{middle:.1f} {y:.1f} {middle:.1f} {next_y:.1f} {right:.1f} {next_y:.1f}"
    path += f"H{end - _HEAD * link.directed:.1f}"
    colour = _hex(link.colour)
    dashes = _DOTTED if not link.directed else _DASHED * link.hidden
    weight = 1.8 if link.lit or not link.directed else 1 if link.role else 1.2
    head = f'<path d="M{end:.1f} {level:.1f}l-{_HEAD + 1} -4v8z" fill="{colour}"/>' * link.directed
    title = _text((" → " if link.directed else " – ").join(link.ends))
    return (
        f'<g class="{f"edge {link.role}".strip()}"><title>{title}</title>'
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{weight}"{dashes}/>{head}</g>'
    )


def _node(node: Node, columns: _Columns) -> str:
    fill, outline = _fill(node.role), _hex(NODE_COLOURS[node.role])
    ink = _hex(_WHITE if node.role in _SOLID else _QUIET if node.role == "aside" else INK)
    lines, width = columns.lines[node.name], columns.x(node.place[0], 1) - columns.x(node.place[0], 0)
    x, y, height = columns.x(node.place[0]), _y(node.place[1]), 20 + 6 * len(lines)
    first = y + 0.35 * _FONT - _LINE * (len(lines) - 1) / 2
    words = "".join(
        f'<text x="{x:.1f}" y="{first + k * _LINE:.1f}" text-anchor="middle" fill="{ink}">{_text(line)}</text>'
        for k, line in enumerate(lines)
    )
    return (
        f'<g class="{f"node {node.role}".strip()}"><title>{_text(node.name)}</title>'
        f'<rect x="{x - width / 2:.1f}" y="{y - height / 2:.1f}" width="{width:.1f}" height="{height}" '
        f'rx="{13 if node.hidden else 5}" fill="{fill}" stroke="{outline}"{_DASHED * node.hidden}/>{words}</g>'
    )


def _legend(nodes: list[Node], links: list[Link], y: float) -> tuple[list[str], float]:
    """A row that explains the marks in use, and its width."""
    parts, x = [], float(_MARGIN)
    for meaning, colour, line, box in key(nodes, links):
        dashes = {"dashed": _DASHED, "dotted": _DOTTED}.get(line, "")
        mark = f'<path d="M0 0h22" stroke="{_hex(colour)}" stroke-width="2"{dashes}/>'
        if box:
            mark = f'<rect y="-6" width="22" height="12" rx="3" fill="{_fill(box)}" stroke="{_hex(colour)}"/>'
        words = f'<text x="28" y="4" fill="{_hex(INK)}">{meaning}</text>'
        parts.append(f'<g class="key" transform="translate({x:.1f} {y:.1f})">{mark}{words}</g>')
        x += 48 + _width(meaning)
    return parts, x


def _fill(role: str) -> str:
    strength = 1 if role in _SOLID else _TINTS.get(role, 0.2)
    red, green, blue = (round(255 - strength * (255 - part)) for part in NODE_COLOURS[role])
    return _hex((red, green, blue))


def _y(height: float) -> float:
    return _MARGIN + _ROW * (height + 0.4)


def _wrapped(label: str) -> list[str]:
    """At most two lines, which lengthen before anything is cut."""
    width = min(max(_WRAP, len(label) // 2 + 8), 2 * _WRAP)
    return textwrap.wrap(label, width, max_lines=2, placeholder="…") or [""]


def _width(text: str) -> float:
    wide = sum(0.8 if unicodedata.east_asian_width(letter) in "WF" else 0.3 * letter.isupper() for letter in text)
    return _LETTER * (len(text) + wide)


def _text(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text)).replace("\\", "&#92;")  # Hops cannot carry a backslash


def _hex(colour: Colour) -> str:
    return "#" + bytes(colour).hex()
