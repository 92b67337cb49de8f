"""The language of edits: one to a line, such as `remove Wall Area -> Window Area`."""

import re
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..discovery.knowledge import Knowledge
from ..errors import BadInput, shown, suggestion
from ..graph.dag import Edge, Graph
from ..tables.names import matching
from .decisions import combined
from .draft import Draft

MAX_EDITS = 1000
MAX_LINE = 10_000
_QUOTED = r'"[^"]*"|`[^`]*`'
_ARROW = r"<->|->|<-|--|→|←|↔"
_DAGITTY = re.compile(r"\s*(p?dag|digraph)\s*\{", re.IGNORECASE)
_Link = tuple[str, str, str]  # two names, and "->", "--" or "<->"


def edit_texts(edits: Any) -> list[str]:
    """Each line on its own, but DAGitty text whole."""
    texts = []
    for edit in [edits] if isinstance(edits, str | Graph) or not isinstance(edits, Iterable) else edits:
        text = edit.to_dagitty() if isinstance(edit, Graph) else edit
        if not isinstance(text, str):
            raise BadInput(f"edits: {shown(edit)} is not an edit. Give text, such as 'add A -> B'.", "edits")
        text = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("# "))
        whole = text.rfind("}") + 1 or len(text) if _DAGITTY.match(text) else 0
        texts += [part.strip() for part in (text[:whole], *text[whole:].splitlines()) if part.strip()]
        if len(texts) > MAX_EDITS:
            raise BadInput(f"edits: there are over {MAX_EDITS:,}. Give the whole graph as DAGitty text.", "edits")
    return texts


def summary(texts: list[str]) -> str:
    """For the history."""
    return "; ".join(
        f"Replace the graph ({zlib.crc32(text.encode(errors='replace')):08x})" if _DAGITTY.match(text) else text
        for text in texts
    )


def apply_edit(draft: Draft, text: str) -> None:
    if _DAGITTY.match(text):
        return replace_graph(draft, Graph.from_dagitty(text))
    if len(text) > MAX_LINE:
        raise draft.bad(f"{shown(text)} is over {MAX_LINE:,} characters long. Split it into several lines.")
    start, *rest = _split(rf"{_ARROW}|=", text)
    word, _, after = text.partition(" ")
    verb = word.casefold().rstrip(":")
    # A column may be called "Drop height".
    if verb in _VERBS and not (rest and matching(start, draft.names)) and rest[:1] != ["="]:
        return _VERBS[verb](draft, after.strip())
    if rest[:1] == ["="]:
        name = _unquoted(re.sub(r"^add\s+", "", start, flags=re.I) if not matching(start, draft.names) else start)
        return draft.define(name or _refuse(draft, text), "".join(rest[1:]).strip())
    if not rest or (not matching(start, draft.names) and matching(start.partition(" ")[2], draft.names)):
        raise draft.bad(f"{shown(text)} is not an edit: {shown(word)} is not a verb. {suggestion(word, _VERBS)}")
    return _add(draft, text)


def replace_graph(draft: Draft, graph: Graph, origin: str = "user") -> None:
    """Edges that stay keep their notes, and those that go count as removed."""
    names = {node: node if node in graph.latent else draft.named(node) for node in graph.nodes}

    def renamed(pairs: list[Edge]) -> list[Edge]:
        return [(names[first], names[second]) for first, second in pairs]

    graph = Graph(
        renamed(graph.edges),
        names.values(),
        latent=graph.latent,
        undirected=renamed(graph.undirected),
        confounded=renamed(graph.confounded),
        marks={names[node]: marks for node, marks in graph.marks.items()},
    )
    kept = {*graph.edges, *graph.undirected, *(pair[::-1] for pair in graph.undirected)}
    before = [*draft.edges, *draft.undirected, *(pair[::-1] for pair in draft.undirected)]
    draft.removed = {edge: None for edge in (*draft.removed, *before) if edge not in kept}
    draft.stated = {name: text for name, text in draft.stated.items() if name in graph.nodes}
    undecided = [note for pair, note in draft.undirected.items() if pair not in graph.edges]
    old = [*draft.edges.values(), *undecided]
    draft.take(graph, old)
    for links in (draft.edges, draft.undirected):
        links |= {edge: replace(note, origin=origin) for edge, note in links.items() if origin != "user"}  # type: ignore[arg-type]


def _add(draft: Draft, text: str) -> None:
    for first, second, arrow in _links(draft, text):
        if arrow == "->":
            draft.add(first, second)
        elif arrow == "<->":
            draft.nodes |= dict.fromkeys((first, second))
            draft.confounded[first, second] = None
        else:
            draft.join(first, second)


def _remove(draft: Draft, text: str) -> None:
    for first, second, arrow in _links(draft, text):
        if arrow == "<->":
            draft.confounded = {pair: None for pair in draft.confounded if set(pair) != {first, second}}
            continue
        ways = [(first, second), (second, first)][: 1 + (arrow == "--")]
        if not (draft.joins(first, second) or any(way in draft.edges or way in draft.removed for way in ways)):
            raise _absent(draft, first, second)
        for way in ways:
            draft.remove(*way)


def _reverse(draft: Draft, text: str) -> None:
    for cause, effect in _edges(draft, text):
        is_done = (effect, cause) in draft.edges and draft.edges[effect, cause].origin == "user"
        if not ((cause, effect) in draft.edges or draft.joins(cause, effect) or is_done):
            raise _absent(draft, cause, effect)
        draft.edges.pop((cause, effect), None)
        draft.add(effect, cause)


def _require(draft: Draft, text: str) -> None:
    edges = _edges(draft, text)
    draft.nodes |= dict.fromkeys(name for edge in edges for name in edge)
    draft.obey(combined(draft.knowledge, Knowledge(required=tuple(edges))))


def _forbid(draft: Draft, text: str) -> None:
    draft.obey(combined(draft.knowledge, Knowledge(forbidden=tuple(_edges(draft, text)))))


def _allow(draft: Draft, text: str) -> None:
    """Lift every rule about an edge. A tier that stands in its way loses the edge's cause."""
    edges, known = _edges(draft, text), draft.knowledge
    known = replace(
        known,
        required=tuple(edge for edge in known.required if edge not in edges and edge[::-1] not in edges),
        forbidden=tuple(edge for edge in known.forbidden if edge not in edges),
    )
    freed = {cause for cause, effect in edges if not known.allows(cause, effect)}
    draft.knowledge = replace(known, tiers=tuple(tuple(n for n in tier if n not in freed) for tier in known.tiers))


def _tiers(draft: Draft, text: str) -> None:
    tiers = tuple(tuple(_names(draft, tier)) for tier in _split("<", text)[::2])
    if len(tiers) < 2:
        raise draft.bad(f"{shown(text)} is only one tier. Write the earlier first, as in: tiers A, B < C < D")
    draft.obey(combined(draft.knowledge, Knowledge(tiers=tiers)))


def _phase(draft: Draft, text: str) -> None:
    phase, _, names = text.partition(":")
    if not names.strip():
        raise draft.bad(f"{shown(text)} lacks a colon or names. Write it like: phase facade: WWR, Shading")
    phases = tuple((name, phase.strip().casefold()) for name in _names(draft, names))
    draft.knowledge = combined(draft.knowledge, Knowledge(phases=phases))


def _latent(draft: Draft, text: str) -> None:
    start, *rest = _split(_ARROW, text)
    name = _unquoted(start) or _refuse(draft, text)
    if not matching(name, draft.names) and name == start and re.search("[:,]", name):
        raise draft.bad(f"{shown(name)} is not one name. Write it like: latent Care -> A, B")
    name = next(iter(matching(name, draft.names)), name)
    draft.nodes[name] = None
    draft.latent.add(name)
    if rest:
        _add(draft, text)


def _measured(draft: Draft, text: str) -> None:
    for name in _names(draft, text):
        if name in draft.latent and name not in draft.source.variables:
            raise draft.bad(f"the study has no column {name!r}. Grow it with a table that has.")
        draft.latent.discard(name)


def _drop(draft: Draft, text: str) -> None:
    for name in _names(draft, text):
        draft.drop(name)


_VERBS: dict[str, Callable[[Draft, str], None]] = {
    "add": _add,
    "remove": _remove,
    "reverse": _reverse,
    "require": _require,
    "forbid": _forbid,
    "allow": _allow,
    "tiers": _tiers,
    "phase": _phase,
    "latent": _latent,
    "measured": _measured,
    "drop": _drop,
}


def _split(separator: str, text: str) -> list[str]:
    """Pieces, with the separators between them. What is in quotes stays whole."""
    pieces, start = [], 0
    for match in re.finditer(rf"{_QUOTED}|({separator})", text):
        if match[1]:
            pieces += [text[start : match.start()], match[1]]
            start = match.end()
    return [pieces[0].strip(), *pieces[1:], text[start:]] if pieces else [text.strip()]


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if re.fullmatch(_QUOTED, text) else text


def _names(draft: Draft, text: str) -> list[str]:
    is_one = matching(_unquoted(text), draft.names)
    return [draft.named(_unquoted(part)) for part in ([text] if is_one else _split(",", text)[::2])]


def _links(draft: Draft, text: str) -> list[_Link]:
    pieces = _split(_ARROW, text)
    if len(pieces) < 3:
        _refuse(draft, text)
    links = []
    groups = pairwise(_names(draft, piece) for piece in pieces[::2])
    for (left, right), arrow in zip(groups, pieces[1::2], strict=True):
        left, right = (right, left) if arrow in ("<-", "←") else (left, right)
        kind = "<->" if arrow in ("<->", "↔") else "--" if arrow == "--" else "->"
        links += [(first, second, kind) for first in left for second in right]
    return links


def _edges(draft: Draft, text: str) -> list[Edge]:
    links = _links(draft, text)
    if any(arrow != "->" for *_, arrow in links):
        raise draft.bad(f"{shown(text)} needs a direction. Write CAUSE -> EFFECT.")
    return [(cause, effect) for cause, effect, _ in links]


def _absent(draft: Draft, cause: str, effect: str) -> BadInput:
    if not draft.source.variables and effect not in draft.stated:  # the starter, whose graph is shown folded
        return draft.bad(f"the causes of {effect} are physics, so they cannot change. To shut a path, hold it.")
    causes = ", ".join(draft.parents(effect)) or "none"
    advice = "It runs the other way." if (effect, cause) in draft.edges else f"The causes of {effect} are: {causes}."
    return draft.bad(f"the graph has no edge {cause} -> {effect}. {advice}")


def _refuse(draft: Draft, text: str) -> str:
    raise draft.bad(f"{shown(text)} is not whole. Write an edge as A -> B, and a formula as NAME = A * B.")
