"""Primitiva finds the planes, cylinders, spheres, cones, tori and ellipsoids in scans and meshes.

The public names load on first use, so that enabling the extension imports neither numba nor scipy.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Alignment": ".commands.align",
    "AnimatedSpheres": ".proxies.animated.result",
    "Asset": ".proxies.asset",
    "Batch": ".batches.report",
    "Billboard": ".proxies.billboards.cloud",
    "BillboardCloud": ".proxies.billboards.cloud",
    "Capture": ".formats.capture",
    "Chain": ".proxies.lod.chain",
    "Colliders": ".proxies.colliders.result",
    "Model": ".detectors.model",
    "Photo": ".detectors.photo.result",
    "Primitive": ".detectors.model",
    "PrimitivaError": ".errors",
    "RobotColliders": ".formats.robots.result",
    "Rig": ".proxies.rigs.rig",
    "Scene": ".detectors.structure.result",
    "Section": ".proxies.solids.sections.section",
    "Sequence": ".api.sequence",
    "Skeleton": ".proxies.rigs.bones",
    "Solid": ".proxies.solids.solid",
    "SphereMesh": ".proxies.spheres.mesh",
    "Training": ".commands.train",
    "Tubes": ".proxies.tubes.result",
    "batch": ".batches.running",
    "align": ".commands.align",
    "billboards": ".commands.billboards",
    "colliders": ".commands.colliders",
    "compare": ".comparison",
    "detect": ".api",
    "editing": ".commands.editing",
    "deviations": ".commands.inspection",
    "from_depth": ".formats.depth",
    "fuse": ".api.sequence",
    "load": ".detectors.model",
    "load_preset": ".formats.presets",
    "lod": ".commands.lod",
    "measure": ".detectors.inspection.measuring",
    "on_cluster": ".batches.tiles",
    "photo": ".commands.photo",
    "read": ".api",
    "read_asset": ".commands.assets",
    "register": ".registration",
    "scene": ".commands.scene",
    "section": ".commands.section",
    "replay": ".commands.replay",
    "regularize": ".commands.regularize",
    "rig": ".commands.rig",
    "solid": ".commands.solid",
    "train": ".commands.train",
    "tubes": ".commands.tubes",
    "unregister": ".registration",
    "warmup": ".batches.warming",
    "write": ".commands.writing",
    "write_labels": ".api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(_HOMES[name], __name__)
    return getattr(home, name, home)  # `editing` is a module of functions


def __dir__() -> list[str]:
    return [*globals(), *__all__]
