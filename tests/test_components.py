"""The components as the server solves them, through the client that Rhino uses."""

import io
import threading

import numpy as np
import pandas as pd
import pytest
from conftest import L_PLAN
from PIL import Image
from pytest import approx

from causal_engine import Design, Massing, Study
from causal_engine.building.geometry.triangles import area_vectors, prism
from causal_engine.building.starter import CLIMATES
from causal_engine.graph.layout import layered
from katydid_gh.builder.examples import parts
from katydid_gh.client import ClientError
from katydid_server.canvas import COMPONENTS
from katydid_server.errors import NotFound
from katydid_server.jobs import Jobs, Pending

BOX = [(0, 0), (30, 0), (30, 20), (0, 20)]


def solid(plan=L_PLAN, base=0, top=9, scale=1.0, faces=slice(None)):
    points, triangles = prism(plan, base, top)
    return {"vertices": (points * scale).ravel().tolist(), "faces": triangles[faces].ravel().tolist()}


@pytest.fixture
def solve(client):
    """A value is an item, a list is a branch, and a tuple of lists is a tree. Outputs come flattened."""

    def run(name, /, unit=1.0, memory=None, folder=None, **wired):
        trees = {
            port: [[[0, k], items] for k, items in enumerate(value)]
            if isinstance(value, tuple)
            else [[[0], value if isinstance(value, list) else [value]]]
            for port, value in wired.items()
        }
        reply = client.solve(name, trees, unit, folder, memory)
        return reply | {port: [item for _, items in tree for item in items] for port, tree in reply["outputs"].items()}

    return run


@pytest.mark.parametrize("name", COMPONENTS)
def test_each_has_an_icon_and_tooltips_and_survives_being_unwired(name, solve):
    declaration = COMPONENTS[name].declaration
    icon = Image.open(io.BytesIO(COMPONENTS[name].icon()))
    assert icon.size == (24, 24) and len(icon.getcolors(576)) > 5
    assert all(port.help for port in declaration.inputs + declaration.outputs)
    reply = solve(name)
    assert reply["errors"] == [] and list(reply["outputs"]) == [port.name for port in declaration.outputs]


@pytest.mark.parametrize("unit", [1.0, 0.001, 0.3048])
def test_any_document_unit_gives_pythons_answer(solve, starter, unit):
    measured = solve("massing", unit, geometry=solid(scale=1 / unit), floor_height=3 / unit, north=20)
    assert (measured["floor_area"], measured["facade_area"]) == (approx([3 * 728]), approx([132 * 9]))
    assert sorted(ring[2] * unit for ring in measured["storeys"]) == approx([0, 3, 6])
    wired = {
        "massing": measured["massing"],
        "envelope": solve("envelope", wwr_south=0.4, u_wall=0.2)["envelope"],
        "operation": solve("operation", lighting_gain=6)["operation"],
        "given": solve("set", name="g_value", value=0.5)["given"],
    }
    reply = solve("what_if", unit, lever="floor_height", after=3.2 / unit, hold="window_area", **wired)
    given = {"wwr_south": 0.4, "u_wall": 0.2, "lighting_gain": 6, "g_value": 0.5}
    answer = starter.whatif({"floor_height": 3.2}, given, ["window_area"], Massing.from_plan(L_PLAN, 9, north=20))
    for key in ("effect", "low", "high"):
        assert reply[key] == approx([getattr(answer[name], key) for name in reply["outcome"]])
    assert reply["report"][: len(answer.explanation)] == answer.explanation
    assert any(line.endswith("= 3.2 m.") for line in reply["report"]) == (unit != 1)


def test_a_length_may_name_its_own_unit(solve):
    assert solve("what_if", 0.001, lever="floor_height", before="3 m", after="320cm")["effect"] == approx(
        solve("what_if")["effect"]
    )
    assert "3.2 mm = 0.0032 m" in solve("what_if", 0.001, lever="floor_height", after=3.2)["remarks"][0]


def test_ip_units_go_in_and_come_out(solve, starter):
    wired = {"study": solve("study", ip=True)["study"], "envelope": "u_window=0.25", "given": "footprint_area=10000"}
    reply = solve("what_if", lever="heating_setpoint", before=68, after=71.6, **wired)
    heating = starter.whatif({"heating_setpoint": (20, 22)}, {"u_window": 1.419566, "footprint_area": 929.0304})[
        "heating"
    ]
    assert (reply["effect"][0], reply["low"][0]) == approx(
        (3.412142 * heating.effect, 3.412142 * heating.low), rel=1e-5
    )
    assert "from 68 to 71.6 °F" in reply["report"][0] and "kBtu/year" in reply["report"][2]
    assert solve("massing", geometry=solid(), floors=3, ip=True)["floor_area"] == approx([2184 * 10.76391])


def test_lists_and_trees_are_matched_as_grasshopper_does(solve, starter):
    massings = solve("massing", geometry=([solid()], [solid(BOX)], [solid(BOX, top=12)]), north=[10])
    assert [path for path, _ in massings["outputs"]["massing"]] == [[0, 0], [0, 1], [0, 2]]
    reply = solve("what_if", massing=massings["massing"], lever="u_wall", after=[0.15, 0.3])
    assert [path for path, _ in reply["outputs"]["effect"]] == [[0, 0], [0, 1], [0, 2]]
    last = starter.whatif({"u_wall": 0.3}, massing=Massing.from_plan(BOX, 12, north=10))
    assert reply["outputs"]["effect"][2][1] == approx([effect.effect for effect in last.outcomes.values()])


def test_one_bad_massing_in_a_list_spoils_only_its_own_answer(solve):
    massings = solve("massing", geometry=([solid()], [solid(BOX, faces=slice(1, None))]))
    assert massings["errors"][0].startswith("{0;1}(0): massing: the surface has a gap")
    assert massings["massing"][1] is None and massings["gap"][0][2] == approx(0)
    reply = solve("what_if", massing=massings["massing"])
    assert reply["effect"][0] > 0 and reply["effect"][2:] == [None]
    assert "massing: its wire brings nothing" in reply["warnings"][0]


def test_each_solid_can_have_its_own_storeys(solve):
    podium = [solid(BOX, 0, 9), solid([(0, 0), (10, 0), (10, 10), (0, 10)], 9, 21)]
    assert solve("massing", geometry=podium, floor_height=[4.5, 3])["floor_area"] == approx([2 * 600 + 4 * 100])
    assert solve("massing", geometry=podium, levels=["0, 3, 6", "9 15"])["floor_area"] == approx([3 * 600 + 2 * 100])
    assert solve("massing", geometry=podium, levels=[0, 9])["floor_area"] == approx([700])


def test_a_study_file_is_read_again_when_it_changes(solve, shed_study, sheds, tmp_path):
    shed_study.save(tmp_path / "é.katydid")
    wired = {"study": solve("study", file='"é.katydid"', folder=str(tmp_path))["study"], "lever": "Colour"}
    wired |= {"before": "dark", "after": "white"}
    effect = shed_study.whatif({"Colour": ("dark", "white")})["Load"].effect
    assert solve("what_if", **wired)["effect"] == approx([effect])
    Study.from_table(sheds.assign(Load=2 * sheds["Load"]), ["Load"], graph=shed_study.graph).save(
        tmp_path / "é.katydid"
    )
    assert solve("what_if", **wired)["effect"] == approx([2 * effect], rel=1e-3)


def test_a_site_is_an_epw_or_a_name(solve, epw_files):
    for weather in (str(epw_files["usa_nv_las_vegas"]), "San Francisco"):
        reply = solve("what_if", study=solve("study", weather=weather)["study"])
        assert reply["effect"][1] == approx(Study.starter(weather).whatif({"floor_height": (3, 3.2)})["cooling"].effect)


def test_every_input_of_the_starter_has_a_port_and_the_examples_list_every_choice(starter):
    ports = {port.name for name in ("envelope", "operation") for port in COMPONENTS[name].declaration.inputs}
    inputs = [variable for variable in starter.describe().variables if variable.role == "input"]
    assert ports == {variable.name for variable in inputs if variable.phase != "massing"}
    choices = [starter.variables[name].levels for name in ("use", "construction")]
    assert [*choices, CLIMATES] == [parts.USES, parts.CONSTRUCTIONS, parts.CLIMATES]
    assert [*starter.outcomes, *starter.further_outcomes] == parts.OUTCOMES


@pytest.mark.parametrize("overhang", [600, "2'", "0.6 m"])
def test_presets_plant_and_further_outcomes_in_ip_units(solve, starter, overhang):
    envelope = {"construction": "Passive House", "overhang_depth": overhang, "thermal_mass": 5}
    operation = {"use": "housing", "ventilation_rate": 20, "heating_efficiency": 3, "heating_carbon": 0.3}
    reply = solve(
        "what_if",
        0.001,
        study=solve("study", weather="denver", ip=True)["study"],
        envelope=solve("envelope", 0.001, **envelope)["envelope"],
        operation=solve("operation", **operation)["operation"],
        lever="heat_recovery",
        after="80%",
        outcomes="peak_heating\nenergy_intensity\ncarbon",
    )
    given = envelope | operation | {"overhang_depth": 0.6096 if overhang == "2'" else 0.6}
    given |= {"thermal_mass": 5 * 20.4418, "ventilation_rate": 20 * 0.471947}
    answer = starter.at("denver").whatif({"heat_recovery": 0.8}, given, outcomes=reply["outcome"])
    effects = np.array([effect.effect for effect in answer.outcomes.values()])
    assert reply["effect"] == approx(effects * (3.41214, 0.316998, 1), rel=1e-4)
    assert solve("bars", question=reply["question"])["caption"] == "Peak heating"


def test_compare_reports_and_ranks_by_any_outcome(solve):
    thin, deep = solve("massing", geometry=([solid()], [solid(BOX)]), name=(["L"], ["Box"]))["massing"]
    baseline = solve("compare", massing=deep, operation="use=housing")["snapshot"]
    reply = solve("compare", massing=[thin, deep], baseline=baseline, outcomes="cost", rank_by="peak_heating")
    assert (reply["errors"], reply["outcome"], reply["ranking"]) == ([], ["cost"], ["Box", "L"])
    assert reply["report"][0] == "Peak heating, in kW:"


def test_a_job_gives_its_result_once():
    jobs, gate = Jobs(), threading.Event()
    assert jobs.start(lambda job: 1) == 1
    pending = jobs.start(lambda job: gate.wait(30) and "done")
    assert jobs.poll(pending.job) == pending
    gate.set()
    while isinstance(result := jobs.poll(pending.job), Pending):
        pass
    assert result == "done"
    with pytest.raises(NotFound):
        jobs.poll(pending.job)


def test_compare_keeps_a_pin_and_ranks(solve, starter):
    old, new = solve("massing", geometry=([solid(BOX)], [solid(top=12)]), name=(["Box"], ["L"]))["massing"]
    assert solve("compare", massing=old)["effect"] == []
    memory = solve("compare", massing=old, envelope="u_wall=0.3", pin=True)["memory"]
    reply = solve("compare", memory=memory, massing=[new, old], envelope="u_wall=0.2", pin=False)
    designs = {"Box": Massing.from_plan(BOX, 9), "L": Massing.from_plan(L_PLAN, 12)}
    answer = starter.compare(Design({"u_wall": 0.3}, designs["Box"]), Design({"u_wall": 0.2}, designs["L"]))
    assert reply["effect"] == approx([effect.effect for effect in answer.outcomes.values()])
    assert {line.partition(" from ")[2] for line in reply["causes"]} >= {"Shape and orientation", "Wall U-value"}
    places = starter.rank({name: Design({"u_wall": 0.2}, massing) for name, massing in designs.items()}).places
    assert (reply["ranking"], reply["intensity"]) == ([p.name for p in places], approx([p.value for p in places]))
    assert reply["memory"] is None
    assert "too close to call" in solve("compare", massing=[old, old])["report"][2]


def test_levers_rank_by_the_chosen_outcome(solve, starter, l_shape):
    reply = solve("levers", massing=solid(), outcome="cooling")
    levers = starter.levers(massing=l_shape, outcomes=["cooling"]).levers
    assert reply["lever"] == [lever.change.name for lever in levers]
    assert reply["high"] == approx([lever.outcomes["cooling"].high for lever in levers])
    assert "Cooling" in reply["report"][0] and "Heating" in reply["report"][0]


def triangles(mesh):
    return np.reshape(mesh["vertices"], (-1, 3))[np.reshape(mesh["faces"], (-1, 3))]


def test_surfaces_cover_the_massing_with_the_north_wall_the_warmest_colour(solve):
    reply = solve("surfaces", 0.001, massing=solid(BOX, scale=1000))
    vectors, colours = area_vectors(triangles(reply["mesh"][0])), np.reshape(reply["mesh"][0]["colours"], (-1, 9))
    assert np.linalg.norm(vectors, axis=1).sum() / 1e6 == approx(2 * 600 + 100 * 9)
    warmth = colours[:, 0] - colours[:, 2]
    assert vectors[warmth.argmax(), 1] > 0 > vectors[warmth.argmin(), 1]
    assert len(reply["labels"]) == len(reply["anchors"]) and reply["legend"][0]["faces"]


def test_bars_are_as_long_as_their_paths(solve, starter):
    reply = solve("bars", question=solve("what_if")["question"], outcome="cooling", at=[[5, 0, 0]], size=10)
    effect = starter.whatif({"floor_height": (3, 3.2)})["cooling"]
    sizes = np.array([effect.effect, *(path.effect for path in effect.paths)])
    bars = triangles(reply["mesh"][0])[: 2 * len(sizes) : 2, :, 0]
    assert np.ptp(bars, axis=1) == approx(10 * abs(sizes) / np.ptp(sizes))
    assert bars.min() == approx(5)


def test_the_graph_names_each_mediators_share(solve, starter):
    labels = solve("graph", question=solve("what_if")["question"])["labels"]
    path = starter.whatif({"floor_height": (3, 3.2)})["heating"].paths[0]
    assert {"Floor height 100%", f"{path.label} {path.share:.0%}", "Heating", "Roof conduction"} <= set(labels)


@pytest.mark.parametrize("seed", range(5))
def test_a_layout_runs_left_to_right_and_keeps_nodes_apart(seed):
    edges = [(f"n{a}", f"n{b}") for a, b in np.argwhere(np.triu(np.random.default_rng(seed).random((14, 14)) < 0.3, 1))]
    nodes, routes = layered(edges)
    for (cause, effect), route in routes.items():
        assert (route[0], route[-1]) == (nodes[cause], nodes[effect])
        assert set(np.diff(route, axis=0)[:, 0]) == {1}
    places = np.array(list(nodes.values()))
    assert np.sort(np.abs(places[:, None] - places).max(axis=2), axis=1)[:, 1].min() > 0.999


@pytest.mark.parametrize(
    ("name", "wired", "words"),
    [
        ("what_if", {"lever": "floor_hight", "after": 3}, "Did you mean 'floor_height'?"),
        ("what_if", {"given": "wwr_south 0.4"}, "NAME=VALUE"),
        ("what_if", {"given": "footprint_area=1,200"}, "decimal or a thousands comma"),
        ("what_if", {"envelope": "u_wall=0.2", "given": "u_wall=0.3"}, "u_wall is there twice"),
        ("what_if", {"massing": "Closed Brep"}, "Wire the massing output of Massing here"),
        ("what_if", {"massing": "katydid:massing:AAAA"}, "not a massing"),
        ("what_if", {"study": "sheds"}, "Did you mean 'sheds é'?"),
        ("study", {"weather": "site.epw"}, "relative path"),
        ("study", {"file": "/nowhere/a.katydid"}, "study"),
        ("study", {"weather": "maimi"}, "no named climate. Give an EPW, or chicago, miami"),
        ("envelope", {"construction": "passive"}, "Did you mean 'passive house'?"),
        ("operation", {"use": 1}, "use cannot be '1'"),
        ("envelope", {"u_wall": "thick"}, "'thick' is not a number"),
        ("massing", {"geometry": {"vertices": [1, 2], "faces": "x"}}, "not a solid"),
        ("massing", {"geometry": 3}, "Give a closed solid"),
        ("massing", {"geometry": solid(), "levels": "0,3,6"}, "Put a space"),
        ("set", {"name": "u_wall", "value": [1, 2]}, "Graft"),
        ("compare", {"baseline": "yesterday"}, "not a snapshot"),
        ("bars", {"question": "why"}, "not a question"),
    ],
)
def test_a_fault_is_a_sentence_and_leaves_no_number(solve, name, wired, words):
    reply = solve(name, **wired)
    assert words in reply["errors"][0]
    assert all(reply[port] == [None] for port in reply["outputs"]) and reply["caption"] == ""


def test_too_many_runs_and_other_versions_are_refused(solve, client):
    with pytest.raises(ClientError, match="stray graft"):
        solve("envelope", u_wall=[0.2] * 10_001)
    with pytest.raises(ClientError, match="newer than the Katydid server") as refusal:
        client.request("POST", "/v1/components/what_if", b'{"protocol": 99, "wires": []}')
    assert refusal.value.code == "wrong_version"


def test_a_refused_design_does_not_replace_the_pin(solve):
    memory = solve("compare", massing=solid(), pin=True)["memory"]
    refused = solve("compare", memory=memory, massing=solid(), given="floor_area=2184", pin=True)
    assert refused["errors"] and refused["memory"] is None
    cleared = solve("compare", memory=memory, massing=solid(), unpin=True)
    assert (cleared["memory"], cleared["caption"]) == ("", "Nothing pinned")


def test_a_levers_step_can_be_wired_to_what_if(solve):
    levers = solve("levers", 0.001)
    reply = solve("what_if", 0.001, lever=levers["lever"], after=levers["after"])
    assert reply["effect"][::2] == approx(levers["effect"])
    assert list(map(abs, levers["per_area"])) == sorted(map(abs, levers["per_area"]), reverse=True)


def test_per_cent_and_toggles_follow_the_tables_own_columns(solve, tmp_path):
    glass, share, shade = np.random.default_rng(0).uniform(0, 1, (3, 40))
    table = {"glass": 90 * glass, "share": share, "shade": (shade > 0.5) * 1}
    study = Study.from_table(pd.DataFrame(table), ["y"], inputs=list(table), formulas={"y": "glass * share + shade"})
    study.save(tmp_path / "a.katydid")
    given = solve("set", name=["share", "shade"], value=["50%", True])["given"]
    reply = solve("what_if", study=str(tmp_path / "a.katydid"), given=given, lever="glass", before="30%", after="40%")
    assert reply["effect"] == approx([5])


def test_storeys_that_were_not_met_are_said(solve):
    assert "nearest to the given 4 m" in solve("massing", geometry=solid(), floor_height=4)["remarks"][0]
    assert "1 of the levels" in solve("massing", geometry=solid(), levels="0 m, 4.5 m, 20 m")["remarks"][0]
    assert "too low to stand in" in solve("massing", geometry=solid(), floor_height="3'")["errors"][0]
