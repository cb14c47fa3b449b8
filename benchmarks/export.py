"""Write a generated cloud to a PLY file."""

import argparse
from pathlib import Path

from .clouds import CONDITIONS, generate
from .frames import Array
from .scenes import SCENES


def write_ply(points: Array, path: Path) -> None:
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{properties}end_header\n"
    path.write_bytes(header.encode() + points.astype("<f4").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("condition", choices=CONDITIONS)
    parser.add_argument("output", type=Path)
    parser.add_argument("--points", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    cloud = generate(arguments.scene, arguments.condition, arguments.points, arguments.seed, posed=False)
    write_ply(cloud.points, arguments.output)


if __name__ == "__main__":
    main()
