"""Designs as the balance and its hourly twin take them, with their loads."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np

from ..arrays import Floats, Integers, single
from .assembly import up_to_the_terms
from .assumptions import USES
from .climate import Climate
from .exposure import SURFACES, Exposure
from .facts import climate_facts, form_facts, shading_facts
from .geometry.massing import Massing
from .hourly import Constants, hourly_loads, zone_shares
from .inputs import LEVERS
from .loads import LOADS
from .physics import OPTICS, ROOF
from .scope import form_of
from .sky import sky_of

_AT_ONCE = 400  # designs in the twin: each takes 1 MB
_WIDE = ("solar_gain", "wall_sun", "roof_sun", "optics", "apertures", "opaque")


@dataclass(frozen=True, eq=False)
class Examples:
    """Each array has a row for each design. The sun's gain is as the tables have it, before any optics."""

    nodes: dict[str, Floats]
    climates: Sequence[Climate]
    sites: Integers  # each design's place among the climates

    @classmethod
    def of(cls, designs: Iterable[tuple[Massing, Mapping[str, Any], Climate]]) -> Self:
        """From massings at their size. Rows in a run with the same massing share its measuring."""
        nodes, rows, climates, sites = up_to_the_terms(), [], dict[Climate, int](), []
        known = {*LEVERS, "use", "plan_spread"}
        names = [
            n
            for n, v in nodes.variables.items()
            if n in known | {*_WIDE} or (n in nodes.formulas and v.kind != "profile")
        ]
        names.append("air_capacity")
        program, site_facts, measure = nodes.program(names), cache(climate_facts), lru_cache(4)(_measured)
        for massing, design, climate in designs:
            exposure, facts = measure(massing, climate)
            levers = {name: design[name] for name in LEVERS} | {"use": list(USES).index(design["use"])}
            inputs = levers | site_facts(climate) | facts | {"optics_weights": np.zeros(len(OPTICS))}
            row = dict(zip(names, program.run({k: np.float64(v) for k, v in inputs.items()}), strict=True))
            weights = np.zeros((3, SURFACES))
            weights[0, :ROOF], weights[1, :4], weights[2, ROOF] = row.pop("apertures"), row.pop("opaque"), 1
            row |= {
                "response": exposure.response(weights, design["orientation"]),
                "zones": facts["zones"],
                "form": form_of(facts),
            }
            rows.append({name: np.squeeze(value).astype(np.float32) for name, value in row.items()})
            sites.append(climates.setdefault(climate, len(climates)))
        return cls({name: np.array([row[name] for row in rows]) for name in rows[0]}, list(climates), np.array(sites))

    def __len__(self) -> int:
        return len(self.sites)

    def taken(self, rows: Any) -> Self:
        return replace(self, nodes={name: values[rows] for name, values in self.nodes.items()}, sites=self.sites[rows])

    def lit(self, optics: Sequence[float] | Floats) -> dict[str, Floats]:
        """The nodes as a tape takes them, with the sun's gain under some weights of the optics."""
        admitted = np.exp(self.nodes["optics"] @ single(optics))[:, None]
        rows = {name: values.reshape(len(self), -1) for name, values in self.nodes.items()}
        rows["solar_gain"], rows["sun_rate"] = rows["solar_gain"] * admitted, rows["sun_rate"] * admitted
        return rows

    def by_period(self, days: Floats) -> Floats:
        """(design, load, day) summed to (design, load, period)."""
        return np.array([self.climates[site].by_period(own) for site, own in zip(self.sites, days, strict=True)])

    def by_twin(
        self, choices: Sequence[Constants], progress: Callable[[float], None] = lambda share: None
    ) -> tuple[Floats, Floats]:
        """Per m², under each choice of constants: the kWh, (choice, design, load, day); and the peaks in W."""
        days = np.empty((len(choices), len(self), len(LOADS), 365), np.float32)
        peaks, order = np.empty(days.shape[:-1], np.float32), np.argsort(self.sites, kind="stable")
        table = single([[*constants[:-1], *constants.optics] for constants in choices])
        tasks = np.arange(len(self) * len(choices))
        for chunk in np.array_split(tasks, -(-len(tasks) // _AT_ONCE)):
            progress(chunk[0] / len(tasks))
            rows, choice = order[chunk // len(choices)], chunk % len(choices)
            some, sun = self.taken(rows), np.empty((len(rows), 3, 8760), np.float32)
            for site in np.unique(some.sites).tolist():
                here, sky = some.sites == site, _hourly_sky(self.climates[site])
                sun[here] = (some.nodes["response"][here].reshape(-1, len(sky)) @ sky).reshape(-1, 3, 8760)
            own, optics = np.hsplit(table[choice], [-len(OPTICS)])
            weathers = [self.climates[site].weather for site in some.sites]
            hours = hourly_loads(
                some.nodes | {"hourly_sun": sun}, weathers, Constants._make([*own.T[..., None], optics])
            )
            days[choice, rows], peaks[choice, rows] = (
                hours.reshape(-1, 2, 365, 24).sum(axis=3) / 1000,
                hours.max(axis=2),
            )
        return days, peaks


def _measured(massing: Massing, climate: Climate) -> tuple[Exposure, dict[str, Any]]:
    exposure, floors = Exposure(massing), massing.floors
    plates = massing.faces.section_areas((np.arange(floors) + 0.5) * massing.height / floors)
    sizes = {"floors": floors, "floor_height": massing.height / floors, "zones": zone_shares(plates)}
    return exposure, shading_facts(massing, climate, exposure) | form_facts(massing, floors) | sizes


@lru_cache(1)
def _hourly_sky(climate: Climate) -> Floats:
    return sky_of(climate.weather, hours=1)[0].reshape(-1, 8760).astype(np.float32)
