"""The built examples, read from their .ghx and run under Python 3.9 against the real server, give Python's numbers."""

import math
import shutil

import numpy as np
import pytest
from pytest import approx
from remote_canvas import one

from benchmarks.timing import server
from causal_engine import Design, Massing
from katydid_server.canvas import COMPONENTS

pytest_plugins = ["plugin_fixtures"]

FIRST, FLOOR_HEIGHT, COMPARING, SELF_TEST = "1 First what-if", "2 Floor height", "3 Comparing massings", "4 Self-test"
DECIDED = {"wwr_south": 0.4, "u_window": 1.4, "heating_setpoint": 21}
REPORTED = ["heating", "cooling", "carbon", "daylight_factor"]
PLANS = {
    "L": ([(0, 0), (5, 0), (5, 2), (2, 2), (2, 4), (0, 4)], [], 14),
    "bar": ([(0, 0), (4, 0), (4, 1), (0, 1)], [], 4),
    "courtyard": ([(0, 0), (4, 0), (4, 4), (0, 4)], [[(1, 1), (3, 1), (3, 3), (1, 3)]], 12),
}
MESHED = 0.01  # Rhino cuts a solid into other triangles, so its shading is sampled at other points


def massing(shape, footprint, height, floor_height):
    outline, holes, area = PLANS[shape]
    scale = math.sqrt(footprint / area)
    holes = [np.multiply(hole, scale) for hole in holes]
    return Massing.from_plan(np.multiply(outline, scale), height, holes, floor_height=floor_height)


def gives(state, component, answer):
    names = state(component, "outcome")
    assert names == list(answer)
    for k, effect in enumerate(answer.outcomes.values()):
        room = MESHED * (sum(abs(path.effect) for path in effect.paths) or effect.high - effect.effect)
        found = [state(component, key)[k] for key in ("effect", "low", "high")]
        assert found == approx([effect.effect, effect.low, effect.high], abs=room)
    return True


def after(canvas, action, *arguments):
    """The canvas once it has stopped waiting: on a busy machine any request may become a job."""
    getattr(canvas, action)(*arguments)
    return canvas.settle()


@pytest.fixture
def opened(rhino, live, built):
    def open_example(name, unit="Millimeters", folder=built / "examples"):
        canvas = rhino(live[1])
        state = after(canvas, "open", folder / f"{name}.ghx", unit)
        assert state.messages("Error", "Warning") == {}
        return canvas, state

    return open_example


@pytest.mark.parametrize(("unit", "metres"), [("Millimeters", 0.001), ("Meters", 1), ("Feet", 0.3048)])
def test_the_first_what_if_in_any_unit(opened, starter, unit, metres):
    _, state = opened(FIRST, unit)
    sample = massing("L", 750, 9, 3)
    answer = starter.whatif({"floor_height": 3.2}, DECIDED, massing=sample, outcomes=REPORTED)
    assert gives(state, "What If", answer)
    assert answer.explanation[0] in state.panel("answer")
    assert state("Massing", "volume") == approx([750 * 9])
    assert [ring[0][2] * metres for ring in state("Massing", "storeys")] == approx([0, 3, 6], abs=1e-4)
    assert "Window U-value" in state.panel("levers")

    (coloured,) = state("Surfaces", "mesh")
    assert np.ptp(coloured["vertices"], axis=0) * metres == approx(np.ptp(sample.bounds, axis=0), rel=0.01)
    assert len(coloured["colours"]) == len(coloured["vertices"])
    for picture in ("Surfaces", "Effect Bars", "Effect Graph"):
        drawn = state["components"][picture]["labels"]
        assert drawn and drawn == [
            list(pair) for pair in zip(state(picture, "labels"), state(picture, "anchors"), strict=True)
        ]


def test_sliders_move_the_answer(opened, starter):
    canvas, _ = opened(FIRST)
    canvas.set("south glazing", 0.6)
    canvas.set("footprint (m²)", 1200.0)
    moved = canvas.set("new floor height (m)", 3.6)
    assert moved["connections"] == 0
    assert moved["requests"] == 3 or moved["waiting"]  # What If and its two pictures
    for name, value in {
        "use": "housing",
        "construction": "low energy",
        "overhang (m)": 0.5,
        "climate": "denver",
    }.items():
        canvas.set(name, value)
    given = DECIDED | {"wwr_south": 0.6, "use": "housing", "construction": "low energy", "overhang_depth": 0.5}
    answer = starter.at("denver").whatif({"floor_height": 3.6}, given, [], massing("L", 1200, 9, 3), REPORTED)
    assert gives(canvas.settle(), "What If", answer)


def test_a_fault_leaves_no_old_number_downstream(opened):
    canvas, sound = opened(FIRST)
    state = after(canvas, "set", "lever", "floor_hight")
    assert "Did you mean 'floor_height'?" in state.messages("Error")["What If"][0]
    assert all(map(state.is_blank, ("What If", "Effect Bars", "Effect Graph")))
    assert after(canvas, "set", "lever", "floor_height")("What If", "effect") == sound("What If", "effect")

    corners = [[0, 0, 0], [9000, 0, 0], [0, 9000, 0], [0, 0, 9000]]
    state = after(canvas, "wire", "Massing", {"geometry": one(["Mesh", corners, [0, 2, 1, 0, 1, 3, 0, 3, 2]])})
    assert "gap" in state.messages("Error")["Massing"][0]
    assert state("Massing", "gap")[0] is not None
    assert all(map(state.is_blank, ("What If", "Levers", "Surfaces")))
    assert "wire brings nothing" in state.messages("Warning")["What If"][0]


def test_a_block_of_touching_solids_far_away_and_a_tree_of_massings(opened):
    canvas, _ = opened(FIRST, "Meters")
    wings = [["Box", 0, 0, 0, 30, 12, 9], ["Box", 0, 12, 0, 12, 24, 9]]
    block = ["Block", wings, [-1, 1, 1], [690_000.1, 5_335_000.1, 0]]
    state = after(canvas, "wire", "Massing", {"geometry": [[[0], wings], [[1], [block]]]})
    assert state("Massing", "facade_area") == approx([2 * (30 + 24) * 9] * 2)
    assert [path for path, _ in state["components"]["What If"]["outputs"]["effect"]] == [[0], [1]]


def test_a_weather_file_beside_the_definition(opened, built, epw_files, starter, tmp_path):
    shutil.copy(built / "examples" / f"{FIRST}.ghx", tmp_path)
    shutil.copy(epw_files["usa_az_phoenix"], tmp_path / "sité.epw")
    canvas, _ = opened(FIRST, folder=tmp_path)
    state = after(canvas, "wire", "Study", {"weather": one("sité.epw")})
    answer = starter.at("phoenix").whatif({"floor_height": 3.2}, DECIDED, [], massing("L", 750, 9, 3), REPORTED)
    assert gives(state, "What If", answer)


def test_the_papers_case_and_its_stale_answer(opened, starter):
    _, state = opened(FLOOR_HEIGHT)
    given = {"footprint_area": 300, "floors": 3, "u_roof": 0.2, "u_ground": 0.2, "permeability": 7.5}
    given |= {f"wwr_{side}": 0.3 for side in ("north", "east", "south", "west")}
    assert gives(state, "Whole", starter.whatif({"floor_height": (3, 3.2)}, given))
    assert gives(state, "Stale", starter.whatif({"floor_height": (3, 3.2)}, given, ["facade_area", "window_area"]))
    assert abs(state("Stale", "effect")[0]) < state("Whole", "effect")[0] / 4


def test_massings_are_ranked(opened, starter):
    _, state = opened(COMPARING, "Meters")
    options = {"Option A": "L", "Option B": "bar", "Option C": "courtyard"}
    designs = {name: Design({"wwr_south": 0.4}, massing(shape, 900, 14, 3.5)) for name, shape in options.items()}
    places = starter.rank(designs).places
    assert state("Ranking", "ranking") == [place.name for place in places]
    assert state("Ranking", "intensity") == approx([place.value for place in places], rel=MESHED)


def test_a_pin_survives_saving_and_reopening_with_another_server(opened, rhino, home, starter, tmp_path):
    canvas, state = opened(COMPARING)
    assert not state["modified"]
    after(canvas, "set", "pin", True)
    assert after(canvas, "set", "pin", False)["modified"]
    canvas.save(tmp_path / "saved.ghx")

    with server(home):
        reopened = rhino(home)
        reopened.open(tmp_path / "saved.ghx", "Meters")
        reopened.set("shape", "bar")
        state = after(reopened, "set", "south glazing", 0.6)
    pinned = Design({"wwr_south": 0.4}, massing("L", 900, 14, 3.5))
    assert gives(state, "Since", starter.compare(pinned, Design({"wwr_south": 0.6}, massing("bar", 900, 14, 3.5))))
    assert "Shape" in state.panel("since the pin") and "Glazing ratio, south" in state.panel("since the pin")


def test_a_table_is_learned_edited_and_asked(opened):
    canvas, state = opened("5 Learning from a table")
    mean_facade, per_window = 2 * (25 + 17.5) * 12, (1.4 - 0.375) * 80
    assert state("What If", "effect") == approx([0.2 * mean_facade * per_window], rel=0.1)
    assert "Wall" in "".join(state("Causal Graph", "edges"))
    state = after(canvas, "set", "edits", "Heating -> Window")
    assert "cycle" in state.messages("Error")["Edit Graph"][0] and state.is_blank("What If")


def test_the_self_test_reports_on_every_component(opened):
    canvas, state = opened(SELF_TEST)
    *verdicts, curves = state.panel("verdict").splitlines()
    assert sorted(verdicts) == [f"OK  {name}" for name in sorted(COMPONENTS)]
    assert curves.startswith("OK  units and curves")
    verdict = after(canvas, "set", "lever", "nothing").panel("verdict")
    assert "NO ANSWER  what_if" in verdict and "OK  levers" in verdict
