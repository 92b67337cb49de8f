"""What several examples share."""

from ...declarations import Declaration, Port
from ..definition import Group
from ..objects import Output, ScriptNode, Slider, Source, ValueList
from ..scripts import helper_script

SHAPES = ("L", "bar", "square", "courtyard", "round")
# The starter's choices. This package cannot import the engine, so a test keeps them in step.
CLIMATES = ("chicago", "miami", "phoenix", "san francisco", "denver", "newark")
CONSTRUCTIONS = ("uninsulated", "lightly insulated", "current practice", "low energy", "passive house")
USES = ("office", "housing")
OUTCOMES = [
    *("heating", "cooling", "peak_heating", "peak_cooling", "load_intensity"),
    *("delivered_energy", "energy_intensity", "carbon", "cost", "daylight_factor"),
]

_SAMPLE = Declaration(
    "sample_massing",
    "Sample",
    "",
    "A massing to try things on. It has the same size in a document of any unit.",
    (
        Port("shape", "text", f"One of: {', '.join(SHAPES)}."),
        Port("footprint", "number", "In m²."),
        Port("height", "number", "In m."),
        Port("east", "number", "How far east of the origin it stands, in m. Default 0."),
    ),
    (Port("solids", "geometry", "Closed Breps, in the document's units."),),
)
_METRES = Declaration(
    "from_metres",
    "Metres",
    "",
    "A length in metres, in the document's units.",
    (Port("metres", "number", "A length in m."),),
    (Port("length", "number", "The same length in the document's units."),),
)
_TABLE = Declaration(
    "sample_table",
    "Table",
    "",
    "A made-up table of runs to try things on. It is written to your temporary folder.",
    (Port("runs", "number", "How many. Default 120."),),
    (Port("path", "path", "Of the CSV file."),),
)


def table(group: Group) -> Output:
    runs = group.add(Slider("runs", 40, 120, 400, 0))
    return group.add(ScriptNode(helper_script(_TABLE), runs=runs))["path"]


def sample(group: Group, shape: str, **sizes: Source) -> ScriptNode:
    choice = group.add(ValueList("shape", SHAPES, shape))
    return group.add(ScriptNode(helper_script(_SAMPLE), shape=choice, **sizes))


def length(group: Group, name: str, least: float, value: float, most: float, digits: int = 2) -> Output:
    """A slider in metres, which gives the document's units."""
    slider = group.add(Slider(f"{name} (m)", least, value, most, digits))
    return group.add(ScriptNode(helper_script(_METRES), metres=slider))["length"]
