"""The error and the time of levels of detail, beside Blender's Decimate modifier."""

import argparse
import time
from pathlib import Path

import bpy
import numpy as np
import trimesh
from mathutils.bvhtree import BVHTree
from scipy.stats import gmean

import primitiva

from .tables import print_head, print_row

_BUDGETS = (2000, 400, 100)
_SAMPLES = 20_000


def decimated(source: trimesh.Trimesh, triangles: int) -> trimesh.Trimesh:
    welded, mesh = trimesh.Trimesh(source.vertices, source.faces), bpy.data.meshes.new("Source")
    mesh.from_pydata(welded.vertices.tolist(), [], welded.faces.tolist())
    obj = bpy.data.objects.new("Source", mesh)
    bpy.context.collection.objects.link(obj)
    obj.modifiers.new("Decimate", "DECIMATE").ratio = triangles / len(welded.faces)
    result = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    made = trimesh.Trimesh([one.co[:] for one in result.vertices], [one.vertices[:] for one in result.loop_triangles])
    bpy.data.batch_remove([obj, mesh])
    return made


def mean_error(source: trimesh.Trimesh, level: trimesh.Trimesh) -> float:
    """Both ways, by Blender's own search."""
    distances = []
    for one, other in ((source, level), (level, source)):
        tree = BVHTree.FromPolygons(other.vertices.tolist(), other.faces.tolist())
        samples = trimesh.sample.sample_surface(one, _SAMPLES, seed=0)[0]
        distances += [tree.find_nearest(point)[3] for point in samples.tolist()]
    return float(np.mean(distances))


def bumpy_ring() -> trimesh.Trimesh:
    """It has 100,000 triangles."""
    ring = trimesh.creation.torus(1, 0.4, 400, 125)
    bumps = 0.1 * np.sin(7 * ring.vertices).prod(axis=1, keepdims=True)
    return trimesh.Trimesh(ring.vertices + bumps * ring.vertex_normals, ring.faces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", type=Path, help="In place of a generated ring of 100,000 triangles")
    paths, ring = parser.parse_args().meshes, bumpy_ring()
    primitiva.lod(ring.vertices, ring.faces, triangles=_BUDGETS)  # loads the kernels
    ratios: dict[int, list[float]] = {budget: [] for budget in _BUDGETS}
    print_head("Mesh", "Triangles", "Chain, s", *(f"Error over Decimate's at {budget}" for budget in _BUDGETS))
    for path in paths or [None]:
        asset = primitiva.read_asset(path, textures=False) if path else None
        source = trimesh.Trimesh(asset.points, asset.triangles, process=False) if asset else ring
        start = time.perf_counter()
        chain = primitiva.lod(asset or ring.vertices, None if asset else ring.faces, triangles=_BUDGETS)
        cells: list[str | float] = [path.stem if path else "Ring", str(len(source.faces)), time.perf_counter() - start]
        for budget, level in zip(_BUDGETS, chain.levels, strict=True):
            if budget >= len(source.faces):
                cells.append("-")
                continue
            ours, peer = trimesh.Trimesh(level.asset.points, level.asset.triangles), decimated(source, budget)
            ratios[budget].append(mean_error(source, ours) / mean_error(source, peer))
            excess = f" (it keeps {len(peer.faces)})" if len(peer.faces) > budget else ""
            cells.append(f"{ratios[budget][-1]:.2f}{excess}")
        print_row(*cells)
    print_row("Geometric mean", "", "", *(float(gmean(column)) if column else "-" for column in ratios.values()))


if __name__ == "__main__":
    main()
