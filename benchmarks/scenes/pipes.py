"""Pipe runs with elbows, reducers and flanges, beside a tank, in metres."""

import numpy as np

from ..frames import Frame, X, Y, Z, unit
from ..patches import FULL_TURN, Disc, Patch
from ..profiles import draw, enclosed, rectangle
from ..solids import dome, face, revolve
from ..surfaces import Torus
from .scene import Scene

LANE = 1.1  # each run keeps to its own upright slab of this width


def pipes(rng: np.random.Generator) -> Scene:
    lanes = rng.integers(3, 5)
    patches = [patch for lane in range(lanes) for patch in _run(lane * LANE, rng)]
    radius, height, x = rng.uniform(0.6, 0.9), rng.uniform(1.5, 2.5), rng.uniform(1, 4)
    patches += revolve(draw([(radius, 0), (radius, height)]), Frame.at(x, -1.6))
    patches.append(dome(radius, radius * rng.uniform(0.3, 0.6), Frame.at(x, -1.6, height)))
    low, high = Scene(patches).bounds[:, :2]
    floor = enclosed(rectangle(*(high - low + 0.6), center=(low + high) / 2))
    return Scene([*patches, face(floor, Frame.at(), [Disc(x, -1.6, radius)])]).surround([20, 35, 15, 45], rng)


def _run(y: float, rng: np.random.Generator) -> list[Patch]:
    """A pipe that rises from the floor, then goes along x with a step up or down."""
    radius, slope = rng.uniform(0.07, 0.16), rng.choice([-1, 1]) * rng.choice([np.pi / 4, np.pi / 2])
    frame = Frame.along([rng.uniform(0, 0.8), y, 0], Z, Y)
    patches, frame, radius = _straight(frame, radius, rng.uniform(1.7, 2.4), rng)
    for heading, length in [
        (X, rng.uniform(1, 2)),
        (np.cos(slope) * X + np.sin(slope) * Z, 0.6),
        (X, rng.uniform(1, 2)),
    ]:
        elbow, frame = _elbow(frame, heading, radius, radius * rng.uniform(1.8, 3))
        straight, frame, radius = _straight(frame, radius, length, rng)
        patches += [elbow, *straight]
    return patches


def _straight(frame: Frame, radius: float, length: float, rng: np.random.Generator) -> tuple[list[Patch], Frame, float]:
    """A length of pipe along z, perhaps with a fitting; then the frame and the radius at its end."""
    fitting, middle = rng.choice(["none", "flange", "reducer"]) if length > 1 else "none", length / 2
    end, corners = radius, []
    if fitting == "flange":
        rim = radius + 0.09
        corners = [(radius, middle), (rim, middle), (rim, middle + 0.1), (radius, middle + 0.1)]
    elif fitting == "reducer":
        end = radius * (0.65 if radius > 0.1 else 1.5)
        corners = [(radius, middle - 0.12), (end, middle + 0.12)]
    return revolve(draw([(radius, 0), *corners, (end, length)]), frame), frame.place(Frame.at(z=length)), end


def _elbow(frame: Frame, heading: np.ndarray, radius: float, bend: float) -> tuple[Patch, Frame]:
    """The bend from the frame's z to a new heading, and the frame at its end."""
    forward = frame.axes[2]
    axis, angle = unit(np.cross(forward, heading)), np.arccos(forward @ heading)
    inward = np.cross(axis, forward)
    center = Frame.along(frame.origin + bend * inward, axis, -inward)
    end = center.to_world(bend * np.array([np.cos(angle), np.sin(angle), 0]))
    return Patch(Torus(bend, radius), center, (0, angle), FULL_TURN), Frame.along(end, heading)
