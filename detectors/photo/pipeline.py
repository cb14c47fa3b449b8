"""From a picture to a `Photo`."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...progress import Progress
from ..arrays import Floats
from .camera import Calibration, calibrate
from .layout.blocks import EYE
from .layout.describing import described
from .layout.finding import find_layout
from .layout.scaling import Known, scale_of
from .normals import predict
from .patches.model import NormalModel
from .result import Photo
from .view import View

WORKING_SIDE = 640


def interpret(
    picture: NDArray[np.uint8],
    focal: float | None,
    known: Known,
    model: NormalModel,
    variant: str,
    progress: Progress,
) -> Photo:
    """`focal` and the pixels of a known length are those of the whole picture, as are all in the result."""
    size, small = _size_of(picture), _reduced(picture)
    progress(0.1, "Finding lines and the camera")
    calibration = calibrate(small, focal and focal * max(small.shape[:2]) / max(size))
    rotation, position = calibration.rotation.T, np.array([0, 0, EYE])
    view = View(calibration.focal, calibration.center, _size_of(small), rotation, position, [*calibration.assumed])
    progress(0.3, "Finding normals")
    predicted = predict(small, model, calibration)
    normals, confidence = predicted.normals, predicted.confidence
    progress(0.7, "Finding the room and its boxes")
    layout = (
        None if calibration.doubt else find_layout(small, view, calibration.segments, normals * confidence[..., None])
    )
    camera = view.resized(size)
    scale = scale_of(layout, camera, known)
    if scale is None:
        scale, camera.assumed = known.metre, [*camera.assumed, "position"]
    primitives, groups, labels = (
        described(layout, view, scale) if layout else ([], [], np.full(small.shape[:2], -1, np.int32))
    )
    return Photo(
        primitives,
        labels,
        groups=groups,
        up="z",
        camera=replace(camera, position=position * scale),
        doubt=calibration.doubt,
        coarse_normals=normals if variant == "refined" else getattr(predicted, variant),
        coarse_confidence=confidence,
        picture=picture,
        **_drawing(calibration, view, camera),
    )


def _size_of(picture: NDArray[np.uint8]) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]


def _reduced(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    zoom = WORKING_SIDE / max(picture.shape[:2])
    if zoom >= 1:
        return picture
    height, width = (max(1, round(side * zoom)) for side in picture.shape[:2])
    return np.array(Image.fromarray(picture).resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3))


def _drawing(calibration: Calibration, view: View, camera: View) -> dict[str, Any]:
    """The lines, junctions and vanishing points, in the pixels of `camera`."""

    def enlarged(pixels: Floats) -> Any:
        return ((pixels + 0.5) * np.divide(camera.size, view.size) - 0.5).round(3).tolist()

    lines = zip(enlarged(calibration.segments), calibration.directions.tolist(), strict=True)
    points = zip("xyz", camera.matrix.T, strict=True) if not calibration.doubt else ()
    return {
        "lines": [{"ends": ends, "axis": "xyz"[axis] if axis >= 0 else None} for ends, axis in lines],
        "junctions": [
            {"kind": one.kind, "point": enlarged(one.point), "lines": list(map(int, one.segments))}
            for one in calibration.junctions
        ],
        "vanishing_points": [{"axis": axis, "point": (one / np.linalg.norm(one)).tolist()} for axis, one in points],
    }
