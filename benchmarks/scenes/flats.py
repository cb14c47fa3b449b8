"""Furnished flats of several rooms, with their true plans, in metres."""

import itertools
from dataclasses import dataclass, field

import numpy as np
import shapely
import trimesh
from manifold3d import CrossSection, Manifold, OpType
from shapely.affinity import rotate

from ..frames import Array

SLAB, _EAVES, _PITCH = 0.25, 2.3, np.radians(25)
_FURNITURE = {  # the ranges of width, depth and height, and the height of its underside
    "wardrobe": ((0.8, 1.6), (0.5, 0.65), (1.9, 2.15), 0.0),
    "sideboard": ((0.8, 1.8), (0.35, 0.5), (0.7, 1.1), 0.0),
    "bed": ((0.9, 1.6), (1.9, 2.0), (0.45, 0.55), 0.0),
    "cupboard": ((0.6, 1.4), (0.3, 0.35), (0.5, 0.7), 1.3),
    "picture": ((0.5, 1.2), (0.04, 0.08), (0.5, 0.8), 1.1),
}


@dataclass
class Hole:
    kind: str
    center: Array
    width: float
    height: float
    rooms: int  # how many it touches


@dataclass
class Flat:
    rooms: list[tuple[shapely.Polygon, float]] = field(default_factory=list)  # with the height of the floor
    holes: list[Hole] = field(default_factory=list)
    stations: list[Array] = field(default_factory=list)
    solids: list[Manifold] = field(default_factory=list)

    @property
    def mesh(self) -> trimesh.Trimesh:
        mesh = Manifold.batch_boolean(self.solids, OpType.Add).to_mesh64()
        return trimesh.Trimesh(mesh.vert_properties, np.asarray(mesh.tri_verts, np.int64), process=False)

    def scanned(self, count: int, noise: float, rng: np.random.Generator) -> Array:
        """The first hits of this many rays from the stations. Those that leave by a window are lost."""
        origins, rays = (
            np.array(self.stations)[rng.integers(len(self.stations), size=count)],
            rng.normal(size=(count, 3)),
        )
        hits = self.mesh.ray.intersects_location(origins, rays, multiple_hits=False)[0]
        return hits + rng.normal(scale=noise, size=hits.shape)

    def sampled(self, count: int, noise: float, rng: np.random.Generator) -> Array:
        """Points spread evenly over every face, outer and hidden ones too."""
        points = trimesh.sample.sample_surface(self.mesh, count, seed=int(rng.integers(2**31)))[0]
        return points + rng.normal(scale=noise, size=points.shape)


def flat(rng: np.random.Generator, rooms: int = 5, storeys: int = 1, attic: bool = False) -> Flat:
    """One outer wall is askew, as are some inner ones, and one room is often L-shaped. An attic has a gable roof."""
    made, size, height = Flat(), np.sqrt(rooms * 16) * rng.uniform([1.05, 0.8], [1.25, 0.95]), rng.uniform(2.45, 3)
    outline = shapely.Polygon([(0, 0), (size[0], 0), (size[0] - rng.uniform(0.2, 1.5), size[1]), (0, size[1])])
    outer = outline.buffer(rng.uniform(0.24, 0.4), join_style="mitre")
    for storey in range(storeys):
        floor, shapes = storey * (height + SLAB), _divided(outline, rooms, rng)
        if attic and storey == storeys - 1:
            shell = _gabled(outer, floor - SLAB, floor + _EAVES + SLAB, size[1])
            spaces = [_gabled(shape, floor, floor + _EAVES, size[1]) for shape in shapes]
        else:
            shell = prism(outer, floor - SLAB, floor + height + SLAB)
            spaces = [prism(shape, floor, floor + height) for shape in shapes]
        cuts = _open(made, shapes, outline, floor, rng)
        made.solids.append(Manifold.batch_boolean([shell, *spaces, *cuts], OpType.Subtract))
        for shape in shapes:
            made.rooms.append((shape, floor))
            _furnish(made, shape, floor, rng)
    return made


def prism(shape: shapely.Polygon, bottom: float, top: float) -> Manifold:
    corners = shapely.get_coordinates(shapely.orient_polygons(shape).exterior)[:-1]
    return CrossSection([corners]).extrude(top - bottom).translate((0, 0, bottom))


def _gabled(shape: shapely.Polygon, bottom: float, eaves: float, depth: float) -> Manifold:
    """A prism under a roof whose eaves are where y is 0 and `depth`."""
    solid = prism(shape, bottom, eaves + depth)
    for sign, y in ((1, 0), (-1, depth)):
        normal = np.array([0, sign * np.sin(_PITCH), -np.cos(_PITCH)])
        solid = solid.trim_by_plane(normal, normal @ [0, y, eaves])
    return solid


def _divided(outline: shapely.Polygon, count: int, rng: np.random.Generator) -> list[shapely.Polygon]:
    shapes = [outline]
    while len(shapes) < count:
        shape = shapes.pop(int(np.argmax(shapely.area(shapes))))
        low, high = np.reshape(shape.bounds, (2, 2))
        middle = low + (high - low) * rng.uniform(0.38, 0.62, 2)
        if len(shapes) == count - 2 and (high - low).min() > 3.6:  # a room in a corner of another
            line = shapely.LineString([(middle[0], low[1] - 1), middle, (low[0] - 1, middle[1])])
        else:
            angle = np.pi / 2 * (np.argmax(high - low) == 0) + np.radians(rng.choice([0, 0, 0, 3, -8]))
            line = shapely.LineString(middle + np.outer([-50, 50], [np.cos(angle), np.sin(angle)]))
        shapes += list((shape - line.buffer(rng.uniform(0.04, 0.12), join_style="mitre")).geoms)
    return shapes


def _against(shape: shapely.Polygon, width: float, rng: np.random.Generator) -> tuple[Array, Array] | None:
    """The two ends of a random stretch of one side, with the room on its left."""
    sides = list(itertools.pairwise(shapely.get_coordinates(shapely.orient_polygons(shape).exterior)))
    start, end = sides[rng.integers(len(sides))]
    length = np.linalg.norm(end - start)
    if length < width + 0.4:
        return None
    along = (end - start) / length
    first = start + along * rng.uniform(0.2, length - width - 0.2)
    return first, first + along * width


def _strip(ends: tuple[Array, Array], near: float, far: float) -> shapely.Polygon:
    along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    inwards = np.array([-along[1], along[0]])
    return shapely.MultiPoint([end + depth * inwards for end in ends for depth in (near, far)]).convex_hull


def _open(made: Flat, shapes: list, outline: shapely.Polygon, floor: float, rng: np.random.Generator) -> list[Manifold]:
    """Gives most pairs of neighbours a door, the flat an entrance, and each room up to two windows."""
    cuts, taken, linked = [], [], set()
    for shape, kind in itertools.product(shapes, ("door", "door", "window", "window")):
        for _ in range(12):
            width = rng.uniform(0.7, 1.1) if kind == "door" else rng.uniform(0.6, 1.8)
            if (ends := _against(shape, width, rng)) is None:
                continue
            cut, behind = _strip(ends, -0.45, 0.05), _strip(ends, -0.45, -0.3).buffer(0.1)
            others = [other for other in shapes if other.contains(behind.buffer(-0.04))]
            link, is_outer = frozenset([shape, *others] if others else []), not outline.intersects(behind)
            fits = is_outer if kind == "window" else (others or is_outer) and link not in linked
            if fits and not shapely.dwithin(cut, taken, 0.3).any():
                break
        else:
            continue
        bottom, top = floor + (kind == "window") * rng.uniform(0.6, 1.2), floor + rng.uniform(1.95, 2.15)
        taken.append(cut)
        cuts.append(prism(cut, bottom, top))
        center = np.append(np.mean(ends, axis=0), (bottom + top) / 2)
        made.holes.append(Hole(kind, center, width, top - bottom, 1 + len(others)))
        if kind == "door":
            linked.add(link)
            if rng.random() < 0.5:
                made.solids.append(prism(_open_leaf(ends, rng), bottom + 0.01, top))
    return cuts


def _open_leaf(ends: tuple[Array, Array], rng: np.random.Generator) -> shapely.Polygon:
    return rotate(_strip(ends, 0.0, 0.04), rng.uniform(70, 100), tuple(ends[0]))


def _furnish(made: Flat, shape: shapely.Polygon, floor: float, rng: np.random.Generator) -> None:
    """Things stand clear of doors, and tall ones clear of windows; their shadows do not."""
    holes = [hole for hole in made.holes if 0 < hole.center[2] - floor < 2]
    taken = []
    for *ranges, bottom in _FURNITURE.values():
        width, depth, height = (rng.uniform(*limits) for limits in ranges)
        kept_clear = [hole for hole in holes if hole.center[2] - hole.height / 2 < floor + bottom + height]
        zones = [shapely.Point(hole.center[:2]).buffer(hole.width / 2 + 0.15) for hole in kept_clear]
        for _ in range(6):
            ends = _against(shape, width, rng)
            piece = ends and _strip(ends, 0.02 * (bottom == 0), depth)
            if piece and shape.buffer(0.01).contains(piece) and not shapely.intersects(piece, taken + zones).any():
                taken.append(piece)
                made.solids.append(prism(piece, floor + bottom, floor + bottom + height))
                break
    free = (shape - shapely.union_all(taken)).buffer(-0.45)
    free = shape.representative_point().buffer(0.1) if free.is_empty else free
    places = rng.uniform(*np.reshape(free.bounds, (2, 2)), (400, 2))
    places = places[shapely.contains_xy(free, places)][:12]
    farthest = places[np.argmax(np.linalg.norm(places - places[0], axis=1))]
    made.stations += [np.append(place, floor + rng.uniform(1.3, 1.7)) for place in (places[0], farthest)]
