"""The preview: the scan coloured by primitive on the left, and the fitted shapes on the right. Needs no `bpy`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...detectors.model import Model
from ...detectors.upright import upright
from ...formats.capture import Capture, thinned_rows
from ...formats.mesh_files import Patch, joined
from ...formats.png import write_png
from .. import palette
from .camera import Vectors
from .canvas import EMPTY, Canvas
from .viewpoint import Subject, View, best_view

_PANEL = (900, 760)
_OVERSAMPLING = 2
_MOST_POINTS = 500_000
_DOT_SPACINGS = 1.25  # a dot's radius, which closes most gaps between scan lines
_SAMPLE = 20_000
_BACKGROUND = (0.13, 0.14, 0.16)
_LIGHT = np.array([-0.35, -0.55, -0.76])  # towards it, in the camera's axes: over the left shoulder
_EDGE_STRENGTH = 0.06

Image = NDArray[np.float32]


def write_preview(model: Model, capture: Capture | None, patches: list[Patch], path: Path) -> None:
    """Without a capture, the picture has only the shapes."""
    corners, faces, owners = joined(patches)
    shapes = replace(model, labels=owners[faces[:, 0]].astype(np.int32)), Capture(corners, faces)
    panels = [(model, capture), shapes] if capture else [shapes]
    subject = _subject(*panels[0])
    if not len(subject.points):
        write_png(_bytes(np.full((_PANEL[1], _PANEL[0], 3), _BACKGROUND, np.float32)), path)
        return
    size = (_PANEL[0] * _OVERSAMPLING, _PANEL[1] * _OVERSAMPLING)
    view = best_view(subject, size)
    write_png(_bytes(np.hstack([_reduced(_image(*panel, view)) for panel in panels])), path)


def thumbnail(model: Model, capture: Capture, patches: list[Patch], size: tuple[int, int]) -> NDArray[np.uint8]:
    """The capture coloured by primitive, and beside it any patches, each in a colour of its own."""
    subject = _subject(model, capture, _SAMPLE // 10)
    if not len(subject.points):
        return _bytes(np.full((size[1], size[0], 3), _BACKGROUND, np.float32))
    width, height = size[0] // (2 if patches else 1) * _OVERSAMPLING, size[1] * _OVERSAMPLING
    view = best_view(subject, (width, height))
    panels = [_image(model, capture, view, width * height // 2)]
    if patches:
        corners, faces, owners = joined(patches)
        labels = palette.color_index(owners[faces[:, 0]])
        panels.append(_mesh_image(corners @ upright(model.up), faces, labels, View(view.camera), palette.COLORS))
    return _bytes(np.hstack([_reduced(panel) for panel in panels]))


def _image(model: Model, capture: Capture, view: View, most_points: int = _MOST_POINTS) -> Image:
    colors = palette.COLORS[palette.color_index([*(primitive.id for primitive in model.primitives), -1])]
    if capture.faces is None:
        return _cloud_image(model, capture, view, colors, most_points)
    return _mesh_image(capture.points @ upright(model.up), capture.faces, model.labels, view, colors)


def _sample(model: Model, capture: Capture, count: int) -> tuple[Vectors, NDArray[np.int32]]:
    """Upright finite points with their labels: some of a cloud's, or some spread evenly over a mesh."""
    points, labels = capture.points, model.labels
    if capture.faces is not None and len(capture.faces):
        corners = points[capture.faces]
        areas = np.nan_to_num(np.linalg.norm(_area_normals(corners), axis=1), posinf=0) + np.finfo(float).tiny
        random = np.random.default_rng(0)
        chosen = random.choice(len(areas), count, p=areas / areas.sum())
        points, labels = np.einsum("ij,ijk->ik", random.dirichlet(np.ones(3), count), corners[chosen]), labels[chosen]
    rows = thinned_rows(points, count)
    return points[rows] @ upright(model.up), labels[rows]


def _subject(model: Model, capture: Capture, count: int = _SAMPLE) -> Subject:
    turn = upright(model.up)
    points, labels = _sample(model, capture, count)
    normals = np.reshape([one.parameters.get("normal", (0, 0, 0)) for one in model.primitives], (-1, 3)) @ turn
    centers = np.reshape([one.extent.origin for one in model.primitives], (-1, 3)) @ turn
    scanner = None if capture.viewpoint is None else capture.viewpoint @ turn
    return Subject(points, labels, normals, centers, scanner, model.units or 1.0, capture.faces is None)


def _area_normals(corners: Vectors) -> Vectors:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _cloud_image(model: Model, capture: Capture, view: View, colors: Image, most: int) -> Image:
    points, labels = _sample(model, capture, most)
    shown = view.shown(points, labels)
    canvas = Canvas(view.camera)
    thinning = max(1.0, len(capture.points) / most)
    canvas.draw_dots(points[shown], labels[shown] % len(colors), _DOT_SPACINGS * model.spacing * thinning**0.5)
    return _colored(canvas, colors)


def _mesh_image(
    points: Vectors, faces: NDArray[np.int32], labels: NDArray[np.int32], view: View, colors: Image
) -> Image:
    shown = view.shown(points[faces[:, 0]], labels) & np.isfinite(points).all(axis=1)[faces].all(axis=1)
    faces, labels = faces[shown], labels[shown]
    normals = _area_normals(points[faces]) @ view.camera.axes.T
    light = np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1).clip(np.finfo(float).tiny)
    canvas = Canvas(view.camera)
    canvas.draw_triangles(points, faces, np.arange(len(faces)))
    return _colored(canvas, colors[labels] * (0.55 + 0.45 * light[:, None]))


def _colored(canvas: Canvas, colors: NDArray[np.floating]) -> Image:
    tags = canvas.tags
    image = np.vstack([colors, _BACKGROUND]).astype(np.float32)[tags]
    return image * np.where(tags == EMPTY, np.float32(1), _eye_dome(canvas))[:, :, None]


def _eye_dome(canvas: Canvas) -> Image:
    """Darken what lies behind its neighbours in the picture, which gives relief and outlines without normals."""
    nearness = canvas.nearness
    step = _OVERSAMPLING
    padded = np.pad(nearness, step, mode="edge")
    inner = slice(step, -step)
    neighbors = (
        padded[: -2 * step, inner],
        padded[2 * step :, inner],
        padded[inner, : -2 * step],
        padded[inner, 2 * step :],
    )
    rise = sum(np.maximum(neighbor - nearness, 0) for neighbor in neighbors) / np.where(nearness > 0, nearness, 1)
    slope = rise * np.float32(canvas.camera.focal / step)
    return 0.45 + 0.55 * np.exp(-_EDGE_STRENGTH * slope)


def _reduced(image: Image) -> Image:
    steps = range(_OVERSAMPLING)
    return np.mean([image[down::_OVERSAMPLING, right::_OVERSAMPLING] for down in steps for right in steps], axis=0)


def _bytes(image: Image) -> NDArray[np.uint8]:
    return (image * 255).round().astype(np.uint8)
