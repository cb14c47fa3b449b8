"""Point clouds with known answers: a scene, measured under a condition, in a random pose and order."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .frames import Array, Frame
from .patches import Mask
from .scenes import SCENES
from .scenes.scene import Scene
from .sensors import LASER, STEREO, Reading, Sensor


@dataclass(frozen=True)
class Condition:
    noise: float  # the standard deviation, as a share of the scene's diagonal; for a sensor, at its median range
    outliers: float = 0  # the share of points that are strewn through the scene's box
    sensor: Sensor | None = None  # without one, every surface is sampled evenly


CONDITIONS = {
    "clean": Condition(0),
    "fine": Condition(2.5e-4),
    "rough": Condition(1e-3, outliers=0.1),
    "laser": Condition(3e-4, outliers=0.002, sensor=LASER),
    "stereo": Condition(6e-4, outliers=0.002, sensor=STEREO),
}


@dataclass
class Cloud:
    points: Array  # (n, 3)
    labels: NDArray[np.int32]  # index into `primitives`; -1 for foliage and outliers
    primitives: list[dict[str, Any]]  # with the keys of the result format; a sensor may have seen nothing of some
    exact: Array  # (n, 3): the points without their errors
    cut_off: Mask  # points that a shadow parts from the largest piece of their primitive
    noise: float  # the nominal standard deviation
    diagonal: float


def generate(scene: str, condition: str = "fine", points: int = 200_000, seed: int = 0, posed: bool = True) -> Cloud:
    """A cloud of `points` points, or about as many from a sensor. Unless it is `posed`, z is up.

    A seed gives the same layout under every condition and at every size.
    """
    rng = np.random.default_rng([seed, zlib.crc32(scene.encode())])
    layout, setting = SCENES[scene](rng), CONDITIONS[condition]
    pose = Frame.random(rng.normal(0, layout.diagonal, 3), rng) if posed else Frame.at()
    noise, stray_count = setting.noise * layout.diagonal, round(setting.outliers * points)
    reading = (setting.sensor.scan if setting.sensor else _sample)(layout, points - stray_count, noise, rng)
    strays = rng.uniform(*layout.bounds, (stray_count, 3))
    labels = np.where(reading.elements < len(layout.patches), reading.elements, -1)
    order = rng.permutation(len(labels) + stray_count)
    return Cloud(
        points=pose.to_world(np.concatenate([reading.points, strays])[order]),
        labels=np.append(labels, np.full(stray_count, -1))[order].astype(np.int32),
        primitives=[patch.surface.describe(pose.place(patch.frame)) for patch in layout.patches],
        exact=pose.to_world(np.concatenate([reading.exact, strays])[order]),
        cut_off=np.append(reading.cut_off & (labels >= 0), np.zeros(stray_count, bool))[order],
        noise=noise,
        diagonal=layout.diagonal,
    )


def _sample(scene: Scene, count: int, noise: float, rng: np.random.Generator) -> Reading:
    areas = np.array([element.area for element in scene.elements])
    counts = rng.multinomial(count, areas / areas.sum())
    exact = np.concatenate([element.sample(n, rng) for element, n in zip(scene.elements, counts, strict=True)])
    elements = np.repeat(np.arange(len(counts)), counts)
    return Reading(exact + rng.normal(0, noise, exact.shape), exact, elements, np.zeros(count, bool))
