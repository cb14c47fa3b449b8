"""CGAL's Efficient RANSAC, and a search that gives it fair settings."""

import json
import re
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from CGAL.CGAL_Point_set_3 import Point_set_3
from CGAL.CGAL_Point_set_processing_3 import pca_estimate_normals
from CGAL.CGAL_Shape_detection import efficient_RANSAC

from .clouds import Cloud
from .detection import Detection
from .scoring import score

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
LEAST_NOISE = 5e-5  # of the diagonal: a distance of zero would accept no point of a noise-free cloud
TUNED = Path(__file__).with_name("tuned.json")


@dataclass(frozen=True)
class Settings:
    distance: float = 3  # in noise sigmas
    gap: float = 0.01  # of the diagonal
    angle: float = 25  # between a point's normal and the shape's, in degrees
    support: float = 0.001  # of the points
    neighbours: int = 20  # for a normal


ALTERNATIVES: dict[str, tuple[Any, ...]] = {
    "support": (0.0004, 0.003),
    "distance": (2, 5),
    "neighbours": (12, 40),
    "angle": (14, 37),
    "gap": (0.005, 0.02),
}


def detect(cloud: Cloud, settings: Settings) -> Detection:
    """The time covers normals and detection, but not the copying to and from CGAL."""
    points = Point_set_3()
    points.insert_range(cloud.points.ravel().tolist())
    points.add_normal_map()
    labels = points.add_int_map("shape", -1)
    start = time.perf_counter()
    pca_estimate_normals(points, settings.neighbours)
    shapes = efficient_RANSAC(
        points,
        labels,
        min_points=max(10, round(settings.support * len(cloud.points))),
        epsilon=settings.distance * max(cloud.noise, LEAST_NOISE * cloud.diagonal),
        cluster_epsilon=settings.gap * cloud.diagonal,
        normal_threshold=np.cos(np.radians(settings.angle)),
        **dict.fromkeys(("planes", "spheres", "cylinders", "cones", "tori"), True),
    )
    seconds = time.perf_counter() - start
    found = np.array([labels.get(index) for index in range(len(cloud.points))])
    return Detection([_primitive(text) for text in shapes], found, seconds)


def tuned_for(cloud: Cloud, name: str) -> Settings:
    """The search runs CGAL 12 times, so its outcome is kept under the cloud's name."""
    known = json.loads(TUNED.read_text("utf-8"))
    if name not in known:
        known[name] = asdict(tune(cloud))
        lines = (f"{json.dumps(key)}: {json.dumps(known[key])}" for key in sorted(known))
        TUNED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    return Settings(**known[name])


def tune(cloud: Cloud) -> Settings:
    """Try other values of each setting in turn, and keep those that raise F1 against the truth."""

    def f1(settings: Settings) -> float:
        found = detect(cloud, settings)
        return score(cloud, found.primitives, found.labels).f1

    tried = {Settings(): f1(Settings())}
    for name, values in ALTERNATIVES.items():
        best = max(tried, key=tried.__getitem__)
        tried |= {trial: f1(trial) for trial in (replace(best, **{name: value}) for value in values)}
    return max(tried, key=tried.__getitem__)


def _primitive(text: str) -> dict[str, Any]:
    """The bindings give a shape only as a sentence, with six digits to a number."""
    kind, numbers = text.split()[1], [float(number) for number in NUMBER.findall(text)]
    first, second = numbers[:3], numbers[3:6]
    match kind:
        case "plane":  # printed as "n x - d = 0", though it is n x + d = 0
            keys: dict[str, Any] = {"normal": first, "point": [-numbers[3] * part for part in first]}
        case "sphere":
            keys = {"center": first, "radius": numbers[3]}
        case "cylinder":
            keys = {"point": first, "axis": second, "radius": numbers[6]}
        case "cone":
            keys = {"apex": first, "axis": second, "half_angle": numbers[6]}
        case _:
            keys = {"center": first, "axis": second, "major_radius": numbers[6], "minor_radius": numbers[7]}
    return {"kind": kind, **keys}
