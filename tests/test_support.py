"""Questions that the runs reach, and those that they do not."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks import confounded_tables as tables
from benchmarks.confounding import Tally
from causal_engine import NotIdentifiable, Study
from causal_engine.errors import OutsideData
from causal_engine.learning.steering import optimised_outcome
from causal_engine.tables.table import read_table


def test_height_alone_is_refused_in_enb2012_and_with_its_roof_it_is_right(shared):
    table = pd.read_excel(shared / "uci" / "ENB2012_data.xlsx")
    study = Study.from_table(table, ["Y1"], graph="{X3 X4 X5 X6 X7 X8} -> Y1")
    with pytest.raises(NotIdentifiable, match="X5 never varies apart from X4"):
        study.whatif({"X5": (3.5, 7)}, hold=["X4"])
    assert study.support({"X4": (220.5, 110.25)}, {"X5": 3.5}).level == "too far"
    assert "X5" in study.levers().refused

    both = study.whatif({"X5": (3.5, 7), "X4": (220.5, 122.5)}, {"X3": 318.5})
    assert both["Y1"].effect == approx(
        np.diff(table.query("X3 == 318.5 and X4 != 147").groupby("X5").Y1.mean()), rel=0.03
    )
    assert not both.warnings and study.support({"X7": (0.1, 0.4)}, {"X8": 3}).level == "inside"
    assert "X8 = 0 only with X7 = 0" in study.support({"X7": (0.1, 0.4)}).sentences[0]


def test_values_in_range_can_be_outside_together():
    size, wobble, other = np.random.default_rng(0).uniform(1, 2, (3, 200))
    table = pd.DataFrame({"Wall": size, "Window": size + 0.1 * wobble, "U": other, "Load": size * other + wobble})
    study = Study.from_table(table, ["Load"], graph="{Wall Window U} -> Load")
    design = {"Wall": 1.5, "Window": 1.65, "U": 1.5}
    assert study.support({"Wall": 1.8, "Window": 1.95}, design).level == "inside"
    assert study.support({"Wall": 1.6}, design).level == "outside"
    with pytest.raises(OutsideData, match=r"(Wall and Window|Window and Wall) go together"):
        study.whatif({"Wall": 1.9}, design)
    with pytest.raises(OutsideData, match=r"row 1: .* go together"):
        study.predict(pd.DataFrame([design, design | {"Wall": 1.9}]))
    assert [lever.change.name for lever in study.levers(design).levers] == ["U"]


def test_a_randomised_table_raises_no_alarm(shed_study):
    random = np.random.default_rng(1)
    for width, depth, wider in random.uniform(5, 11, (60, 3)):
        assert not shed_study.whatif({"Width": wider}, {"Width": width, "Depth": depth}).warnings
    assert not shed_study.model.locks and not shed_study.levers().refused


def test_intervals_hold_off_a_grid_and_beyond_it():
    tallies = {(1, 2): Tally(), (2, 2.5): Tally()}
    for seed, levels in enumerate((2, 3, 4)):
        load, random = tables.response(seed, 4), np.random.default_rng(seed)
        study = Study.from_table(tables.table_of(tables.factorial(levels, 4), load), graph="{x0 x1 x2 x3} -> load")
        for span, tally in tallies.items():
            for lever in list(range(4)) * 5:
                tally.step(study, load, random.uniform(1, 2, 4), lever, random.uniform(*span))
    assert all(len(tally.found) > 40 and tally.coverage >= 0.85 for tally in tallies.values())


def test_intervals_hold_at_a_level_left_out_of_a_real_grid(shared):
    table = pd.read_excel(shared / "uci" / "ENB2012_data.xlsx").query("X6 == 2 and X8 in (0, 1)")
    study = Study.from_table(table.query("X7 != 0.25"), ["Y1"], graph="{X3 X4 X7} -> Y1")
    tally = Tally()
    for (wall, roof), runs in table.groupby(["X3", "X4"]):
        loads = runs.set_index("X7")["Y1"]
        tally.ask(study, loads[0.25] - loads[0.1], {"X7": 0.25}, {"X3": wall, "X4": roof, "X7": 0.1})
    assert len(tally.found) == 12 and tally.coverage >= 0.85


@pytest.mark.parametrize("method", ["evolution", "Nelder-Mead"])
def test_an_optimisers_log_is_answered_rightly_or_refused(method):
    load, random, tally = tables.response(0, 3), np.random.default_rng(0), Tally()
    table = tables.optimised(load, 3, 0, method)
    study, runs = Study.from_table(table), table.to_numpy()[:, :-1]
    for lever in list(range(3)) * 20:
        tally.step(study, load, random.choice(runs), lever, random.uniform(runs[:, lever].min(), runs[:, lever].max()))
    assert len(tally.found) >= 30 and tally.coverage >= 0.85


def test_an_optimisers_log_without_named_inputs_is_refused():
    table = tables.optimised(tables.response(0, 3), 3, 0, "Nelder-Mead")[:100]
    unmarked = Study.from_table(table.rename(columns=lambda name: name.removeprefix("in:")))
    assert "optimiser" in unmarked.notes[-1]
    with pytest.raises(NotIdentifiable, match="named as inputs"):
        unmarked.whatif({"x0": (1.4, 1.5)})


def test_other_tables_are_not_taken_for_an_optimisers(shared):
    size, u = np.exp(np.random.default_rng(0).normal(size=(2, 300)))
    stock = pd.DataFrame({"area": size, "volume": 3 * size * u**0.1, "load": size * u}).sort_values("load")[::-1]
    day = np.arange(120.0)
    spring = pd.DataFrame({"outdoor": day / 8 + np.sin(day), "sun": day + 9 * np.cos(day), "load": 200 - day + u[:120]})
    real = ["paper/Building_RandomShape.csv", "colibri/greenspace.csv", "sachs/sachs.2005.continuous.txt"]
    for table in (stock, spring, *(shared / name for name in real)):
        columns = read_table(table).columns
        assert not any(optimised_outcome(columns, [name], columns.keys() - {name}) for name in columns)
