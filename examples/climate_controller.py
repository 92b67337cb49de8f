"""A hidden cause: operators cool harder when an unmeasured heat load is high, so in their logs cooling looks weak.

The plant is made up, so the truth is known. With a hidden load U ~ N(0, 1), the operators set the cooling to
A = 0.8 U + N(0, 0.5²), and the temperature's departure from its target is Y = −1.5 A + U + 2 + N(0, 1).

    python examples/climate_controller.py
"""

import numpy as np
import pandas as pd

from causal_engine import NotIdentifiable, Study

COOLING, TEMPERATURE = "Cooling", "Temperature"
BLIND = f"{COOLING} -> {TEMPERATURE}"
GRAPH = f'"Heat load" [latent] "Heat load" -> {{ {COOLING} {TEMPERATURE} }} {BLIND}'
EFFECT, OFFSET, REACTION, WAVERING = -1.5, 2.0, 0.8, 0.5
FULL_POWER = 3.0
DAY, INSTEAD = {COOLING: 1.02, TEMPERATURE: 2.94}, 1.5


def days(count: int, seed: int, reaction: float = REACTION, at_random: bool = False) -> pd.DataFrame:
    """The operators' logs, or trials in which a die sets the cooling anywhere in the actuator's range."""
    random = np.random.default_rng(seed)
    load, wavering, noise = random.normal(size=(3, count))
    cooling = random.uniform(-FULL_POWER, FULL_POWER, count) if at_random else reaction * load + WAVERING * wavering
    table = pd.DataFrame({COOLING: cooling, TEMPERATURE: EFFECT * cooling + load + OFFSET + noise})
    return table.assign(Randomised=COOLING) if at_random else table


def line(study: Study) -> tuple[float, float]:
    """The temperature without cooling, and what each unit of cooling adds."""
    found = study.whatif({COOLING: (-1, 1)})[TEMPERATURE]
    return (found.before + found.after) / 2, found.effect / 2


def plan(study: Study) -> float:
    """The cooling that should bring the temperature to its target, whether or not the actuator can give it."""
    level, slope = line(study)
    return -level / slope


def true_cost(cooling: float) -> float:
    """The mean squared departure from the target. The hidden load and the noise add one each."""
    return (EFFECT * cooling + OFFSET) ** 2 + 2


def true_bias(reaction: float) -> float:
    """Of a plain regression's slope: the covariance of load and cooling over the variance of cooling."""
    return reaction / (reaction**2 + WAVERING**2)


def main(count: int = 100_000) -> None:
    logs = days(count, seed=0)
    blind, aware = (Study.from_table(logs, [TEMPERATURE], graph=graph) for graph in (BLIND, GRAPH))
    print("On the logs alone, with the heat load in the graph:")
    try:
        line(aware)
    except NotIdentifiable as refusal:
        print(f"  {refusal}")
    print(f"\nBlind to the heat load, each unit of cooling seems to give {line(blind)[1]:+.2f}.")
    print(" ", blind.robustness({COOLING: (-1, 1)})[TEMPERATURE].sentence)

    tried = aware.grow(days(count, seed=1, at_random=True))
    print(f"\nWith randomised rows it gives {line(tried)[1]:+.2f}. The truth is {EFFECT:+.2f}.")
    print(" ", tried.whatif({COOLING: (-1, 1)}).assumptions[0])

    plans = {"Plain regression": plan(blind), "With experiments": plan(tried), "Truth": -OFFSET / EFFECT}
    print(f"\n{'':<20}{'plans':>7}{'sets':>7}{'true cost':>11}")
    for name, wanted in plans.items():
        setting = min(wanted, FULL_POWER)
        print(f"  {name:<18}{wanted:7.2f}{setting:7.2f}{true_cost(setting):11.2f}")
    print("\nThe true cost curve:")
    settings = {name: min(wanted, FULL_POWER) for name, wanted in plans.items() if name != "Truth"}
    for cooling, name in sorted([*((k / 2, "") for k in range(6)), *((at, name) for name, at in settings.items())]):
        print(f"  {cooling:4.2f} {true_cost(cooling):5.2f} {'#' * round(4 * true_cost(cooling))} {name}".rstrip())

    that_day = tried.whatif({COOLING: INSTEAD}, given=DAY)[TEMPERATURE].after
    any_day = tried.whatif({COOLING: (0, INSTEAD)})[TEMPERATURE].after
    print(f"\nA logged day had cooling {DAY[COOLING]} and temperature {DAY[TEMPERATURE]}. With cooling {INSTEAD}:")
    print(f"  that day would have had {that_day:.2f}, and an average day {any_day:.2f}.")

    print(f"\n{'Reaction':>10}{'regression':>12}{'its bias':>10}{'in theory':>11}")
    for reaction in (-0.8, 0.0, 0.2, 0.5, 0.8, 1.5):
        logs = days(count, 2, reaction)
        slope = np.polyfit(logs[COOLING], logs[TEMPERATURE], 1)[0]
        print(f"{reaction:10.1f}{slope:12.2f}{slope - EFFECT:10.2f}{true_bias(reaction):11.2f}")


if __name__ == "__main__":
    main()
