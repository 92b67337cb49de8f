"""A building's outer form, measured."""

import math
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...arrays import Floats, Integers
from ...errors import BadInput, shown
from ...files import read_bytes
from .assembly import assembled, height_of
from .contacts import contact_remarks
from .context import Context, Placed
from .faces import ORIENTATIONS, Areas, Faces
from .options import MAX_FLOORS, positive, within_limit
from .party import PartyWalls
from .placing import Frame
from .plans import Band, Storey, bands_of, storeys_of
from .sections import Body, Stretch
from .storeys import (
    ASSUMED_FLOOR_HEIGHT,
    LOWEST_STOREY,
    Plate,
    Stack,
    even_levels,
    floors_in,
    mid_heights,
    plates,
    restacked,
)
from .triangles import checked_prism, prism, triangulated
from .union import TOLERANCE, united
from .units import metres_per

__all__ = ["ASSUMED_FLOOR_HEIGHT", "MAX_FLOORS", "ORIENTATIONS", "Massing", "Storey"]

_MEASURES = (
    *("height", "floors", "floor_height", "north", "volume", "floor_area", "footprint_area"),
    *("ground_area", "buried_wall_area", "soffit_area", "roof_area", "facade_area", "facade_by_orientation"),
    "party_wall_area",
)


class Massing:
    """The outer envelope of one or more solids, in metres from its lowest corner.

    Build one with a `from_*` method. Each takes `unit`, `north` (degrees anticlockwise from +Y), `ground` (z in model
    units), and for the storeys `floors`, `floor_height` (m) or `levels` (z in model units). The last two may be lists
    with one entry for each solid. `context` is a list of (vertices, faces) pairs or COMPAS shapes that stand around it,
    or the `Neighbours` made of one.
    """

    vertices: Floats
    triangles: Integers
    north: float
    depth: float  # of the lowest point below the ground, m
    height: float  # from the lowest point
    volume: float
    floors: int  # from the lowest to the top
    floor_height: float  # their mean
    storeys_stated: bool
    is_plain: bool  # equal storeys and no basement, so that more floors are a simple stretch
    has_slopes: bool
    bearings: Floats  # of each facade triangle, in degrees clockwise from north
    facade_parts: Floats  # area of each facade triangle within each orientation

    def __init__(
        self,
        body: Body,
        frame: Frame,
        *,
        north: float = 0.0,
        depth: float = 0.0,
        floor_height: float | None = None,
        floors: float | None = None,
        stacks: Sequence[Stack] = (),
        remarks: Sequence[str] = (),
        context: Placed | None = None,
    ) -> None:
        """Measure a body whose lowest point is at z = 0. Without `stacks` its storeys are equal."""
        self._body, self._frame, self._stacks, self._asked_height = body, frame, stacks, floor_height
        (self.vertices, self.triangles), self._placed = body.mesh, context
        self.north, self.depth, self.height, self._remarks = north, depth, height_of(body), list(remarks)
        self.faces = faces = Faces(*body.mesh, north, depth)
        self.volume, self.has_slopes = faces.volume, faces.has_slopes
        self.bearings, self.facade_parts = faces.bearings, faces.facade_parts
        self.storeys_stated = floor_height is not None or floors is not None
        self.is_plain = depth <= 0 and not stacks
        self.floors = self.count_floors(floor_height, floors)
        self.floor_height = self.height / self.floors
        self._mean_plates: dict[int, float] = {}
        self._with_floors: dict[int, Self] = {}

    @classmethod
    def from_mesh(cls, vertices: Any, faces: Any, *, unit: str | float = "m", **options: Any) -> Self:
        """From [x, y, z] vertices and faces of three or more vertex indices, in any winding."""
        return cls.from_meshes([(vertices, faces)], unit=unit, **options)

    @classmethod
    def from_meshes(cls, meshes: Iterable[tuple[Any, Any]], *, unit: str | float = "m", **options: Any) -> Self:
        """From several (vertices, faces) solids, which may touch or overlap."""
        pairs = list(meshes) if isinstance(meshes, Iterable) else [meshes]
        if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
            raise BadInput(
                "massing: the meshes are not a list of (vertices, faces) pairs. For one mesh, use from_mesh.", "massing"
            )
        return cls(**assembled([triangulated(*pair) for pair in pairs], range(len(pairs)), metres_per(unit), options))

    @classmethod
    def from_compas(cls, meshes: Any, *, unit: str | float = "m", **options: Any) -> Self:
        """From a COMPAS mesh or shape, or a list of them."""
        meshes = meshes if isinstance(meshes, list | tuple) else [meshes]
        for mesh in meshes:
            if not hasattr(mesh, "to_vertices_and_faces"):
                raise BadInput(f"massing: {shown(mesh)} is not a COMPAS mesh or shape. Give one.", "massing")
        return cls.from_meshes([mesh.to_vertices_and_faces() for mesh in meshes], unit=unit, **options)

    @classmethod
    def from_3dm(
        cls,
        file: str | os.PathLike[str] | bytes,
        layer: str | None = None,
        *,
        unit: str | float | None = None,
        north: float | None = None,
        context: Any = None,
        **options: Any,
    ) -> Self:
        """From a Rhino file or its bytes: the solids on `layer` (a name or full path), or else all that are visible.

        `unit` and `north` default to the file's own. `context` may name a layer of the file, or several.
        """
        from .envelope import OpenMassing
        from .rhino_file import layer_advice, read_3dm

        around = list(context) if isinstance(context, list | tuple) else [context]
        layers = [item for item in around if isinstance(item, str)]
        found = read_3dm(file if isinstance(file, bytes) else read_bytes(file, "massing"), layer, layers)
        options["context"] = (
            found.context + [item for item in around if not isinstance(item, str)] if layers else context
        )
        scale = found.metres_per_unit if unit is None else metres_per(unit)
        if scale is None:
            raise BadInput("unit: the file has no standard unit. Set one in Rhino, or give the unit.", "unit")
        try:
            options["north"] = found.north if north is None else north
            return cls(**assembled(found.meshes, found.owners, scale, options))
        except OpenMassing as error:
            error.args = (f"{error} {layer_advice(found.layers)}".strip(),)
            raise

    @classmethod
    def from_plan(cls, outline: Any, height: float, holes: Sequence[Any] = (), **options: Any) -> Self:
        """A prism over a plan of [x, y] corners."""
        return cls.from_mesh(*checked_prism(outline, height, holes), **options)

    @property
    def notes(self) -> list[str]:
        """What was assumed in measuring, in plain sentences."""
        if self._asked_height and not math.isclose(self._asked_height, self.floor_height, rel_tol=1e-3):
            nearest = f"the nearest to the given {self._asked_height:.4g} m"
            return [f"{self.storeys_in_words(self.floors)}, {nearest}.", *self.remarks]
        if self.storeys_stated:
            return list(self.remarks)
        advice = f"assuming about {ASSUMED_FLOOR_HEIGHT} m. Give floors or floor_height."
        return [f"{self.storeys_in_words(self.floors)}, {advice}", *self.remarks]

    @cached_property
    def remarks(self) -> list[str]:
        """The notes that hold however many floors there are."""
        return self._remarks + (contact_remarks(self, context) if (context := self.context) else [])

    @property
    def has_context(self) -> bool:
        return self._placed is not None

    @property
    def context(self) -> Context | None:
        """In the massing's own metres. It is not kept, as a slider makes hundreds of massings in one context."""
        return self._placed and self._placed.on(self.depth)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and highest corner of the box around it, in the model's coordinates and unit."""
        return self._frame.placed(self.vertices.min(axis=0)), self._frame.placed(self.vertices.max(axis=0))

    @property
    def ground(self) -> float:
        """The z of the ground, in the model's coordinates and unit."""
        return float(self._frame.placed(np.array([0, 0, self.depth]))[2])

    @property
    def facade_area(self) -> float:
        """All facades with their windows, m². Party walls are not among them."""
        return sum(self.facade_by_orientation.values())

    @property
    def facade_by_orientation(self) -> dict[str, float]:
        """Facade in m², each wall counted under the nearest point of the compass."""
        open_share = 1 - self.party_walls.shares() if self.party_walls else 1
        return dict(zip(ORIENTATIONS, (self.faces.areas.facades * open_share).tolist(), strict=True))

    @property
    def party_wall_area(self) -> float:
        """Walls above the ground that touch the context, m²."""
        return float(self.faces.areas.facades @ self.party_walls.shares()) if self.party_walls else 0.0

    @cached_property
    def party_walls(self) -> PartyWalls | None:
        """None if nothing is near enough to touch."""
        near = (context := self.context) and context.near(self.vertices)
        return PartyWalls(self.bands(), near, self.north, self.depth) if near and len(near.corners) else None

    @property
    def roof_area(self) -> float:
        """Surfaces that face up and slope by less than 60°, m²."""
        return self.faces.areas.roof

    @property
    def ground_area(self) -> float:
        """All that is in contact with the ground, with buried walls, m²."""
        return self.faces.areas.ground

    @property
    def buried_wall_area(self) -> float:
        """Walls below the ground, m²."""
        return self.faces.areas.buried_walls

    @property
    def soffit_area(self) -> float:
        """Underside that is open to the air, m²."""
        return self.faces.areas.soffit

    @cached_property
    def footprint_area(self) -> float:
        """The area covered in plan, m²."""
        return self.faces.single_underside() or float(self._body.manifold.project().area())

    @property
    def floor_area(self) -> float:
        """The sum of the storeys' sections, m²."""
        return self.floors * self.mean_plate(self.floors)

    def mean_plate(self, floors: int) -> float:
        """The floor area over the number of floors, if there are so many, m²."""
        if self._stacks and floors != self.floors:
            return self.with_floors(floors).mean_plate(floors)
        if floors not in self._mean_plates:
            if self._stacks:
                area = sum(plate.plan.area() for plate in self._plates)
            else:
                area = self.faces.section_areas(mid_heights(even_levels(0, self.height, floors, self.depth))).sum()
            self._mean_plates[floors] = float(area / floors)
        return self._mean_plates[floors]

    def count_floors(self, floor_height: float | None = None, floors: float | None = None) -> int:
        """Storeys that fill the height. Either argument gives the other; both must agree."""
        floor_height, floors = positive("floor_height", floor_height), positive("floors", floors)
        if floors is None:
            floors = floors_in(self.height, floor_height)
        elif floors != int(floors):
            raise BadInput(f"floors: {shown(floors)} is not a whole number. Round it.", "floors")
        elif floor_height is not None and abs(floors * floor_height / self.height - 1) > 0.01:
            raise BadInput(
                f"floors = {floors:g} and floor_height = {floor_height:g} m make {floors * floor_height:.4g} m, "
                f"but the massing is {self.height:.4g} m tall. Give only one of them, or correct it.",
                "floors",
            )
        if within_limit(floors) * LOWEST_STOREY > self.height + 1e-6:
            field = "floors" if floor_height is None else "floor_height"
            raise BadInput(
                f"{field}: {self.storeys_in_words(int(floors))}, too low to stand in. Check its unit.", field
            )
        return int(floors)

    def storeys_in_words(self, floors: int) -> str:
        plural = "s" * (floors > 1)
        return f"The massing's {self.height:.4g} m make {floors} floor{plural} of {self.height / floors:.3g} m"

    def areas(self, stretch: float = 1.0) -> Areas:
        """The envelope after stretching the height by a factor. Each face keeps its kind."""
        return self.faces.stretched_areas(stretch)

    def storeys(self) -> list[Storey]:
        """The storeys from the lowest up, in metres from the lowest corner."""
        return storeys_of(self._plates)

    def bands(self) -> list[Band]:
        """The storeys cut at every floor level, so that those of different solids fit together."""
        return bands_of(self._plates)

    def storey_outlines(self) -> list[Floats]:
        """Each ring of each storey at its floor level, closed, in the model's coordinates and unit."""
        return self._frame.outlines(self._plates)

    def surfaces(self) -> dict[str, Floats]:
        """Triangle corners, (n, 3, 3), by orientation, "party", "roof", "ground" and "soffit", in the model's place."""
        kinds = self.faces.by_kind()
        if self.party_walls and self.party_wall_area:
            sides = {side: self.party_walls.divided(kinds[side]) for side in ORIENTATIONS if side in kinds}
            kinds |= {side: facade for side, (facade, _) in sides.items()}
            kinds["party"] = np.concatenate([party for _, party in sides.values()])
        return {kind: self._frame.placed(corners) for kind, corners in kinds.items() if len(corners)}

    def as_storeys(self) -> Self:
        """The stack of prisms that EnergyPlus simulates. It is the same form wherever steps fall on floor levels."""
        prisms = [
            prism(part.exterior.coords[:-1], base, top, [hole.coords[:-1] for hole in part.interiors])
            for base, top, plans in self.bands()
            for plan in plans.values()
            for part in plan.geoms
        ]
        return self._like(Body(united(prisms, TOLERANCE)), self.floors, self.depth, self._stacks)

    def divided(self, floors: int) -> Self:
        """The same solid, cut into so many storeys."""
        return self if floors == self.floors else self._like(self._body, floors, self.depth)

    def with_floors(self, floors: int) -> Self:
        """The same form with floors added or taken away above the ground, at the same mean floor height."""
        if floors != self.floors and floors not in self._with_floors:
            sizes = {"floor_height": self.floor_height, "footprint_area": self.footprint_area}
            self._with_floors[floors] = self.resized(floors=floors, **sizes)
        return self._with_floors.get(floors, self)

    def resized(self, *, floor_height: float, floors: int, footprint_area: float) -> Self:
        """The same form, stretched in height and scaled in plan. A basement follows the floor height only.

        The context keeps its heights, and is scaled in plan too, so that what touched still touches.
        """
        plan, height = math.sqrt(footprint_area / self.footprint_area), floor_height * floors
        depth = self.depth * (floor_height / self.floor_height if self.depth > 0 else 1)
        if floors < self.floors and height - depth < LOWEST_STOREY:
            depth = self.depth * height / self.height
        stretch = Stretch(plan, (self.depth, self.height), (depth, height))
        stacks = restacked(self._stacks, floors, self.depth, stretch) if self._stacks else []
        return self._like(stretch.moved(self._body), floors, depth, stacks, plan)

    def to_dict(self) -> dict[str, Any]:
        """The measures, ready for JSON."""
        return {name: getattr(self, name) for name in _MEASURES}

    def __getstate__(self) -> dict[str, Any]:
        """Without the sections, which cannot be pickled and are soon made again."""
        return {name: value for name, value in vars(self).items() if name != "_plates"} | {"_with_floors": {}}

    def __repr__(self) -> str:
        return f"<Massing: {self.floors} floors, {self.floor_area:,.0f} m², {self.volume:,.0f} m³>"

    @cached_property
    def _plates(self) -> list[Plate]:
        whole = [Stack(self._body, even_levels(0, self.height, self.floors, self.depth))]
        return list(plates(self._stacks or whole))

    def _like(self, body: Body, floors: int, depth: float, stacks: Sequence[Stack] = (), plan: float = 1) -> Self:
        frame = self._frame.lowered(depth - self.depth)
        kept: dict[str, Any] = {"north": self.north, "remarks": self._remarks}
        context = self._placed and self._placed.moved(np.array([plan, plan, 1]), np.array([0, 0, depth - self.depth]))
        return type(self)(body, frame, depth=depth, floors=floors, stacks=stacks, context=context, **kept)
