"""A chain of levels as objects, and those objects in an export."""

import numpy as np
from bpy.types import Object

from ...proxies.asset import Asset
from ...proxies.lod.chain import STEP, Chain, Viewing
from .. import records
from . import switching
from .package import Package
from .products import Product, new_product


def build(chain: Chain, asset: Asset, members: list[Object]) -> Product:
    """One object for each level, all at the asset's pivot."""
    viewing = Viewing.of(chain.options)
    with new_product("lod", asset, members) as product:
        reach = viewing.reach(float(np.linalg.norm(np.ptp(asset.points, axis=0))))
        distances = [_first_distance(chain, viewing, reach), *(level.distance for level in chain.levels[1:])]
        for number, (level, distance) in enumerate(zip(chain.levels, distances, strict=True)):
            errors = {"mean_error": level.mean_error * product.scale, "max_error": level.max_error * product.scale}
            obj = product.add_mesh(f"{asset.name}_LOD{number}", level.asset, **errors)
            switching.set_distance(obj, distance * product.scale)
        is_whole = len(chain.levels[0].asset.triangles) >= len(asset.triangles) or not chain.levels[0].max_error
        records.update(product.root, reach=reach * product.scale, has_source=is_whole)
    return product


def _first_distance(chain: Chain, viewing: Viewing, reach: float) -> float:
    """The first level needs one only in an export that has the source before it."""
    return min(
        [viewing.switch(chain.levels[0].max_error, reach), *(level.distance / STEP for level in chain.levels[1:])]
    )


def pack(root: Object, package: Package) -> None:
    scale = root.matrix_world.median_scale
    package.reach, package.is_chain = records.value(root, "reach") * scale, True
    for level in switching.levels_of(root):
        distance = max(level[switching.DISTANCE] * scale, package.reach)
        is_edited = np.abs(np.array(level.matrix_world - package.pivot)).max() > 1e-6
        package.add_level(package.as_one_mesh([level]) if is_edited else level, package.reach / distance)
