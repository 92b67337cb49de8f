"""The balance, its hourly twin and their teaching, against closed forms and EnergyPlus."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import DESIGN, ROOT, needs

from causal_engine import Massing, Study
from causal_engine.building.assumptions import USES
from causal_engine.building.balance import BALANCES
from causal_engine.building.climate import climate_of
from causal_engine.building.examples import Examples
from causal_engine.building.hourly import Constants
from causal_engine.building.lessons import Lesson
from causal_engine.building.remake import read_runs
from causal_engine.building.sampling import paired_designs, placed
from causal_engine.building.starter import named_climate, shipped
from causal_engine.building.teaching import Pupil, taught
from causal_engine.building.training_designs import GROUPS, MEMBERS, training_designs
from causal_engine.building.twin_fit import fitted_constants
from causal_engine.model.formula import VectorFormula
from causal_engine.model.slopes import PROGRESS, Slopes
from causal_engine.model.tape import Tape

BOX = Massing.from_plan([(0, 0), (20, 0), (20, 15), (0, 15)], 9, floors=3)


def shipped_constants():
    return Constants._make(shipped().site["constants"])


@pytest.fixture(scope="module")
def lesson():
    designs = list(paired_designs(24, ["u_wall", "g_value", "heat_recovery"], 2, ["denver"], seed=7))
    examples = Examples.of((BOX, design, named_climate("denver")) for design in designs)
    return Lesson.by_twin(examples, Constants(), 3, [design["varied"] for design in designs])


@pytest.mark.parametrize("seed", range(3))
def test_vector_formulas_are_numpys_and_their_shares_add_up(seed):
    random, tape = np.random.default_rng(seed), Tape()
    a, b, c = (random.normal(size=(2, 5, width)) for width in (6, 12, 3))
    slots = {name: tape.call(lambda x, _: x, tape.input(name, True), tape.input(PROGRESS)) for name in "abc"}
    text = "sum_over(positive(part(join(c, product(scaled_columns(a, c, 3), b, 3)), 1, 9)))"
    result, chords = VectorFormula(text).record(tape, slots), Slopes(tape, chords=True)
    adjoints = chords.pull({result: chords.one}, slots.values())
    value, *slopes = tape.program([result, *map(adjoints.get, slots.values())]).run(
        {"a": a, "b": b, "c": c, PROGRESS: 0}
    )
    product = (a.reshape(2, 5, 2, 3) * c[..., None, :]) @ b.reshape(2, 5, 3, 4)
    truth = np.concatenate([c, product.reshape(2, 5, 8)], axis=2)[..., 1:9].clip(0).sum(axis=2)
    assert value[..., 0] == pytest.approx(truth)
    shares = sum((slope[0] * (x[1] - x[0])).sum(axis=1) for slope, x in zip(slopes, (a, b, c), strict=True))
    assert shares == pytest.approx(truth[1] - truth[0])


def test_in_constant_cold_and_dark_the_twin_loses_what_the_u_values_say():
    weather, dark = named_climate("newark").weather, np.zeros(8760)
    sky = 5.6697e-8 * 263.15**4  # as cold as the air
    still = replace(weather, temperature=dark - 10, direct=dark, diffuse=dark, infrared=dark + sky, wind_speed=dark + 6)
    design = DESIGN | {
        "use": "housing",
        "heat_recovery": 0,
        "wwr_north": 0,
        "wwr_east": 0,
        "wwr_south": 0,
        "wwr_west": 0,
    }
    examples = Examples.of([(BOX, design, climate_of(still))])
    areas = {"u_wall": 70 * 9, "u_roof": 300, "u_ground": 300}
    air = 900 * (design["ventilation_rate"] / design["area_per_person"] + 0.15) / 1000
    air += design["permeability"] * sum(areas.values()) / 20 / 3600
    loss = sum(design[name] * area for name, area in areas.items()) + air * still.air_capacity.mean()
    use = USES["housing"]
    gains = 75 * use.people.mean / design["area_per_person"] + design["lighting_gain"] * use.lighting.mean
    gains = 900 * (gains + design["equipment_gain"] * use.equipment.mean)
    truth = (loss * (design["heating_setpoint"] - use.heating_setback.mean + 10) - gains) * 8.76 / 900
    days, _ = examples.by_twin([Constants(leak=1, fresh_air=1)])
    assert days[0, 0].sum(axis=1) == pytest.approx([truth, 0], rel=0.02)


def test_the_twin_matches_the_stored_energyplus_runs():
    needs("pyenergyplus")
    runs = read_runs(ROOT / "benchmarks" / "data" / "starter_runs.npz")
    designs = training_designs()
    assert len(runs) == len(designs) == GROUPS * MEMBERS
    rows = [k for k, design in enumerate(designs) if design["climate"] in ("usa_il_chicago", "usa_fl_miami")]
    examples = Examples.of((m.as_storeys(), d, c) for m, d, c in placed(designs[k] for k in rows))
    truth = np.array([runs[k].days.sum(axis=1) for k in rows]) / examples.nodes["floor_area"][:, None]
    errors = np.abs(examples.by_twin([shipped_constants()])[0][0].sum(axis=2) - truth)
    assert (errors.sum(axis=0) / truth.sum(axis=0) < 0.05).all()


def test_a_fit_finds_a_constant_that_was_moved(lesson):
    some = lesson.examples.taken(slice(9))
    truth = Lesson.by_twin(some, Constants(fresh_air=0.8), 3, [""] * 9)
    assert fitted_constants(truth, Constants()).fresh_air == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("balance", BALANCES[1:3], ids=lambda balance: balance.outcome)
def test_teaching_brings_a_new_balance_to_its_lessons(lesson, balance):
    weights = dict(shipped().site["weights"], optics_weights=np.array(Constants().optics))
    weights |= balance.first_weights(np.random.default_rng(0))
    pupil, truth = Pupil(balance, lesson.examples, weights), lesson.truth[balance.outcome].sum(axis=1)
    before, after = (pupil.estimates(own) for own in (weights, taught(weights, pupil, lesson, 500, 0.004)))
    assert np.abs(after - truth).sum() < min(0.05 * truth.sum(), 0.3 * np.abs(before - truth).sum())


def test_the_live_answer_is_what_was_taught():
    design, weights = DESIGN | {"use": "office"}, shipped().site["weights"]
    examples = Examples.of([(BOX, design, climate_of(named_climate("denver").weather))])
    given = {name: value for name, value in design.items() if name not in ("floors", "floor_height", "footprint_area")}
    answer = Study.starter("denver").whatif({"u_wall": 0.3}, given, None, BOX, [b.outcome for b in BALANCES])
    for balance in BALANCES:
        taught_value = Pupil(balance, examples, weights).estimates(weights)[0] * (0.9 if balance.is_peak else 900)
        assert answer[balance.outcome].before == pytest.approx(taught_value, rel=1e-3)
