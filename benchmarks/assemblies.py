"""The groups that are found in each scene, and the time that takes beside the whole detection."""

import argparse
import time
import timeit
from collections import Counter
from functools import partial

import primitiva
from primitiva.detectors.assemblies.finding import assembled
from primitiva.detectors.relations.fits import fits_of

from .clouds import generate
from .scenes import SCENES
from .tables import print_head, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--condition", default="fine")
    parser.add_argument("--points", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print_head("Scene", "Primitives", "Groups", "Grouping, ms", "Share of detection")
    for scene in SCENES:
        detect = partial(
            primitiva.detect, generate(scene, arguments.condition, arguments.points, arguments.seed).points
        )
        model = detect()
        whole = min(timeit.repeat(detect, number=1, repeat=3))
        group = partial(assembled, model, fits_of(model, is_mesh=False), is_sided=False)
        own = min(timeit.repeat(group, timer=time.thread_time, number=1, repeat=20))
        kinds = Counter(group["kind"].replace("_", " ") for group in model.groups)
        found = ", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none"
        print_row(scene, str(len(model.primitives)), found, 1000 * own, f"{own / whole:.1%}")


if __name__ == "__main__":
    main()
