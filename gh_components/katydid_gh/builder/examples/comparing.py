"""Ranking massings, and following one against a pinned baseline."""

from ..definition import Definition
from ..objects import Display, Panel, ScriptNode, Slider, Source, Toggle, ValueList
from ..scripts import Script
from .parts import OUTCOMES, length, sample

_OPTIONS = (("A", "L", 0), ("B", "bar", 60), ("C", "courtyard", 150))


def comparing_massings(scripts: dict[str, Script]) -> Definition:
    definition = Definition("3 Comparing massings", "Which massing needs least, and what has changed since the pin?")

    shared = definition.group("1. What the options share", "The same size, floors and glazing for each.", column=0)
    footprint = shared.add(Slider("footprint (m²)", 300, 900, 2000, 0))
    height = shared.add(Slider("height (m)", 7, 14, 28, 1))
    floor_height = length(shared, "floor height", 2.7, 3.5, 4.5)
    glazing = shared.add(Slider("south glazing", 0.05, 0.4, 0.85))
    envelope = shared.add(ScriptNode(scripts["envelope"], wwr_south=glazing))["envelope"]

    massings: list[Source] = []
    for letter, shape, metres in _OPTIONS:
        group = definition.group(f"2. Option {letter}", "Choose a shape, or wire in your own solids.", column=1)
        east = group.add(Slider(f"{letter}, east (m)", 0, metres, 300, 0))
        solids = sample(group, shape, footprint=footprint, height=height, east=east)["solids"]
        name = group.add(Panel("name", f"Option {letter}", 110))
        massing = group.add(ScriptNode(scripts["massing"], geometry=solids, name=name, floor_height=floor_height))
        massings.append(massing["massing"])

    group = definition.group(
        "3. The ranking",
        "Several massings on one input are ranked, lowest first. Hold Shift to add another wire.",
        column=2,
    )
    by = group.add(ValueList("rank by", OUTCOMES, "load_intensity"))
    ranking = group.add(ScriptNode(scripts["compare"], massing=massings, envelope=envelope, rank_by=by))
    ranking.nickname = "Ranking"
    group.add(Display("ranking", ranking["report"], 520, 280))

    group = definition.group(
        "4. Since the pin",
        "Double-click pin to True, and back to False: option A is now the baseline. Change its shape and the "
        "glazing, and the report splits the difference between them. The pin is saved with this file.",
        column=2,
    )
    pin = group.add(Toggle("pin", False))
    since = group.add(ScriptNode(scripts["compare"], massing=massings[0], envelope=envelope, pin=pin))
    since.nickname = "Since"
    group.add(Display("since the pin", since["report"], 520, 280))
    return definition
