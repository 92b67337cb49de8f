"""Storeys of their own, basements, and what is drawn, against closed forms."""

from collections import Counter

import numpy as np
import pytest
from conftest import ENVELOPE, L_PLAN
from pytest import approx
from test_massing import box, gabled, measures, turned

from causal_engine import BadInput, Massing
from causal_engine.building.energyplus.surfaces import geometry
from causal_engine.building.geometry.massing import ORIENTATIONS

PODIUM, TOWER, THROUGH = box(40, 30, 9), box(10, 10, 30, (5, 5, 9)), box(10, 10, 39, (5, 5, 0))
BURIED = box(20, 10, 12, (0, 0, -3))


def area_vector(corners):
    corners = np.asarray(corners)
    return np.cross(corners, np.roll(corners, -1, axis=-2)).sum(axis=-2) / 2


def simulated(massing):
    """The areas that EnergyPlus is given, by kind of surface and what lies beyond it."""
    design = {f"wwr_{side}": 0.25 for side in ORIENTATIONS} | {"overhang_depth": 0}
    model, areas = geometry(massing, design, every_storey=True), Counter()
    for surface in model["BuildingSurface:Detailed"].values():
        corners = [list(vertex.values()) for vertex in surface["vertices"]]
        areas[surface["surface_type"], surface["outside_boundary_condition"]] += np.linalg.norm(area_vector(corners))
    for window in model["FenestrationSurface:Detailed"].values():
        corners = [[window[f"vertex_{n}_{axis}_coordinate"] for axis in "xyz"] for n in (1, 2, 3, 4)]
        areas["glass"] += np.linalg.norm(area_vector(corners))
    for name in ("floor_area", "volume"):
        areas[name] = sum(zone[name] for zone in model["Zone"].values())
    return areas


@pytest.mark.parametrize(
    ("solids", "options"),
    [
        ([PODIUM, TOWER], {"floor_height": [4.5, 3]}),
        ([THROUGH, PODIUM], {"floor_height": np.array([3, 4.5])}),
        ([PODIUM, THROUGH], {"levels": [[0, 4.5], range(0, 40, 3)]}),
        ([PODIUM, TOWER], {"levels": [[0, 4.5, 9], None], "floor_height": 3}),
        ([PODIUM, TOWER], {"levels": [0, 4.5, *range(9, 39, 3)]}),
        ([PODIUM, TOWER, box(5, 3, 0.3, (40, 0, 4))], {"floor_height": [4.5, 3, 3]}),
    ],
)
def test_a_podium_and_its_tower(solids, options):
    massing = Massing.from_meshes(solids, **options)
    assert (massing.floors, massing.floor_height, massing.floor_area) == approx((12, 3.25, 3400))
    expected = [(0, 4.5, 1200), (4.5, 4.5, 1200), *((base, 3, 100) for base in range(9, 39, 3))]
    assert np.array([(base, height, plan.area) for base, height, plan in massing.storeys()]) == approx(
        np.array(expected)
    )
    assert not [note for note in massing.notes if not note.startswith("Passed over")]


def test_a_solid_without_a_floor_height_is_named():
    massing = Massing.from_meshes([PODIUM, TOWER], floor_height=[4.5, None])
    assert (massing.floors, massing.notes) == (11, ["Floors of about 3.3 m are assumed in solid 2."])
    assert "assuming about 3.3 m" in Massing.from_meshes([PODIUM, TOWER], floor_height=[None, None]).notes[0]


@pytest.mark.parametrize(("angle", "gap"), [(0, 0), (31.7, 0), (31.7, 0.001)])
def test_wings_side_by_side_share_an_inner_wall(angle, gap):
    wings = [(turned(points, angle), faces) for points, faces in (box(20, 10, 8), box(10, 16, 12, (20 + gap, 0, 0)))]
    massing = Massing.from_meshes(wings, floor_height=[4, 3])
    assert (massing.floors, massing.floor_area) == approx((4, 1040), rel=1e-3)
    facade = 60 * 8 + 52 * 12 - 2 * 80
    expected = {("Wall", "Outdoors"): facade, "glass": facade / 4, ("Wall", "Zone"): 80, ("Floor", "Zone"): 680}
    expected |= {("Roof", "Outdoors"): 360, ("Floor", "Ground"): 360, "floor_area": 1040, "volume": 3520}
    assert simulated(massing) == approx(expected, rel=1e-3)


def test_a_tower_half_in_its_podium_is_simulated_as_the_envelope_it_has():
    massing = Massing.from_meshes([box(20, 20, 9), box(10, 10, 20, (15, 5, 0))], floor_height=[4.5, 4])
    assert massing.floor_area == approx(2 * 400 + 2 * 50 + 3 * 100)
    areas = simulated(massing)
    assert (areas["Wall", "Outdoors"], areas["Roof", "Outdoors"]) == approx((90 * 9 + 40 * 11, 450), rel=1e-3)
    assert (areas["Floor", "Outdoors"], areas["volume"]) == approx((0, 450 * 9 + 1100))


@pytest.mark.parametrize(("unit", "scale"), [("m", 1), ("mm", 1000), ("ft", 1 / 0.3048)])
def test_levels_and_the_ground_are_in_the_models_unit_and_place(unit, scale):
    points, faces = box(20, 10, 13, (500, -70, 96))
    levels = np.array([96, 100, 105]) * scale
    massing = Massing.from_mesh(points * scale, faces, unit=unit, ground=100 * scale, levels=levels)
    assert (*measures(massing), massing.buried_wall_area) == approx((2600, 540, 200, 440, 0, 240))
    assert np.array(massing.bounds) == approx(np.array([(500, -70, 96), (520, -60, 109)]) * scale)
    assert massing.ground == approx(100 * scale)
    outlines = massing.storey_outlines()
    assert [ring[0, 2] for ring in outlines] == approx(levels)
    for ring in outlines:
        assert (ring[0] == ring[-1]).all()
        assert area_vector(ring) / scale**2 == approx([0, 0, 200], abs=1e-6)
        assert ring[:, :2].min(axis=0) == approx(np.array([500, -70]) * scale)
    drawn = {kind: area_vector(corners).sum(axis=0) / scale**2 for kind, corners in massing.surfaces().items()}
    outward = {"north": (0, 180, 0), "east": (90, 0, 0), "south": (0, -180, 0), "west": (-90, 0, 0)}
    outward |= {"roof": (0, 0, 200), "ground": (0, 0, -200)}
    assert drawn == {kind: approx(vector, abs=1e-6) for kind, vector in outward.items()}


def test_outlines_follow_courtyards_and_slopes():
    court = Massing.from_plan(L_PLAN, 6, [[(2, 2), (6, 2), (6, 6), (2, 6)]])
    assert sorted(area_vector(ring)[2] for ring in court.storey_outlines()) == approx([-16, -16, 728, 728])
    house = Massing.from_mesh(*gabled(), floors=6)
    areas = [area_vector(ring)[2] for ring in house.storey_outlines()]
    assert areas == approx([200, 200, 200, 200, 150, 50], rel=1e-5)


@pytest.mark.parametrize(
    ("base", "buried", "note"),
    [(-3, 180, "ground is taken at z = 0"), (-6, 0, "counts as above ground"), (-0.9, 0, ""), (-40, 0, ""), (5, 0, "")],
)
def test_where_the_ground_is_by_default(base, buried, note):
    massing = Massing.from_mesh(*box(20, 10, 12, (0, 0, base)), floors=4)
    assert (massing.facade_area, massing.ground_area, massing.floor_area) == approx((720 - buried, 200 + buried, 800))
    assert [note in sentence for sentence in massing.notes] == [True] * bool(note)


def test_a_basement_has_a_floor_at_the_ground_and_may_have_a_buried_roof():
    massing = Massing.from_meshes([box(20, 10, 13, (0, 0, -4)), box(10, 10, 2.5, (20, 0, -4))], floor_height=3)
    assert [storey.base for storey in massing.storeys()] == approx([0, 4, 7, 10])
    assert measures(massing)[1:] == approx((540, 200, 300 + 100 + 240 + 50, 0))


@pytest.mark.parametrize("depth", [1.2, 3, 6])
def test_buried_walls_are_simulated_against_the_ground_and_without_windows(depth):
    areas = simulated(Massing.from_mesh(*box(20, 10, 12), ground=depth, floors=4))
    above = 60 * (12 - depth)
    expected = {("Wall", "Outdoors"): above, "glass": above / 4, ("Wall", "Ground"): 60 * depth, ("Floor", "Zone"): 600}
    expected |= {("Roof", "Outdoors"): 200, ("Floor", "Ground"): 200, "floor_area": 800, "volume": 2400}
    assert areas == approx(expected)


def test_a_massing_clear_of_the_ground_has_a_soffit():
    massing = Massing.from_mesh(*box(20, 10, 6, (0, 0, 3)), ground=0)
    assert (*measures(massing)[3:], massing.footprint_area) == approx((0, 200, 200))
    assert simulated(massing)["Floor", "Outdoors"] == approx(200)


@pytest.mark.parametrize(
    ("change", "facade", "ground", "floor_area"),
    [
        ({"floor_height": 4.0}, 60 * 12, 200 + 60 * 4, 800),
        ({"floors": 6}, 60 * 15, 200 + 60 * 3, 1200),
        ({"footprint_area": 800.0}, 120 * 9, 800 + 120 * 3, 3200),
        ({"floors": 2, "floor_height": 3.5}, 60 * 3.5, 200 + 60 * 3.5, 400),
    ],
)
def test_a_basement_follows_the_floor_height_but_not_the_floors(starter, change, facade, ground, floor_area):
    massing, names = Massing.from_mesh(*BURIED, floor_height=3), ["facade_area", "ground_area", "floor_area"]
    answer = starter.whatif(change, ENVELOPE, massing=massing, outcomes=names)
    assert [answer[name].after for name in names] == approx([facade, ground, floor_area])
    assert massing.notes[0] in answer.assumptions
    resized = massing.resized(**{"floors": 4, "floor_height": 3, "footprint_area": 200} | change)
    assert [getattr(resized, name) for name in names] == approx([facade, ground, floor_area])


@pytest.mark.parametrize(
    ("change", "floor_area", "height"),
    [({"floor_height": 3.9}, 3400, 46.8), ({"floors": 13}, 3500, 42.25), ({"floors": 18}, 5100, 58.5)],
)
def test_a_podium_and_its_tower_are_stretched(starter, change, floor_area, height):
    massing, names = Massing.from_meshes([PODIUM, TOWER], floor_height=[4.5, 3]), ["floor_area", "volume"]
    answer = starter.whatif(change, ENVELOPE, massing=massing, outcomes=names)
    assert [answer[name].before for name in names] == approx([3400, 13_800])
    assert [answer[name].after for name in names] == approx([floor_area, 13_800 * height / 39])
    areas = simulated(massing.resized(**{"floors": 12, "floor_height": 3.25, "footprint_area": 1200} | change))
    assert [areas[name] for name in names] == approx([floor_area, 13_800 * height / 39])


def test_a_given_floor_area_chooses_the_floors(starter):
    massing = Massing.from_plan(L_PLAN, 12)
    answer = starter.whatif({"u_wall": 0.2}, {"floor_area": 3 * 728}, massing=massing, outcomes=["floor_area"])
    assert answer["floor_area"].before == approx(3 * 728)
    assert any("3 floors of 4 m, to match" in sentence for sentence in answer.assumptions)
    assert not any("assuming about" in sentence for sentence in answer.assumptions)
    with pytest.raises(BadInput, match=r"floor_area = .* contradicts"):
        starter.whatif({"u_wall": 0.2}, {"floor_area": 2500}, massing=massing)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"floor_height": [3, 3, 3]}, "3 entries for 2 solids"),
        ({"floor_height": [3, "tall"]}, "not a positive number"),
        ({"floor_height": [3, 0.01]}, "over the limit"),
        ({"floor_height": [3, 3], "floors": 4}, "already fix it"),
        ({"levels": 3}, "not a list of numbers"),
        ({"levels": [0, float("nan")]}, "not a list of numbers"),
        ({"levels": [[0, 3], 6]}, "not a list of numbers"),
        ({"levels": [0, 0.003, 0.006]}, "only 0.003 m apart"),
        ({"levels": [3000, 6000]}, "none is within"),
        ({"ground": "low"}, "not a level"),
        ({"ground": 40}, "buries the whole massing"),
        ({"flors": 3}, "no option 'flors'. Did you mean 'floors'"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(BadInput, match=message):
        Massing.from_meshes([PODIUM, TOWER], **options)
