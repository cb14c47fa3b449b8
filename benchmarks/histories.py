"""Find the histories of machined parts, and measure their replays against the true volumes."""

import argparse
import time
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

import primitiva
from primitiva.proxies.solids.history.construction import with_history
from tests.solids.parts import PARTS, scanned

from .cad import NOISES
from .tables import print_head, print_row


def outcomes(noise: float | None, points: int, seeds: int) -> Iterator[tuple[int, float, float]]:
    """For each part and pose with a history: its steps, its error of volume in percent, and its seconds."""
    for make in PARTS.values():
        part = make()
        for seed in range(seeds):
            given = part.points if noise is None else scanned(part, points, noise, seed)
            posed = Rotation.random(rng=seed).apply(given).astype(np.float32)
            solid = primitiva.solid(posed, part.triangles if noise is None else None)
            if solid.history:
                start = time.process_time()
                with_history(solid)
                seconds, volume = time.process_time() - start, primitiva.replay(solid.history).volume
                yield len(solid.history["steps"]), 100 * abs(volume / part.volume - 1), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conditions", nargs="+", choices=NOISES, default=["mesh", "fine"])
    parser.add_argument("--points", type=int, default=100_000)
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    print_head("Input", "With a history", "Steps: median", "most", "Largest volume error, %", "Seconds: median", "most")
    for condition in arguments.conditions:
        steps, errors, seconds = zip(*outcomes(NOISES[condition], arguments.points, arguments.seeds), strict=True)
        found = f"{len(steps)} of {len(PARTS) * arguments.seeds}"
        print_row(condition, found, f"{np.median(steps):g}", max(steps), max(errors), np.median(seconds), max(seconds))


if __name__ == "__main__":
    main()
