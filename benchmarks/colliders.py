"""Colliders beside CoACD: `python -m benchmarks.colliders MESH ... [--keep FOLDER]`."""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh
from scipy.stats import gmean

import primitiva
from primitiva.proxies.colliders.measures import Region, volume_of
from primitiva.proxies.colliders.result import Collider

from .tables import print_head, print_row

COUNT = 16
WITH_HULLS = ("box", "sphere", "capsule", "cylinder", "hull")
_SLACK = 1e-5  # of the diagonal


def coacd_run(mesh: trimesh.Trimesh, kept: Path) -> dict:
    """Its hulls and processor time. It takes minutes, so each run is kept."""
    if not kept.exists():
        import coacd

        coacd.set_log_level("error")
        start = time.process_time()
        parts = coacd.run_coacd(coacd.Mesh(mesh.vertices, mesh.faces), max_convex_hull=COUNT, seed=0)
        run = {"seconds": time.process_time() - start, "hulls": [vertices.tolist() for vertices, _ in parts]}
        kept.write_text(json.dumps(run))
    return json.loads(kept.read_text())


def boxed(vertices: list) -> Collider:
    to_box, size = trimesh.bounds.oriented_bounds(np.array(vertices))
    return {"kind": "box", "center": np.linalg.inv(to_box)[:3, 3], "axes": to_box[:3, :3], "size": size}


def command_run(path: Path, output: Path, *flags: str) -> tuple[dict, float]:
    """The result, and the processor time of the whole command."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "primitiva", "colliders", path, "-q", "-o", output, *flags], check=True)
    return json.loads(output.read_text()), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def enclosed(shapes: list[Collider], mesh: trimesh.Trimesh) -> float:
    points = trimesh.sample.sample_surface(mesh, 20_000, seed=0)[0]
    return float(np.any([Region(shape).holds(points, _SLACK * mesh.scale) for shape in shapes], axis=0).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, nargs="+")
    parser.add_argument("--keep", type=Path, help="Keep CoACD's results in this folder, and use them again")
    arguments = parser.parse_args()
    primitiva.colliders(arguments.meshes[0], count=2)  # compiles
    ratios = []
    print_head("Mesh", "Triangles", "Enclosed", "Primitives", "Hulls", "Seconds", "With hulls", "CoACD's")
    with TemporaryDirectory() as scratch:
        for path in arguments.meshes:
            capture, output = primitiva.read(path), Path(scratch, "colliders.json")
            mesh = trimesh.Trimesh(capture.points, capture.faces)
            peer = coacd_run(mesh, Path(arguments.keep or scratch, f"{path.stem}.coacd.json"))
            plain, seconds = command_run(path, output)
            hulls, hull_seconds = command_run(path, output, "--kinds", *WITH_HULLS)
            peer_hulls = [{"kind": "hull", "vertices": np.array(vertices)} for vertices in peer["hulls"]]
            peer_boxes = list(map(boxed, peer["hulls"]))
            ratios.append((plain["volume"] / volume_of(peer_boxes), hulls["volume"] / volume_of(peer_hulls)))
            share = min(enclosed(result["colliders"], mesh) for result in (plain, hulls))
            print_row(path.stem, len(mesh.faces), f"{share:.2%}", *ratios[-1], seconds, hull_seconds, peer["seconds"])
    print_row("Geometric mean", "", "", *gmean(ratios), "", "", "")


if __name__ == "__main__":
    main()
