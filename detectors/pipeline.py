"""A detection from end to end: prepare, propose, finish, label, report."""

import math
from importlib import import_module
from typing import Any

import numpy as np

from ..options import KINDS
from ..progress import Progress
from . import reporting
from .arrays import Floats, Ints
from .cloud import prepare
from .compiled import running
from .extents import trim
from .flooding import draw, no_claims
from .labelling import label_input
from .model import Model, Primitive
from .regions import Segmentation
from .selection import Rules
from .working import distinct_rows
from .methods import auto

COMPILING = "Compiling, for the first run only"


def detect(points: Floats, faces: Ints | None, normals: Floats | None, viewpoint: Floats | None, options: dict[str, Any], progress: Progress) -> Model:
    with running(options["threads"], lambda: progress(0.0, COMPILING)):
        if faces is not None:
            corners = points[faces]
            areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
            rng = np.random.default_rng(0)
            picked = rng.choice(len(faces), 100_000, p=areas / areas.sum())
            drawn = np.einsum("nk,nkd->nd", rng.dirichlet((1, 1, 1), len(picked)), corners[picked])
            model = detect(np.vstack([corners.mean(axis=1), drawn]), None, None, None, options, progress)
            model.labels = model.labels[: len(faces)]
            return model
        rows = distinct_rows(points)
        if len(rows) < 12:
            return Model([], np.full(len(points), -1, np.int32), warnings=["Too few distinct points"])
        prepared = prepare(points, rows)
        cloud, size = prepared.cloud, prepared.placement.size
        kinds = sum(1 << KINDS.index(kind) for kind in options["kinds"])
        rules = Rules(kinds, (options["min_radius"] or 0.0) / size, (options["max_radius"] or math.inf) / size, 1.0, 0.02)
        seg = Segmentation(cloud, rules, no_claims(cloud), False)
        auto.propose(seg, options["seed"])
        members = seg.members()
        order = sorted(range(len(members)), key=lambda i: -len(members[i]))
        seg.renumber(np.argsort(order), [seg.regions[i] for i in order])
        members = [members[i] for i in order]
        trimmed = [trim(cloud, r.shape, m, draw(cloud, m, 256)) for r, m in zip(seg.regions, members)]
        choices = seg.relabel()
        labels, tallies = label_input(prepared, choices, points)
        primitives = [
            Primitive(i, KINDS[t.shape.kind], reporting.parameters(t.shape, prepared.placement), reporting.extent(t, prepared.placement), int(n), math.sqrt(sq / max(n, 1)) * size, mx * size)
            for i, (t, (n, sq, mx)) in enumerate(zip(trimmed, tallies.tolist()))
        ]
        noise = float(np.median(cloud.noise)) * size
        return Model(primitives, labels, noise, float(np.median(cloud.spacing)) * size, 3 * noise * seg.rules.warp)
