"""Shading against closed forms and a brute-force ray caster."""

import numpy as np
import pytest
from pytest import approx
from test_massing_context import terrain

from benchmarks.shading import L_PLAN, SITES, block, city, errors, rectangle, tabulated
from causal_engine import Massing
from causal_engine.building.energyplus.shades import context_faces
from causal_engine.building.exposure import USUAL_STRETCH, Exposure
from causal_engine.building.sampling import weather_of

SOUTH, ROOF = 2, -1


@pytest.fixture(scope="module")
def weather(epw_files):
    return weather_of("usa_il_chicago")


def sky_view(exposure, surface, stretch=1.0):
    term = (stretch - 1) / (stretch + 1)
    return np.array([1, term, term**2, 0]) @ exposure.sky_views[:, surface]


def canyon_view(height, opposite, width):
    """Of a long wall's view of the sky, what a wall across the street leaves: by Hottel's crossed strings."""
    return (height + np.hypot(width, max(opposite - height, 0)) - np.hypot(width, opposite)) / height


def street(height, opposite, width):
    return Massing.from_mesh(*block(0, 0, 20, 10, height), context=[block(-1500, -width - 10, 3000, 10, opposite)])


@pytest.mark.parametrize(("height", "opposite", "width"), [(15, 15, 15), (12, 24, 10), (30, 12, 18), (9, 9, 40)])
def test_a_street_canyon_at_any_height(height, opposite, width):
    exposure = Exposure(street(height, opposite, width))
    for stretch in (1, 1 / USUAL_STRETCH, USUAL_STRETCH, 0.75, 1.1, 1.3):
        room = 0.01 if stretch in (1, 1 / USUAL_STRETCH, USUAL_STRETCH) else 0.025  # a parabola joins those three
        assert sky_view(exposure, SOUTH, stretch) == approx(canyon_view(height * stretch, opposite, width), abs=room)
    assert sky_view(exposure, 0) == approx(1, abs=0.005)


def test_a_roof_beside_a_long_wall():
    """The crossed strings again, for a strip from 10 to 20 m away from a wall that rises 12 m above it."""
    hidden = (10 + np.hypot(10, 12) - np.hypot(20, 12)) / 2 / 10
    assert sky_view(Exposure(street(12, 24, 10)), ROOF) == approx(1 - hidden, abs=0.005)


def test_the_wings_of_a_massing_are_a_canyon_too():
    wings = Massing.from_meshes([block(0, 0, 3000, 10, 15), block(0, 25, 3000, 10, 15)])
    assert sky_view(Exposure(wings), SOUTH) == approx((1 + canyon_view(15, 15, 15)) / 2, abs=0.006)


def test_a_box_in_the_open_needs_no_geometry(weather):
    bare = tabulated(Exposure(None), weather, turn=30)
    for context in (None, [terrain(lambda x, y: 0 * x)]):
        exposure = Exposure(Massing.from_plan(rectangle(0, 0, 20, 14), 9, context=context))
        assert tabulated(exposure, weather, 1.7, 0.6, 30) == approx(bare, rel=1e-5)


@pytest.mark.parametrize("name", [name for name in SITES if name not in ("round courtyard", "city")])
def test_a_years_sun_against_rays(weather, name):
    massing = SITES[name]()
    for change in ({}, {"stretch": 0.7}, {"stretch": 1.3}, {"plan": 1.3, "turn": 110}):
        together, worst = errors(massing, Exposure(massing), weather, change, rays=2**12)
        assert abs(together) < 0.02 and abs(worst) < 0.05, change


def test_a_question_reads_the_shade_of_the_changed_height(starter):
    """However far the height changes, as if the taller massing had been drawn."""
    low = Massing.from_mesh(*block(0, 0, 20, 14, 6), floors=2, context=[block(-40, -22, 100, 12, 18)])
    for floors in (3, 12):
        asked = starter.whatif({"floors": floors}, massing=low)["cooling"].after
        drawn = starter.whatif({"floors": floors + 1}, massing=low.with_floors(floors))["cooling"].before
        assert asked == approx(drawn, rel=0.015)


@pytest.mark.parametrize("seed", range(4))
def test_more_context_never_adds_sky(seed):
    random = np.random.default_rng(seed)
    blocks = [
        block(*(random.choice([-1, 1], 2) * random.uniform(35, 60, 2)), *random.uniform(5, 14, 2), 40) for _ in range(6)
    ]
    views = [
        Exposure(Massing.from_plan(rectangle(0, 0, 20, 14), 9, context=blocks[:n])).sky_views[0] for n in (1, 3, 6)
    ]
    assert (np.diff(np.array(views)[:, [0, 1, 2, 3, ROOF]], axis=0) < 1e-6).all()


@pytest.mark.parametrize(
    ("height", "context"),
    [(9, city(2000)), (60, city(2000)), (9, [terrain(lambda x, y: 0.5 * (np.hypot(x, y) - 50).clip(0), 100)])],
    ids=["in a city", "above a city", "in a valley"],
)
def test_energyplus_gets_few_faces_and_the_same_shade(weather, height, context):
    whole = Massing.from_plan(L_PLAN, height, context=context)
    faces = list(context_faces(whole))
    assert len(faces) < len(whole.context.corners) / 10
    meshes = [(face, [list(range(len(face)))]) for face in faces]
    given, truth = (tabulated(Exposure(m), weather) for m in (Massing.from_plan(L_PLAN, height, context=meshes), whole))
    assert given == approx(truth, rel=0.03 if len(context) == 1 else 0.02)  # the terrain is made coarser too
