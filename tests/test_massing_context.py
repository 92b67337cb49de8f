"""Party walls and contexts against closed forms."""

import pickle
import re

import numpy as np
import pytest
from compas.geometry import Box, Frame, Sphere
from pytest import approx
from test_massing import box, turned

from benchmarks.shading import block, rectangle, resized, ring
from causal_engine import BadInput, Massing, Neighbours
from causal_engine.building.facts import shape_ratios
from causal_engine.building.geometry import neighbours
from causal_engine.building.geometry.triangles import area_vectors, joined, lengths, prism

HOUSE = block(0, 0, 20, 14, 15)
WEST, EAST = block(-15, 0, 15, 14, 12), block(20, 4, 15, 30, 18)
WALLS = 2 * (20 + 14) * 15


def among(*context, **options):
    return Massing.from_mesh(*HOUSE, context=list(context), **options)


def without(mesh, *facings):
    """Less the faces that look down (-1) or up (1)."""
    points, triangles = mesh
    return points, triangles[~np.isin(np.sign(area_vectors(points[triangles])[:, 2]), facings)]


def terrain(height, count=21):
    x, y = np.meshgrid(np.linspace(-90, 110, count), np.linspace(-93, 107, count))
    corner = np.arange(count**2).reshape(count, count)[:-1, :-1].reshape(-1, 1)
    return np.column_stack([x.ravel(), y.ravel(), height(x, y).ravel()]), corner + np.array([0, 1, count + 1, count])


def test_party_walls_are_what_touches():
    massing = among(WEST, EAST)
    assert massing.party_wall_area == approx(14 * 12 + 10 * 15)
    assert massing.facade_by_orientation == approx({"north": 300, "east": 4 * 15, "south": 300, "west": 14 * 3})
    assert (massing.volume, massing.roof_area) == approx((4200, 280))
    assert any("318 m²" in note for note in massing.notes)
    drawn = {kind: lengths(area_vectors(corners)).sum() for kind, corners in massing.surfaces().items()}
    assert drawn == approx(massing.facade_by_orientation | {"party": 318, "roof": 280, "ground": 280})


@pytest.mark.parametrize("seed", range(20))
def test_any_neighbour_in_any_place_unit_and_bearing(seed):
    random = np.random.default_rng(seed)
    start, length, top, gap = random.uniform((-8, 10, 3, -1), (10, 25, 25, 0.08))
    angle, shift, scale = random.uniform(0, 360), random.uniform(-1e5, 1e5, 3), random.choice([1, 1000, 1 / 0.3048])
    house, other = (
        ((turned(points, angle) + shift) * scale, faces[:, :: random.choice([1, -1])])
        for points, faces in (HOUSE, block(20 + gap, start, 12, length, top))
    )
    massing = Massing.from_mesh(*house, unit=1 / scale, ground=shift[2] * scale, context=[other])
    round_corners = max(-gap, 0) * (int(start < 0) + int(start + length > 14))
    touching = (min(start + length, 14) - max(start, 0) + round_corners) * min(top, 15)
    assert (massing.party_wall_area, massing.facade_area) == approx((touching, WALLS - touching), abs=1)


@pytest.mark.parametrize(
    ("context", "area"),
    [
        ([without(WEST, -1)], 168),
        ([without(WEST, -1, 1)], 168),
        ([([(0, 0, 0), (0, 14, 0), (0, 14, 12), (0, 0, 12)], [[0, 1, 2, 3]])], 168),
        ([(WEST[0][WEST[1]].reshape(-1, 3), np.arange(36).reshape(-1, 3))], 168),
        ([joined([WEST, EAST])], 318),
        ([WEST, WEST], 168),
        ([WEST, block(-10, 7, 10, 20, 14)], 7 * 12 + 7 * 14),
        ([block(-15, 0, 15, 14, 6), block(-15, 0, 15, 14, 12, 6)], 168),
        ([block(-15, 0, 15, 14, 12, 6)], 84),
        ([prism([(-9, -9), (20, -9), (20, 0), (0, 0), (0, 14), (-9, 14)], 0, 9)], 34 * 9),
        ([prism(rectangle(-30, -30, 80, 74), 0, 20, [rectangle(-9, -9, 38, 32)])], 0),
        ([Box(15, 14, 12, Frame((-7.5, 7, 6)))], 168),
        ([block(-15.3, 0, 15, 14, 12)], 0),
        ([block(-15, 14, 15, 14, 12)], 0),
        ([block(-2, -4, 24, 4, 3.7, 3.5)], 0),
        ([block(-3, -3, 26, 20, 0.15)], 0),
        ([block(-90, -90, 200, 200, 0, -5)], 0),
        ([terrain(lambda x, y: 0 * x), WEST], 168),
        ([terrain(lambda x, y: 0.2 * y)], 0),
        ([Sphere(4, Frame((10, -3, 7)))], 0),
        ([block(9, -3, 0.4, 0.4, 4), Sphere(4, Frame((10, -5, 7)))], 0),
    ],
    ids=[
        *("no underside", "no caps", "one face", "unwelded", "joined", "twice", "overlapping", "stacked", "bridge"),
        *("wrapped round", "enclosing block", "compas", "alley", "corner", "canopy", "pavement", "base slab"),
        *("level terrain", "hillside", "tree against the wall", "tree"),
    ],
)
def test_contexts_as_they_are_drawn(context, area):
    massing = among(*context)
    assert massing.party_wall_area == approx(area, abs=0.01)
    assert massing.facade_area == approx(WALLS - area, abs=0.01)
    assert not any("overlaps" in note for note in massing.notes)


def test_a_gable_touches_up_to_its_slopes():
    ends = [(x, y, z) for x in (-10, 0) for y, z in [(0, 0), (14, 0), (14, 6), (7, 11), (0, 6)]]
    sides = [[k, (k + 1) % 5, (k + 1) % 5 + 5, k + 5] for k in range(5)]
    massing = among((ends, [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9], *sides]))
    assert massing.party_wall_area == approx(14 * 6 + 7 * 5, rel=1e-3)


def test_a_curved_wall_in_a_curved_neighbour():
    around = prism(ring(64, 20), 0, 6, [ring(64, 10)])
    massing = Massing.from_plan(ring(64, 10), 9, context=[around])
    assert massing.party_wall_area == approx(2 * np.pi * 10 * 6, rel=1e-3)


def test_a_buried_wall_is_no_party_wall():
    massing = Massing.from_mesh(*block(0, 0, 20, 14, 9, -3), context=[block(-15, 0, 15, 14, 6, -3)])
    assert (massing.party_wall_area, massing.buried_wall_area) == approx((14 * 6, 68 * 3))


@pytest.mark.parametrize("stretch", [0.5, 0.8, 1.1, 2])
def test_the_neighbours_keep_their_height_as_the_massing_changes(stretch):
    massing, height = among(WEST, EAST), 15 * stretch
    touching = 14 * min(height, 12) + 10 * min(height, 18)
    assert resized(massing, stretch).party_wall_area == approx(touching)
    assert resized(massing, stretch, plan=1.5).party_wall_area == approx(1.5 * touching)
    assert shape_ratios(massing, 5, stretch)["party_ratio"] * height * 280**0.5 == approx(touching)


def test_a_question_follows_the_party_walls(starter):
    areas = ["facade_area_west", "facade_area_east"]
    answer = starter.whatif({"floors": 7}, massing=among(WEST, EAST, floors=5), outcomes=areas)
    assert [(answer[name].before, answer[name].after) for name in areas] == [
        approx((14 * 3, 14 * 9)),
        approx((4 * 15, 4 * 21 + 10 * 3)),
    ]


def test_glazing_a_party_wall_does_nothing(starter):
    answer = starter.whatif({"wwr_west": (0.2, 0.8)}, massing=among(block(-15, 0, 15, 14, 40)))
    assert (answer["heating"].effect, answer["cooling"].effect) == approx((0, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("context", "note"),
    [
        ([], "The context is empty"),
        ([block(-40, 0, 15, 14, 12)], "There is no party wall"),
        ([block(10, 0, 30, 14, 15)], "overlaps about 1[34]\\d m²"),
        ([block(0, 0, 20, 14, 24, 15)], "280 m² of roof lie under"),
        ([terrain(lambda x, y: 0.2 * y)], "The terrain rises about 2.[78] m"),
        ([block(-40, 0, 15, 14, -20, -30)], "below the massing"),
    ],
)
def test_what_may_be_a_slip_is_said(context, note):
    assert re.search(note, " ".join(among(*context).notes))


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ([WEST, HOUSE], "the massing itself"),
        ([joined([block(-40, 0, 15, 14, 12), HOUSE])], "the massing itself"),
        ([box(20, 14, 15)], "the massing itself"),
        ([block(-5, -5, 40, 40, 40)], "fills the massing's own place"),
        ([without(block(1, 0, 20, 14, 12), -1)], "fills the massing's own place"),
        ([(WEST[0] * 1000, WEST[1])], "12,000 m tall"),
        ([(WEST[0] / 1000, WEST[1])], "0.015 m across"),
        ([block(5e5, 0, 10, 10, 10)], "500.0 km"),
        (WEST, "Put even a single pair in a list"),
        ("Site", "Only a .3dm has layers"),
        ([7], "not a list"),
        ([([(0, 0, 0), (1, 0, 0), (0, 0, np.nan)], [[0, 1, 2]])], "three finite numbers"),
        ([(WEST[0], [[0, 1, 99]])], "vertex 99"),
        ([([], [])], "is empty"),
    ],
)
def test_refusals(context, message):
    with pytest.raises(BadInput, match=f"^context: .*{message}") as refusal:
        Massing.from_mesh(*HOUSE, context=context)
    assert refusal.value.field == "context"


def test_the_limit_is_on_all_the_meshes_together(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_CONTEXT_FACES", 10)
    with pytest.raises(BadInput, match="over 20 triangles"):
        among(WEST, EAST)


def test_one_reading_serves_many_massings_and_travels_to_workers():
    street = Neighbours([WEST, EAST])
    for depth in (6, 14):
        massing = pickle.loads(pickle.dumps(Massing.from_plan(rectangle(0, 0, 20, depth), 9, context=street)))
        assert massing.party_wall_area == approx(9 * (depth + depth - 4))
    shape = Box(20, 14, 15, Frame((10, 7, 7.5)))
    assert Massing.from_compas(shape, context=street).party_wall_area == approx(318)
