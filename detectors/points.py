"""Detection in points, from end to end: prepare, propose, finish, report, label."""

import math
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from ..options import KINDS
from ..progress import Progress
from .arrays import Floats
from .cloud import Prepared, prepare
from .finishing import improve
from .flooding import INLIER_SIGMAS
from .grouping import translate
from .labelling import label_input
from .limits import Limits, conform
from .model import Model, Primitive
from .regions import Segmentation
from .reporting import report
from .seeds import FEWEST_POINTS, flattest_first
from .survey import survey
from .working import distinct_rows


def detect_in_points(
    points: Floats, normals: Floats | None, viewpoint: Floats | None, options: dict[str, Any], progress: Progress
) -> Model:
    progress(0.0, "Measuring noise")
    rows = distinct_rows(points)
    if len(rows) < FEWEST_POINTS:
        reason = f"Nothing found: a surface needs {FEWEST_POINTS} distinct, finite points, and there are {len(rows)}"
        return Model([], np.full(len(points), -1, np.int32), warnings=[reason])
    prepared = prepare(points, rows, viewpoint)
    cloud, size = prepared.cloud, prepared.placement.size
    order = flattest_first(cloud)
    segmentation = Segmentation(cloud, survey(cloud, order))
    noise = float(np.median(cloud.noise)) * segmentation.trust.scatter * size
    if tolerance := options["tolerance"]:
        _set_tolerance(segmentation, tolerance / size)

    method = import_module(f".methods.{options['method']}", __package__)
    method.propose(segmentation, order, options, lambda share, stage: progress(0.3 + 0.4 * share, stage))
    progress(0.7, "Refining")
    improve(segmentation)
    found = len(segmentation.regions)
    kinds = frozenset(map(KINDS.index, options["kinds"]))
    conform(
        segmentation, Limits(kinds, (options["min_radius"] or 0.0) / size, (options["max_radius"] or math.inf) / size)
    )
    primitives = _primitives(segmentation, prepared, points, normals, viewpoint, options)

    progress(0.9, "Labelling")
    model = _labelled(segmentation, prepared, points, primitives, tolerance)
    model.noise, model.spacing = noise, float(np.median(cloud.spacing)) * size
    model.tolerance = tolerance or _typical_tolerance(model.primitives, INLIER_SIGMAS * noise)
    if hasattr(method, "groups"):
        model.groups = method.groups(model, points, options)
    if not model.primitives:
        model.warnings.append(
            f"Nothing found: {found} surfaces are outside the limits that were set"
            if found
            else "Nothing found: no points lie together on one surface"
        )
    elif tolerance and tolerance < 1.5 * noise:
        model.warnings.append(
            f"The tolerance is small beside the measured noise of {noise:.3g}, so many points are left out"
        )
    return model


def _set_tolerance(segmentation: Segmentation, tolerance: float) -> None:
    """The search still allows for noise that is above the tolerance; only the labels keep to it there."""
    noise, trust = segmentation.cloud.noise, segmentation.trust
    generous = tolerance > 2 * INLIER_SIGMAS * trust.scatter * np.median(noise)
    np.maximum(noise * trust.scatter, tolerance / INLIER_SIGMAS, out=noise)
    segmentation.trust = replace(
        trust, scatter=1.0, warp=max(trust.warp, float(generous)), exact=trust.exact and not generous, fixed_band=True
    )


def _primitives(
    segmentation: Segmentation,
    prepared: Prepared,
    points: Floats,
    normals: Floats | None,
    viewpoint: Floats | None,
    options: dict[str, Any],
) -> list[Primitive]:
    """One for each region that is large enough. The others are freed."""
    reports = []
    for region, members in zip(segmentation.regions, segmentation.members(), strict=True):
        outward = None
        if normals is not None or viewpoint is not None:
            sources = prepared.sources[members]
            outward = normals[sources] if normals is not None else viewpoint - points[sources]
        reports.append(report(segmentation, region, members, prepared.placement, outward))
    large = [label for label, (_, side) in enumerate(reports) if side >= (options["min_size"] or 0)]
    kept = set(sorted(large, key=lambda label: -reports[label][0].support)[: options["count"] or None])
    segmentation.keep([label in kept for label in range(len(reports))])
    return [reports[label][0] for label in sorted(kept)]


def _labelled(
    segmentation: Segmentation, prepared: Prepared, points: Floats, primitives: list[Primitive], tolerance: float | None
) -> Model:
    """The model, with every input point labelled, and its primitives in the order of their support."""
    cloud, size = segmentation.cloud, prepared.placement.size
    if tolerance:
        cloud.noise[:] = tolerance / size / INLIER_SIGMAS
    rivals = segmentation.relabel()
    labels, tallies = label_input(prepared, rivals, segmentation.choices, points)
    for primitive, members, band, (count, squares, largest) in zip(
        primitives, segmentation.members(), rivals.bands.tolist(), tallies.tolist(), strict=True
    ):
        primitive.support, primitive.max_error = int(count), largest * size
        primitive.rms_error = math.sqrt(squares / max(count, 1)) * size
        primitive.tolerance = (
            band * size * float(cloud.noise[cloud.cell_of[members[:: len(members) // 32 + 1]]].mean())
            if len(members)
            else 0.0
        )
    order = [label for label in np.argsort(-tallies[:, 0], kind="stable").tolist() if primitives[label].support]
    places = np.full(len(primitives) + 1, -1, np.int32)
    places[order] = np.arange(len(order))
    translate(labels, places)
    return Model([replace(primitives[label], id=place) for place, label in enumerate(order)], labels)


def _typical_tolerance(primitives: list[Primitive], default: float) -> float:
    """That of the primitive which holds the median point."""
    ordered = sorted(primitives, key=lambda primitive: primitive.tolerance)
    supports = np.cumsum([primitive.support for primitive in ordered])
    return ordered[int(np.searchsorted(supports, supports[-1] / 2))].tolerance if ordered else default
