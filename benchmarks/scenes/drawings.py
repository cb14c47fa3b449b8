"""Rooms with boxes as a simple program would draw them, with all that may be taken for a box or hide one.

Each face has one colour, and edges are jagged. Boxes may be tall, cut by the frame or mostly hidden, and the camera
may face a wall squarely. There are chequered floors, rugs, hard shadows, doors, pictures and outlines.
"""

import numpy as np
import shapely
from numpy.random import Generator

from primitiva.detectors.photo.layout.blocks import EYE, axes_of, corners_of, rendered
from primitiva.detectors.photo.view import View

from ..frames import Array, Frame
from ..rendering.lens import held
from ..rendering.raster import centered
from .blocks import Shot

_SIZE = (640, 480)
_LEAST_SEEN = 0.5  # of a box's outline


def drawing(seed: int) -> Shot:
    rng = np.random.default_rng(seed)
    blocks: list[Array] = []
    while not blocks:
        room = np.array([*rng.uniform([-3.5, 1.5, -1, 4, 2.4], [-1.5, 3.5, -0.5, 7, 3.2]), 0])
        pose = held(
            np.array([0, 0, EYE]), *np.radians([rng.uniform(55, 125), rng.uniform(-28, -5), rng.normal(0, 1.5)])
        )
        camera = centered(*_SIZE, rng.uniform(400, 750))
        view = View(camera.fx, np.array([camera.cx, camera.cy]), _SIZE, pose.axes, pose.origin)
        blocks = _boxes(room, view, rng)
    rays = view.rays(np.indices(_SIZE).T)
    depth, faces = rendered([room, *blocks], rays)
    picture = _painted(rays * depth[..., None] + pose.origin, faces, blocks, rng)
    middle = np.array([room[:2].mean(), room[2:4].mean(), 0])
    boxes = [
        {
            "center": corners_of(one).mean(axis=0) - middle,
            "axes": axes_of(one),
            "size": [*np.diff(one[:4])[::2], one[4]],
        }
        for one in blocks
    ]
    size = np.array([*np.diff(room[:4])[::2], room[4]])
    return Shot(picture, depth, faces // 6 - 1, camera, Frame(pose.origin - middle, pose.axes), size, boxes)


def _boxes(room: Array, view: View, rng: Generator) -> list[Array]:
    count, is_turned, blocks, feet, outlines = rng.integers(1, 6), rng.random() < 0.5, [], [], []
    frame, floor = shapely.box(0, 0, *_SIZE), shapely.box(*room[[0, 2, 1, 3]])
    for _ in range(100):
        (width, depth), heading = rng.uniform(0.4, 1.5, 2), is_turned * rng.uniform(0, np.pi)
        x, y = rng.uniform([-3, 1], [3, 7]) @ axes_of(np.full(6, heading))[:2, :2].T
        block = np.array([x, x + width, y, y + depth, rng.uniform(0.3, 2.0 if rng.random() < 0.25 else 1.1), heading])
        corners = corners_of(block)
        foot, outline = (shapely.multipoints(one).convex_hull for one in (corners[:, :2], view.project(corners)))
        if ((corners - view.position) @ view.rotation[2]).min() < 1 or not floor.contains(foot):
            continue
        all_seen = (
            (one & frame)
            .difference(shapely.union_all([other for other in (*outlines, outline) if other is not one]))
            .area
            > _LEAST_SEEN * one.area
            for one in (*outlines, outline)
        )
        if len(blocks) < count and not shapely.dwithin(foot, feet, 0.1).any() and all(all_seen):
            blocks, feet, outlines = [*blocks, block], [*feet, foot], [*outlines, outline]
    return blocks


def _painted(points: Array, faces: Array, blocks: list[Array], rng: Generator) -> Array:
    light = np.array([*rng.uniform(-1, 1, 2), rng.uniform(0.8, 1.5)])
    light /= np.linalg.norm(light)
    normals = np.vstack([np.kron(-np.eye(3), [[-1], [1]]), *(np.kron(axes_of(one), [[-1], [1]]) for one in blocks)])
    tints = np.vstack([rng.uniform(170, 240, (1, 3)), rng.uniform(60, 240, (len(blocks), 3))]).repeat(6, axis=0)
    tints[4] = rng.uniform(90, 180) + rng.uniform(-25, 25, 3)
    colors = (tints * (0.7 + 0.3 * normals @ light)[:, None])[faces]
    (x, y, z), is_floor, is_wall = np.moveaxis(points, 2, 0), faces == 4, faces < 4
    tile, (left, near) = rng.uniform(0.3, 1), rng.uniform([-2, 1.5], [0.5, 3.5])
    hung = np.where(faces < 2, y, x) % 4
    marks = (
        (0.35, is_floor & ((x // tile + y // tile) % 2 == 0)),
        (0.35, is_floor & (x > left) & (x < left + 1.6) & (y > near) & (y < near + 1.1)),
        (0.3, is_wall & (hung < 0.9) & (z < 2.05)),
        (0.3, is_wall & (np.abs(hung - 2.5) < 0.5) & (np.abs(z - 1.5) < 0.35)),
    )
    for chance, mark in marks:
        colors[mark] *= rng.uniform(0.5, 0.9, 3) if rng.random() < chance else 1
    if rng.random() < 0.35:
        colors[is_floor & _in_shadow(x, y, blocks, light)] *= 0.6
    if rng.random() < 0.2:
        colors[(np.diff(faces, axis=0, prepend=faces[:1]) != 0) | (np.diff(faces, prepend=faces[:, :1]) != 0)] = 30
    return (colors + rng.choice([0, 2]) * rng.standard_normal(colors.shape)).clip(0, 255).astype(np.uint8)


def _in_shadow(x: Array, y: Array, blocks: list[Array], light: Array) -> Array:
    cast = (corners[:, :2] - corners[:, 2:] * light[:2] / light[2] for corners in map(corners_of, blocks))
    return shapely.contains_xy(shapely.union_all([shapely.multipoints(one).convex_hull for one in cast]), x, y)
