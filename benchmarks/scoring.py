"""How well a detection agrees with the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .clouds import Cloud
from .frames import Array

MIN_SUPPORT = 50  # a true primitive with fewer points need not be found, and finding it is no mistake
FINEST_NOISE = 1e-6  # of the diagonal: the unit of the fit error where there is no noise


@dataclass
class Score:
    f1: float  # a hit has the right kind, and an IoU over 0.5 with a true primitive
    iou: float  # the mean over true primitives of the best IoU of any detection, whatever its kind
    fit_error: float  # the median over hits of the RMS distance from the true surface, in noise sigmas
    clutter_taken: float  # the share of foliage and outliers that was given to a primitive
    found: int
    true: int


def score(cloud: Cloud, primitives: list[dict[str, Any]], labels: NDArray[np.integer]) -> Score:
    """Judge primitives in the result format, with a label for each point. Cut-off points count neither way."""
    shared = _shared_points(cloud, labels, len(primitives))
    true_sizes, found_sizes = shared[1:].sum(axis=1), shared[:, 1:].sum(axis=0)
    iou = shared[1:, 1:] / np.maximum(true_sizes[:, None] + found_sizes - shared[1:, 1:], 1)
    required = true_sizes >= MIN_SUPPORT
    hits = [
        (true, found)
        for true, found in np.argwhere((iou > 0.5) & required[:, None])
        if cloud.primitives[true]["kind"] == primitives[found]["kind"]
    ]
    # A detection that lies mostly on what need not be found is neither right nor wrong.
    judged_sizes = shared[np.append(True, required), 1:].sum(axis=0)
    judged = 2 * judged_sizes >= np.bincount(labels + 1, minlength=len(primitives) + 1)[1:]
    judged[[found for _, found in hits]] = True
    errors = [_fit_error(cloud, true, primitives[found]) for true, found in hits]
    return Score(
        f1=2 * len(hits) / max(required.sum() + judged.sum(), 1),
        iou=float(iou[required].max(axis=1, initial=0).mean()) if required.any() else np.nan,
        fit_error=float(np.median(errors)) if errors else np.nan,
        clutter_taken=shared[0, 1:].sum() / shared[0].sum() if shared[0].any() else np.nan,
        found=int(judged.sum()),
        true=int(required.sum()),
    )


def distances(primitive: dict[str, Any], points: Array) -> Array:
    """The signed distance from each point to the whole surface of a primitive in the result format."""
    kind = primitive["kind"]
    offsets = points - next(primitive[key] for key in ("point", "center", "apex") if key in primitive)
    if kind == "plane":
        return offsets @ primitive["normal"]
    if kind == "sphere":
        return np.linalg.norm(offsets, axis=1) - primitive["radius"]
    height, radial = offsets @ primitive["axis"], np.linalg.norm(np.cross(offsets, primitive["axis"]), axis=1)
    if kind == "cylinder":
        return radial - primitive["radius"]
    if kind == "cone":
        return radial * np.cos(primitive["half_angle"]) - height * np.sin(primitive["half_angle"])
    return np.hypot(radial - primitive["major_radius"], height) - primitive["minor_radius"]


def _shared_points(cloud: Cloud, labels: NDArray[np.integer], count: int) -> NDArray[np.intp]:
    """Points by true label (rows) and found label (columns). The first of each is for no label."""
    shape = (len(cloud.primitives) + 1, count + 1)
    cells = np.ravel_multi_index((cloud.labels + 1, labels + 1), shape)
    return np.bincount(cells[~cloud.cut_off], minlength=shape[0] * shape[1]).reshape(shape)


def _fit_error(cloud: Cloud, true: int, found: dict[str, Any]) -> float:
    gaps = distances(found, cloud.exact[(cloud.labels == true) & ~cloud.cut_off])
    return float(np.sqrt(np.mean(gaps**2)) / max(cloud.noise, FINEST_NOISE * cloud.diagonal))
