"""A definition that runs every component in the user's own Rhino, and says which work."""

from ...declarations import Declaration, Port
from ..definition import Definition
from ..objects import Display, Panel, ScriptNode, Slider, Source, Toggle
from ..scripts import Script, helper_script
from .parts import length, sample, table

#: Their first outputs feed the others, in this order.
_FEEDERS = ("study", "massing", "envelope", "operation", "set", "what_if")


def self_test(scripts: dict[str, Script]) -> Definition:
    """Inputs are wired by their names, so that a new component joins in by itself."""
    definition = Definition("4 Self-test", "Runs every component, and says which work.")
    verdict = definition.group(
        "Self-test", "Every line should start with OK. If one does not, hover over that component's balloon.", column=2
    )

    group = definition.group(
        "Test inputs",
        "The verdict is at the far right. The tower is round, to test Rhino's meshing of curves too.",
        column=0,
    )
    footprint = group.add(Slider("footprint (m²)", 200, 600, 2000, 0))
    height = group.add(Slider("height (m)", 6, 12, 30, 0))
    tower = sample(group, "round", footprint=footprint, height=height)
    tower.previews = False
    sources: dict[str, Source] = {
        "geometry": tower["solids"],
        "floor_height": length(group, "floor height", 2.7, 3.0, 4.5),
        "wwr_south": group.add(Slider("south glazing", 0.05, 0.4, 0.85)),
        "heating_setpoint": group.add(Slider("heating set point (°C)", 18, 21, 23, 1)),
        "name": group.add(Panel("name", "g_value", 140)),
        "value": group.add(Slider("g-value", 0.2, 0.5, 0.7)),
        "lever": group.add(Panel("lever", "wwr_south", 140)),
        "after": group.add(Slider("new south glazing", 0.05, 0.6, 0.85)),
        "cause": group.add(Panel("cause", "window_area", 140)),
        "table": table(group),
        "pin": group.add(Toggle("pin", True)),
    }

    group = definition.group("Components", "Each is wired to what its inputs are named after.", column=1)
    results: dict[str, Source] = {}
    nodes = {}
    for name in dict.fromkeys((*_FEEDERS, "learn", *scripts)):
        declaration = scripts[name].declaration
        wires = {port.name: sources[port.name] for port in declaration.inputs if port.name in sources}
        if name != "set":
            wires.pop("name", None)
        if name == "second_opinion":  # a regression needs runs of the user's own, which the table has
            lever, study = group.add(Panel("column", "WWR", 140)), results["from_learn"]
            asking = group.add(ScriptNode(scripts["what_if"], study=study, lever=lever, after=sources["after"]))
            asking.nickname, wires = "Of the table", {"question": asking["question"]}
        node = nodes[name] = group.add(ScriptNode(scripts[name], **wires))
        results[f"from_{name}"] = node[declaration.outputs[0].name]
        if name in _FEEDERS:
            passed = "question" if name == "what_if" else declaration.outputs[0].name
            sources[passed] = node[passed]

    measures: dict[str, Source] = {"volume": nodes["massing"]["volume"], "footprint": footprint, "height": height}
    ports = tuple(Port(name, "value", "What is checked.") for name in (*measures, *results))
    report = Declaration("check_results", "Judge", "", "Says what works.", ports, (Port("lines", "text", "Verdicts."),))
    check = verdict.add(ScriptNode(helper_script(report, takes_trees=True), **measures, **results))
    check.previews = False
    verdict.add(Display("verdict", check["lines"], 460, 80 + 20 * len(results)))
    return definition
