"""A first what-if, with pictures and the ranking of every lever."""

from ..definition import Definition
from ..objects import Display, Panel, ScriptNode, Slider, Source, Toggle, ValueList
from ..scripts import Script
from .parts import CLIMATES, CONSTRUCTIONS, OUTCOMES, USES, length, sample


def first_what_if(scripts: dict[str, Script]) -> Definition:
    definition = Definition("1 First what-if", "What would taller floors do to this building's energy?")

    group = definition.group(
        "1. The massing",
        "Start here. The first time, the components say Starting… for some seconds.\n"
        "To use your own model, put a Brep parameter on the canvas, right-click it, choose Set Multiple Breps, and "
        "wire it to Massing in place of the sample.",
        column=0,
    )
    footprint = group.add(Slider("footprint (m²)", 200, 750, 2500, 0))
    height = group.add(Slider("height (m)", 6, 9, 30, 1))
    solids = sample(group, "L", footprint=footprint, height=height)
    solids.previews = False  # Surfaces draws it, in colour
    floor_height = length(group, "floor height", 2.7, 3.0, 4.5)
    massing = group.add(ScriptNode(scripts["massing"], geometry=solids["solids"], floor_height=floor_height))
    group.add(Display("measured", massing["report"], 320, 180))

    group = definition.group(
        "2. What is decided",
        "An input with no wire is undecided: the answer averages over its likely values. Hover over an input for its "
        "unit and range. For your own site, wire the path of an EPW file to Study's weather, in place of the list.",
        column=0,
    )
    weather = group.add(ValueList("climate", CLIMATES))
    study = group.add(ScriptNode(scripts["study"], weather=weather, ip=group.add(Toggle("IP units", False))))
    wires: dict[str, Source] = {
        "construction": group.add(ValueList("construction", CONSTRUCTIONS, "current practice")),
        "wwr_south": group.add(Slider("south glazing", 0.05, 0.4, 0.85)),
        "overhang_depth": length(group, "overhang", 0, 0, 2),
        "u_window": group.add(Slider("window U (W/m²K)", 0.7, 1.4, 3.0)),
    }
    envelope = group.add(ScriptNode(scripts["envelope"], **wires))
    wires = {
        "use": group.add(ValueList("use", USES)),
        "heating_setpoint": group.add(Slider("heating set point (°C)", 18, 21, 23, 1)),
        "heat_recovery": group.add(Slider("heat recovery", 0, 0, 0.9)),
        "heating_efficiency": group.add(Slider("heating efficiency", 0.7, 0.9, 4.5)),
    }
    operation = group.add(ScriptNode(scripts["operation"], **wires))
    design = {
        "study": study["study"],
        "massing": massing["massing"],
        "envelope": envelope["envelope"],
        "operation": operation["operation"],
    }

    group = definition.group(
        "3. What if",
        "Drag the new floor height. Walls, windows and volume follow it, and the report says how much each adds. "
        "To change something that is not a length, name it as the lever and wire a slider straight to after.",
        column=1,
    )
    lever = group.add(Panel("lever", "floor_height", 140))
    after = length(group, "new floor height", 2.7, 3.2, 4.5)
    outcomes = group.add(Panel("outcomes", "heating\ncooling\ncarbon\ndaylight_factor", 140))
    what_if = group.add(ScriptNode(scripts["what_if"], lever=lever, after=after, outcomes=outcomes, **design))
    group.add(Display("answer", what_if["report"], height=300))

    group = definition.group("4. Which lever matters most", "Every lever's effect on this design, ranked.", column=1)
    levers = group.add(ScriptNode(scripts["levers"], **design))
    group.add(Display("levers", levers["report"], 640, 340))

    group = definition.group(
        "5. Pictures",
        "Look at Rhino's viewports, and zoom to the origin. The massing is coloured by what each facade and the roof "
        "add. Beside it, in the Top view, are the effect's bars and its paths through the causal graph.",
        column=2,
    )
    outcome = group.add(ValueList("outcome", OUTCOMES))
    for name in ("bars", "graph"):
        group.add(ScriptNode(scripts[name], question=what_if["question"], outcome=outcome))
    group.add(ScriptNode(scripts["surfaces"], outcome=outcome, **design))
    return definition
